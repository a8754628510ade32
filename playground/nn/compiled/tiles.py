"""Tiles: the innermost loops of a matrix product, which keep their sums in registers.

A tile adds up some rows and columns of the product, term by term and in order. So whatever the
tiles' shapes, and whether or not zeros are skipped, every sum comes out the same.

As in `lanes.py`, each function emits instructions, and kernels call it without `builder`.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from playground.nn.compiled.compiler import VECTOR_FLOATS
from playground.nn.compiled.lanes import MATRIX, WIDTH, Primitive, keep_rolled, primitive

TILE_ROWS = 4
WIDEST = {16: 64, 8: 24}.get(VECTOR_FLOATS, 16)
"""The most columns whose sums fit in the registers, for a tile of four rows."""
WIDEST_ROW = 8 * VECTOR_FLOATS
"""Likewise for one row."""

_VECTOR = max(WIDTH, VECTOR_FLOATS)


def _place(builder: Any, matrix: tuple[Any, ...], row: Any, column: Any) -> Any:
    numbers, at, stride = matrix
    row, column = (at.type(each) if isinstance(each, int) else each for each in (row, column))
    return builder.gep(numbers, [builder.add(builder.add(at, builder.mul(row, stride)), column)])


class _Sums:
    """A tile's sums, which begin as a part of `start` if `add`, and otherwise as zeros."""

    def __init__(
        self, builder: Any, rows: int, columns: int, length: int, start: Any, add: Any
    ) -> None:
        length = min(columns, length)
        self._builder, self._vector = builder, ir.VectorType(ir.FloatType(), length)
        self._rows, self._columns = range(rows), range(0, columns, length)
        places = [(row, column) for row in self._rows for column in self._columns]
        self._sums = {at: cgutils.alloca_once_value(builder, self._vector(None)) for at in places}
        with builder.if_then(add):
            for at, total in self._sums.items():
                builder.store(self._load(start, *at), total)

    def add_term(self, left: Any, left_step: Any, right: Any, term: Any) -> None:
        builder = self._builder
        keep_rolled(builder)
        vectors = {column: self._load(right, term, column) for column in self._columns}
        for row in self._rows:
            number = builder.load(_place(builder, left, row, builder.mul(term, left_step)))
            first = builder.insert_element(self._vector(None), number, ir.IntType(32)(0))
            every = ir.VectorType(ir.IntType(32), self._vector.count)(None)
            factor = builder.shuffle_vector(first, first, every)
            for column, vector in vectors.items():
                total = self._sums[row, column]
                product = builder.fmul(factor, vector, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)

    def store(self, result: Any) -> None:
        for at, total in self._sums.items():
            self._builder.store(self._builder.load(total), self._address(result, *at), align=4)

    def _address(self, matrix: Any, row: Any, column: int) -> Any:
        place = _place(self._builder, matrix, row, column)
        return self._builder.bitcast(place, self._vector.as_pointer())

    def _load(self, matrix: Any, row: Any, column: int) -> Any:
        return self._builder.load(self._address(matrix, row, column), align=4, typ=self._vector)


def _of_any_width(
    widths: list[int], builder: Any, columns: Any, emit: Callable[[int], None]
) -> None:
    """Emit the tile for each width, and choose the widest that fits in `columns`."""
    *narrower, widest = widths
    if not narrower:
        emit(widest)
        return
    with builder.if_else(builder.icmp_signed(">=", columns, columns.type(widest))) as (fits, other):
        with fits:
            emit(widest)
        with other:
            _of_any_width(narrower, builder, columns, emit)


def _widths_up_to(widest: int) -> list[int]:
    return sorted({widest, *(each for each in (8, 16, 32, 64) if each < widest)})


def _dense_tile(rows: int, widest: int, vector: int) -> Primitive:
    @primitive(*[MATRIX] * 4, types.boolean, *[types.intp] * 3, returns=types.none)
    def tile(
        builder: Any,
        result: Any,
        left: Any,
        right: Any,
        start: Any,
        add: Any,
        left_step: Any,
        depth: Any,
        columns: Any,
    ) -> None:
        """Some rows of left @ right."""

        def emit(width: int) -> None:
            sums = _Sums(builder, rows, width, vector, start, add)
            with cgutils.for_range(builder, depth) as loop:
                sums.add_term(left, left_step, right, loop.index)
            sums.store(result)

        _of_any_width(_widths_up_to(widest), builder, columns, emit)

    return tile


# Each has at least eight sums if it can, since a sum must wait some cycles for its last term.
small_tile = _dense_tile(TILE_ROWS, 2 * WIDTH, WIDTH)
wide_tile = _dense_tile(TILE_ROWS, WIDEST, _VECTOR)
tall_tile = _dense_tile(2 * TILE_ROWS, WIDTH, WIDTH)


@primitive(*[MATRIX] * 4, types.boolean, types.intp, types.uint64, types.intp, returns=types.none)
def sparse_tile(
    builder: Any,
    result: Any,
    left: Any,
    right: Any,
    start: Any,
    add: Any,
    left_step: Any,
    mask: Any,
    columns: Any,
) -> None:
    """One row of left @ right, with only those of its first 64 terms whose bits are in `mask`."""

    def emit(width: int) -> None:
        sums, bits = (
            _Sums(builder, 1, width, _VECTOR, start, add),
            cgutils.alloca_once_value(builder, mask),
        )
        with cgutils.for_range(builder, builder.ctpop(mask)):
            rest = builder.load(bits)
            builder.store(builder.and_(rest, builder.sub(rest, rest.type(1))), bits)
            sums.add_term(left, left_step, right, builder.cttz(rest, cgutils.true_bit))
        sums.store(result)

    _of_any_width(_widths_up_to(WIDEST_ROW), builder, columns, emit)
