"""Dividing the processor fairly, so that a heavy run slows its owner and nobody else.

Every page may use the same *share* of a core. The share shrinks while the process is busier than
its limit and grows while it is not, so whatever light users leave goes to the heavy ones. The
headroom under the limit is what keeps commands quick.

A page whose turns are usually short may take several shares, if it needs them to keep moving. So a
somewhat larger network still runs smoothly, and one long turn does not freeze its page.
"""

from collections.abc import Callable, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from math import isinf
from time import monotonic, process_time, thread_time
from typing import Any, cast

from playground.server.limits.token_bucket import TokenBucket

_REVIEW_SECONDS = 0.2
# Commands come in bursts, as in a drag, so they have a token bucket of their own.
_LEAST_COMMAND_SHARE = 0.02
_COMMAND_BURST_SECONDS = 0.1
# Reading the processor's clock is a system call, and slows the work after it. So light turns go
# by the wall clock, capped in case another program cut in.
_LIGHT_SECONDS = 0.0007
_HEAVY_TURNS = 20
_SHORT_TURN_SECONDS = 0.003
_SMOOTH_SECONDS = 0.068  # With the ticker's rounding, this gives about 12 frames a second.
_MOST_SHARES = 12


def _attempt[Result](job: Callable[[], Result]) -> Result | Exception:
    """gevent would print a traceback for an error raised on its helper thread."""
    try:
        return job()
    except Exception as error:
        return error


class Processor:
    def __init__(self, limit: float, pages: Sized, *, is_shared: bool = False) -> None:
        self.limit, self._pages = limit, pages
        self.share, self.is_shared = min(limit, 1), is_shared
        self._queue = ThreadPoolExecutor(1 if is_shared else 4)
        self.helper: Callable[[Callable[[], Any]], Any] | None = None
        """Runs a job on another thread, for servers on which all pages share one."""
        self._reviewed_at, self._cpu_then, self._worked = monotonic(), process_time(), 0.0

    def offload[Result](self, job: Callable[[], Result]) -> Result:
        """Do a long calculation without holding up other pages."""
        start = monotonic()
        try:
            return self._off_the_loop(job)
        finally:
            if self.helper:  # The others worked meanwhile, and count for it.
                self._worked -= monotonic() - start

    def submit[Result](self, job: Callable[[], Result]) -> Future[Result]:
        """Do a very long one while its own page goes on. On a shared server, they take turns."""
        return self._queue.submit(self._off_the_loop, job)

    def _off_the_loop[Result](self, job: Callable[[], Result]) -> Result:
        outcome = self.helper(lambda: _attempt(job)) if self.helper else job()
        if isinstance(outcome, Exception):
            raise outcome
        return cast(Result, outcome)

    def note_work(self, seconds: float, now: float) -> None:
        self._worked += seconds
        elapsed = now - self._reviewed_at
        if elapsed < _REVIEW_SECONDS or isinf(self.limit):
            return
        # Work takes longer on the clock than on the processor when other programs compete.
        cpu = process_time()
        # With a thread for each page the clock also counts waits for the GIL, so it is no guide.
        worked = min(self._worked, elapsed) if self.helper else 0
        busy = max(cpu - self._cpu_then, worked, 1e-6) / elapsed
        growth = min(self.limit / busy, 1.25 ** min(elapsed / _REVIEW_SECONDS, 30))
        even = self.limit / max(1, len(self._pages))
        share = self.share * growth
        if busy > 0.99:  # Saturated: how far demand is over the limit cannot be seen.
            share = min(share, max(even, self.share / 3))
        self.share = min(max(share, even / (2 * _MOST_SHARES)), self.limit, 1)
        self._reviewed_at, self._cpu_then, self._worked = now, cpu, 0.0


class Meter:
    """Charges the processor time spent inside `with` to one page."""

    def __init__(self, processor: Processor, *, for_commands: bool = False) -> None:
        self._processor, self._for_commands = processor, for_commands
        self._bucket = TokenBucket(1, _COMMAND_BURST_SECONDS if for_commands else 0)
        self.weight = 1
        self.least_share = _LEAST_COMMAND_SHARE if for_commands else 0.0
        self._heavy_for = 0
        self._usual_turn = self._ended = 0.0

    @property
    def share(self) -> float:
        return min(1, max(self.least_share, self._processor.share * self.weight))

    def seconds_to_wait(self) -> float:
        if isinf(self._processor.limit):
            return 0
        self._bucket.per_second = self.share
        if self._for_commands:
            return self._bucket.seconds_overdrawn()
        self._bucket.most = self.share * 0.05
        wait = self._bucket.seconds_overdrawn()
        if wait == 0 or self._usual_turn > _SHORT_TURN_SECONDS:
            return wait
        rest = max(_SMOOTH_SECONDS, self._usual_turn / (_MOST_SHARES * self.share))
        return min(wait, max(0, self._ended + rest - monotonic()))

    def __enter__(self) -> None:
        self._cpu_then = thread_time() if self._for_commands or self._heavy_for else None
        self._started = monotonic()

    def __exit__(self, *_: object) -> None:
        now = monotonic()
        elapsed = now - self._started
        used = (
            min(elapsed, _LIGHT_SECONDS)
            if self._cpu_then is None
            else thread_time() - self._cpu_then
        )
        is_heavy = used >= _LIGHT_SECONDS
        self._heavy_for = _HEAVY_TURNS if is_heavy else max(0, self._heavy_for - 1)
        self._usual_turn += (min(used, 3 * _SHORT_TURN_SECONDS) - self._usual_turn) / 8
        self._ended = now
        if not self._for_commands:  # What it took beyond its share must not be held against it.
            self._bucket.forgive(self.share * _SMOOTH_SECONDS)
        # A command may wait for the database, and other pages' work then runs on this thread.
        self._bucket.spend(min(used, _COMMAND_BURST_SECONDS))
        self._processor.note_work(used if self._for_commands else elapsed, now)
