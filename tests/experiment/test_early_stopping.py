import numpy as np
import pytest

from playground import Network
from playground.experiment.commands import Set
from playground.experiment.edits import Draw
from playground.formats.snapshot import restore, snapshot
from tests.live.test_reloading import send_file
from tests.support.examples import go_on, parameters, play, run_at
from tests.support.host import Page
from tests.support.tables import as_csv, fruit

NOISY = "data=circle&noise=40&samples=200&layers=16,16&activation=relu&optimizer=adam"
BEST = f"{NOISY}&stop=best"


def rows_of(rows):
    return {tuple(row) for row in np.hstack(rows)}


def test_validation_rows_come_from_the_training_rows_alone():
    whole, parted = run_at(NOISY).dataset, run_at(BEST).dataset
    train, aside = rows_of(parted.train), rows_of(parted.validation)
    assert (len(train), len(aside), train | aside) == (80, 20, rows_of(whole.train))
    assert rows_of(parted.test) == rows_of(whole.test)


def test_it_goes_back_to_the_epoch_with_the_lowest_validation_loss():
    run = play(run_at(BEST))
    train, aside = run.dataset.train, run.dataset.validation
    net, losses, weights = (
        Network(2, 1, [16, 16], "relu", optimizer="adam", learning_rate=0.01),
        [],
        [],
    )
    for _ in range(run.validation_curve.count - 1):
        net.train(*train, epochs=1)
        chances = np.where(aside.targets, net.predict(aside.inputs), 1 - net.predict(aside.inputs))
        losses.append(-np.log(chances.astype(float).clip(1e-30)).mean())
        weights.append(parameters(net))
    best = int(np.argmin(losses))
    assert (run.status.halt, run.epoch, run.curves()[0].count) == ("best", best + 1, best + 2)
    assert (parameters(run.model) == weights[best]).all()
    assert len(losses) >= run.epoch + 50


@pytest.mark.parametrize("epochs", [3, 40, 70])
def test_a_copy_or_small_slices_end_in_the_same_place(epochs):
    whole, copy = play(run_at(BEST)), restore(snapshot(play(run_at(BEST), epochs)))
    while copy.is_training:
        copy.advance(7, work=20_000)
    assert (copy.epoch, *parameters(copy.model)) == (whole.epoch, *parameters(whole.model))


def test_rows_that_were_trained_on_never_validate():
    run = play(run_at(NOISY), 30)
    Set(values={"stop": "best"}).apply(run)
    assert run.epoch == 0
    go_on(run, 30)
    Set(values={"stop": "never"}).apply(run)
    assert (run.epoch, len(run.dataset.train.inputs), run.validation_curve.count) == (30, 100, 0)


@pytest.mark.parametrize("stop", ["never", "best"])
@pytest.mark.parametrize(
    "values", [{"split": 30}, {"split": 80}, {"samples": 300}, {"data_seed": 5}, {"noise": 10}]
)
def test_a_change_of_points_starts_again_only_if_learned_ones_would_judge_it(values, stop):
    run = play(run_at(f"data=xor-cloud&samples=200&stop={stop}"), 10)
    learned = set(map(tuple, run.dataset.train.inputs))
    Set(values=values).apply(run)
    judges = np.vstack([it.inputs for it in (run.dataset.test, run.dataset.validation) if it])
    assert run.epoch == (10 if learned.isdisjoint(map(tuple, judges)) else 0)


def test_a_drawing_starts_again_when_it_first_has_points_to_spare_and_not_for_each_new_one():
    run, epochs = run_at("data=draw&points=&stop=best"), []
    for at in range(22):
        Draw(x=at / 2 - 5.5, y=at % 3, label=at % 2).apply(run)
        epochs.append(run.epoch)
        run.train(1)
    assert epochs == [*range(9), *range(13)]


def test_going_back_never_takes_back_a_change():
    page = Page(BEST).train(45)
    page.send("resize", layer=0, size=9)
    page.train(5000)
    assert (page.run.status.halt, page.run.epoch > 45, page.run.model.sizes[1]) == ("best", True, 9)


def test_the_page_marks_it_and_can_rewind_reload_and_play_on():
    page = Page(BEST).train(5000)
    best, weights = page.run.epoch, parameters(page.run.model)
    assert page.parts["curve"]["best"] == best < page.parts["curve"]["validationSpans"]["epoch"]
    page = page.reloaded().train(300)
    assert (page.run.epoch, page.run.validation_curve.count) == (best + 300, best + 301)
    page.send("rewind", epoch=best)
    assert (parameters(page.run.model) == weights).all()


@pytest.mark.parametrize("data", ["circle", "curve", "blobs"])
def test_it_ends_even_if_the_loss_would_fall_for_ever(data):
    assert play(run_at(f"data={data}&stop=best"), 100_000).status.halt == "best"


def test_a_truth_table_has_no_rows_to_spare():
    page = Page("stop=best").train(5000)
    assert page.parts["progress"]["state"] == "learned"
    assert "No rows can be spared" in page.parts["progress"]["milestone"]


def test_a_table_keeps_all_its_rows_through_a_save(tmp_path):
    page = Page()
    send_file(page, as_csv(fruit()))
    page.send("adopt")
    count = len(page.run.dataset.train.inputs)
    page.set(stop="best")
    page.train(20_000)
    assert (page.run.status.halt, len(page.run.dataset.train.inputs)) == (
        "best",
        count - count // 5,
    )
    (tmp_path / "net.nnp").write_bytes(snapshot(page.run, with_rows=True))
    assert len(restore((tmp_path / "net.nnp").read_bytes()).own_data.train.inputs) == count
    net = Network.load(tmp_path / "net.nnp")
    net.train(epochs=2)
    assert (net.epoch, len(net._run.dataset.train.inputs)) == (page.run.epoch + 2, count)


@pytest.mark.parametrize(("count", "stop"), [(80, "best"), (95, "never")])
def test_a_trained_network_validates_only_on_the_table_that_it_began_with(count, stop):
    page = Page()
    send_file(page, as_csv(fruit()))
    page.send("adopt")
    page.set(stop="best")
    epoch, page = page.train(10).run.epoch, page.reloaded()
    send_file(page, as_csv(fruit(count)))
    page.send("attach")
    assert (page.run.settings.stop, page.run.epoch) == (stop, epoch)
    assert (page.run.dataset.validation is None) == (stop == "never")
