import copy
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.datasets import load_digits

from playground import DivergedError, InputError, Network
from tests.support.examples import XOR_X, XOR_Y, parameters, play, run_at


def test_it_learns_xor_exactly_as_the_page_does():
    net, run = Network(inputs=2, outputs=1, hidden=[4]), play(run_at())
    history = net.train(XOR_X, XOR_Y, epochs=run.epoch)
    np.testing.assert_array_equal(parameters(net), parameters(run.model))
    assert history.tolist() == run.curves()[0].spans().mean[1:].tolist()
    assert net.predict(XOR_X).shape == (4, 1)
    assert net.classify(XOR_X).tolist() == [0, 1, 1, 0]


def test_training_in_steps_equals_training_at_once():
    stepwise, at_once = Network(2, 1, [3]), Network(2, 1, [3])
    settings = {"learning_rate": 0.05, "batch_size": 3, "optimizer": "adam"}
    history = [
        *stepwise.train(XOR_X, XOR_Y, 7, **settings),
        *stepwise.train(XOR_X, XOR_Y[:, None], 5),
    ]
    assert history == at_once.train(XOR_X, XOR_Y, 12, **settings).tolist()
    assert stepwise.epoch == 12


def test_it_reads_handwritten_digits():
    x, y = load_digits(return_X_y=True)
    net = Network(64, 10, [32], "relu")
    net.train(x[::2] / 16, y[::2], 30, learning_rate=0.1)
    assert np.mean(net.classify(x[1::2] / 16) == y[1::2]) > 0.93
    np.testing.assert_allclose(net.predict(x / 16).sum(axis=1), 1, rtol=1e-5)


def test_it_fits_a_curve_without_rescaling():
    x = np.linspace(-3, 3, 100)
    net = Network(1, 1, [16], task="regression")
    net.train(x, 2 + np.sin(x), 4000)
    np.testing.assert_allclose(net.predict(x)[:, 0], 2 + np.sin(x), atol=0.15)


def test_independent_outputs_make_a_half_adder():
    sums = [[0, 0], [0, 1], [0, 1], [1, 0]]
    net = Network(2, 2, [4], output="sigmoid")
    net.train(XOR_X, sums)
    assert net.classify(XOR_X).tolist() == sums


def test_weights_can_be_written_in_place():
    net = Network(2, 1, [2], "relu", task="regression")
    assert [each.shape for each in net.weights + net.biases] == [(2, 2), (2, 1), (2,), (1,)]
    net.weights[0][:], net.biases[0][:], net.weights[1][:] = 1, [0, -1], [[1], [-2]]
    assert net.predict(XOR_X)[:, 0].tolist() == [0, 1, 1, 0]
    assert net.predict([1, 0]).tolist() == [[1]]
    assert net.predict(np.empty((0, 2))).shape == (0, 1)


def test_divergence_explains_itself_and_keeps_finite_weights():
    net = Network(1, 1, task="regression")
    with pytest.raises(DivergedError, match=r"diverged after epoch \d+.*lower learning_rate"):
        net.train([10], [1], learning_rate=1)
    assert np.isfinite(parameters(net)).all()
    assert np.isfinite(net.train([10], [1], learning_rate=0.005)).all()


def trained():
    net = Network(2, 1, [4])
    net.train(XOR_X, XOR_Y, 3)
    return net


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda net: net.train(XOR_X.T, XOR_Y),
            "X has shape (2, 4), but this network needs (rows, 2)",
        ),
        (lambda net: net.train(XOR_X, [0, 1]), "y has shape (2,), but X's 4 rows"),
        (lambda net: net.train(np.empty((0, 2)), []), "X has no rows"),
        (lambda net: net.train([[0, np.nan]], [1]), "X[0, 1] cannot be nan: it must be a finite"),
        (lambda net: net.train([[0, None]], [1]), "X[0, 1] cannot be None"),
        (lambda net: net.predict([[1e300, 0]]), "X[0, 0] cannot be 1e+300"),
        (lambda net: net.predict([[1, 2], [3]]), "X must be a rectangular array of real numbers"),
        (lambda net: net.predict([["a", "b"]]), "X must be a rectangular array of real numbers"),
        (lambda net: net.predict([[1j, 0]]), "complex"),
        (
            lambda net: net.train(XOR_X, [-1, 1, 1, -1]),
            "y[0] cannot be -1.0: it must be from 0 to 1",
        ),
        (lambda net: net.train(XOR_X, XOR_Y, -1), "epochs cannot be -1: it must be from 0 to"),
        (
            lambda net: net.train(XOR_X, XOR_Y, 2.5),
            "epochs cannot be 2.5: it must be a whole number",
        ),
        (lambda net: net.train(XOR_X, XOR_Y, learning_rate=0), "learning_rate cannot be 0"),
        (lambda net: net.train(XOR_X, XOR_Y, batch_size=0), "batch_size cannot be 0"),
        (
            lambda net: net.train(XOR_X, XOR_Y, optimizer="x"),
            "optimizer cannot be 'x': it must be sgd",
        ),
        (lambda net: net.resize_layer(1, 3), "position cannot be 1: it must be from 0 to 0"),
        (lambda net: net.resize_layer(0, 1025), "size cannot be 1025: it must be from 1 to 1,024"),
        (lambda net: net.add_layer(3, position=2), "position cannot be 2: it must be from 0 to 1"),
        (lambda _: Network(2, 1).remove_layer(0), "There is no hidden layer to remove"),
        (lambda _: Network(2, 1, [1] * 12).add_layer(1), "at most 12 hidden layers"),
        (lambda _: Network(0, 1), "inputs cannot be 0: it must be from 1 to"),
        (lambda _: Network(2, 1, 4), "hidden cannot be 4: it must be a list of up to 12 sizes"),
        (lambda _: Network(2, 1, output="tanh").train(XOR_X, XOR_Y), "Use 2 * y - 1"),
        (lambda _: Network(1, 1, task="regression", output="tanh").train([1], [5]), "-1 to 1"),
        (lambda _: Network(2, 1, task="x"), "task cannot be 'x'"),
        (
            lambda _: Network(2, 1, output="softmax"),
            "output cannot be 'softmax': it must be sigmoid",
        ),
        (lambda _: Network(2, 1, task="regression").classify(XOR_X), "has no classes"),
        (
            lambda _: Network(2, 3).train(XOR_X, [0, 1, 2, 3]),
            "y[3] cannot be 3.0: it must be a class",
        ),
        (lambda _: Network(2, 2).train(XOR_X, XOR_X), 'with output="sigmoid"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_and_changes_nothing(mistake, message):
    net, untouched = trained(), trained()
    with pytest.raises(InputError, match=re.escape(message)):
        mistake(net)
    assert net.train(XOR_X, XOR_Y, 3).tolist() == untouched.train(XOR_X, XOR_Y, 3).tolist()


def test_a_setting_is_read_from_settings_and_cannot_be_assigned_by_mistake():
    net = Network(2, 1, optimizer="rmsprop")
    assert net.settings["learning_rate"] == 0.003
    with pytest.raises(InputError, match=re.escape("call net.set(learning_rate=...)")):
        net.learning_rate = 0.1


def test_biases_come_back_when_they_are_turned_on_again():
    net = trained()
    before = parameters(net)
    net.set(biases=False)
    assert not net.biases[0].any()
    net.set(biases=True)
    np.testing.assert_array_equal(parameters(net), before)


def test_importing_the_package_and_its_command_does_not_load_numba():
    program = "import sys, playground, playground.cli; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))]
)
def test_a_copy_is_whole_and_independent(duplicate):
    net = Network(2, 1, [4])
    net.train(XOR_X, XOR_Y, 5, optimizer="adam")
    other, before = duplicate(net), parameters(net)
    other.train(XOR_X, XOR_Y, 50)
    np.testing.assert_array_equal(parameters(net), before)
    net.train(XOR_X, XOR_Y, 50)
    np.testing.assert_array_equal(parameters(other), parameters(net))


