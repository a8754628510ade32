"""The diagram as a file. It is laid out for print: as tall as its layers need, with every name."""

import io
import re
from itertools import pairwise
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from numpy.typing import NDArray

from playground.assets import style
from playground.formats.subject import Subject
from playground.frames.maps import layer_shades
from playground.frames.parts import unit_names
from playground.frames.verdict import summary
from playground.frames.view import View, check_drawable
from playground.run.run import Run

_MOST_INPUTS, _MOST_EDGES_PER_LAYER, _LONGEST_NAME = 128, 600, 32
_LARGEST_PITCH, _SMALLEST_PITCH, _USUAL_HEIGHT, _COLUMN_GAP = 84, 13, 600, 190
_STRONGEST = 4
_MOST_PIXELS = 2600

# The first of each name is the light theme's.
_COLOURS = dict(re.findall(r"--(\w+): (#\w{6});", style())[::-1])


class _Column(NamedTuple):
    x: float
    ys: NDArray[np.float64]
    half: float
    pitch: float


def _blend(values: NDArray[Any], middle: str) -> NDArray[np.float64]:
    """From -1 to 1, on the page's colour scale."""
    low, centre, high = (
        np.array(to_rgb(_COLOURS[each])) for each in ("negative", middle, "positive")
    )
    ends = np.where(values[..., None] < 0, low, high)
    return np.asarray(centre + (ends - centre) * np.abs(values[..., None]))


def _strength(values: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(np.sign(values) * np.sqrt(np.minimum(1, np.abs(values) / _STRONGEST)))


def _draw_edges(axes: Axes, left: _Column, right: _Column, weights: NDArray[Any]) -> None:
    chosen = np.argsort(np.abs(weights).ravel())[-_MOST_EDGES_PER_LAYER:]
    sources, units = np.unravel_index(chosen, weights.shape)
    along = np.linspace(0, 1, 25 if len(chosen) <= 120 else 2)
    xs = left.x + left.half + along * (right.x - right.half - left.x - left.half)
    rise = np.outer(right.ys[units] - left.ys[sources], along**2 * (3 - 2 * along))
    lines = np.stack(np.broadcast_arrays(xs, left.ys[sources, None] + rise), axis=2)
    strength = _strength(weights[sources, units])
    widths = 0.5 + np.clip(25 / np.sqrt(len(chosen)), 1.5, 5) * np.abs(strength) ** 1.7
    axes.add_collection(
        LineCollection(list(lines), colors=_blend(strength, "zero"), linewidths=widths, zorder=1)
    )


def _draw_units(
    axes: Axes, column: _Column, maps: NDArray[Any], biases: NDArray[Any], side: int
) -> None:
    """A layer's maps are one image, with clear gaps between them."""
    x, ys, half, pitch = column
    strip = np.zeros((len(ys), side * 3 // 2, side, 4))
    strip[:, :side, :, :3] = _blend(0.72 * maps.reshape(-1, side, side) / 127, "blank")
    strip[:, :side, :, 3] = 1
    extent = x - half, x + half, ys[-1] - half + pitch, ys[0] - half
    axes.imshow(strip.reshape(-1, side, 4), extent=extent, interpolation="none", zorder=3)
    square = half * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    strength = _strength(biases)
    rings = LineCollection(
        [square + np.array([x, y]) for y in ys],
        colors=_blend(strength, "zero"),
        linewidths=half * (0.1 + 0.3 * np.abs(strength)),
        joinstyle="round",
        capstyle="round",
        zorder=2,
    )
    axes.add_collection(rings)


def _label(axes: Axes, x: float, y: float, text: str, **look: Any) -> None:
    axes.text(x, y, text, va="center", color=_COLOURS["ink"], parse_math=False, **look)


def _figure(run: Run, view: View) -> Figure:
    model, (input_names, output_names) = run.model, unit_names(run.dataset)
    shown = np.sort(np.argsort(-np.abs(model.weights[0]).sum(axis=1))[:_MOST_INPUTS])
    sizes, columns = (len(shown), *model.sizes[1:]), []
    for layer, size in enumerate(sizes):
        pitch = np.clip(_USUAL_HEIGHT / size, _SMALLEST_PITCH, _LARGEST_PITCH)
        ys = (np.arange(size) - (size - 1) / 2) * pitch
        columns.append(_Column(layer * _COLUMN_GAP * max(1, 3 / len(sizes)), ys, pitch / 3, pitch))
    top = min(each.ys[0] - each.pitch / 2 for each in columns)
    figure = Figure(figsize=(columns[-1].x / 72, -2 * top / 72))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()

    weights = [model.weights[0][shown], *model.weights[1:]]
    for layer, (left, right) in enumerate(pairwise(columns)):
        is_on = model.switches[layer - 1][:, None] if layer else np.ones(1)
        _draw_edges(axes, left, right, weights[layer] * is_on)
    side = 48 if max(sizes) <= 16 else 16
    for layer, outputs in enumerate(model.trace(view.grid(run.dataset, side))):
        maps = layer_shades(run, layer, outputs if layer else outputs[:, shown])
        biases = model.biases[layer - 1] if layer else np.zeros(len(shown))
        _draw_units(axes, columns[layer], maps, biases, side)
    names = [input_names[at] for at in shown], output_names
    for column, own, sign, align in zip(
        (columns[0], columns[-1]), names, (-1, 1), ("right", "left"), strict=True
    ):
        for y, name in zip(column.ys, own, strict=True):
            text = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
            x = column.x + sign * (1.3 * column.half + 4)
            _label(axes, x, y, text, ha=align, size=min(12, 0.7 * column.pitch))

    key = "Orange is negative, blue positive. Line: weight. Ring: bias. Square: the unit's output."
    if len(shown) < model.sizes[0] or max(each.size for each in weights) > _MOST_EDGES_PER_LAYER:
        key += f"\nShown: {len(shown)} of {model.sizes[0]} inputs, and the strongest lines."
    _label(axes, columns[-1].x / 2, top - 16, summary(run), ha="center", size=12, weight="bold")
    _label(axes, columns[-1].x / 2, 18 - top, key, ha="center", size=9)
    axes.set(xlim=(0, columns[-1].x), ylim=(-top, top), aspect="auto")
    for drawn in *axes.collections, *axes.images:
        drawn.set_clip_on(False)
    return figure


def _write(subject: Subject, suffix: str) -> bytes:
    check_drawable(subject.run.model.sizes)
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "text.usetex": False}):
        figure = _figure(subject.run, View(subject.playback))
        figure.savefig(
            file,
            format=suffix,
            dpi=min(144, _MOST_PIXELS / max(figure.get_size_inches())),
            bbox_inches="tight",
            pad_inches=0.25,
        )
    return file.getvalue()


def write_svg(subject: Subject) -> bytes:
    return _write(subject, "svg")


def write_png(subject: Subject) -> bytes:
    return _write(subject, "png")
