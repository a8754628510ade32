"""Keeping a run's frame up to date, and building each part no more often than is useful."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from playground.experiment.run import Run
from playground.formats.snapshot import MAX_SNAPSHOT_BYTES, page_snapshot
from playground.frames import Packets, Snapshot, packet
from playground.views import diagram, maps, pad, parts, pictures, studies
from playground.views.view import View

_LONGEST_LAG, _PEN_SECONDS = 3.0, 0.25
CROWDED_VIEW_SHARE = 0.004


def lag_after(seconds: float, cpu_share: float) -> float:
    """How long to wait before doing again what took this long, to keep within a share of a core."""
    return min(seconds / cpu_share, _LONGEST_LAG)


def _snapshot(run: Run, view: View) -> Snapshot:
    is_embedded = bool(run.own_data and run.own_data.is_embedded)
    data = page_snapshot(run, with_rows=view.carries_rows or (is_embedded and not view.hides_rows))
    if len(data) > MAX_SNAPSHOT_BYTES:  # The network has grown since, and must still resume.
        data = page_snapshot(run)
    return {"bytes": np.frombuffer(data, np.uint8)}


class _Part(NamedTuple):
    """While training, a part is rebuilt no more often than each of three limits allows."""

    build: Callable[[Run, View], Mapping[str, object]]
    seconds: float = 0
    cpu_fraction: float = inf
    """The most of a run's processor time that it may take."""
    bytes_per_second: float = inf


_EVERY_FRAME = {"progress": _Part(parts.progress), "network": _Part(diagram.network)}
_PARTS = {
    "shape": _Part(diagram.shape, seconds=inf),
    "data": _Part(parts.data, seconds=inf),
    "answers": _Part(parts.answers, cpu_fraction=0.02),
    "maps": _Part(maps.maps, cpu_fraction=0.08),
    "pictures": _Part(pictures.description, seconds=inf),
    "tiles": _Part(pictures.tiles, cpu_fraction=0.08, bytes_per_second=800_000),
    "varied": _Part(pictures.varied, seconds=0.5, cpu_fraction=0.01),
    "gallery": _Part(pad.gallery, seconds=0.3, cpu_fraction=0.03),
    "plane": _Part(pad.plane, cpu_fraction=0.05),
    "pad": _Part(pad.pad, cpu_fraction=0.1),
    "focus": _Part(maps.focus, cpu_fraction=0.1),
    "study": _Part(studies.study, cpu_fraction=0.2),
    "curve": _Part(parts.curve, seconds=0.06, cpu_fraction=0.03),
    "snapshot": _Part(_snapshot, seconds=1, cpu_fraction=0.02, bytes_per_second=50_000),
}
_OF_PICTURES = "tiles", "varied", "gallery", "plane", "pad"


class Framer:
    def __init__(self, run: Run, now: Callable[[], float]) -> None:
        self._now = now
        self._run, self._whole, self.view = run, run, View()
        self._built_for = run.model, run.dataset, run.settings
        self._packets: Packets = {}
        self._due: dict[str, float] = {}
        self._revision: int | None = None
        self._soonest = 0.0

    @property
    def is_current(self) -> bool:
        return self._run.revision == self._revision

    def note_command(self) -> None:
        """After a command the snapshot is due at once. So is every part, if the model is new."""
        self._due["snapshot"] = self._soonest = 0
        self._revision = None
        (model, dataset, settings), run = self._built_for, self._run
        is_new = model is not run.model or dataset is not run.dataset
        if is_new or (settings.output, settings.loss) != (run.settings.output, run.settings.loss):
            self._built_for = run.model, run.dataset, run.settings
            self._due.clear()

    def show(self, run: Run, whole: Run) -> None:
        """While rewound, the curve and the snapshot stay those of the `whole` run."""
        if run is not self._run or whole is not self._whole:
            self._run, self._whole, self._revision, self._due = run, whole, None, {}

    def look(self, view: View) -> None:
        if view == (old := self.view):
            return
        self.view, self._revision, self._soonest = view, None, 0
        followed = replace(old, probe=view.probe, picked=view.picked, place=view.place)
        if self._run.dataset.picture_side and view == followed:
            # A pen needs its answer at once. While it moves, the rest of the page can wait.
            later = self._now() + _PEN_SECONDS
            self._due = {name: max(due, later) for name, due in self._due.items()}
            self._due |= {"pad": 0, "plane": 0}
        else:
            self._due = {"snapshot": self._due.get("snapshot", 0)}

    def packets(self, cpu_share: float = 1) -> Packets:
        """`cpu_share` is the part of a core that this run may use."""
        run = self._run
        if self.is_current:
            return self._packets
        self._revision = run.revision
        now, may_lag = self._now(), run.is_training
        for name, part in _EVERY_FRAME.items():
            self._packets[name] = packet(name, part.build(run, self.view))
        if not (may_lag and self._due and now < self._soonest):
            self._build_due(now, cpu_share, may_lag)
        return self._packets

    def _build_due(self, now: float, cpu_share: float, may_lag: bool) -> None:
        run, view = self._run, self.view
        if may_lag and cpu_share < CROWDED_VIEW_SHARE:
            view = replace(view, is_crowded=True)
        is_closed = {"focus": not view.unit, "study": view.tab not in ("steps", "space")}
        is_closed |= dict.fromkeys(() if run.dataset.picture_side else _OF_PICTURES, True)
        for name, part in _PARTS.items():
            due = self._due.get(name, 0)
            if (now < due and (may_lag or due == inf)) or (name == "snapshot" and run.drag):
                continue
            start = self._now()
            is_whole = name == "curve" or (name == "snapshot" and not view.saves_moment)
            shown = self._whole if is_whole else run
            self._packets[name] = built = packet(name, part.build(shown, view))
            affordable = lag_after(self._now() - start, part.cpu_fraction * cpu_share)
            lag = max(part.seconds, affordable, len(built) / part.bytes_per_second)
            self._due[name] = inf if is_closed.get(name) else now + lag
        self._soonest = min(self._due.values())
