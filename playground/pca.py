"""Principal component analysis: the directions in which some points vary the most."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def principal_axes(offsets: NDArray[Any], count: int = 2) -> tuple[NDArray[np.float64], float]:
    """Return the axes (count, dimensions), and the fraction of the variance that they explain.

    `offsets` has a row for each point, measured from their centre. If the points span fewer than
    `count` dimensions, the axes that are left over are zero.
    """
    points = offsets.astype(np.float64)
    rows, dimensions = points.shape
    is_wide = dimensions > rows  # Either product gives the axes, and the smaller one is quicker.
    variances, vectors = np.linalg.eigh(points @ points.T if is_wide else points.T @ points)
    best = np.flatnonzero(variances > 1e-12 * variances.max(initial=0))[::-1][:count]
    found = vectors[:, best].T
    if is_wide:
        found = found @ points / np.sqrt(variances[best, None])
    axes = np.zeros((count, dimensions))
    axes[: len(best)] = found
    # An axis could point either way. A fixed choice keeps a picture from flipping between frames.
    axes[axes @ np.linspace(1, 2, dimensions) < 0] *= -1
    return axes, float(variances[best].sum() / variances.sum()) if len(best) else 1.0
