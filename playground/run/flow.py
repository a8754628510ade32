"""Whether a run is going, and what will stop it."""

import sys
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from playground.data.dataset import Dataset
from playground.engine.kernels import Goal
from playground.engine.trainer import NO_GOAL

EPOCHS_AFTER_CHANGE = 75
"""A change that restarts training buys this many epochs, even if the answers are still right."""
LEARNED_R_SQUARED = 0.95

Stop = int | str
Halt = Literal["goal", "epoch", "diverged", "stuck"]


class Flow(BaseModel):
    playing: bool = False
    halt: Halt | None = None
    """Why it stopped by itself."""
    stop_from: Annotated[int, Field(ge=0, lt=2**53)] | None = 0
    """The epoch from which the `stop` setting applies; None once someone plays on past it."""
    origin: Literal["seed", "carried", "edited"] = "seed"
    """Where the weights come from. Only the seed's can be repeated from the address."""
    off: list[tuple[Annotated[int, Field(ge=0)], Annotated[int, Field(ge=0)]]] = []
    """The hidden units that are switched off, as (layer, unit)."""

    def limits(self, stop: Stop, epoch: int, dataset: Dataset) -> tuple[int, Goal]:
        """The most epochs that may pass from here in one go, and the goal that ends them sooner."""
        if self.stop_from is None or stop == "never":
            return sys.maxsize, NO_GOAL
        if epoch < self.stop_from:
            return self.stop_from - epoch, NO_GOAL
        if isinstance(stop, int):
            return max(0, stop - epoch), NO_GOAL
        if dataset.task == "values":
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

    def pass_stop(self, stop: Stop, epoch: int) -> None:
        """Someone wants more than the `stop` setting allows."""
        if self.halt == "goal" or self.is_last(stop, epoch):
            self.stop_from = None
        self.halt = None

    def rearm(self, stop: Stop, epoch: int) -> None:
        """The task has changed: if the run had stopped by itself, it trains and may stop again."""
        if self.halt or self.stop_from is None:
            self.stop_from = epoch + (stop if isinstance(stop, int) else EPOCHS_AFTER_CHANGE)
            self.playing |= self.halt is not None
            self.halt = None
