"""The matrix product and transpose behind every phase, on padded rows of lanes.

A product is made of tiles (`tiles.py`). What is here decides their order: a large matrix is
taken a piece at a time that fits in the processor's nearest cache, and zeros are skipped if there
are many. Neither changes the result.
"""

from typing import NamedTuple

from playground.nn.compiled.compiler import called, inlined
from playground.nn.compiled.lanes import (
    WIDTH,
    address_of,
    bits_at,
    filled,
    if_less,
    load,
    magnitude,
    nonzero_bits,
    seldom,
    store,
    store_bits,
    store_pairs,
    total,
    transpose_tile,
    with_nonzero_bit,
)
from playground.nn.compiled.memory import PIECE_FLOATS, Floats
from playground.nn.compiled.tiles import (
    TILE_ROWS,
    WIDEST,
    WIDEST_ROW,
    small_tile,
    sparse_tile,
    tall_tile,
    wide_tile,
)

_LEAST_LARGE_WORK = 16_000
"""Fewer multiplications than this are over before a better order could pay."""
_FEWEST_ROWS_TO_COPY, _WIDEST_IN_PLACE = 16, 64
_FEWEST_TO_SKIP = 64
"""Shorter rows are not searched for zeros."""
_MOST_NONZERO, _MASK_BITS = 0.3, 64
_BAND = 32


class Matrix(NamedTuple):
    """Row r starts at `numbers[at + r * stride]`. A stride of 0 repeats one row."""

    numbers: Floats
    at: int
    stride: int


class Product(NamedTuple):
    """result (rows, stride) = left (rows, depth) @ right (depth, stride), plus `start` if `add`.

    Neighbours in a row of `left` are `left_step` apart, so it can be read transposed.
    Up to three rows past `rows` are written too.
    """

    result: Matrix
    rows: int
    left: Matrix
    left_step: int
    right: Matrix
    depth: int
    start: Matrix
    add: bool


@inlined
def _corner(matrix: Matrix, row: int, column: int) -> Matrix:
    return Matrix(matrix.numbers, matrix.at + row * matrix.stride + column, matrix.stride)


@inlined
def _bare(matrix: Matrix) -> Matrix:
    return Matrix(address_of(matrix.numbers, matrix.at), 0, matrix.stride)


@inlined
def multiply(product: Product, scratch: Floats) -> None:
    result, rows, left, left_step, right, depth, start, add = product
    # Beside so much work a call costs nothing, so the small products are the ones to favour.
    if seldom(rows * depth * result.stride >= _LEAST_LARGE_WORK):
        bare = Product(
            _bare(result), rows, _bare(left), left_step, _bare(right), depth, _bare(start), add
        )
        _multiply_large(bare, address_of(scratch, 0))
        return
    for row in range(0, rows, TILE_ROWS):
        for column in range(0, result.stride, 2 * WIDTH):
            small_tile(
                _corner(result, row, column),
                _corner(left, row, 0),
                _corner(right, 0, column),
                _corner(start, row, column),
                add,
                left_step,
                depth,
                result.stride - column,
            )


@called
def _multiply_large(product: Product, scratch: Floats) -> None:
    if product.result.stride > 2 * WIDTH and _is_mostly_zeros(product):
        _multiply_sparse(product, scratch)
    elif product.result.stride == WIDTH and product.rows % (2 * TILE_ROWS) == 0:
        _multiply_one_lane(product)
    else:
        _multiply_dense(product, scratch)


@inlined
def _multiply_one_lane(product: Product) -> None:
    result, rows, left, left_step, right, depth, start, add = product
    for row in range(0, rows, 2 * TILE_ROWS):
        sums, own = _corner(result, row, 0), _corner(left, row, 0)
        tall_tile(sums, own, right, _corner(start, row, 0), add, left_step, depth, WIDTH)


@inlined
def _tile_width(columns_left: int, widest: int) -> int:
    """The widest tile that fits, unless it would leave one lane, whose tile is slow."""
    if columns_left >= widest and (columns_left != widest + WIDTH or widest != 3 * WIDTH):
        return widest
    width = WIDTH
    while 2 * width <= min(columns_left, widest):
        width *= 2
    return width


