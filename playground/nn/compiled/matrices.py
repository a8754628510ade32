"""The matrix product and transpose behind every phase, on padded rows of lanes."""

from typing import NamedTuple

from playground.nn.compiled.compiler import inlined
from playground.nn.compiled.lanes import (
    WIDTH,
    Lanes,
    filled,
    load,
    number_at,
    store,
    transpose_tile,
)
from playground.nn.compiled.memory import Floats

type FourRows = tuple[Lanes, Lanes, Lanes, Lanes]


class Matrix(NamedTuple):
    """Row r starts at `numbers[at + r * stride]`. A stride of 0 repeats one row."""

    numbers: Floats
    at: int
    stride: int


@inlined
def multiply(
    result: Matrix,
    rows: int,
    left: Matrix,
    left_step: int,
    right: Matrix,
    depth: int,
    start: Matrix,
    add: bool,
) -> None:
    """result (rows, stride) = left (rows, depth) @ right (depth, stride), plus `start` if `add`.

    Neighbours in a row of `left` are `left_step` apart, so it can be read transposed.
    Rows go four at a time, and columns two lanes at a time while they last: eight independent
    sums keep the processor busy. Up to three rows past `rows` are written too.
    """
    stride = result.stride
    for row in range(0, rows, 4):
        column = 0
        while column < stride:
            wide = column + WIDTH < stride
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = filled(0.0)
            if add:
                a0, a1, a2, a3 = _load_four(start, row, column)
            left_at, right_at = left.at + row * left.stride, right.at + column
            if wide:
                if add:
                    b0, b1, b2, b3 = _load_four(start, row, column + WIDTH)
                for _ in range(depth):
                    x0, x1, x2, x3 = _four_numbers(left, left_at)
                    a, b = load(right.numbers, right_at), load(right.numbers, right_at + WIDTH)
                    a0, a1, a2, a3 = a0 + x0 * a, a1 + x1 * a, a2 + x2 * a, a3 + x3 * a
                    b0, b1, b2, b3 = b0 + x0 * b, b1 + x1 * b, b2 + x2 * b, b3 + x3 * b
                    left_at, right_at = left_at + left_step, right_at + stride
                _store_four(result, row, column + WIDTH, (b0, b1, b2, b3))
            else:
                for _ in range(depth):
                    x0, x1, x2, x3 = _four_numbers(left, left_at)
                    a = load(right.numbers, right_at)
                    a0, a1, a2, a3 = a0 + x0 * a, a1 + x1 * a, a2 + x2 * a, a3 + x3 * a
                    left_at, right_at = left_at + left_step, right_at + stride
            _store_four(result, row, column, (a0, a1, a2, a3))
            column += 2 * WIDTH


@inlined
def _four_numbers(matrix: Matrix, at: int) -> tuple[float, float, float, float]:
    numbers, stride = matrix.numbers, matrix.stride
    return (
        number_at(numbers, at),
        number_at(numbers, at + stride),
        number_at(numbers, at + 2 * stride),
        number_at(numbers, at + 3 * stride),
    )


@inlined
def _load_four(matrix: Matrix, row: int, column: int) -> FourRows:
    numbers, stride = matrix.numbers, matrix.stride
    at = matrix.at + row * stride + column
    return (
        load(numbers, at),
        load(numbers, at + stride),
        load(numbers, at + 2 * stride),
        load(numbers, at + 3 * stride),
    )


@inlined
def _store_four(matrix: Matrix, row: int, column: int, values: FourRows) -> None:
    numbers, stride = matrix.numbers, matrix.stride
    at = matrix.at + row * stride + column
    store(numbers, at, values[0])
    store(numbers, at + stride, values[1])
    store(numbers, at + 2 * stride, values[2])
    store(numbers, at + 3 * stride, values[3])


@inlined
def transpose(result: Matrix, source: Matrix) -> None:
    """result (source.stride, result.stride) = the transpose of source."""
    for column in range(0, source.stride, WIDTH):
        for row in range(0, result.stride, WIDTH):
            at = source.at + row * source.stride + column
            result_at = result.at + column * result.stride + row
            transpose_tile(
                source.numbers, at, source.stride, result.numbers, result_at, result.stride
            )
