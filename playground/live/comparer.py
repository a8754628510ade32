"""A comparison on a page: it follows the run that it is made from, and keeps its own frame."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from playground import frames
from playground.errors import InputError
from playground.experiment.commands import Command, Pause, Play, Reset, Step, Update
from playground.experiment.comparison import Comparison
from playground.experiment.run import Run
from playground.frames import Packets, packet
from playground.live.framer import CROWDED_VIEW_SHARE, lag_after
from playground.live.host import FullError, Host
from playground.nn.compiled.memory import bytes_needed
from playground.views import comparison as views
from playground.views.view import View

_COPIES_OF_A_MODEL = 3


class _Part(NamedTuple):
    """As in `framer.py`, but it is built for each contender."""

    build: Callable[[int, Run, View], bytes]
    seconds: float
    cpu_fraction: float


_PARTS = {"surfaces": _Part(views.surface, 0, 0.35), "comparison": _Part(views.figures, 0.06, 0.1)}
NOT_COMPARING: Packets = {name: packet(name, {}) for name in ("compared", *_PARTS)}


class _Recipe(NamedTuple):
    """If any of these changes, the comparison starts again."""

    text: str
    settings: object
    chosen: frozenset[str]
    dataset: object
    typed_start: bytes


class Comparer:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.comparison: Comparison | None = None
        self._recipe: _Recipe | None = None
        self._held = 0
        self._packets: Packets = {}
        host.reserve("comparison", 0)  # An earlier player's is over.
        self._built: dict[str, dict[int, tuple[int, bytes]]] = {}
        self._shown_as: object = None
        self._due: dict[str, float] = {}

    def follow(self, base: Run, text: str, *, afresh: bool = False) -> None:
        """With no text, there is no comparison."""
        recipe = None
        if text:
            typed = base.state.typed_start
            recipe = _Recipe(
                text,
                base.settings,
                base.chosen,
                base.dataset,
                b"" if typed is None else typed.tobytes(),
            )
        if recipe == self._recipe and not afresh:
            return
        old, self._recipe, self.comparison, self._held = self.comparison, recipe, None, 0
        self._shown_as = None
        self._host.reserve("comparison", 0)
        if not text:
            return
        self.comparison = new = Comparison(base, text, self._admit)
        if old and not afresh:
            new.playing = old.playing or (old.has_ended and old.epoch > 0)
            new.until = 0 if old.runs else old.until  # It was waiting for its rows.

    def steer(self, command: Command, base: Run) -> bool:
        """Returns whether the command is one that steers a comparison."""
        if not (self.comparison and self._recipe):
            return False
        match command:
            case Play():
                self.comparison.playing = True
            case Pause():
                self.comparison.pause()
            case Step() | Update():
                self.comparison.step()
            case Reset():
                self.follow(base, self._recipe.text, afresh=True)
            case _:
                return False
        return True

    def packets(self, base: Run, view: View, cpu_share: float) -> Packets:
        if not (comparison := self.comparison):
            return NOT_COMPARING
        view = View(view.playback)
        if comparison.is_training and cpu_share < CROWDED_VIEW_SHARE:
            view = replace(view, is_crowded=True)
        if view != self._shown_as:
            self._shown_as, self._built, self._due = view, {name: {} for name in _PARTS}, {}
            self._packets = {"compared": packet("compared", views.compared(comparison, base, view))}
        self._packets["progress"] = packet("progress", views.progress(comparison))
        for name, part in _PARTS.items():
            if (start := self._host.now()) >= self._due.get(name, 0) or not comparison.is_training:
                self._build(name, comparison, view)
                affordable = lag_after(self._host.now() - start, part.cpu_fraction * cpu_share)
                self._due[name] = start + max(part.seconds, affordable)
        return self._packets

    def _build(self, name: str, comparison: Comparison, view: View) -> None:
        built = self._built[name]
        for index, each in enumerate(comparison.contenders):
            if each.run and each.run.revision != built.get(index, (None,))[0]:
                built[index] = each.run.revision, _PARTS[name].build(index, each.run, view)
        joined = np.frombuffer(b"".join(data for _, data in built.values()), np.uint8)
        self._packets[name] = packet(name, frames.Nested(packets=joined))

    def _admit(self, sizes: Sequence[int]) -> None:
        self._host.check_size(sizes)
        held = self._held + _COPIES_OF_A_MODEL * bytes_needed(sizes)
        try:
            self._host.reserve("comparison", held)
        except FullError as error:  # The others may still fit.
            raise InputError(str(error)) from None
        self._held = held
