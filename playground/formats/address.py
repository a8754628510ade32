"""Addresses: settings as a readable fragment, such as `data=xor-cloud&layers=4,2&rate=0.1`."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote

from playground.data.builtin.catalogue import DATA_CHOICES, FILE
from playground.data.own import OwnData
from playground.data.pictures import drawings
from playground.data.tasks import REGRESSION, Task
from playground.errors import InputError, either, refusal
from playground.experiment.assembly import conflicts, dataset_of
from playground.experiment.declaration import Declared, as_text
from playground.experiment.playback import BY_KEY, GROUPS, Playback
from playground.experiment.presets import non_defaults, usual
from playground.experiment.settings import Settings
from playground.experiment.state import RunState
from playground.formats import tensorflow

MAX_LENGTH = 4000 + 2 * drawings.MAX_TEXT


@dataclass(frozen=True)
class Address:
    settings: Settings
    playback: Playback
    chosen: frozenset[str] = field(default=frozenset(), compare=False)
    """The names of the settings that it gives."""

    @property
    def plays(self) -> bool:
        return self.playback.play is not False

    def state(self, own_data: OwnData | None = None) -> RunState:
        """The run that it starts."""
        return RunState(self.settings, own_data, self.chosen.intersection(Settings.declared()))

    def __str__(self) -> str:
        """The canonical fragment, without `#`. It leaves out what is usual for the rest."""
        values = {
            group.declared()[name].key: as_text(value)
            for group in (self.settings, self.playback)
            for name, value in non_defaults(group, self.settings).items()
        }
        if self.playback.compare.startswith("optimizer:") and "learning_rate" in self.chosen:
            # Even the usual rate matters here, since each optimiser would otherwise get its own.
            values["rate"] = as_text(self.settings.learning_rate)
        if not self.plays:
            # Any address but a bare one opens paused.
            del values["play"]
            values = values or {"data": self.settings.data}
        return "&".join(f"{key}={text}" for key, text in values.items())


def _pairs(fragment: str, problems: list[str]) -> list[tuple[str, str]]:
    """Our keys and their texts, from our fragment, TensorFlow Playground's, or its whole link."""
    fragment = fragment.removeprefix("#").strip()
    is_whole_link = tensorflow.HOST in fragment.partition("=")[0]
    if is_whole_link:
        fragment = unquote(fragment).partition("#")[2]
    pairs = parse_qsl(fragment.replace("&amp;", "&"), keep_blank_values=True)
    if is_whole_link or tensorflow.is_theirs(dict(pairs)):
        return list(tensorflow.translate(dict(pairs), BY_KEY, problems).items())
    return pairs


def _task_of(settings: Settings) -> Task:
    if settings.redraw:
        return REGRESSION
    builtin = DATA_CHOICES[settings.data]
    is_made = builtin.kind and settings.data != FILE  # Typed rows have a task of their own.
    return dataset_of(settings, None).task if is_made else builtin.task


def parse_address(fragment: str) -> tuple[Address, list[str]]:
    """What the fragment means without its bad parts, and a message about each of those."""
    problems: list[str] = []
    if len(fragment) > MAX_LENGTH:
        problems.append(f"The address has {len(fragment)} characters; the limit is {MAX_LENGTH}.")
        fragment = ""
    pairs = _pairs(fragment, problems)
    given: dict[type[Declared], dict[str, Any]] = {group: {} for group in GROUPS}
    for key, text in pairs:
        try:
            if key not in BY_KEY:
                raise refusal("A key in the address", key, either(*BY_KEY))
            group, name = BY_KEY[key]
            value = getattr(group.checked({name: text}, by_key=True), name)
            if given[group].setdefault(name, value) != value:
                raise InputError(f"{key} is given twice, with different values.")
        except InputError as error:
            problems.append(str(error))

    settings = usual(Settings, given[Settings]).changed(given[Settings])
    while found := conflicts(settings, _task_of(settings)):
        name, conflict = next(iter(found.items()))
        problems.append(str(conflict))
        del given[Settings][name]
        settings = usual(Settings, given[Settings]).changed(given[Settings])

    if problems:
        given[Playback]["play"] = False
    elif pairs:
        given[Playback].setdefault("play", False)
    playback = usual(Playback, given[Settings]).changed(given[Playback])
    return Address(settings, playback, frozenset(given[Settings] | given[Playback])), problems
