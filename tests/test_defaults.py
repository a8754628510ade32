"""With no settings, tables and arrays are learned; and what goes wrong is named."""

import json
import pickle
import warnings
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, metrics

from playground import LearningWarning, Network
from playground.analysis.tuning import tuned
from tests.support.tables import columns_csv, prepared

RANDOM = np.random.RandomState(5)
XS = np.linspace(0, 11, 240).round(3)
NOISE = pd.DataFrame(RANDOM.normal(size=(400, 6)), columns=list("abcdef"))
IRIS = datasets.load_iris(return_X_y=True)
PRODUCTS = np.array([(a, b) for a in range(1, 11) for b in range(1, 11)])
HOUSES = np.column_stack([RANDOM.uniform(40, 300, 200), RANDOM.randint(1950, 2020, 200)])
PRICES = HOUSES @ [2500, 900] - 1.7e6


def report_of(columns, epochs=None, **options):
    net = Network.from_table(columns, **options)
    net.train(epochs=epochs)
    return net.report()


def test_a_straight_line_is_followed_far_beyond_its_rows():
    xs = np.array([-20, -9, 1, 4, 16, 23, 37])
    net = Network.from_table({"x": xs, "y": 4 * xs - 15}, hidden=[])
    net.train()
    assert net.predict([100])[0, 0] == pytest.approx(385, abs=1)


@pytest.mark.parametrize(
    "columns",
    [
        {"x": XS, "y": np.cos(1.2 * XS)},
        {"n": range(1, 51), "noise": NOISE["a"][:50], "cube": np.arange(1, 51) ** 3},
        {
            "month": pd.date_range("2019-01", periods=60, freq="MS").strftime("%Y-%m"),
            "sales": np.arange(60) + 20 * np.sin(np.arange(60) * np.pi / 6),
        },
    ],
    ids=["a wave", "a count", "months"],
)
def test_a_smooth_table_is_learned(columns):
    report = report_of(columns)
    assert report["test_score"] > 0.98
    assert report["diagnosis"] is None


def test_most_cases_of_a_rare_class_are_found_and_each_class_is_scored():
    inputs = RANDOM.normal(size=(4000, 3))
    risk = inputs[:, 0] + inputs[:, 1] + RANDOM.normal(0, 0.6, 4000)
    frame = pd.DataFrame(inputs, columns=list("abc")).assign(fraud=risk > np.quantile(risk, 0.988))
    net = Network.from_table(frame, split=100)
    net.train()
    report, answers = net.report(), net.classify(frame)
    assert answers.dtype == bool
    assert report["recall"]["True"] > 0.6
    assert "extra weight for rare classes" in report["chosen"]
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        frame["fraud"], answers, average=None
    )
    assert list(report["recall"].values()) == pytest.approx(recall)
    assert list(report["precision"].values()) == pytest.approx(precision)
    assert report["train_loss"] == pytest.approx(
        metrics.log_loss(frame["fraud"], net.predict(frame)), 1e-4
    )
    assert report["parameters"] == sum(each.size for each in net.weights + net.biases)


def test_a_table_too_small_for_a_test_is_fitted():
    bits = np.arange(16)[:, None] >> np.arange(4) & 1
    report = report_of(dict(zip("abcd", bits.T, strict=True)) | {"y": bits.sum(axis=1) % 2})
    assert (report["train_score"], report["test_score"], report["diagnosis"]) == (1, None, None)


def test_what_the_person_sets_wins():
    net = Network.from_table({"x": XS, "y": np.sin(XS)}, hidden=[3], l2=0.5, learning_rate=0.2)
    assert (net.layer_sizes, net.settings["l2"], net.settings["learning_rate"]) == (
        (1, 3, 1),
        0.5,
        0.2,
    )
    assert "L2" not in net.report()["chosen"]


