"""A driver owns a run, its history and its jobs, and decides when the next slice of work is due."""

import sys
from dataclasses import replace
from functools import partial
from math import inf
from time import monotonic
from typing import Any

import numpy as np

from playground.data.dataset import Dataset
from playground.data.encoding import Encoding
from playground.engine.memory import Floats
from playground.errors import InputError
from playground.formats.address import Address
from playground.frames.framer import Framer, packet
from playground.frames.view import View, source_of
from playground.insight.starts import Starts
from playground.run.checkpoint import Checkpoint
from playground.run.commands import Act, Command, Reshape, Set
from playground.run.declaration import as_text
from playground.run.history import History
from playground.run.playback import Playback
from playground.run.presets import (
    departures,
    kept_for_next_table,
    suggested_for,
    table_settings,
    with_usual,
)
from playground.run.run import SLICE_WORK, Admit, Run, admit_any
from playground.web.fairness import Processor
from playground.web.jobs import Jobs
from playground.web.messages import Load, Rewind, Study, StudyAct, TryStarts

_LARGE_MODEL = 10_000
_SMALLEST_SLICE = 150_000  # Less would cost more to start than to do.
_SHORTEST_WAIT = 0.004
_LONGEST_BACKLOG = 0.1
_LONGEST_HIDDEN_CATCH_UP = 5.0
_HISTORY_BYTES = {"private": 20_000_000, "public": 1_000_000}
# On a crowded server a job's slice is worth many frames, so it takes only one turn in this many.
_CROWDED_JOB_SHARE, _CROWDED_JOB_TURNS = 0.02, 25
_TABLE_SECONDS = 2.5
_KEEP_DIAGNOSIS = "play", "pause", "step", "update"


def _typed_inputs(encoding: Encoding, cells: list[str]) -> Floats:
    from playground.data.tables.inputs import typed_inputs  # Polars is slow to load.

    return typed_inputs(encoding, cells)


