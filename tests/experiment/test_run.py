import numpy as np
import pytest

from playground.experiment.commands import (
    Insert,
    Pause,
    Release,
    Reseed,
    Reset,
    Resize,
    Set,
    Step,
)
from playground.experiment.status import EPOCHS_AFTER_CHANGE
from playground.views.verdict import verdict
from tests.support.examples import XOR_Y, go_on, parameters, play, run_at


def misses(run):
    return np.abs(run.score().outputs[:, 0] - XOR_Y)


def test_it_stops_at_the_first_epoch_that_is_learned():
    run = play(run_at())
    assert verdict(run) == ("learned", f"Learned XOR at epoch {run.epoch}")
    assert misses(run).max() < 0.1 <= misses(play(run_at(), run.epoch - 1)).max()


def test_stop_right_is_the_first_epoch_with_all_four_right():
    run = play(run_at("stop=right"))
    assert verdict(run) == ("learned", f"All four answers right at epoch {run.epoch}")
    assert misses(run).max() < 0.5 <= misses(play(run_at(), run.epoch - 1)).max()
    assert play(run_at()).trainer.first_right == run.epoch


def test_a_stop_at_an_epoch_ignores_learning():
    assert verdict(play(run_at("stop=3000"))) == ("paused", "Stopped at epoch 3000, as set")
    assert play(run_at("stop=never"), 3000).is_training


def test_points_are_learned_when_95_percent_are_close():
    run = play(run_at("data=xor-cloud&stop=learned"))
    assert run.score().close >= 238 > play(run_at("data=xor-cloud"), run.epoch - 1).score().close


@pytest.mark.parametrize("stop", ["learned", "right", "40"])
def test_play_and_step_go_on_past_a_stop(stop):
    run = play(run_at(f"stop={stop}"))
    stopped_at = run.epoch
    Step().apply(run)
    Step().apply(run)
    assert go_on(run).epoch == stopped_at + 2
    assert play(run, 500).epoch == stopped_at + 502


def test_reset_returns_to_the_same_start_and_a_new_seed_does_not():
    run = play(run_at("seed=5"))
    Reset().apply(run)
    assert verdict(run)[0] == "ready"
    np.testing.assert_array_equal(parameters(run.model), parameters(run_at("seed=5").model))
    Reseed().apply(run)
    np.testing.assert_array_equal(parameters(run.model), parameters(run_at("seed=6").model))


@pytest.mark.parametrize(
    "values", [{"learning_rate": 0.1}, {"batch_size": 1}, {"activation": "relu"}]
)
def test_live_settings_keep_the_weights_and_change_what_follows(values):
    run, unchanged = play(run_at(), 20), play(run_at(), 20)
    Set(values=values).apply(run)
    assert run.epoch == 20
    np.testing.assert_array_equal(parameters(run.model), parameters(unchanged.model))
    assert not np.allclose(parameters(go_on(run, 20).model), parameters(go_on(unchanged, 20).model))


@pytest.mark.parametrize(
    "address",
    ["layers=8&rate=1", "optimizer=adam&rate=0.5&activation=linear&l2=1&init=zeros"],
)
def test_new_data_brings_the_settings_that_learn_it(address):
    run = run_at(address)
    Set(values={"data": "spiral"}).apply(run)
    assert run.settings == run_at("data=spiral").settings


def test_new_data_keeps_the_seed_the_data_options_and_a_drawing():
    run = run_at("data=circle&noise=20&seed=4&stop=learned&features=xy&points=vf4")
    Set(values={"data": "draw"}).apply(run)
    assert run.settings == run_at("data=draw&noise=20&seed=4&stop=learned&points=vf4").settings


def test_a_rate_that_was_tried_and_put_back_follows_the_optimiser():
    for tried, expected in ([1, 0.5], 0.01), ([1], 1):
        run = run_at()
        for values in *({"learning_rate": each} for each in tried), {"optimizer": "adam"}:
            Set(values=values).apply(run)
        assert run.settings.learning_rate == expected


def test_a_new_feature_does_not_move_the_first_right_epoch_but_new_points_do():
    run = play(run_at("data=gauss"), 50)
    first = run.trainer.first_right
    Set(values={"features": "x,y,xy"}).apply(run)
    assert 0 < first == play(run, 1).trainer.first_right < 50
    Set(values={"data_seed": 1}).apply(run)
    assert play(run, 1).trainer.first_right == 52


def test_dragging_down_and_back_restores_the_units():
    run = play(run_at("layers=8&optimizer=adam&rate=0.01"), 100)
    before = parameters(run.model)
    for size in 5, 1, 20, 8:
        Resize(layer=0, size=size, drag=True).apply(run)
        assert len(run.advance()) == 0
    Release().apply(run)
    np.testing.assert_array_equal(parameters(run.model), before)
    assert run.weights_from == "seed"
    assert run.is_training
    undragged = play(run_at("layers=8&optimizer=adam&rate=0.01"), 120)
    np.testing.assert_array_equal(parameters(go_on(run, 20).model), parameters(undragged.model))


def test_each_size_in_a_drag_comes_from_the_model_at_its_start():
    dragged, direct = play(run_at("layers=8"), 100), play(run_at("layers=8"), 100)
    for size in 1, 30, 5:
        Resize(layer=0, size=size, drag=True).apply(dragged)
    Resize(layer=0, size=5).apply(direct)
    np.testing.assert_array_equal(parameters(dragged.model), parameters(direct.model))


@pytest.mark.parametrize(("stop", "more"), [("learned", EPOCHS_AFTER_CHANGE + 1), ("300", 300)])
def test_a_reshape_restarts_a_run_that_stopped_by_itself(stop, more):
    run = play(run_at(f"stop={stop}"))
    stopped_at = run.epoch
    Resize(layer=0, size=6).apply(run)
    assert run.weights_from == "carried"
    assert go_on(run).epoch == stopped_at + more


def test_a_reshape_neither_starts_a_paused_run_nor_moves_its_stop():
    run = play(run_at("stop=100"), 90)
    Pause().apply(run)
    Insert(layer=0, size=3).apply(run)
    assert not run.is_training
    assert play(run).epoch == 100


def test_a_diverged_run_keeps_its_advice_and_reshapes_from_fresh_weights():
    run = play(run_at("activation=linear&rate=10"))
    Set(values={"learning_rate": "0,1"}).apply(run)
    assert verdict(run)[0] == "diverged"
    Resize(layer=0, size=5).apply(run)
    assert (run.is_training, run.epoch, run.settings.learning_rate) == (True, 0, 0.1)
    np.testing.assert_array_equal(parameters(run.model), parameters(run_at("layers=5").model))
