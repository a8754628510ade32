"""Choosing which rows are for training, and which are held back for a test."""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]

_FEWEST_TO_HOLD_BACK = 20
_STRATUM = 8


def split(
    answers: NDArray[np.float64], percent: int, seed: int, *, by_class: bool
) -> tuple[Indices, Indices]:
    """Training and test rows, each shuffled. Rows whose answer is NaN are in neither.

    Rows are lined up by their answers, and then by their place in the file, and each few in that
    line give up their share at random. So a small test set still covers the whole table.
    """
    random, rows = np.random.RandomState(seed), np.flatnonzero(~np.isnan(answers))
    count = len(rows)
    if count < _FEWEST_TO_HOLD_BACK:
        return rows, rows[:0]
    rows = rows[np.argsort(answers[rows], kind="stable")]
    classes = answers[rows] if by_class else np.zeros(count)
    _, firsts, ranks, sizes = np.unique(classes, True, True, True)

    # Neighbours trade places, but never across two classes.
    strata = np.arange(count) // _STRATUM + ranks
    rows = rows[np.argsort(strata + random.uniform(size=count))]

    # Each row owes the test a share of itself, and the one that completes a whole row pays.
    hundredths_owed = np.arange(count + 1) * (100 - percent) + random.randint(100)
    is_test = np.diff(hundredths_owed // 100) > 0
    is_untrained = np.add.reduceat(is_test, firsts) == sizes
    is_test[firsts[is_untrained]] = False
    return random.permutation(rows[~is_test]), random.permutation(rows[is_test])