def test_the_test_rows_have_no_say_in_the_settings():
    dataset = prepared(columns_csv(x=XS, y=np.sin(XS)))
    expected = tuned(dataset, {"hidden": (4,)}).encoding.origin.suggested
    for each in dataset.test:
        each[:] = np.nan
    assert tuned(dataset, {"hidden": (4,)}).encoding.origin.suggested == expected


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"x": XS, "y": np.sin(3 * XS)}, {"hidden": [3]}, "too small"),
        ({"x": XS, "y": np.sin(XS)}, {"hidden": [32, 32], "l2": 1}, "penalty is too strong"),
        ({"x": XS, "y": np.sin(XS)}, {"epochs": 5}, "not finished learning"),
        ({"x": XS, "y": np.sin(XS)}, {"learning_rate": 1e-6, "hidden": [32, 32]}, "too low"),
        (
            NOISE[["a", "b"]].assign(label=np.where(np.arange(400) % 25, "usual", "odd")),
            {},
            "never answers 'odd'",
        ),
        (NOISE[:90], {"hidden": [64], "l2": 0, "epochs": 1500}, "It is overfitting"),
        (NOISE, {}, "inputs may say nothing"),
        (pd.concat([NOISE[:80]] * 4), {}, "overfitting"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
@pytest.mark.slow
def test_a_poor_result_is_diagnosed(columns, options, words):
    assert words in report_of(columns, **options)["diagnosis"]


def test_the_command_gives_the_diagnosis_and_takes_several_targets(run):
    NOISE.assign(up=NOISE.a + NOISE.b, down=NOISE.a - NOISE.b).to_csv("t.csv", index=False)
    report = json.loads(run("train t.csv --target up --target down --json --out t.nnp"))
    assert (report["target"], report["layer_sizes"][-1]) == (["up", "down"], 2)
    assert report["test_score"] > 0.98
    assert run("predict t.nnp t.csv").splitlines()[0].endswith("predicted up,predicted down")
    assert "Diagnosis It does no better than a constant" in run("train t.csv --target f --layers 4")


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine, datasets.load_digits])
def test_unscaled_classes_are_learned(load):
    X, y = load(return_X_y=True)
    net = Network(X.shape[1], y.max() + 1, [16])
    net.train(X, y, 200)
    assert np.mean(net.classify(X) == y) > 0.95


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (PRODUCTS, PRODUCTS.prod(axis=1)),
        (HOUSES, PRICES),
        (HOUSES * 1e-6, PRICES * 1e-9),
        (HOUSES, np.column_stack([PRICES, HOUSES[:, 1] / 1e5])),
    ],
)
def test_unscaled_amounts_are_learned_and_the_weights_act_on_raw_values(X, y):
    y = y.reshape(len(X), -1)
    net = Network(2, y.shape[1], [10], task="regression")
    first = net.weights[0]
    history, answers = net.train(X, y), net.predict(X)
    assert metrics.r2_score(y, answers, multioutput="raw_values").min() > 0.95
    by_hand = np.tanh(X @ first + net.biases[0]) @ net.weights[1] + net.biases[1]
    assert (np.abs(by_hand - answers) < 1e-3 * y.std(axis=0)).all()
    assert history[-1] == pytest.approx(np.square(answers - y).sum(axis=1).mean() / 2, 1e-2)
    assert net.report()["train_score"] == pytest.approx(
        metrics.r2_score(y, answers, multioutput="variance_weighted"), abs=1e-4
    )


def test_a_scaled_network_can_be_written_to_reshaped_copied_and_trained_in_steps(tmp_path):
    net, at_once = (Network(4, 3, [8]) for _ in range(2))
    net.train(*IRIS, 20)
    net.save(tmp_path / "net.nnp")
    expected = at_once.train(*IRIS, 50)[20:]
    for each in pickle.loads(pickle.dumps(net)), Network.load(tmp_path / "net.nnp"), net:
        np.testing.assert_array_equal(each.train(*IRIS, 30), expected)
    before = net.predict(IRIS[0])
    net.resize_layer(0, 12)
    np.testing.assert_allclose(net.predict(IRIS[0]), before, atol=1e-6)
    net.weights[0][:], net.biases[0][:] = 0.01, 0
    sums = np.tanh(IRIS[0] @ net.weights[0]) @ net.weights[1] + net.biases[1]
    np.testing.assert_allclose(
        net.predict(IRIS[0]), np.exp(sums) / np.exp(sums).sum(axis=1)[:, None], atol=1e-5
    )


