"""What a page is looking at, and the inputs that its pictures are taken at."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import isqrt

import numpy as np

from playground.analysis.causes import Diagnosis
from playground.data.dataset import BuiltinData, Dataset, Plot, TruthTable
from playground.data.tables.choices import TableLimits
from playground.errors import InputError
from playground.experiment.playback import Playback
from playground.nn.compiled.memory import Floats, flat_length

MAX_PROBE = 1e6

_MOST_PARAMETERS = 1_000_000
"""They have to fit in a snapshot."""


@dataclass(frozen=True)
class View:
    playback: Playback = field(default_factory=Playback)
    probe: tuple[float, ...] = ()
    """Inputs to follow through the network: raw ones or, for one's own rows, encoded ones.

    For pictures, they are the pixels.
    """
    picked: int | None = None
    """If the probe is a picture from the gallery, its row."""
    cell: tuple[int, ...] = ()
    """The cell of the confusion matrix that the gallery shows, as (true class, answer)."""
    place: tuple[float, ...] = ()
    """For redrawing: the place on the plane of two units, across and up, each from 0 to 1."""
    unit: tuple[int, ...] = ()
    """The unit whose map is shown large, as (column, index). The inputs are column 0."""
    is_crowded: bool = False
    """The server is short of time, so pictures may be coarse."""
    tab: str = "loss"
    stage: int = 0
    row: int | None = None
    """Step by step: the row of the batch to follow, once someone has picked one."""
    target: tuple[int, ...] = ()
    """Step by step: the unit or weight to explain, as (layer, unit) or (layer, unit, source)."""
    space: tuple[int, ...] = ()
    """Hidden space: the layer, and perhaps two of its units."""
    diagnosis: Diagnosis | None = None
    hides_rows: bool = False
    """The frame is for other people, who must not learn any of one's own rows from it."""
    carries_rows: bool = False
    """Its snapshot holds the rows, so that a fork can train."""
    saves_moment: bool = False
    """While the run is rewound, its snapshot is of the moment on screen and not of the latest."""

    def axes(self, plot: Plot) -> tuple[int, int]:
        """The raw inputs along which maps are drawn."""
        count = len(plot.names)
        across, up = (each - 1 for each in self.playback.slice)
        return (
            (across, up) if across != up and max(across, up) < count > 2 else (0, min(1, count - 1))
        )

    def rest(self, plot: Plot) -> tuple[float, ...]:
        """Where a slice holds the other inputs: at the probe's values, or else at "no"."""
        count = len(plot.names)
        return self.probe if count > 2 and self.probe else (plot.ticks[0],) * count

    def grid(self, dataset: Dataset, side: int) -> Floats:
        """The network's inputs at each pixel of a square picture, from the top left."""
        plot = dataset.plot
        # A cache must not keep someone's table alive.
        make = _grid if isinstance(dataset, BuiltinData) else _grid.__wrapped__
        return make(dataset, side, self.axes(plot), self.rest(plot))


def is_banded(dataset: Dataset) -> bool:
    """A multiclass truth table has no useful slice, so its maps have a band for each row."""
    return isinstance(dataset, TruthTable) and not dataset.has_surface


def check_drawable(sizes: Sequence[int]) -> None:
    limits = TableLimits()
    may_redraw = sizes[0] == sizes[-1] == isqrt(sizes[0]) ** 2 <= limits.inputs
    if not may_redraw and (sizes[0] > limits.inputs or sizes[-1] > limits.classes):
        raise InputError(
            f"A network can be drawn with up to {limits.inputs:,} inputs and {limits.classes} "
            f"outputs; this one has {sizes[0]:,} and {sizes[-1]:,}."
        )
    if flat_length(sizes) > _MOST_PARAMETERS:
        raise InputError(
            "That network is too large for a page, which holds up to about a million weights. "
            "Use fewer or narrower layers."
        )


@lru_cache(maxsize=128)
def _grid(dataset: Dataset, side: int, axes: tuple[int, int], rest: tuple[float, ...]) -> Floats:
    plot = dataset.plot
    if is_banded(dataset):
        return plot.raw[np.arange(side) * len(plot.raw) // side].repeat(side, axis=0)
    low, high = plot.view
    centres = low + (np.arange(side) + 0.5) / side * (high - low)
    raw = np.tile(np.array(rest, np.float32), (side * side, 1))
    raw[:, axes[1]] = centres[::-1].repeat(side)
    raw[:, axes[0]] = np.tile(centres, side)
    return dataset.inputs_at(raw)
