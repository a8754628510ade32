from time import perf_counter

import numpy as np
import pytest

from playground.data.tasks import BINARY
from playground.experiment.commands import Release, Resize
from playground.live.framer import Framer
from playground.views import diagram, maps
from playground.views.verdict import loss_text
from playground.views.view import View
from tests.support import oracle
from tests.support.examples import go_on, play, run_at


@pytest.mark.parametrize(
    ("loss", "text"),
    [(0.04, "0.0400"), (0.69314, "0.693"), (123.4, "123"), (1.5e-7, "1.50e-07"), (np.nan, "huge")],
)
def test_a_loss_has_three_significant_digits(loss, text):
    assert loss_text(loss) == text


def test_only_a_perfect_score_reads_100_percent():
    assert [BINARY.score_text(each) for each in [3 / 4, 9999 / 10000, 4 / 4]] == [
        "75%",
        "99.9%",
        "100%",
    ]


def test_the_surface_and_the_maps_are_the_right_way_up():
    run = play(run_at("data=xor-cloud&layers=3"), 30)
    shown, model = maps.maps(run, View()), run.model

    def point(row, column, side):
        return [[-6 + 12 * (column + 0.5) / side, 6 - 12 * (row + 0.5) / side]]

    surface, units = shown["surface"].reshape(48, 48), shown["units"].reshape(3, 12, 12)
    for row, column in (0, 0), (3, 11), (9, 2):
        sums = oracle.output_sums(
            model.weights, model.biases, "tanh", point(3 * row, 3 * column, 48)
        )
        assert surface[3 * row, 3 * column] == pytest.approx(127 * np.tanh(sums.item() / 2), abs=1)
        hidden = np.tanh(point(row, column, 12) @ model.weights[0] + model.biases[0])[0]
        assert units[:, row, column] == pytest.approx(127 * hidden, abs=1)


def test_a_large_network_shows_each_layers_strongest_edges():
    run = run_at("layers=32,32")
    fields = diagram.network(run, View())
    assert fields["shown"] == [64, 80, 32]
    edges, weights = fields["edges"][64:-32], fields["weights"][64:-32]
    middle = run.model.weights[1]
    assert len(set(fields["edges"][:64])) == 64
    assert weights.tolist() == middle[edges // 32, edges % 32].tolist()
    assert np.abs(weights).min() >= np.abs(np.delete(middle, edges)).max()


def test_no_part_lags_once_training_stops():
    run = play(run_at("stop=50"), 10)
    framer = Framer(run, perf_counter)
    framer.packets()
    go_on(run)
    assert framer.packets() == Framer(run, perf_counter).packets()


def test_the_snapshot_waits_for_the_end_of_a_drag():
    run = play(run_at(), 10)
    framer = Framer(run, perf_counter)
    before = framer.packets()["snapshot"]
    Resize(layer=0, size=1, drag=True).apply(run)
    framer.note_command()
    assert framer.packets()["snapshot"] == before
    Release().apply(run)
    framer.note_command()
    assert framer.packets()["snapshot"] != before
