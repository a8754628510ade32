"""From a table to a network's rows: split first, then fit an encoding to the training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from playground.data.dataset import Dataset
from playground.data.encoding import LONGEST_TEXT, Categories, Column, Encoding, Numbers, Origin
from playground.data.own_rows import own_dataset
from playground.data.tables.choices import Choices, TableLimits, past_limit
from playground.data.tables.columns import Cells, keys_of
from playground.data.tables.table import Plan, Table, is_padding, notes_on, plan_for
from playground.engine.kernels import Rows
from playground.engine.memory import Floats
from playground.errors import InputError

Indices = NDArray[np.intp]

_FEWEST_TO_HOLD_BACK = 20
_STRATUM = 8


class Prepared(NamedTuple):
    dataset: Dataset
    notes: list[str]


def codes_of(cells: Cells, column: Categories) -> NDArray[np.int64]:
    """Each row's category, counted from 0; -1 for a gap and -2 for any other."""
    known = keys_of(pl.Series(column.values))
    keys = keys_of(cells.labels())
    codes = keys.replace_strict(known, range(len(known)), default=-2, return_dtype=pl.Int64)
    return codes.set(keys.is_null(), -1).to_numpy()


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
            codes = codes_of(cells, column)[order]
            units[at + codes[codes >= 0], codes >= 0] = 1
        at += len(column.units)
    return np.ascontiguousarray(units.T)


def _numbers(cells: Cells, rows: Indices, markers: tuple[float, ...]) -> Numbers:
    values = cells.values(markers)[rows]
    values = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
    scale = float(values.std()) if np.ptp(values) else 1.0
    return Numbers(name=cells.name, centre=values.mean(), scale=scale or 1, markers=markers)


def _categories(cells: Cells, rows: Indices, markers: tuple[float, ...], most: int) -> Categories:
    """In order, each under its commonest spelling."""
    labels = cells.labels(markers).gather(rows).drop_nulls().rename("label")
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
    in_order = values.gather((numbers if are_numbers else keys_of(values)).arg_sort())
    return Categories(name=cells.name, values=tuple(in_order), are_numbers=are_numbers)


def _answers(cells: Cells, column: Column) -> NDArray[np.float64]:
    """Each row's class number or value; NaN if it has none."""
    if isinstance(column, Numbers):
        return cells.values(column.markers)
    codes = codes_of(cells, column)
    return np.where(codes >= 0, codes, np.nan)


