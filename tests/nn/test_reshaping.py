from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground import Network
from playground.experiment.commands import Insert, Remove, Resize
from playground.formats.snapshot import restore, snapshot
from playground.nn.activations import HIDDEN_ACTIVATIONS
from tests.support.examples import XOR_X, XOR_Y, go_on, parameters, play, run_at

EVERYWHERE = np.random.default_rng(0).uniform(-3, 3, (200, 2))


@cache
def _learned(address):
    runs = (play(run_at(f"{address}&stop=learned&seed={seed}"), 5000) for seed in range(30))
    return [snapshot(run) for run in runs if run.status.halt == "goal"]


def learned(address):
    runs = [restore(each) for each in _learned(address)]
    assert len(runs) >= 10
    return runs


def keeps_answers(run, command, least=1.0):
    """Straight after the command, and after each of the next 50 epochs."""
    command.apply(run)
    enough = least * len(run.dataset.train.inputs)
    return run.score().right >= enough and all(
        go_on(run, 1).score().right >= enough for _ in range(50)
    )


@given(
    hidden=st.lists(st.integers(1, 20), min_size=1, max_size=3),
    activation=st.sampled_from(list(HIDDEN_ACTIVATIONS)),
    added=st.integers(1, 108),
    data=st.data(),
)
def test_widening_changes_no_prediction(hidden, activation, added, data):
    net = Network(2, 1, hidden, activation)
    net.train(XOR_X, XOR_Y, 30, learning_rate=0.1)
    before = net.predict(EVERYWHERE)
    layer = data.draw(st.integers(0, len(hidden) - 1))
    net.resize_layer(layer, hidden[layer] + added)
    assert net.layer_sizes[layer + 1] == hidden[layer] + added
    np.testing.assert_allclose(net.predict(EVERYWHERE), before, atol=1e-5)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_new_units_rescue_stuck_runs(activation):
    runs = [
        play(run_at(f"layers=2&activation={activation}&seed={seed}"), 2000) for seed in range(60)
    ]
    stuck = [run for run in runs if run.status.halt is None]
    assert len(stuck) >= 15
    for run in stuck:
        Resize(layer=0, size=8).apply(run)
    assert np.mean([go_on(run, 2000).status.halt == "goal" for run in stuck]) >= 0.9


def test_narrowing_drops_the_silent_and_the_duplicated_units():
    net = Network(2, 1, [5], task="regression")
    net.train(EVERYWHERE, np.zeros(200), 0)
    net.weights[0][:] = [[1, 0.3, 1, -1, 0.2], [0.5, 2, 0.5, 1, -0.9]]
    net.weights[1][:, 0] = [0.3, 0, 0.2, -0.4, 0.1]
    targets = net.predict(EVERYWHERE)
    net.train(EVERYWHERE, targets, 0)
    net.resize_layer(0, 3)
    assert net.weights[0].T.tolist() == pytest.approx(np.array([[1, 0.5], [-1, 1], [0.2, -0.9]]))
    np.testing.assert_allclose(net.predict(EVERYWHERE), targets, atol=5e-3)


def test_narrowing_eight_units_to_three_keeps_xor():
    assert all(keeps_answers(run, Resize(layer=0, size=3)) for run in learned("layers=8"))


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "relu"])
@pytest.mark.parametrize(
    "command",
    [
        *(Insert(layer=layer, size=size) for layer in range(3) for size in (2, 4, 32)),
        Remove(layer=0),
        Remove(layer=1),
    ],
    ids=str,
)
@pytest.mark.slow
def test_inserting_or_removing_a_layer_keeps_xor(activation, command):
    runs = learned(f"layers=6,4&activation={activation}")
    assert np.mean([keeps_answers(run, command) for run in runs]) >= 0.9


@pytest.mark.parametrize(
    "command",
    [*(Insert(layer=layer, size=8) for layer in range(4)), Remove(layer=0), Remove(layer=2)],
    ids=str,
)
def test_inserting_or_removing_a_layer_keeps_the_cloud(command):
    runs = learned("data=xor-cloud&layers=8,6,4")[:10]
    assert np.mean([keeps_answers(run, command, least=0.95) for run in runs]) >= 0.9


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_reshaping_keeps_several_classes_and_large_values(activation):
    classes = (EVERYWHERE[:, 0] > 0).astype(int) + (EVERYWHERE[:, 1] > 0)
    values = 50 + EVERYWHERE @ [3, -2]
    classifier = Network(2, 3, [12, 12], activation)
    regressor = Network(2, 1, [12, 12], activation, task="regression")
    classifier.train(EVERYWHERE, classes, 200, learning_rate=0.05)
    regressor.train(EVERYWHERE, values, 600, learning_rate=0.01, optimizer="adam")
    for change in (lambda net: net.add_layer(12, 1)), (lambda net: net.remove_layer(0)):
        change(classifier)
        change(regressor)
        assert np.mean(classifier.classify(EVERYWHERE) == classes) > 0.95
        assert np.abs(regressor.predict(EVERYWHERE)[:, 0] - values).mean() < 0.1 * values.std()


def test_removing_the_only_hidden_layer_keeps_what_a_line_can():
    net = Network(2, 1, [4])
    net.train(XOR_X, [0, 0, 0, 1], 500)
    net.remove_layer(0)
    assert net.layer_sizes == (2, 1)
    assert net.classify(XOR_X).tolist() == [0, 0, 0, 1]


def test_at_epoch_0_a_reshape_is_the_seeds_fresh_network():
    net = Network(2, 1, [4], seed=7)
    net.add_layer(3)
    net.resize_layer(0, 8)
    net.add_layer(5, position=0)
    net.remove_layer(2)
    np.testing.assert_array_equal(parameters(net), parameters(Network(2, 1, [5, 8], seed=7)))


def test_weights_written_by_hand_survive_a_reshape_at_epoch_0():
    net = Network(2, 1, [2])
    net.weights[1][:] = [[3], [-2]]
    before = net.predict(EVERYWHERE)
    net.resize_layer(0, 5)
    np.testing.assert_allclose(net.predict(EVERYWHERE), before, atol=1e-5)


@pytest.mark.parametrize("scale", [0, 1e18, 1e37])
@pytest.mark.parametrize(
    "command",
    [Resize(layer=0, size=2), Resize(layer=1, size=9), Insert(layer=1, size=2), Remove(layer=0)],
    ids=str,
)
def test_dead_or_enormous_weights_reshape_to_finite_ones(scale, command):
    run = play(run_at("layers=4,4&activation=relu"), 5)
    run.model.memory.parameters[:] *= scale
    command.apply(run)
    assert np.isfinite(parameters(run.model)).all()


def test_narrowing_to_the_two_units_that_xor_needs_keeps_it():
    assert all(keeps_answers(run, Resize(layer=0, size=2)) for run in learned("layers=4"))
