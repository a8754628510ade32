"""Pictures from Python and from the command."""

import copy
import csv
import io
import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from PIL import ImageOps
from sklearn import datasets

from playground import InputError, Network
from playground.data.samples import SAMPLES, sample_file
from playground.formats.snapshot import snapshot
from tests.support.examples import play, run_at
from tests.support.pictures import SHAPES, encoded, shape, shape_files, write_folder, zipped

FIXTURES = Path(__file__).parents[1] / "fixtures"
DIGITS = datasets.load_digits(as_frame=True)
NEW = [shape(name, 7000 + at, 90) for at, name in enumerate(SHAPES)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("own") / "shapes", shape_files())


@pytest.fixture(scope="module")
def net(folder):
    net = Network.from_pictures(folder, hidden=[16])
    net.train(epochs=80)
    return net


def test_it_answers_for_images_in_any_form(net, tmp_path, caplog):
    files = {f"{at}.jpg": encoded(image, "JPEG") for at, image in enumerate(NEW)}
    write_folder(tmp_path / "new", files)
    (tmp_path / "new.zip").write_bytes(zipped(files))
    squares = np.array([each.resize((32, 32)) for each in NEW])
    paths = [str(tmp_path / "new" / name) for name in files]
    for given in NEW, tmp_path / "new", tmp_path / "new.zip", paths, squares:
        assert tuple(net.classify(given)) == SHAPES
    assert net.classify(paths[2]).tolist() == net.classify(NEW[2]).tolist() == ["ring"]
    assert not caplog.text
    assert tuple(net.classify([ImageOps.invert(each) for each in NEW])) == SHAPES
    assert "dark on light, so 1 of these were inverted" in caplog.text


def test_it_answers_for_arrays_of_any_size_and_trains_on_images(net):
    squares = [np.array(each.resize((32, 32))) for each in NEW]
    photos = [np.array(each.resize((200, 300)).convert("RGB")) for each in NEW]
    for given in squares, np.array(squares)[..., None], photos, np.array(photos), iter(NEW):
        assert tuple(net.classify(given)) == SHAPES
    assert net.classify(photos[1][..., 0]).tolist() == ["cross"]
    with pytest.raises(InputError, match="Multiply them by 255"):
        net.classify(np.array(squares) / 255)
    twin = copy.deepcopy(net)
    twin.train(NEW * 4, SHAPES[::-1] * 4, epochs=300)
    assert tuple(twin.classify(NEW)) == SHAPES[::-1]


@pytest.mark.parametrize(("paper", "ink"), [(200, 40), (150, 60), (110, 20), (90, 220)])
def test_ink_on_grey_paper_is_read_as_on_the_paper_that_it_knows(net, paper, ink):
    photos = [each.point(lambda grey: ink + (paper - ink) * grey / 255) for each in NEW]
    assert net.predict(photos) == pytest.approx(net.predict(NEW), abs=0.03)


def test_a_saved_network_goes_on_and_never_tests_on_what_it_has_learned(net, folder, tmp_path):
    net.save(folder.parent / "net.nnp")
    again, twin = Network.load(folder.parent / "net.nnp"), copy.deepcopy(net)
    assert np.array_equal(again.train(epochs=2), twin.train(epochs=2))

    more = shape_files(24) | {"bar/large.png": encoded(shape("bar", 1, 500))}
    again.train(write_folder(tmp_path, more), epochs=0)
    learned = {row.tobytes() for row in net._run.dataset.train.inputs}
    held = again._run.dataset.test.inputs
    assert len(held) >= 10
    assert not learned & {row.tobytes() for row in held}


def test_a_saved_network_holds_no_picture_and_not_their_average(net, tmp_path):
    net.save(tmp_path / "net.nnp")
    dataset = Network.load(tmp_path / "net.nnp")._run.dataset
    assert (dataset.has_rows, dataset.plane.any()) == (False, False)
    assert len({(each.centre, each.scale) for each in dataset.encoding.inputs}) == 1
    assert not np.ptp(dataset.bounds, axis=1).any()


def test_exports_take_raw_pixels_and_agree(net, tmp_path):
    rows = np.array([each.resize((32, 32)) for each in NEW], float).reshape(3, -1)
    for suffix in "onnx", "py", "png":
        net.export(tmp_path / f"net.{suffix}")
    chances, labels = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(
        None, {"numbers": rows}
    )
    script = runpy.run_path(str(tmp_path / "net.py"))
    assert tuple(labels) == tuple(script["classify"](rows)) == SHAPES
    for answers in chances, script["predict"](rows):
        np.testing.assert_allclose(answers, net.predict(rows), atol=1e-5)


def test_a_data_frame_of_pixels_is_used_by_its_columns_as_any_table_is():
    net = Network.from_table(DIGITS.frame)
    net.train(epochs=40)
    assert (net.layer_sizes, net.settings["variation"]) == ((64, 64, 32, 10), 1)
    assert net.report()["test_score"] > 0.95
    answers = net.classify(DIGITS.data.iloc[:, ::-1])
    assert (answers == DIGITS.target).mean() > 0.95
    assert np.array_equal(answers, net.classify(DIGITS.images))


