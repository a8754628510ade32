"""One answer for each row, in its place and its own type, from every interface."""

import csv
import io
import json
import runpy
import unicodedata
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from playground import InputError, Network
from playground.views import parts
from playground.views.view import View
from tests.support.examples import run_at
from tests.support.tables import as_csv, columns_csv, fruit

RANDOM = np.random.RandomState(2)
PAY, AGE = RANDOM.randint(9000, 90_000, 100), RANDOM.randint(20, 70, 100)
PEOPLE = {"Column pay": PAY, "age": AGE, "town": RANDOM.choice(["Ely", "Rye"], 100)}


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    path = tmp_path_factory.mktemp("people") / "people.csv"
    path.write_bytes(columns_csv(**PEOPLE, rich=np.where(PAY > 40_000, "yes", "no")))
    net = Network.from_table(path, hidden=[4])
    net.train()
    return net


@pytest.fixture
def predict(net, run, tmp_path):
    """The command's lines for this file, once Python is seen to give the same answers."""
    net.save("net.nnp")

    def predict_(text, flags=""):
        (tmp_path / "new.csv").write_text(text)
        printed = run(f"predict net.nnp new.csv {flags}")
        rows = list(csv.DictReader(io.StringIO(printed), delimiter=";" if ";" in text else ","))
        if not flags:
            assert net.classify("new.csv").tolist() == [row["predicted rich"] for row in rows]
        return rows

    return predict_


HEADER = "Column pay,age,town\n"
ROWS = {
    "gaps": (HEADER + "80000,unknown,\n,41,Ely\n,,\n,,Rye\n10000,50,Ely\n", 5),
    "a row of one cell": (HEADER + "80000,30,Ely\nunknown\n10000,50,Ely\n", 3),
    "a first row of unknowns": (
        HEADER + "unknown,unknown,unknown\n80000,30,Ely\n10000,50,Ely\n",
        3,
    ),
    "the same with no header": ("x,x,x\n80000,30,Ely\n-,-,-\n10000,50,Ely\n", 4),
    "a total": (HEADER + "80000,30,Ely\n\nTotal,,\n10000,50,Ely\n\n\n", 3),
    "odd cells": (HEADER + "---,---,---\n#NAME?\n# a comment\n10000,50,Ely\n", 3),
    "a title": ("People, in May\n\n" + HEADER + "10000,50,Ely\n", 1),
    "one row and no header": ("10000,50,Ely", 1),
}


@pytest.mark.parametrize(("text", "count"), ROWS.values(), ids=ROWS)
def test_every_row_of_a_file_gets_its_answer(predict, text, count):
    rows = predict(text)
    assert (len(rows), rows[-1]["predicted rich"]) == (count, "no")
    assert "warning" not in rows[0]


def test_a_row_with_no_inputs_is_pointed_out(predict, caplog):
    predict(ROWS["gaps"][0])
    assert "Line 4 has none of the inputs" in caplog.text


def test_a_blank_line_in_a_file_of_one_column_is_a_row(tmp_path):
    net = Network.from_table({"wave height": [1, 2, 3, 4], "y": [2, 4, 6, 8]}, hidden=[])
    net.train()
    (tmp_path / "new.csv").write_text('wave height\n1\n\n3,5\n""\n\n')
    assert net.predict(tmp_path / "new.csv")[:, 0] == pytest.approx([2, 4, 7, 4], abs=0.05)


def test_a_point_that_may_group_thousands_is_asked_about(predict, run):
    text = "Column pay;age;town\n75.000;30;Ely\n10.500;41;Rye\n"
    assert [row["predicted rich"] for row in predict(text, "--decimal ,")] == ["yes", "no"]
    assert "Choose the decimal mark" in run("predict net.nnp new.csv", fails=True)


def test_a_renamed_column_is_not_matched_by_its_place(net, tmp_path):
    for header in "age,pay,town", "Alter,Lohn,Ort":
        (tmp_path / "new.csv").write_text(f"{header}\n30,80000,Ely\n")
        with pytest.raises(InputError, match="No column named 'Column pay'"):
            net.predict(tmp_path / "new.csv")


