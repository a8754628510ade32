"""Data that people make in the page. It is kept as text, so that an address can hold it."""

import re
import string

import numpy as np
from numpy.typing import NDArray

from playground.errors import InputError, refusal

MAX_TABLE_INPUTS = MAX_TABLE_OUTPUTS = 6
MAX_POINTS = 600
CLASSES = 4

TABLE_FORM = (
    f"2, 4, 8, 16, 32 or 64 rows' targets between commas, each ? or up to {MAX_TABLE_OUTPUTS} "
    "digits 0 and 1, all of one length"
)
POINTS_FORM = f"up to {MAX_POINTS} points of three characters each, as the page writes them"

_DIGITS = string.ascii_letters + string.digits + "-_"
_STEPS = 241  # From -6 to 6 in twentieths.
_ERASER_REACH = 0.6


def read_table(text: str) -> list[str]:
    """Each row's targets, in counting order, with a `?` for each output of an unknown row."""
    rows = text.split(",")
    width = max(map(len, rows))
    rows = ["?" * width if row == "?" else row for row in rows]
    has_all_rows = len(rows) in {2**bits for bits in range(1, MAX_TABLE_INPUTS + 1)}
    is_regular = all(re.fullmatch(rf"[01]{{{width}}}|\?{{{width}}}", row) for row in rows)
    if not (has_all_rows and is_regular and 1 <= width <= MAX_TABLE_OUTPUTS):
        raise refusal("table", text, TABLE_FORM)
    return rows


def with_target(text: str, row: int, output: int | None) -> str:
    """Flip one target or, with no `output`, whether the row is known."""
    rows = read_table(text)
    width = len(rows[0])
    if not (0 <= row < len(rows) and 0 <= (output or 0) < width):
        raise InputError(f"The table has {len(rows)} rows and {width} outputs, counted from 0.")
    if "?" in rows[row]:
        rows[row] = "0" * width
    elif output is None:
        rows[row] = "?" * width
    else:
        rows[row] = rows[row][:output] + "10"[int(rows[row][output])] + rows[row][output + 1 :]
    return ",".join(rows)


def with_shape(text: str, inputs: int, outputs: int) -> str:
    """A new last input repeats each row, and a new output is 0."""
    for name, count, most in (
        ("inputs", inputs, MAX_TABLE_INPUTS),
        ("outputs", outputs, MAX_TABLE_OUTPUTS),
    ):
        if not 1 <= count <= most:
            raise refusal(f"The number of {name}", count, f"from 1 to {most}")
    rows = read_table(text)
    picked = (rows[row * len(rows) >> inputs] for row in range(2**inputs))
    return ",".join(row.ljust(outputs, "?" if "?" in row else "0")[:outputs] for row in picked)


def read_points(text: str) -> NDArray[np.float64]:
    """(points, 3): x, y and class."""
    if len(text) % 3 == 0 and len(text) <= 3 * MAX_POINTS and set(text) <= set(_DIGITS):
        digits = np.array([_DIGITS.index(each) for each in text], int).reshape(-1, 3)
        place, label = np.divmod(digits @ [4096, 64, 1], CLASSES)
        if (place < _STEPS**2).all():
            return np.column_stack([place // _STEPS / 20 - 6, place % _STEPS / 20 - 6, label])
    raise refusal("points", text, POINTS_FORM)


def with_point(text: str, x: float, y: float, label: int | None) -> str:
    """Add a point or, with no `label`, erase those near it."""
    if label is None:
        kept = np.hypot(*(read_points(text)[:, :2] - [x, y]).T) > _ERASER_REACH
        return "".join(text[3 * at : 3 * at + 3] for at in np.flatnonzero(kept))
    if not 0 <= label < CLASSES:
        raise refusal("A point's class", label, f"from 0 to {CLASSES - 1}")
    if len(text) >= 3 * MAX_POINTS:
        raise InputError(f"A drawing holds at most {MAX_POINTS} points. Erase some first.")
    column, row = (round((min(6, max(-6, each)) + 6) * 20) for each in (x, y))
    number = (column * _STEPS + row) * CLASSES + label
    return text + "".join(_DIGITS[number >> shift & 63] for shift in (12, 6, 0))
