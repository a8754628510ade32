"""Made-up families of tables, on which the default settings are tuned and then measured.

Each family returns inputs and a target. `as_table` lays them out in one of the usual ways.
"""

import numpy as np
from sklearn import datasets


def _mixed(random, rows, columns, hidden):
    inputs = random.normal(size=(rows, columns))
    return inputs, np.tanh(inputs @ random.normal(size=(columns, hidden)) * 1.5 / np.sqrt(columns))


def clusters(random, rows):
    return datasets.make_classification(rows, 12, n_informative=5, n_classes=3, random_state=random)


def moons(random, rows):
    return datasets.make_moons(rows, noise=0.2, random_state=random)


def rare(random, rows):
    inputs = random.normal(size=(rows, 6))
    risk = inputs[:, 0] * inputs[:, 1] + inputs[:, 2] + random.normal(0, 0.5, rows)
    return inputs, (risk > np.quantile(risk, 0.96)).astype(int)


def linear(random, rows):
    return datasets.make_regression(rows, 20, n_informative=6, noise=30, random_state=random)


def friedman(random, rows):
    return datasets.make_friedman1(rows, noise=0.5, random_state=random)


def ripple(random, rows):
    inputs = random.uniform(-2, 2, (rows, 2))
    return inputs, np.sin(2 * inputs[:, 0]) * np.cos(inputs[:, 1])


def teacher(random, rows):
    inputs, hidden = _mixed(random, rows, 30, 8)
    return inputs, (hidden @ random.normal(size=(8, 5))).argmax(axis=1)


def rings(random, rows):
    return datasets.make_gaussian_quantiles(n_samples=rows, n_features=4, random_state=random)


def checkers(random, rows):
    inputs = random.uniform(0, 3, (rows, 2))
    return inputs, np.floor(inputs).sum(axis=1).astype(int) % 2


def blobs(random, rows):
    return datasets.make_blobs(rows, 8, centers=10, cluster_std=4, random_state=random)


def rare_of_three(random, rows):
    shape = {"n_informative": 4, "n_classes": 3, "n_clusters_per_class": 1}
    return datasets.make_classification(rows, 8, weights=[0.8, 0.16], random_state=random, **shape)


def wide(random, rows):
    inputs, hidden = _mixed(random, rows, 150, 3)
    return inputs, (hidden.sum(axis=1) > 0).astype(int)


def product(random, rows):
    inputs = random.uniform(1, 10, (rows, 3))
    return inputs, inputs[:, 0] * inputs[:, 1] / inputs[:, 2]


def prices(random, rows):
    inputs = random.lognormal(0, 0.5, (rows, 6))
    return inputs, inputs[:, :3].prod(axis=1) ** 0.7 * random.lognormal(0, 0.15, rows)


def bump(random, rows):
    inputs = random.uniform(-5, 5, (rows, 1))
    return inputs, np.sinc(inputs[:, 0] / 1.5) + random.normal(0, 0.03, rows)


def smooth(random, rows):
    inputs, hidden = _mixed(random, rows, 15, 6)
    return inputs, hidden @ random.normal(size=6) + random.normal(0, 0.2, rows)


TUNED_ON = clusters, moons, rare, linear, friedman, ripple, teacher
HELD_OUT = rings, checkers, blobs, rare_of_three, wide, product, prices, bump, smooth


def as_matrix(inputs, target, random, layout):
    """Rows with no header, and each column on its own scale, from 0.001 to a million."""
    scales = 10.0 ** random.randint(-3, 7, inputs.shape[1])
    inputs = (inputs + random.uniform(-3, 3, inputs.shape[1])) * scales
    if target.dtype.kind == "f":
        return np.column_stack([inputs, target * 10.0 ** random.randint(-3, 7)]).tolist()
    answers = (
        np.eye(target.max() + 1, dtype=int)[target] if layout == "one-hot" else target[:, None]
    )
    pairs = zip(inputs.tolist(), answers.tolist(), strict=True)
    return [answer + row if layout == "first" else row + answer for row, answer in pairs]
