"""Turning a drawing into a picture like those that a network has learned from.

A network knows only what it has seen. So a drawing is cropped, straightened, centred and thickened
until it looks as if the same hand had made it.
"""

from functools import lru_cache
from math import ceil

import numpy as np

from playground.data.pictures.drawings import MAX_DRAWINGS, strokes_of
from playground.data.pictures.format import PenStyle, PictureFormat
from playground.nn.compiled.memory import Floats

_FINEST_GRID = 28
_STEEPEST_SLANT = 0.7
_MOST_WIDENING, _MOST_NARROWING = 1.1, 2.5
_USUAL_LENGTH = 2.5
"""Of all the strokes together, in the drawing's own heights."""
_MOST_MEASURED = 500


def _segments(drawing: str, style: PenStyle) -> np.ndarray:
    """(segments, 2 ends, 2), at their places in a picture of side 1."""
    ends = np.vstack([np.stack([it, [*it[1:], it[-1]]], axis=1) for it in strokes_of(drawing)])
    lengths = np.hypot(*(ends[:, 1] - ends[:, 0]).T) + 1e-9
    ends -= np.average(ends.mean(axis=1), axis=0, weights=lengths)
    across, down = ends.mean(axis=1).T
    if style.is_upright:
        slant = (lengths * across) @ down / ((lengths * down) @ down + 1e-9)
        ends[..., 0] -= slant.clip(-_STEEPEST_SLANT, _STEEPEST_SLANT) * ends[..., 1]

    low, high = ends.min(axis=(0, 1)), ends.max(axis=(0, 1))
    room = np.maximum(np.array([style.width, style.height]) - style.thickness, 0.1)
    wide, tall = room / np.maximum(high - low, 1e-3)
    narrowing = _MOST_NARROWING if style.width < 0.85 * style.height else _MOST_WIDENING
    scale = min(wide, _MOST_WIDENING * tall), min(tall, narrowing * wide)
    # Sideways, its middle is halfway between that of its outline and that of its ink.
    return np.asarray((ends - (low + high) * [0.25, 0.5]) * scale + 0.5)


@lru_cache(maxsize=4 * MAX_DRAWINGS)
def picture_of(drawing: str, format_: PictureFormat) -> Floats:
    """The network's inputs for it."""
    style, side, fine = format_.pen, format_.side, ceil(_FINEST_GRID / format_.side)
    starts, ends = _segments(drawing, style).transpose(1, 0, 2)
    steps, grid = ends - starts, side * fine
    # A long scribble gets a thinner line, or it would be one blot.
    length = np.hypot(*steps.T).sum() / style.height
    thickness = style.thickness * (_USUAL_LENGTH / max(1, length)) ** 0.25

    down, across = (np.indices((grid, grid)).reshape(2, -1, 1) + 0.5) / grid
    across, down = across - starts[:, 0], down - starts[:, 1]
    along = (across * steps[:, 0] + down * steps[:, 1]) / (np.square(steps).sum(axis=1) + 1e-12)
    along = along.clip(0, 1)
    squares = np.square(across - along * steps[:, 0]) + np.square(down - along * steps[:, 1])
    cover = ((thickness / 2 - np.sqrt(squares.min(axis=1))) * grid + 0.5).clip(0, 1)
    pixels = cover.reshape(side, fine, side, fine).mean(axis=(1, 3))
    return np.asarray(format_.ink * pixels.ravel(), np.float32)


def style_of(inputs: Floats, side: int, ink: float) -> PenStyle:
    """The usual size, thickness and slant of the ink in these pictures."""
    pictures = (inputs[:_MOST_MEASURED] / ink).clip(0, 1).reshape(-1, side, side).astype(float)
    pictures = pictures[pictures.max(axis=(1, 2)) > 0.3]
    if len(pictures) == 0:
        return PenStyle(width=0.8, height=0.8, thickness=0.1)
    pictures /= pictures.max(axis=(1, 2), keepdims=True)
    widths, heights = (pictures.max(axis=axis).sum(axis=1) / side for axis in (1, 2))
    # A line's area is its thickness times half of its outline.
    slopes = np.gradient(np.pad(pictures, [(0, 0), (2, 2), (2, 2)]), axis=(1, 2))
    areas, outlines = pictures.sum(axis=(1, 2)), np.hypot(*slopes).sum(axis=(1, 2))

    def mean(values: np.ndarray) -> np.ndarray:
        return np.asarray((pictures * values).sum(axis=(1, 2)) / areas)[:, None, None]

    down, across = (each - mean(each) for each in np.indices((side, side)))
    slants = mean(across * down) / (mean(down * down) + 1e-9)
    sizes = np.quantile(widths, 0.9), np.median(heights), np.median(1.7 * areas / outlines) / side
    width, height, thickness = np.clip(sizes, 0.03, [1, 1, 0.16]).round(2).tolist()
    is_upright = bool(np.quantile(np.abs(slants), 0.9) < 0.25)
    return PenStyle(width=width, height=height, thickness=thickness, is_upright=is_upright)
