"""Answering each row from the rows most like it: a quick sign of whether a pattern is there."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_ROWS = 600


def neighbour_skill(inputs: NDArray[Any], targets: NDArray[Any]) -> float:
    """R² of answering each row with the mean target of its three nearest other rows.

    It is near 1 where the inputs decide the targets, and below 0 for noise. Both arrays are
    (rows, columns), with inputs on like scales and classes as columns of 0 and 1.
    """
    step = 1 + len(inputs) // MOST_ROWS
    inputs, targets = (np.asarray(each[::step], np.float64) for each in (inputs, targets))
    # A row's own copy would give its answer away.
    _, firsts = np.unique(inputs, return_index=True, axis=0)
    inputs, targets = inputs[firsts], targets[firsts]
    variance = targets.var(axis=0).sum()
    if len(inputs) < 5 or variance == 0:
        return 0.0
    distances = np.square(inputs).sum(axis=1) - 2 * inputs @ inputs.T
    np.fill_diagonal(distances, np.inf)
    answers = targets[np.argpartition(distances, 3, axis=1)[:, :3]].mean(axis=1)
    return float(1 - np.square(answers - targets).sum(axis=1).mean() / variance)
