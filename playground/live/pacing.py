"""How many epochs are due now, at the speed that was asked for."""

from collections.abc import Callable
from math import inf

from playground.experiment.comparison import Comparison
from playground.experiment.run import Run

_TURNS_PER_DOUBLING = 48
"""At full speed a turn adds at most 1/48 of the epochs so far, so diagnosis sees early ones."""
_SHORTEST_WAIT = 0.004
_LONGEST_BACKLOG = 0.1
_LONGEST_HIDDEN_CATCH_UP = 5.0


class Pacer:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._catch_up_to, self._hidden_until = 0, 0.0
        self.restart()

    def restart(self) -> None:
        """The next epoch is due at once."""
        self._next_epoch_at = self._now()

    def catch_up(self, epoch: int) -> None:
        """Train at full speed to the last epoch that a page saw, since its snapshot is older."""
        self._catch_up_to, self._hidden_until = epoch, self._now() + _LONGEST_HIDDEN_CATCH_UP

    def stop_catching_up(self) -> None:
        self._catch_up_to = 0

    def is_behind(self, run: Run) -> bool:
        """Whether a frame now would show an earlier epoch than the page has already seen."""
        is_catching_up = run.epoch < self._catch_up_to and run.is_training
        return is_catching_up and self._now() < self._hidden_until

    def train(
        self, run: Run | Comparison, speed: float | str, advance: Callable[[int], int]
    ) -> float:
        """Have `advance` do the epochs that are due, and return the seconds until more are."""
        if not run.is_training:
            return inf
        if run.epoch < self._catch_up_to:
            advance(self._catch_up_to - run.epoch)
            self.restart()
            return 0
        if isinstance(speed, str) or run.is_stepping:
            advance(1 + run.epoch // _TURNS_PER_DOUBLING)
            return 0
        now = self._now()
        # A network that is too slow for this speed must not make up for it later in a rush.
        self._next_epoch_at = max(self._next_epoch_at, now - _LONGEST_BACKLOG)
        if now >= self._next_epoch_at:
            due = 1 + int((now - self._next_epoch_at) * speed)
            done = advance(due)
            self._next_epoch_at += done / speed
            if done < due:
                return 0
        return max(_SHORTEST_WAIT, self._next_epoch_at - self._now())
