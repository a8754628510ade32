import numpy as np
import pytest
from sklearn import datasets, preprocessing
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from playground import InputError, Network

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

WINE = datasets.load_wine(as_frame=True)
X, NAMES = WINE.data, np.array(["red", "white", "rosé"])[WINE.target]
BRIEF = {"max_iter": 30, "learning_rate_init": 0.01, "random_state": 0}


@pytest.mark.parametrize("activation", ["identity", "logistic", "tanh", "relu"])
@pytest.mark.parametrize(
    "y", [NAMES, NAMES == "red", 10 * WINE.target], ids=["text", "two", "tens"]
)
def test_a_classifier_gives_the_same_chances_and_labels(activation, y, tmp_path):
    model = make_pipeline(StandardScaler(), MLPClassifier((20, 7), activation, **BRIEF)).fit(X, y)
    Network.from_model(model).save(tmp_path / "net.nnp")
    net, chances = Network.load(tmp_path / "net.nnp"), model.predict_proba(X)
    ours = net.predict(X.iloc[:, ::-1])
    np.testing.assert_allclose(ours, chances[:, -ours.shape[1] :], atol=1e-5, rtol=0)
    assert net.classify(X.to_numpy()).tolist() == model.predict(X).tolist()


@pytest.mark.parametrize(
    "scalers",
    [
        [MinMaxScaler((-2, 1))],
        [MaxAbsScaler(), "passthrough", StandardScaler(with_std=False)],
        [RobustScaler()],
        [
            RobustScaler(with_centering=False),
            make_pipeline(StandardScaler(with_mean=False), MinMaxScaler()),
        ],
    ],
    ids=lambda scalers: type(scalers[0]).__name__,
)
def test_a_regressor_agrees_through_any_scalers(scalers):
    far, y = (
        X + 1e7 * (X.columns == "ash") * isinstance(scalers[0], MinMaxScaler),
        X[["hue", "proline"]],
    )
    inner = make_pipeline(*scalers, MLPRegressor(hidden_layer_sizes=(1024,), **BRIEF))
    model = TransformedTargetRegressor(inner, transformer=StandardScaler()).fit(far, y)
    np.testing.assert_allclose(
        Network.from_model(model).predict(far), model.predict(far), rtol=1e-5
    )


def test_a_search_and_several_labels_at_once():
    scaled, y = preprocessing.scale(X), X[["hue", "ash", "alcohol"]].rank(pct=True).to_numpy() > 0.5
    search = GridSearchCV(MLPClassifier(**BRIEF), {"alpha": [0, 1]}, cv=2).fit(scaled, y)
    net = Network.from_model(search)
    np.testing.assert_allclose(net.predict(scaled), search.predict_proba(scaled), atol=1e-5)
    assert np.array_equal(net.classify(scaled), search.predict(scaled))


def test_it_can_be_reshaped_and_trained_on_with_its_own_labels():
    model = make_pipeline(StandardScaler(), MLPClassifier((600,), **BRIEF)).fit(X, NAMES)
    net = Network.from_model(model)
    net.train(X, NAMES, epochs=0)
    net.resize_layer(0, 20)
    assert np.mean(net.classify(X) == NAMES) > 0.98
    assert net.train(X, NAMES, epochs=20).max() < 0.1
    tuned = Network.from_model(model)
    assert tuned.train(X, NAMES, epochs=20, learning_rate=0.0004).max() < 0.1
    assert tuned.settings["learning_rate"] == 0.0004
    with pytest.raises(InputError, match="no output for the class 'beer'"):
        net.train(X[:1], ["beer"])


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (make_pipeline(PCA(3), MLPClassifier(**BRIEF)), "PCA is not supported"),
        (make_pipeline(MinMaxScaler(clip=True), MLPClassifier(**BRIEF)), "clip=True"),
        (make_pipeline(StandardScaler(), MLPRegressor(loss="poisson", **BRIEF)), "poisson"),
        (make_pipeline(StandardScaler(), LogisticRegression()), "LogisticRegression is not"),
        (MLPClassifier((1025,), **BRIEF), "1025: it must be at most 1,024"),
        (MLPClassifier((2,) * 13, **BRIEF), "hidden layers cannot be 13"),
        (StandardScaler(), "no dense layer"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_not_supported_is_named(model, words):
    with pytest.raises(InputError, match=words):
        Network.from_model(model.fit(X, WINE.target))


def test_an_unfitted_model_or_another_object_is_refused():
    with pytest.raises(InputError, match="MLPClassifier has not been fitted"):
        Network.from_model(MLPClassifier())
    with pytest.raises(InputError, match="A dict cannot be opened"):
        Network.from_model({})