def test_a_row_far_outside_the_training_range_is_answered_and_marked(net, predict, caplog):
    rows = predict(HEADER + "80000,30,Ely\n80000,300,Ely\n")
    assert [row["warning"] for row in rows] == ["", "age is far outside the training range"]
    assert "In row 2, 'age' is far outside" in caplog.text
    assert Network.load("net.nnp").out_of_range("new.csv").tolist() == [False, True]
    assert not net.out_of_range(PEOPLE).any()


@pytest.mark.parametrize("rate", [None, 0.01])
def test_a_plain_network_matches_a_data_frames_columns_by_name(rate, tmp_path):
    X, y = load_iris(return_X_y=True, as_frame=True)
    net, turned = Network(4, 3, [8], learning_rate=rate), X[X.columns[::-1]]
    net.train(X, y, 50)
    net.train(turned, y, 50)
    net.save(tmp_path / "net.nnp")
    turned.to_csv(tmp_path / "new.csv")
    expected = net.predict(X.to_numpy())
    assert np.mean(expected.argmax(axis=1) == y) > 0.9
    for each in net, Network.load(tmp_path / "net.nnp"):
        for given in turned, turned.assign(more="text"), tmp_path / "new.csv":
            np.testing.assert_allclose(each.predict(given), expected, atol=1e-5)
    np.testing.assert_array_equal(net.predict(turned.iloc[0]), expected[:1])
    assert net.out_of_range(X[:2].mul([1, 9], axis=0)).tolist() == [False, True]
    with pytest.raises(InputError, match="No column named 'sepal length"):
        net.predict(X.rename(columns={X.columns[0]: "other"}))


@pytest.mark.parametrize(
    "labels", [[False, True], [0.0, 1.0], [7, 9], ["007", "1.50"], [" a", "b "]]
)
def test_a_data_frames_labels_come_back_in_their_own_type(labels, tmp_path):
    frame = pd.DataFrame({"x": np.repeat([1, 2], 3), "target": np.repeat(labels, 3)})
    net = Network.from_table(frame, hidden=[], l2=0)
    net.train()
    net.save(tmp_path / "net.nnp")
    for each in net, Network.load(tmp_path / "net.nnp"):
        answers = each.classify(frame[2:4]).tolist()
        assert (answers, type(answers[0])) == (labels, type(labels[0]))


def test_sigmoid_outputs_are_independent_wherever_that_is_set():
    X = y = [[0, 0], [0, 1], [1, 0], [1, 1]]
    nets = Network(2, 2, output="sigmoid"), Network(2, 2), Network(2, 2)
    nets[1].set(output="sigmoid")
    for net, options in zip(nets, [{}, {}, {"output": "sigmoid"}], strict=True):
        net.train(X, y, **options)
        assert net.classify(X).tolist() == y
    net.train(X, [0, 0, 1, 1])
    assert net.classify(X).tolist() == [0, 0, 1, 1]
    net.train(X, y)
    assert net.classify(X).tolist() == y
    net.set(output="tanh")
    assert net.classify(X).shape == (4, 2)


def test_a_network_of_bare_arrays_goes_by_place_until_it_meets_names(tmp_path):
    X, y = np.column_stack([PAY, AGE]), PAY > 40_000
    net = Network(2, 1)
    net.train(X, y, 50)
    np.testing.assert_array_equal(
        net.predict(pd.DataFrame(X, columns=["x0", "x1"])), net.predict(X)
    )
    for header in False, False, True, True:
        (tmp_path / "t.csv").write_bytes(columns_csv(header, pay=PAY, age=AGE, rich=y.astype(int)))
        net.train(tmp_path / "t.csv", epochs=5)
    assert np.mean(net.classify({"age": AGE, "pay": PAY}) == y) > 0.95


def test_a_tie_is_decided_alike_in_the_accuracy_and_the_confusion_matrix():
    run = run_at("data=circle&init=zeros")
    [[right, _], [_, also_right]] = parts.answers(run, View())["confusion"]
    assert run.metrics()[1].right == right + also_right > 100


