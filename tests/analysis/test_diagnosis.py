"""One seed of each case. tests/benchmarks/diagnosis.py tries a thousand random ones."""

import re

import pytest

from playground.experiment.commands import Play, Reset, Set, Switch, Write
from playground.experiment.history import Budget, History
from playground.formats.snapshot import restore, snapshot
from playground.live.player import Player
from tests.analysis.cases import (
    HEALTHY,
    TROUBLED,
    playing,
    progress,
    remedy_works,
    watch,
)
from tests.support.examples import go_on


@pytest.mark.parametrize("cause", TROUBLED)
def test_a_known_fault_is_named_and_its_remedy_works(cause):
    for address in TROUBLED[cause]:
        player = playing(address)
        assert watch(player)["cause"] == cause, address
        assert remedy_works(player, cause), address


def test_undoing_a_remedy_brings_the_diagnosis_back():
    player = playing("rate=0.001")
    assert watch(player)
    player.take_remedy()
    player.show_after(player.history.undo)
    while player.work() == 0:
        pass
    assert progress(player)["hint"]["cause"] == "rate-low"


@pytest.mark.parametrize("address", HEALTHY[::2] + HEALTHY[-1:])
def test_plateaus_and_noise_floors_raise_no_alarm(address):
    assert watch(playing(address), 450) is None


@pytest.mark.parametrize(
    ("more", "cause"), [("&init=zeros", "symmetry"), ("&l2=0.01", "penalty"), ("", "rate-low")]
)
def test_a_slow_textbook_network_is_explained_too(more, cause):
    player = playing(f"layers=2&activation=sigmoid&loss=squared&rate=0.1{more}")
    assert watch(player)["cause"] == cause
    assert ("Left alone" in progress(player)["message"]) == (more == "")
    assert remedy_works(player, cause)


@pytest.mark.parametrize("seed", range(20))
def test_xor_at_a_rate_of_ten_is_told_so_unless_it_learns(seed):
    player = playing(f"rate=10&seed={seed}")
    if hint := watch(player, 700):
        assert hint["cause"] == "rate-high"
    else:
        assert go_on(player.run, 8000).status.halt == "goal"


def test_a_remedy_works_after_the_weights_have_decayed():
    player = playing("data=circle&l2=0.1")
    assert watch(player)["cause"] == "penalty"
    watch(player, 2000, until_hint=False)
    decayed = player.run.state
    assert remedy_works(player, "penalty")
    player.show_after(player.history.undo)
    assert (player.run.epoch, player.run.settings.l2) == (decayed.epoch, 0.1)

    player.apply(Set(values={"l2": 0}))
    player.apply(Play())
    assert watch(player)["cause"] == "weights"
    assert "shrunk" in progress(player)["message"]
    assert remedy_works(player, "weights")


def test_a_remedy_keeps_typed_starting_weights_that_are_not_at_fault():
    player = playing("data=and&biases=fixed&rate=0.0001&stop=right")
    player.apply(Write(layer=0, unit=0, value="-1.5"))
    assert watch(player)["remedy"] == "Restart with a rate of 1"
    player.take_remedy()
    assert go_on(player.run, 100).status.halt == "goal"
    assert player.run.model.biases[0].tolist() == [-1.5]


def test_large_typed_rows_that_diverge_are_offered_a_lower_rate():
    player = playing("data=rows&rows=10,20:30;40,50:90;5,5:10&layers=")
    assert watch(player)["cause"] == "rate-high"
    assert remedy_works(player, "rate-high")


@pytest.mark.parametrize("address", ["data=digits&rate=0.003", "rate=0.003"])
def test_the_epochs_that_it_would_need_are_the_real_ones(address):
    player = playing(address)
    watch(player)
    said = re.search(r"about ([\d,]+) epochs", progress(player)["message"])[1].replace(",", "")
    assert go_on(player.run, 100_000).epoch == pytest.approx(int(said), rel=0.05)


def test_units_that_are_switched_off_are_named():
    player = playing("data=xor")
    for unit in range(3):
        player.apply(Switch(layer=0, unit=unit, on=False))
    hint = watch(player)
    assert (hint["cause"], hint["units"]) == ("off", [[0, 0], [0, 1], [0, 2]])
    assert remedy_works(player, "off")


@pytest.mark.parametrize("stop", ["never", "learned"])
def test_a_run_whose_answers_are_right_is_never_called_stuck(stop):
    player = playing(f"data=circle&l1=0.03&stop={stop}")
    hint = watch(player)
    assert float(progress(player)["accuracy"][:-1]) > 95
    assert progress(player)["state"] == "training"
    assert bool(hint) == ("too unsure" in progress(player)["message"]) == (stop == "learned")


def test_a_hopeless_run_stops_unless_it_was_told_to_go_on():
    for stop, plays in ("learned", False), ("never", True), ("100000000", True):
        player = playing(f"layers=&stop={stop}")
        while progress(player)["state"] != "stuck":
            player.work()
        assert progress(player)["playing"] == plays


def test_a_slow_run_gets_a_hint_but_is_not_stopped():
    player = playing("rate=0.002")
    while "hint" not in progress(player):
        player.work()
    assert (progress(player)["state"], progress(player)["playing"]) == ("training", True)


def test_hints_off_keeps_it_quiet_and_a_change_withdraws_a_hint():
    assert watch(playing("layers=&hints=off")) is None
    player = playing("layers=")
    assert watch(player)
    player.apply(Set(values={"learning_rate": 0.1}))
    assert "hint" not in progress(player)


@pytest.mark.parametrize(
    ("address", "state"), [("layers=1", "stuck"), ("activation=linear&rate=10", "diverged")]
)
def test_a_failed_run_has_its_remedy_again_after_a_reload(address, state):
    first = playing(address)
    while progress(first)["state"] != state:
        first.work()
    player = Player(History(restore(snapshot(first.run)), Budget()), first.playback, first._host)
    while player.work() == 0:
        pass
    assert (progress(player)["state"], "hint" in progress(player)) == (state, True)
    player.apply(Reset())
    assert "hint" not in progress(player)
