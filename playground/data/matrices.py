"""Numbers and matrices as text, to and from people's own programs and spreadsheets."""

import math
import re
from contextlib import suppress

import numpy as np

from playground.errors import InputError, refusal
from playground.nn.compiled.memory import Floats

_LONGEST = 1_000_000


def write_number(value: np.float32) -> str:
    """With the fewest digits that give the same float32, and no + for an address to lose."""
    return str(value + np.float32(0)).removesuffix(".0").replace("+", "")


def read_numbers(text: str, expected: int | None = None) -> list[float]:
    """A typed list, such as `0 1`, `(0, 1)` or `[0.5, -1]`.

    A comma between digits is a decimal mark if spaces part the numbers, if a 0 follows it, or if
    that gives the `expected` count. Some phones have no other decimal mark.
    """
    text = re.sub(r"[()\[\]{}\ufeff]", " ", text.replace("\N{MINUS SIGN}", "-"))
    words = [word.strip(",") for word in re.findall(r"[^\s;]*[^\s;,][^\s;]*", text)]
    cells = [cell for word in words for cell in word.split(",")]
    if grouped := next((it for it in words if re.fullmatch(r"-?[1-9]\d{0,2}(,000)+", it)), None):
        raise InputError(f"Write {grouped} with no comma, which could also be a decimal mark.")
    could_be_decimal = all(re.fullmatch(r"[^,]*|[-+]?\d+,\d+(e[-+]?\d+)?", it) for it in words)
    if re.search(r",\s", text):  # Such commas part numbers, so each number needs one of its own.
        could_be_decimal &= all("," in word for word in words)
    if expected is None:
        is_decimal = (len(words) > 1 and "." not in text) or bool(re.search(r",0\d", text))
    else:
        is_decimal = len(words) == expected
    if could_be_decimal and is_decimal:
        cells = [word.replace(",", ".") for word in words]
    return [_number(cell) for cell in cells]


def write_matrix(array: Floats) -> str:
    """As nested lists, with the fewest digits that give the same float32."""
    if array.ndim == 1:
        return f"[{', '.join(map(str, array))}]"
    return "[" + ",\n ".join(map(write_matrix, array)) + "]"


def read_matrix(name: str, text: str, shape: tuple[int, ...]) -> Floats:
    """Reads nested lists, what NumPy and PyTorch print, and rows of a spreadsheet or a CSV file."""
    if len(text) > _LONGEST:
        raise InputError(
            f"The {name} are {len(text):,} characters long; the limit is {_LONGEST:,}."
        )
    text = text.replace("\N{MINUS SIGN}", "-").lstrip("\ufeff")
    if "[" in text:
        # Without `array(` before and `, dtype=float32)` after. Long rows wrap, so `]` ends one.
        lines = text[text.index("[") : text.rfind("]") + 1].replace("[", " ").split("]")
    else:
        lines = text.splitlines()
        if re.search("[\t;]", text):  # A spreadsheet's cells, where a comma is a decimal mark.
            lines = [line.replace(",", ".") for line in lines]
    if not text.strip():
        raise InputError(f"The {name} are missing: type or paste {math.prod(shape)} of them.")
    is_typed_list = "[" not in text and "\n" not in text.strip()
    if is_typed_list and math.prod(shape) == max(shape):  # Its commas may be decimal marks.
        with suppress(InputError, ValueError):
            return np.array(read_numbers(text, max(shape)), np.float32).reshape(shape)
    rows = [cells for line in lines if (cells := re.findall(r"[^\s,;]+", line))]
    numbers = [[_number(cell) for cell in row] for row in rows]
    if len({len(row) for row in rows}) > 1:
        raise InputError(f"The rows of the {name} are not all of one length.")
    array = np.array(numbers, np.float32).reshape(len(rows), -1 if rows else 0)
    # A single row or column can be meant only one way.
    if array.shape == shape or (array.squeeze().shape == tuple(n for n in shape if n > 1)):
        return array.reshape(shape)
    hint = " They look transposed: here a row is an input." if array.shape == shape[::-1] else ""
    raise InputError(f"The {name} have shape {array.shape}, but this layer needs {shape}.{hint}")


def _number(cell: str) -> float:
    with suppress(ValueError):
        if abs(value := float(cell)) < 1e30:
            return value
    raise refusal("A value", cell, "a number, such as 0.5 or -2, with at most 30 digits")
