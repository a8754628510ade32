"""A player: one run on a page. It passes commands to the history, and keeps the frame current."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from playground.analysis.sweeps import Sweep
from playground.data.own import OwnData
from playground.errors import InputError, check_index
from playground.experiment.commands import Command, Pause, Play, Reset, Restart, Set
from playground.experiment.comparison import Comparison
from playground.experiment.history import History
from playground.experiment.playback import Playback
from playground.experiment.presets import non_defaults, with_usual
from playground.experiment.run import SLICE_WORK, Run
from playground.experiment.settings import Settings
from playground.formats.address import Address
from playground.formats.archive import ArchiveWriter
from playground.formats.snapshot import MAX_SNAPSHOT_BYTES
from playground.frames import Packets, packet
from playground.lessons.challenge import Challenge, Verdict
from playground.lessons.checks import Scene
from playground.live import looking
from playground.live.claims import Claims
from playground.live.comparer import Comparer
from playground.live.framer import Framer
from playground.live.host import FullError, Host
from playground.live.jobs import Jobs
from playground.live.pacing import Pacer
from playground.views import parts
from playground.views.view import View

_LARGE_MODEL = 10_000
_SMALLEST_SLICE = 150_000  # Less would cost more to start than to do.
_LARGEST_UNCUT_EPOCH = 3_000_000  # A frame in the middle of an epoch shows little that is new.
# On a crowded server a job's slice is worth many frames, so it takes only one turn in this many.
_CROWDED_JOB_SHARE, _CROWDED_JOB_TURNS = 0.02, 25
_TABLE_SECONDS = 2.5
_WAIT_FOR_MEMORY = 1.0
_ARCHIVE_MARGIN = 100_000  # For the rest of the message that brings a snapshot and archive back.


class Player:
    def __init__(self, history: History, playback: Playback, host: Host) -> None:
        run = history.run
        self.history, self.playback, self._host = history, playback, host
        self.pacer, self.jobs = Pacer(host.now), Jobs(run, host.now)
        self.archive = ArchiveWriter(history)
        self._framer, self._comparer = Framer(run, host.now), Comparer(host)
        self.names_tab = False
        """Looking at another tab leaves the address bar alone, unless that has named one."""
        self.challenge: Challenge | None = None
        """Its rules limit what may be changed."""
        self._chosen = set(non_defaults(playback, run.settings))
        """The playback settings that someone has picked."""
        self._data: object = _data_of(run)
        self.cpu_share, self._turns = 1.0, 0
        self._claims = Claims(history, host)
        self._archived_with = b""
        self._address = self._without_tab = ""
        self._timeline: tuple[int, bytes] | None = None
        self._refresh()

    @classmethod
    def start(cls, address: Address, host: Host, own_data: OwnData | None = None) -> Player:
        run = Run(address.state(own_data), host.admit)
        if address.plays:
            Play().apply(run)
        player = cls(History(run, host.budget), address.playback, host)
        player._chosen |= address.chosen
        player.names_tab = "tab" in address.chosen
        return player

    @property
    def run(self) -> Run:
        """The moment on screen."""
        return self.history.run

    @property
    def address(self) -> str:
        """For the address bar."""
        return self._address if self.names_tab else self._without_tab

    @property
    def view(self) -> View:
        return self._framer.view

    @property
    def comparison(self) -> Comparison | None:
        """While there is one, it is what trains, and the run only waits behind it."""
        return self._comparer.comparison

    @property
    def is_training(self) -> bool:
        return (self.comparison or self.run).is_training

    @property
    def scene(self) -> Scene:
        return Scene(self.run, self.view, self.jobs.sweep, self.comparison)

    def judge(self, challenge: Challenge) -> Verdict:
        return self._host.score(self.run, partial(self.run.once, challenge.judge))

    def catch_up(self, epoch: int, *, comparison_plays: bool = False) -> None:
        """Train on to the last epoch that was on some screen."""
        if self.comparison:
            self.comparison.until = epoch
            self.comparison.playing |= comparison_plays
        else:
            self.pacer.catch_up(epoch)

    def pause(self) -> None:
        if self.is_training:
            self.apply(Pause())

    def apply(self, command: Command) -> None:
        """Carry out a command, or raise an InputError and change nothing."""
        if self.challenge:
            self.challenge.check_command(command)
        if self._comparer.steer(command, self.run):
            self.pacer.restart()
            return
        was_training, dragged = self.run.is_training, self.run.drag
        apply = partial(self.history.apply, command)
        try:
            effect = self._host.offload(apply) if command.is_slow else apply()
            if effect.label:
                self._make_room_for_examples()
            if effect.label or dragged or self.run.drag:
                self.jobs.forget_diagnosis(self.run)
        finally:  # Even a command that is refused ends a drag.
            if not was_training:
                self.pacer.restart()
            self.pacer.stop_catching_up()
            self._refresh()

    def set(self, values: dict[str, Any]) -> None:
        """Change settings of the run, of its playback, or of both."""
        playback = {name: value for name, value in values.items() if name in Playback.declared()}
        checked = Playback.checked(playback)  # A bad value is refused before anything changes.
        if self.challenge and checked.compare:
            self.challenge.check_comparison(checked.compare)
        if rest := {name: value for name, value in values.items() if name not in playback}:
            self.apply(Set(values=self._locked() | rest if "data" in rest else rest))
        if {"speed", "compare"} & playback.keys():
            self.pacer.restart()
        if playback:
            self.playback = self.playback.changed(playback)
            self._chosen |= playback.keys()
            self._refresh()

    def show_after(self, move: Callable[[], None]) -> None:
        """Call one of the history's methods that puts another moment or run on screen."""
        self._host.offload(move)
        self.jobs.look_again(self.run)
        self.pacer.stop_catching_up()
        self._refresh()

    def replace_run(self, run: Run, label: str) -> None:
        self.show_after(partial(self.history.replace, run, label))

    def show_run(self, run: Run, label: str) -> None:
        """As `replace_run`, and any comparison ends so that it can be seen."""
        self.playback = self.playback.changed({"compare": ""})
        self.pacer.restart()
        self.replace_run(run, label)

    def set_up(self, run: Run, playback: Playback) -> None:
        """For a lesson's step. Undo brings back the run from before."""
        self._comparer.follow(run, "")
        self.playback, self._chosen = playback, set(non_defaults(playback, run.settings))
        self._data = None
        self.pacer.restart()
        self.replace_run(run, "the lesson's set-up")

    def compare(self, text: str) -> None:
        self.set({"compare": text})
        if self.comparison:
            self.apply(Reset())
            self.apply(Play())

    def carry_on(self, contender: int) -> None:
        if not self.comparison:
            raise InputError("There is no comparison to pick from.")
        check_index("The contender", contender, len(self.comparison.contenders))
        run = Run(self.comparison.state_of(contender), self._host.admit)
        self.show_run(run, "the pick from the comparison")

    def forget_playback_choices(self) -> None:
        """The next data will bring its own speed and hints. Hidden controls stay hidden."""
        self._chosen &= {"hide"}

    def attach(self, dataset: OwnData) -> None:
        self.history.attach(dataset)
        self.pacer.restart()
        self._refresh()

    def take_remedy(self) -> None:
        if not (self.jobs.diagnosis and (remedy := self.jobs.diagnosis.remedy)):
            raise InputError("There is no remedy on offer.")
        self.apply(Restart(values=remedy.values))

    def begin(self, sweep: Sweep) -> None:
        self._claims.for_jobs(sweep, is_busy=True)
        self.jobs.begin(sweep)

    def load_start(self, result: int) -> None:
        if not (sweep := self.jobs.sweep):
            raise InputError("There are no starts to load.")
        run = Run.start(sweep.settings_of(result), self.run.own_data, self._host.admit)
        self.replace_run(run, "the loaded start")
        self.apply(Play())

    def look(self, changes: dict[str, Any]) -> None:
        changes = looking.checked(self.run, changes)
        if changes.get("tab", self.view.tab) != self.view.tab:
            self.set({"tab": changes["tab"]})
        self._framer.look(replace(self.view, **changes))

    def sketch(self, drawing: str) -> None:
        self._framer.look(looking.sketched(self.run, self.view, drawing))

    def ask(self, cells: list[str]) -> None:
        if self.run.own_data:  # A row that is refused must not leave the last one's answer.
            self._framer.look(replace(self.view, probe=()))
        self._framer.look(looking.asked(self.run, self.view, cells, self._host))

    def work(self, cpu_share: float = 1) -> float:
        """Work for a few milliseconds at most, and return the seconds until more is due.

        With a small share of a core the slice is smaller too, which keeps frames coming.
        """
        self.cpu_share, self._turns, jobs = cpu_share, self._turns + 1, self.jobs
        wait = self.pacer.train(self.comparison or self.run, self.playback.speed, self._advance)
        self._claims.for_history()
        if cpu_share < _CROWDED_JOB_SHARE and wait != inf and self._turns % _CROWDED_JOB_TURNS:
            return wait
        due = jobs.seconds_until_due(self.history, self.view.tab, hints=self.playback.hints == "on")
        try:
            self._claims.for_jobs(jobs.sweep, is_busy=jobs.is_busy)
        except FullError:
            due = _WAIT_FOR_MEMORY
        if due == 0:
            known = jobs.diagnosis
            self._host.offload(jobs.work)
            if jobs.diagnosis is not known:
                if jobs.diagnosis and jobs.diagnosis.is_stuck:
                    self.run.give_up()
                self._refresh()
        return wait if due is None else min(wait, due)

    def packets(self, framer: Framer | None = None) -> Packets:
        """With another `framer`, as that one sees the run."""
        history, framer = self.history, framer or self._framer
        if history.run.model.work_per_row > _LARGE_MODEL and not framer.is_current:
            self._host.offload(partial(framer.packets, self.cpu_share))
        built = framer.packets(self.cpu_share)
        # A drag gets no snapshot, and one that was cut off may resume before the first frame.
        saved = built.get("snapshot", self._archived_with)
        if framer is self._framer and saved is not self._archived_with:
            self._archived_with = saved
            self.archive.update(max(0, MAX_SNAPSHOT_BYTES - _ARCHIVE_MARGIN - len(saved)))
        if not (self._timeline and self._timeline[0] == history.revision):
            self._timeline = history.revision, packet("timeline", parts.timeline(history))
        compared = partial(self._comparer.packets, self.run, self.view, self.cpu_share)
        built = built | (self._host.offload(compared) if self._is_comparing_large else compared())
        return {"setup": self.setup, "timeline": self._timeline[1], **self.jobs.packets, **built}

    @property
    def _is_comparing_large(self) -> bool:
        runs = self.comparison.runs if self.comparison else ()
        return sum(run.model.work_per_row for run in runs) > _LARGE_MODEL

    def _advance(self, epochs: int) -> int:
        least = max(_SMALLEST_SLICE, min(self.run.work_per_epoch, _LARGEST_UNCUT_EPOCH))
        work = max(least, int(SLICE_WORK * min(1, 3 * self.cpu_share)))
        if self.comparison:
            train = partial(self.comparison.advance, epochs, work)
            return self._host.offload(train) if self._is_comparing_large else train()
        # Even the smallest slice of a large model may have to score every row.
        advance = partial(self.history.advance, epochs, work)
        is_large = self.run.model.work_per_row > _LARGE_MODEL
        done = len(self._host.offload(advance) if is_large else advance())
        if self.run.status.halt == "best":  # What was found of later epochs no longer holds.
            self.jobs.forget_diagnosis(self.run)
            self._refresh()
        return done

    def _make_room_for_examples(self) -> None:
        try:
            self._claims.for_examples()
        except FullError:
            self.history.undo()
            self.history.redo_steps.clear()
            raise

    def _locked(self) -> dict[str, Any]:
        """Settings whose controls a teacher has hidden. New data must leave them as they are."""
        locked = set(self.playback.hide) - {"data", "output", "loss", "redraw", "examples"}
        values = {
            n: it
            for n, it in vars(self.run.settings).items()
            if Settings.declared()[n].key in locked
        }
        if "," in values.get("activation", ""):
            values["hidden"] = self.run.settings.hidden
        return values

    def _refresh(self) -> None:
        """After anything has changed, bring all that follows from the run into line with it."""
        run, view = self.run, self.view
        if self._data != (data := _data_of(run)):
            self._data, view = data, View()
            self.playback = _playback_for(run, self.playback, self._chosen)
            self.jobs.forget_columns()
        self.jobs.follow_data(run.dataset)
        self._comparer.follow(run, self.playback.compare)
        if self.comparison and run.status.playing:
            self.comparison.playing = True
            Pause().apply(run)
        if self.playback.tab == "landscape" != self.view.tab:
            self._host.offload(self.history.recover_past)
        # Like the snapshot, the address waits for the end of a drag, so the two always agree.
        if not run.drag:
            address = Address(run.settings, self.playback, run.chosen)
            self._address = self._without_tab = str(address)
            if self.playback.tab != "loss":
                usual = self.playback.changed({"tab": "loss"})
                self._without_tab = str(replace(address, playback=usual))
        self.setup = packet("setup", parts.setup(self._address, run.settings, self.playback))
        diagnosis = self.jobs.diagnosis if self.playback.hints == "on" else None
        if diagnosis and diagnosis.remedy and self.challenge:
            is_allowed = self.challenge.allows(diagnosis.remedy.values)
            diagnosis = diagnosis if is_allowed else diagnosis._replace(remedy=None)
        self._framer.show(run, self.history.latest)
        self._framer.note_command()
        self._framer.look(
            replace(view, playback=self.playback, tab=self.playback.tab, diagnosis=diagnosis)
        )


def _data_of(run: Run) -> object:
    """This changes when a probe or a list of columns would no longer make sense."""
    own = run.own_data
    return own.encoding if own else (run.settings.data, len(run.dataset.plot.names))


def _playback_for(run: Run, old: Playback, chosen: set[str]) -> Playback:
    """A table gets a speed at which it is learned in a few seconds."""
    playback, stop = with_usual(old, chosen, run.settings.data), run.settings.stop
    if not run.own_data or "speed" in chosen or not isinstance(stop, int):
        return playback
    speed = next((each for each in (50, 100, 300) if stop <= _TABLE_SECONDS * each), 1000)
    return playback.changed({"speed": speed})
