"""`Network.train` against JAX on one core, from the smallest shapes to wide ones. Needs Linux.

python -m tests.benchmarks.wide [TABLE]

TABLE has a digit's label and then its 784 pixels in each row. Without it, digits are left out.
"""

import os
import sys

import numpy as np

from tests.benchmarks import peers
from tests.benchmarks.report import Report
from tests.benchmarks.training import RATE, ours

DENSE = [
    ((2, 2, 1), 4, 4),
    ((2, 5, 3, 1), 330, 11),
    ((42, 20, 10, 1), 480, 32),
    ((13, 100, 50, 1), 300, 25),
    ((64, 32, 10), 1792, 32),
    ((784, 64, 32, 10), 2048, 32),
    ((784, 128, 10), 2048, 128),
    ((30, 128, 128, 1), 4096, 512),
    ((200, 300, 77, 5), 1500, 50),
    ((100, 1024, 512, 10), 1024, 64),
]
"""Layer sizes, rows and batch size."""


def workloads(table):
    """A name, the inputs, the targets, the hidden layers, the batch, and the least ratio."""
    random = np.random.default_rng(0)
    for sizes, rows, batch in DENSE:
        inputs = random.normal(size=(rows, sizes[0])).astype(np.float32)
        classes = np.eye(max(2, sizes[-1]), dtype=np.float32)
        targets = classes[inputs[:, : len(classes)].argmax(axis=1), -sizes[-1] :]
        yield "dense", inputs, targets, sizes[1:-1], batch, 1
    if table:
        digits = random.permutation(np.loadtxt(table, np.float32, delimiter=","))[:2048]
        targets = np.eye(10, dtype=np.float32)[digits[:, 0].astype(int)]
        for hidden, batch in ((64, 32), 32), ((128,), 128):
            yield "digits", digits[:, 1:] / 255, targets, hidden, batch, 2


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    report = Report()
    for name, inputs, targets, hidden, batch, least in workloads([*sys.argv, None][1]):
        work = inputs, targets, list(hidden), batch, RATE
        # They take turns, since a shared machine's speed drifts.
        speed, theirs = np.max([(ours(*work), peers.jax_jit(*work)) for _ in range(2)], axis=0)
        shape = "-".join(map(str, (inputs.shape[1], *hidden, targets.shape[1])))
        report.at_least(
            f"{name} {shape}, batch {batch}: {speed:,.0f} epochs/s", speed / theirs, least
        )
    report.finish()


if __name__ == "__main__":
    main()
