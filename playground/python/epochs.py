"""One call of `Network.train`: its losses so far, its checkpoints, and its progress bar."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread
from time import monotonic
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.analysis.checkup import unscaled
from playground.errors import DivergedError
from playground.experiment.checkpoints import CheckpointLog
from playground.experiment.history import Budget
from playground.experiment.run import Run
from playground.screen import clear_progress, show_progress
from playground.views.verdict import divergence, loss_text

# About 20 ms: long enough to hide Python's overhead, short enough for Ctrl-C.
_WORK_PER_SLICE = 150_000_000
_CHECKPOINT_BYTES = Budget().checkpoints
_QUIET_SECONDS, _SECONDS_PER_BAR = 1.0, 0.1


@contextmanager
def _interrupt_delayed() -> Iterator[None]:
    """Ctrl-C in the middle of a slice would leave the weights ahead of the epoch and the curve."""
    usual, heard = signal.getsignal(signal.SIGINT), list[int]()
    if not (callable(usual) and current_thread() is main_thread()):
        yield
        return
    signal.signal(signal.SIGINT, lambda number, _frame: heard.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if heard:
        usual(signal.SIGINT, None)


class EpochReport(NamedTuple):
    """What a callback is told after each epoch."""

    epoch: int
    """How many the network has trained in all."""
    loss: float
    validation_loss: float | None


class Epochs:
    def __init__(self, count: int, *, shows_progress: bool) -> None:
        self.done = 0
        self._losses = np.zeros((2, count))
        self._bar_due = monotonic() + _QUIET_SECONDS if shows_progress else np.inf
        self._has_bar = False

    @property
    def left(self) -> int:
        return self._losses.shape[1] - self.done

    @property
    def losses(self) -> NDArray[np.float64]:
        """(2, epochs done): on the training rows, and on the validation rows."""
        return self._losses[:, : self.done]

    def report(self, run: Run) -> EpochReport:
        loss, held_out = self.losses[:, -1].tolist()
        return EpochReport(run.epoch, loss, held_out if run.dataset.test else None)

    def train_slice(self, run: Run, past: CheckpointLog, most: int) -> bool:
        """Train for a moment, and at most this many epochs. Returns whether any epoch ended."""
        if run.epoch >= past.due:
            past.add(run)
            past.keep_within(_CHECKPOINT_BYTES)
        with _interrupt_delayed():
            count = len(run.train(min(most, self.left, past.due - run.epoch), _WORK_PER_SLICE))
            kinds = 2 if run.dataset.test else 1
            self._losses[:kinds, self.done : self.done + count] = run.slice_losses[:kinds]
            self.done += count
        if run.status.halt:
            advice = "Start a new network with a lower learning_rate, or with none at all."
            raise DivergedError(" ".join(filter(None, [divergence(run), unscaled(run), advice])))
        if monotonic() >= self._bar_due:
            self._show_bar(run)
        return count > 0

    def end(self) -> None:
        if self._has_bar:
            clear_progress()

    def _show_bar(self, run: Run) -> None:
        self._bar_due, self._has_bar = monotonic() + _SECONDS_PER_BAR, True
        words = [f"epoch {run.epoch:,}"]
        if self.done:
            _, loss, held_out = self.report(run)
            words += [f"loss {loss_text(loss)}"]
            words += [] if held_out is None else [f"test {loss_text(held_out)}"]
        done = self.done + run.position[1] / len(run.dataset.train.inputs)
        show_progress("Training", done / self._losses.shape[1], ", ".join(words))
