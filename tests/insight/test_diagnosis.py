"""One seed of each case. tests/benchmarks/diagnosis.py tries hundreds."""

import pytest

from playground.run.commands import Act, Set
from playground.run.snapshot import restore, snapshot
from playground.web.driver import Driver
from tests.insight.cases import (
    HEALTHY,
    TROUBLED,
    drive,
    progress,
    remedy_works,
    troubled_addresses,
    watch,
)


@pytest.mark.parametrize("cause", TROUBLED)
def test_a_known_fault_is_named_and_its_remedy_works(cause):
    driver = drive(next(troubled_addresses(cause, 1)))
    assert watch(driver)["cause"] == cause
    assert remedy_works(driver, cause)


@pytest.mark.parametrize("address", HEALTHY[::2] + HEALTHY[-1:])
def test_plateaus_and_noise_floors_raise_no_alarm(address):
    assert watch(drive(address), 450) is None


@pytest.mark.parametrize(
    ("more", "cause"), [("&init=zeros", "symmetry"), ("&l2=0.01", "penalty"), ("", "rate-low")]
)
def test_a_slow_textbook_network_is_explained_too(more, cause):
    driver = drive(f"layers=2&activation=sigmoid&loss=squared&rate=0.1{more}")
    assert watch(driver)["cause"] == cause
    assert ("plateau" in progress(driver)["message"]) == (more == "")
    assert remedy_works(driver, cause)


def test_a_hopeless_run_stops_unless_it_was_told_to_go_on():
    for stop, plays in ("learned", False), ("never", True), ("100000000", True):
        driver = drive(f"layers=&stop={stop}")
        while progress(driver)["state"] != "stuck":
            driver.work()
        assert progress(driver)["playing"] == plays


def test_a_slow_run_gets_a_hint_but_is_not_stopped():
    driver = drive("rate=0.002")
    while "hint" not in progress(driver):
        driver.work()
    assert (progress(driver)["state"], progress(driver)["playing"]) == ("training", True)


def test_hints_off_keeps_it_quiet_and_a_change_withdraws_a_hint():
    assert watch(drive("layers=&hints=off")) is None
    driver = drive("layers=")
    assert watch(driver)
    driver.apply(Set(values={"learning_rate": 0.1}))
    assert "hint" not in progress(driver)


@pytest.mark.parametrize(
    ("address", "state"), [("layers=1", "stuck"), ("activation=linear&rate=10", "diverged")]
)
def test_a_failed_run_has_its_remedy_again_after_a_reload(address, state):
    first = drive(address)
    while progress(first)["state"] != state:
        first.work()
    driver = Driver(restore(snapshot(first.run)), first.playback, first._processor)
    while driver.work() == 0:
        pass
    assert (progress(driver)["state"], "hint" in progress(driver)) == (state, True)
    driver.apply(Act(type="reset"))
    assert "hint" not in progress(driver)
