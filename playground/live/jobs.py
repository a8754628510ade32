"""The analyses that go on beside a run, a slice at a time: diagnosis, sweeps and the landscape."""

from collections.abc import Callable, Mapping
from typing import cast

from playground.analysis import Job, spaces
from playground.analysis.causes import Diagnosis
from playground.analysis.diagnosis import FIRST_LOOK, Findings, diagnose
from playground.analysis.report import importance
from playground.analysis.sweeps import Sweep
from playground.data.dataset import Dataset
from playground.experiment.history import History
from playground.experiment.run import Run
from playground.frames import packet
from playground.views.tables import importance_fields

_PROGRESS_SECONDS = 0.1
_RENEWAL_SECONDS = 0.7

_Job = Job[Mapping[str, object]]


def _importance(run: Run) -> _Job:
    return importance_fields((yield from importance(run)) if run.dataset.has_rows else {})


class _RepeatedJob:
    """A job that is done again whenever the run has changed, with rests while that trains."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._job: _Job | None = None
        self._done_at = 0.0
        self._begun_for: tuple[Run, int] | None = None

    def seconds_until_due(
        self, run: Run, is_wanted: bool, begin: Callable[[], _Job]
    ) -> float | None:
        if not is_wanted or (self._begun_for and self._begun_for[0].dataset is not run.dataset):
            self._job = self._begun_for = None
        if is_wanted and not self._job and self._begun_for != (run, run.revision):
            wait = self._done_at + _RENEWAL_SECONDS - self._now()
            if wait > 0 and run.is_training:
                return wait
            self._job, self._begun_for = begin(), (run, run.revision)
        return 0 if self._job else None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def work(self) -> Mapping[str, object] | None:
        """One slice. Returns the answer, if that was the last."""
        try:
            return next(self._job) if self._job else None
        except StopIteration as end:
            self._job, self._done_at = None, self._now()
            return cast(Mapping[str, object], end.value)


class Jobs:
    def __init__(self, run: Run, now: Callable[[], float]) -> None:
        self._now = now
        self.sweep: Sweep | None = None
        self.packets = {name: packet(name, {}) for name in ("starts", "landscape", "importance")}
        self._reported_at = 0.0
        self._landscape, self._importance = _RepeatedJob(self._now), _RepeatedJob(self._now)
        self.forget_diagnosis(run)

    @property
    def is_busy(self) -> bool:
        is_renewing = self._landscape.is_busy or self._importance.is_busy
        return bool(is_renewing or self._diagnosing or (self.sweep and self.sweep.job))

    def forget_diagnosis(self, run: Run) -> None:
        """Something has changed, so the run deserves a fresh chance."""
        self.diagnosis: Diagnosis | None = None
        self._diagnosing: Job[Diagnosis | None] | None = None
        self._has_seen_end = False
        self._findings = Findings()
        self._since, self._wait = run.epoch, FIRST_LOOK

    def look_again(self, run: Run) -> None:
        """An earlier run is back, and may be as stuck as when it was left."""
        self.forget_diagnosis(run)
        if not run.dataset.is_real:
            self._since = max(0, run.epoch - FIRST_LOOK)

    def forget_columns(self) -> None:
        """The old table's column names must not reach a room along with the new data."""
        self._importance = _RepeatedJob(self._now)
        self.packets["importance"] = packet("importance", {})

    def follow_data(self, dataset: Dataset) -> None:
        """A sweep says nothing about other rows."""
        old = self.sweep.begun_on if self.sweep else dataset
        if old is not dataset and old.fingerprint != dataset.fingerprint:
            self.sweep, self.packets["starts"] = None, packet("starts", {})

    def begin(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.packets["starts"] = packet("starts", sweep.fields())

    def cancel(self) -> None:
        """The results so far are kept."""
        if self.sweep:
            self.sweep.job = None
            self.begin(self.sweep)

    def seconds_until_due(self, history: History, tab: str, *, hints: bool) -> float | None:
        """Start whatever is due. 0 if there is work, and None if none is in sight."""
        run = history.run
        is_real, halt = run.dataset.is_real, run.status.halt
        is_long_enough = is_real or run.epoch >= FIRST_LOOK // 2
        has_ended = halt in ("diverged", "stuck") or (halt == "epoch" and is_long_enough)
        is_due = has_ended and not self._has_seen_end
        # Real data is judged by the result, so a set number of epochs is first let run out.
        if not (
            is_real and isinstance(run.settings.stop, int) and run.status.stop_from is not None
        ):
            is_due |= run.epoch >= self._since + self._wait
        is_busy = self._diagnosing or (self.diagnosis and self.diagnosis.is_stuck)
        if hints and is_due and not is_busy and run is history.latest:
            self._wait = max(FIRST_LOOK, 2 * (run.epoch - self._since))
            self._has_seen_end = has_ended
            self._diagnosing = diagnose(run, self._findings) if run.dataset.has_rows else None
        waits = [
            self._landscape.seconds_until_due(
                run, tab == "landscape", lambda: spaces.landscape(run, history.log)
            ),
            self._importance.seconds_until_due(run, bool(run.own_data), lambda: _importance(run)),
        ]
        if self._diagnosing or (self.sweep and self.sweep.job):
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
        if self.sweep and self.sweep.job:
            if next(self.sweep.job, "done"):
                self.sweep.job = None
            if not self.sweep.job or self._now() - self._reported_at > _PROGRESS_SECONDS:
                self._reported_at = self._now()
                self.packets["starts"] = packet("starts", self.sweep.fields())
