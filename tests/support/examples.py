"""Data and runs that many tests start from."""

import numpy as np

from playground.experiment.assembly import dataset_of
from playground.experiment.commands import Play
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.formats.address import parse_address

XOR_X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
XOR_Y = np.array([0, 1, 1, 0])


def run_at(fragment=""):
    address, problems = parse_address(fragment)
    assert problems == []
    return Run.start(address.settings)


def play(run, epochs=20_000):
    """Until it stops by itself, or for this many epochs."""
    Play().apply(run)
    return go_on(run, epochs)


def go_on(run, epochs=20_000):
    end = run.epoch + epochs
    while run.is_training and run.epoch < end:
        run.advance(end - run.epoch)
    return run


def parameters(holder):
    """A copy of all of a model's or a network's weights and biases."""
    return np.concatenate([each.ravel() for each in (*holder.weights, *holder.biases)])


def builtin(name, **settings):
    return dataset_of(Settings(data=name, **settings), None)
