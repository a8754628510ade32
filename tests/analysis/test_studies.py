import numpy as np
import pytest

from playground import InputError
from playground.analysis import spaces
from playground.analysis.sweeps import RATES, Sweep
from playground.experiment.commands import Play
from playground.experiment.history import Budget, History
from playground.experiment.run import Run
from playground.views import studies
from playground.views.view import View
from tests.support.examples import play, run_at


def finished(address, count, epochs, *, grid=False):
    run = run_at(address)
    starts = Sweep(run, count, epochs, grid=grid)
    for _ in starts.job:
        pass
    return starts


@pytest.mark.parametrize(
    "address", ["layers=2", "data=gauss&optimizer=adam&dropout=0.1&stop=right"]
)
def test_each_start_is_the_very_run_that_its_seed_gives(address):
    starts = finished(address, 12, 600)
    for result, needed in enumerate(starts.needed):
        run = play(Run.start(starts.settings_of(result)), 600)
        assert needed == (run.epoch if run.status.halt == "goal" else 0)
    assert f"{np.count_nonzero(starts.needed)} of 12 learned" in starts.fields()["summary"]


def test_the_grid_shows_that_size_and_rate_both_matter():
    starts = finished("", 1, 2000, grid=True)
    shares = (np.array(starts.needed) > 0).reshape(6, len(RATES), 20).mean(axis=2)
    assert (shares[0].max(), shares[:, 0].max(), shares[4, 4]) == (0, 0, 1)
    settings = starts.settings_of((4 * len(RATES) + 5) * 20 + 7)
    assert (settings.hidden, settings.learning_rate, settings.seed) == ((8,), 1, 7)


def test_too_many_starts_are_refused():
    with pytest.raises(InputError, match="cannot be 1001: it must be from 1 to 1,000"):
        finished("", 1001, 10)


def test_xor_becomes_separable_in_hidden_space():
    run = play(run_at())
    across = studies.study(run, View(tab="space"))["points"][:, 0]
    zeros, ones = across[[0, 3]], across[[1, 2]]
    assert zeros.max() < ones.min() or ones.max() < zeros.min()

    hidden = run.model.trace(run.dataset.train.inputs)[1]
    by_units = studies.study(run, View(tab="space", space=(1, 3, 0)))["points"]
    assert np.corrcoef(by_units[:, 0], hidden[:, 3])[0, 1] == pytest.approx(1)


def test_the_main_components_match_scikit_learn():
    from sklearn.decomposition import PCA

    run = play(run_at("data=circle&layers=6"), 50)
    fields = studies.study(run, View(tab="space", space=(1, 0)))
    peer = PCA(2)
    expected = peer.fit_transform(run.model.trace(run.dataset.train.inputs)[1])
    for axis in 0, 1:
        assert abs(
            np.corrcoef(fields["points"][:, axis], expected[:, axis])[0, 1]
        ) == pytest.approx(1, abs=1e-4)
    assert f"{peer.explained_variance_ratio_.sum():.0%}" in fields["caption"]


def test_the_landscape_is_the_true_loss_along_the_path():
    from scipy.interpolate import RegularGridInterpolator

    # With one weight and one bias, the plane is the whole space.
    history = History(run_at("data=curve&layers=&optimizer=sgd&rate=0.002"), Budget())
    history.apply(Play())
    while history.run.epoch < 30:
        history.advance(1, 10**7)
    job = spaces.landscape(history.run, history.log)
    with pytest.raises(StopIteration) as end:  # noqa: PT012
        while True:
            next(job)
    fields = end.value.value
    height = RegularGridInterpolator(
        (fields["ys"], fields["xs"]), fields["losses"].astype(float), method="cubic"
    )
    np.testing.assert_allclose(
        height(fields["path"][:, ::-1]), history.run.curves()[0].spans().mean, rtol=0.02
    )
    assert "100.0%" in fields["caption"]
