"""Carrying what a model has learned over to other hidden layers, or to other inputs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from playground.data.dataset import Dataset
from playground.nn import refit, reshape
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats
from playground.nn.compiled.phases import Hyperparameters
from playground.nn.model import Model

_SAMPLE_ROWS = 512


class Change(NamedTuple):
    layer: int
    make: Callable[[Model, Floats, RandomState], Model]
    """Gives the new model, whose answers for the sample rows are close to the old model's."""
    effort: int
    """How much work may go into steadying it afterwards: see `refit.steady`."""


def carry_inputs(model: Model, old: Dataset, new: Dataset, hyper: Hyperparameters) -> Model:
    """A new input feature starts with weights of zero. The others make up for one that goes."""
    corners = np.array([[-1, -1], [1, 1]], np.float32)
    raw = new.plot.raw[:_SAMPLE_ROWS] if len(new.plot.raw) else corners
    sources = [old.features.index(name) if name in old.features else None for name in new.features]
    with np.errstate(all="ignore"):
        result = reshape.change_inputs(model, sources, old.inputs_at(raw), new.inputs_at(raw))
    if not hyper.learns_biases:
        result.biases[0][:] = model.biases[0]
    return result


def _keep_biases(new: Model, old: Model, layer: int) -> None:
    """Refitting has moved them, and training could never move fixed ones back."""
    later = len(old.biases) - layer - (0 if len(new.biases) > len(old.biases) else 1)
    for at in *range(layer), *range(-later, 0):
        new.biases[at][:] = old.biases[at]


def carry_over(
    model: Model, change: Change, rows: Rows, hyper: Hyperparameters, epoch: int
) -> Model | None:
    """The model in its new shape, or None if its numbers are too large to carry."""
    model = model if all(each.all() for each in model.switches) else model.copy()
    random = RandomState([hyper.seed, epoch % 2**32, change.layer])
    if len(rows.inputs) > _SAMPLE_ROWS:
        picked = random.choice(len(rows.inputs), _SAMPLE_ROWS, replace=False)
        rows = Rows(rows.inputs[picked], rows.targets[picked])
    sample = rows.inputs
    if len(sample) == 0:  # Weights written by hand, before any training.
        sample = random.uniform(-1, 1, (_SAMPLE_ROWS, model.sizes[0])).astype(np.float32)
    try:
        with np.errstate(all="ignore"):
            result = change.make(model, sample, random)
    except np.linalg.LinAlgError:
        return None
    if not np.isfinite(result.memory.parameters).all():
        return None
    if not hyper.learns_biases:
        _keep_biases(result, model, change.layer)
    # Variation makes the loss leap by itself, and takes longer than a drag can spare.
    effort = change.effort - 1 if hyper.variation else change.effort
    if effort <= 0 or len(rows.inputs) == 0:
        return result
    return refit.steady(result, rows, hyper, epoch, effort)
