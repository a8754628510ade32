import csv
import io
import json
import runpy
import sys
import types
from contextlib import nullcontext
from xml.etree import ElementTree

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from PIL import Image

from playground import InputError, Network
from playground.experiment.commands import Step, Switch
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.formats.exports import EXPORTS
from playground.formats.source import ExportSource
from playground.nn.activations import HIDDEN_ACTIVATIONS
from tests.support.tables import HOSTILE, fruit, write

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(0, 2, (40, 3)).astype(np.float32)


def session_of(net, folder):
    net.export(folder / "net.onnx")
    onnx.checker.check_model(folder / "net.onnx", full_check=True)
    return onnxruntime.InferenceSession(folder / "net.onnx")


def script_of(net, folder):
    net.export(folder / "net.py")
    return types.SimpleNamespace(**runpy.run_path(str(folder / "net.py"), run_name="__main__"))


@pytest.mark.parametrize(
    ("options", "y"),
    [
        *(({"activation": name}, X[:, 0] > 0) for name in HIDDEN_ACTIVATIONS),
        ({"outputs": 3}, X.argmax(axis=1)),
        ({"outputs": 3, "loss": "squared"}, X.argmax(axis=1)),
        ({"outputs": 3, "output": "sigmoid"}, X > 0),
        ({"output": "tanh", "biases": False}, np.sign(X[:, 0])),
        ({"output": "step", "biases": "fixed", "start_bias": 0.1}, X[:, 0] * X[:, 1] > 0),
        ({"outputs": 2, "task": "regression", "activation": ["relu", "sine"]}, X[:, :2]),
    ],
)
def test_onnx_and_the_script_predict_as_the_network_does_and_the_script_learns_as_it_does(
    options, y, tmp_path
):
    options = {"outputs": 1, "learning_rate": 0.05, "batch_size": "full", **options}
    net = Network(3, hidden=[5, 4], **options)
    net.train(X, y, 20)
    script = script_of(net, tmp_path)
    [answers] = session_of(net, tmp_path).run(None, {"input": X})
    np.testing.assert_allclose(answers, net.predict(X), atol=1e-5)
    np.testing.assert_allclose(script.predict(X), net.predict(X), atol=1e-5)

    before = net.predict(X)
    script.train(X, y, epochs=5)
    net.train(X, y, 5)
    assert np.abs(net.predict(X) - before).max() > 1e-3
    np.testing.assert_allclose(script.predict(X), net.predict(X), atol=2e-5)


@pytest.mark.parametrize("target", ["fruit", "weight", "is long"])
def test_exports_of_a_table_take_raw_values(target, tmp_path):
    header, *body = fruit(names=[*HOSTILE[:1], "weight", HOSTILE[2], "fruit"], kinds=HOSTILE[:3])
    frame = pd.DataFrame(body, columns=header)
    frame["weight"] += 1e9  # Beyond what float32 could centre.
    frame["is long"], frame["floor"] = frame[header[0]] > 6, np.arange(80) % 4
    frame.loc[[2, 5], header[0]], frame.loc[6, header[0]] = -999, np.nan
    net = Network.from_table(frame, target, categories="floor")
    net.train(epochs=20)
    frame.loc[[0, 1, 3], header[2]] = [" ROUGH ", "never seen", ""]
    expected, scale = net.predict(frame), frame["weight"].std() if target == "weight" else 1

    session = session_of(net, tmp_path)
    about = {key: json.loads(it) for key, it in session.get_modelmeta().custom_metadata_map.items()}
    feed = {
        "numbers": frame[about["numbers"]].to_numpy(float),
        "categories": frame[about["categories"]].astype(str).to_numpy(object),
    }
    outputs, *labels = session.run(None, feed)
    script = script_of(net, tmp_path)
    np.testing.assert_allclose(outputs, expected, rtol=0, atol=1e-5 * scale)
    np.testing.assert_allclose(script.predict(frame), expected, rtol=0, atol=1e-5 * scale)
    assert not hasattr(script, "os")
    if labels:
        assert script.classify(frame) == net.classify(frame).tolist()
        assert labels[0].tolist() == list(map(str, script.classify(frame)))

    y = np.array([script.units(each, script.TARGETS[0]) for each in frame[target]])[
        :, -expected.shape[1] :
    ]
    misses = [np.square(script.forward(script.LAYERS, script.encode(frame))[0][-1] - y).mean()]
    script.train(frame, frame[target], epochs=30)
    assert (
        np.square(script.forward(script.LAYERS, script.encode(frame))[0][-1] - y).mean() < misses[0]
    )


