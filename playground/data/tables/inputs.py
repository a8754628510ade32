"""Rows to predict for, from a file or from Python. Every row is kept, in its order."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from playground.data.encoding import Categories, Column, Encoding
from playground.data.tables import footprint
from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import Choices, DateOrder, DecimalMark, TableLimits, digest_of
from playground.data.tables.columns import Cells, read_columns
from playground.data.tables.encoder import encode, read_column
from playground.data.tables.grid import Expected, Grid, LineCount, open_grid
from playground.data.tables.header import MOST_TITLE_ROWS, column_names, find_header
from playground.data.tables.matching import is_nameless, layout_by_place, places_of
from playground.data.tables.memory import python_cells, python_table
from playground.data.tables.notes import not_readable
from playground.data.tables.numbers import is_number
from playground.data.tables.pixels import as_known
from playground.data.tables.records import GAP
from playground.data.tables.sources import open_records
from playground.data.tables.table import Table
from playground.errors import InputError
from playground.nn.compiled.memory import Floats

Doubts = dict[str, str]
"""A note for each column that held something that the network could not use."""

_MOST_CELLS_JUDGED = 10


def _encode_inputs(
    encoding: Encoding, columns: Sequence[Cells], doubts: Doubts, order: DateOrder | None = None
) -> Floats:
    readings = []
    for column, cells in zip(encoding.inputs, columns, strict=True):
        readings.append(reading := read_column(cells, column, order))
        if len(reading.unread):
            why = "was not in training"
            if not isinstance(column, Categories):
                why = f"is {not_readable(column)}"
            doubts.setdefault(column.name, f"In {column.name!r}, {reading.unread[0][:40]!r} {why}")
    return encode(encoding.inputs, readings)


def _could_be_value(cell: str, column: Column) -> bool:
    if is_number(pl.Series([cell]))[0]:
        return True
    return read_column(python_cells(column.name, [cell]), column, "day-first").unread.is_empty()


def _could_be_data(encoding: Encoding, row: list[str], width: int) -> bool:
    """Whether the network can read any of its inputs in it, or they all say the same."""
    layout = layout_by_place(encoding, width)
    if not layout:
        return any(is_number(pl.Series(row)))
    cells = dict(zip(layout, row, strict=False))
    pairs = [(cells.get(each.name.lower(), ""), each) for each in encoding.inputs]
    pairs = [(cell, column) for cell, column in pairs if cell][:_MOST_CELLS_JUDGED]
    is_all_one = len(pairs) > 1 and len({cell for cell, _ in pairs}) == 1
    return is_all_one or any(_could_be_value(*pair) for pair in pairs)


def _names_in(row: list[str]) -> set[str]:
    pairs = zip(column_names(row, len(row)), row, strict=True)
    return {name.lower() for name, cell in pairs if cell}


def _find_header(encoding: Encoding, rows: list[list[str]], width: int) -> tuple[int, int | None]:
    """As `find_header`, but by what the network knows, so that no odd row is taken for a title."""
    wanted = {each.name.lower() for each in encoding.inputs}
    top = rows[: 1 if all(map(str.isdigit, wanted)) else MOST_TITLE_ROWS]
    shared = [len(wanted & _names_in(row)) for row in top]
    if max(shared) > (len(wanted) - 1 if len(top) == 1 < len(rows) else 0):
        return (at := shared.index(max(shared))) + 1, at
    start = 0
    while start < len(top) and not _could_be_data(encoding, rows[start], width):
        start += 1
    if start == 0:  # pandas numbers the columns that have no names.
        counts_up = width > 2 and rows[0] == [str(at) for at in range(width)] and len(rows) > 1
        return find_header(rows, width) if counts_up else (0, None)
    header_at = max(range(start), key=lambda at: sum(map(bool, rows[at])))
    if start == len(top):
        return header_at + 1, header_at
    is_title = len(rows[header_at]) == 1 < width
    return start, None if is_title else header_at


def _usual_mark(encoding: Encoding, found: Choices) -> DecimalMark | None:
    """The training file's mark counts only for a file that is written in the same way."""
    if not (origin := encoding.origin) or found.separator in ("comma", None):
        return None
    return origin.decimal if origin.decimal == "," or origin.separator == found.separator else None


def open_for(encoding: Encoding, data: bytes, choices: Choices, limits: TableLimits) -> Grid:
    """The network's own file is read as it was before, and another in the same code page."""
    origin = encoding.origin
    if origin and origin.digest == digest_of(data):
        choices = origin.choices.model_copy(update=choices.model_dump(exclude_unset=True))
    code_page = origin.code_page if origin else None
    open_ = partial(open_records, data, limits=limits, code_page=code_page)
    if len(encoding.inputs) == 1 and not (choices.separator or is_nameless(encoding)):
        # Under the one input's name, a comma or a space is part of a cell.
        by_tabs = choices.model_copy(update={"separator": "tab"})
        _, first = next(open_(by_tabs).records, (0, ""))
        if GAP not in first and first.strip().lower() == encoding.inputs[0].name.lower():
            choices = by_tabs
    expected = Expected(partial(_find_header, encoding), partial(_usual_mark, encoding))
    return open_grid(open_(choices), choices, limits, expected)


def notes_on(doubts: Doubts) -> list[str]:
    return [f"{each}, so it counts as a gap." for each in doubts.values()]


def file_inputs(
    encoding: Encoding, grid: Grid, doubts: Doubts
) -> Iterator[tuple[pl.Series, Floats]]:
    """Each block's cells as they are written, and the network's inputs for them."""
    names = grid.names[: grid.filled]
    places = places_of(encoding, names, has_header=bool(grid.found.header))
    blank = LineCount("has none of the inputs, and gets the answer for a typical row")
    for lines, cells in grid.blocks():
        # An output becomes a column of text, so it takes several times what an input does.
        units = len(encoding.input_names) + 4 * len(encoding.output_names)
        grid.limits.reserve("encoded", footprint.PER_ENCODED_CELL * units * len(lines))
        columns = read_columns(grid.names, grid.marks, [cells], grid.limits)
        inputs = [columns[at] for at in places]
        yield cells, _encode_inputs(encoding, inputs, doubts, grid.found.dates)
        is_blank = np.array(np.isnan([each.numbers for each in inputs]).all(axis=0))
        for each in inputs:
            is_blank[each.word_rows] = False
        blank.add(lines.filter(is_blank))
    grid.notes += [str(blank)] if blank.count else []


def python_inputs(encoding: Encoding, given: Any, doubts: Doubts) -> Floats:
    mark = encoding.origin.decimal if encoding.origin else "."
    table = python_table(given, len(encoding.inputs), mark)
    return table_inputs(encoding, as_known(table, encoding), doubts)


def table_inputs(encoding: Encoding, table: Table, doubts: Doubts) -> Floats:
    names = [each.name for each in table.columns]
    places = places_of(encoding, names, has_header=bool(table.found.header))
    return _encode_inputs(encoding, [table.columns[at] for at in places], doubts)


def typed_inputs(encoding: Encoding, cells: list[str]) -> Floats:
    """One row. Unlike a file, it can be put right at once, so a doubt is an error."""
    if len(cells) != len(encoding.inputs):
        raise InputError(f"A row needs {len(encoding.inputs)} cells, one for each input column.")
    row, doubts = dict(zip((each.name for each in encoding.inputs), cells, strict=True)), Doubts()
    encoded: Floats = python_inputs(encoding, row, doubts)[0]
    if doubts:
        raise InputError(f"{next(iter(doubts.values()))}.")
    return encoded
