"""Rows to predict for, from a file or from Python's own kinds of table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from playground.data.encoding import Categories, Encoding
from playground.data.tables.choices import Choices, DecimalMark, TableLimits, digest_of
from playground.data.tables.columns import Cells, read_columns
from playground.data.tables.encoder import encode, unknown_labels
from playground.data.tables.grid import Grid, open_grid, open_records
from playground.data.tables.matching import places_of
from playground.data.tables.numbers import decimal_marks
from playground.data.tables.table import Table
from playground.engine.memory import Floats
from playground.errors import InputError

Doubts = dict[str, str]
"""A note for each column that held something that the network could not use."""


def _usual_mark(encoding: Encoding) -> DecimalMark:
    return encoding.origin.decimal if encoding.origin else "."


def encode_inputs(encoding: Encoding, columns: Sequence[Cells], doubts: Doubts) -> Floats:
    for column, cells in zip(encoding.inputs, columns, strict=True):
        if isinstance(column, Categories):
            odd, why = unknown_labels(cells, column), "was not in training"
        else:
            odd, why = cells.strays, "is no number"
        if len(odd):
            doubts.setdefault(column.name, f"In {column.name!r}, {odd[0][:40]!r} {why}")
    return encode(encoding.inputs, columns)


def open_for(encoding: Encoding, data: bytes, choices: Choices, limits: TableLimits) -> Grid:
    """The network's own file is read as it was before, and another in the same code page."""
    earlier = encoding.origin.choices if encoding.origin else Choices()
    if encoding.origin and encoding.origin.digest == digest_of(data):
        choices = earlier.model_copy(update=choices.model_dump(exclude_unset=True))
    source = open_records(data, choices, limits)
    if earlier.encoding and not choices.encoding and "1252" in (source.found.encoding or ""):
        source = open_records(
            data, choices.model_copy(update={"encoding": earlier.encoding}), limits
        )
    grid = open_grid(source, choices, limits, _usual_mark(encoding))
    grid.skips_totals = False  # A row too many is harmless here, and "average" may be a category.
    return grid


def notes_on(doubts: Doubts) -> list[str]:
    return [f"{each}, so it counts as a gap." for each in doubts.values()]


def file_inputs(
    encoding: Encoding, grid: Grid, doubts: Doubts
) -> Iterator[tuple[pl.Series, Floats]]:
    """Each block's cells as they are written, and the network's inputs for them."""
    names = grid.names[: grid.filled]
    places = places_of(encoding, names, has_header=bool(grid.found.header))
    for _, cells in grid.blocks():
        columns = read_columns(grid.names, grid.marks, [cells])
        yield cells, encode_inputs(encoding, [columns[at] for at in places], doubts)


def _cells(name: str, values: Any, usual: DecimalMark) -> Cells:
    array = values if isinstance(values, list | tuple) else np.asarray(values)
    if isinstance(array, np.ndarray) and array.dtype.kind in "iuf":
        numbers = np.where(np.abs(array) < 1e30, array, np.nan).astype(np.float64)
        return Cells(name, numbers, np.empty(0, np.uint32), pl.Series(dtype=pl.String))
    texts = pl.Series([None if each is None else str(each) for each in array], dtype=pl.String)
    mark: DecimalMark = "."  # As Python and the page write numbers, whatever the file did.
    if texts.str.contains(",", literal=True).any():
        [mark] = decimal_marks(texts.head(300).fill_null("").to_frame(), [name], usual)
    return read_columns([name], [mark], [texts])[0]


def _columns(given: Any, width: int) -> tuple[dict[str, Any], bool]:
    """Each column's values, and whether the columns have names of their own."""
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        named = {str(name): given[name] for name in getattr(given, "columns", given)}
        return {name: each if np.ndim(each) else [each] for name, each in named.items()}, True
    if hasattr(given, "to_dict") and width != 1:  # One row of a data frame.
        return _columns(given.to_dict(), width)
    if isinstance(given, Sequence) and given and isinstance(given[0], Mapping):
        return {str(name): [row.get(name) for row in given] for name in given[0]}, True
    rows = given if isinstance(given, np.ndarray) else np.array(given, object)
    if rows.ndim == 1 and not any(map(np.ndim, rows[:1])):
        rows = rows[:, None] if width == 1 else rows[None]
    if rows.ndim != 2:
        raise InputError("The rows must be a file, a data frame, dicts, or lists of one length.")
    return {f"column {at + 1}": each for at, each in enumerate(rows.T)}, False


def python_table(given: Any, width: int = 0, usual: DecimalMark = ".") -> Table:
    """From a data frame, a dict of columns, dicts, or rows. A flat list is one row."""
    named, has_header = _columns(given, width)
    columns = [_cells(" ".join(name.split())[:200], each, usual) for name, each in named.items()]
    if len({len(each.numbers) for each in columns}) != 1:
        raise InputError("The table needs columns, all of one length.")
    lines = np.arange(1, len(columns[0].numbers) + 1)
    found = Choices(header=has_header)
    return Table("", "", columns, lines, [], found, [], [], TableLimits(), {})


def python_inputs(encoding: Encoding, given: Any, doubts: Doubts) -> Floats:
    table = python_table(given, len(encoding.inputs), _usual_mark(encoding))
    names = [each.name for each in table.columns]
    places = places_of(encoding, names, has_header=bool(table.found.header))
    return encode_inputs(encoding, [table.columns[at] for at in places], doubts)


def with_targets(encoding: Encoding, table: Table, targets: Any) -> Table:
    """Just the network's columns of a table, and these targets."""
    names = [each.name for each in table.columns]
    places = places_of(encoding, names, has_header=bool(table.found.header))
    columns = [
        replace(table.columns[at], name=column.name)
        for at, column in zip(places, encoding.inputs, strict=True)
    ]
    target = _cells(encoding.targets[0].name, np.ravel(targets), ".")
    if len(target.numbers) != len(table.lines):
        raise InputError(f"X has {len(table.lines)} rows, but y has {len(target.numbers)} values.")
    return replace(table, columns=[*columns, target], found=Choices(header=True))


def typed_inputs(encoding: Encoding, cells: list[str]) -> Floats:
    """One row. Unlike a file, it can be put right at once, so a doubt is an error."""
    if len(cells) != len(encoding.inputs):
        raise InputError(f"A row needs {len(encoding.inputs)} cells, one for each input column.")
    row, doubts = dict(zip((each.name for each in encoding.inputs), cells, strict=True)), Doubts()
    encoded: Floats = python_inputs(encoding, row, doubts)[0]
    if doubts:
        raise InputError(f"{next(iter(doubts.values()))}.")
    return encoded
