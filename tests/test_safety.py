"""People's files are not replaced, and their private values do not travel."""

import base64
import gzip
import re
from pathlib import Path

import numpy as np
import pytest

from playground import InputError, Network
from playground.formats.exports import EXPORTS
from playground.packing import unpack
from tests.support.tables import columns_csv


@pytest.fixture
def net():
    net = Network(1, 1)
    net.train([0, 1], [0, 1], 5)
    return net


@pytest.mark.parametrize("suffix", EXPORTS)
def test_only_our_own_unchanged_output_is_replaced(net, suffix, tmp_path):
    path = tmp_path / f"mine.{suffix}"
    path.write_text(mine := "epoch,loss,val_loss\n1,2,3\n")
    for write in net.export, net.save, net.visualise:
        with pytest.raises(InputError, match="force=True"):
            write(path)
    assert path.read_text() == mine
    net.export(path, force=True)
    first = path.read_bytes()
    net.train(epochs=50)
    net.export(path)
    assert path.read_bytes() != first


def test_an_exported_script_that_was_edited_is_the_persons_own(net, tmp_path):
    net.export(path := tmp_path / "net.py")
    path.write_text(path.read_text() + "print('my work')\n")
    with pytest.raises(InputError, match="would replace"):
        net.export(path)


def test_the_command_replaces_only_its_own_output_unless_forced(run):
    run("train fruit.csv --epochs 1 --layers 2 --out a.nnp")
    for name in "other.csv", "mine.py":
        Path(name).write_text("a,b\n1,2\n")
    table = Path("fruit.csv").read_bytes()
    for line in (
        "predict a.nnp other.csv --out fruit.csv",
        "predict a.nnp fruit.csv --out other.csv",
        "predict a.nnp fruit.csv --out a.nnp",
        "train a.nnp --out mine.py",
    ):
        assert "--force" in run(line, fails=True)
    assert (Path("fruit.csv").read_bytes(), Path("mine.py").read_text()) == (table, "a,b\n1,2\n")
    for _ in range(2):
        run("predict a.nnp fruit.csv --out answers.csv")
    assert "--force" in run("predict a.nnp answers.csv --out answers.csv", fails=True)
    run("train a.nnp --epochs 1 --out mine.py --force")
    assert "def predict" in Path("mine.py").read_text()


def test_no_name_address_or_lone_value_is_in_any_export(tmp_path):
    people = np.arange(90) % 30
    (tmp_path / "t.csv").write_bytes(
        columns_csv(
            patient=[f"Secret {each:02}" for each in people],
            contact=[f"secret{each}@example.org" for each in people],
            country=["Secretland", *np.resize(["Here", "There"], 89)],
            pressure=np.sin(np.arange(90)),
            ill=people % 2,
        )
    )
    net = Network.from_table(tmp_path / "t.csv", hidden=[2])
    net.train(epochs=2)
    assert net.report()["features"] == ["country", "pressure"]
    for suffix in "nnp", "onnx", "py", "svg", "html":
        net.export(tmp_path / f"net.{suffix}")
        data = (tmp_path / f"net.{suffix}").read_bytes()
        if suffix == "html":
            data = gzip.decompress(base64.b64decode(re.search(b'id="frames">([^<]*)', data)[1]))
        assert b"There" in data
        assert b"secret" not in data.lower()


def test_the_values_of_two_rows_cannot_be_worked_out_from_a_saved_network(tmp_path):
    def saved(pay):
        net = Network.from_table({"who": ["Secret", "Hidden"], "pay": pay, "ill": ["no", "yes"]})
        net.save(tmp_path / "net.nnp")
        assert b"Secret" not in (tmp_path / "net.nnp").read_bytes()
        fields, _ = unpack((tmp_path / "net.nnp").read_bytes(), 8)
        return fields["encoding"]["inputs"], fields["plane"].tolist(), fields["bounds"].tolist()

    assert saved([51_234, 78_911]) == saved([52_900, 77_015])
