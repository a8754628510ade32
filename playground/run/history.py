"""A run's past: checkpoints to rewind to, marks for what was changed, and one step of undo."""

from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.errors import InputError
from playground.run.checkpoint import MOST_REPLAY_WORK, Checkpoint, thin
from playground.run.commands import Act, Command, Set
from playground.run.curve import Curve
from playground.run.declaration import as_text
from playground.run.run import Run
from playground.run.settings import Settings
from playground.run.snapshot import duplicate

_PER_DOUBLING = 48
_MOST_MARKS = 40


class _Past(NamedTuple):
    checkpoints: list[Checkpoint]
    marks: list[tuple[int, str]]
    curves: list[tuple[int, Curve, Curve]]
    """The curves at each doubling of the epochs, since later ones have lost the early detail."""

    def up_to(self, epoch: int) -> "_Past":
        return _Past(
            [each for each in self.checkpoints if each.epoch <= epoch],
            [each for each in self.marks if each[0] <= epoch],
            [each for each in self.curves if each[0] <= epoch],
        )


class History:
    def __init__(self, run: Run, budget: int) -> None:
        """`budget` is in bytes, for the checkpoints of this run and of the one that undo holds."""
        self.run = self.latest = run
        """`run` is the moment on screen; it differs from `latest` while rewound."""
        self._budget = budget // 2 * 4 // 5  # The rest is for the saved curves.
        self._has_replayed = False
        self._undo: tuple[str, Run, _Past] | None = None
        self._begin(_Past([], [], []))

    @property
    def checkpoints(self) -> list[Checkpoint]:
        return self._past.checkpoints

    @property
    def marks(self) -> list[tuple[int, str]]:
        return self._past.marks

    @property
    def undoes(self) -> str | None:
        return self._undo[0] if self._undo else None

    def advance(self, epochs: int, work: int) -> NDArray[np.float64]:
        run = self.run
        losses = run.advance(min(epochs, max(1, self._next_at - run.epoch)), work)
        if run.epoch >= self._next_at:
            self._keep()
        return losses

    def apply(self, command: Command) -> None:
        """Any change to a rewound run makes a branch."""
        if isinstance(command, Act) and command.type == "pause" and self.run is not self.latest:
            return
        before = copy(self.run)  # A restart replaces a run's parts, and leaves the old ones whole.
        clears = isinstance(command, Set) and command.values.get("points") == ""
        cleared = duplicate(before, before.admit) if clears else None
        self.run.apply(command)
        if self.run.trainer is not before.trainer:
            was = before if self.run is self.latest else self.latest
            is_new_data = self.run.dataset is not before.dataset
            self._start_over("the change of data" if is_new_data else "the reset", was)
            return
        if self.run is not self.latest:
            past, epoch = self._past, self.run.epoch
            self._undo, self.latest = ("the branch", self.latest, past), self.run
            self._begin(past.up_to(epoch))
        elif cleared:
            self._undo = "the clearing", cleared, self._past.up_to(before.epoch)
        if not isinstance(command, Act) or command.type in ("release", "resample", "update"):
            self._mark(before.settings, command)
            self._keep()

    def replace(self, run: Run, what: str) -> None:
        was, self.run = self.latest, run
        self._start_over(what, was)

    def rewind(self, epoch: int) -> None:
        """Show the nearest checkpoint. Nothing is lost until someone goes on from there."""
        latest = self.latest
        if latest.flow.playing or latest.is_stepping:
            latest.apply(Act(type="pause"))
        self.recover_past()
        nearest = min(self.checkpoints, key=lambda each: abs(each.epoch - epoch))
        is_end = abs(latest.epoch - epoch) <= abs(nearest.epoch - epoch)
        self.run = latest if is_end else self._run_at(nearest)

    def recover_past(self) -> None:
        """A resumed run has no checkpoints. If its settings alone repeat it, replay it for them."""
        first, latest = self.checkpoints[0], self.latest
        work = first.epoch * latest.model.work_per_row * len(latest.dataset.train.inputs)
        if self._has_replayed or first.origin != "seed" or not 0 < work <= MOST_REPLAY_WORK:
            return
        self._has_replayed = True
        replay = History(
            Run(first.settings.changed({"stop": first.epoch}), latest.dataset), self._budget
        )
        replay.apply(Act(type="play"))
        while replay.run.is_training:
            replay.advance(first.epoch, MOST_REPLAY_WORK)
        if np.array_equal(replay.run.model.memory.parameters, first.parameters):
            earlier = replay._past.up_to(first.epoch - 1)
            self.checkpoints[:0] = [
                each._replace(settings=first.settings) for each in earlier.checkpoints
            ]
            self._past.curves[:0] = earlier.curves
            self._bytes = sum(each.size for each in self.checkpoints)

    def undo(self) -> None:
        if not self._undo:
            raise InputError("There is nothing to undo.")
        _, run, past = self._undo
        run.admit(run.model.sizes)
        run.apply(Act(type="pause"))
        self.run, self.latest, self._undo = run, run, None
        self._begin(past)

    def _start_over(self, what: str, was: Run) -> None:
        if (
            was.trainer.started
            or was.flow.origin != "seed"
            or was.settings.data in ("table", "draw", "file")
        ):
            self._undo = what, was, self._past
        self.latest = self.run
        self._begin(_Past([], [], []))

    def _begin(self, past: _Past) -> None:
        self._past, self._bytes = past, sum(each.size for each in past.checkpoints)
        self._keep()

    def _mark(self, old: Settings, command: Command) -> None:
        new, epoch = self.run.settings, self.run.epoch
        changes = [
            setting.label
            if name in ("points", "table")
            else f"{setting.key} {as_text(getattr(new, name)) or 'none'}"
            for name, setting in ({} if new is old else Settings.declared()).items()
            if getattr(new, name) != getattr(old, name) and name != "stop"
        ]
        text = ", ".join(changes) or {"write": "edit", "paste": "edit", "switch": "switch"}.get(
            command.type
        )
        if text and self.run.trainer.started:
            earlier = [each for each in self.marks[-_MOST_MARKS:] if each[0] != epoch]
            self.marks[:] = [*earlier, (epoch, text)]

    def _keep(self) -> None:
        run, (checkpoints, _, curves) = self.run, self._past
        self._next_at = run.epoch + 1 + run.epoch // _PER_DOUBLING
        if checkpoints and checkpoints[-1].epoch == run.epoch:
            self._bytes -= checkpoints.pop().size
        checkpoints.append(Checkpoint.of(run))
        self._bytes += checkpoints[-1].size
        if self._bytes > self._budget:
            self._bytes = thin(checkpoints, self._budget)
        if run.epoch >= 4 * (curves[-1][0] if curves else 60):
            train, test = run.curves()
            curves.append((run.epoch, train.cut(run.epoch + 1), test.cut(run.epoch + 1)))

    def _run_at(self, checkpoint: Checkpoint) -> Run:
        run, epoch = checkpoint.to_run(self.latest.dataset, self.latest.admit), checkpoint.epoch
        run.chosen = set(self.latest.chosen)
        finest = next(
            (each[1:] for each in self._past.curves if each[0] >= epoch), self.latest.curves()
        )
        run.curve, run.test_curve = (each.cut(epoch + 1) for each in finest)
        return run
