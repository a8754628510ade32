"""A data set: rows to learn from, rows to test on, and how to show them.

Each kind of data is a subclass. Points and truth tables are here, people's own rows are in
`own.py`, and pictures are in `pictures/dataset.py`.
"""

import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import Encoding, Origin
from playground.data.features import FEATURES, encode, raw_names
from playground.data.scaling import PLAIN, Scaling
from playground.data.tables.choices import digest_of
from playground.data.tasks import BINARY, MULTICLASS, REGRESSION, Task
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats
from playground.nn.losses import SQUARED

TRAIN, TEST, UNKNOWN = 0, 1, 2

FEWEST_ROWS_TO_VALIDATE = 10

_MOST_COLOURED_CLASSES = 4


class Plot(NamedTuple):
    """Data as it is drawn: before any input features or, for one's own rows, on a plane."""

    raw: Floats
    """(rows, inputs)"""
    targets: Floats
    """(rows, outputs)"""
    roles: NDArray[np.uint8]
    """TRAIN, TEST or UNKNOWN, for each row."""
    names: tuple[str, ...]
    output_names: tuple[str, ...]
    view: tuple[float, float]
    ticks: tuple[float, ...]


def _inputs_in(*parts: Rows | None) -> set[bytes]:
    return {row.tobytes() for rows in parts if rows for row in rows.inputs}


@dataclass(frozen=True, eq=False)
class Dataset(ABC):
    train: Rows
    task: Task
    test: Rows | None = None
    features: tuple[str, ...] = ()
    """What the network's inputs are made of; if empty, the raw inputs themselves."""
    bounds: Floats | None = None
    """(2, inputs). Past these, an input is unlike any that the network has trained on."""
    validation: Rows | None = None
    """Rows that were taken out of `train`, to tell when to stop."""

    most_scored: ClassVar[int] = sys.maxsize
    """The most training rows, and test rows, on which the loss is taken after each epoch."""
    row_noun: ClassVar[str] = "rows"
    is_real: ClassVar[bool] = False
    """It comes from the world and not from a formula, so it is seldom learned outright."""

    @property
    @abstractmethod
    def plot(self) -> Plot: ...

    @property
    def has_surface(self) -> bool:
        """Whether a map of the answers over two inputs says anything."""
        return True

    @property
    def picture_side(self) -> int:
        """If each row is a square picture, how many pixels wide that is."""
        return 0

    @property
    def can_validate(self) -> bool:
        return len(self.train.inputs) >= FEWEST_ROWS_TO_VALIDATE

    @cached_property
    def validated(self) -> Self:
        """The same data, with every fifth training row set aside."""
        is_aside = np.arange(len(self.train.inputs)) % 5 == 4
        train, aside = (Rows(*(each[at] for each in self.train)) for at in (~is_aside, is_aside))
        return replace(self._with_layout_fixed(), train=train, validation=aside)

    def holds_out_rows_of(self, earlier: Dataset) -> bool:
        """Whether it would judge a network by rows that `earlier` has taught it."""
        if self.validation and not earlier.validation:
            return True
        if self.train is earlier.train or self.row_bytes:  # No setting moves one's own test rows.
            return False
        held, held_before = (_inputs_in(each.test, each.validation) for each in (self, earlier))
        return not (held - held_before).isdisjoint(_inputs_in(earlier.train))

    def _with_layout_fixed(self) -> Self:
        """So that a copy with fewer rows is drawn in the same place."""
        return self

    def output_range(self, output: str) -> tuple[float, float]:
        """The outputs at the two ends of the colour scale."""
        return self.task.output_range(output)

    def inputs_at(self, places: Floats) -> Floats:
        """The network's inputs at these places on the plot."""
        return encode(places, self.features)

    @property
    def input_names(self) -> Sequence[str]:
        return self.encoding.input_names

    @cached_property
    def encoding(self) -> Encoding:
        """What the network's inputs and outputs stand for."""
        inputs, outputs = self.widths
        names = [FEATURES[name].label for name in self.features]
        return Encoding.plain(names or [f"x{at + 1}" for at in range(inputs)], outputs, self.task)

    @property
    def raw_encoding(self) -> Encoding:
        """The encoding of the values that a person gives, before any input features."""
        names = raw_names(self.features)
        return Encoding.plain(names, self.widths[1], self.task) if names else self.encoding

    @property
    def origin(self) -> Origin | None:
        """The table that its rows were read from, if any."""
        return None

    @property
    def scaling(self) -> Scaling:
        """What has been done to a caller's arrays to help training."""
        return PLAIN

    @property
    def widths(self) -> tuple[int, int]:
        """The number of the network's inputs, and of its outputs."""
        return self.train.inputs.shape[1], self.train.targets.shape[1]

    @property
    def has_rows(self) -> bool:
        return len(self.train.inputs) > 0

    @property
    def row_bytes(self) -> int:
        """Built-in rows are shared and can be made again, so they count for nothing."""
        return 0

    @property
    def copied_bytes(self) -> int:
        """What it takes because a setting has added to the rows, which then cannot be shared."""
        return 0

    @property
    def digest(self) -> str:
        """The checksum of the file that it came from, if any."""
        return self.origin.digest if self.origin else ""

    @cached_property
    def fingerprint(self) -> str:
        """The checksum of the encoded rows themselves."""
        return digest_of(b"".join(each.tobytes() for each in (*self.train, *(self.test or ()))))

    @cached_property
    def quick_checksum(self) -> int:
        """A checksum of the training rows that is cheap enough to take before every training."""
        inputs, targets = map(np.ascontiguousarray, self.train)
        return zlib.crc32(targets.data, zlib.crc32(inputs.data))

    @cached_property
    def scored(self) -> list[Rows]:
        """The training rows that the loss is taken on; then the test rows, if there are any."""
        parts = [self.train, self.test] if self.test else [self.train]
        return [Rows(*(each[: self.most_scored] for each in rows)) for rows in parts]

    @property
    def rows_to_learn(self) -> int:
        """How many training rows must be close to their targets for it to count as learned."""
        count = len(self.scored[0].inputs)
        return count - count // 20

    @cached_property
    def mean_target(self) -> NDArray[np.float64]:
        return np.asarray(self.train.targets.mean(axis=0, dtype=np.float64))

    @cached_property
    def spreads(self) -> list[float]:
        return [self.spread(rows) for rows in self.scored]

    def spread(self, rows: Rows) -> float:
        """The squared-error loss of always answering the mean. R² is 1 - loss / spread."""
        if len(rows.targets) == 0:
            return 0.0
        return float((rows.targets.var(axis=0, dtype=np.float64) * self.loss_scales).sum()) / 2

    def constant_loss(self, rows: Rows, loss: int) -> float:
        """The loss on these rows of always answering the training rows' mean target."""
        targets, usual = rows.targets.astype(np.float64), self.mean_target[None]
        if loss == SQUARED:
            return float((np.square(targets - usual) * self.loss_scales).sum(axis=1).mean()) / 2
        wanted, answered = map(self.task.probabilities, (targets, usual.clip(1e-7, 1 - 1e-7)))
        return float(-(wanted * np.log(answered)).sum(axis=1).mean())

    @property
    def loss_scales(self) -> NDArray[np.float64]:
        """For each output, the factor that puts its squared error back into the caller's units."""
        return np.square(self.scaling.targets.scale)


