"""Tables that a Python program holds: data frames, dicts and lists."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playground.data.encoding import tidy_name
from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import Choices, DecimalMark, TableLimits
from playground.data.tables.columns import Cells, read_columns
from playground.data.tables.matching import made_up_name
from playground.data.tables.numbers import LARGEST, decimal_marks
from playground.data.tables.table import Table
from playground.errors import InputError


def python_cells(name: str, values: Any, usual: DecimalMark = ".") -> Cells:
    array = values if isinstance(values, list | tuple) else np.asarray(values)
    if isinstance(array, np.ndarray) and array.dtype.kind in "iuf":
        numbers = array.astype(np.float64)
        numbers[~(np.abs(numbers) < LARGEST)] = np.nan
        no_words = np.empty(0, np.uint32), pl.Series(dtype=pl.String)
        return Cells(name, numbers, *no_words, originals=array)
    texts = pl.Series([None if each is None else str(each) for each in array], dtype=pl.String)
    mark: DecimalMark = "."  # As Python and the page write numbers, whatever the file did.
    if texts.str.contains(",", literal=True).any():
        [mark] = decimal_marks(texts.head(300).fill_null("").to_frame(), [name], usual)
    [cells] = read_columns([name], [mark], [texts])
    cells.originals = array
    return cells


def _columns(given: Any, width: int) -> tuple[dict[str, Any], bool]:
    """Each column's values, and whether the columns have names of their own."""
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        named = {str(name): given[name] for name in getattr(given, "columns", given)}
        index = getattr(given, "index", None)
        if getattr(getattr(index, "dtype", None), "kind", "") == "M":  # pandas keeps dates apart.
            named = {str(getattr(index, "name", None) or "date"): index} | named
        if any(np.ndim(each) > 1 for each in named.values()):
            raise InputError("Each column needs a name of its own, and one value for each row.")
        return {name: each if np.ndim(each) else [each] for name, each in named.items()}, True
    if hasattr(given, "to_dict") and width != 1:  # One row of a data frame.
        return _columns(given.to_dict(), width)
    if isinstance(given, Sequence) and given and isinstance(given[0], Mapping):
        names = dict.fromkeys(name for row in given for name in row)
        return {str(name): [row.get(name) for row in given] for name in names}, True
    rows = given if isinstance(given, np.ndarray) else np.array(given, object)
    if rows.ndim == 1 and not any(map(np.ndim, rows[:1])):
        rows = rows[:, None] if width == 1 else rows[None]
    if rows.ndim != 2:
        raise InputError("The rows must be a file, a data frame, dicts, or lists of one length.")
    return {made_up_name(at): each for at, each in enumerate(rows.T)}, False


def python_table(given: Any, width: int = 0, usual: DecimalMark = ".") -> Table:
    """From a data frame, a dict of columns, dicts, or rows. A flat list is one row."""
    named, has_header = _columns(given, width)
    columns = [python_cells(tidy_name(name), each, usual) for name, each in named.items()]
    if len({len(each.numbers) for each in columns}) != 1:
        raise InputError("The table needs columns, all of one length.")
    lines = np.arange(1, len(columns[0].numbers) + 1)
    found = Choices(header=has_header)
    return Table("", "", columns, lines, [], found, [], [], TableLimits(), {})


def python_targets(names: Sequence[str], given: Any, count: int) -> list[Cells]:
    """The targets of `count` rows, given apart from them."""
    if hasattr(given, "columns") and set(names) <= set(given.columns):
        columns = [given[name] for name in names]
    else:
        columns = [np.ravel(given)] if len(names) == 1 else list(np.array(given, object).T)
    if len(columns) != len(names) or any(np.shape(each) != (count,) for each in columns):
        raise InputError(
            f"X has {count} rows, but y has shape {np.shape(given)}; it needs a value of "
            f"{', '.join(names)} for each row."
        )
    return [python_cells(*pair) for pair in zip(names, columns, strict=True)]
