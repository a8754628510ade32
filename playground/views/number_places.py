"""Where to print a small network's weights and biases, so that no number covers another."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from playground.frames import Floats

MOST_NUMBERED_WEIGHTS = 64
NO_NUMBERS = 0, np.empty((0, 2), np.float32)

_SIZES = 22, 18, 15, 13, 11, 10
_BOX = np.array([3.5, 1.3])
"""The width and height of five characters in a wide font, for a size of 1."""
_ALONG = np.linspace(0.06, 0.94, 23)


def can_be_numbered(sizes: Sequence[int]) -> bool:
    return sum(before * own for before, own in pairwise(sizes)) <= MOST_NUMBERED_WEIGHTS


def _curves(before: Floats, own: Floats) -> NDArray[np.float64]:
    """(edges, places, 2): points on each edge, as `static/draw/geometry.js` draws it."""
    starts, ends = before[:, [6, 7]].repeat(len(own), 0), np.tile(own[:, [5, 7]], (len(before), 1))
    t = _ALONG
    eased = np.column_stack([t * (1.5 - 1.5 * t + t * t), t * t * (3 - 2 * t)])
    return np.asarray(starts[:, None] + eased * (ends - starts)[:, None], np.float64)


def _on_edges(curves: NDArray[np.float64], box: Floats, taken: list[Floats]) -> list[Floats] | None:
    """Each goes where its edge is farthest from the others, so that it is clear whose it is."""
    gaps = np.abs(curves[:, None, :, 1] - curves[None, :, :, 1])
    gaps[np.diag_indices(len(curves))] = np.inf
    clearance = gaps.min(axis=1)
    appeal = np.minimum(clearance, 2 * box[1]) - 0.1 * box[1] * np.abs(_ALONG - 0.5)
    placed: list[Floats] = []
    for curve, own, clear in zip(curves, appeal, clearance, strict=True):
        is_free = (np.abs(curve[:, None] - [*taken, *placed]) >= box).any(axis=2).all(axis=1)
        is_free &= np.abs(curve[:, :1] - curve[[0, -1], 0]).min(axis=1) >= 0.3 * box[0]
        is_free &= clear >= 0.5 * box[1]
        if not is_free.any():
            return None
        placed.append(curve[np.where(is_free, own, -np.inf).argmax()])
    return placed


def place_numbers(sizes: Sequence[int], units: Floats) -> tuple[int, Floats]:
    """The largest size of type that fits, and the centre of each weight and then of each bias.

    `units` has a row for each unit, with the fields of `geometry.Unit`.
    """
    if not can_be_numbered(sizes):
        return NO_NUMBERS
    columns, later = np.split(units, np.cumsum(sizes)[:-1]), units[sizes[0] :]
    biases = np.column_stack([later[:, 0], later[:, 1] - 0.75 * later[:, 2]])  # Near the top.
    curves = [_curves(before, own) for before, own in pairwise(columns)]
    for size in (each for each in _SIZES if each <= max(11, 0.55 * float(later[:, 2].max()))):
        box = size * _BOX
        if (np.abs(biases[:, None] - biases) < box).all(axis=2).sum() > len(biases):
            continue
        weights: list[Floats] = []
        for own in curves:
            if (placed := _on_edges(own, box, [*biases, *weights])) is None:
                break
            weights += placed
        else:
            return size, np.array([*weights, *biases], np.float32)
    return NO_NUMBERS
