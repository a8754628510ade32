import numpy as np
import pytest

from playground.formats.snapshot import restore, snapshot
from playground.nn.compiled import variation
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.phases import Hyperparameters
from playground.nn.model import Model
from playground.nn.trainer import Trainer
from tests.support.examples import parameters, run_at

SIDE = 21  # Its square is no whole number of lanes.


def varied(picture, strength=1.0, count=60):
    rows = Rows(np.tile(picture.ravel(), (count, 1)), np.ones((count, 1)))
    hyper = Hyperparameters(batch_size=count, variation=strength, picture_side=SIDE)
    trainer = Trainer(Model([SIDE**2, 1], ["sigmoid"]), rows)
    return trainer.dry_run(hyper, from_start=True)[1][0].outputs.reshape(count, SIDE, SIDE)


@pytest.mark.parametrize("strength", [0.5, 1.0])
def test_each_change_is_as_large_as_stated(strength):
    """A picture whose pixels hold their own column shows where each pixel was read from."""
    read = varied(1000.0 * np.indices((SIDE, SIDE))[1], strength) / 1000
    sizes, slants = (
        (read[:, 10, 12] - read[:, 10, 8]) / 4 - 1,
        (read[:, 12, 10] - read[:, 8, 10]) / 4,
    )
    shifts = (read[:, 10, 10] - 10) / SIDE
    for changes, most in (
        (sizes, variation.SIZE),
        (slants, variation.SLANT + variation.TURN),
        (shifts, variation.SHIFT + variation.BEND / 2),
    ):
        assert 0.7 < np.abs(changes).max() / (strength * most) < 1.001
        assert changes.min() < 0 < changes.max()


def test_a_plain_picture_gets_only_noise_even_at_its_edges():
    noise = varied(np.full((SIDE, SIDE), 0.7)) - 0.7
    assert np.abs(noise).max() == pytest.approx(variation.NOISE, abs=1e-3)
    assert abs(noise.mean()) < 0.002
    assert abs(np.corrcoef(noise[0].ravel(), noise[1].ravel())[0, 1]) < 0.2


def test_an_update_learns_from_the_pictures_that_a_dry_run_shows():
    run = run_at("data=handwriting&layers=&l2=0")
    run.train(1)
    rows, [inputs, outputs] = run.trainer.dry_run(run.hyper)
    assert np.abs(inputs.outputs - run.dataset.train.inputs[rows]).mean() > 0.05
    errors = outputs.outputs - run.dataset.train.targets[rows]
    wanted = run.model.weights[0] - 0.1 * inputs.outputs.T @ errors / len(rows)
    run.train(1, work=0)
    np.testing.assert_allclose(run.model.weights[0], wanted, atol=1e-6)


@pytest.mark.parametrize(
    "address", ["data=handwriting&layers=5", "data=doodles&doodles=a:aa99;b:9aa9&batch=full"]
)
def test_neither_slicing_nor_saving_changes_what_is_learned(address):
    whole, sliced = run_at(address), run_at(address)
    while whole.epoch < 3:
        whole.train(3 - whole.epoch, work=10**12)
    while sliced.epoch < 3:
        sliced.train(1, work=200_000)
        sliced = restore(snapshot(sliced))
    assert np.array_equal(parameters(whole.model), parameters(sliced.model))


def test_scores_are_taken_on_the_pictures_as_they_are():
    run = run_at("data=handwriting&variation=3")
    assert run.train(1)[0] == pytest.approx(run.score().loss, rel=1e-5)
