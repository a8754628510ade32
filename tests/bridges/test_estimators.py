import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from playground import InputError, Network
from playground.estimators import NetworkClassifier, NetworkRegressor

WINE = datasets.load_wine(as_frame=True)


@pytest.mark.parametrize("estimator", [NetworkClassifier(), NetworkRegressor()], ids=str)
def test_it_passes_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 45


@pytest.mark.parametrize(
    "labels", [["c", "a", "b"], [30, -1, 7], [True, False, True], [2.0, 5.0, 9.0]]
)
def test_it_learns_unscaled_columns_and_answers_in_the_labels_given(labels):
    y = np.array(labels)[WINE.target]
    model = NetworkClassifier().fit(WINE.data[::2], y[::2])
    answers = pickle.loads(pickle.dumps(model)).predict(WINE.data[1::2])
    assert (answers.dtype, np.mean(answers == y[1::2]) > 0.94) == (y.dtype, True)
    shuffled = WINE.data[1::2].iloc[:, ::-1]
    assert Network.from_model(model).classify(shuffled).tolist() == answers.tolist()


def test_it_learns_large_quantities_from_columns_far_from_zero():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"time": 1.7e9 + random.uniform(0, 60, 300), "dose": random.normal(0, 1e-6, 300)}
    )
    y = np.column_stack([5e6 + 1e4 * (X.time - 1.7e9), (1e6 * X.dose) ** 2])
    assert cross_val_score(NetworkRegressor(), X, y, cv=3).min() > 0.95


def test_a_search_over_a_pipeline_finds_the_better_settings_and_keeps_scaling():
    grid = {
        "networkclassifier__hidden": [1, (16, 8)],
        "networkclassifier__learning_rate": [1e-6, 0.01],
    }
    pipeline = make_pipeline(PCA(6), NetworkClassifier(epochs=60))
    search = GridSearchCV(pipeline, grid, cv=3).fit(WINE.data, WINE.target)
    assert (list(search.best_params_.values()), search.best_score_ > 0.88) == (
        [(16, 8), 0.01],
        True,
    )


def test_digits_score_as_well_as_with_scikit_learns_own_perceptron():
    """Its score is 0.938. `tests/benchmarks/bridges.py` measures it, and times both."""
    assert (
        cross_val_score(NetworkClassifier(), *datasets.load_digits(return_X_y=True)).mean() > 0.94
    )


def test_the_seed_decides_the_weights():
    first, again, other = (
        NetworkRegressor(epochs=3, seed=seed).fit(WINE.data, WINE.target).loss_curve_.tolist()
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("bad", [{"hidden": 2000}, {"epochs": -1}, {"activation": "logistic"}])
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} cannot be"):
        NetworkClassifier(**bad).fit(WINE.data, WINE.target)
