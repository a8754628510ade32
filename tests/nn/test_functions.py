import numpy as np
import pytest

from playground.nn.activations import HIDDEN_ACTIVATIONS
from playground.nn.compiled.phases import Hyperparameters
from playground.nn.model import Model
from tests.support import oracle

EXTREMES = [0, 1e-30, 1e-8, 39.9, 40.1, 88, 200, 1e10, 3e38]
SUMS = np.concatenate([np.linspace(-25, 25, 400_001), EXTREMES, np.negative(EXTREMES)])
SUMS = SUMS.astype(np.float32)[:, None]


def bare(output, width=1):
    return Model.of([(np.eye(width), np.zeros(width))], [output])


@pytest.mark.parametrize("name", HIDDEN_ACTIVATIONS)
def test_an_activation_is_within_a_millionth_of_the_true_one(name):
    # Far out, neighbouring float32 sums are whole turns of a sine apart.
    sums = (
        np.vstack([SUMS[abs(SUMS[:, 0]) < 1e4], 399 * SUMS[:400_001]]) if name == "sine" else SUMS
    )
    exact = oracle.ACTIVATIONS[name](sums.astype(float))
    np.testing.assert_allclose(bare(name).predict(sums), exact, rtol=2e-7, atol=8e-7)


@pytest.mark.parametrize("name", HIDDEN_ACTIVATIONS)
def test_an_activation_does_not_hide_a_nan(name):
    assert np.isnan(bare(name).predict(np.array([[np.nan]], np.float32))).all()


def test_softmax_is_within_a_millionth_even_for_huge_sums():
    sums = np.random.default_rng(0).normal(size=(4000, 13)) * np.geomspace(0.1, 1e4, 4000)[:, None]
    sums = sums.astype(np.float32)
    exact = oracle.ACTIVATIONS["softmax"](sums.astype(float))
    np.testing.assert_allclose(bare("softmax", 13).predict(sums), exact, atol=1e-6, rtol=0)


@pytest.mark.parametrize("target", [0, 1])
def test_cross_entropy_keeps_its_digits_where_the_output_has_rounded(target):
    model = bare("sigmoid")
    for z in np.linspace(-30, 30, 241, dtype=np.float32):
        loss = model.score(np.array([[z]]), np.array([[target]]), Hyperparameters()).loss
        assert loss == pytest.approx(np.logaddexp(0, float(-z if target else z)), rel=1e-6)


def test_an_output_of_exactly_a_half_says_no():
    score = bare("sigmoid").score(np.zeros((2, 1)), np.array([[0], [1]]), Hyperparameters())
    assert (score.grades > 0).tolist() == [True, False]
