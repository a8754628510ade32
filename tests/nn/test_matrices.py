"""The matrix product against NumPy's, in every order that it can take."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from playground.nn.compiled.compiler import VECTOR_FLOATS
from playground.nn.compiled.matrices import Matrix, Product, multiply
from playground.nn.compiled.memory import BLOCK_ROWS, allocate, padded

SIZES = st.sampled_from([1, 3, 8, 9, 17, 24, 32, 40, 63, 64, 65, 100, 128, 136, 200, 300, 784])
GUARD = 12345


@numba.njit
def _multiply(result, rows, left, row_step, left_step, right, depth, stride, scratch, add):
    sums, given = Matrix(result, 0, stride), Matrix(left, 0, row_step)
    multiply(
        Product(sums, rows, given, left_step, Matrix(right, 0, stride), depth, sums, add), scratch
    )


def guarded(array):
    return np.append(array, [GUARD] * 64).astype(np.float32)


def product(block, right, start, add, is_transposed):
    """A block of data rows times a layer's weights or, transposed, times its deltas."""
    (count, width), (depth, stride) = block.shape, right.shape
    left = np.pad(block, [(0, BLOCK_ROWS - count), (0, padded(width) - width)])
    rows, steps = (width, (1, padded(width))) if is_transposed else (count, (padded(width), 1))
    result = guarded(np.pad(start, [(0, -rows % 4), (0, 0)]))
    scratch = guarded(allocate([width, stride]).scratch)
    _multiply(result, rows, guarded(left), *steps, guarded(right), depth, stride, scratch, add)
    assert {*result[-64:], *scratch[-64:]} == {GUARD}
    return result[: start.size].reshape(start.shape)


@example(64, 784, 128, 0.2, False, True)
@example(37, 784, 200, 0.2, True, True)
@example(64, 300, 136, 1.0, True, False)
@example(64, 300, 8, 1.0, False, False)
@given(
    st.integers(1, BLOCK_ROWS),
    SIZES,
    SIZES,
    st.sampled_from([0, 0.03, 0.2, 1]),
    st.booleans(),
    st.booleans(),
)
def test_a_product_is_numpys_whatever_its_shape_and_its_zeros(
    count, width, units, density, is_transposed, add
):
    random = np.random.default_rng(count)
    block = random.normal(size=(count, width)) * (random.random((count, width)) < density)
    left = block.T if is_transposed else block
    right = random.normal(size=(left.shape[1], padded(units)))
    start = random.normal(size=(len(left), padded(units)))
    ours = product(block, right, start, add, is_transposed)
    np.testing.assert_allclose(ours, left @ right + add * start, atol=2e-4)
    if not is_transposed:  # A dense first row stops the skipping, which must change no digit.
        block[0] = 1
        assert np.array_equal(product(block, right, start, add, False)[1:], ours[1:])


@pytest.mark.long
@pytest.mark.parametrize("floats", sorted({4, 8, 16} - {VECTOR_FLOATS}))
def test_the_tiles_for_other_processors_are_right_too(floats):
    """LLVM splits a vector that is too wide, so any machine can run the tiles of any other."""
    code = (
        f"from playground.nn.compiled import compiler; compiler.VECTOR_FLOATS = {floats};"
        "import tests.conftest; from tests.nn import test_matrices as it;"
        "it.test_a_product_is_numpys_whatever_its_shape_and_its_zeros()"
    )
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""} if floats == 4 else {}
    subprocess.run([sys.executable, "-c", code], env=os.environ | generic, check=True)
