from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from playground.pca import principal_axes
from playground.views.geometry import Unit, layout


def shape_of(sizes, name="x"):
    names = [[f"{name}{at}" for at in range(size)] for size in (sizes[0], sizes[-1])]
    return {
        "sizes": sizes,
        "inputNames": names[0],
        "outputNames": names[1],
        "pictureSide": 0,
        "hasNumbers": True,
    }


@given(
    st.lists(st.integers(1, 128), min_size=2, max_size=8),
    st.integers(330, 1800),
    st.integers(260, 900),
    st.sampled_from(["x", "a rather long name of a column ", "温度"]),
)
def test_every_unit_is_inside_and_none_overlap(sizes, width, height, name):
    units = layout(shape_of(sizes, name), width, height)["units"]
    x, y, half = (units[:, Unit._fields.index(field)] for field in ("x", "y", "half"))
    assert len(x) == sum(sizes)
    assert ((x > half) & (x < width - half) & (y > half) & (y < height - half)).all()
    apart = np.maximum(abs(x - x[:, None]), abs(y - y[:, None])) >= half + half[:, None]
    assert (apart | np.eye(len(x), dtype=bool)).all()


@given(
    st.lists(st.integers(1, 5), min_size=2, max_size=4),
    st.integers(330, 1800),
    st.integers(170, 900),
)
def test_printed_numbers_all_fit_without_touching_or_none_is_printed(sizes, width, height):
    placed = layout(shape_of(sizes), width, height)
    places, size = placed["numberPlaces"], placed["numberSize"]
    count = sum((before + 1) * own for before, own in pairwise(sizes))
    assert len(places) in (0, count)
    assert len(places) or count > 13 or min(width, height) < 400
    is_apart = (abs(places - places[:, None]) > [3.4 * size, 1.2 * size]).any(axis=2)
    assert (is_apart | np.eye(len(places), dtype=bool)).all()


def test_long_names_that_differ_only_in_the_middle_can_be_told_apart():
    question = "How often do you use public transport: {} times in any one week, on average"
    names = [question.format(count) for count in ("two", "three", "twenty")] + ["a", "b"]
    shape = shape_of([5, 1]) | {"inputNames": names}
    texts = [label["text"] for label in layout(shape, 700, 300)["labels"]]
    assert all(word in text for word, text in zip(("two", "three", "twenty"), texts, strict=False))


@pytest.mark.parametrize("shape", [(50, 4), (6, 300)])
def test_the_principal_axes_match_scikit_learn(shape):
    points = np.random.default_rng(0).normal(size=shape) * np.linspace(1, 3, shape[1])
    axes, fraction = principal_axes(points - points.mean(axis=0))
    peer = PCA(2, svd_solver="full").fit(points)
    np.testing.assert_allclose(abs(axes @ peer.components_.T), np.eye(2), atol=1e-9)
    assert fraction == pytest.approx(peer.explained_variance_ratio_.sum())
    assert not principal_axes(np.outer([1, -1], points[0]))[0][1].any()


@given(
    st.lists(st.integers(1, 128), min_size=2, max_size=14), st.integers(1, 80), st.integers(1, 80)
)
def test_a_tiny_page_still_gets_a_layout(sizes, width, height):
    units = layout(shape_of(sizes), width, height)["units"]
    assert len(units) == sum(sizes)
    assert np.isfinite(units).all()
