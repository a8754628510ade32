"""A driver's background work: diagnosis, many starts and the landscape, a slice at a time."""

from collections.abc import Callable, Generator
from time import monotonic
from typing import Any, cast

from playground.frames.framer import packet
from playground.frames.tables import importance_fields
from playground.insight import spaces
from playground.insight.causes import Diagnosis
from playground.insight.diagnosis import FIRST_LOOK, diagnose
from playground.insight.report import importance
from playground.insight.starts import Starts
from playground.run.history import History
from playground.run.run import Run

_PROGRESS_SECONDS = 0.1
_RENEWAL_SECONDS = 0.7

_Job = Generator[None, None, dict[str, Any]]


def _importance(run: Run) -> _Job:
    encoding, has_rows = run.dataset.encoding, run.dataset.has_rows
    return importance_fields(
        (yield from importance(run, encoding)) if encoding and has_rows else {}
    )


class _Renewed:
    """A job that is done again whenever the run has changed, with rests while that trains."""

    def __init__(self) -> None:
        self._job: _Job | None = None
        self._done_at = 0.0
        self._begun_for: tuple[Run, int] | None = None

    def seconds_until_due(
        self, run: Run, is_wanted: bool, begin: Callable[[], _Job]
    ) -> float | None:
        if not is_wanted or (self._begun_for and self._begun_for[0].dataset is not run.dataset):
            self._job = self._begun_for = None
        if is_wanted and not self._job and self._begun_for != (run, run.revision):
            wait = self._done_at + _RENEWAL_SECONDS * run.is_training - monotonic()
            if wait > 0:
                return wait
            self._job, self._begun_for = begin(), (run, run.revision)
        return 0 if self._job else None

    def work(self) -> dict[str, Any] | None:
        """One slice. Returns the answer, if that was the last."""
        try:
            return next(self._job) if self._job else None
        except StopIteration as end:
            self._job, self._done_at = None, monotonic()
            return cast(dict[str, Any], end.value)


class Jobs:
    def __init__(self, run: Run) -> None:
        self.starts: Starts | None = None
        self.packets = {name: packet(name, {}) for name in ("starts", "landscape", "importance")}
        self._reported_at = 0.0
        self._landscape, self._importance = _Renewed(), _Renewed()
        self.forget_diagnosis(run)

    def forget_diagnosis(self, run: Run) -> None:
        """Something has changed, so the run deserves a fresh chance."""
        self.diagnosis: Diagnosis | None = None
        self._diagnosing: Generator[None, None, Diagnosis | None] | None = None
        self._has_seen_end = False
        self._tried_at: list[float] = []
        self._since, self._wait = run.epoch, FIRST_LOOK

    def forget_columns(self) -> None:
        """They are another table's now, whose names a room was perhaps never meant to see."""
        self._importance, self.packets["importance"] = _Renewed(), packet("importance", {})

    def begin(self, starts: Starts) -> None:
        self.starts = starts
        self.packets["starts"] = packet("starts", starts.fields())

    def cancel(self) -> None:
        """The results so far are kept."""
        if self.starts:
            self.starts.job = None
            self.begin(self.starts)

    def seconds_until_due(self, history: History, tab: str, *, hints: bool) -> float | None:
        """Start whatever is due. 0 if there is work, and None if none is in sight."""
        run = history.run
        is_own, halt = not run.dataset.is_builtin, run.flow.halt
        has_ended = halt in ("diverged", "stuck") or (is_own and halt == "epoch")
        is_due = has_ended and not self._has_seen_end
        # One's own data is judged by the result, so a set number of epochs is first let run out.
        if not (is_own and isinstance(run.settings.stop, int) and run.flow.stop_from is not None):
            is_due |= run.epoch >= self._since + self._wait
        is_busy = self._diagnosing or (self.diagnosis and self.diagnosis.is_stuck)
        if hints and is_due and not is_busy and run is history.latest:
            self._wait = max(FIRST_LOOK, 2 * (run.epoch - self._since))
            self._has_seen_end = has_ended
            self._diagnosing = diagnose(run, self._tried_at) if run.dataset.has_rows else None
        waits = [
            self._landscape.seconds_until_due(
                run, tab == "landscape", lambda: spaces.landscape(run, history.checkpoints)
            ),
            self._importance.seconds_until_due(
                run, bool(run.dataset.encoding), lambda: _importance(run)
            ),
        ]
        if self._diagnosing or (self.starts and self.starts.job):
            return 0
        return min((wait for wait in waits if wait is not None), default=None)

    def work(self) -> None:
        """One slice of each job."""
        if self._diagnosing:
            try:
                next(self._diagnosing)
            except StopIteration as end:
                self.diagnosis, self._diagnosing = end.value, None
        for name, renewed in ("landscape", self._landscape), ("importance", self._importance):
            if (fields := renewed.work()) is not None:
                self.packets[name] = packet(name, fields)
        if self.starts and self.starts.job:
            if next(self.starts.job, "done"):
                self.starts.job = None
            if not self.starts.job or monotonic() - self._reported_at > _PROGRESS_SECONDS:
                self._reported_at = monotonic()
                self.packets["starts"] = packet("starts", self.starts.fields())