def exported(net, folder, frame, numbers):
    """The script's and ONNX's outputs for these rows."""
    net.export(folder / "net.py")
    net.export(folder / "net.onnx")
    session = onnxruntime.InferenceSession(folder / "net.onnx")
    texts = json.loads(session.get_modelmeta().custom_metadata_map["categories"])
    feed = {"numbers": numbers, "categories": frame[texts].to_numpy(object)}
    return runpy.run_path(str(folder / "net.py"))["predict"](frame), session.run(None, feed)[0]


@pytest.mark.parametrize("targets", [["u", "v"], ["p", "q"]])
def test_the_exports_read_awkward_cells_as_predict_does(targets, tmp_path):
    days = pd.date_range("2020-01-01", periods=800).strftime("%Y-%m-%d")
    u, v, x = RANDOM.normal(size=(3, 800))
    columns = {"x": x, "mass": [f"{each:.2f} kg" for each in 5 + u], "day": days}
    columns |= {"city": np.resize(["Köln", "Bonn"], 800), "kids": np.resize(["1", "2", "3+"], 800)}
    answers = {"u": u, "v": 9 * v, "p": u > 0, "q": v > 0}
    frame = pd.DataFrame(columns | {name: answers[name] for name in targets})
    net = Network.from_table(frame, targets, hidden=[5], activation="tanh", l2=0)
    net.train(epochs=2)
    frame = frame[:4].assign(
        x=[np.inf, -np.inf, np.nan, 1],
        city=[unicodedata.normalize("NFD", "KÖLN"), "bonn.", "Köln", "Jena"],
        kids=["2.0", "1", "3+", "2.00"],
    )
    numbers = np.column_stack([frame["x"], (5 + u[:4]).round(2), 18262 + np.arange(4)])
    for outputs in exported(net, tmp_path, frame, numbers):
        np.testing.assert_allclose(outputs, net.predict(frame), atol=1e-4)


def test_a_format_1_network_still_tells_its_lookalike_categories_apart(tmp_path):
    net = Network.load(Path(__file__).parent / "fixtures/table-1-lookalikes.nnp")
    frame = pd.DataFrame({"x": [1.0] * 3, "wood": ["oak", "OAK.", "elm"]})
    assert len(np.unique(net.predict(frame))) == 3
    for outputs in exported(net, tmp_path, frame, frame[["x"]].to_numpy()):
        np.testing.assert_allclose(outputs, net.predict(frame), atol=1e-5)


def test_the_exports_of_scaled_arrays_take_raw_values(tmp_path):
    X, y = load_iris(return_X_y=True)
    for net, targets in (
        (Network(4, 3, [5]), y),
        (Network(4, 2, [5], task="regression"), 50 * X[:, :2]),
    ):
        net.train(X, targets, 20)
        for suffix in "py", "onnx", "html", "csv":
            net.export(tmp_path / f"net.{suffix}")
        script = runpy.run_path(str(tmp_path / "net.py"))
        [outputs] = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(
            None, {"input": np.float32(X)}
        )
        for each in outputs, script["predict"](X):
            np.testing.assert_allclose(each, net.predict(X), rtol=1e-4, atol=1e-5)
        script["train"](X, targets, epochs=1)
        assert np.isfinite(script["predict"](X)).all()


def test_a_one_hot_table_goes_on_after_saving(tmp_path):
    header, *body = fruit()
    frame = pd.get_dummies(pd.DataFrame(body, columns=header), columns=["fruit"], dtype=int)
    (tmp_path / "t.csv").write_bytes(as_csv([frame.columns, *frame.to_numpy()]))
    net = Network.from_table(tmp_path / "t.csv", hidden=[4])
    net.save(tmp_path / "net.nnp")
    loaded = Network.load(tmp_path / "net.nnp")
    np.testing.assert_array_equal(loaded.train(), net.train())
    assert loaded.classify(frame).tolist() == [row[3] for row in body]
