"""Two quick signs of whether some inputs foretell a target, which need no training.

Each is an R² from answering every row by the other rows alone: near 1 where the inputs decide the
targets, and 0 or less for noise. Both arrays are (rows, columns), with inputs on like scales, and
classes as columns of 0 and 1.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.data.scaling import Reals

MOST_ROWS = 600

_FEWEST_ROWS = 5


def _sample(inputs: NDArray[Any], targets: NDArray[Any]) -> tuple[Reals, Reals]:
    """Centred, and without copies, since a row's own copy would give its answer away."""
    step = 1 + len(inputs) // MOST_ROWS
    inputs, firsts = np.unique(inputs[::step].astype(np.float64), return_index=True, axis=0)
    targets = targets[::step][firsts].astype(np.float64)
    return inputs - inputs.mean(axis=0), targets - targets.mean(axis=0)


def _r_squared(residuals: Reals, targets: Reals) -> float:
    return (
        float(1 - np.square(residuals).sum() / np.square(targets).sum()) if targets.any() else 0.0
    )


def neighbour_skill(inputs: NDArray[Any], targets: NDArray[Any]) -> float:
    """Of the mean target of each row's three nearest neighbours."""
    inputs, targets = _sample(inputs, targets)
    if len(inputs) < _FEWEST_ROWS:
        return 0.0
    distances = np.square(inputs).sum(axis=1) - 2 * inputs @ inputs.T
    np.fill_diagonal(distances, np.inf)
    answers = targets[np.argpartition(distances, 3, axis=1)[:, :3]].mean(axis=1)
    return _r_squared(answers - targets, targets)


def linear_skill(inputs: NDArray[Any], targets: NDArray[Any]) -> float:
    """Of ridge regression, whose leave-one-out errors all come from one inverse."""
    inputs, targets = _sample(inputs, targets)
    if len(inputs) < _FEWEST_ROWS:
        return 0.0
    inverse = np.linalg.inv(inputs @ inputs.T + 100 + 3 * np.eye(len(inputs)))
    return _r_squared(inverse @ targets / inverse.diagonal()[:, None], targets)