def test_input_features_and_a_silenced_unit_go_along(tmp_path):
    run = Run.start(Settings.checked({"data": "circle", "features": "y,xx,xy,sinx"}))
    for command in Step(), Switch(layer=0, unit=1, on=False):
        command.apply(run)
        run.advance()
    (tmp_path / "n.nnp").write_bytes(EXPORTS["nnp"].write(ExportSource.of(run, [])))
    net, points = Network.load(tmp_path / "n.nnp"), X[:, :2].copy()
    expected = run.model.predict(run.dataset.inputs_at(points))
    np.testing.assert_array_equal(net.predict(points), expected)
    np.testing.assert_allclose(script_of(net, tmp_path).predict(points), expected, atol=1e-5)
    [answers] = session_of(net, tmp_path).run(None, {"input": points})
    np.testing.assert_allclose(answers, expected, atol=1e-5)


def test_the_pictures_have_the_names_as_text_and_a_map_for_each_unit(tmp_path):
    net = Network.from_table(write(tmp_path, fruit(names=HOSTILE)), hidden=[4, 3])
    net.weights[1][:], net.weights[2][:] = 4, -4
    net.export(tmp_path / "net.svg")
    net.export(tmp_path / "net.PNG")
    tree = ElementTree.parse(tmp_path / "net.svg")
    texts = [each.text for each in tree.iterfind(".//{*}text")]
    assert {"<b>x", "=1+1", '"); import os: rough', "pear"} <= set(texts)
    assert any(HOSTILE[3] in each for each in texts)
    assert len(tree.findall(".//{*}image")) == sum(net.layer_sizes)
    colours = {colour[:3] for _, colour in Image.open(tmp_path / "net.PNG").getcolors(10**6)}
    assert {(0x12, 0x68, 0xC4), (0xE0, 0x6C, 0x00)} <= colours


def test_a_png_is_refused_if_it_would_show_an_empty_box(tmp_path):
    # No usual font has Tangut. Greek and accents are in the font that comes with the playground.
    for name, is_drawn in ("μήκος é", True), ("\U00017000", False):
        net = Network.from_table(
            write(tmp_path, fruit(names=(name, "b", "c", "fruit"))), hidden=[2]
        )
        with nullcontext() if is_drawn else pytest.raises(InputError, match="No font"):
            net.export(tmp_path / f"{is_drawn}.png")
        assert (tmp_path / f"{is_drawn}.png").exists() == is_drawn


@pytest.mark.parametrize("epochs", [0, 300, 40_000])
def test_the_loss_history_has_every_epoch_or_their_means(epochs, tmp_path):
    net = Network(3, 1, batch_size="full")
    history = net.train(X, X[:, 0] > X[:, 1] ** 2, epochs)
    net.export(tmp_path / "loss.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "loss.csv").read_text())))
    assert sum(int(row["epochs"]) for row in rows) == epochs + 1 == int(rows[-1]["epoch"]) + 1
    assert all(row["epochs"] == "1" for row in rows[:10_000])
    for row in rows[1:]:
        end = int(row["epoch"])
        assert float(row["loss"]) == pytest.approx(
            history[end - int(row["epochs"]) : end].mean(), 1e-5
        )


def test_visualise_shows_a_recording_in_a_notebook_or_else_in_the_browser(monkeypatch, tmp_path):
    net, shown = Network(2, 1), []
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda url: shown.append(url) or True)
    net.visualise()
    [page] = tmp_path.iterdir()
    assert shown == [page.as_uri()]
    (snap := tmp_path / "snap/firefox/common").mkdir(parents=True)
    net.visualise()
    assert shown.pop().startswith(snap.as_uri())

    display = types.SimpleNamespace(display=lambda bundle, raw: shown.append(bundle["text/html"]))
    shell = types.SimpleNamespace(kernel=object())
    notebook = types.SimpleNamespace(get_ipython=lambda: shell, display=display)
    monkeypatch.setitem(sys.modules, "IPython", notebook)
    net.visualise()
    assert ElementTree.fromstring(shown[1]).get("srcdoc").split() == page.read_text().split()


def test_a_bad_path_is_named_and_costs_no_file(tmp_path):
    net = Network(2000, 1)
    (tmp_path / "old.svg").write_text("kept")
    for name, words in (
        ("a.pdf", "nnp, onnx, py"),
        ("no/a.py", "Cannot write"),
        ("old.svg", "1,024"),
    ):
        with pytest.raises(InputError, match=words):
            net.export(tmp_path / name)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["kept"]
