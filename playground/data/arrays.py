"""Checking a caller's arrays, and turning them into the tables that the engine trains on."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playground.data.tasks import MULTICLASS, REGRESSION, Task
from playground.errors import InputError, refusal
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats


def read_inputs(given: ArrayLike, width: int, dtype: type = np.float32) -> Floats:
    """(rows, width). A flat array is one row, or for a single input one column.

    Values that are yet to be centred need a `dtype` of float64, or they could lose their digits.
    """
    inputs = _numbers("X", given, dtype)
    is_flat = inputs.ndim == 1 and (width == 1 or len(inputs) == width)
    if is_flat or (inputs.ndim > 2 and math.prod(inputs.shape[1:]) == width):
        inputs = inputs.reshape(-1, width)
    if inputs.shape[1:] != (width,):
        raise InputError(f"X has shape {inputs.shape}, but this network needs (rows, {width}).")
    return inputs


def read_rows(
    inputs: ArrayLike,
    targets: ArrayLike,
    sizes: tuple[int, ...],
    task: Task,
    output: str,
    dtype: type,
) -> Rows:
    table = read_inputs(inputs, sizes[0], dtype)
    count, width = len(table), sizes[-1]
    if count == 0:
        raise InputError("X has no rows; training needs at least one.")
    wanted = _numbers("y", targets, dtype)
    is_column = wanted.shape in ((count,), (count, 1))
    low = -1 if output == "tanh" else 0
    if is_column and task is MULTICLASS:
        is_class = np.isin(wanted, np.arange(width))
        _require("y", wanted, is_class, f"a class number from 0 to {width - 1}")
        return Rows(
            table, np.where(wanted.reshape(-1, 1) == np.arange(width), 1, low).astype(np.float32)
        )
    if not (wanted.shape == (count, width) or (is_column and width == 1)):
        raise InputError(
            f"y has shape {wanted.shape}, but X's {count} rows and this network's outputs "
            f"need ({count}, {width})."
        )
    if task.has_classes:
        allowed = (
            f'from {low} to 1 (write labels as {low} and 1; for quantities, use task="regression")'
        )
        _require("y", wanted, (wanted >= low) & (wanted <= 1), allowed)
    if task.has_classes and output == "tanh" and set(np.unique(wanted)) == {0, 1}:
        raise InputError("y holds 0 and 1, but a tanh output's labels are -1 and 1. Use 2 * y - 1.")
    if task is REGRESSION and output != "linear":
        allowed = f"from {low} to 1, which is all that a {output} output can give"
        _require("y", wanted, (wanted >= low) & (wanted <= 1), allowed)
    if output == "softmax":
        sums = wanted.sum(axis=1)
        allowed = '1 (for independent outputs, make the network with output="sigmoid")'
        _require("The sum of y", sums, np.abs(sums - 1) < 1e-3, allowed)
    return Rows(table, wanted.reshape(count, width))


def read_like(given: ArrayLike, array: Floats) -> Floats:
    """New values for an array of weights or biases: one of its shape, or one number for all."""
    values = _numbers("values", given)
    if values.shape not in (array.shape, ()):
        raise InputError(f"The values have shape {values.shape}; this layer needs {array.shape}.")
    return values


def _numbers(name: str, given: ArrayLike, dtype: type = np.float32) -> Floats:
    """A copy, so that the caller's later edits change nothing here."""
    try:
        original = np.asarray(given)
        if original.dtype.kind == "c":
            raise TypeError("it holds complex numbers")
        with np.errstate(over="ignore"):
            numbers = original.astype(np.float32, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        advice = (
            " For labels that are text, use Network.from_table." if "string" in str(error) else ""
        )
        problem = f"{name} must be a rectangular array of real numbers: {error}."
        raise InputError(problem + advice) from None
    _require(name, original, np.isfinite(numbers), "a finite number below 3e38")
    return numbers if dtype is np.float32 else original.astype(dtype, order="C")


def _require(name: str, array: NDArray[Any], fine: NDArray[np.bool_], allowed: str) -> None:
    if not fine.all():
        place = np.unravel_index(fine.argmin(), fine.shape)
        where = f"[{', '.join(map(str, place))}]" if place else ""
        raise refusal(name + where, array.item(*place), allowed)
