"""No row that a network has trained on may ever be one of its test rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground import Network
from playground.data.tables.prepare import prepare_again
from playground.data.tables.split import keys_of_rows
from tests.support.tables import as_csv, fruit, prepared, read, write

FIXTURES = Path(__file__).parents[1] / "fixtures"
HEADER = ["a", "b", "label"]


def noise(count, seed=0):
    random = np.random.RandomState(seed)
    return [
        [*random.normal(size=2).round(5).tolist(), "ny"[random.randint(2)]] for _ in range(count)
    ]


def inputs_in(rows):
    return {each.tobytes() for each in rows.inputs} if rows else set()


def again(dataset, rows):
    table = read(as_csv([HEADER, *rows]))
    return prepare_again(table, dataset.encoding, "sigmoid", loss_on=lambda _: 0)


@given(st.lists(st.integers(0, 59), min_size=40, max_size=200), st.integers(0, 99))
def test_copies_of_a_row_stay_on_one_side(picks, seed):
    rows = noise(60)
    dataset = prepared(as_csv([HEADER, *rows[:25], *(rows[at] for at in picks)]), split_seed=seed)
    assert not inputs_in(dataset.train) & inputs_in(dataset.test)
    assert len(dataset.train.inputs) + len(dataset.test.inputs) == 25 + len(picks)


EDITS = {
    "sort": sorted,
    "drop": lambda rows: rows[3:],
    "add": lambda rows: [*noise(30, len(rows)), *rows],
    "copy": lambda rows: [*rows, *rows[::7]],
    "relabel": lambda rows: [[a, b, "ny"[a > 0]] for a, b, _ in rows],
    "correct": lambda rows: [[rows[0][0] + 1, *rows[0][1:]], *rows[1:]],
}


@given(st.lists(st.sampled_from(list(EDITS)), min_size=1, max_size=4), st.integers(0, 99))
@pytest.mark.slow
def test_after_any_edits_the_test_rows_are_still_ones_it_never_trained_on(edits, seed):
    rows = noise(200)
    dataset = prepared(as_csv([HEADER, *rows]), split_seed=seed)
    trained = inputs_in(dataset.train)
    for edit in edits:
        dataset = again(dataset, rows := EDITS[edit](rows)).dataset
        trained |= inputs_in(dataset.train)
        assert not trained & inputs_in(dataset.test)
        assert len(dataset.test.inputs) >= 30


def test_rows_that_cannot_be_recognised_give_no_test_score():
    rows = noise(400)
    first = prepared(as_csv([HEADER, *rows]))
    rounded, notes, _ = again(first, [[round(a, 2), round(b, 2), label] for a, b, label in rows])
    assert rounded.test is None
    assert "no test score" in " ".join(notes)
    assert again(rounded, rows).dataset.test is None


def test_edited_training_rows_do_not_slip_into_the_test_by_their_checksums():
    rows = noise(8000)
    first = prepared(as_csv([HEADER, *rows]))
    edited = [[a + 1e-9 * (at % 20 == 0), b, label] for at, (a, b, label) in enumerate(rows)]
    test = again(first, edited).dataset.test
    assert len(test.inputs) > 1800
    assert not inputs_in(first.train) & inputs_in(test)


def test_a_few_input_patterns_are_all_learned_and_none_is_tested():
    dataset = prepared(as_csv([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]] * 30))
    assert (len(dataset.train.inputs), dataset.test) == (120, None)


def test_random_labels_stay_at_chance_through_copies_saving_and_sorting(tmp_path):
    random = np.random.RandomState(0)
    frame = pd.DataFrame(random.normal(size=(400, 20)).round(3)).add_prefix("f")
    frame = pd.concat([frame.assign(label=random.randint(2, size=400))] * 2)
    net = Network.from_table(frame, hidden=[64], l2=0)
    net.train(epochs=150)
    net.save(tmp_path / "net.nnp")
    for each in net, Network.load(tmp_path / "net.nnp"):
        each.train(frame.sort_values("f3")[1:], epochs=5)
        report = each.report()
        assert report["train_score"] > 0.98
        assert report["test_score"] < 0.62
    net.train(frame, frame["label"], epochs=1)
    net.train(frame, epochs=1)
    assert net.report()["test_score"] is None


def test_the_hash_of_a_row_never_changes():
    columns = [np.array([0.0, -0.0, 1.5]), np.array([np.nan, np.nan, 2.0])]
    assert keys_of_rows(columns).tolist() == [*[8378691041955027142] * 2, 4817427931953234300]


def test_a_network_of_format_1_keeps_its_settings_and_its_split(tmp_path):
    """0.1.0 trained it on these rows for 30 epochs, and then got these losses from 3 more."""
    header, *body = fruit()
    resaved = write(tmp_path, [header[::-1], *(row[::-1] for row in body)], "resaved.csv")
    for table in write(tmp_path, fruit()), resaved:
        net = Network.load(FIXTURES / "table-1-no-rows.nnp")
        assert net.train(table, epochs=3) == pytest.approx([0.740024, 0.728829, 0.717348], rel=1e-4)
        assert (net.usual_epochs, net.report()["test_rows"]) == (200, 20)
    net.train(write(tmp_path, [header, *sorted(body)]), epochs=1)
    assert 17 <= net.report()["test_rows"] <= 20

    net = Network.load(FIXTURES / "table-1-no-rows.nnp")
    net.train(write(tmp_path, [header, *sorted(body)]), epochs=1)
    assert net.report()["test_score"] is None


def test_a_format_1_network_whose_last_split_differs_from_its_first_claims_no_test(tmp_path):
    """0.1.0 trained it on these rows, and then on the same rows sorted."""
    header, *body = fruit()
    for rows in body, sorted(body):
        net = Network.load(FIXTURES / "table-1-resorted.nnp")
        net.train(write(tmp_path, [header, *rows]), epochs=0)
        assert net.report()["test_score"] is None


def test_a_network_of_format_2_knows_its_test_rows_in_a_sorted_file(tmp_path):
    header, *body = fruit()
    net = Network.load(FIXTURES / "table-2.nnp")
    net.train(write(tmp_path, [header, *sorted(body)]), epochs=1)
    assert (net.epoch, net.report()["test_rows"], net.report()["test_score"] > 0.8) == (
        101,
        20,
        True,
    )


@pytest.mark.parametrize("name", ["patient_id", "entered"])
def test_one_persons_visits_and_one_rows_repeats_stay_on_one_side(name, tmp_path):
    random, people = np.random.RandomState(0), np.arange(300) % 60
    frame = pd.DataFrame(random.normal(size=(60, 6))[people]).add_prefix("f")
    if name == "entered":
        frame[name] = pd.date_range("2024-01-01", periods=300, freq="h")
    else:
        frame = (frame + random.normal(0, 0.01, frame.shape)).assign(patient_id=people)
    frame.assign(label=random.randint(2, size=60)[people]).to_csv(tmp_path / "t.csv", index=False)
    dataset = prepared((tmp_path / "t.csv").read_bytes())
    train, test = (rows.inputs[:, :6] for rows in dataset.scored)
    assert np.abs(train[:, None] - test).max(axis=2).min() > 0.1
    table = read((tmp_path / "t.csv").read_bytes())
    later = prepare_again(table, dataset.encoding, "sigmoid", loss_on=lambda _: 0).dataset
    assert later.fingerprint == dataset.fingerprint

    # Twenty of them come once more, and those new rows are for training.
    frame = pd.read_csv(tmp_path / "t.csv")
    more = frame[:20].assign(
        **({"f0": frame["f0"] + 0.001} if name != "entered" else {name: "2025-01-01"})
    )
    table = read(pd.concat([frame, more]).to_csv(index=False).encode())
    grown = prepare_again(table, dataset.encoding, "sigmoid", loss_on=lambda _: 0).dataset
    train, test = (rows.inputs[:, :6] for rows in grown.scored)
    assert np.abs(train[:, None] - test).max(axis=2).min() > 0.1


def test_a_rounded_copy_of_a_test_row_is_not_trained_on_beside_it():
    frame = pd.DataFrame(np.random.RandomState(0).normal(size=(200, 5)), columns=[*"abcdy"])
    net = Network.from_table(frame, hidden=[], l2=0)
    net.train(epochs=1)
    net.train(pd.concat([frame, frame[:40].round(2)]), epochs=1)
    assert 30 < net.report()["test_rows"] < 47
    net.train(pd.concat([frame, frame.round(3)]), epochs=1)
    assert net.report()["test_score"] is None
