import numpy as np
import pytest

from playground.data.builtin.catalogue import DATASETS
from playground.page.thumbnails import thumbnail
from tests.support.examples import builtin, play, run_at

MORE = ["parity&bits=4", "parity&bits=5", "parity&bits=6", "xor&fuzzy=1", "digits&fuzzy=1"]


def rows_of(name, **recipe):
    source = builtin(name, **recipe).plot
    return (*source.raw.T, source.targets.squeeze())


@pytest.mark.parametrize("name", [*DATASETS, *MORE])
@pytest.mark.slow
def test_its_own_settings_learn_it_from_95_percent_of_seeds(name):
    runs = (play(run_at(f"data={name}&stop=learned&seed={seed}"), 3000) for seed in range(40))
    assert np.mean([run.status.halt == "goal" for run in runs]) >= 0.95


def test_the_spiral_reaches_97_percent_on_its_test_points_from_x_and_y():
    def reaches(seed):
        run = run_at(f"data=spiral&seed={seed}")
        assert run.model.sizes[0] == 2
        return any(play(run, 50).score(run.dataset.test).right >= 243 for _ in range(20))

    assert np.mean([reaches(seed) for seed in range(40)]) >= 0.95


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("and", lambda a, b: a * b),
        ("or", np.maximum),
        ("nand", lambda a, b: 1 - a * b),
        ("xor", np.not_equal),
        ("xnor", np.equal),
        ("parity", lambda a, b, c: (a + b + c) % 2),
        ("copy", lambda a, _b, _c: a),
        ("adder", lambda a, b: np.column_stack(np.divmod(a + b, 2))),
        ("xor-cloud", lambda x, y: x * y > 0),
        ("circle", lambda x, y: np.hypot(x, y) < 2.5),
        ("plane", lambda x, y: (x + y) / 10),
    ],
)
def test_the_targets_follow_the_rule(name, rule):
    *inputs, targets = rows_of(name)
    np.testing.assert_allclose(targets, rule(*inputs), atol=1e-6)


def test_the_digits_light_the_right_number_of_segments():
    assert sum(rows_of("digits")[:-1]).tolist() == [6, 2, 5, 5, 4, 5, 6, 3, 7, 6]


def test_copy_is_taught_three_rows_and_fuzzy_values_replace_inputs_and_targets():
    assert builtin("copy").train.inputs.tolist() == [[0, 1, 1], [1, 0, 0], [1, 1, 0]]
    assert np.unique(rows_of("xor", fuzzy=True)) == pytest.approx([0.1, 0.9])


def test_the_cones_peak_where_they_should():
    x, y, heights = rows_of("cones", samples=2000)
    for cx, cy, sign in (-4, 2.5, 1), (0, 2.5, -1), (4, 2.5, 1), (-4, -2.5, -1), (0, -2.5, 1):
        near = np.hypot(x - cx, y - cy) < 1
        np.testing.assert_allclose(
            heights[near], sign * (1 - np.hypot(x - cx, y - cy)[near] / 2), atol=1e-5
        )


def test_noise_count_split_and_sample_each_do_their_part():
    x, y, labels = rows_of("xor-cloud", noise=50)
    assert 0.1 < np.mean(labels != (x * y > 0)) < 0.3
    dataset = builtin("circle", samples=200, split=70)
    assert (len(dataset.train.inputs), len(dataset.test.inputs)) == (140, 60)
    assert builtin("circle", split=100).test is None
    assert rows_of("moons", data_seed=1)[0].tolist() != rows_of("moons")[0].tolist()


def test_features_are_made_from_the_point():
    dataset = builtin("circle", features=("x", "yy", "xy", "siny"), split=100)
    x, y = dataset.plot.raw.T
    np.testing.assert_array_equal(dataset.train.inputs.T, [x, y * y, x * y, np.sin(y)])


def test_the_points_never_change():
    assert builtin("xor-cloud").plot.raw[0] == pytest.approx([0.788135, 2.451894])


def test_a_thumbnail_is_the_right_way_up():
    assert {dots.colour: dots.path for dots in thumbnail("and")}["positive"] == "M83 17h0"
