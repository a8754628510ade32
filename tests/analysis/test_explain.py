import numpy as np
import pytest

from playground.analysis.explain import NextUpdate, Place
from playground.experiment.commands import Switch, Update
from playground.experiment.playback import Playback
from playground.nn.compiled.memory import layers_in
from playground.views import diagram
from playground.views.view import View
from tests.support import oracle
from tests.support.examples import parameters, play, run_at

CASES = [
    "layers=3,2",
    "activation=sigmoid&loss=squared&gradients=sum&batch=1",
    "data=spirals&layers=9&batch=100&activation=elu&optimizer=sgd&rate=0.01",
    "data=plane&batch=7&biases=0",
]


@pytest.mark.parametrize("address", CASES)
def test_the_step_matches_a_float64_calculation_and_the_real_update(address):
    run = play(run_at(address), 5)
    Update().apply(run)
    update, model = NextUpdate(run), run.model
    x, y = (each[update.rows].astype(float) for each in run.dataset.train)
    weights, biases = (
        [each.astype(float) for each in arrays] for arrays in (model.weights, model.biases)
    )
    kind = "squared" if run.hyper.loss else "cross-entropy"

    def loss(rows):
        sums = oracle.output_sums(weights, biases, model.activations[:-1], x[rows])
        return oracle.loss(sums, y[rows], model.output, kind)

    for row in {0, len(x) - 1}:
        expected = oracle.finite_differences(lambda row=row: loss([row]), weights)
        for layer, gradient in enumerate(expected):
            for source, unit in np.ndindex(gradient.shape):
                assert update.gradients(Place(layer, unit, source))[row] == pytest.approx(
                    gradient[source, unit], abs=5e-5
                )
    scale = run.hyper.learning_rate * (len(x) if run.hyper.sums_gradients else 1)
    whole = oracle.finite_differences(lambda: loss(slice(None)), weights)
    for old, new, gradient in zip(weights, update.after.model.weights, whole, strict=True):
        np.testing.assert_allclose(new, old - scale * gradient, atol=5e-5)
    Update().apply(run)
    np.testing.assert_array_equal(parameters(run.model), parameters(update.after.model))


def test_it_shows_the_very_dropout_and_optimiser_state_that_the_update_uses():
    run = play(run_at("data=circle&layers=8&dropout=0.5&optimizer=momentum&batch=70"), 3)
    Switch(layer=0, unit=2, on=False).apply(run)
    Update().apply(run)
    update = NextUpdate(run)
    Update().apply(run)
    np.testing.assert_array_equal(parameters(run.model), parameters(update.after.model))
    used = layers_in(run.model.sizes, run.model.memory.gradients)[0][0]
    assert [sum(update.gradients(Place(0, unit, 1))) for unit in range(8)] == pytest.approx(
        used[1], abs=1e-4
    )


def test_the_diagram_fills_a_layer_at_a_time_and_then_shows_errors():
    run = play(run_at("layers=3,2"), 5)
    shown = [diagram.network(run, View(tab="steps", stage=stage, row=3)) for stage in range(9)]
    assert [len(each.get("values", [])) for each in shown] == [2, 5, 7, 8, 8, 8, 8, 8, 0]
    assert [np.count_nonzero(each["signals"]) for each in shown] == [0, 6, 12, 14, 14, 2, 8, 14, 14]


def test_gradient_colours_follow_the_true_gradient():
    run = run_at("layers=3&rate=1")
    signals = diagram.network(run, View(Playback(gradient=True)))["signals"]
    before = parameters(run.model)
    change = (before - parameters(play(run, 1).model))[:9]
    np.testing.assert_allclose(signals, 4 * change / abs(change).max(), atol=1e-3)
