"""Keeping a run's frame up to date, and building each part no more often than is useful.

A frame is a series of packets, each with the name of its `part`. A viewer is sent only the
parts that differ from what it has.
"""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from time import monotonic, perf_counter
from typing import NamedTuple

import numpy as np

from playground.frames import diagram, maps, parts, studies
from playground.frames.view import View
from playground.packing import pack
from playground.run.run import Run
from playground.run.snapshot import MAX_SNAPSHOT_BYTES, snapshot

_LONGEST_LAG = 3.0
_CROWDED_VIEW_SHARE = 0.004


def _snapshot(run: Run, view: View) -> parts.Fields:
    with_rows = view.carries_rows or (run.dataset.travels and not view.hides_rows)
    data = snapshot(run, with_rows=with_rows)
    if len(data) > MAX_SNAPSHOT_BYTES:  # The network has grown since, and must still resume.
        data = snapshot(run)
    return {"bytes": np.frombuffer(data, np.uint8)}


class _Part(NamedTuple):
    """While training, a part may go stale for the longest of three times."""

    build: Callable[[Run, View], parts.Fields]
    seconds: float = 0
    effort: float = inf
    """The most of a run's processor time that it may take."""
    bytes_per_second: float = inf


_EVERY_FRAME = {"progress": parts.progress, "network": diagram.network}
_PARTS = {
    "data": _Part(parts.data, seconds=inf),
    "answers": _Part(parts.answers, effort=0.02),
    "maps": _Part(maps.maps, effort=0.08),
    "focus": _Part(maps.focus, effort=0.1),
    "study": _Part(studies.study, effort=0.2),
    "curve": _Part(parts.curve, seconds=0.06, effort=0.03),
    "snapshot": _Part(_snapshot, seconds=1, effort=0.02, bytes_per_second=50_000),
}


def packet(part: str, fields: parts.Fields) -> bytes:
    return pack({"part": part, **fields})


class Framer:
    def __init__(self, run: Run) -> None:
        self._run, self._whole, self.view = run, run, View()
        self._subject = run.model, run.dataset, run.settings
        self._packets: dict[str, bytes] = {}
        self._due: dict[str, float] = {}
        self._revision, self._soonest = -1, 0.0

    @property
    def is_current(self) -> bool:
        return self._run.revision == self._revision

    def note_command(self) -> None:
        """The snapshot must not lag behind a command, nor any part behind a new subject."""
        self._due["snapshot"] = self._soonest = 0
        (model, dataset, settings), run = self._subject, self._run
        is_new = model is not run.model or dataset is not run.dataset
        if is_new or (settings.output, settings.loss) != (run.settings.output, run.settings.loss):
            self._subject = run.model, run.dataset, run.settings
            self._due.clear()

    def show(self, run: Run, whole: Run) -> None:
        """While rewound, the curve and the snapshot stay those of the `whole` run."""
        if run is not self._run or whole is not self._whole:
            self._run, self._whole, self._revision, self._due = run, whole, -1, {}

    def look(self, view: View) -> None:
        if view != self.view:
            self.view, self._revision, self._soonest = view, -1, 0
            self._due = {"snapshot": self._due.get("snapshot", 0)}

    def packets(self, share: float = 1) -> dict[str, bytes]:
        """`share` is the part of a core that this run may use."""
        run = self._run
        if self.is_current:
            return self._packets
        self._revision = run.revision
        now, may_lag = monotonic(), run.is_training
        for name, build in _EVERY_FRAME.items():
            self._packets[name] = packet(name, build(run, self.view))
        if not (may_lag and self._due and now < self._soonest):
            self._build_due(now, share, may_lag)
        return self._packets

    def _build_due(self, now: float, share: float, may_lag: bool) -> None:
        run, view = self._run, self.view
        if may_lag and share < _CROWDED_VIEW_SHARE:
            view = replace(view, is_crowded=True)
        is_closed = {"focus": not view.unit, "study": view.tab not in ("steps", "space")}
        for name, part in _PARTS.items():
            due = self._due.get(name, 0)
            if (now < due and (may_lag or due == inf)) or (name == "snapshot" and run.is_dragged):
                continue
            start = perf_counter()
            subject = self._whole if name in ("curve", "snapshot") else run
            self._packets[name] = built = packet(name, part.build(subject, view))
            affordable = min((perf_counter() - start) / (part.effort * share), _LONGEST_LAG)
            lag = max(part.seconds, affordable, len(built) / part.bytes_per_second)
            self._due[name] = inf if is_closed.get(name) else now + lag
        self._soonest = min(self._due.values())
