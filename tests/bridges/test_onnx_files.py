import os
import pickle
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from sklearn import datasets

from playground import InputError, Network
from playground.formats.importers import read_model_file
from playground.nn.activations import HIDDEN_ACTIVATIONS
from tests.support.host import Page
from tests.support.onnx_models import iris_model, model_of
from tests.support.tables import fruit, write

X = np.random.default_rng(0).normal(0, 2, (50, 4)).astype(np.float32)
IRIS = datasets.load_iris()
GELU = "d = Div(z, root) e = Erf(d) f = Add(e, one) g = Mul(z, f) a = Mul(g, half)"


def answers(model, inputs=X):
    session = onnxruntime.InferenceSession(
        model if isinstance(model, Path) else model.SerializeToString()
    )
    return session.run(None, {session.get_inputs()[0].name: inputs})[0]


def between(middle, end="y = Identity(s)"):
    return model_of(
        f"z = Gemm<transB=1, alpha=0.5>(x, w0, b0) {middle} m = MatMul(a, w1) s = Add(b1, m) {end}"
    )


@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
def test_every_activation_goes_out_and_comes_back(activation, tmp_path):
    net, path = Network(4, 3, [30, 9], activation), tmp_path / "net.onnx"
    net.train(X * 50 + 9, np.arange(50) % 3, epochs=3)
    net.export(path)
    expected = answers(path, X * 50 + 9)
    for each in net, Network.from_model(path):
        np.testing.assert_allclose(each.predict(X * 50 + 9), expected, atol=1e-5, rtol=0)
    assert Network.load(path).settings["activation"] == activation


@pytest.mark.parametrize(
    ("middle", "end"),
    [
        (GELU, "y = Softmax(s)"),
        ("g = Sigmoid(z) a = Mul(z, g)", "y = Sigmoid(s)"),
        (
            "n = BatchNormalization(z, b0, b0, b0, spread) r = Relu(n) a = Sub(half, r)",
            "y = Tanh(s)",
        ),
        ("a = Dropout(z)", "y = Relu(s)"),
        ("r = Elu(z) a = Div(r, spread)", "t = Mul(s, root) y = Sub(t, b1)"),
        ("a = LeakyRelu(z)", "t = Sigmoid(s) y = Mul(t, root)"),
        ("a = Tanh(z)", "t = Sign(s) y = Relu(t)"),
    ],
)
def test_a_graph_gives_what_onnxruntime_does(middle, end):
    model = between(middle, end)
    np.testing.assert_allclose(
        Network.from_model(model).predict(X), answers(model), atol=1e-5, rtol=0
    )


@pytest.mark.parametrize(
    ("middle", "words"),
    [
        ("a = Selu(z)", "The operator Selu is not supported"),
        ("a = LayerNormalization(z, b0)", "LayerNormalization is not"),
        ("a = LeakyRelu<alpha=0.2>(z)", "LeakyRelu with alpha=0.2"),
        ('a = Gelu<approximate="tanh">(z)', "approximate='tanh'"),
        ("r = Relu(z) a = Add(z, r)", "A branch in the graph, through Relu, Add"),
        ("g = Sigmoid(z) a = Add(z, g)", "A branch in the graph"),
        ("a = Mul(z, z)", "Mul of two computed values"),
        ("a = Softmax(z)", "softmax before the last layer"),
        ("r = Relu(z) a = Tanh(r)", "does not follow a dense layer"),
        ("a = Div(one, z)", "Div"),
        ("a = Cast<to=7>(z)", "Cast with to=7"),
    ],
)
def test_what_is_not_supported_is_named(middle, words):
    with pytest.raises(InputError, match=words):
        Network.from_model(between(middle))


WHOLE = between(GELU).SerializeToString()


@given(st.integers(0, len(WHOLE) - 1), st.integers(0, 255), st.booleans())
def test_a_damaged_file_opens_or_gets_a_message(at, byte, is_cut):
    data = WHOLE[:at] + bytes([byte]) + (b"" if is_cut else WHOLE[at + 1 :])
    try:
        state = read_model_file(data, "a.onnx").state()
    except InputError as error:
        assert str(error).endswith(".")  # noqa: PT017 (Either outcome is fine.)
    else:
        assert np.isfinite(state.trainer.parameters).all()


class Bomb:
    def __reduce__(self):
        return os.mkdir, ("exploded",)


