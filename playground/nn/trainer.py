"""A trainer: a model, the rows that it learns from, and how far it has got."""

import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.nn.compiled import kernels
from playground.nn.compiled.compiler import for_same_types
from playground.nn.compiled.kernels import DIVERGED, POSITION, DryRun, Goal, Rows, Workspace
from playground.nn.compiled.memory import BLOCK_ROWS, Floats, zeros
from playground.nn.compiled.phases import Hyperparameters
from playground.nn.model import Model, as_matrix

NO_GOAL = Goal(right=sys.maxsize, close=sys.maxsize, loss=-1.0)


class LayerNumbers(NamedTuple):
    """Each is (rows, units)."""

    sums: Floats
    outputs: Floats
    derivatives: Floats
    deltas: Floats


class TrainerState(NamedTuple):
    """A copy of the numbers that training changes. The arrays are laid out as parameters are."""

    sizes: tuple[int, ...]
    parameters: Floats
    moments: Floats | None = None
    """The optimiser's running means, then its running squares."""
    last_finite: Floats | None = None
    """In the middle of an epoch: the parameters to go back to if this epoch overflows."""
    epoch: int = 0
    row: int = 0
    update: int = 0
    first_right: int | None = None


class Trainer:
    epoch: int
    row: int
    update: int
    right: int
    first_right: int | None
    """These mirror `kernels.POSITION`, since a record's fields are slow to read."""

    def __init__(
        self, model: Model, rows: Rows, test: Rows | None = None, most_scored: int = sys.maxsize
    ) -> None:
        self._position = np.zeros(1, POSITION)
        self.use_model(model)
        self.use_rows(rows, test, most_scored)

    @property
    def started(self) -> bool:
        return self.epoch > 0 or self.row > 0

    def state(self, *, with_moments: bool) -> TrainerState:
        return TrainerState(
            self.model.sizes,
            self.model.memory.parameters.copy(),
            self.moments.copy() if with_moments and self.update else None,
            self.last_finite.copy() if self.row else None,
            self.epoch,
            self.row,
            self.update,
            self.first_right,
        )

    def load(self, state: TrainerState) -> None:
        self.model.memory.parameters[:] = state.parameters
        self.model.configure(self.model.activations, self.model.has_biases)
        self.last_finite[:] = state.parameters if state.last_finite is None else state.last_finite
        self.moments[:] = 0 if state.moments is None else state.moments
        self.move_to(epoch=state.epoch, row=state.row, update=state.update)
        self.move_to(first_right=state.first_right or 0, has_been_right=bool(state.first_right))

    def move_to(self, **fields: int) -> None:
        for name, value in fields.items():
            self._position[name] = value
        self.epoch, self.row, self.update, first, has_been, self.right, *_ = self._position.item()
        self.first_right = first if has_been else None

    def use_model(self, model: Model) -> None:
        """Go on from the same epoch with another model. If its inputs differ, use new rows too."""
        self.model, self._kernel = model, kernels.train
        self.last_finite = model.memory.parameters.copy()
        self.moments = zeros(2 * len(self.last_finite))
        self.move_to(update=0)

    def use_rows(
        self, rows: Rows, test: Rows | None = None, most_scored: int = sys.maxsize
    ) -> None:
        self._most_scored, self._kernel = most_scored, kernels.train
        test = test or Rows(rows.inputs[:0], rows.targets[:0])
        self.model.check_fits(*rows)
        self.model.check_fits(*test)
        self._rows, self._test = (Rows(*map(as_matrix, each)) for each in (rows, test))
        self._in_order = np.arange(max(len(rows.inputs), len(test.inputs)), dtype=np.int64)
        self._order = np.arange(len(rows.inputs), dtype=np.int64)
        self.move_to(row=0, is_shuffled=False)

    def forget_moments(self) -> None:
        self.moments[:] = 0
        self.move_to(update=0)

    def dry_run(
        self, hyper: Hyperparameters, *, from_start: bool = False
    ) -> tuple[NDArray[np.int64], list[LayerNumbers]]:
        """The next batch's rows, and what its first three phases give in every layer, inputs first.

        Nothing is learned. With `from_start`, the batch is simply the first rows.
        """
        order, start, net = self._in_order[: len(self._order)], 0, self.model.memory
        if not from_start:
            start = self.row
            if hyper.shuffles and hyper.batch_size < len(order):
                self.train(hyper, 1, row_budget=0)  # This only shuffles.
                order = self._order
        batch = order[start : start + hyper.batch_size].copy()
        places = [(0, *net.layers[["fan_in", "in_stride"]][0].tolist())]
        places += net.layers[["units_at", "fan_out", "stride"]].tolist()
        blocks = []
        for first in range(0, len(batch), BLOCK_ROWS):
            rows = batch[first : first + BLOCK_ROWS]
            nothing = np.empty(0, np.uint8), len(net.layers), np.empty((0, 0), np.float32)
            place = DryRun(True, self.epoch, start + first)
            kernels.evaluate(net, self._rows, rows, hyper, *nothing, place)
            numbers = np.array([net.sums, net.outputs, net.derivatives, net.deltas])
            blocks.append(
                [
                    numbers[:, at : at + len(rows) * stride].reshape(4, -1, stride)[:, :, :count]
                    for at, count, stride in places
                ]
            )
        return batch, [
            LayerNumbers(*np.concatenate(each, axis=1)) for each in zip(*blocks, strict=True)
        ]

    def train(
        self,
        hyper: Hyperparameters,
        epochs: int,
        goal: Goal = NO_GOAL,
        row_budget: int = sys.maxsize,
    ) -> tuple[NDArray[np.float64], int]:
        """Return the training and test loss (2, epochs finished), and the reason for stopping."""
        losses, start = np.empty((2, epochs)), self.epoch
        state = Workspace(
            self._position, self.moments, self.last_finite, self._order, self._in_order
        )
        outcome = self._kernel(
            self.model.memory,
            state,
            hyper,
            goal,
            self._rows,
            self._test,
            losses,
            row_budget,
            self._most_scored,
        )
        if self._kernel is kernels.train:
            self._kernel = for_same_types(kernels.train)
        self.move_to()
        if outcome == DIVERGED:
            self.model.memory.parameters[:] = self.last_finite
            self.move_to(row=0)
            self.forget_moments()
        return losses[:, : self.epoch - start], outcome