def test_a_network_for_a_shrunk_table_takes_pictures_of_the_first_size(tmp_path):
    large = DIGITS.images[:200].repeat(5, axis=1).repeat(5, axis=2)
    path = tmp_path / "large.csv"
    np.savetxt(path, np.column_stack([DIGITS.target[:200], large.reshape(200, -1)]), "%d", ",")
    net = Network.from_table(path, hidden=[16])
    net.train(epochs=60)
    assert (net.classify(large) == DIGITS.target[:200]).mean() > 0.85
    assert np.array_equal(net.classify(path), net.classify(large))
    net.save(tmp_path / "net.nnp")
    assert np.array_equal(Network.load(tmp_path / "net.nnp").train(epochs=1), net.train(epochs=1))


@pytest.mark.parametrize("more", ["", "&redraw=1"])
def test_the_pages_handwriting_opens_in_python(more, tmp_path):
    run = play(run_at(f"data=handwriting{more}"), 20)
    (tmp_path / "net.nnp").write_bytes(snapshot(run))
    net, pixels = Network.load(tmp_path / "net.nnp"), DIGITS.data.to_numpy() / 16
    assert np.array_equal(net.predict(pixels), run.model.predict(pixels))
    assert net.out_of_range(16 * pixels).all()
    assert net.train(epochs=1) == pytest.approx(run.train(1))
    net.export(tmp_path / "net.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    [answers] = session.run(None, {"input": pixels.astype(np.float32)})
    np.testing.assert_allclose(answers, net.predict(pixels), atol=1e-5)
    assert net.report()["test_score"] > 0.5


def test_stored_picture_networks_keep_opening():
    assert Network.load(FIXTURES / "pictures-2.nnp").classify(shape("ring", 99, 12)).tolist() == [
        "ring"
    ]
    line = np.zeros((16, 16))
    line[1:15, 7:9] = 1
    assert Network.load(FIXTURES / "doodles-1.nnp").classify(line).tolist() == ["up & down"]


def test_variation_and_images_are_refused_where_there_are_no_pictures(folder):
    with pytest.raises(InputError, match="only for pictures"):
        Network(64, 10).train(DIGITS.data, DIGITS.target, variation=1)
    with pytest.raises(InputError, match="has not learned from pictures"):
        Network.from_table(DIGITS.frame, pictures=False, hidden=[2]).train(folder)


def test_the_command_trains_on_a_folder_and_predicts_for_images(run, folder):
    report = json.loads(run(f"train {folder} --layers 16 --epochs 80 --out net.nnp --json"))
    assert (report["classes"], report["test_score"] > 0.9) == (list(SHAPES), True)
    write_folder(Path("new"), {"=1.png": encoded(NEW[1]), "sub/2.gif": encoded(NEW[2], "GIF")})
    rows = list(csv.reader(io.StringIO(run("predict net.nnp new"))))
    assert [row[:2] for row in rows] == [
        ["picture", "predicted class"],
        ["'=1.png", "cross"],
        ["sub/2.gif", "ring"],
    ]
    assert "2.gif,ring," in run("predict net.nnp new/sub/2.gif")
    two = run(f"predict net.nnp new/sub/2.gif {folder}/bar/00.png")
    assert sorted(row[1] for row in csv.reader(two.splitlines()[1:])) == ["bar", "ring"]
    assert "'fruit.csv' is not one" in run("predict net.nnp new/sub/2.gif fruit.csv", fails=True)
    assert "--variation is only for pictures" in run("train fruit.csv --variation 1", fails=True)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_read_as_meant(name, tmp_path):
    (tmp_path / "sample.csv").write_bytes(sample_file(name))
    net = Network.from_table(tmp_path / "sample.csv")
    net.train()
    report, inputs = net.report(), {"iris": 4, "wine": 13, "diabetes": 10}[name]
    assert (report["target"], len(report["features"])) == (
        SAMPLES[name].columns.split(",")[-1],
        inputs,
    )
    theirs = getattr(datasets, f"load_{name}")(**{"scaled": False} if name == "diabetes" else {})
    ours = pd.read_csv(tmp_path / "sample.csv")
    assert np.array_equal(ours.iloc[:, :-1], theirs.data)
    assert np.array_equal(pd.factorize(ours.iloc[:, -1])[0], pd.factorize(theirs.target)[0])
    assert report["test_score"] > (0.35 if name == "diabetes" else 0.9)


@pytest.mark.slow
def test_the_large_libraries_load_only_for_those_who_need_them():
    program = """
import sys, playground.server.app
from playground.page.markup import Preview, render_page
from tests.support.host import Page
render_page(Preview(), 5)
Page("data=handwriting").train(1)
print({"sklearn", "scipy.linalg", "PIL", "pooch", "polars"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "set()\n", done.stderr
