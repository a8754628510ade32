"""How well some rows are answered."""

from typing import NamedTuple, Self

import numpy as np

from playground.engine.model import Score


class Tally(NamedTuple):
    rows: int
    loss: float
    right: int
    spread: float

    @classmethod
    def of(cls, score: Score, spread: float) -> Self:
        return cls(
            len(score.grades), score.loss if score.loss < 3e38 else 3e38, score.right, spread
        )

    def figure(self, task: str) -> float:
        """Accuracy or, for quantities, R². NaN if that has no meaning."""
        if task == "values":
            return 1 - self.loss / self.spread if self.spread else np.nan
        return self.right / self.rows if self.rows else np.nan
