"""Changing a model's shape while keeping what it has learned.

Each function leaves its model alone and returns a new one. `index` counts hidden layers from 0,
and `sample` holds the rows of inputs on which the answers should stay as they are.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from playground.nn.activations import ACTIVATIONS
from playground.nn.compiled.memory import Floats
from playground.nn.initializers import glorot, initial_layers
from playground.nn.model import Layer, Model, as_matrix
from playground.nn.refit import centre_of, closest, covariance, least_squares, mismatch
from playground.pca import principal_axes

_FRESH_ATTEMPTS = 8
_ANSWERS_LOST = 0.15
_MOST_DROPPED_SINGLY = 128
"""A wider layer loses several units at a time, since one by one would take seconds."""


def resize_layer(model: Model, index: int, size: int, sample: Floats, random: RandomState) -> Model:
    if size >= model.sizes[index + 1]:
        return _widen(model, index, size, sample, random)
    narrow = _narrow(model, index, size, sample)
    answers = model.predict(sample)
    # First leave the units that stay as they are, and refit only what follows them.
    tail = Model.of(narrow.layers[index + 1 :], model.activations[index + 1 :], model.has_biases)
    tail = closest([tail], narrow.trace(sample)[index + 1], answers, effort=1)
    narrow = _splice(narrow, index + 1, len(narrow.layers), tail.layers)
    if (lost := mismatch(narrow, sample, answers)) < _ANSWERS_LOST:
        return narrow
    # Those units cannot hold the answers, but as many other units might.
    relearned = closest(_then_fresh([narrow.copy()], random), sample, answers, effort=1)
    return relearned if mismatch(relearned, sample, answers) < lost / 2 else narrow


def change_inputs(model: Model, sources: list[int | None], old: Floats, new: Floats) -> Model:
    """New input k is old input `sources[k]`, or is added. The sample rows are given both ways."""
    weights, biases = model.layers[0]
    guess = np.array([0 * weights[0] if source is None else weights[source] for source in sources])
    sums = old.astype(np.float64) @ weights + biases
    return _splice(model, 0, 1, [least_squares(new, sums, guess, model.has_biases)])


def insert_layer(
    model: Model, index: int, size: int, name: str, sample: Floats, random: RandomState
) -> Model:
    """The new layer passes its inputs on, along the straight part of its activation."""
    inputs = model.trace(sample)[index].astype(np.float64)
    weights, biases = model.layers[index]
    sums = inputs @ weights + biases
    if size >= len(weights):
        directions = np.eye(len(weights))
    else:
        # Too narrow for every input, so carry what moves the next layer's sums the most.
        axes, _ = principal_axes(sums - centre_of(sums, model.has_biases), size)
        directions = weights @ axes[: max(1, np.count_nonzero(axes.any(axis=1)))].T
        directions /= np.linalg.norm(directions, axis=0) + 1e-12

    activation = ACTIVATIONS[name]
    carried = inputs @ directions
    low, high = activation.straight
    gain = np.minimum(1 / activation.steepness, (high - low) / (np.ptp(carried, axis=0) + 1e-12))
    shift = np.clip(0, low - gain * carried.min(axis=0), high - gain * carried.max(axis=0))
    passing = (directions * gain, shift)

    passed = Model.of([passing], [name], model.has_biases).predict(as_matrix(inputs))
    undone = np.linalg.pinv(directions * gain * activation.steepness) @ weights
    onward = least_squares(passed, sums, undone, model.has_biases)
    names = (*model.activations[:index], name, *model.activations[index:])
    deeper = _splice(model, index, index + 1, [passing, onward], names)
    deeper = _widen(deeper, index, size, sample, random)
    return closest(_then_fresh([deeper], random), sample, model.predict(sample), effort=5)


def remove_layer(model: Model, index: int, sample: Floats, random: RandomState) -> Model:
    """No formula can stand in for a layer, so several likely starts learn the old answers."""
    candidates = [_bridge(model, index, sample)]
    if index + 2 < len(model.layers) and len(set(model.activations[index : index + 2])) == 1:
        # The same shape comes of keeping this layer's units in place of the next one's.
        swapped = _bridge(model, index + 1, sample)
        size = model.sizes[index + 2]
        wider = size >= swapped.sizes[index + 1]
        candidates.append(
            _widen(swapped, index, size, sample, random)
            if wider
            else _narrow(swapped, index, size, sample)
        )
    return closest(_then_fresh(candidates, random), sample, model.predict(sample), effort=5)


def _splice(
    model: Model, start: int, end: int, replacement: list[Layer], activations: tuple[str, ...] = ()
) -> Model:
    layers = model.layers
    layers[start:end] = replacement
    return Model.of(layers, activations or model.activations, model.has_biases)


def _then_fresh(candidates: list[Model], random: RandomState) -> Iterator[Model]:
    yield from candidates
    like = candidates[0]
    for seed in random.randint(2**31 - 1, size=_FRESH_ATTEMPTS):
        layers = initial_layers(like.sizes, like.activations, seed)
        yield Model.of(layers, like.activations, like.has_biases)


def _widen(model: Model, index: int, size: int, sample: Floats, random: RandomState) -> Model:
    """New units listen but do not speak yet: random weights in, zero weights out."""
    (weights, biases), (onward, onward_biases) = model.layers[index : index + 2]
    added = size - len(biases)
    incoming = glorot(random, size, len(weights)).T[:, len(biases) :]
    # Each one bends somewhere among the data, so none starts dead or saturated.
    sums = model.trace(sample)[index] @ incoming
    bend = sums.mean(axis=0) + sums.std(axis=0) * random.uniform(-0.5, 0.5, added)
    wider = (np.hstack([weights, incoming]), np.concatenate([biases, -bend]))
    silent = np.vstack([onward, np.zeros((added, len(onward_biases)))])
    return _splice(model, index, index + 2, [wider, (silent, onward_biases)])


def _narrow(model: Model, index: int, size: int, sample: Floats) -> Model:
    """Drop, one by one, the unit that the rest can best stand in for, and let them."""
    (weights, biases), (old_onward, onward_biases) = model.layers[index : index + 2]
    outputs = model.trace(sample)[index + 1]
    onward = old_onward.astype(np.float64)
    precision = np.linalg.inv(covariance(outputs, model.has_biases))
    kept = np.arange(len(biases))
    while len(kept) > size:
        # The squared error in the next layer's sums that is left after the best refit.
        harm = np.square(onward[kept]).sum(axis=1) / precision.diagonal()
        count = 1 if len(kept) <= _MOST_DROPPED_SINGLY else min(len(kept) // 8, len(kept) - size)
        least = np.argsort(harm, kind="stable")
        gone, left = least[:count], np.sort(least[count:])
        stand_in = np.linalg.solve(precision[np.ix_(gone, gone)], precision[np.ix_(gone, left)]).T
        onward[kept[left]] -= stand_in @ onward[kept[gone]]
        onward[kept[gone]] = 0
        precision = precision[np.ix_(left, left)] - stand_in @ precision[np.ix_(gone, left)]
        kept = kept[left]
    refitted = (onward[kept], onward_biases + outputs.mean(axis=0) @ (old_onward - onward))
    return _splice(model, index, index + 2, [(weights[:, kept], biases[kept]), refitted])


def _bridge(model: Model, index: int, sample: Floats) -> Model:
    """Replace a hidden layer with the straight-line map that comes closest to it."""
    inputs, outputs = model.trace(sample)[index : index + 2]
    weights, biases = model.layers[index + 1]
    sums = outputs.astype(np.float64) @ weights + biases
    direct = least_squares(inputs, sums, np.zeros((inputs.shape[1], len(biases))), model.has_biases)
    names = model.activations[:index] + model.activations[index + 1 :]
    return _splice(model, index, index + 2, [direct], names)
