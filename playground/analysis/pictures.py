"""What a network sees in pictures: the ones that excite each unit, and the pixels that decide."""

import numpy as np
from numpy.typing import NDArray

from playground.experiment.run import Run
from playground.nn.compiled.memory import Floats
from playground.nn.model import Model

MOST_SEARCHED = 1000


def responses(run: Run) -> list[Floats]:
    """Every layer's outputs for the first training pictures, starting with the pictures."""
    return run.model.trace(run.dataset.train.inputs[:MOST_SEARCHED])


def most_exciting(outputs: Floats, count: int) -> NDArray[np.intp]:
    """(count, units): the rows that give each unit its greatest outputs, or -1 for too few."""
    if count == 1:
        rows = outputs.argmax(axis=0, keepdims=True)
    else:
        rows = np.argsort(-outputs, axis=0, kind="stable")[:count]
    is_excited = np.take_along_axis(outputs, rows, axis=0) > outputs.min(axis=0)
    return np.where(is_excited, rows, -1)


def pixel_weights(model: Model, layers: int) -> list[Floats]:
    """For each of the first layers, (pixels, units): its weights, multiplied back to the pixels."""
    products = [model.weights[0]]
    with np.errstate(all="ignore"):
        for weights in model.weights[1:layers]:
            products.append(products[-1] @ weights)
    return products[:layers]


def evidence(model: Model, inputs: Floats, answer: int) -> NDArray[np.float64]:
    """For each pixel, how far the answer's log odds fall if that pixel alone is rubbed out."""
    inked = np.flatnonzero(inputs)
    pictures = np.tile(inputs, (1 + len(inked), 1))
    pictures[1 + np.arange(len(inked)), inked] = 0
    weights, biases = model.layers[-1]
    found = np.zeros(len(inputs))
    with np.errstate(all="ignore"):  # Outputs round to 0 and 1, but the sums before them do not.
        sums = model.trace(pictures)[-2].astype(float) @ weights + biases
        sums = sums if sums.shape[1] > 1 else np.hstack([0 * sums, sums])
        odds = sums[:, answer] - np.logaddexp.reduce(np.delete(sums, answer, axis=1), axis=1)
        found[inked] = odds[0] - odds[1:]
    return np.nan_to_num(found, posinf=0, neginf=0)


def decoded(run: Run, layer: int, outputs: Floats) -> Floats:
    """What the network gives if a hidden layer, counted from 0, has these outputs."""
    model = run.model
    rest = Model.of(model.layers[layer + 1 :], model.activations[layer + 1 :], model.has_biases)
    rest.switch_off((at - layer - 1, unit) for at, unit in run.off if at > layer)
    return rest.predict(outputs * model.switches[layer])
