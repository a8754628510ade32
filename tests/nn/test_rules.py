"""Update rules, against the loops that tutorials write."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import Perceptron

from playground import Network
from playground.nn.activations import HIDDEN_ACTIVATIONS
from tests.support.examples import XOR_X, XOR_Y, parameters

TUTORIAL = {"loss": "squared", "gradients": "sum", "shuffle": False}


def test_the_one_neuron_tutorial_number_for_number():
    x, y = np.array([[0, 1, 1], [1, 1, 0], [1, 0, 0]]), np.array([[0], [1], [1]])
    net = Network(3, 1, init="-1..1", biases=False, learning_rate=1, **TUTORIAL)
    weights = net.weights[0].astype(float)
    for _ in range(2000):
        output = expit(x @ weights)
        weights += x.T @ ((y - output) * output * (1 - output))
    net.train(x, y, 2000)
    np.testing.assert_allclose(net.weights[0], weights, atol=1e-4)
    assert net.predict([0, 0, 0]) == 0.5


@pytest.mark.parametrize("batch", [1, 4])
def test_the_classic_2_2_1_number_for_number(batch):
    x, y = 0.1 + 0.8 * XOR_X, 0.1 + 0.8 * XOR_Y[:, None]
    net = Network(2, 1, [2], "sigmoid", init="0..1", start_bias="random", **TUTORIAL)
    w1, w2, b1, b2 = (each.astype(float) for each in net.weights + net.biases)
    for start in list(range(0, 4, batch)) * 500:
        inputs, targets = x[start : start + batch], y[start : start + batch]
        hidden = expit(inputs @ w1 + b1)
        output = expit(hidden @ w2 + b2)
        late = (targets - output) * output * (1 - output)
        early = late @ w2.T * hidden * (1 - hidden)
        w2, b2 = w2 + 0.5 * hidden.T @ late, b2 + 0.5 * late.sum(axis=0)
        w1, b1 = w1 + 0.5 * inputs.T @ early, b1 + 0.5 * early.sum(axis=0)
    net.train(x, y, 500, batch_size=batch)
    expected = np.concatenate([each.ravel() for each in (w1, w2, b1, b2)])
    np.testing.assert_allclose(parameters(net), expected, atol=1e-4)


def test_penalties_move_weights_but_no_bias_and_l1_stops_at_zero():
    def after(**penalty):
        net = Network(3, 1, task="regression")
        net.weights[0], net.biases[0] = [[1], [-0.5], [0.02]], 3
        net.train([[0, 0, 0]], [3], 1, learning_rate=0.1, **penalty)
        return parameters(net)

    assert after(l2=0.5) == pytest.approx([0.95, -0.475, 0.019, 3])
    assert after(l1=0.5) == pytest.approx([0.95, -0.45, 0, 3])


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
def test_l1_finds_the_lasso_solution(optimizer):
    from sklearn.linear_model import Lasso

    x = np.random.default_rng(0).normal(size=(200, 5))
    y = x @ [2, -1, 0.05, 0, 0]
    net = Network(5, 1, task="regression", l1=0.1, optimizer=optimizer, batch_size="full")
    net.train(x, y, 3000, learning_rate=0.01)
    expected = Lasso(0.1).fit(x, y).coef_
    np.testing.assert_allclose(net.weights[0][:, 0], expected, atol=5e-3)
    assert net.weights[0][2:, 0].tolist() == [0, 0, 0]


def test_dropout_silences_its_share_scales_the_rest_and_spares_predictions():
    net = Network(1, 1, [128], "linear", task="regression", dropout=0.25, biases=False)
    masks = []
    for _ in range(100):
        net.weights[0], net.weights[1] = 1, 0
        net.train([1], [1], 1, learning_rate=1)
        masks.append(net.weights[1][:, 0].copy())  # Each is the output that its unit gave.
    assert np.unique(masks) == pytest.approx([0, 4 / 3])
    assert np.mean(masks) == pytest.approx(1, abs=0.02)
    assert len(np.unique(masks, axis=0)) == 100
    net.weights[0], net.weights[1] = 1, 1
    assert net.predict([1]) == 128


def test_a_dropped_unit_learns_nothing_from_that_row():
    net = Network(1, 1, [64], "linear", task="regression", dropout=0.5)
    before = [each.copy() for each in net.weights]
    net.train([1], [5], 1)
    moved_in, moved_out = (
        (now != then).ravel() for now, then in zip(net.weights, before, strict=True)
    )
    assert moved_in.tolist() == moved_out.tolist()
    assert 16 < moved_in.sum() < 48


def test_without_biases_none_appears_through_training_or_reshaping():
    net = Network(2, 1, [6], optimizer="adam")
    net.train(XOR_X, XOR_Y, 50)
    net.set(biases=False)
    for change in (
        (net.add_layer, 3),
        (net.resize_layer, 0, 9),
        (net.resize_layer, 0, 2),
        (net.remove_layer, 1),
    ):
        change[0](*change[1:])
        net.train(XOR_X, XOR_Y, 5)
        assert not np.concatenate(net.biases).any()


@pytest.mark.parametrize(
    ("init", "activation", "low", "high"),
    [
        ("auto", "tanh", -0.1732, 0.1732),
        ("auto", "relu", -0.2449, 0.2449),
        ("glorot", "relu", -0.1732, 0.1732),
        ("he", "tanh", -0.2449, 0.2449),
        ("-1..1", "tanh", -1, 1),
        ("0..1", "tanh", 0, 1),
        ("-0.5..0.5", "tanh", -0.5, 0.5),
        ("zeros", "tanh", 0, 0),
    ],
)
def test_starting_weights_fill_their_range(init, activation, low, high):
    weights = Network(100, 1, [100], activation, init=init).weights[0]
    assert (weights.min(), weights.max()) == pytest.approx((low, high), abs=2e-3)


@pytest.mark.parametrize("activation", [name for name in HIDDEN_ACTIVATIONS if name != "linear"])
def test_an_inserted_layer_of_any_activation_keeps_xor(activation):
    net = Network(2, 1, [8], activation, optimizer="adam", learning_rate=0.03)
    net.train(XOR_X, XOR_Y, 600)
    for position in 0, 2:
        net.add_layer(8, position)
        assert net.classify(XOR_X).tolist() == XOR_Y.tolist()


def test_a_tanh_output_takes_and_gives_labels_of_minus_one_and_one():
    net = Network(2, 1, [4], output="tanh", learning_rate=0.1)
    net.train(XOR_X, 2 * XOR_Y - 1)
    assert net.classify(XOR_X).tolist() == [-1, 1, 1, -1]


def test_a_step_output_learns_as_scikit_learns_perceptron_does():
    x = np.random.RandomState(0).normal(size=(40, 3))
    y = (x @ [1, -2, 0.5] > 0.3).astype(int)
    y[0] = 1  # At a sum of exactly 0, theirs always counts a mistake.
    theirs = Perceptron(eta0=0.25, shuffle=False, max_iter=4, tol=None).fit(x, y)
    net = Network(3, 1, init="zeros", output="step", batch_size=1, shuffle=False)
    net.train(x, y, epochs=4, learning_rate=0.25)
    np.testing.assert_allclose(net.weights[0][:, 0], theirs.coef_[0], atol=1e-5)
    np.testing.assert_allclose(net.biases[0], theirs.intercept_, atol=1e-5)
    np.testing.assert_array_equal(net.predict(x).ravel(), theirs.predict(x))


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_fixed_biases_stay_as_they_are_even_when_the_rows_are_scaled(optimizer):
    x = np.random.RandomState(0).normal(500, 100, size=(40, 2))
    net = Network(
        2, 1, [3], task="regression", start_bias=0.25, biases="fixed", optimizer=optimizer
    )
    before = net.weights[0].copy()
    net.train(x, x[:, 0] * 3, epochs=20)
    assert not np.allclose(net.weights[0], before)
    assert np.concatenate(net.biases).tolist() == pytest.approx([0.25] * 4)
    net.add_layer(3)
    net.resize_layer(0, 2)
    net.remove_layer(1)
    assert np.concatenate(net.biases).tolist() == pytest.approx([0.25] * 3)
