import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from playground import Network
from playground.nn import reference
from playground.nn.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from tests.support import oracle
from tests.support.examples import parameters

HEADS = [
    ("sigmoid", 1, "cross-entropy"),
    ("sigmoid", 3, "cross-entropy"),
    ("softmax", 11, "cross-entropy"),
    ("sigmoid", 3, "squared"),
    ("softmax", 11, "squared"),
    ("linear", 2, "squared"),
    ("tanh", 1, "squared"),
]


def problem(inputs, hidden, activation, head, rows, seed=0):
    output, outputs, loss = head
    task = "regression" if output == "linear" else "classification"
    net = Network(inputs, outputs, hidden, activation, seed, task=task, loss=loss, output=output)
    random = np.random.default_rng(seed)
    for biases in net.biases:
        biases[:] = random.uniform(-0.5, 0.5, len(biases))
    x = random.normal(size=(rows, inputs)).astype(np.float32)
    if output == "softmax":
        return net, x, np.eye(outputs)[np.arange(rows) % outputs]
    return net, x, random.choice([-1.0 if output == "tanh" else 0.0, 1.0], (rows, outputs))


def check_one_update(net, x, y, activation, head):
    weights = [each.astype(float) for each in net.weights]
    biases = [each.astype(float) for each in net.biases]
    expected = oracle.finite_differences(
        lambda: oracle.loss(oracle.output_sums(weights, biases, activation, x), y, *head[::2]),
        weights + biases,
    )
    before = parameters(net)
    (loss,) = net.train(x, y, 1, learning_rate=1, batch_size="full")

    flat = np.concatenate([each.ravel() for each in expected])
    np.testing.assert_allclose(before - parameters(net), flat, atol=2e-6, rtol=1e-4)
    sums = oracle.output_sums(net.weights, net.biases, activation, x)
    assert loss == pytest.approx(oracle.loss(sums, y, *head[::2]), rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("head", HEADS, ids=str)
@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
def test_an_update_follows_finite_differences(activation, head):
    check_one_update(*problem(3, [9, 17], activation, head, rows=70), activation, head)


def test_each_layer_can_have_its_own_activation():
    names = ["sine", "elu", "swish"]
    check_one_update(*problem(3, [5, 9, 4], names, HEADS[0], rows=20), names, HEADS[0])


@given(
    inputs=st.integers(1, 18),
    hidden=st.lists(st.integers(1, 26), max_size=3),
    head=st.sampled_from(HEADS),
    rows=st.sampled_from([1, 2, 3, 5, 63, 64, 65, 130]),
)
def test_every_shape_has_the_right_gradient(inputs, hidden, head, rows):
    check_one_update(*problem(inputs, hidden, "sigmoid", head, rows), "sigmoid", head)


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
@pytest.mark.parametrize("head", [*HEADS[:3], HEADS[5]], ids=str)
@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "relu", "linear"])
def test_twenty_updates_match_scikit_learn(activation, head, optimizer):
    net, x, y = problem(4, [6, 5], activation, head, rows=33)
    peer = (MLPRegressor if head[0] == "linear" else MLPClassifier)(
        hidden_layer_sizes=(6, 5),
        activation={"sigmoid": "logistic", "linear": "identity"}.get(activation, activation),
        solver=optimizer,
        learning_rate_init=0.02,
        epsilon=1e-10,
        momentum=0,
        alpha=0,
        batch_size=33,
        max_iter=1,
        warm_start=True,
    )
    labels = y.argmax(axis=1) if head[0] == "softmax" else y.squeeze()
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        peer.fit(x.astype(float), labels)
        peer.coefs_ = [each.astype(float) for each in net.weights]
        peer.intercepts_ = [each.astype(float) for each in net.biases]
        peer.set_params(max_iter=20, n_iter_no_change=99).fit(x.astype(float), labels)

    net.train(x, y, 20, learning_rate=0.02, batch_size=33, optimizer=optimizer)
    expected = np.concatenate([each.ravel() for each in peer.coefs_ + peer.intercepts_])
    np.testing.assert_allclose(parameters(net), expected, atol=1e-5 if optimizer == "sgd" else 5e-4)


def test_an_update_worked_by_hand():
    net = Network(2, 1, task="regression")
    net.weights[0][:], net.biases[0][:] = [[1], [2]], 0.5
    # The outputs are 3.5 and 2.5, so the errors are 2.5 and 0.5.
    net.train([[1, 1], [2, 0]], [1, 2], 1, learning_rate=0.1)
    assert parameters(net) == pytest.approx([1 - 0.175, 2 - 0.125, 0.5 - 0.15])


def numpy_activation(name):
    if name == "softmax":
        return lambda z: (oracle.ACTIVATIONS["softmax"](z), None)
    value, derivative = ACTIVATIONS[name].numpy

    def activation(z):
        a = eval(value, {"np": np, "math": math, "z": z})
        return a, eval(derivative, {"np": np, "math": math, "z": z, "a": a})

    return activation


@pytest.mark.parametrize("head", HEADS, ids=str)
@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
def test_the_kernels_follow_the_reference(activation, head):
    net, x, y = problem(3, [9, 5], activation, head, rows=70)
    arrays = [[each.astype(float) for each in kind] for kind in (net.weights, net.biases)]
    layers = list(
        zip(*arrays, map(numpy_activation, [activation, activation, head[0]]), strict=True)
    )
    squared = (
        reference.softmax_squared_error_deltas
        if head[0] == "softmax"
        else reference.squared_error_deltas
    )
    loss = squared if head[2] == "squared" else reference.cross_entropy_deltas
    for rows in 3 * np.split(np.arange(70), [30, 60]):
        reference.descend(layers, x[rows], y[rows], loss, 0.05)
    net.train(x, y, 3, learning_rate=0.05, batch_size=30, shuffle=False)
    expected = np.concatenate([each.ravel() for kind in arrays for each in kind])
    np.testing.assert_allclose(parameters(net), expected, atol=1e-5)
    np.testing.assert_allclose(net.predict(x), reference.forward(layers, x)[0][-1], atol=1e-4)


@pytest.mark.parametrize("head", HEADS[:5] + HEADS[6:], ids=str)
def test_the_kernels_grades_follow_the_decision_rule_even_in_a_tie(head):
    net, x, y = problem(3, [], "tanh", head, rows=64)
    net.biases[0][:], x[::2] = 0, 0
    net.train(x, y, 0, learning_rate=1)
    run, output = net._run, head[0]
    score, task = run.score(), run.dataset.task
    agrees = task.decide(score.outputs, output) == task.decide(y, output)
    assert (score.grades > 0).tolist() == agrees.reshape(64, -1).all(axis=1).tolist()