def test_threads_can_share_a_network():
    net, x = Network(2, 1, [32, 32]), np.random.default_rng(0).normal(size=(5000, 2))
    expected = net.predict(x)
    with ThreadPoolExecutor(3) as threads:
        assert all(np.array_equal(each, expected) for each in threads.map(net.predict, [x] * 30))
        list(threads.map(lambda _: net.train(XOR_X, XOR_Y, 5000), range(3)))
    assert net.epoch == 15_000


def test_assigning_a_layers_weights_writes_into_them():
    net = Network(2, 1, task="regression")
    net.weights[0] = [[1], [2]]
    net.weights[0] *= 2
    assert net.predict([1, 1]) == 6
    with pytest.raises(InputError, match=re.escape("shape (2,); this layer needs (2, 1)")):
        net.weights[0] = [1, 2]
    net.biases[0][0] = np.nan
    with pytest.raises(InputError, match="NaN"):
        net.predict([1, 1])


def test_adam_brings_a_rate_that_suits_it_unless_one_was_chosen():
    def first_step(net):
        before = parameters(net)
        net.train(XOR_X, XOR_Y, 1, optimizer="adam")
        return np.abs(parameters(net) - before).max()

    chosen = Network(2, 1, [4])
    chosen.train(XOR_X, XOR_Y, 0, learning_rate=0.5)
    assert (first_step(Network(2, 1, [4])), first_step(chosen)) == pytest.approx((0.01, 0.5), 1e-3)


def reloaded(net, folder):
    net.save(folder / "net.nnp")
    return Network.load(folder / "net.nnp")


@pytest.mark.parametrize("given", [{}, {"learning_rate": 0.5}, {"l2": 0.1}])
def test_saving_does_not_change_which_rate_an_optimiser_brings(given, tmp_path):
    net = Network(2, 1, **given)
    for each in reloaded(net, tmp_path), net:
        each.set(optimizer="adam")
        assert each.settings["learning_rate"] == given.get("learning_rate", 0.01)


def test_a_bias_cannot_be_set_while_biases_are_off():
    net = Network(2, 1, biases=False)
    before = net.predict(XOR_X)
    with pytest.raises(InputError, match="Biases are off"):
        net.biases[0] = [3]
    net.biases[0][:] = 3
    with pytest.raises(InputError, match="Biases are off"):
        net.predict(XOR_X)
    np.testing.assert_array_equal(net.predict(XOR_X), before)


def test_a_saved_curve_starts_at_the_true_loss_or_has_no_point(tmp_path):
    net = Network(2, 1)
    net.weights[0] = [[1], [-1]]
    assert reloaded(net, tmp_path)._run.curves()[0].count == 0
    net.train(XOR_X, XOR_Y, epochs=0)
    chances = net.predict(XOR_X)[:, 0]
    loss = -np.log(np.where(XOR_Y, chances, 1 - chances)).mean()
    assert reloaded(net, tmp_path)._run.curves()[0].spans().mean == pytest.approx([loss])


def test_it_can_be_replayed_after_its_outputs_become_independent(tmp_path):
    net = Network(2, 3, [4], output="softmax")
    net.train([[0, 0], [0, 1], [1, 0]], [0, 1, 2], epochs=30)
    net.set(output="sigmoid")
    net.visualise(tmp_path / "net.html")
    assert "at epoch 30" in (tmp_path / "net.html").read_text("utf-8")