class Driver:
    def __init__(self, run: Run, playback: Playback, processor: Processor) -> None:
        self.playback, self._processor = playback, processor
        self._history = History(run, _HISTORY_BYTES["public" if processor.is_shared else "private"])
        self._framer, self._jobs = Framer(run), Jobs(run)
        self.chosen = set(departures(playback, run.settings))
        self._inputs: object = None
        self._share, self._turns = 1.0, 0
        self._catch_up_to, self._hidden_until = 0, 0.0
        self._next_epoch_at = monotonic()
        self._describe()

    @property
    def run(self) -> Run:
        """The moment on screen."""
        return self._history.run

    @property
    def latest(self) -> Run:
        return self._history.latest

    @property
    def view(self) -> View:
        return self._framer.view

    def apply(self, command: Command) -> None:
        """Carry out a command, or raise an InputError and change nothing."""
        playback, was_training = self.playback, self.run.is_training
        if isinstance(command, Set):
            values = dict(command.values)
            own = {name: values.pop(name) for name in Playback.declared() if name in values}
            changed = playback.changed(own) if own else playback
            if values:
                self._apply_to_run(Set(values=values))
            self.chosen |= set(own)
            data = self.run.settings.data
            self.playback = with_usual(changed, self.chosen, data) if "data" in values else changed
        elif command.type == "step" and self._framer.view.tab == "steps":
            self._apply_to_run(Act(type="update"))
        else:
            self._apply_to_run(command)
        if not was_training or self.playback.speed != playback.speed:
            self._next_epoch_at = monotonic()
        self._describe()

    def study(self, message: Study) -> None:
        history, jobs, run = self._history, self._jobs, self.run
        match message:
            case TryStarts():
                jobs.begin(Starts(run, message.count, message.epochs, grid=message.grid))
                return
            case StudyAct(type="cancel"):
                jobs.cancel()
                return
            case StudyAct(type="remedy"):
                if not (jobs.diagnosis and jobs.diagnosis.remedy):
                    raise InputError("There is no remedy on offer.")
                for command in *jobs.diagnosis.remedy.commands, Act(type="play"):
                    self.apply(command)
            case StudyAct():
                history.undo()
            case Rewind():
                self._processor.aside(partial(history.rewind, message.epoch))
            case Load():
                if not jobs.starts:
                    raise InputError("There are no starts to load.")
                history.replace(
                    Run(jobs.starts.settings_of(message.result), jobs.starts.dataset, run.admit),
                    "the load",
                )
                self.apply(Act(type="play"))
        jobs.forget_diagnosis(self.run)
        self._catch_up_to = 0
        self._describe()

    def look(self, changes: dict[str, Any]) -> None:
        names = source_of(self.run.dataset).names
        if changes.get("probe") and len(changes["probe"]) != len(names):
            raise InputError(f"An input needs {len(names)} numbers: {', '.join(names)}.")
        if changes.get("probe") and self.run.dataset.encoding:
            inputs = self.run.dataset.encode(np.array([changes["probe"]], np.float32))
            changes["probe"] = tuple(inputs[0].tolist())
        if changes.get("tab") == "landscape":
            self._processor.aside(self._history.recover_past)
        self._framer.look(replace(self._framer.view, **changes))

    def ask(self, cells: list[str]) -> None:
        """Follow a typed row of one's own table through the network."""
        encoding, probe = self.run.dataset.encoding, ()
        if not encoding:
            raise InputError("Only a table of your own has columns to fill in.")
        try:
            if cells:
                inputs = self._processor.aside(partial(_typed_inputs, encoding, cells))
                probe = tuple(inputs.tolist())
        finally:  # A row that is refused must not leave the last row's answer standing.
            self._framer.look(replace(self._framer.view, probe=probe))

    def kept_for_next_table(self) -> dict[str, Any]:
        """What was chosen for the table on screen, if there is one."""
        run = self.run
        if not (run.dataset.encoding and run.dataset.has_rows):
            return {}
        return kept_for_next_table(run.settings, run.chosen, run.dataset)

    def use_table(self, dataset: Dataset) -> None:
        """Start again on this table, at a pace that gets it learned in a few seconds."""
        kept = self.kept_for_next_table()
        new = Run(table_settings(suggested_for(dataset), kept), dataset, self.run.admit)
        new.chosen = set(kept)
        self.replace_run(new, "the change of data")
        if "speed" not in self.chosen and isinstance(stop := new.settings.stop, int):
            speed = next((each for each in (50, 100, 300) if stop <= _TABLE_SECONDS * each), 1000)
            self.playback = self.playback.changed({"speed": speed})
            self._describe()

    def replace_run(self, run: Run, what: str) -> None:
        """`what` is for the undo button."""
        self._history.replace(run, what)
        self.playback = with_usual(self.playback, self.chosen, run.settings.data)
        self._jobs.forget_diagnosis(run)
        self._catch_up_to = 0
        self._describe()

    def attach(self, dataset: Dataset) -> None:
        """Give the network on screen the rows that it came without."""
        for run in {self.run, self._history.latest}:
            run.use_rows(dataset)
        self._next_epoch_at = monotonic()
        self._framer.note_command()
        self._describe()

    def past(self) -> list[Checkpoint]:
        self._processor.aside(self._history.recover_past)
        return self._history.checkpoints

    def catch_up(self, epoch: int) -> None:
        """Redo, at full speed, the epochs that a page saw after its snapshot."""
        self._catch_up_to, self._hidden_until = epoch, monotonic() + _LONGEST_HIDDEN_CATCH_UP

    @property
    def is_behind(self) -> bool:
        """Whether a frame now would show the page a step backwards, soon to be made good."""
        is_redoing = self.run.epoch < self._catch_up_to and self.run.is_training
        return is_redoing and monotonic() < self._hidden_until

    def work(self, share: float = 1) -> float:
        """Work for a few milliseconds at most, and return the seconds until more is due.

        With a small `share` of a core the slice is smaller too, which keeps frames coming.
        """
        self._share, self._turns = share, self._turns + 1
        wait, jobs = self._train(), self._jobs
        if share < _CROWDED_JOB_SHARE and wait != inf and self._turns % _CROWDED_JOB_TURNS:
            return wait
        tab, hints = self._framer.view.tab, self.playback.hints == "on"
        due = jobs.seconds_until_due(self._history, tab, hints=hints)
        if due == 0:
            known = jobs.diagnosis
            self._processor.aside(jobs.work)
            if jobs.diagnosis is not known:
                if jobs.diagnosis and jobs.diagnosis.is_stuck:
                    self.run.give_up()
                self._describe()
        return wait if due is None else min(wait, due)

    def packets(self, framer: Framer | None = None) -> dict[str, bytes]:
        """With another `framer`, as that one sees the run."""
        framer = framer or self._framer
        build = partial(framer.packets, self._share)
        is_slow = self.run.model.work_per_row > _LARGE_MODEL and not framer.is_current
        return (
            self.description
            | self._jobs.packets
            | (self._processor.aside(build) if is_slow else build())
        )

    def _train(self) -> float:
        run, speed = self.run, self.playback.speed
        if not run.is_training:
            return inf
        if run.epoch < self._catch_up_to:
            self._advance(self._catch_up_to - run.epoch)
            self._next_epoch_at = monotonic()
            return 0
        if speed == "max" or run.is_stepping:
            self._advance(sys.maxsize)
            return 0
        now = monotonic()
        # A network too slow for the pace must not run up a debt, to be paid later in a rush.
        self._next_epoch_at = max(self._next_epoch_at, now - _LONGEST_BACKLOG)
        if now >= self._next_epoch_at:
            due = 1 + int((now - self._next_epoch_at) * speed)
            done = self._advance(due)
            self._next_epoch_at += done / speed
            if done < due:
                return 0
        return max(_SHORTEST_WAIT, self._next_epoch_at - monotonic())

    def _advance(self, epochs: int) -> int:
        work = max(_SMALLEST_SLICE, int(SLICE_WORK * min(1, 3 * self._share)))
        # Even the smallest slice of a large model may have to score every row.
        if self.run.model.work_per_row > _LARGE_MODEL:
            return len(self._processor.aside(partial(self._history.advance, epochs, work)))
        return len(self._history.advance(epochs, work))

    def _apply_to_run(self, command: Command) -> None:
        if isinstance(command, Reshape):
            self._processor.aside(partial(self._history.apply, command))
        else:
            self._history.apply(command)
        if command.type not in _KEEP_DIAGNOSIS:
            self._jobs.forget_diagnosis(self.run)
        self._framer.note_command()
        self._catch_up_to = 0

    def _describe(self) -> None:
        run, history = self.run, self._history
        # Like the snapshot, the address waits for the end of a drag, so the two always agree.
        if not run.is_dragged:
            self.address = str(Address(run.settings, self.playback))
        self._framer.show(run, history.latest)
        inputs = run.dataset.encoding or (run.settings.data, len(source_of(run.dataset).names))
        view = self.view
        if inputs != self._inputs:
            view = View(tab=view.tab)
            self._jobs.forget_columns()
        diagnosis = self._jobs.diagnosis if self.playback.hints == "on" else None
        self._framer.look(replace(view, playback=self.playback, diagnosis=diagnosis))
        self._inputs = inputs
        everything = vars(run.settings) | vars(self.playback)
        values = {name: as_text(value) for name, value in everything.items() if name != "points"}
        rewound_to = run.epoch if run is not history.latest else None
        self.description = {
            "setup": packet("setup", {"address": self.address, "values": values}),
            "timeline": packet(
                "timeline", {"marks": history.marks, "undoes": history.undoes, "at": rewound_to}
            ),
        }


def start(
    address: Address, processor: Processor, admit: Admit = admit_any, table: Dataset | None = None
) -> Driver:
    driver = Driver(Run(address.settings, table, admit), address.playback, processor)
    driver.chosen |= address.chosen
    driver.run.chosen |= address.chosen
    if address.plays:
        driver.apply(Act(type="play"))
    return driver
