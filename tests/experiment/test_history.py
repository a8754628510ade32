import tracemalloc

import numpy as np
import pytest

from playground import InputError
from playground.experiment.commands import (
    Pause,
    Play,
    Release,
    Reseed,
    Reset,
    Resize,
    Set,
    Update,
)
from playground.experiment.edits import Draw, ShapeTable, Toggle
from playground.experiment.history import MOST_STEPS, Budget, History
from playground.formats.snapshot import restore, snapshot
from playground.views.parts import timeline
from tests.support.examples import parameters, play, run_at


def train(history, epochs):
    history.apply(Play())
    end = history.run.epoch + epochs
    while history.run.epoch < end:
        history.advance(end - history.run.epoch, 20_000_000)
    history.apply(Pause())
    return history


def history_of(address, epochs, budget=None):
    return train(History(run_at(f"{address}&stop=never"), budget or Budget()), epochs)


@pytest.mark.parametrize("epoch", [0, 37, 2000])
def test_a_rewound_moment_is_the_run_as_it_was_and_goes_on_the_same(epoch):
    address = "data=circle&optimizer=adam&stop=never"
    history = history_of(address, 3000)
    history.rewind(epoch)
    then = play(run_at(address), epoch)
    Pause().apply(then)
    assert snapshot(history.run) == snapshot(then)
    assert history.run.curves()[0].exact.tolist() == then.curves()[0].exact.tolist()
    np.testing.assert_array_equal(
        parameters(train(history, 9).run.model), parameters(play(then, 9).model)
    )


def test_changes_are_marked_and_rewound_past_and_two_branches_can_be_undone():
    history = history_of("seed=1", 40)
    history.apply(Resize(layer=0, size=6))
    train(history, 30).apply(Set(values={"learning_rate": 0.1}))
    latest = snapshot(train(history, 30).run)
    assert history.log.marks == [(40, "layers 6"), (70, "rate 0.1")]

    history.rewind(20)
    assert (history.run.model.sizes, history.run.settings.learning_rate) == ((2, 4, 1), 0.5)
    history.rewind(500)
    assert (history.run.epoch, len(history.undo_steps)) == (100, 2)
    history.rewind(45)
    train(history, 5)
    assert (history.log.marks, timeline(history)["undoes"]) == ([(40, "layers 6")], "the branch")
    history.rewind(10)
    train(history, 1).undo()
    assert history.run.epoch == 50
    history.undo()
    assert (snapshot(history.run), len(history.log.marks)) == (latest, 2)


@pytest.mark.parametrize(
    ("address", "commands", "undos"),
    [
        ("data=draw", [Set(values={"points": ""})] * 2, 1),
        ("data=draw", [Reseed()] * 2, 2),
        ("data=draw", [Reset(), Reset(), Set(values={"learning_rate": 1})], 1),
        ("data=table", [Reset(), Set(values={"learning_rate": 1}), Toggle(row=0)], 2),
        (
            "data=table&table=" + ",".join("0110100110010110"),
            [ShapeTable(inputs=n, outputs=1) for n in (3, 4)],
            2,
        ),
        ("data=draw", [Draw(x=x, y=0, label=1, continues=x > 0) for x in (0, 1, 2) * 2], 2),
        ("seed=1", [*(Resize(layer=0, size=n, drag=True) for n in (3, 2, 9)), Release()], 1),
        ("seed=1", [*(Resize(layer=0, size=n, drag=True) for n in (3, 4)), Release()], 0),
        ("seed=1", [Resize(layer=0, size=3, drag=True), Set(values={"data": "moons"})], 2),
    ],
)
def test_each_gesture_that_changes_work_is_one_step(address, commands, undos):
    history = history_of(address, 60)
    before = snapshot(history.run)
    for command in commands:
        history.apply(command)
    history.apply(Pause())
    after = snapshot(history.run)
    for _ in range(undos):
        history.undo()
    assert snapshot(history.run) == before
    with pytest.raises(InputError, match="nothing to undo"):
        history.undo()
    history.rewind(30)
    assert history.run.epoch == 30
    for _ in range(undos):
        history.redo()
    assert snapshot(history.latest) == after


def test_single_updates_do_not_replace_the_start():
    history = history_of("data=circle", 0)
    for _ in range(20):
        history.apply(Update())
    history.rewind(0)
    assert history.run.is_untouched
    history.rewind(1)
    train(history, 30).rewind(0)
    assert history.run.is_untouched


def test_training_after_an_undo_does_not_cost_the_redo():
    history = history_of("seed=1", 10)
    history.apply(Reseed())
    undone = snapshot(train(history, 500).run)
    history.undo()
    train(history, 5).redo()
    assert snapshot(history.run) == undone
    history.undo()
    assert history.run.epoch == 15


def test_even_the_largest_network_has_fifty_steps():
    history = history_of(f"layers={','.join(['128'] * 12)}&optimizer=adam&rate=0.0001", 1)
    for step in range(55):
        train(history, 1).apply(Set(values={"l2": step / 1e6 + 1e-7}))
    assert len(history.undo_steps) == 55


def test_steps_past_the_limit_go_oldest_first_and_that_is_said():
    history = history_of("seed=0", 1)
    for _ in range(MOST_STEPS + 3):
        history.apply(Reseed())
    assert history.undo_steps[0].state.settings.seed == 3
    assert timeline(history)["note"] == "To save memory, Undo has lost its earliest 3 steps."


@pytest.mark.parametrize(
    ("layers", "epochs", "budget"), [("4", 10**6, 300_000), ("64,64", 30_000, 400_000)]
)
def test_memory_stays_within_its_budget_and_still_covers_the_run(layers, epochs, budget):
    play(run_at(), 1)
    run = run_at(f"layers={layers}&stop=never")
    tracemalloc.start()
    history = train(History(run, Budget(checkpoints=budget)), epochs)
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert used < budget + 2 * run.state.nbytes  # The run itself, and the latest checkpoint.
    assert "rewinding is coarser" in timeline(history)["note"]
    for epoch in 100, epochs // 2:
        history.rewind(epoch)
        assert history.run.epoch == pytest.approx(epoch, rel=0.1)


def test_thinning_keeps_the_marks_and_never_replays_across_a_change():
    history, true_past = history_of("layers=16", 0, Budget(checkpoints=20_000)), {}
    for step in range(30):
        true_past[10 * step + 5] = parameters(train(history, 5).run.model)
        train(history, 5).apply(Set(values={"learning_rate": (step + 1) / 100}))
    history.undo_steps.clear()
    history.apply(Set(values={"l2": 0.1}))
    assert (history.is_thinned, len(history.log.marks)) == (True, 30)
    found = 0
    for epoch, expected in true_past.items():
        history.rewind(epoch)
        if history.run.epoch == epoch:
            np.testing.assert_array_equal(parameters(history.run.model), expected)
            found += 1
    assert 0 < found < 10


def test_a_run_from_a_link_rewinds_if_its_settings_repeat_it_and_else_says_that_it_cannot():
    plain = play(run_at("stop=100"))
    history = History(restore(snapshot(plain)), Budget())
    history.rewind(30)
    assert (history.run.settings, timeline(history)["note"]) == (plain.settings, "")
    np.testing.assert_array_equal(
        parameters(history.run.model), parameters(play(run_at(), 30).model)
    )

    changed = play(run_at("stop=100"), 50)
    Set(values={"learning_rate": 0.1}).apply(changed)
    history = History(restore(snapshot(play(changed))), Budget())
    history.rewind(30)
    assert history.run.epoch == 100
    assert "The epochs before 100 were not kept" in timeline(history)["note"]
