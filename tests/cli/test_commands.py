import csv
import io
import json
import os
import re
import signal
import subprocess
import sys

import pytest

from playground import Network
from tests.support.server import COMMAND
from tests.support.tables import HOSTILE, as_csv, fruit, write


def test_the_json_report_agrees_with_python(run):
    report = json.loads(run("train fruit.csv --target 4 --layers 6,3 --epochs 300 --seed 2 --json"))
    net = Network.from_table("fruit.csv", hidden=[6, 3], seed=2)
    net.train(epochs=300)
    assert report == net.report()
    assert report | {"test_score": round(report["test_score"])} == report | {
        "rows": 80,
        "target": "fruit",
        "task": "classification",
        "classes": ["fig", "pear", "plum"],
        "features": ["length", "weight", "skin"],
        "ignored": [],
        "layer_sizes": [5, 6, 3, 3],
        "test_score": 1,
    }


def test_a_saved_network_goes_on_and_predicts(run, tmp_path):
    first = run("train fruit.csv --ignore weight --layers 16 --epochs 120 --out a.nnp --out a.onnx")
    assert "Left out  weight (as you chose)" in first
    assert re.search(r"Baseline  3\d(\.\d)?% right \(Always \w+\)", first)
    assert "4-16-3, at epoch 125" in run("train a.nnp --epochs 5 --out a.nnp")
    assert "would replace the table" in run("train a.nnp --out fruit.csv", fails=True)
    (tmp_path / "new.csv").write_text("skin;length;note\nrough;10,2;-5\nsmooth;4,0;=A1\n")
    rows = list(csv.reader(io.StringIO(run("predict a.nnp new.csv")), delimiter=";"))
    assert [row[:4] for row in rows] == [
        ["skin", "length", "note", "predicted fruit"],
        ["rough", "10,2", "-5", "plum"],
        ["smooth", "4,0", "'=A1", "fig"],
    ]
    assert sum(float(cell.replace(",", ".")) for cell in rows[1][4:]) == pytest.approx(1)


def test_no_name_or_label_becomes_a_formula(run, tmp_path):
    (tmp_path / "odd.csv").write_bytes(as_csv(fruit(names=HOSTILE, kinds=["=a", "@b", "+c"])))
    run("train odd.csv --epochs 5 --out a.nnp")
    cells = [cell for row in csv.reader(io.StringIO(run("predict a.nnp odd.csv"))) for cell in row]
    assert {"<b>x", "'=1+1", "'@b"} <= set(cells)
    assert not [cell for cell in cells if cell.startswith(tuple("=@+"))]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("train gone.csv", "Cannot read 'gone.csv'"),
        ("train fruit.csv --target colour", "no such column"),
        ("train fruit.csv --layers 0", "--layers cannot be '0'"),
        ("predict a.nnp fruit.csv --out a.xlsx", "makes no .xlsx files"),
        ("train fruit.csv --epochs many", "'many' is not a number"),
        ("train fruit.csv --out fruit.csv", "would replace the table"),
        ("train fruit.csv --out no/a.nnp", "a folder that exists"),
        ("train fruit.csv --target weight --optimizer sgd --rate 999", "diverged"),
        ("predict fruit.csv fruit.csv", "not a saved run"),
    ],
)
def test_bad_input_gets_one_line(run, line, words):
    [message] = run(line, fails=True).splitlines()
    assert words in message


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
def test_a_terminal_shows_progress_and_ctrl_c_keeps_the_work(tmp_path):
    screen, terminal = os.openpty()
    arguments = (
        "train",
        write(tmp_path, fruit()),
        "--layers=16",
        "--epochs",
        "999999999",
        "--out",
        tmp_path / "a.nnp",
    )
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=terminal
    ) as process:
        os.close(terminal)
        shown = b""
        while b"Training [" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert b"Network   5-16-3" in process.communicate()[0]
    os.close(screen)
    assert process.returncode == 130
    assert Network.load(tmp_path / "a.nnp").epoch > 0
