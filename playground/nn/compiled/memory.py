"""What the kernels work on: a network's numbers in flat arrays, and a table of what lies where.

The shape is data, not code, so one compilation serves every network. Rows are padded with
zeros to whole lanes, so no kernel has a loop for leftovers.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.nn.compiled.lanes import WIDTH

type Floats = NDArray[np.float32]
type Record = Any
type Views = tuple[NDArray[Any], ...]
type Sizes = tuple[int, ...]

BLOCK_ROWS = 64
"""Data rows go through the network this many at a time, so memory ignores the batch size."""

PIECE_FLOATS = 5120
"""A large matrix is taken in pieces of this size, which fit in the processor's nearest cache."""

LAYER = np.dtype(
    [
        ("fan_in", np.int64),
        ("fan_out", np.int64),
        ("in_stride", np.int64),  # fan_in, padded
        ("stride", np.int64),  # fan_out, padded
        ("weights_at", np.int64),  # (fan_in, stride) within parameters and gradients
        ("biases_at", np.int64),  # (stride,)
        ("inputs_at", np.int64),  # (BLOCK_ROWS, in_stride) within the per-unit arrays
        ("units_at", np.int64),  # (BLOCK_ROWS, stride)
        ("switches_at", np.int64),  # (stride,)
        ("activation", np.int64),
        ("has_biases", np.int64),
    ]
)


class Memory(NamedTuple):
    layers: NDArray[np.void]
    parameters: Floats
    gradients: Floats
    switches: Floats
    """1 for each unit that is on; 0 for one that is switched off, and for padding."""
    # One number for each unit and each row of a block:
    sums: Floats
    outputs: Floats
    derivatives: Floats
    deltas: Floats
    targets: Floats
    grades: Floats
    """One for each row of a block."""
    transposed: Floats
    """Room for one layer's weights, turned round for the backward phase."""
    scratch: Floats
    """Room for a piece of a matrix, or for a bit for each number in a block."""


def zeros(count: int, beyond: int = 0) -> Floats:
    """An array that starts on a cache line, so that no lanes straddle two."""
    spare = np.zeros(count + beyond + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + count]


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def _parameter_rows(fan_in: int) -> int:
    """The weights, then the biases; a product writes its rows four at a time."""
    return max(fan_in + 1, -(-fan_in // 4) * 4)


def bytes_needed(sizes: Sequence[int]) -> int:
    """About what `allocate` takes."""
    return 4 * (2 * flat_length(sizes) + 4 * BLOCK_ROWS * sum(map(padded, sizes)))


def flat_length(sizes: Sequence[int]) -> int:
    """The length of a network's array of parameters, with its padding."""
    return sum(_parameter_rows(fan_in) * padded(fan_out) for fan_in, fan_out in pairwise(sizes))


def layers_in(sizes: Sequence[int], flat: NDArray[Any]) -> tuple[Views, Views]:
    """Views of each layer's weights, and of its biases, in an array laid out as parameters are."""
    weights, biases = [], []
    for fan_in, fan_out, _, stride, weights_at, biases_at, *_ in _layer_records(sizes):
        weights.append(flat[weights_at:biases_at].reshape(fan_in, stride)[:, :fan_out])
        biases.append(flat[biases_at : biases_at + fan_out])
    return tuple(weights), tuple(biases)


def cached_by_shape[Found](find: Callable[[Sizes], Found]) -> Callable[[Sizes], Found]:
    """A class may have hundreds of small shapes at once, but few large ones fit in memory."""
    small, large = lru_cache(1024)(find), lru_cache(16)(find)
    return lambda sizes: small(sizes) if sum(sizes) <= 80 else large(sizes)


@cached_by_shape
def places_in(sizes: Sizes) -> NDArray[np.intp]:
    """Where the parameters are, without padding: each layer's weights, then each layer's biases."""
    weights, biases = layers_in(sizes, np.arange(flat_length(sizes)))
    return np.concatenate([view.ravel() for view in (*weights, *biases)])


def _layer_records(sizes: Sequence[int]) -> Iterator[tuple[int, ...]]:
    weights_at = inputs_at = 0
    for fan_in, fan_out in pairwise(sizes):
        in_stride, stride = padded(fan_in), padded(fan_out)
        biases_at = weights_at + fan_in * stride
        units_at = inputs_at + BLOCK_ROWS * in_stride
        places = weights_at, biases_at, inputs_at, units_at, units_at // BLOCK_ROWS
        yield fan_in, fan_out, in_stride, stride, *places, 0, 1
        weights_at, inputs_at = weights_at + _parameter_rows(fan_in) * stride, units_at


def allocate(sizes: Sequence[int]) -> Memory:
    """Lay out a network with these layer sizes, inputs first."""
    count, widths = flat_length(sizes), [padded(size) for size in sizes]
    per_unit, widest = BLOCK_ROWS * sum(widths), max(widths)
    return Memory(
        layers=np.array(list(_layer_records(sizes)), LAYER),
        # A transposition reads whole tiles, so past the last layer's rows.
        parameters=zeros(count, beyond=WIDTH * max(widths[1:])),
        gradients=zeros(count),
        switches=zeros(per_unit // BLOCK_ROWS),
        sums=zeros(per_unit),
        outputs=zeros(per_unit),
        derivatives=zeros(per_unit),
        deltas=zeros(per_unit),
        targets=zeros(BLOCK_ROWS * widths[-1]),
        grades=zeros(BLOCK_ROWS),
        transposed=zeros(max(before * own for before, own in pairwise(widths))),
        scratch=zeros(max(min(PIECE_FLOATS, max(BLOCK_ROWS, widest) * widest), 2 * widest + 128)),
    )
