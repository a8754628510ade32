"""`Network.train` against four other libraries, all on one core. Needs Linux and Node.js.

python -m tests.benchmarks.training
"""

import os
import tempfile
import warnings
from copy import copy

import numpy as np

from playground import Network
from playground.nn.activations import HIDDEN_ACTIVATIONS
from playground.nn.optimizers import OPTIMIZERS
from tests.benchmarks import peers
from tests.benchmarks.report import Report
from tests.support.examples import builtin

RATE = 0.03


def workloads():
    """Name, rows, hidden layers, batch, optimiser, and the least ratios to ConvNetJS and JAX."""
    xor, cloud = (builtin(name).train for name in ("xor", "xor-cloud"))
    wide = np.random.default_rng(0).normal(size=(1024, 60)).astype(np.float32)
    one = wide, (wide[:, :1] * wide[:, 1:2] > 0).astype(np.float32)
    ten = wide, np.eye(10, dtype=np.float32)[wide[:, :10].argmax(axis=1)]
    return [
        ("xor", xor, [2], 4, "sgd", (20, 1)),
        ("cloud", cloud, [4, 2], 10, "sgd", (20, 2)),
        ("cloud", cloud, [8] * 6, 10, "sgd", (20, 2)),
        ("cloud", cloud, [32, 32], 10, "sgd", (20, 2)),
        ("cloud", cloud, [128, 128], 10, "sgd", (20, 1)),
        ("cloud", cloud, [13, 7], 1, "sgd", (0, 0)),
        ("cloud", cloud, [50, 21, 9], 7, "sgd", (0, 0)),
        ("60 inputs", one, [100, 37], 256, "sgd", (0, 0)),
        ("60 inputs, 10 outputs", ten, [33], 1, "adam", None),
        ("60 inputs, 10 outputs", ten, [75, 19], 7, "adam", None),
        ("60 inputs, 10 outputs", ten, [127, 127, 127], 256, "adam", None),
    ]


def ours(inputs, targets, hidden, batch, rate=RATE, **tuning):
    """Like the peers, it is given its rows before the clock starts."""
    start = Network(inputs.shape[1], targets.shape[1], hidden)
    start.train(inputs, targets, 1, learning_rate=rate, batch_size=batch, **tuning)

    def train(epochs):
        copy(start).train(epochs=epochs, progress=False)

    with warnings.catch_warnings(action="ignore"):
        return peers.epochs_per_second(train)


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        peers.install_convnetjs(folder)
        for data, rows, hidden, batch, optimizer, targets in workloads():
            work = *rows, hidden, batch, RATE if optimizer == "sgd" else 0.001
            speed = ours(*work, optimizer=optimizer)
            print(f"\n{data}, {hidden}, batch {batch}, {optimizer}: {speed:,.0f} epochs/s")
            others = [
                ("PyTorch", peers.pytorch(*work, optimizer), 1),
                ("scikit-learn", peers.scikit_learn(*work, optimizer), 1),
            ]
            if targets:
                others.append(("ConvNetJS", peers.convnetjs(folder, *work), targets[0]))
                others.append(("JAX", peers.jax_jit(*work), targets[1]))
            for name, theirs, target in others:
                report.at_least(f"ratio to {name} ({theirs:,.0f})", speed / theirs, target)
    rows = workloads()[1][1]
    variants = [{"activation": name} for name in HIDDEN_ACTIVATIONS] + [
        {"optimizer": name} for name in OPTIMIZERS
    ]
    variants += [{"l1": 1e-4}, {"l2": 1e-4}, {"dropout": 0.2}]
    print()
    for hidden in [4, 2], [8] * 6, [32, 32], [128, 128]:
        plain = ours(*rows, hidden, 10, 0.003)
        costs = {
            str(*each.items()): plain / ours(*rows, hidden, 10, 0.003, **each) for each in variants
        }
        slowest = max(costs, key=costs.get)
        report.at_most(f"{hidden} against tanh and SGD: {slowest}", costs[slowest], 2)
    report.finish()


if __name__ == "__main__":
    main()
