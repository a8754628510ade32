"""A data set: rows to learn from, rows held back, and how to show them."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import Encoding, Origin, Task
from playground.data.features import encode
from playground.data.scaling import PLAIN, Scaling
from playground.data.tables.choices import digest_of
from playground.engine.kernels import Rows
from playground.engine.losses import SQUARED
from playground.engine.memory import Floats

TRAIN, TEST, UNKNOWN = 0, 1, 2

MOST_SCORED = 5000
"""Of a table's training rows, and of its test rows. Scoring cannot be paused, so must be brief."""


class Recipe(NamedTuple):
    """The settings from which built-in data is made."""

    bits: int = 3
    table: str = "0,1,1,?"
    points: str = ""
    fuzzy: bool = False
    features: tuple[str, ...] = ("x", "y")
    noise: float = 0
    samples: int = 500
    split: int = 50
    data_seed: int = 0


class Source(NamedTuple):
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
    is_truth_table: bool = False


@dataclass(frozen=True, eq=False)
class Dataset:
    train: Rows
    task: Task
    test: Rows | None = None
    source: Source | None = None
    features: tuple[str, ...] = ()
    """What the network's inputs are made of; if empty, the raw inputs themselves."""
    encoding: Encoding | None = None
    plane: Floats | None = None
    bounds: Floats | None = None
    """Only one's own rows have these three. Past `bounds`, an input is unlike any trained on."""
    travels: bool = False
    """Its rows came inside a snapshot, so there is no file to get them from again."""

    def encode(self, raw: Floats) -> Floats:
        """The network's inputs at these places of the source."""
        if self.plane is None:
            return encode(raw, self.features)
        return np.asarray(self.plane[0] + raw @ self.plane[1:], np.float32)

    @property
    def is_builtin(self) -> bool:
        return bool(self.source and not self.encoding)

    @property
    def table_encoding(self) -> Encoding | None:
        """Its encoding, if its rows were read as a table and not given as arrays."""
        return self.encoding if self.encoding and self.encoding.origin else None

    @property
    def origin(self) -> Origin | None:
        """The table that its rows were read from, if any."""
        return self.encoding.origin if self.encoding else None

    @property
    def has_rows(self) -> bool:
        return len(self.train.inputs) > 0

    @property
    def row_bytes(self) -> int:
        """Built-in rows are shared and can be made again, so they count for nothing."""
        parts = () if self.is_builtin else (*self.train, *(self.test or ()))
        return sum(each.nbytes for each in parts)

    @property
    def digest(self) -> str:
        """Of the file that it came from, if any."""
        return self.origin.digest if self.origin else ""

    @cached_property
    def fingerprint(self) -> str:
        """Of the encoded rows themselves."""
        return digest_of(b"".join(each.tobytes() for each in (*self.train, *(self.test or ()))))

    def is_like(self, other: "Dataset") -> bool:
        """Whether both are one's own rows, under the same columns and scales."""
        own, others = self.encoding, other.encoding
        return bool(own and others and (own.inputs, own.targets) == (others.inputs, others.targets))

    @property
    def most_scored(self) -> int:
        return MOST_SCORED if self.table_encoding else sys.maxsize

    @cached_property
    def scored(self) -> list[Rows]:
        """The training rows that the loss is taken on; then the test rows, if there are any."""
        parts = [self.train, self.test] if self.test else [self.train]
        return [Rows(*(each[: self.most_scored] for each in rows)) for rows in parts]

    @property
    def is_truth_table(self) -> bool:
        return bool(self.source and self.source.is_truth_table)

    @property
    def rows_to_learn(self) -> int:
        """How many training rows must be close to their targets for it to count as learned."""
        count = len(self.scored[0].inputs)
        return count if self.is_truth_table else count - count // 20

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
        targets, usual = rows.targets.astype(np.float64), self.mean_target
        if loss == SQUARED:
            return float((np.square(targets - usual) * self.loss_scales).sum(axis=1).mean()) / 2
        usual = usual.clip(1e-7, 1 - 1e-7)
        losses = -targets * np.log(usual)
        if self.task != "classes":
            losses -= (1 - targets) * np.log1p(-usual)
        return float(losses.sum(axis=1).mean())

    @property
    def scaling(self) -> Scaling:
        """What has been done to a caller's arrays to help training."""
        return self.encoding.scaling if self.encoding and self.encoding.is_of_arrays else PLAIN

    @property
    def loss_scales(self) -> NDArray[np.float64]:
        """For each output: what puts its squared error back into the caller's units."""
        return np.square(self.scaling.targets.scale)