@dataclass(frozen=True, eq=False, kw_only=True)
class BuiltinData(Dataset):
    """Data that is made from a run's settings, so that nothing need store its rows."""

    all_rows: Plot

    @classmethod
    def posed(cls, plot: Plot, task: Task, *, signed: bool) -> tuple[Plot, Task]:
        """The rows and their task. With `signed`, for a tanh output, no and yes are -1 and 1."""
        if signed and task.has_classes:
            plot = plot._replace(targets=2 * plot.targets - np.float32(1))
        return plot, task

    @property
    def plot(self) -> Plot:
        return self.all_rows


class Points(BuiltinData):
    row_noun = "points"


class TruthTable(BuiltinData):
    @property
    def can_validate(self) -> bool:
        return False  # Each row says something that the others do not.

    @property
    def has_surface(self) -> bool:
        return self.task is not MULTICLASS

    @property
    def input_names(self) -> Sequence[str]:
        return self.plot.names

    @property
    def raw_encoding(self) -> Encoding:
        return Encoding.plain(self.plot.names, self.widths[1], self.task)

    @property
    def rows_to_learn(self) -> int:
        return len(self.train.inputs)


class Segments(TruthTable):
    """Its inputs are the seven segments of a digit, clockwise from the top and then the middle."""


class TypedRows(TruthTable):
    """A table of any numbers. Nothing may change them, so the task follows from the targets."""

    @classmethod
    def posed(cls, plot: Plot, task: Task, *, signed: bool) -> tuple[Plot, Task]:
        targets, ends = plot.targets, (-1 if signed else 0, 1)
        is_one_hot = np.isin(targets, ends).all() and ((targets == 1).sum(axis=1) == 1).all()
        if is_one_hot and targets.shape[1] > 1:
            return plot, MULTICLASS
        # Textbooks often write no and yes as 0.01 and 0.99, or as 0.1 and 0.9.
        inside = np.minimum(targets - ends[0], ends[1] - targets)
        has_both = np.ptp(targets) > 0.5 and 0 < inside.max() < 0.101 and np.ptp(inside) < 1e-6
        return plot, BINARY if has_both or not inside.any() else REGRESSION

    @property
    def has_surface(self) -> bool:
        return self.task is not MULTICLASS or self.widths[1] <= _MOST_COLOURED_CLASSES

    def output_range(self, output: str) -> tuple[float, float]:
        if self.task.has_classes:
            return super().output_range(output)
        reach = float(f"{max(1, np.abs(self.train.targets).max()):.3g}")
        return -reach, reach