@pytest.mark.parametrize("name", ["model.pt", "model.joblib", "model.onnx", "model"])
def test_a_pickle_is_never_opened(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(pickle.dumps(Bomb()))
    with pytest.raises(InputError, match=r"is a pickle|not an ONNX file"):
        Network.from_model(name)
    assert not Path("exploded").exists()


def test_weights_in_a_second_file_open_in_python_and_are_explained_in_the_page(tmp_path):
    path, expected = tmp_path / "net.onnx", answers(between(GELU))
    onnx.save(
        between(GELU), path, save_as_external_data=True, size_threshold=0, location="net.data"
    )
    np.testing.assert_allclose(Network.from_model(path).predict(X), expected, atol=1e-5)
    with pytest.raises(InputError, match="external_data=False"):
        read_model_file(path.read_bytes(), path.name)
    (tmp_path / "net.data").unlink()
    with pytest.raises(InputError, match="holds its weights cannot be read"):
        Network.from_model(path)


def test_a_tables_export_comes_back_with_its_columns_but_not_its_files_name(run):
    run("train fruit.csv --epochs 20 --out net.onnx --out net.nnp")
    assert b"fruit.csv" not in Path("net.onnx").read_bytes()
    assert run("predict net.onnx fruit.csv") == run("predict net.nnp fruit.csv")
    assert "at epoch 2," in run("train net.onnx --table fruit.csv --epochs 2")


@pytest.mark.parametrize(
    "address", ["data=circle&features=xx,yy,sinx", "data=handwriting", "data=xor&output=step"]
)
def test_an_export_from_the_page_comes_back(address, tmp_path):
    net = Network.load(f"#{address}")
    net.train(epochs=5)
    net.export(tmp_path / "net.onnx")
    inputs = np.random.default_rng(0).random((9, 64 if "hand" in address else 2))
    again = Network.from_model(tmp_path / "net.onnx")
    np.testing.assert_allclose(again.predict(inputs), net.predict(inputs), atol=1e-6)


def test_scores_become_classes_when_it_is_given_class_numbers():
    net, stated = (Network.from_model(iris_model(), task=task) for task in (None, "classification"))
    assert np.array_equal(net.classify(IRIS.data), stated.classify(IRIS.data))
    assert (
        net.train(IRIS.data, IRIS.target, 5).tolist()
        == stated.train(IRIS.data, IRIS.target, 5).tolist()
    )
    assert np.mean(net.classify(IRIS.data) == IRIS.target) > 0.93


def iris_rows(order):
    names = ["a", "b", "c", "d", "species", "id"]
    rows = [
        [*x, IRIS.target_names[y], at]
        for at, (x, y) in enumerate(zip(*datasets.load_iris(return_X_y=True), strict=True))
    ]
    return [[row[at] for at in order] for row in (names, *rows)]


def upload(page, name, data):
    page.send("upload", name=name, size=len(data))
    page.session.receive(data)
    page.settle()


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (4, 0, 1, 2, 3), (5, 0, 1, 2, 3, 4)])
def test_in_the_page_it_takes_a_table_whose_classes_it_never_knew(order, tmp_path):
    page = Page()
    upload(page, "iris.onnx", iris_model().SerializeToString())
    upload(page, "iris.csv", write(tmp_path, iris_rows(order)).read_bytes())
    assert page.send("attach") == []
    assert "in order: setosa, versicolor, virginica" in " ".join(page.parts["upload"]["notes"])
    page.send("pause")
    assert page.run.model.output == "softmax"
    assert page.run.metrics()[0].right / page.run.metrics()[0].rows > 0.93
    assert page.send("undo") == []
    assert page.run.model.output == "linear"


@pytest.mark.parametrize("is_imported", [True, False])
def test_a_nameless_network_finds_a_label_in_front_again_and_again(is_imported, tmp_path):
    pixels, labels = datasets.load_digits(return_X_y=True)
    path = write(tmp_path, np.column_stack([labels, pixels]).astype(int).tolist())
    (net := Network(64, 10, [30])).train(pixels, labels, 5)
    if is_imported:
        net = Network.from_model(
            model_of("y = Gemm(x, w0, b0)", w0=np.eye(64, 10), b0=np.zeros(10))
        )
    for _ in range(2):
        net.train(path, epochs=20)
        assert np.mean(net.classify(pixels) == labels) > 0.9
        net.save(tmp_path / "net.nnp")
        net = Network.load(tmp_path / "net.nnp")


def test_a_table_of_another_width_does_not_suit_it(tmp_path):
    page = Page()
    upload(page, "iris.onnx", iris_model().SerializeToString())
    upload(page, "iris.csv", write(tmp_path, iris_rows((0, 1, 4))).read_bytes())
    assert not page.parts["upload"]["suitsNetwork"]
    upload(page, "fruit.pt", write(tmp_path, fruit()).read_bytes())
    assert "is a pickle" in page.parts["upload"]["problem"]
    assert page.parts["upload"]["isFinal"]


def test_a_network_of_a_million_weights_outlasts_a_reload(tmp_path):
    net = Network(784, 10, [1024, 128], optimizer="adam")
    net.train(np.eye(10, 784), np.arange(10), epochs=1)
    net.save(tmp_path / "net.nnp")
    page = Page()
    upload(page, "net.nnp", (tmp_path / "net.nnp").read_bytes())
    assert page.parts["snapshot"]["bytes"].size < 4_500_000
    assert np.array_equal(page.reloaded().run.model.weights[1], net.weights[1])
    assert "too large for a page" in page.send("resize", layer=1, size=512)[0]


@pytest.mark.on_site
def test_a_dropped_file_is_shown_reshaped_and_kept(open_tab, tmp_path):
    onnx.save(iris_model(), tmp_path / "iris.onnx")
    tab = open_tab("play=0")
    tab.page.get_by_label("A table or a saved network").set_input_files(tmp_path / "iris.onnx")
    tab.expect_sizes("4,300,3")
    expect(tab.slider()).to_have_value("300")
    tab.slider().fill("200")
    tab.expect_sizes("4,200,3")
    tab.page.wait_for_function("() => location.hash.includes('200')")
    tab.page.reload()
    tab.expect_sizes("4,200,3")
