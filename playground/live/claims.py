"""The memory that a player asks its host for, besides that of the run itself."""

from playground.analysis.sweeps import Sweep
from playground.experiment.history import History
from playground.live.host import USUAL_HISTORY_BYTES, FullError, Host
from playground.nn.compiled.memory import bytes_needed

_COPIES_FOR_JOBS = 4


class Claims:
    def __init__(self, history: History, host: Host) -> None:
        """A history that a page has brought back waits for room, and is not cut."""
        self._history, self._host = history, host
        self._held_for = self._history_bytes = 0
        self._hold_history()
        self.for_examples()

    def for_jobs(self, sweep: Sweep | None, *, is_busy: bool) -> None:
        """Each job works on copies of a model. A sweep keeps the shape that it began with."""
        run, size = self._history.run, 0
        if is_busy:
            shapes = run.model.sizes, (sweep or run.model).sizes
            size = _COPIES_FOR_JOBS * max(map(bytes_needed, shapes)) + run.dataset.row_bytes
        self._host.reserve("jobs", size)

    def for_examples(self) -> None:
        self._host.reserve("examples", self._history.run.dataset.copied_bytes)

    def for_history(self) -> None:
        """On a host with no memory to spare, the history stays within what it already has."""
        if self._held_for != self._history.revision:
            try:
                self._hold_history()
            except FullError:
                self._history.shrink_to(self._history_bytes)
                self._held_for = self._history.revision

    def _hold_history(self) -> None:
        size = max(self._history.nbytes, USUAL_HISTORY_BYTES)
        self._host.reserve("history", size - USUAL_HISTORY_BYTES)
        self._held_for, self._history_bytes = self._history.revision, size
