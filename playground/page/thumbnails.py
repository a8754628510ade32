"""Each built-in data set in small, drawn from its real rows."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.builtin.catalogue import DATA_CHOICES, FILE
from playground.data.dataset import UNKNOWN, Segments, TruthTable
from playground.data.pictures.downloads import DOWNLOADS, is_fetched
from playground.data.tasks import REGRESSION
from playground.experiment.assembly import dataset_of
from playground.experiment.presets import usual
from playground.experiment.settings import Settings
from playground.views.maps import segment_pictures

_MOST_POINTS = 400
_COLOURS = "negative", "positive", "third", "fourth"
_SKETCHES = {
    "handwriting": "M16 34q12-16 24-6t-22 44h26M58 28q26-8 20 10l-12 9q22 2 16 18t-26 6",
    "doodles": "M22 50l28-26 28 26M29 46v32h42v-32M45 78v-16h11v16",
    "mnist": "M24 26q-2 20-8 28h28M38 30v46M56 27h28q-12 20-18 49",
    "fashion": "M38 24q12 10 24 0l22 14-8 13-9-5v32h-34v-32l-9 5-8-13z",
}
"""Pictures are not loaded until someone opens them, so a line drawing stands for each set."""


class Dots(NamedTuple):
    """Round dots in a square of side 100, y downwards, as an SVG path."""

    colour: str
    size: float
    path: str


@cache
def thumbnail(name: str) -> list[Dots]:
    if name in _SKETCHES:
        return [Dots("positive", 7, _SKETCHES[name])]
    dataset = dataset_of(usual(Settings, {"data": name}).changed({"data": name}), None)
    plot = dataset.plot
    low, high = plot.view
    raw, targets = plot.raw[:_MOST_POINTS], plot.targets[:_MOST_POINTS]
    places, size = 100 * (raw - low) / (high - low), 5.0 if len(raw) > 20 else 12.0
    labels: NDArray[Any]
    if isinstance(dataset, Segments):
        lit = np.argwhere(segment_pictures()[raw[2] > 0.5].max(axis=0) == 127)
        places, labels, size = lit[:, ::-1] * [3.5, -3.5] + [17, 83], np.ones(len(lit), int), 5.5
    elif isinstance(dataset, TruthTable) and (raw.shape[1] != 2 or targets.shape[1] > 1):
        # Too many columns for a map, so the table itself: inputs in grey, then the targets.
        table = np.hstack([np.where(raw > 0.5, 4, -1), targets])
        rows, columns = np.indices(table.shape)
        pitch = 84 / max(table.shape)
        across, up = (pitch * (each - each.mean()).ravel() for each in (columns, -rows))
        places, labels, size = 50 + np.column_stack([across, up]), table.ravel(), 0.8 * pitch
    elif dataset.task is REGRESSION:
        if raw.shape[1] == 1:
            places = np.column_stack([places, 50 + 40 * targets])
        labels = np.where((abs(targets[:, 0]) < 0.1) & (raw.shape[1] > 1), 4, targets[:, 0] > 0)
    else:
        labels = dataset.task.decide(targets)
        labels = np.where(plot.roles[:_MOST_POINTS] == UNKNOWN, 4, labels)
        size = 20 if isinstance(dataset, TruthTable) else size
    return [
        Dots(colour, size, "".join(f"M{x:.0f} {100 - y:.0f}h0" for x, y in places[labels == label]))
        for label, colour in enumerate([*_COLOURS, "outline"])
        if (labels == label).any()
    ]


def groups(*, with_downloads: bool) -> dict[str, list[str]]:
    """The data sets' names, under their headings."""
    found: dict[str, list[str]] = {}
    for name, builtin in DATA_CHOICES.items():
        if name == FILE or (name in DOWNLOADS and not (with_downloads and is_fetched(name))):
            continue
        found.setdefault(builtin.group, []).append(name)
    return found
