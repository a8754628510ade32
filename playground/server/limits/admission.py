"""Admission: how many pages are connected, and how much memory their runs take.

Memory is claimed before it is used, by an estimate. The process's real size is checked as well.
"""

import logging
from _thread import RLock
from collections import Counter
from collections.abc import Callable, Sequence
from math import inf
from time import monotonic

from playground.errors import InputError
from playground.live.host import USUAL_HISTORY_BYTES, FullError
from playground.nn.compiled.memory import bytes_needed
from playground.server.hosting import Limits
from playground.server.limits.process import ProcessSize

log = logging.getLogger("playground")

# The model itself; then the optimiser's state, a drag's starting point, and snapshots in transit.
_COPIES_OF_A_MODEL = 4.5
_BYTES_PER_CONNECTION = 300_000 + USUAL_HISTORY_BYTES
_UNMEASURED_BYTES = 200_000  # A class makes many small claims, and measuring takes time.
# As memory runs out, analyses wait first. Exports go on to the last, since they save work.
_SHARES, _USUAL_SHARE = {"jobs": 0.8, "export": 1.0}, 0.9


def _bytes_for_run(sizes: Sequence[int]) -> int:
    return int(_COPIES_OF_A_MODEL * bytes_needed(sizes))


class Connection:
    def __init__(self, admission: Admission, address: str, wake: Callable[[], None]) -> None:
        self._admission, self.address, self.wake = admission, address, wake
        self.held: Counter[str] = Counter()

    def admit(self, sizes: Sequence[int]) -> None:
        """Claim the memory for a run with these layer sizes."""
        self.hold("run", _bytes_for_run(sizes))

    def check_size(self, sizes: Sequence[int]) -> None:
        needed = _bytes_for_run(sizes)
        if needed > (limit := self._admission.limits.run_mb) * 1e6:
            raise InputError(
                f"That network needs {needed / 1e6:.1f} MB, and this server allows a run "
                f"{limit:g} MB. Use fewer or narrower layers."
            )

    def hold(self, what: str, count: int) -> None:
        """Claim this many bytes for one purpose, in place of its earlier claim."""
        if count != self.held[what]:
            self._admission.claim(self, what, count)


class Admission:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.closing = False
        self._lock = RLock()  # gevent leaves this kind alone, so helper threads can use it too.
        self._taken: set[Connection] = set()
        self._by_address: Counter[str] = Counter()
        self._bytes = 0
        self.size = ProcessSize()
        self._logged_at = -inf

    def __len__(self) -> int:
        return len(self._taken)

    def has_capacity(self, address: str) -> bool:
        limits = self.limits
        return (
            len(self._taken) < limits.sockets
            and self._by_address[address] < limits.sockets_per_address
            and self._bytes + 2 * _BYTES_PER_CONNECTION <= _USUAL_SHARE * limits.memory_mb * 1e6
            and not self.closing
        )

    def take(self, address: str, wake: Callable[[], None]) -> Connection:
        with self._lock:
            if not self.has_capacity(address):
                raise self.turn_away()
            connection = Connection(self, address, wake)
            self._taken.add(connection)
            self._by_address[address] += 1
            self._bytes += _BYTES_PER_CONNECTION
        return connection

    def leave(self, connection: Connection) -> None:
        with self._lock:
            self._taken.remove(connection)
            self._by_address -= {connection.address: 1}
            self._bytes -= _BYTES_PER_CONNECTION + connection.held.total()

    def claim(self, connection: Connection, what: str, count: int) -> None:
        limit = _SHARES.get(what, _USUAL_SHARE) * self.limits.memory_mb * 1e6
        with self._lock:
            if connection not in self._taken:  # A job may outlive its page by a moment.
                return
            more = count - connection.held[what]
            if more > 0 and _BYTES_PER_CONNECTION + connection.held.total() + more > limit:
                raise FullError(
                    f"That needs more memory than the {limit / 1e6:.0f} MB that this server has "
                    "for it. It will work in a playground on your own computer."
                )
            if more > 0 and self._bytes + more > limit:
                raise self.turn_away()
            if count > _UNMEASURED_BYTES and more > 0 and not self.size.is_within(limit - more):
                raise self.turn_away()
            self._bytes += more
            connection.held[what] = count

    def turn_away(self) -> FullError:
        if monotonic() - self._logged_at > 60:
            self._logged_at = monotonic()
            log.warning("Full, with %d pages and %.0f MB of runs.", len(self), self._bytes / 1e6)
        return FullError("The server has no memory to spare for that just now. Try again later.")

    def close(self) -> None:
        """Send every page away, to resume on the next server."""
        log.info("Stopping; %d pages will resume by themselves.", len(self))
        self.closing = True
        for connection in list(self._taken):
            connection.wake()
