"""The estimators against scikit-learn's, and the time that each bridge to Python takes.

python -m tests.benchmarks.bridges
"""

import tempfile
import time
import warnings
import webbrowser
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from playground import Network
from playground.estimators import NetworkClassifier, NetworkRegressor
from tests.benchmarks.report import Report
from tests.support.client import Client


def timed(work, tries=3):
    """The least time, and the result."""
    times = []
    for _ in range(tries):
        start, result = time.perf_counter(), work()
        times.append(time.perf_counter() - start)
    return min(times), result


def problems():
    for name in "iris", "wine", "breast_cancer", "diabetes":
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True), name == "diabetes"
    yield "moons", *datasets.make_moons(500, noise=0.2, random_state=1), False
    wide = datasets.make_classification(10_000, 40, n_informative=15, n_classes=5, random_state=1)
    yield "10,000 rows", *wide, False
    yield "Friedman 1", *datasets.make_friedman1(3000, noise=0.5, random_state=1), True
    yield "Friedman 3", *datasets.make_friedman3(400, noise=0.05, random_state=1), True


def estimators(report):
    digits = datasets.load_digits(return_X_y=True)
    (ours, score), (theirs, usual) = (
        timed(partial(cross_val_score, each, *digits))
        for each in (NetworkClassifier(), MLPClassifier(random_state=0))
    )
    report.at_most(f"digits, share of MLPClassifier's {theirs:.1f} s", 100 * ours / theirs, 20, "%")
    report.at_least("digits, accuracy", 100 * score.mean(), round(100 * usual.mean(), 1), "%")
    for name, X, y, is_regression in problems():
        peer = make_pipeline(
            StandardScaler(), (MLPRegressor if is_regression else MLPClassifier)(random_state=0)
        )
        if is_regression:
            peer = TransformedTargetRegressor(peer, transformer=StandardScaler())
        (ours, score), (theirs, usual) = (
            timed(partial(cross_val_score, each, X, y), tries=1)
            for each in ((NetworkRegressor if is_regression else NetworkClassifier)(), peer)
        )
        lead = 100 * (score.mean() - usual.mean())
        report.at_least(f"{name}, in {ours / theirs:.0%} of the time: points ahead", lead, -2)


def bridges(report, sizes, path):
    layers = [
        each for pair in pairwise(sizes) for each in (torch.nn.Linear(*pair), torch.nn.GELU())
    ]
    module = torch.nn.Sequential(*layers[:-1])
    X = np.random.default_rng(0).normal(size=(2000, sizes[0])).astype(np.float32)
    y, net = X[:, : sizes[-1]].argmax(axis=1), Network.from_model(module, task="classification")
    net.export(path)
    peer, _ = timed(lambda: onnxruntime.InferenceSession(path).run(None, {"input": X}))
    print(f"\n{sizes}: onnxruntime opens it and answers 2,000 rows in {1000 * peer:.0f} ms")

    def watch():
        with net.watch(block=False) as page, Client(page.url) as client:
            client.command("open", address="")

    net.train(X, y, 1)
    for name, work in {
        "from_model, PyTorch": lambda: Network.from_model(module),
        "from_model, ONNX, and 2,000 rows": lambda: Network.from_model(path).predict(X),
        "to_torch": net.to_torch,
        "transform, 2,000 rows": lambda: net.transform(X, 0),
        "watch, to its first frame, and close": watch,
    }.items():
        seconds, _ = timed(work)
        report.at_most(f"{name} ({seconds / peer:.1f} times that)", 1000 * seconds, 1000, " ms")
    epochs = max(3, 3_000_000 // sum(a * b + 200 for a, b in pairwise(sizes)) // 10)
    plain, _ = timed(partial(net.train, epochs=epochs))
    called, _ = timed(partial(net.train, epochs=epochs, callback=id))
    report.at_most("training with a callback, against none", called / plain, 2)
    with net.watch(block=False) as page, Client(page.url) as client:
        client.command("open", address="")
        watched, _ = timed(partial(net.train, epochs=epochs))
    report.at_most("training while watched, against not", watched / plain, 2)


def main():
    report, webbrowser.open = Report(), id
    warnings.simplefilter("ignore")
    estimators(report)
    with tempfile.TemporaryDirectory() as folder:
        for sizes in (7, 13, 3), (784, 700, 300, 10):
            bridges(report, sizes, Path(folder, "net.onnx"))
    report.finish()


if __name__ == "__main__":
    main()
