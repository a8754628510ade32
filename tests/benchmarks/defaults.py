"""The default settings beside scikit-learn's MLP, on tables that they were not tuned on.

python -m tests.benchmarks.defaults [FILE[:TARGET] ...]

With files, those are measured in place of the made-up families.
"""

import logging
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_limits

from playground import InputError, Network
from playground.data.tasks import REGRESSION
from tests.benchmarks import families
from tests.benchmarks.report import Report
from tests.support.tables import write

SEEDS = range(5)
LAYOUTS = "last", "first", "one-hot"


def peer_scores(dataset, seed):
    """Adam's and L-BFGS's, with 100 units, on the very rows and scales that we use."""
    (X, y), (X_test, y_test) = (
        (inputs.astype(float), targets[:, 0] if targets.shape[1] == 1 else targets.argmax(axis=1))
        for inputs, targets in (dataset.train, dataset.test)
    )
    peer = MLPRegressor if dataset.task is REGRESSION else MLPClassifier
    with warnings.catch_warnings(action="ignore"):
        fitted = [peer(solver=each, random_state=seed).fit(X, y) for each in ("adam", "lbfgs")]
    return [each.score(X_test, y_test) for each in fitted]


def trained(path, seed, target=None):
    """The network, and the seconds that reading, choosing and training took."""
    start = time.perf_counter()
    net = Network.from_table(path, target, seed=seed)
    net.train()
    return net, time.perf_counter() - start


def compare(report, name, path, target=None, seeds=SEEDS):
    runs = [trained(path, seed, target) for seed in seeds]
    reports, slowest = [net.report() for net, _ in runs], max(seconds for _, seconds in runs)
    if reports[0]["test_score"] is None:
        print(f"     {name}: no test rows; training score {reports[0]['train_score']:.3f}")
        return
    ours = np.mean([each["test_score"] for each in reports])
    peers = [
        peer_scores(net._run.dataset, seed) for (net, _), seed in zip(runs, seeds, strict=True)
    ]
    label = f"{name}: {ours:.3f} in {slowest:.1f} s, against the peer "
    report.at_least(label, 100 * (ours - np.mean(peers, axis=0).max()), -3, " points")
    if reports[0]["rows"] <= 5000 and slowest >= 3:
        report.at_most(f"{name}: time", slowest, 3, " s")


def table_of(folder, family, rows, layout, *, is_shuffled=False):
    """A file, and the --target that it needs: none, unless the reader asks."""
    random = np.random.RandomState(rows)
    inputs, target = family(random, rows)
    target = random.permutation(target) if is_shuffled else target
    table = families.as_matrix(inputs, target, random, layout)
    path, width = write(Path(folder), table), inputs.shape[1]
    is_first = layout == "first" and target.dtype.kind != "f"
    wanted = [1] if is_first else list(range(width + 1, len(table[0]) + 1))
    try:
        features = Network.from_table(path, hidden=[], l2=0, balance=0).report()["features"]
    except InputError:
        return path, wanted, "asked"
    is_right = not {f"column {each}" for each in wanted} & set(features)
    return path, wanted, "right" if is_right else "wrong"


def made_up(report, folder):
    readings, above_chance = [], []
    for at, family in enumerate(families.HELD_OUT):
        for step, rows in enumerate((7, 120, 900, 5000, 20_000)):
            layout = LAYOUTS[(at + step) % 3]
            path, target, reading = table_of(folder, family, rows, layout)
            readings.append(reading)
            name = f"{family.__name__}, {rows:,} rows, {layout}, target {reading}"
            compare(report, name, path, target, SEEDS[: 1 if rows > 5000 else None])
        path, target, _ = table_of(folder, family, 900, LAYOUTS[at % 3], is_shuffled=True)
        results = [trained(path, seed, target)[0].report() for seed in SEEDS]
        above_chance.append(np.mean([it["test_score"] - it["baseline_score"] for it in results]))
    print(f"     the target was asked for in {readings.count('asked')} of {len(readings)} tables")
    report.at_most("wrong targets", readings.count("wrong"), 0)
    report.at_most(
        "random labels: best score less the baseline", 100 * max(above_chance), 2, " points"
    )


def main():
    report = Report()
    logging.disable()
    Network(1, 1).train([0], [0], 1)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for path, _, target in (each.partition(":") for each in sys.argv[1:]):
            compare(report, Path(path).name, path, target or None)
        if not sys.argv[1:]:
            made_up(report, folder)
    report.finish()


if __name__ == "__main__":
    main()
