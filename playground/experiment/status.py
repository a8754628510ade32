"""Whether a run is going, and what will stop it."""

import sys
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field

from playground.data.dataset import Dataset
from playground.data.tasks import REGRESSION
from playground.nn.compiled.kernels import Goal
from playground.nn.trainer import NO_GOAL

EPOCHS_AFTER_CHANGE = 75
"""After a change, a stopped run trains at least this long, even if its answers are right."""
LEARNED_R_SQUARED = 0.95

Count = Annotated[int, Field(ge=0, lt=2**53)]
Stop = int | str
Halt = Literal["goal", "epoch", "diverged", "stuck", "best"]


class RunStatus(NamedTuple):
    playing: bool = False
    halt: Halt | None = None
    """Why it stopped by itself."""
    stop_from: Count | None = 0
    """The epoch from which the `stop` setting applies; None once someone plays on past it."""
    step_until: Count = 0
    """Step has been pressed, so training goes on until this epoch even while paused."""

    def limits(self, stop: Stop, epoch: int, dataset: Dataset) -> tuple[int, Goal]:
        """The most epochs that may pass from here in one go, and the goal that ends them sooner."""
        if self.stop_from is None or stop == "never" or dataset.validation:
            return sys.maxsize, NO_GOAL
        if epoch < self.stop_from:
            return self.stop_from - epoch, NO_GOAL
        if isinstance(stop, int):
            return max(0, stop - epoch), NO_GOAL
        if dataset.task is REGRESSION:
            return sys.maxsize, NO_GOAL._replace(loss=(1 - LEARNED_R_SQUARED) * dataset.spreads[0])
        if stop == "right":
            return sys.maxsize, NO_GOAL._replace(right=len(dataset.scored[0].inputs))
        return sys.maxsize, NO_GOAL._replace(close=dataset.rows_to_learn)

    def is_last(self, stop: Stop, epoch: int) -> bool:
        return (
            isinstance(stop, int)
            and self.stop_from is not None
            and epoch >= max(stop, self.stop_from)
        )

    def paused(self) -> Self:
        return self._replace(playing=False, step_until=0)

    def resumed(self, stop: Stop, epoch: int) -> Self:
        """Someone has asked for more training. If the run is at its stop, it goes past it."""
        is_at_stop = self.halt in ("goal", "best") or self.is_last(stop, epoch)
        return self._replace(halt=None, stop_from=None if is_at_stop else self.stop_from)

    def after_change(self, stop: Stop, epoch: int) -> Self:
        """The shape or rows have changed. A run that had stopped trains, and may stop again."""
        if not self.halt and self.stop_from is not None:
            return self
        return self._replace(
            playing=self.playing or self.halt is not None,
            halt=None,
            stop_from=epoch + (stop if isinstance(stop, int) else EPOCHS_AFTER_CHANGE),
        )
