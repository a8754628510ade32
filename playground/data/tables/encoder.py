"""Fitting a column's scale or categories to some rows, and turning cells into units by them."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from playground.data.encoding import LONGEST_TEXT, Categories, Column, Numbers
from playground.data.tables.columns import Cells, keys_of
from playground.data.tables.split import Indices
from playground.engine.memory import Floats
from playground.errors import InputError

_GAP, _UNKNOWN = -1, -2


def fit_numbers(cells: Cells, rows: Indices, markers: tuple[float, ...]) -> Numbers:
    values = cells.values(markers)[rows]
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return Numbers(name=cells.name, markers=markers)
    scale = float(values.std()) if np.ptp(values) else 0
    return Numbers(name=cells.name, centre=values.mean(), scale=scale or 1, markers=markers)


def fit_categories(
    cells: Cells, rows: Indices, markers: tuple[float, ...], most: int
) -> Categories:
    """In order, each under its commonest spelling."""
    everything = cells.labels(markers).rename("label")
    labels = everything.gather(rows).drop_nulls()
    if labels.is_empty():  # Its few values all fell among the test rows.
        labels = everything.drop_nulls().head(1)
    counted = labels.value_counts().sort(["count", "label"], descending=[True, False])
    values = counted["label"].filter(keys_of(counted["label"]).is_first_distinct())
    if not 0 < len(values) <= most:
        raise InputError(
            f"{cells.name!r} has {len(values):,} different values; as classes or categories it can "
            f"have 1 to {most:,}."
        )
    if (values.str.len_chars() > LONGEST_TEXT).any():
        raise InputError(f"{cells.name!r} has a value of over {LONGEST_TEXT} characters.")
    numbers = values.cast(pl.Float64, strict=False)
    are_numbers = bool(numbers.is_finite().fill_null(False).all())
    in_order = tuple(values.gather((numbers if are_numbers else keys_of(values)).arg_sort()))
    return Categories(name=cells.name, values=in_order, are_numbers=are_numbers, markers=markers)


def _codes(cells: Cells, column: Categories) -> NDArray[np.int64]:
    known, keys = keys_of(pl.Series(column.values)), keys_of(cells.labels(column.markers))
    codes = keys.replace_strict(known, range(len(known)), default=_UNKNOWN, return_dtype=pl.Int64)
    return codes.set(keys.is_null(), _GAP).to_numpy()


def unknown_labels(cells: Cells, column: Categories) -> pl.Series:
    return cells.labels().filter(_codes(cells, column) == _UNKNOWN)


def answers_of(cells: Cells, column: Column) -> NDArray[np.float64]:
    """Each row's class number or value; NaN if it has none."""
    if isinstance(column, Numbers):
        return cells.values(column.markers)
    codes = _codes(cells, column)
    return np.where(codes >= 0, codes, np.nan)


def encode(
    columns: Sequence[Column], table: Sequence[Cells], order: Indices | slice = slice(None)
) -> Floats:
    """The units' values for these rows."""
    count = len(table[0].numbers[order])
    units = np.zeros((sum(len(column.units) for column in columns), count), np.float32)
    at = 0
    for column, cells in zip(columns, table, strict=True):
        if isinstance(column, Numbers):
            scaled = (cells.values(column.markers)[order] - column.centre) / column.scale
            units[at] = np.where(np.isnan(scaled), 0, scaled).clip(-1e30, 1e30)
        else:
            codes = _codes(cells, column)[order]
            units[at + codes[codes >= 0], codes >= 0] = 1
        at += len(column.units)
    return np.ascontiguousarray(units.T)
