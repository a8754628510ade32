"""One timer for all the pages' long waits.

A timer each costs more than a frame does, and pages that wake together find the caches warm.
They wake in batches, so that a command waits for one batch and not for the whole class.
"""

from collections.abc import Callable
from threading import Event, Thread
from time import monotonic, sleep

SECONDS = 0.025
BATCH = 16


class Ticker:
    def __init__(self) -> None:
        self._due: dict[Callable[[], None], float] = {}
        self._is_needed = Event()
        Thread(target=self._keep_time, daemon=True).start()

    def call(self, wake: Callable[[], None], seconds: float) -> None:
        """At the first tick after that long. This replaces any earlier request for `wake`."""
        self._due[wake] = monotonic() + seconds
        if not self._is_needed.is_set():
            self._is_needed.set()

    def cancel(self, wake: Callable[[], None]) -> None:
        self._due.pop(wake, None)

    def _keep_time(self) -> None:
        while self._is_needed.wait():
            sleep(SECONDS - monotonic() % SECONDS)
            while self._wake_those_due() > BATCH:
                pass  # That took a while, so more may be due by now.
            if not self._due:
                self._is_needed.clear()
                if self._due:  # One came in just then.
                    self._is_needed.set()

    def _wake_those_due(self) -> int:
        now = monotonic()
        due = [wake for wake, at in self._due.copy().items() if at <= now]
        for count, wake in enumerate(due, 1):
            self.cancel(wake)
            wake()
            if count % BATCH == 0:
                sleep(0)  # Under gevent, these pages take their turns now.
        return len(due)
