"""A token bucket."""

from time import monotonic


class TokenBucket:
    """Refills at `per_second` up to `most`. Spending may overdraw it."""

    def __init__(self, per_second: float, most: float) -> None:
        self.per_second, self.most = per_second, most
        self._left = most
        self._last = monotonic()

    @property
    def left(self) -> float:
        now = monotonic()
        if now > self._last:
            self._left = min(self.most, self._left + (now - self._last) * self.per_second)
            self._last = now
        return self._left

    def spend(self, amount: float) -> bool:
        """Whether there was enough."""
        self._left = self.left - amount
        return self._left >= 0

    def forgive(self, most_owed: float) -> None:
        self._left = max(self._left, -most_owed)

    def seconds_overdrawn(self) -> float:
        return max(0, -self.left / self.per_second)
