"""The state that a network shares with the pages that watch it."""

from collections.abc import Callable
from threading import Lock

from playground.data.own import no_rows, own_dataset
from playground.experiment.state import RunState, is_same_problem


class Shared:
    """A page's command always counts. Its training counts only until the program does something."""

    def __init__(self, state: RunState) -> None:
        self.latest = 1, state
        self.wakers: set[Callable[[], None]] = set()
        """One for each open page."""
        self.problems: list[RunState] = []
        self._note_problem(state)
        self._lock = Lock()
        self._seen, self._commanded = 1, 0
        """The versions that the program last had, and that a page's command last made."""

    def put_from_page(self, state: RunState, after: int | None) -> int | None:
        with self._lock:
            if after not in (None, self.latest[0]):
                return None
            version = self._put(state)
            if after is None:
                self._commanded = version
            return version

    def put_from_program(self, state: RunState, *, gives_way: bool) -> None:
        """With `gives_way`, a command that has come meanwhile wins."""
        with self._lock:
            if not (gives_way and self._commanded > self._seen):
                self._note_problem(state)
                self._seen = self._put(state)

    def news(self) -> RunState | None:
        """For the program: what a page has made of the network since it last asked."""
        with self._lock:
            seen, (self._seen, state) = self._seen, self.latest
            return None if seen == self._seen else state

    def _note_problem(self, state: RunState) -> None:
        if not any(is_same_problem(state, each) for each in reversed(self.problems)):
            own = state.own_data and own_dataset(
                state.own_data.encoding, no_rows(*state.own_data.widths)
            )
            self.problems.append(RunState(state.settings, own))

    def _put(self, state: RunState) -> int:
        self.latest = self.latest[0] + 1, state
        for wake in list(self.wakers):
            wake()
        return self.latest[0]
