import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import r2_score, root_mean_squared_error

from playground import InputError, Network
from tests.support.tables import as_text, fruit, write

HEADER, *BODY = ROWS = fruit()
FRAME = pd.DataFrame(BODY, columns=HEADER)


@pytest.fixture
def path(tmp_path):
    return write(tmp_path, ROWS)


def test_every_kind_of_rows_gets_the_same_answers(path, tmp_path):
    net = Network.from_table(path)
    assert len(net.train()) == net.usual_epochs
    assert net.classify(path).tolist() == FRAME["fruit"].tolist()
    expected = net.predict(path)
    shuffled = write(tmp_path, [[row[2], row[0], "extra", row[1]] for row in ROWS], "other.csv")
    for given in (
        FRAME,
        FRAME[HEADER[::-1]],
        pl.DataFrame(FRAME.to_dict("list")),
        FRAME.to_dict("list"),
        FRAME.to_dict("records"),
        FRAME.to_numpy(),
        [row[:3] for row in BODY],
        shuffled,
        write(tmp_path, [row[:3] for row in BODY], "bare.csv"),
    ):
        np.testing.assert_array_equal(net.predict(given), expected)
    for one in BODY[0][:3], FRAME.iloc[0], FRAME.iloc[0].to_dict():
        np.testing.assert_array_equal(net.predict(one), expected[:1])


def test_typed_numbers_may_have_either_mark_whatever_the_file_had(tmp_path):
    FRAME.to_csv(tmp_path / "comma.csv", sep=";", decimal=",", index=False)
    net = Network.from_table(tmp_path / "comma.csv")
    answers = [net.predict([length, 1200, "rough"]) for length in (2.125, "2.125", "2,125")]
    np.testing.assert_array_equal(answers, answers[:1] * 3)


def test_files_to_predict_for_are_read_as_the_first_was_and_lose_no_row(tmp_path):
    grades = ["słaby", "dobry", "average"]
    for name, count in ("first.csv", 60), ("second.csv", 3):
        rows = [["grade", "y"], *([grades[at % 3], at % 3] for at in range(count))]
        (tmp_path / name).write_bytes(as_text(rows).encode("cp1250"))
    net = Network.from_table(tmp_path / "first.csv", encoding="cp1250")
    net.train()
    assert net.classify(tmp_path / "first.csv").tolist() == [0, 1, 2] * 20
    assert net.classify(tmp_path / "second.csv").tolist() == [0, 1, 2]


def test_a_network_of_arrays_can_go_on_with_a_file_and_still_be_saved(tmp_path):
    net, rows = Network(2, 1, [3]), [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]] * 8
    net.train([row[:2] for row in rows], [row[2] for row in rows], 300)
    net.train(write(tmp_path, [["a", "b", "xor"], *rows]), epochs=9)
    net.save(tmp_path / "net.nnp")
    assert Network.load(tmp_path / "net.nnp").epoch == 309


def test_a_columns_own_label_comes_before_its_number():
    assert Network.from_table(pd.DataFrame(BODY), target=3).report()["classes"][0] == "fig"


def test_a_data_frame_trains_as_its_file_does(path):
    histories = [Network.from_table(each, seed=3).train(epochs=5) for each in (path, FRAME)]
    np.testing.assert_array_equal(*histories)


def test_results_are_in_the_tables_own_units(path):
    net = Network.from_table(path, "weight", split=100)
    net.train()
    report, answers = net.report(), net.predict(path)
    assert report["train_score"] == pytest.approx(r2_score(FRAME["weight"], answers), 1e-4)
    assert report["train_error"] == pytest.approx(
        root_mean_squared_error(FRAME["weight"], answers), 1e-4
    )
    assert report["baseline_error"] == pytest.approx(FRAME["weight"].std(ddof=0), 1e-4)
    assert report["train_score"] > 0.6
    assert report["test_score"] is None


def test_the_column_that_decides_is_the_one_that_matters():
    columns = dict(zip("abc", np.random.default_rng(0).normal(size=(3, 400)), strict=True))
    net = Network.from_table(columns | {"label": np.where(columns["b"] > 0.5, "high", "low")})
    net.train(epochs=50)
    report = net.report()
    assert report["importance"]["b"] > 0.9
    assert report["baseline"] == "Always low"
    assert report["baseline_score"] == pytest.approx(np.mean(columns["b"] <= 0.5), abs=0.011)


