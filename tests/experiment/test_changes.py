"""Changing the data, the inputs and single parts of a run while it goes."""

import numpy as np
import pytest

from playground import InputError
from playground.experiment.commands import (
    Insert,
    Paste,
    Remove,
    Reset,
    Set,
    Switch,
    Write,
)
from playground.experiment.edits import Draw, Toggle
from playground.formats.snapshot import restore, snapshot
from playground.views import diagram, parts
from playground.views.verdict import verdict
from playground.views.view import View
from tests.support import oracle
from tests.support.examples import go_on, parameters, play, run_at


@pytest.mark.parametrize(
    "values",
    [
        *({"optimizer": name} for name in ("momentum", "rmsprop", "adam")),
        *({name: 0.2} for name in ("l1", "l2", "dropout")),
        {"activation": "sine,elu"},
        {"loss": "squared"},
        {"output": "tanh"},
        {"gradients": "sum"},
        {"shuffle": False},
        {"noise": 20},
        {"samples": 100},
        {"split": 90},
        {"data_seed": 1},
    ],
    ids=str,
)
def test_a_change_keeps_the_weights_alters_what_follows_and_survives_a_snapshot(values):
    run, unchanged = play(run_at("data=moons"), 5), play(run_at("data=moons"), 5)
    Set(values=values).apply(run)
    np.testing.assert_array_equal(parameters(run.model), parameters(unchanged.model))
    copy = restore(snapshot(go_on(run, 2)))
    assert not np.allclose(parameters(run.model), parameters(go_on(unchanged, 2).model))
    np.testing.assert_array_equal(parameters(go_on(run, 3).model), parameters(go_on(copy, 3).model))


def test_a_change_before_training_gives_the_start_that_its_address_gives():
    run = run_at()
    Set(values={"activation": "relu"}).apply(run)
    np.testing.assert_array_equal(
        parameters(run.model), parameters(run_at("activation=relu").model)
    )


def test_a_new_feature_changes_no_answer_and_a_lost_one_is_made_up_for():
    run = play(run_at("data=gauss"), 30)
    before = run.score().outputs
    Set(values={"features": "x,y,xy"}).apply(run)
    np.testing.assert_allclose(run.score().outputs, before, atol=1e-5)
    assert go_on(run, 5).model.weights[0][2].any()
    Set(values={"features": "x"}).apply(run)
    assert (run.epoch, run.model.sizes[0]) == (35, 1)
    assert run.score().right > 240


def test_what_cannot_go_with_new_data_gives_way_but_is_refused_if_asked_for():
    run = run_at("data=blobs&output=softmax&loss=cross-entropy")
    Set(values={"data": "plane"}).apply(run)
    assert run.model.output == "linear"
    with pytest.raises(
        InputError, match="loss cannot be 'cross-entropy': it must be squared, unless"
    ):
        Set(values={"loss": "cross-entropy"}).apply(run)


def test_layers_keep_their_own_activations_as_others_come_and_go():
    run = play(run_at("layers=4,4&activation=relu,sine&rate=0.1"), 10)
    Insert(layer=1, size=4).apply(run)
    assert run.model.activations == ("relu", "relu", "sine", "sigmoid")
    Remove(layer=2).apply(run)
    assert run.settings.activation == "relu"


def test_an_unknown_row_is_predicted_and_not_trained_on():
    run = play(run_at("data=table&table=0,1,1,0"))
    stopped_at = run.epoch
    Toggle(row=3).apply(run)
    assert run.dataset.train.inputs.tolist() == [[0, 0], [0, 1], [1, 0]]
    assert go_on(run).epoch > stopped_at
    fields = parts.answers(run, View())
    assert (fields["grades"].tolist(), len(fields["outputs"])) == ([2, 2, 2, 3], 4)


def test_an_empty_drawing_waits_for_points_and_then_learns_them():
    run = play(run_at("data=draw"), 10)
    Set(values={"points": ""}).apply(run)
    assert "Draw some points" in verdict(go_on(run))[1]
    for x, label in (-3, 3), (3, 1):
        Draw(x=x, y=0, label=label).apply(run)
    assert go_on(run, 500).score().outputs.argmax(axis=1).tolist() == [3, 1]


def test_a_unit_that_is_switched_off_is_silent_learns_nothing_and_comes_back():
    run = play(run_at("stop=never"), 300)
    whole, incoming = run.score().outputs, run.model.weights[0][:, 3].copy()
    Switch(layer=0, unit=3, on=False).apply(run)
    (w1, w2), (b1, b2) = run.model.weights, run.model.biases
    sums = oracle.output_sums([w1[:, :3], w2[:3]], [b1[:3], b2], "tanh", run.dataset.train.inputs)
    np.testing.assert_allclose(
        restore(snapshot(run)).score().outputs, oracle.ACTIVATIONS["sigmoid"](sums), atol=1e-6
    )
    assert go_on(restore(snapshot(run)), 20).model.weights[0][:, 3].tolist() == incoming.tolist()
    Switch(layer=0, unit=3, on=True).apply(run)
    np.testing.assert_array_equal(run.score().outputs, whole)


def test_numbers_written_by_hand_are_used_kept_and_never_half_applied():
    run = run_at("layers=2&activation=relu&output=linear")
    Paste(layer=0, weights="1 1\n1 1", biases="[0, -1]").apply(run)
    Write(layer=1, unit=0, source=0, value="1").apply(run)
    Write(layer=1, unit=0, source=1, value="-2,0").apply(run)
    with pytest.raises(InputError, match="biases have shape"):
        Paste(layer=0, weights="9 9\n9 9", biases="1 2 3").apply(run)
    Set(values={"learning_rate": 0.1}).apply(run)
    assert restore(snapshot(run)).score().outputs[:, 0].tolist() == [0, 1, 1, 0]
    fields = diagram.network(run, View(probe=(1, 1)))
    assert fields["values"].ravel().tolist() == [1, 1, 2, 1, 0]
    assert fields["signals"].tolist() == [1, 1, 1, 1, 2, -2]
    Reset().apply(play(run, 5))
    assert (run.epoch, run.score().outputs[:, 0].tolist()) == (0, [0, 1, 1, 0])
    Reset(to_seed=True).apply(run)
    assert run.is_untouched


def test_the_scores_match_scikit_learn():
    from sklearn import metrics

    run = play(run_at("data=spirals"), 3)
    truth, score = run.dataset.test.targets.argmax(axis=1), run.score(run.dataset.test)
    fields, answers = parts.answers(run, View()), score.outputs.argmax(axis=1)
    assert fields["confusion"] == metrics.confusion_matrix(truth, answers).tolist()
    assert float(fields["scores"][1][1][:-1]) == pytest.approx(
        100 * np.mean(truth == answers), abs=0.1
    )
    assert run.curves()[1].spans().mean[-1] == pytest.approx(
        metrics.log_loss(truth, score.outputs), rel=1e-4
    )

    run = play(run_at("data=cones"), 20)
    for rows, (_, text, _) in zip(
        (run.dataset.train, run.dataset.test), parts.answers(run, View())["scores"], strict=True
    ):
        assert float(text) == pytest.approx(
            metrics.r2_score(rows.targets, run.score(rows).outputs), abs=1e-3
        )
