"""The loss curve: every epoch counts, yet memory stays the same however many there are."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playground.frames import Levels
from playground.nn.compiled.kernels import EXACT_EPOCHS
from playground.nn.compiled.memory import Floats

MAX_SPANS = 256
NO_LOSS = 1e-19
"""An epoch that had no test rows has a loss below this. Packing raises its 0 to `_LEAST_LOSS`."""

_MOST_PENDING_LOSSES, _MOST_PENDING_ARRAYS = 4096, 64
_LEVELS = 65535
_LEAST_LOSS = 1e-20


class Spans(NamedTuple):
    """The least, greatest and mean loss of each `width` epochs, from epoch 0."""

    width: int
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    mean: NDArray[np.float64]


def _lengths(count: int, width: int) -> NDArray[np.int64]:
    """The epochs in each span; the last may not be full."""
    return np.minimum(width, count - np.arange(0, count, width))


def _merged(old: Spans, old_count: int, losses: NDArray[np.float64], most: int) -> Spans:
    count = old_count + len(losses)
    width = max(old.width, 1 << ((count - 1) // most).bit_length())
    if width == 1:
        return Spans(1, *[np.concatenate([old.mean, losses])] * 3)
    # Line up the old spans and the new losses, and find where each new span begins.
    firsts = np.arange(0, count, width)
    cuts = np.where(firsts < old_count, firsts // old.width, firsts - old_count + len(old.mean))
    totals = np.concatenate([old.mean * _lengths(old_count, old.width), losses])
    return Spans(
        width,
        np.minimum.reduceat(np.concatenate([old.low, losses]), cuts),
        np.maximum.reduceat(np.concatenate([old.high, losses]), cuts),
        np.add.reduceat(totals, cuts) / _lengths(count, width),
    )


class _Parts(NamedTuple):
    spans: Spans = Spans(1, np.empty(0), np.empty(0), np.empty(0))
    merged: int = 0
    """How many epochs the spans cover."""
    exact: Floats = np.empty(0, np.float32)
    pending: tuple[NDArray[np.float64], ...] = ()
    """Later losses. Merging costs more than a small network's epoch, so it waits for a reader."""


class Curve:
    """A curve never changes: `extended` returns a longer one.

    When the spans run out, neighbours merge and their width doubles.
    """

    def __init__(self, count: int = 0, parts: _Parts | None = None) -> None:
        self.count, self._parts = count, parts or _Parts()

    def extended(self, losses: NDArray[np.float64]) -> Curve:
        if not len(losses):
            return self
        spans, merged, exact, pending = self._parts
        curve = Curve(self.count + len(losses), _Parts(spans, merged, exact, (*pending, losses)))
        if curve.count - merged > _MOST_PENDING_LOSSES or len(pending) >= _MOST_PENDING_ARRAYS:
            curve.spans()
        return curve

    def spans(self, most: int = MAX_SPANS) -> Spans:
        spans, merged, exact, pending = self._parts
        if pending:
            losses = np.concatenate(pending)
            if len(exact) == merged < EXACT_EPOCHS:
                firsts = np.minimum(losses[: EXACT_EPOCHS - merged], 3e38)
                exact = np.concatenate([exact, firsts], dtype=np.float32)
            spans = _merged(spans, merged, losses, MAX_SPANS)
            self._parts = _Parts(spans, self.count, exact)
        return spans if len(spans.mean) <= most else _merged(spans, self.count, np.empty(0), most)

    @property
    def exact(self) -> Floats:
        """The first epochs' own losses, for export. Checkpoints and snapshots keep only spans."""
        self.spans()
        return self._parts.exact

    @property
    def nbytes(self) -> int:
        spans, merged, exact, _ = self._parts
        return 3 * spans.mean.nbytes + exact.nbytes + 8 * (self.count - merged)

    @cached_property
    def without_exact(self) -> Curve:
        spans, merged, _, pending = self._parts
        return Curve(self.count, _Parts(spans, merged, pending=pending))

    def with_exact_from(self, longer: Curve) -> Curve:
        return Curve(self.count, _Parts(self.spans(), self.count, longer.exact[: self.count]))

    def truncated(self, count: int) -> Curve:
        """Its first epochs. A last span that is cut keeps the figures of the whole span."""
        if count == self.count:
            return self
        width, *arrays = self.spans()
        spans = Spans(width, *(each[: -(-count // width)] for each in arrays))
        return Curve(count, _Parts(spans, count, self.exact[:count]))

    def blank(self) -> Curve:
        """A curve of as many zeros, which stand for epochs that had no test rows."""
        width, _, _, mean = self.spans()
        spans = Spans(width, *[np.zeros_like(mean)] * 3)
        return Curve(self.count, _Parts(spans, self.count, np.zeros_like(self.exact)))

    def to_fields(self, most: int = MAX_SPANS) -> Levels:
        """For a packet: the losses or, for wider spans, 16-bit steps of their logarithm."""
        width, low, high, mean = self.spans(most)
        if width == 1:
            return {"width": 1, "losses": np.fmin(np.fmax(mean, 0), 3e38).astype(np.float32)}
        scale, levels = _to_levels(np.concatenate([low, high, mean]))
        return {"width": width, "logScale": scale, "levels": levels}

    def to_mean_fields(self, most: int = MAX_SPANS) -> Levels:
        """The means alone, as a test curve goes beside its training curve."""
        scale, levels = _to_levels(self.spans(most).mean)
        return {"testScale": scale, "testLevels": levels}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any], count: int, *, test: bool = False) -> Self:
        """Raises ValueError unless the fields hold a curve of `count` epochs."""
        width = fields["width"]
        if type(width) is not int or not 0 < width < 2**53 or width.bit_count() != 1:
            raise ValueError("A span's width must be a power of two.")
        spans = -(-count // width)
        if spans > MAX_SPANS:
            raise ValueError("The curve has too many spans.")
        if test and "testLevels" not in fields:
            return cls()
        if test:
            arrays = np.array([_from_levels(fields["testScale"], fields["testLevels"])] * 3)
        elif width == 1:
            arrays = np.array([fields["losses"]] * 3, np.float64)
        else:
            arrays = _from_levels(fields["logScale"], fields["levels"]).reshape(3, -1)
        if arrays.shape != (3, spans) or not np.isfinite(arrays).all():
            raise ValueError("The curve does not match its epochs.")
        exact = arrays[2, : spans if width == 1 else 0].astype(np.float32)
        return cls(count, _Parts(Spans(width, *arrays), count, exact))


def _to_levels(losses: NDArray[np.float64]) -> tuple[list[float], NDArray[np.uint16]]:
    logs = np.log(np.fmin(np.fmax(losses, _LEAST_LOSS), 3e38))
    least = float(logs.min())
    step = (float(logs.max()) - least) / _LEVELS
    return [least, step], np.rint((logs - least) / (step or 1)).astype(np.uint16)


def _from_levels(scale: list[float], levels: NDArray[np.uint16]) -> NDArray[np.float64]:
    least, step = np.array(scale, np.float64).clip(-99, 99)
    losses: NDArray[np.float64] = np.exp(np.minimum(least + step * levels, 88))
    return losses
