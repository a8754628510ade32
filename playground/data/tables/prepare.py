"""From a table to a data set: split first, then fit an encoding to the training rows alone."""

from typing import NamedTuple

import numpy as np

from playground.data.dataset import Dataset
from playground.data.encoding import Categories, Column, Encoding, Numbers, Origin, Task
from playground.data.own_rows import own_dataset
from playground.data.tables.choices import Choices, past_limit
from playground.data.tables.columns import Cells
from playground.data.tables.encoder import (
    answers_of,
    encode,
    fit_categories,
    fit_numbers,
    unknown_labels,
)
from playground.data.tables.matching import places_of
from playground.data.tables.notes import notes_on_plan, notes_on_split
from playground.data.tables.plan import Plan, check_plan, plan_for
from playground.data.tables.split import Indices, split
from playground.data.tables.table import Table, is_padding
from playground.engine.kernels import Rows
from playground.errors import InputError


class Prepared(NamedTuple):
    dataset: Dataset
    notes: list[str]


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


def _prepared(
    table: Table, encoding: Encoding, columns: list[Cells], parts: tuple[Indices, Indices]
) -> Prepared:
    """`columns` are the inputs, and then the target."""
    inputs, limits = len(encoding.input_names), table.limits
    if inputs > limits.inputs:
        advice = " Each category is an input, so leave out some columns."
        raise past_limit("encoded inputs", limits.inputs, advice)
    if inputs * len(table.lines) > limits.cells:
        raise past_limit("encoded cells (rows times inputs)", limits.cells)

    def rows(order: Indices) -> Rows:
        targets = encode(encoding.targets, columns[-1:], order)
        if encoding.task == "flags":
            targets = targets[:, 1:].copy()
        return Rows(encode(encoding.inputs, columns[:-1], order), targets)

    train, test = parts
    notes = notes_on_split(
        encoding.targets[0].name, len(table.lines) - len(train) - len(test), len(test)
    )
    return Prepared(own_dataset(encoding, rows(train), rows(test)), list(notes))


def _fit(table: Table, plan: Plan, cells: Cells, rows: Indices) -> Column:
    if plan.is_numeric(cells):
        return fit_numbers(cells, rows, plan.markers_of(cells))
    most = table.limits.classes if cells is plan.target else table.limits.inputs
    return fit_categories(cells, rows, plan.markers_of(cells), most)


def prepare(table: Table, choices: Choices, plan: Plan | None = None) -> Prepared:
    plan = plan or plan_for(table, choices)
    check_plan(table, plan)
    target = _fit(table, plan, plan.target, np.arange(len(table.lines)))
    answers = answers_of(plan.target, target)
    if len(np.unique(answers[~np.isnan(answers)])) < 2:
        raise InputError(f"The target {target.name!r} has only one value. Choose another.")
    parts = split(answers, choices.split, choices.split_seed, by_class=plan.is_classification)
    task: Task = "flags" if len(target.units) == 2 else "classes"
    if isinstance(target, Numbers):
        target, task = _fit(table, plan, plan.target, parts[0]), "values"
    encoding = Encoding(
        inputs=tuple(_fit(table, plan, cells, parts[0]) for cells in plan.inputs),
        targets=(target,),
        task=task,
        origin=_origin(table, choices, plan.ignored),
    )
    dataset, notes = _prepared(table, encoding, [*plan.inputs, plan.target], parts)
    return Prepared(dataset, [*notes_on_plan(table, plan), *notes])


def prepare_again(
    table: Table, encoding: Encoding, output: str, *, holds_back: bool = True
) -> Prepared:
    """This table's rows for a network that has its encoding already."""
    if output not in encoding.outputs_that_suit:
        raise InputError(f"A {output} output cannot learn this table's answers.")
    if len(encoding.targets) > 1:
        raise InputError("A table has one target, but this network has several.")
    offered = [each for each in table.columns if not is_padding(each)]
    names, has_header = [each.name for each in offered], bool(table.found.header)
    columns = [
        offered[at] for at in places_of(encoding, names, has_header=has_header, with_target=True)
    ]
    [target], origin = encoding.targets, encoding.origin
    if isinstance(target, Categories) and len(unknown := unknown_labels(columns[-1], target)):
        raise InputError(f"The network has no output for the class {unknown[0]!r}.")
    answers = answers_of(columns[-1], target)
    if np.isnan(answers).all():
        raise InputError(f"No row has a {target.name!r} to learn from.")

    choices = origin.choices if origin else Choices()
    percent = choices.split if holds_back else 100
    parts = split(answers, percent, choices.split_seed, by_class=bool(encoding.classes))
    if not (origin and table.digest and origin.digest == table.digest):
        origin = _origin(table, choices.model_copy(update=table.asked), {})
    dataset, notes = _prepared(
        table, encoding.model_copy(update={"origin": origin}), columns, parts
    )
    return Prepared(dataset, table.notes + notes)
