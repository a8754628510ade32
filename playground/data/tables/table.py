"""A table: a file's columns, and how they were read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import LONGEST_TEXT
from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import (
    Choices,
    Progress,
    SheetError,
    TableLimits,
    digest_of,
)
from playground.data.tables.columns import Cells, read_columns
from playground.data.tables.grid import open_grid
from playground.data.tables.matching import MADE_UP_NAME
from playground.data.tables.sources import open_records
from playground.errors import InputError, either

_EXAMPLES = 3


@dataclass(eq=False)
class Table:
    name: str
    digest: str
    columns: list[Cells]
    lines: NDArray[np.int64]
    examples: list[list[str]]
    """Each column's first cells, as they are written."""
    found: Choices
    sheets: list[str]
    notes: list[str]
    limits: TableLimits
    asked: dict[str, object]
    """The reading choices that it was read with."""
    has_images: bool = False
    """It was made from image files. Its first column is their class, and the rest are pixels."""

    def column(self, wanted: str | int, what: str = "A column") -> Cells:
        """By its name in any letter case or, failing that, by its number from 1."""
        by_name = {each.name.lower(): each for each in self.columns}
        by_number = {str(number): each for number, each in enumerate(self.columns, 1)}
        key = " ".join(str(wanted).lower().split())
        found = by_name.get(key) or by_number.get(key)
        if found:
            return found
        near = get_close_matches(key, by_name, 3) or list(by_name)[:8]
        names = either(*(repr(by_name[each].name) for each in near))
        raise InputError(
            f"{what} cannot be {wanted!r}: the table has no such column. Give a name, such as "
            f"{names}, or a number from 1 to {len(self.columns)}."
        )


def other_sheets(found: Choices, sheets: list[str]) -> str:
    others = either(*(repr(each) for each in sheets if each != found.sheet))
    return f"This is the sheet {found.sheet!r}; you could choose {others}."


def is_padding(cells: Cells) -> bool:
    """Whether it is nameless and empty, as the columns that trailing separators make are."""
    return cells.filled == 0 and bool(re.fullmatch(MADE_UP_NAME, cells.name))


def read_table(
    data: bytes,
    name: str,
    choices: Choices,
    limits: TableLimits,
    progress: Progress,
    code_page: str | None = None,
) -> Table:
    source = open_records(data, choices, limits, code_page)
    lines: list[NDArray[np.int64]] = []
    first_cells: list[str] = []

    def blocks() -> Iterator[pl.Series]:
        for numbers, cells in grid.blocks():
            progress(source.fraction_read())
            lines.append(numbers.to_numpy())
            first_cells.extend(cells.head(_EXAMPLES * len(grid.names) - len(first_cells)))
            yield cells

    try:
        grid = open_grid(source, choices, limits)
        columns = read_columns(grid.names, grid.marks, blocks(), limits)
    except InputError as error:
        if len(source.sheets) < 2:
            raise
        raise SheetError(
            f"{error} {other_sheets(source.found, source.sheets)}", source.sheets
        ) from None
    for cells, kind in zip(columns, (source.declared or {}).values(), strict=False):
        cells.is_declared_categorical = kind == "categories"
        if kind == "booleans":
            cells.originals = (cells.labels() == "true").fill_null(False).to_numpy()
    return Table(
        name[-LONGEST_TEXT:],
        digest_of(data),
        columns,
        np.concatenate(lines),
        [first_cells[at :: len(columns)] for at in range(len(columns))],
        grid.found,
        grid.source.sheets,
        grid.notes,
        limits,
        choices.reading,
    )
