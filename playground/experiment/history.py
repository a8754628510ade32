"""A run's history: the steps that Undo and Redo go through, and the past to rewind to."""

from collections.abc import Callable
from copy import copy
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playground.data.own import OwnData
from playground.errors import InputError
from playground.experiment.checkpoints import CheckpointLog
from playground.experiment.commands import RESET, Command, Effect, Pause, Release
from playground.experiment.run import Run
from playground.experiment.state import RunState

MOST_STEPS = 100


class Budget(NamedTuple):
    """The bytes that a history may take."""

    checkpoints: int = 20_000_000
    steps: int = 150_000_000
    saved: int = 4_000_000
    """What the page keeps of both, for a reload."""


class UndoStep(NamedTuple):
    label: str
    state: RunState
    checkpoint: int
    """The end of that state's own past."""
    nbytes: int


class History:
    """`run` is the moment on screen. It differs from `latest` only while rewound."""

    def __init__(self, run: Run, budget: Budget, log: CheckpointLog | None = None) -> None:
        self.run = self.latest = run
        self.budget, self.log = budget, log or CheckpointLog()
        self.undo_steps: list[UndoStep] = []
        self.redo_steps: list[UndoStep] = []
        self.lost_steps, self.is_thinned = 0, False
        """What has been given up to stay within a budget."""
        self.revision = 0
        self._rewound_from: int | None = None
        self._wanted_epoch: int | None = None
        """Of the last rewind. Without its rows, a run may come only near to it."""
        self._last_label = ""
        self.log.add(run)

    @property
    def is_rewound(self) -> bool:
        return self.run is not self.latest

    @property
    def steps(self) -> list[UndoStep]:
        return self.undo_steps + self.redo_steps

    @property
    def nbytes(self) -> int:
        return self.log.nbytes + sum(each.nbytes for each in self.steps)

    def shrink_to(self, size: int) -> None:
        """Thin it once, as a smaller budget would. The undo steps come before the past."""
        usual = self.budget
        past = max(size // 3, size - (self.nbytes - self.log.nbytes))
        self.budget = usual._replace(checkpoints=past, steps=size - min(past, self.log.nbytes))
        self._trim()
        self.budget = usual

    def copy(self) -> Self:
        """It shares the runs, so it is only for trimming and reading."""
        other = copy(self)
        other.log = self.log.copy()
        other.undo_steps, other.redo_steps = list(self.undo_steps), list(self.redo_steps)
        return other

    def advance(self, epochs: int, work: int) -> NDArray[np.float64]:
        run, log = self.run, self.log
        losses = run.advance(min(epochs, max(1, log.due - run.epoch)), work)
        has_gone_back = len(losses) > 0 and run.status.halt == "best"
        if has_gone_back or (len(losses) and run.epoch >= log.due):
            log.add(run, "" if has_gone_back else None)
            self.revision += 1
            if log.is_over(self.budget.checkpoints):
                self._trim()
        return losses

    def apply(self, command: Command) -> Effect:
        run = self.run
        if run.drag and not command.belongs_to(run.drag):
            self.apply(Release())
        before = run.drag.start if run.drag else run.state
        effect = command.apply(run)
        if effect.label or effect.trains:
            self._wanted_epoch = None
        if self.is_rewound and (effect.label or effect.trains):
            label = "the branch" if run.trainer.started or not effect.label else effect.label
            self._push(label, self.latest.state)
            self.latest, self.log.head, self._rewound_from = run, self._rewound_from, None
        elif not effect.label:
            if not effect.continues:  # A command that changes nothing still ends a gesture.
                self._last_label = ""
            return effect
        elif not self._joins_last(effect):
            self._push(effect.label, before)
        self.log.add(run, effect.mark)
        self._trim()
        return effect

    def replace(self, run: Run, label: str) -> None:
        """Put another run in this one's place."""
        self._settle()
        self._push(label, self.latest.state)
        self._begin(run, None)

    def go_on_with(self, run: Run) -> None:
        """As `replace`, for a later state of the same run. It is no step for Undo."""
        self.log.note_change(self.latest.epoch)  # How it got there is not known.
        self._begin(run, self.log.head)

    def attach(self, dataset: OwnData) -> None:
        """Give the run the rows that it came without."""
        is_same_table = dataset.encoding == (self.latest.own_data or self.latest.dataset).encoding
        if not is_same_table:
            self._settle()
            self._push("the change of rows", self.latest.state)
        for run in {self.run, self.latest}:
            run.use_rows(dataset)
            if not is_same_table and run.settings.stop == "best" and run.trainer.started:
                # It may have learned from any of these rows, so none can tell it when to stop.
                run.configure({"stop": "never"})
        self.log.add(self.latest, None if is_same_table else "other rows")
        self._trim()
        if is_same_table and self._wanted_epoch is not None:
            self.rewind(self._wanted_epoch)

    def rewind(self, epoch: int) -> None:
        """Show an earlier moment. Nothing is lost, even if someone goes on from there."""
        self._settle()
        latest = self.latest
        Pause().apply(latest)
        self.recover_past()
        self.run, self._rewound_from = self.log.moment_at(epoch, latest) or (latest, None)
        self.run.admit, self._wanted_epoch = latest.admit, epoch
        self.revision += 1

    def recover_past(self) -> None:
        self.log.recover(self.latest)
        self.revision += 1

    def undo(self) -> None:
        self._settle()
        if not self.undo_steps:
            raise InputError("There is nothing to undo.")
        self._go_to(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._settle()
        if not self.redo_steps:
            raise InputError("There is nothing to redo.")
        self._go_to(self.redo_steps, self.undo_steps)

    def drop_steps(
        self,
        budget: int,
        size_of: Callable[[UndoStep], int] = attrgetter("nbytes"),
        size_of_data: Callable[[OwnData], int] = attrgetter("row_bytes"),
        fewest: int = 1,
    ) -> int:
        """Drop the earliest steps until the rest fit in `budget` bytes, and return their size."""
        while True:
            steps = self.steps
            tables = {each.state.own_data for each in steps} - {self.latest.own_data}
            size = sum(map(size_of, steps))
            size += sum(size_of_data(each) for each in tables if each)
            if len(steps) <= fewest or (len(steps) <= MOST_STEPS and size <= budget):
                return size
            if self.undo_steps:
                del self.undo_steps[0]
            else:
                del self.redo_steps[-1]
            self.lost_steps += 1

    def _settle(self) -> None:
        if self.run.drag:
            self.apply(Release())

    def _joins_last(self, effect: Effect) -> bool:
        """Settings that are tried after a reset belong to it, so one Undo brings back the run."""
        if effect.continues:
            return effect.label == self._last_label
        last = self.undo_steps[-1].label if self.undo_steps and not self.redo_steps else ""
        return effect.is_setup and last == RESET

    def _step_for(self, label: str, state: RunState) -> UndoStep:
        return UndoStep(label, state, self.log.add(self.latest, state=state), state.nbytes)

    def _push(self, label: str, state: RunState) -> None:
        self.undo_steps.append(self._step_for(label, state))
        self.redo_steps, self._last_label = [], label

    def _go_to(self, source: list[UndoStep], destination: list[UndoStep]) -> None:
        label, state, checkpoint, _ = source[-1]
        wanted, present = state.own_data, self.latest.own_data
        if wanted and present and present.has_rows and wanted.encoding == present.encoding:
            state = state._replace(own_data=wanted if wanted.has_rows else present)
        run = Run(state.paused(), self.run.admit)
        destination.append(self._step_for(label, self.latest.state))
        source.pop()
        self._last_label = ""
        self._begin(run, checkpoint)

    def _begin(self, run: Run, head: int | None) -> None:
        self.run = self.latest = run
        self.log.head, self._rewound_from, self._wanted_epoch = head, None, None
        self.log.add(run)
        self._trim()

    def _trim(self) -> None:
        budget = self.budget
        if sum(each.nbytes for each in self.steps) > budget.steps:
            self._lighten_steps()
        self.drop_steps(budget.steps)
        kept = [self._rewound_from, *(each.checkpoint for each in self.steps)]
        self.is_thinned |= self.log.keep_within(budget.checkpoints, kept)
        self.revision += 1

    def _lighten_steps(self) -> None:
        """The loss of each single epoch matters less than a step does, so it goes first."""
        for at in reversed(range(len(self.undo_steps) - 1)):
            step = self.undo_steps[at]
            light = self.log.checkpoints[step.checkpoint].state
            if step.state.curve is light.curve:  # So are all the earlier ones.
                return
            state = light._replace(own_data=step.state.own_data)
            self.undo_steps[at] = step._replace(state=state, nbytes=state.nbytes)
