"""Needs the `oracle` extra."""

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from playground import InputError, Network
from playground.nn.activations import HIDDEN_ACTIVATIONS

torch = pytest.importorskip("torch")
nn = torch.nn
pytestmark = pytest.mark.long

X, Y = datasets.load_wine(return_X_y=True)
NORMAL = torch.randn(40, 6, generator=torch.Generator().manual_seed(0))
MODULES = (
    nn.Tanh,
    nn.Sigmoid,
    nn.ReLU,
    nn.Identity,
    nn.LeakyReLU,
    nn.ELU,
    nn.SiLU,
    nn.GELU,
    nn.Softplus,
)


def agree(ours, theirs, rtol=0):
    theirs = theirs.detach().numpy() if torch.is_tensor(theirs) else theirs
    np.testing.assert_allclose(ours, theirs, atol=1e-5, rtol=rtol)


def with_every_activation():
    torch.manual_seed(0)
    blocks = [
        nn.Sequential(nn.Linear(6, 6), nn.BatchNorm1d(6), kind(), nn.Dropout()) for kind in MODULES
    ]
    model = nn.Sequential(
        nn.Flatten(), *blocks, nn.Linear(6, 1024, bias=False), nn.GELU(), nn.Linear(1024, 3)
    )
    model(3 * NORMAL + 1)  # This moves the normalisations' running means.
    return model.eval()


@pytest.mark.parametrize("kind", MODULES)
@pytest.mark.parametrize("end", [nn.Identity(), nn.Softmax(1), nn.Sigmoid(), nn.ReLU()], ids=str)
def test_a_sequential_gives_the_same_outputs(kind, end):
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Linear(6, 300), kind(), nn.Linear(300, 9), kind(), nn.Linear(9, 3), end
    )
    agree(Network.from_model(model).predict(4 * NORMAL), model(4 * NORMAL))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "options", [{}, {"dynamo": False, "opset_version": 17}], ids=["new", "old"]
)
def test_normalisation_and_nesting_open_directly_and_through_onnx(options, tmp_path):
    model, squares = with_every_activation(), NORMAL.reshape(-1, 2, 3)
    torch.onnx.export(model, (squares,), tmp_path / "net.onnx", **options)
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    [theirs] = session.run(None, {session.get_inputs()[0].name: squares.numpy()})
    agree(Network.from_model(tmp_path / "net.onnx").predict(squares), theirs)
    agree(Network.from_model(model).predict(squares), model(squares))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "y", [np.array(["a", "b", "c"])[Y], 5 * (Y > 0), Y / 3], ids=["three", "two", "amounts"]
)
def test_scikit_learns_onnx_export_opens(y):
    from skl2onnx import to_onnx

    kind = MLPRegressor if y.dtype == float else MLPClassifier
    model = make_pipeline(StandardScaler(), MinMaxScaler(), kind(max_iter=60, random_state=0)).fit(
        X, y
    )
    net = Network.from_model(to_onnx(model, X[:1].astype(np.float32)))
    if kind is MLPRegressor:
        agree(net.predict(X)[:, 0], model.predict(X))
    else:
        agree(net.predict(X)[:, -1], model.predict_proba(X)[:, -1])
        assert net.classify(X).tolist() == model.predict(X).tolist()


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


@pytest.mark.parametrize(
    ("module", "words"),
    [
        (nn.Conv2d(1, 1, 1), "Conv2d is not supported"),
        (nn.LayerNorm(6), "LayerNorm is not"),
        (nn.LeakyReLU(0.2), "negative_slope=0.2"),
        (nn.GELU("tanh"), "approximate='tanh'"),
        (nn.Softmax(0), "dim=0"),
        (Residual(nn.Linear(6, 6)), "Residual"),
        (nn.Linear(5, 2), "layer 2 do not fit"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_not_supported_is_named(module, words):
    with pytest.raises(InputError, match=words):
        Network.from_model(nn.Sequential(nn.Linear(6, 6), module))


@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
def test_the_module_has_the_scaling_learns_on_and_comes_back(activation):
    far = X + 1e8 * (np.arange(13) == 2)
    net = Network(13, 3, [12, 5], activation)
    net.train(far, Y, epochs=10)
    module = net.to_torch()
    agree(net.predict(far), chances := module(torch.tensor(far)))
    agree(net.transform(far, 0), module[: 2 if activation == "linear" else 3](torch.tensor(far)))
    agree(Network.from_model(module).predict(far), chances)
    nn.functional.nll_loss(chances.log(), torch.tensor(Y)).backward()
    assert all(each.grad.any() for each in module.parameters())


def test_a_tables_module_takes_gaps_categories_and_dates():
    random, days = np.random.default_rng(0), np.arange(19_000, 19_900)
    size, kind = np.where(days % 9, random.normal(50, 9, 900), np.nan), random.integers(3, size=900)
    table = pd.DataFrame(
        {"size": size, "kind": np.array(list("abc"))[kind], "day": days.astype("M8[D]")}
    )
    table["doors"] = random.choice([2, 3, 5], 900)
    net = Network.from_table(
        table.assign(price=9e4 + 1e3 * kind + days % 7 * 500.5),
        "price",
        categories=["doors"],
        hidden=[8],
    )
    net.train(epochs=5)
    module = net.to_torch()
    places = table.kind.map(module[0].categories["kind"].index)
    raw = table.assign(kind=places, day=days)[module[0].names].to_numpy(float)
    assert net.layer_sizes[0] > 8
    agree(net.predict(table), module(torch.tensor(raw)), rtol=1e-6)


def test_a_module_makes_the_pages_input_features():
    net = Network.load("#data=circle&features=x,yy,xy,siny&biases=0")
    net.train(epochs=5)
    agree(net.predict(NORMAL[:, :2]), net.to_torch()(NORMAL[:, :2].double()))