def test_a_saved_network_goes_on_exactly_where_it_stopped(path, tmp_path):
    net = Network.from_table(path)
    net.train(epochs=7)
    (tmp_path / "away").mkdir()
    for name in "net.nnp", "away/alone.nnp", "away/whole.nnp":
        net.save(tmp_path / name, with_rows="whole" in name)
    copy, expected = pickle.loads(pickle.dumps(net)), net.train(epochs=5)

    alone = Network.load(tmp_path / "away/alone.nnp")
    assert alone.classify(BODY[0][:3]).tolist() == ["fig"]
    with pytest.raises(InputError, match=r"without its rows, and 'fruit\.csv' is not beside it"):
        alone.train()
    resaved = tmp_path / "resaved.csv"
    FRAME[HEADER[::-1]].to_csv(resaved, sep=";", decimal=",", index=False)
    for history in (
        copy.train(epochs=5),
        alone.train(resaved, epochs=5),
        Network.load(tmp_path / "net.nnp").train(epochs=5),
        Network.load(tmp_path / "away/whole.nnp").train(epochs=5),
    ):
        np.testing.assert_array_equal(history, expected)


def test_a_network_of_arrays_is_saved_whole_too(tmp_path):
    X = np.random.default_rng(0).normal(size=(6000, 3))
    net = Network(3, 2, [4], task="regression", optimizer="adam", dropout=0.1)
    net.train(X, X[:, :2], 2)
    net.save(tmp_path / "net")
    loaded = Network.load(tmp_path / "net")
    assert (loaded.epoch, loaded.settings) == (2, net.settings)
    np.testing.assert_array_equal(loaded.train(X, X[:, :2], 2), net.train(X, X[:, :2], 2))


def test_raw_rows_and_labels_train_it_too(path):
    net = Network.from_table(path)
    history = net.train([row[:3] for row in BODY], FRAME["fruit"], epochs=30)
    assert history[-1] < history[0] / 3
    assert net.report()["train_rows"] == 80


def test_what_it_cannot_use_is_logged_or_refused(path, caplog):
    net = Network.from_table(path, ignore="weight")
    net.predict([5, "waxy"])
    assert caplog.messages == [
        "'weight' is left out: as you chose.",
        "In 'skin', 'waxy' was not in training, so it counts as a gap.",
    ]
    for words, call in {
        "No column named 'skin'": lambda: net.predict({"length": 5}),
        "have 1 values, but the network needs 2: length, skin": lambda: net.predict([5]),
        "no output for the class 'kiwi'": lambda: net.train([[5, "rough"]], ["kiwi"]),
        "must be softmax for this table": lambda: net.set(output="tanh"),
        "Regression needs numbers": lambda: Network.from_table(path, task="regression"),
        "task cannot be 'guess'": lambda: Network.from_table(path, task="guess"),
        "Cannot read": lambda: Network.from_table(path.with_name("gone.csv")),
        "not a saved run": lambda: Network.load(path),
    }.items():
        with pytest.raises(InputError, match=words):
            call()


def test_the_first_format_of_a_saved_table_network_still_opens():
    net = Network.load(Path(__file__).parent / "fixtures/table-1.nnp")
    assert (net.epoch, net.layer_sizes) == (40, (5, 4, 3))
    assert net.classify(FRAME).tolist() == FRAME["fruit"].tolist()
    assert net.train(epochs=1)[0] < 0.1


@pytest.mark.parametrize(("first", "last"), [("adam", "sgd"), ("sgd", "adam")])
def test_an_optimisers_rate_does_not_depend_on_the_order_of_calls(first, last, tmp_path):
    path = write(tmp_path, fruit())
    changed = Network.from_table(path, optimizer=first)
    changed.set(optimizer=last)
    rate = Network.from_table(path, optimizer=last).settings["learning_rate"]
    assert changed.settings["learning_rate"] == rate


def test_in_a_network_from_format_1_only_an_unusual_rate_counts_as_chosen():
    for name, optimizer, rate in ("arrays-1", "momentum", 0.03), ("table-1", "sgd", 0.05):
        net = Network.load(Path(__file__).parent / "fixtures" / f"{name}.nnp")
        net.set(optimizer=optimizer)
        assert net.settings["learning_rate"] == rate
