import pytest

from tests.support.client import address_of, read_frame
from tests.support.examples import parameters, play, run_at
from tests.support.host import Page

RACE = "data=moons&stop=40&compare=optimizer:sgd,momentum,adam"


def runs(page):
    return page.session.tab.player.comparison.runs


def cards(page):
    return read_frame(page.parts["comparison"]["packets"].tobytes())


def drawn(page):
    return page.parts["progress"]["epoch"], [
        cards(page)[f"contender {at}"]["scores"] for at in range(3)
    ]


@pytest.mark.parametrize(
    ("base", "compare", "alone"),
    [
        ("data=moons&stop=40", "optimizer:sgd,adam", ["optimizer=sgd", "optimizer=adam"]),
        ("data=moons&stop=40&rate=0.1", "optimizer:sgd,adam", ["optimizer=sgd", "optimizer=adam"]),
        ("stop=500", "layers:none,4,3-2", ["layers=", "layers=4", "layers=3,2"]),
        ("data=xor", "seed:0,2", ["seed=0", "seed=2"]),
        ("data=circle&stop=9", "features:x-y,xx-yy", ["features=x,y", "features=xx,yy"]),
        ("data=circle&noise=40&rate=0.3", "stop:best,400", ["stop=best", "stop=400"]),
    ],
)
def test_each_contender_is_the_run_that_its_own_address_gives(base, compare, alone):
    page = Page(f"{base}&compare={compare}&play=1").settle()
    for run, setting in zip(runs(page), alone, strict=True):
        own = play(run_at(f"{base}&{setting}"))
        assert (run.epoch, *parameters(run.model)) == (own.epoch, *parameters(own.model))
    assert not page.parts["progress"]["playing"]


def test_the_transport_steers_them_all_and_the_run_behind_is_untouched():
    page = Page("data=moons").train(7)
    weights = parameters(page.run.model)
    page.send("compare", text="rate:0.1,1")
    page.send("pause")
    for _ in range(3):
        page.send("step")
    assert [run.epoch for run in runs(page.settle())] == [3, 3]
    page.send("reset")
    assert [run.epoch for run in runs(page)] == [0, 0]
    page.set(compare="")
    assert (page.parts["progress"]["epoch"], page.parts["compared"]) == (7, {"part": "compared"})
    assert (parameters(page.run.model) == weights).all()


def test_one_is_carried_on_with_and_undo_brings_back_the_run_before():
    page = Page(f"{RACE}&play=1").settle()
    weights = parameters(runs(page)[2].model)
    assert page.send("carry-on", contender=2) == []
    assert page.parts["setup"]["address"] == "data=moons&optimizer=adam&stop=40&play=1"
    assert (page.run.epoch, *parameters(page.run.model)) == (40, *weights)
    page.send("undo")
    assert (page.run.epoch, page.run.settings.optimizer) == (0, "sgd")


@pytest.mark.parametrize("steps", [0, 5], ids=["at the stop", "past it"])
def test_a_link_and_a_reload_bring_back_the_same_moment(steps):
    page = Page(f"{RACE}&play=1").settle()
    for _ in range(steps):
        page.send("step")
    page.settle().send("share", key="0" * 32)
    friend = Page(address_of(page.parts["share"]["url"])).settle()
    again = page.reloaded(epoch=40 + steps).settle()
    assert drawn(friend) == drawn(again) == drawn(page)
    assert drawn(page)[0] == 40 + steps


def test_runs_that_stopped_at_different_epochs_each_go_on_by_one():
    page = Page(
        "data=circle&noise=30&samples=60&stop=best&compare=layers:4,8,16-16&play=1"
    ).settle()
    stops = [run.epoch for run in runs(page)]
    page.send("step")
    assert [run.epoch - 1 for run in runs(page.settle())] == stops
    assert drawn(page.reloaded(epoch=drawn(page)[0]).settle()) == drawn(page)


def test_the_address_keeps_a_rate_that_all_the_optimisers_are_to_use():
    address = Page("data=circle&rate=0.03&compare=optimizer:sgd,adam").parts["tab"]["address"]
    assert [run.settings.learning_rate for run in runs(Page(address))] == [0.03, 0.03]


def test_typed_weights_are_the_start_of_all():
    page = Page("layers=2")
    page.send("write", layer=0, unit=0, source=0, value="3")
    page.set(compare="rate:0.1,1")
    assert [run.model.weights[0][0, 0] for run in runs(page)] == [3, 3]


def test_one_that_cannot_train_or_diverges_says_so_and_stops_no_other():
    page = Page("data=curve&optimizer=sgd&stop=20&compare=output:softmax,linear&play=1").settle()
    first, second = page.parts["compared"]["contenders"]
    assert (first["canTrain"], "softmax" in first["remark"], second["canTrain"]) == (
        False,
        True,
        True,
    )
    assert "softmax" in page.send("carry-on", contender=0)[0]
    page.send("compare", text="rate:0.01,1000")
    assert [cards(page.settle())[f"contender {at}"]["status"][:8] for at in (0, 1)] == [
        "Stopped ",
        "Diverged",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("optimiser:sgd,adam", "The setting to compare cannot be 'optimiser'"),
        ("rate:0.1", "from 2 to 6 values"),
        ("seed:1,2,3,4,5,6,7", "from 2 to 6 values"),
        ("rate:0.1,.10", "rate 0.1 twice"),
        ("rate:0.1,fast", "rate cannot be 'fast'"),
    ],
)
def test_a_bad_comparison_names_its_cause(text, words):
    page = Page(f"layers=3&compare={text}")
    assert (words in page.problems[0], page.run.model.sizes) == (True, (2, 3, 1))
    assert words in page.send("compare", text=text)[0]


def test_a_link_and_a_reload_keep_the_open_tab():
    page = Page().train(5)
    page.send("look", tab="space")
    page.send("share", key="0" * 32)
    for other in Page(address_of(page.parts["share"]["url"])), page.reloaded():
        assert other.parts["study"]["tab"] == "space"