def test_without_biases_nothing_is_centred():
    net = Network(2, 1, task="regression", biases=False)
    net.train(HOUSES, HOUSES @ [30, 2])
    assert net.weights[0].ravel() == pytest.approx([30, 2], rel=0.02)
    assert not net.biases[0].any()


@pytest.mark.parametrize("earlier_epochs", [0, 5])
def test_an_explicit_rate_gives_the_textbooks_numbers(earlier_epochs):
    X, y = PRODUCTS, PRODUCTS.sum(axis=1, keepdims=True)
    net = Network(2, 1, task="regression")
    net.train(X, y, earlier_epochs)
    w, b = net.weights[0].astype(float), net.biases[0].astype(float)
    for _ in range(5):
        miss = X @ w + b - y
        w, b = w - 0.01 * X.T @ miss / 100, b - 0.01 * miss.mean()
    net.train(X, y, 5, learning_rate=0.01, batch_size="full")
    np.testing.assert_allclose([*net.weights[0], net.biases[0]], [*w, b], rtol=1e-4)


def test_a_run_that_ends_as_a_constant_warns_of_its_cause():
    wine = datasets.load_wine(return_X_y=True)
    net = Network(13, 3, [16])
    with pytest.warns(LearningWarning, match="constant answer.*inputs are not scaled"):
        net.train(*wine, 100, learning_rate=0.5)
    assert "not scaled" in net.report()["diagnosis"]
    xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    with pytest.warns(LearningWarning, match="no hidden layer"):
        Network(2, 1).train(*xor, learning_rate=0.5)
    with warnings.catch_warnings(action="error"):
        Network(2, 1, [4]).train(*xor, learning_rate=0.5)


def test_a_network_of_arrays_from_each_format_goes_on_as_it_would_have():
    """Each was saved after 5 epochs on the irises, with no learning rate given."""
    first, second = (
        Network.load(Path(__file__).parent / f"fixtures/arrays-{n}.nnp") for n in (1, 2)
    )
    textbook = copy(first).train(*IRIS, 2, learning_rate=0.5, optimizer="sgd")
    np.testing.assert_array_equal(first.train(*IRIS, 2), textbook)
    assert second.train(*IRIS, 2) == pytest.approx([0.280602, 0.251145], rel=1e-3)


@pytest.mark.parametrize("output", ["softmax", "sigmoid"])
def test_class_weights_act_as_copies_of_the_rare_rows_would(output):
    X, y = NOISE.to_numpy()[:8], np.array([0, 0, 0, 0, 0, 0, 1, 1])
    copies = [*range(8), 6, 6, 7, 7]
    options = {
        "outputs": 2 if output == "softmax" else 1,
        "learning_rate": 0.3,
        "batch_size": "full",
    }
    weighted, copied = (
        Network(6, hidden=[3], balance=1, **options),
        Network(6, hidden=[3], **options),
    )
    weighted.train(X, y, 5)
    copied.train(X[copies], y[copies], 5)
    np.testing.assert_allclose(weighted.weights[0], copied.weights[0], atol=1e-6)


def test_a_bias_written_by_hand_does_not_stop_unscaled_arrays_being_learned():
    X, y = datasets.load_wine(return_X_y=True)
    net = Network(13, 3, [16])
    net.biases[1][0] = 0.01
    net.train(X, y, 100)
    assert np.mean(net.classify(X) == y) > 0.95


def test_values_far_from_zero_keep_their_digits():
    steps = np.arange(200)
    net = Network(1, 1, task="regression")
    net.train(1.7e9 + steps, steps, 200)
    np.testing.assert_allclose(net.predict(1.7e9 + steps)[:, 0], steps, atol=1)