def _split(answers: NDArray[np.float64], choices: Choices, *, by_class: bool) -> list[Indices]:
    """Training and test rows, each shuffled.

    Rows are lined up by their answers, and then by their place in the file, and each few in that
    line give up their share at random. So a small test set still covers the whole table.
    """
    random = np.random.RandomState(choices.split_seed)
    rows = np.flatnonzero(~np.isnan(answers))
    if len(rows) < _FEWEST_TO_HOLD_BACK:
        return [rows, rows[:0]]
    rows, places = rows[np.argsort(answers[rows], kind="stable")], np.arange(len(rows))
    classes = answers[rows] * by_class
    strata = places // _STRATUM + np.cumsum(np.diff(classes, prepend=0) != 0)
    rows = rows[np.argsort(strata + random.uniform(size=len(rows)))]
    tested_so_far = np.arange(len(rows) + 1) * (100 - choices.split) + random.randint(100)
    is_test = np.diff(tested_so_far // 100) > 0
    _, firsts, counts = np.unique(classes, return_index=True, return_counts=True)
    is_test[firsts[np.add.reduceat(is_test, firsts) == counts]] = False  # Train on every class.
    return [random.permutation(rows[chosen]) for chosen in (~is_test, is_test)]


def _check_size(encoding: Encoding, rows: int, limits: TableLimits) -> None:
    if len(encoding.input_names) > limits.inputs:
        advice = " Each category is an input, so leave out some columns."
        raise past_limit("encoded inputs", limits.inputs, advice)
    if len(encoding.input_names) * rows > limits.cells:
        raise past_limit("encoded cells (rows times inputs)", limits.cells)


def _rows(encoding: Encoding, inputs: list[Cells], target: Cells, order: Indices) -> Rows:
    targets = encode(encoding.targets, [target], order)
    return Rows(
        encode(encoding.inputs, inputs, order),
        targets[:, 1:].copy() if encoding.task == "flags" else targets,
    )


def _split_notes(encoding: Encoding, answers: NDArray[np.float64], test: Indices) -> list[str]:
    notes, name = [], encoding.targets[0].name
    if skipped := int(np.isnan(answers).sum()):
        rows = "1 row has" if skipped == 1 else f"{skipped:,} rows have"
        notes.append(
            f"{rows} no {name!r} to learn from (a blank, NA or the like), and cannot be used."
        )
    if len(test) == 0:
        notes.append("No rows are held back for a test, so all scores are on the training rows.")
    return notes


def _label_notes(cells: Cells) -> Iterator[str]:
    """Spellings that were merged; and a lone label among a few common ones, which may be a slip."""
    labels = cells.labels().drop_nulls()
    spellings = labels.unique(maintain_order=True)
    if len(alike := spellings.filter(keys_of(spellings).is_duplicated())):
        first, second = alike.filter(keys_of(alike) == keys_of(alike)[0])[:2]
        yield f"In {cells.name!r}, letter case is ignored: {first[:40]!r} is {second[:40]!r}."
    lone = labels.filter(keys_of(labels).is_unique())
    if len(labels) >= 10 * cells.distinct and 0 < len(lone) <= 3:
        yield f"In {cells.name!r}, {lone[0][:40]!r} comes only once. Is it a slip?"


def _origin(table: Table, choices: Choices, ignored: dict[str, str]) -> Origin:
    return Origin(
        name=table.name,
        digest=table.digest,
        choices=choices,
        decimal=table.found.decimal or ".",
        columns=tuple(each.name for each in table.columns if not is_padding(each)),
        rows=len(table.lines),
        ignored=ignored,
    )


def fit(table: Table, plan: Plan, choices: Choices) -> tuple[Encoding, list[Indices], list[str]]:
    """The encoding, the training and test rows, and notes on all that was assumed."""
    target, limits, everything = plan.target, table.limits, np.arange(len(table.lines))
    if not plan.inputs:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in list(plan.ignored.items())[:4])
        raise InputError(f"No column is left to learn {target.name!r} from: {reasons}.")
    if (why := target.proposal[1]).startswith(("empty", "constant")):
        has_formulas = why == "empty" and table.sheets
        advice = (
            "If it has formulas, save it from a spreadsheet." if has_formulas else "Choose another."
        )
        raise InputError(f"The target {target.name!r} is {why}. {advice}")
    for cells in plan.inputs:
        if plan.roles[cells][0] == "numbers" and len(cells.words) and not cells.present:
            raise InputError(
                f"{cells.name!r} has no numbers, only text such as {cells.words[0][:40]!r}."
            )
    if not plan.is_classification and not target.is_numeric:
        raise InputError(
            f"Regression needs numbers, but {target.name!r} holds {target.words[0]!r}."
        )

    fitted: Column = Numbers(name=target.name, markers=plan.markers)
    if plan.is_classification:
        fitted = _categories(target, everything, plan.markers, limits.classes)
    answers = _answers(target, fitted)
    if not np.nanmax(answers, initial=-np.inf) > np.nanmin(answers, initial=np.inf):
        raise InputError(f"The target {target.name!r} has only one value. Choose another.")
    train, test = _split(answers, choices, by_class=plan.is_classification)
    if not plan.is_classification:
        fitted = _numbers(target, train, plan.markers)
    inputs = tuple(
        _numbers(cells, train, plan.markers)
        if plan.roles[cells][0] == "numbers"
        else _categories(cells, train, plan.markers, limits.inputs)
        for cells in plan.inputs
    )
    count = len(fitted.units)
    encoding = Encoding(
        inputs=inputs,
        targets=(fitted,),
        task="values" if not plan.is_classification else "flags" if count == 2 else "classes",
        origin=_origin(table, choices, plan.ignored),
    )
    _check_size(encoding, len(answers), limits)
    notes = notes_on(table, plan) + _split_notes(encoding, answers, test)
    used = zip((fitted, *inputs), (target, *plan.inputs), strict=True)
    notes += [
        note
        for column, cells in used
        if isinstance(column, Categories)
        for note in _label_notes(cells)
    ]
    return encoding, [train, test], notes


