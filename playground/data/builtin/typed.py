"""Rows of any numbers, typed into the page. They are used just as they are, with no scaling."""

import re

import numpy as np

from playground.data.builtin.recipe import Builtin, Recipe
from playground.data.dataset import TRAIN, Plot, TypedRows
from playground.data.matrices import read_numbers, write_number
from playground.data.tasks import REGRESSION
from playground.errors import InputError
from playground.nn.compiled.memory import Floats

MAX_ROWS, MAX_INPUTS, MAX_TARGETS = 32, 7, 6
MAX_LENGTH = 3000  # An address has to hold them.
EXAMPLE = "0.5,0.2:1;0.1,0.9:0"
ROWS_FORM = (
    f"up to {MAX_ROWS} rows such as {EXAMPLE}, each with up to {MAX_INPUTS} inputs, a colon, "
    f"and up to {MAX_TARGETS} targets"
)

_DIVIDER = re.compile(r"->|=>|[:|=→]")


def _read_row(number: int, line: str) -> tuple[list[float], list[float]]:
    sides = _DIVIDER.split(line)
    try:
        if len(sides) != 2:
            raise InputError("It needs one colon, between its inputs and its targets.")
        inputs, targets = map(read_numbers, sides)
        for name, side, most in ("inputs", inputs, MAX_INPUTS), ("targets", targets, MAX_TARGETS):
            if not 1 <= len(side) <= most:
                raise InputError(f"It has {len(side)} {name}, but it needs from 1 to {most}.")
    except InputError as error:
        raise InputError(f"Row {number} cannot be read. {error}") from None
    return inputs, targets


def _rows_on(line: str) -> list[str]:
    """Semicolons part several rows, as in an address. Within one row they part its numbers."""
    return line.split(";") if len(_DIVIDER.findall(line)) > 1 else [line]


def check_commas(text: str) -> None:
    """A person may mean a half by 0,5, though an address always means two numbers."""
    sides = [side.strip() for side in re.split(rf"{_DIVIDER.pattern}|\n", text)]
    pairs = [each for each in sides if re.fullmatch(r"-?\d+,\d+", each)]
    doubtful = [each for each in pairs if not re.fullmatch(r"-?[01],[01]|.*,0\d+", each)]
    is_clear = "." in text or any(re.search(r",\s|,.*,", each) for each in sides)
    if doubtful and not is_clear:
        first = doubtful[0]
        raise InputError(
            f"{first} could be one number or two. Write {first.replace(',', '.')} for one, or "
            f"put a space after the comma for two."
        )


def read_rows(text: str) -> tuple[Floats, Floats]:
    """The inputs and the targets. A row ends with its line."""
    if len(text) > 3 * MAX_LENGTH:
        raise InputError(f"The rows are too long: the limit is {MAX_LENGTH:,} characters.")
    lines = [row for line in text.splitlines() for row in _rows_on(line) if row.strip()]
    if not 1 <= len(lines) <= MAX_ROWS:
        raise InputError(f"There are {len(lines)} rows, but there must be from 1 to {MAX_ROWS}.")
    rows = [_read_row(number, line) for number, line in enumerate(lines, 1)]
    for number, row in enumerate(rows, 1):
        for name, own, first in zip(("inputs", "targets"), row, rows[0], strict=True):
            if len(own) != len(first):
                raise InputError(
                    f"Every row needs the same number of {name}, but row 1 has {len(first)} "
                    f"and row {number} has {len(own)}."
                )
    inputs, targets = (np.array(side, np.float32) for side in zip(*rows, strict=True))
    return inputs, targets


def tidy_rows(text: str) -> str:
    """The same rows, as an address spells them."""
    tidy = ";".join(
        ":".join(",".join(map(write_number, side)) for side in row)
        for row in zip(*read_rows(text), strict=True)
    )
    if len(tidy) > MAX_LENGTH:
        raise InputError(f"The rows are too long: the limit is {MAX_LENGTH:,} characters.")
    return tidy


def _plot(recipe: Recipe) -> Plot:
    inputs, targets = read_rows(recipe.rows)
    low, high = float(inputs.min(initial=0)), float(inputs.max(initial=0))
    low, high = (float(f"{end:.3g}") for end in (low, high if high > low else 1))
    margin = (high - low) / 4
    return Plot(
        inputs,
        targets,
        np.full(len(inputs), TRAIN, np.uint8),
        tuple("ABCDEFG"[: inputs.shape[1]]),
        ("output",) if targets.shape[1] == 1 else tuple("PQRSTU"[: targets.shape[1]]),
        view=(low - margin, high + margin),
        ticks=(low, high),
    )


DATASETS = {
    "rows": Builtin(
        "Your rows",
        "Give each row that you type its targets.",
        "Your own",
        TypedRows,
        REGRESSION,
        _plot,
        ("rows",),
        {
            "hidden": (2,),
            "activation": "sigmoid",
            "loss": "squared",
            "batch_size": 1,
            "shuffle": False,
            "stop": "never",
        },
    )
}
