"""Fitting a column's scale or categories to some rows, and turning cells into units by them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import CYCLE_DAYS, LONGEST_TEXT, Categories, Column, Cycle, Numbers
from playground.data.scaling import centre_and_scale
from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import DateOrder
from playground.data.tables.columns import Cells, keys_of
from playground.data.tables.one_hot import OneHot
from playground.data.tables.split import Indices
from playground.errors import InputError
from playground.nn.compiled.memory import Floats

_GAP, _UNKNOWN = -1, -2


class Reading(NamedTuple):
    """What one column's cells mean to a network."""

    values: NDArray[np.float64]
    """Each row's number, or its category's place; NaN if it has none."""
    unread: pl.Series
    """The cells that held something else, and so count as gaps."""


def numbers_column(cells: Cells, markers: tuple[float, ...], order: DateOrder | None) -> Numbers:
    """How to read the cells as numbers. It has no scale yet."""
    forms = cells.date_forms
    if len(forms) > 1 and not order:
        raise _which_order(cells)
    if forms:
        return Numbers(name=cells.name, dates=order if len(forms) > 1 else forms[0])
    return Numbers(name=cells.name, markers=markers, measured_in="".join(cells.units[:1]))


def _which_order(cells: Cells) -> InputError:
    example = cells.strays.filter(cells.strays.str.contains(r"^\d\d?\W\d\d?\W"))[0]
    return InputError(
        f"In {cells.name!r}, {example[:40]} could have the day or the month first. "
        "Choose the order of dates: day-first or month-first."
    )


def as_numbers(cells: Cells, column: Numbers, order: DateOrder | None = None) -> Cells:
    if column.measured_in:
        return cells.in_unit(column.measured_in)
    if not column.dates:
        return cells
    forms = cells.date_forms or [column.dates]
    fitting = [form for form in (order, column.dates) if form and form in forms]
    if len(forms) > 1 and not fitting:
        raise _which_order(cells)
    return cells.as_dates(column.dates if column.dates == "time" else (fitting or forms)[0])


def _cycles(days: NDArray[np.float64]) -> tuple[Cycle, ...]:
    """Those that the dates go round more than once, and meet at several places."""
    steps: dict[Cycle, int] = {"year": 12, "week": 7, "day": 24}
    found, count, length = [], len(np.unique(days)), np.ptp(days)
    for cycle, period in CYCLE_DAYS.items():
        places = np.unique(np.floor(days % period / period * steps[cycle] + 1e-6))
        is_dense = count > 3 * length / period
        if length > 1.5 * period and len(places) > 2 and is_dense:
            found.append(cycle)
    return tuple(found)


def with_scale(column: Numbers, values: NDArray[np.float64]) -> Numbers:
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return column
    centre, scale = map(float, centre_and_scale(values))
    cycles = _cycles(values) if column.dates else ()
    return column.model_copy(update={"centre": centre, "scale": scale, "cycles": cycles})


def _originals(cells: Cells, labels: pl.Series, values: Sequence[str]) -> tuple[Any, ...]:
    if cells.originals is None:
        return ()
    given = [cells.originals[int(labels.index_of(value) or 0)] for value in values]
    plain = [each.item() if isinstance(each, np.generic) else each for each in given]
    is_plain = all(type(each) in (bool, int, float, str) for each in plain)
    is_finite = is_plain and not any(each in (np.inf, -np.inf) for each in plain)
    return (
        tuple(plain) if is_finite and max(len(str(each)) for each in plain) < LONGEST_TEXT else ()
    )


def fit_categories(
    cells: Cells, markers: tuple[float, ...], most: int, *, keeps_lone: bool
) -> Categories:
    """In order, each under its commonest spelling.

    A value that only one row has could identify that row, so it stays out unless `keeps_lone`.
    """
    labels = cells.labels(markers).rename("label")
    counted = labels.drop_nulls().value_counts().sort(["count", "label"], descending=[True, False])
    counted = counted.with_columns(key=keys_of(counted["label"]))
    repeated = counted.filter(pl.col("count").sum().over("key") > 1)
    counted = counted if keeps_lone or repeated.is_empty() else repeated
    values = counted.filter(pl.col("key").is_first_distinct())["label"]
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


def fit_classes(cells: Cells, markers: tuple[float, ...], most: int) -> Categories:
    column = fit_categories(cells, markers, most, keeps_lone=True)
    members = cells.members if isinstance(cells, OneHot) else []
    originals = _originals(cells, cells.labels(markers), column.values)
    one_hot = tuple(each.name for each in members)
    return column.model_copy(update={"originals": originals, "one_hot": one_hot})


def has_lookalikes(column: Column) -> bool:
    """A network of format 1 may tell `oak` from `oak.`. Only letter case is then ignored."""
    return (
        isinstance(column, Categories) and keys_of(pl.Series(column.values)).is_duplicated().any()
    )


def read_column(cells: Cells, column: Column, order: DateOrder | None = None) -> Reading:
    if isinstance(column, Numbers):
        numbers = as_numbers(cells, column, order)
        return Reading(numbers.values(column.markers), numbers.strays)
    values, labels = pl.Series(column.values), cells.labels(column.markers)
    key = (lambda texts: texts.str.to_lowercase()) if has_lookalikes(column) else keys_of
    known, keys = key(values), key(labels)
    found = keys.replace_strict(known, range(len(known)), default=_UNKNOWN, return_dtype=pl.Int64)
    codes = found.set(keys.is_null(), _GAP).to_numpy()
    return Reading(np.where(codes >= 0, codes, np.nan), labels.filter(codes == _UNKNOWN))


def encode(
    columns: Sequence[Column], readings: Sequence[Reading], order: Indices | slice = slice(None)
) -> Floats:
    """The units' values for these rows. A gap leaves all of its column's units at 0."""
    count = len(readings[0].values[order])
    units = np.zeros((sum(len(column.units) for column in columns), count), np.float32)
    at = 0
    for column, reading in zip(columns, readings, strict=True):
        values = reading.values[order]
        is_known = ~np.isnan(values)
        if isinstance(column, Numbers):
            angles = [2 * np.pi * values / CYCLE_DAYS[cycle] for cycle in column.cycles]
            waves = [wave(angle) for angle in angles for wave in (np.sin, np.cos)]
            for step, each in enumerate([(values - column.centre) / column.scale, *waves]):
                units[at + step] = np.where(is_known, each, 0).clip(-1e30, 1e30)
        else:
            units[at + values[is_known].astype(int), is_known] = 1
        at += len(column.units)
    return np.ascontiguousarray(units.T)
