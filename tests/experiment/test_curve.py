import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from playground.experiment.curve import MAX_SPANS, Curve


@given(st.lists(st.sampled_from([0, 1, 2, 255, 256, 257, 1000, 70_001]), min_size=1, max_size=8))
def test_every_epoch_counts_however_it_arrives(lengths):
    losses = np.random.default_rng(0).random(1 + sum(lengths))
    whole = Curve()
    for piece in np.split(losses, np.cumsum(lengths)):
        whole = whole.extended(piece)
        if len(piece) % 2:
            whole.spans()
    curve = whole.spans()

    spans = [losses[start : start + curve.width] for start in range(0, len(losses), curve.width)]
    assert min(len(losses), MAX_SPANS // 2) <= len(spans) <= MAX_SPANS
    assert curve.low.tolist() == [span.min() for span in spans]
    assert curve.high.tolist() == [span.max() for span in spans]
    np.testing.assert_allclose(curve.mean, [span.mean() for span in spans])


@given(st.integers(1, 5000), st.sampled_from([64, MAX_SPANS]))
def test_a_packed_curve_keeps_three_digits_and_can_go_on(count, most):
    losses = np.geomspace(10, 1e-9, count + 700)
    curve = Curve()
    curve = curve.extended(losses[:count])
    copy = Curve.from_fields(curve.to_fields(most), count)
    curve, copy = (each.extended(losses[count:]) for each in (curve, copy))
    np.testing.assert_allclose(copy.spans(32)[1:], curve.spans(32)[1:], rtol=3e-4)
