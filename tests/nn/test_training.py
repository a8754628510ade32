import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground import Network
from playground.nn.compiled import kernels
from tests.support.examples import XOR_X, XOR_Y, go_on, parameters, play, run_at


def test_four_units_learn_xor_from_99_percent_of_seeds():
    def learns(seed):
        net = Network(2, 1, [4], seed=seed)
        net.train(XOR_X, XOR_Y, 2000)
        return np.abs(net.predict(XOR_X)[:, 0] - XOR_Y).max() < 0.1

    assert np.mean([learns(seed) for seed in range(1000)]) >= 0.99


def test_the_seeds_starting_weights_never_change():
    weights = Network(2, 1, [4], seed=0).weights
    assert weights[0][0] == pytest.approx([0.097627, 0.430379, 0.205527, 0.089766], abs=1e-6)
    assert weights[1][:, 0] == pytest.approx([1.015834, -0.255367, 0.639138, 0.063306], abs=1e-6)


def row_orders(seed, epochs, rows=4):
    """At rate ½, the bias of a net whose inputs are 0 records the order of its targets."""
    net = Network(1, 1, task="regression", seed=seed)
    for _ in range(epochs):
        net.biases[0][:] = 0
        net.train(np.zeros(rows), 32.0 ** np.arange(rows), 1, learning_rate=0.5, batch_size=1)
        total = round(net.biases[0][0] * 2**rows)
        yield tuple((total >> 5 * row & 31).bit_length() - 1 for row in range(rows))


def test_each_epoch_visits_every_row_once_in_a_new_and_even_order():
    counts = Counter(row_orders(seed=0, epochs=2400))
    assert all(sorted(order) == [0, 1, 2, 3] for order in counts)
    assert len(counts) == 24
    assert 65 < min(counts.values()) <= max(counts.values()) < 135


def test_the_order_of_rows_follows_the_seed():
    assert list(row_orders(1, 10)) == list(row_orders(1, 10)) != list(row_orders(2, 10))


def test_a_short_last_batch_uses_its_own_mean():
    net = Network(1, 1, task="regression")
    net.train(np.zeros(5), np.ones(5), 1, learning_rate=0.5, batch_size=2)
    assert net.biases[0][0] == 1 - 0.5**3


@given(
    address=st.sampled_from(
        [
            "layers=3",
            "batch=1",
            "data=xor-cloud&batch=7&optimizer=adam",
            "data=xor-cloud&batch=full",
        ]
    ),
    work=st.integers(1, 300_000),
)
def test_slicing_never_changes_the_result(address, work):
    whole, sliced = play(run_at(f"{address}&stop=6")), play(run_at(f"{address}&stop=6"), 0)
    while sliced.is_training:
        sliced.advance(work=work)
    assert sliced.epoch == 6
    np.testing.assert_array_equal(parameters(sliced.model), parameters(whole.model))
    np.testing.assert_array_equal(sliced.curves()[0].spans().mean, whole.curves()[0].spans().mean)


@pytest.mark.parametrize("work", [1, 20_000_000])
def test_divergence_stops_at_the_last_finite_epoch(work):
    address = "activation=linear&batch=2&rate=10&stop=1000"
    run = play(run_at(address), 0)
    while run.is_training:
        run.advance(work=work)
        assert np.isfinite(parameters(run.model)).all()
    assert run.status.halt == "diverged"
    assert run.epoch > 0
    assert np.isfinite(run.score().loss)
    just_before = go_on(play(run_at(address), 0), run.epoch)
    np.testing.assert_array_equal(parameters(run.model), parameters(just_before.model))


def test_one_compilation_serves_every_network_and_array():
    read_only = np.frombuffer(XOR_X.astype(np.float32).tobytes(), np.float32).reshape(4, 2)
    for x in read_only, np.asfortranarray(XOR_X), XOR_X.astype(bool), XOR_X[::-1]:
        net = Network(2, 3, [5, 128], "relu")
        net.train(x, XOR_Y, 2, learning_rate=1, batch_size=np.int32(3), optimizer="adam")
        net.remove_layer(0)
        net.predict(x)
    assert len(kernels.train.signatures) == len(kernels.evaluate.signatures) == 1


@pytest.mark.slow
@pytest.mark.long
def test_the_engine_works_where_no_folder_is_writable(tmp_path):
    (tmp_path / "file").touch()
    env = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "impossible"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    program = "from playground import Network; print(Network(2, 1).predict([0, 0]))"
    output = subprocess.check_output([sys.executable, "-c", program], env=os.environ | env)
    assert output.strip() == b"[[0.5]]"