@inlined
def _multiply_dense(product: Product, scratch: Floats) -> None:
    result, rows, left, left_step, right, depth, start, add = product
    stride, terms, span = result.stride, depth, result.stride
    is_copied = (
        depth * stride > PIECE_FLOATS and stride > _WIDEST_IN_PLACE and rows >= _FEWEST_ROWS_TO_COPY
    )
    if is_copied:
        pieces = -(-depth // (PIECE_FLOATS // WIDEST))
        terms = -(-depth // pieces)
        span = PIECE_FLOATS // terms // WIDEST * WIDEST
    for first in range(0, depth, terms):
        count, begin = min(terms, depth - first), 0
        while begin < stride:
            end = begin + _tile_width(stride - begin, WIDEST)
            while end < stride and end + _tile_width(stride - end, WIDEST) <= begin + span:
                end += _tile_width(stride - end, WIDEST)
            piece = _corner(right, first, 0)
            if is_copied:  # Rows that lie far apart would push one another out of the cache.
                piece = _copied(_corner(piece, 0, begin), count, end - begin, scratch, begin)
            for row in range(0, rows, TILE_ROWS):
                column, own = begin, _corner(left, row, first * left_step)
                while column < end:
                    width, sums = _tile_width(stride - column, WIDEST), _corner(result, row, column)
                    so_far = sums if first else _corner(start, row, column)
                    wide_tile(
                        sums,
                        own,
                        _corner(piece, 0, column),
                        so_far,
                        add or first > 0,
                        left_step,
                        count,
                        width,
                    )
                    column += width
            begin = end


@inlined
def _copied(source: Matrix, rows: int, columns: int, scratch: Floats, first_column: int) -> Matrix:
    for row in range(rows):
        for column in range(0, columns, WIDTH):
            values = load(source.numbers, source.at + row * source.stride + column)
            store(scratch, row * columns + column, values)
    return Matrix(scratch, -first_column, columns)


@inlined
def _is_mostly_zeros(product: Product) -> bool:
    """Judged by the first row of the block of data, however `left` reads that."""
    left, nonzero = product.left, filled(0.0)
    length = product.depth if product.left_step == 1 else product.rows
    if length < _FEWEST_TO_SKIP:
        return False
    for at in range(0, length, WIDTH):
        nonzero += if_less(0.0, magnitude(load(left.numbers, left.at + at)), 1.0, 0.0)
    return bool(total(nonzero) < _MOST_NONZERO * length)


@inlined
def _multiply_sparse(product: Product, scratch: Floats) -> None:
    """64 terms at a time. For each row, a mask has a bit for each term that is not zero."""
    result, rows, left, left_step, right, depth, start, add = product
    for first in range(0, depth, _MASK_BITS):
        own, count, column = _corner(left, 0, first * left_step), min(_MASK_BITS, depth - first), 0
        if left_step == 1:
            _mask_rows(scratch, own, rows, count)
        else:
            _mask_columns(scratch, own, left_step, rows, count)
        while column < result.stride:
            width, piece = (
                _tile_width(result.stride - column, WIDEST_ROW),
                _corner(right, first, column),
            )
            for row in range(rows):
                sums, mask = _corner(result, row, column), bits_at(scratch, 2 * row)
                if mask or not first:
                    so_far = sums if first else _corner(start, row, column)
                    sparse_tile(
                        sums,
                        _corner(own, row, 0),
                        piece,
                        so_far,
                        add or first > 0,
                        left_step,
                        mask,
                        width,
                    )
            column += width


@inlined
def _mask_rows(masks: Floats, left: Matrix, rows: int, terms: int) -> None:
    """Past the last term, a row is padded with zeros."""
    for row in range(rows):
        mask = 0
        for at in range(0, terms, WIDTH):
            mask |= nonzero_bits(load(left.numbers, left.at + row * left.stride + at)) << at
        store_bits(masks, 2 * row, mask)


@inlined
def _mask_columns(masks: Floats, left: Matrix, left_step: int, rows: int, terms: int) -> None:
    """For a `left` that is read transposed. Each lane gathers half of one row's mask."""
    for row in range(0, rows, WIDTH):
        low = high = filled(0.0)
        for term in range(terms - 1, 31, -1):
            high = with_nonzero_bit(high, load(left.numbers, left.at + row + term * left_step))
        for term in range(min(32, terms) - 1, -1, -1):
            low = with_nonzero_bit(low, load(left.numbers, left.at + row + term * left_step))
        store_pairs(masks, 2 * row, low, high)


@inlined
def transpose(result: Matrix, source: Matrix) -> None:
    """result (source.stride, result.stride) = the transpose of source."""
    for band in range(0, result.stride, _BAND):  # So that each cache line is fetched only once.
        for column in range(0, source.stride, WIDTH):
            for row in range(band, min(band + _BAND, result.stride), WIDTH):
                transpose_tile(_corner(source, row, column), _corner(result, column, row))
