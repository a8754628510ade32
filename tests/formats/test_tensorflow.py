import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.experiment.commands import Set
from playground.formats.address import parse_address
from playground.views.verdict import verdict
from tests.support.examples import parameters, play, run_at

SITE = "https://playground.tensorflow.org/"


def test_their_defaults():
    address, problems = parse_address(SITE)
    assert problems == []
    assert str(address).replace("&seed=0", "") == "data=circle&output=tanh&init=-0.5..0.5&bias=0.1"


@pytest.mark.parametrize(
    "prefix", ["", "#", f"{SITE}#", f"#{SITE}%23", " playground.tensorflow.org/#"]
)
def test_every_key_is_translated(prefix):
    address, problems = parse_address(
        f"{prefix}activation=relu&regularization=L1&regularizationRate=0.003&batchSize=7&dataset=xor"
        "&regDataset=reg-gauss&learningRate=0.1&noise=900&networkShape=5,1&seed=0.123&percTrainData=80"
        "&showTestData=true&discretize=1&x=false&xSquared=true&sinY=true&xTimesY=true&xTimesY_hide=true"
        "&cosX=true&tutorial=a&noise_hide=true&batchSize_hide=false&numHiddenLayers_hide=true"
        "&speed=max&stop=300&play=1"
    )
    settings, playback = address.settings, address.playback
    assert problems == []
    assert (settings.data, settings.hidden, settings.activation) == ("xor-cloud", (5, 1), "relu")
    assert (settings.l1, settings.l2, settings.learning_rate, settings.batch_size) == (
        0.003,
        0,
        0.1,
        7,
    )
    assert (settings.noise, settings.split, settings.features) == (50, 80, ("y", "xx", "siny"))
    assert (playback.test, playback.discrete, playback.hide) == (
        True,
        True,
        ("depth", "noise", "xy"),
    )
    assert (playback.speed, settings.stop, address.plays) == ("max", 300, True)
    assert parse_address(str(address))[0] == address


def test_one_epoch_follows_their_update_rule():
    run = run_at(
        "dataset=spiral&networkShape=3&regularization=L2&regularizationRate=0.1&batchSize=250"
    )
    x, y = run.dataset.train
    (w1, w2), (b1, b2) = (
        [each.astype(float) for each in arrays] for arrays in (run.model.weights, run.model.biases)
    )
    assert (set(y.ravel()), b1[0], abs(w1).max() < 0.5) == ({-1, 1}, pytest.approx(0.1), True)
    hidden = np.tanh(x @ w1 + b1)
    output = np.tanh(hidden @ w2 + b2)
    assert run.score().loss == pytest.approx(np.mean((output - y) ** 2) / 2)
    late = (output - y) * (1 - output**2) / 250
    early = late @ w2.T * (1 - hidden**2)
    expected = [
        w1 - 0.03 * (x.T @ early + 0.1 * w1),
        w2 - 0.03 * (hidden.T @ late + 0.1 * w2),
        b1 - 0.03 * early.sum(axis=0),
        b2 - 0.03 * late.sum(axis=0),
    ]
    np.testing.assert_allclose(
        parameters(play(run, 1).model),
        np.concatenate([each.ravel() for each in expected]),
        atol=1e-6,
    )


def test_regression_no_hidden_layer_and_a_zero_start():
    run = run_at("problem=regression&networkShape=&initZero=true")
    assert (run.settings.data, run.model.sizes, run.model.output) == ("plane", (2, 1), "linear")
    assert (len(run.dataset.train.inputs), parameters(run.model).any()) == (600, False)


def test_a_link_that_diverges_there_stops_here_and_names_the_penalty():
    run = play(run_at("regularization=L2&regularizationRate=10&learningRate=0.3"), 300)
    assert "Lower the learning rate or the L2 penalty" in verdict(run)[1]


def test_a_bad_value_is_named():
    assert parse_address("dataset=moon")[1] == [
        "dataset cannot be 'moon': it must be circle, xor, gauss or spiral."
    ]


@given(
    st.dictionaries(
        st.sampled_from(["noise", "seed", "x", "y", "problem", "networkShape", "hide"]),
        st.sampled_from(["false", "nan", "", "regression"]) | st.text(max_size=5),
    )
)
def test_any_values_give_a_run(values):
    address, _ = parse_address(
        "batchSize=10&" + "&".join(f"{key}={text}" for key, text in values.items())
    )
    assert run_at(str(address)).score().loss >= 0


def test_our_keys_win_beside_theirs_and_their_output_does_not_outlive_the_problem():
    run = run_at("networkShape=4&data=spiral&rate=0.3")
    assert (run.settings.data, run.settings.learning_rate, run.model.output) == (
        "spiral",
        0.3,
        "tanh",
    )
    Set(values={"data": "plane"}).apply(run)
    assert run.model.output == "linear"
