import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from playground.pca import principal_axes
from playground.views.geometry import Unit, layout


def shape_of(sizes, name="x"):
    names = [[f"{name}{at}" for at in range(size)] for size in (sizes[0], sizes[-1])]
    return {"sizes": sizes, "inputNames": names[0], "outputNames": names[1]}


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