def prepare(table: Table, choices: Choices) -> Prepared:
    plan = plan_for(table, choices)
    encoding, parts, notes = fit(table, plan, choices)
    train, test = (_rows(encoding, plan.inputs, plan.target, each) for each in parts)
    return Prepared(own_dataset(encoding, train, test), notes)


def input_places(encoding: Encoding, names: Sequence[str], *, has_header: bool) -> list[int]:
    """Where a network's input columns are among those of another table.

    Without names to go by, it must have just the inputs, or all of the first file's columns.
    """
    wanted = [column.name.lower() for column in encoding.inputs]
    given = [name.lower() for name in names]
    whole = [name.lower() for name in encoding.origin.columns] if encoding.origin else wanted
    is_nameless = not encoding.origin or wanted[0].startswith("column ")
    if not has_header or (is_nameless and not set(wanted) <= set(given)):
        target = encoding.targets[0].name.lower()
        layouts = wanted, whole, [name for name in whole if name != target], [*wanted, target]
        given = next((each for each in layouts if len(each) == len(names)), [])
        if not given:
            raise InputError(
                f"The rows have {len(names)} values, but the network needs {len(wanted)}: "
                f"{', '.join(column.name for column in encoding.inputs[:12])}"
                f"{', …' * (len(wanted) > 12)}."
            )
    for column in encoding.inputs:
        if column.name.lower() not in given:
            raise InputError(f"The table has no column {column.name!r}, which the network needs.")
    return [given.index(name) for name in wanted]


def prepare_again(
    table: Table, encoding: Encoding, output: str, *, holds_back: bool = True
) -> Prepared:
    """This table's rows for a network that has its encoding already."""
    if output not in encoding.outputs_that_suit:
        raise InputError(f"A {output} output cannot learn this table's answers.")
    if len(encoding.targets) > 1:
        raise InputError("A table has one target, but this network has several.")
    table = replace(table, columns=[each for each in table.columns if not is_padding(each)])
    names = [each.name for each in table.columns]
    places = input_places(encoding, names, has_header=bool(table.found.header))
    inputs, column = [table.columns[at] for at in places], encoding.targets[0]
    is_named = table.found.header and column.name.lower() in map(str.lower, names)
    whole = encoding.origin.columns if encoding.origin else ()
    last = (
        whole.index(column.name) + 1
        if len(whole) == len(names) and column.name in whole
        else len(names)
    )
    if (
        encoding.origin
        and table.found.header
        and not (is_named or column.name.startswith("column "))
    ):
        raise InputError(f"The table has no column for the target, {column.name!r}.")
    target = table.column(column.name if is_named else last, "The target")
    if target in inputs:
        raise InputError(f"The table has no column for the target, {column.name!r}.")
    if isinstance(column, Categories) and ((codes := codes_of(target, column)) == -2).any():
        markers = next((each.markers for each in encoding.inputs if isinstance(each, Numbers)), ())
        for label in target.labels(markers).filter(codes == -2).drop_nulls():
            raise InputError(f"The network has no output for the class {label!r}.")
    answers = _answers(target, column)
    if np.isnan(answers).all():
        raise InputError(f"No row has a {column.name!r} to learn from.")
    _check_size(encoding, len(answers), table.limits)
    choices = encoding.origin.choices if encoding.origin else Choices()
    split = choices if holds_back else choices.model_copy(update={"split": 100})
    parts = _split(answers, split, by_class=bool(encoding.classes))
    train, test = (_rows(encoding, inputs, target, each) for each in parts)
    if not (encoding.origin and encoding.origin.digest == table.digest):
        origin = _origin(table, choices.model_copy(update=table.asked), {})
        encoding = encoding.model_copy(update={"origin": origin})
    notes = table.notes + _split_notes(encoding, answers, parts[1])
    return Prepared(own_dataset(encoding, train, test), notes)
