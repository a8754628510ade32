"""The loss curve: every epoch counts, yet memory stays the same however many there are."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playground.engine.kernels import EXACT_EPOCHS

MAX_SPANS = 256

_MOST_PENDING = 4096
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


class Curve:
    """When the spans run out, neighbours merge and their width doubles."""

    def __init__(self) -> None:
        self._spans = Spans(1, np.empty(0), np.empty(0), np.empty(0))
        self._count = 0
        # Merging costs more than a small network's epoch, so it waits until someone looks.
        self._pending: list[NDArray[np.float64]] = []
        self._pending_count = 0
        self.exact = np.empty(0, np.float32)
        """The first epochs' own losses, for export. A snapshot keeps only the spans."""

    def extend(self, losses: NDArray[np.float64]) -> None:
        if len(losses):
            self._pending.append(losses)
            self._pending_count += len(losses)
        if self._pending_count > _MOST_PENDING:
            self.spans()

    def spans(self, most: int = MAX_SPANS) -> Spans:
        if self._pending:
            losses, self._pending, self._pending_count = np.concatenate(self._pending), [], 0
            if len(self.exact) == self._count < EXACT_EPOCHS:
                firsts = np.minimum(losses[: EXACT_EPOCHS - self._count], 3e38)
                self.exact = np.concatenate([self.exact, firsts], dtype=np.float32)
            self._spans = self._merged(losses, MAX_SPANS)
            self._count += len(losses)
        return self._spans if len(self._spans.mean) <= most else self._merged(np.empty(0), most)

    def _merged(self, losses: NDArray[np.float64], most: int) -> Spans:
        old, count = self._spans, self._count + len(losses)
        width = max(old.width, 1 << ((count - 1) // most).bit_length())
        if width == 1:
            return Spans(1, *[np.concatenate([old.mean, losses])] * 3)
        # Line up the old spans and the new losses, and find where each new span begins.
        starts = np.arange(0, count, width)
        cuts = np.where(
            starts < self._count, starts // old.width, starts - self._count + len(old.mean)
        )
        totals = np.concatenate([old.mean * _lengths(self._count, old.width), losses])
        return Spans(
            width,
            np.minimum.reduceat(np.concatenate([old.low, losses]), cuts),
            np.maximum.reduceat(np.concatenate([old.high, losses]), cuts),
            np.add.reduceat(totals, cuts) / _lengths(count, width),
        )

    def cut(self, count: int) -> "Curve":
        """Its first `count` epochs. The last span keeps the figures of the whole span."""
        width, *arrays = self.spans()
        curve = Curve()
        curve._spans = Spans(width, *(each[: -(-count // width)] for each in arrays))
        curve._count, curve.exact = min(count, self._count), self.exact[:count]
        return curve

    def to_fields(self, most: int = MAX_SPANS) -> dict[str, Any]:
        """For a packet: the losses or, for wider spans, 16-bit steps of their logarithm."""
        width, low, high, mean = self.spans(most)
        if width == 1:
            return {"width": 1, "losses": np.fmin(np.fmax(mean, 0), 3e38).astype(np.float32)}
        scale, levels = _to_levels(np.concatenate([low, high, mean]))
        return {"width": width, "logScale": scale, "levels": levels}

    def to_mean_fields(self, most: int = MAX_SPANS) -> dict[str, Any]:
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
        if test and "testLevels" in fields:
            arrays = np.array([_from_levels(fields["testScale"], fields["testLevels"])] * 3)
        elif test:
            arrays = np.zeros((3, spans))
        elif width == 1:
            arrays = np.array([fields["losses"]] * 3, np.float64)
        else:
            arrays = _from_levels(fields["logScale"], fields["levels"]).reshape(3, -1)
        if arrays.shape != (3, spans) or not np.isfinite(arrays).all():
            raise ValueError("The curve does not match its epochs.")
        curve = cls()
        curve._spans, curve._count = Spans(width, *arrays), count
        if width == 1:
            curve.exact = arrays[2].astype(np.float32)
        return curve


def _to_levels(losses: NDArray[np.float64]) -> tuple[list[float], NDArray[np.uint16]]:
    logs = np.log(np.fmin(np.fmax(losses, _LEAST_LOSS), 3e38))
    least = float(logs.min())
    step = (float(logs.max()) - least) / _LEVELS
    return [least, step], np.rint((logs - least) / (step or 1)).astype(np.uint16)


def _from_levels(scale: list[float], levels: NDArray[np.uint16]) -> NDArray[np.float64]:
    least, step = np.array(scale, np.float64).clip(-99, 99)
    losses: NDArray[np.float64] = np.exp(np.minimum(least + step * levels, 88))
    return losses
