"""A comparison: runs that differ in one setting, and train side by side from the same start.

Training repeats exactly, so the settings and an epoch are all that it takes to make one again.
"""

import re
from dataclasses import dataclass
from typing import Any

from playground.errors import InputError, either, refusal
from playground.experiment import assembly
from playground.experiment.commands import Play
from playground.experiment.declaration import as_text
from playground.experiment.presets import with_values
from playground.experiment.run import Admit, Run
from playground.experiment.settings import Settings
from playground.experiment.state import RunState

MOST_VALUES = 6
_NOT_COMPARED = "data", "bits", "table", "points", "rows", "fuzzy", "doodles", "examples", "redraw"
COMPARABLE = {
    setting.key: name for name, setting in Settings.declared().items() if name not in _NOT_COMPARED
}
"""The settings' Python names, by their keys in an address."""

_LISTS = ("hidden", "features", "activation")


def spelled(value: Any) -> str:
    """Commas part the values that are compared, so a list has hyphens inside it."""
    return as_text(value).replace(",", "-") or "none"


def read_comparison(text: str) -> tuple[str, list[Any]]:
    """The Python name and the values in a text such as `rate:0.1,0.3`."""
    key, _, rest = (each.strip() for each in text.partition(":"))
    if key not in COMPARABLE:
        raise refusal("The setting to compare", key, f"{either(*COMPARABLE)}, before a colon")
    name, texts = COMPARABLE[key], [each.strip() for each in rest.split(",") if each.strip()]
    if not 2 <= len(texts) <= MOST_VALUES:
        raise InputError(
            f"A comparison needs from 2 to {MOST_VALUES} values of {key}, with commas between them."
        )
    values = []
    for each in texts:
        if name in _LISTS and each not in Settings.declared()[name].offers:
            each = "" if each == "none" else re.sub(r"[- ]+", ",", each)
        values.append(getattr(Settings.checked({name: each}, by_key=True), name))
        if values[-1] in values[:-1]:
            raise InputError(f"The comparison has {key} {spelled(values[-1])} twice.")
    return name, values


def tidy_comparison(text: str) -> str:
    if not text:
        return ""
    name, values = read_comparison(text)
    return f"{Settings.declared()[name].key}:{','.join(map(spelled, values))}"


@dataclass
class Contender:
    value: Any
    run: Run | None = None
    problem: str = ""
    """Why it has no run."""


def _start(base: Run, name: str, value: Any, admit: Admit) -> Run:
    settings, chosen = with_values(base.settings, {name: value}, base.chosen, base.dataset)
    dataset = assembly.dataset_of(settings, base.own_data)
    if not dataset.has_rows:
        raise InputError("There are no rows to train on.")
    if name in assembly.unused_settings(settings) or (
        name == "variation" and not dataset.picture_side
    ):
        raise InputError("This data has no such setting.")
    admit(assembly.sizes_of(settings, dataset))
    run = Run(base.state)
    is_same_start = Settings.declared()[name].on_change != "restart" and name != "features"
    run.restart(settings, chosen, playing=False, typed=is_same_start)
    Play().apply(run)
    return run


class Comparison:
    """Each contender stops by its own `stop` setting. Once all have, Play takes all of them on."""

    def __init__(self, base: Run, text: str, admit: Admit) -> None:
        self.name, values = read_comparison(text)
        self.contenders = []
        for value in values:
            try:
                self.contenders.append(Contender(value, _start(base, self.name, value, admit)))
            except InputError as error:
                self.contenders.append(Contender(value, problem=str(error)))
        self.runs = [each.run for each in self.contenders if each.run]
        self.playing = False
        self.until = 0
        """It trains to this epoch even while paused: for Step, or to get back to where it was."""
        self.epoch = 0
        self._gaps: dict[Run, int] = {}
        """How far behind each run is, once they go on from the different epochs of their stops."""

    @property
    def is_stepping(self) -> bool:
        return self.epoch < self.until

    @property
    def is_training(self) -> bool:
        return bool(self.runs) and (self.playing or self.is_stepping)

    @property
    def has_ended(self) -> bool:
        return all(run.status.halt for run in self.runs)

    def pause(self) -> None:
        self.playing, self.until = False, 0

    def step(self) -> None:
        self.playing, self.until = False, max(self.until, self.epoch) + 1

    def advance(self, epochs: int, work: int) -> int:
        """Train them all by at most this many epochs and about this much work. Returns how many."""
        start = self.epoch
        if self.has_ended:
            self._gaps = {run: start - run.epoch for run in self.runs}
            for run in self.runs:
                if run.status.halt != "diverged":
                    Play().apply(run)
        going = [run for run in self.runs if not run.status.halt]
        epochs = min(epochs, max(1, work // max(1, sum(run.work_per_epoch for run in going))))
        end = start + (epochs if self.playing else min(epochs, self.until - start))
        reached = {}
        for run in going:
            before = run.epoch + self._gaps.get(run, 0)
            # With stop=best it may go back, so its own epoch does not say how far it came.
            reached[run] = before + (len(run.advance(end - before, work)) if before < end else 0)
        behind = [epoch for run, epoch in reached.items() if not run.status.halt]
        self.epoch = max(start, min(behind, default=max(reached.values(), default=start)))
        if not going or (self.has_ended and not self.is_stepping):
            self.pause()
        return self.epoch - start

    def state_of(self, index: int) -> RunState:
        """One contender's, to carry on with."""
        if not (run := self.contenders[index].run):
            raise InputError(self.contenders[index].problem)
        return run.state if self.playing else run.state.paused()
