"""Validation rows, callbacks, the progress bar, a layer's outputs, and loading a link."""

import copy
import signal
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.metrics import log_loss

from playground import InputError, Network
from playground.nn.trainer import Trainer
from playground.python import epochs
from tests.support import oracle
from tests.support.examples import parameters
from tests.support.host import Page

WINE = datasets.load_wine(as_frame=True)
X, Y = WINE.data, WINE.target


def test_validation_rows_are_scored_in_raw_units_and_never_learned():
    net, twin = Network(13, 3, [8]), Network(13, 3, [8])
    losses = net.train(X[::2], Y[::2], 30, validation=(X[1::2].iloc[:, ::-1], Y[1::2]))
    assert losses.tolist() == twin.train(X[::2], Y[::2], 30).tolist()
    assert (len(net.validation_losses), len(twin.validation_losses)) == (30, 0)
    assert net.validation_losses[-1] == pytest.approx(
        log_loss(Y[1::2], net.predict(X[1::2])), rel=1e-4
    )
    assert net.report()["test_score"] == np.mean(net.classify(X[1::2]) == Y[1::2])

    amounts = Network(13, 1, [8], task="regression")
    amounts.train(X[::2], 1000 * Y[::2], 0)
    amounts.train(epochs=9, validation=(X[1::2], 1000 * Y[1::2]))
    errors = amounts.predict(X[1::2])[:, 0] - 1000 * Y[1::2]
    assert amounts.validation_losses[-1] == pytest.approx(np.mean(errors**2) / 2, rel=1e-4)


def test_a_table_can_be_the_validation():
    net = Network.from_table(WINE.frame[::2], "target", hidden=[4])
    net.train(epochs=5, validation=WINE.frame[1::2])
    assert net.validation_losses[-1] == pytest.approx(
        log_loss(Y[1::2], net.predict(X[1::2])), rel=1e-4
    )


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ({"validation": 0.2}, "a pair"),
        ({"validation": (X, Y[:5])}, "In validation: y has"),
        ({"callback": 3}, "function"),
    ],
)
def test_a_bad_argument_changes_nothing(bad, words):
    net = Network(13, 3)
    with pytest.raises(InputError, match=words):
        net.train(X, Y, optimizer="momentum", **bad)
    assert (net.epoch, net.settings["optimizer"]) == (0, "sgd")


def test_a_callback_hears_of_each_epoch_can_use_the_network_and_can_stop():
    net, heard = Network(13, 3, [8]), []

    def note(report):
        heard.append(report)
        assert report.loss == pytest.approx(log_loss(Y, net.predict(X)), rel=1e-4)
        if report.epoch == 4:
            net.resize_layer(0, 9)
        return np.bool_(report.epoch == 7)

    losses = net.train(X, Y, 100, callback=note, validation=(X[::9], Y[::9]))
    assert heard == list(zip(range(1, 8), losses, net.validation_losses, strict=True))
    assert losses[:4].tolist() == Network(13, 3, [8]).train(X, Y, 4).tolist()
    assert net.layer_sizes == (13, 9, 3)


def test_a_callback_can_lower_the_rate_of_a_scaled_training():
    net = Network(13, 3, [8])
    losses = net.train(X, Y, 30, callback=lambda report: net.set(learning_rate=0.01 / report.epoch))
    assert (losses.argmin(), net.settings["learning_rate"]) == (29, 0.01 / 30)
    assert net.train(epochs=1)[0] < losses[-1]


def test_ctrl_c_leaves_the_weights_and_the_epoch_in_step(monkeypatch):
    (net := Network(13, 3, [8])).train(X, Y, 1)
    twin, move_to = copy.deepcopy(net), Trainer.move_to

    def interrupt(trainer, **fields):
        signal.raise_signal(signal.SIGINT)
        move_to(trainer, **fields)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "move_to", interrupt)
        with pytest.raises(KeyboardInterrupt):
            net.train(epochs=10**6)
    twin.train(epochs=net.epoch - 1)
    assert (net.epoch > 1, parameters(net).tolist()) == (True, parameters(twin).tolist())


def test_a_bar_is_shown_only_for_a_long_run_in_a_terminal(monkeypatch, capsys):
    net = Network(13, 3)
    net.train(X, Y, 1)  # It may have to compile.
    monkeypatch.setattr(epochs, "_QUIET_SECONDS", 0)
    net.train(epochs=9)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    net.train(epochs=9, progress=False)
    assert capsys.readouterr() == ("", "")
    net.train(epochs=9)
    assert "\rTraining [" in (shown := capsys.readouterr().err)
    assert shown.endswith("  \r")
    monkeypatch.setattr(epochs, "_QUIET_SECONDS", 100)
    net.train(epochs=9)
    assert capsys.readouterr().err == ""


def test_transform_gives_a_hidden_layers_outputs_for_raw_rows():
    net = Network(13, 3, [8, 2], "gelu")
    net.train(X, Y, 5)
    values = X.to_numpy()
    for layer in 0, 1:
        values = oracle.ACTIVATIONS["gelu"](values @ net.weights[layer] + net.biases[layer])
        np.testing.assert_allclose(net.transform(X, layer), values, atol=1e-4)
    assert np.array_equal(net.transform(X), net.transform(X, 1))
    with pytest.raises(InputError, match="layer cannot be 2"):
        net.transform(X, 2)


def test_a_wide_layer_narrows_and_keeps_its_answers():
    net = Network(13, 3, [1024, 300], "relu")
    net.train(X, Y, 5)
    before = copy.deepcopy(net).predict(X)
    net.resize_layer(0, 200)
    assert np.abs(net.predict(pd.DataFrame(X)) - before).max() < 0.02


def test_a_link_opens_with_no_server():
    page = Page("data=circle&layers=3").train(20)
    page.send("share", key="a" * 32)
    net = Network.load(f" {page.parts['share']['url']}\n")
    assert (net.epoch, parameters(net).tolist()) == (20, parameters(page.run.model).tolist())
    start = Network.load("https://example.org/#data=circle&layers=3")
    start.train(epochs=20)
    assert np.array_equal(parameters(start), parameters(net))


def test_a_stored_link_is_fetched_from_its_server(client, server):
    client.command("open", address="layers=40,40&seed=5")
    client.command("step")
    client.wait_for("progress", epoch=1)
    client.command("share", key="c" * 32)
    url = client.parts["share"]["url"]
    for form in url, url.replace("/s/", "/#stored="):
        assert repr(Network.load(form)) == "<Network 2-40-40-1, tanh, epoch 1>"
    client.command("unshare", key=client.parts["share"]["key"])
    with pytest.raises(InputError, match="it has no such link"):
        Network.load(url)


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("https://example.org/#link=eNqr", "cut short"),
        ("https://example.org/#room=abc", "live room"),
        ("https://example.org/#lesson=luck", "a lesson"),
        ("https://example.org/#layers=0", "layers cannot be"),
        ("https://example.org/", "describes no network"),
    ],
)
def test_a_link_to_no_network_says_why(link, words):
    with pytest.raises(InputError, match=words):
        Network.load(link)
