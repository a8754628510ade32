"""Bringing columns to like scales, and knowing when a row lies far outside the training rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.nn.compiled.memory import Floats
from playground.nn.model import Layer

type Reals = NDArray[np.float64]

FEW_ROWS = 10
"""The mean and deviation of fewer rows could give their values away, so both are rounded."""


class Affine(NamedTuple):
    """A centre and a scale for each column, or one of each for all."""

    centre: Reals
    scale: Reals

    @property
    def is_plain(self) -> bool:
        return self is UNCHANGED or not (self.centre.any() or (self.scale != 1).any())

    def apply(self, raw: NDArray[Any]) -> Floats:
        if self.is_plain:
            return np.asarray(raw, np.float32)
        return np.asarray(((raw - self.centre) / self.scale).clip(-1e30, 1e30), np.float32)

    def undo(self, scaled: NDArray[Any]) -> Reals:
        return np.asarray(scaled * self.scale + self.centre, np.float64)

    def inverse(self) -> Affine:
        return Affine(-self.centre / self.scale, 1 / self.scale)


class Scaling(NamedTuple):
    inputs: Affine
    targets: Affine

    @property
    def is_plain(self) -> bool:
        return self.inputs.is_plain and self.targets.is_plain

    def fold(self, layers: list[Layer]) -> list[Layer]:
        """Layers that act on scaled values, as layers that give the same answers for raw ones."""
        layers = [(weights.astype(float), biases.astype(float)) for weights, biases in layers]
        (weights, biases), (centre, scale) = layers[0], self.inputs
        weights = weights / scale[:, None]
        layers[0] = weights, biases - (centre[:, None] * weights).sum(axis=0)
        weights, biases = layers[-1]
        layers[-1] = weights * self.targets.scale, self.targets.undo(biases)
        return layers

    def unfold(self, layers: list[Layer]) -> list[Layer]:
        return Scaling(self.inputs.inverse(), self.targets.inverse()).fold(layers)


UNCHANGED = Affine(np.zeros(1), np.ones(1))
PLAIN = Scaling(UNCHANGED, UNCHANGED)


def _power_of_two(sizes: NDArray[Any]) -> Reals:
    """The greatest that is no larger; or 1 for a size of 0."""
    return np.asarray(2 ** np.floor(np.log2(np.where(sizes > 0, sizes, 1), dtype=np.float64)))


def centre_and_scale(values: NDArray[Any]) -> Affine:
    """Each column's mean and standard deviation. A constant is scaled by its own size."""
    centre, scale = values.mean(axis=0, dtype=np.float64), values.std(axis=0, dtype=np.float64)
    is_varied = values.max(axis=0) > values.min(axis=0)
    scale = np.where(is_varied & (scale > 0), scale, _power_of_two(np.abs(centre)))
    if len(values) < FEW_ROWS:
        scale = _power_of_two(1.5 * scale)
        centre = np.rint(centre / scale) * scale
    return Affine(centre, scale)


def blurred(inputs: NDArray[Any]) -> Reals:
    """The rows, each moved to the nearest point of a coarse grid."""
    step = centre_and_scale(inputs).scale
    return np.asarray(np.rint(inputs / step) * step)


def bounds_of(inputs: Floats) -> Floats:
    """(2, inputs): the least and the greatest value that is not far from these rows.

    They lie at least a quarter of the range beyond the rows, at round numbers that hide them.
    """
    low, high = inputs.min(axis=0).astype(np.float64), inputs.max(axis=0).astype(np.float64)
    width = np.where(high > low, high - low, 4 * np.maximum(1, np.abs(low)))
    step = _power_of_two(width / 2)
    bounds = np.floor((low - width / 4) / step) * step, np.ceil((high + width / 4) / step) * step
    return np.array(bounds).clip(-3e38, 3e38).astype(np.float32)


def is_far(bounds: Floats | None, inputs: Floats) -> NDArray[np.bool_]:
    """For each row and input."""
    if bounds is None:
        return np.zeros(inputs.shape, bool)
    far: NDArray[np.bool_] = inputs < bounds[0]
    far |= inputs > bounds[1]
    return far
