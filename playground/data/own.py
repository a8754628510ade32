"""People's own rows as data sets: a table that was read, or a Python program's arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from playground.data.dataset import TEST, TRAIN, Dataset, Plot
from playground.data.encoding import Encoding, Numbers, Origin
from playground.data.pictures.dataset import Pictures
from playground.data.scaling import FEW_ROWS, PLAIN, Scaling, blurred, bounds_of, is_far
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats
from playground.pca import principal_axes

COLOURED_CLASSES = 4
"""The most classes that a surface can tell apart by colour."""

_MOST_POINTS = 400


@dataclass(frozen=True, eq=False, kw_only=True)
class OwnData(Dataset):
    """It may have no rows, since they stay behind when a network is saved or shared."""

    known_encoding: Encoding | None = None
    known_plane: Floats | None = None
    """If either of these is not given, it is worked out when it is first needed."""
    is_embedded: bool = False
    """Its rows came inside a snapshot, so there is no file to get them from again."""

    is_real = True

    @cached_property
    def encoding(self) -> Encoding:
        return self.known_encoding or super().encoding

    @property
    def scaling(self) -> Scaling:
        known = self.known_encoding
        return known.scaling if known and known.is_of_arrays else PLAIN

    @property
    def has_surface(self) -> bool:
        is_flat = len(self.encoding.inputs) == 2 and self.encoding.has_own_axes
        return is_flat and 0 < len(self.encoding.classes) <= COLOURED_CLASSES

    @property
    def row_bytes(self) -> int:
        parts = filter(None, (self.train, self.test, self.validation))
        return sum(each.nbytes for rows in parts for each in rows)

    def _with_layout_fixed(self) -> Self:
        return replace(self, known_encoding=self.encoding, known_plane=self.plane)

    @cached_property
    def plane(self) -> Floats:
        """Where maps are drawn: the middle, then the steps from there to the right edge and top."""
        if self.known_plane is not None:
            return self.known_plane
        inputs, width = self.train.inputs, self.widths[0]
        sample: NDArray[Any] = inputs[:: 1 + len(inputs) // _MOST_POINTS]
        sample = sample if len(sample) else np.eye(2, width) * 2 - 1
        if len(sample) < FEW_ROWS:
            sample = blurred(sample)
        middle = sample.mean(axis=0, dtype=np.float64)
        centred = sample - middle
        axes = np.eye(width) if self.encoding.has_own_axes else principal_axes(centred)[0]
        along = centred @ axes.T
        spread = np.where(along.std(axis=0) > 0, along.std(axis=0), 1)
        # In half deviations, so that the edges give away no single row.
        reach = np.minimum(np.ceil(2 * np.abs(along).max(axis=0) / spread + 0.3) / 2, 4) * spread
        return np.vstack([middle, axes * reach[:, None]]).clip(-1e30, 1e30).astype(np.float32)

    @cached_property
    def plot(self) -> Plot:
        shown = [(role, rows) for role, rows in ((TRAIN, self.train), (TEST, self.test)) if rows]
        inputs, targets = (
            np.vstack([rows[side][:_MOST_POINTS] for _, rows in shown]) for side in range(2)
        )
        return Plot(
            place_on(self.plane, inputs),
            targets,
            np.array([role for role, rows in shown for _ in rows.inputs[:_MOST_POINTS]], np.uint8),
            tuple(self.input_names) if self.encoding.has_own_axes else ("across", "up"),
            tuple(self.encoding.output_names),
            view=(-1, 1),
            ticks=(0,),
        )

    def inputs_at(self, places: Floats) -> Floats:
        return np.asarray(self.plane[0] + places @ self.plane[1:], np.float32)


class ArrayData(OwnData):
    """Arrays from a Python program. Every row is a training row."""


class TableData(OwnData):
    """Rows that were read from a file or a data frame, whose columns have names."""

    most_scored = 5000  # Scoring cannot be paused, so it has to be brief.

    @property
    def origin(self) -> Origin | None:
        return self.encoding.origin


@dataclass(frozen=True, eq=False, kw_only=True)
class OwnPictures(Pictures, TableData):
    @cached_property
    def plane(self) -> Floats:
        """They have no maps. The middle of a plane would be their average, which is private."""
        return np.zeros((3, self.widths[0]), np.float32)

    @property
    def row_bytes(self) -> int:
        return self.labelled.row_bytes if self.labelled else super().row_bytes


def own_dataset(
    encoding: Encoding, train: Rows, test: Rows | None = None, bounds: Floats | None = None
) -> OwnData:
    if encoding.picture:  # Any grey may come at any pixel.
        ends = np.array([[-1], [2]], np.float32) + np.float32(encoding.picture.black)
        bounds = ends.repeat(len(encoding.inputs), axis=1)
    elif bounds is None and len(train.inputs):
        bounds = bounds_of(train.inputs)
    kind = OwnPictures if encoding.picture else TableData if encoding.origin else ArrayData
    test = test if test and len(test.inputs) else None
    return kind(train, encoding.task, test, bounds=bounds, known_encoding=encoding)


def place_on(plane: Floats, inputs: Floats) -> Floats:
    """Where these inputs fall on the plane, from -1 to 1 each way."""
    steps = plane[1:].astype(np.float64)
    places = (inputs - plane[0]) @ steps.T / np.maximum(np.square(steps).sum(axis=1), 1e-60)
    return np.asarray(places.clip(-1e6, 1e6), np.float32)


def far_columns(dataset: Dataset, inputs: Floats) -> dict[str, NDArray[np.bool_]]:
    """For each column in which any is: the rows that are far outside the training range."""
    far = is_far(dataset.bounds, inputs)
    if not np.count_nonzero(far):
        return {}
    encoding = dataset.encoding
    pairs = zip(encoding.inputs, encoding.spans, strict=True)
    rows = {each.name: far[:, span.start] for each, span in pairs if isinstance(each, Numbers)}
    return {name: each for name, each in rows.items() if each.any()}


def far_note(dataset: Dataset, inputs: Floats) -> str:
    if not (columns := far_columns(dataset, inputs)):
        return ""
    rows = np.flatnonzero(np.any(list(columns.values()), axis=0))
    name = next(name for name, each in columns.items() if each[rows[0]])
    more = f" In all, {len(rows):,} rows are that far out." if len(rows) > 1 else ""
    return (
        f"In row {rows[0] + 1}, {name!r} is far outside the training range, so the answer may well "
        f"be wrong.{more}"
    )


def no_rows(inputs: int, outputs: int) -> Rows:
    return Rows(np.empty((0, inputs), np.float32), np.empty((0, outputs), np.float32))
