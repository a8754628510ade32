"""What the lessons say of a run is true of it."""

import numpy as np
import pytest

from playground.experiment.commands import Insert, Play, Reset, Set
from playground.experiment.playback import Playback
from playground.lessons.catalogue import open_address
from playground.views import diagram
from playground.views.parts import timeline
from playground.views.view import View
from tests.analysis.cases import playing as playing_at
from tests.analysis.cases import progress, remedy_works, watch
from tests.analysis.test_studies import finished
from tests.support.examples import go_on, play, run_at
from tests.support.host import Page


def address(name, step=0):
    return open_address(f"lesson={name}").lesson.steps[step].setup.text


def lesson(name):
    return run_at(address(name))


def compared(name, step):
    """Each contender's run, once all have stopped."""
    page = Page(address(name, step))
    page.send("play")
    page.settle()
    return {each.value: each.run for each in page.session.tab.player.comparison.contenders}


def playing(name):
    kept = [pair for pair in address(name).split("&") if not pair.startswith(("speed", "play"))]
    return playing_at("&".join(kept))


def test_one_neuron_copies_its_three_rows_and_cannot_answer_000():
    run = play(lesson("neuron"))
    assert (run.model.sizes, run.score().close) == ((3, 1), 3)
    assert run.model.predict(np.zeros((1, 3), np.float32)) == 0.5


def test_one_neuron_learns_and_but_not_xor():
    player = playing("line")
    assert (watch(player), progress(player)["state"]) == (None, "learned")
    player.set({"data": "xor"})
    player.set({"hidden": timeline(player.history)["oldLayers"]})
    assert (watch(player)["cause"], player.run.model.sizes) == ("line", (2, 1))
    assert remedy_works(player, "line")


def test_the_classic_lies_flat_and_then_learns_by_batch_and_by_row():
    run = lesson("classic")
    early, later = (play(run, epochs).score().loss for epochs in (50, 300))
    assert later > 0.97 * early
    by_batch = play(run).epoch
    assert (run.status.halt, watch(playing("classic"))) == ("goal", None)
    for command in Set(values={"batch_size": 1}), Reset():
        command.apply(run)
    assert (play(run).status.halt, run.epoch != by_batch) == ("goal", True)


def test_two_units_are_unlucky_half_the_time_and_four_hardly_ever():
    assert watch(playing("luck"))["cause"] == "minimum"
    two, four = (
        np.mean(np.array(finished(f"layers={size}", 300, 2000).needed) > 0) for size in (2, 4)
    )
    assert (two, four) == pytest.approx((0.5, 1), abs=0.08)


def test_inserted_sigmoid_layers_make_the_first_gradient_vanish():
    def first_against_last(run):
        note = diagram.network(run, View(Playback(gradient=True)))["lineNote"]
        sizes = [float(each) for each in note.split(": ")[1].rstrip(".").split(" · ")]
        return sizes[0] / sizes[-1]

    run = lesson("depth")
    shallow = first_against_last(run)
    for _ in range(3):
        Insert(layer=2, size=4).apply(run)
    assert first_against_last(run) < shallow / 10


def test_the_winner_is_right_long_before_it_is_sure():
    run = play(lesson("winner"))
    assert 3 * run.trainer.first_right < run.epoch
    assert run.score().outputs.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_the_rate_can_be_too_low_right_or_too_high():
    def after(rate):
        run = lesson("rate")
        Set(values={"learning_rate": rate}).apply(run)
        return play(run)

    low, right, high = after(0.0003), after(0.03), after(10)
    assert low.score().right < 200 < 248 <= right.score().right
    assert high.curves()[0].spans().high[-20:].max() > 1


@pytest.mark.parametrize("cure", [{"l2": 0.03}, {"samples": 2000}], ids=str)
def test_overfitting_shows_and_its_cures_work(cure):
    run = play(lesson("overfitting"))
    train, test = (curve.spans().mean for curve in run.curves())
    assert (train[-1] < train[10] / 2, test[-1] > 2 * test.min()) == (True, True)
    Set(values=cure).apply(run)
    Play().apply(run)
    assert go_on(run, 600).score(run.dataset.test).loss < test[-1] / 2


def test_a_rate_of_ten_never_settles_while_a_middling_one_does():
    highs = {
        rate: run.curves()[0].spans().high[-20:].max() for rate, run in compared("rate", 2).items()
    }
    assert highs[0.3] < 0.05 < 1 < highs[10]


def test_only_the_deep_sigmoids_are_still_stuck():
    right = {name: run.score().right for name, run in compared("depth", 2).items()}
    assert right["sigmoid"] < 160 < 240 < min(right["tanh"], right["relu"])


def test_sgd_comes_last_on_the_spiral():
    losses = {name: run.score().loss for name, run in compared("optimisers", 0).items()}
    assert losses.pop("sgd") > 2 * max(losses.values())
