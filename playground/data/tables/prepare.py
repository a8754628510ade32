"""From a table to a data set: split first, then take the scales from the training rows alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from playground.data.dataset import Dataset
from playground.data.encoding import Categories, Column, Encoding, HeldOut, Numbers, Origin, Task
from playground.data.own_rows import own_dataset
from playground.data.tables import encoder, split
from playground.data.tables.choices import Choices, past_limit
from playground.data.tables.columns import Cells
from playground.data.tables.encoder import Reading, encode, read_column, with_scale
from playground.data.tables.matching import places_of
from playground.data.tables.notes import notes_on_plan, notes_on_split
from playground.data.tables.one_hot import joined
from playground.data.tables.plan import Plan, check_plan, plan_for
from playground.data.tables.split import Indices, Parts, Sample
from playground.data.tables.table import Table, is_padding
from playground.engine.kernels import Rows
from playground.errors import InputError

UNKNOWN_ROWS = (
    "This table lacks most of the rows that the network held back, and it may have trained on any "
    "of the others. So there is no test score; for one, train a new network on this table."
)


class Prepared(NamedTuple):
    dataset: Dataset
    notes: list[str]


def _origin(table: Table, choices: Choices, ignored: dict[str, str], held_out: HeldOut) -> Origin:
    is_unicode = (table.found.encoding or "ascii").lower().startswith(("ascii", "utf"))
    return Origin(
        name=table.name,
        digest=table.digest,
        choices=choices,
        decimal=table.found.decimal or ".",
        columns=tuple(each.name for each in table.columns if not is_padding(each)),
        rows=len(table.lines),
        ignored=ignored,
        separator=table.found.separator or "",
        code_page=None if is_unicode else table.found.encoding,
        held_out=held_out,
    )


def _sample(
    columns: Sequence[Column], inputs: list[Reading], targets: list[Reading], task: Task
) -> Sample:
    """A row needs all of its targets. The first of them keeps the split even."""
    has_gap = np.isnan([each.values for each in targets]).any(axis=0)
    pairs = zip(columns, inputs, strict=True)
    return Sample(
        split.keys_of_rows([each.values for each in inputs]),
        np.where(has_gap, np.nan, targets[0].values),
        task != "values",
        [reading.values for column, reading in pairs if isinstance(column, Categories)],
    )


def _fresh_split(sample: Sample, choices: Choices) -> tuple[Parts, HeldOut]:
    parts = split.split_by_inputs(sample, choices.split, choices.split_seed)
    return parts, split.remembered(sample, parts).model_copy(update={"rows": sample.digest})


def _dataset(
    table: Table, encoding: Encoding, inputs: list[Reading], targets: list[Reading], parts: Parts
) -> Dataset:
    width, limits = len(encoding.input_names), table.limits
    if width > limits.inputs:
        advice = " Each category is an input, so leave out some columns."
        raise past_limit("encoded inputs", limits.inputs, advice)
    if width * len(table.lines) > limits.cells:
        raise past_limit("encoded cells (rows times inputs)", limits.cells)

    def rows(order: Indices) -> Rows:
        wanted = encode(encoding.targets, targets, order)
        if encoding.task == "flags" and isinstance(encoding.targets[0], Categories):
            wanted = wanted[:, 1::2].copy()
        return Rows(encode(encoding.inputs, inputs, order), wanted)

    return own_dataset(encoding, rows(parts.train), rows(parts.test))


def _column(table: Table, plan: Plan, cells: Cells, choices: Choices) -> Column:
    markers, limits = plan.markers_of(cells), table.limits
    if plan.is_numeric(cells):
        return encoder.numbers_column(cells, markers, choices.dates)
    if cells in plan.targets:
        return encoder.fit_classes(cells, markers, limits.classes)
    return encoder.fit_categories(cells, markers, limits.inputs, keeps_lone=cells in plan.chosen)


def prepare(table: Table, choices: Choices, plan: Plan | None = None) -> Prepared:
    """Without a `plan`, a table whose target is in doubt is refused."""
    if not plan and (plan := plan_for(table, choices)).question:
        raise InputError(f"{plan.question} Name it with --target, or with target= in Python.")
    check_plan(table, plan)
    used, count = [*plan.inputs, *plan.targets], len(plan.inputs)
    columns = [_column(table, plan, cells, choices) for cells in used]
    readings = [read_column(*pair) for pair in zip(used, columns, strict=True)]
    task: Task = "flags" if len(columns[-1].units) == 2 else "classes"
    task = task if plan.is_classification else "values"
    sample = _sample(columns[:count], readings[:count], readings[count:], task)
    if len(np.unique(sample.answers[~np.isnan(sample.answers)])) < 2:
        raise InputError(f"The target {columns[count].name!r} has only one value. Choose another.")

    parts, held_out = _fresh_split(sample, choices)
    columns = [
        with_scale(column, reading.values[parts.train]) if isinstance(column, Numbers) else column
        for column, reading in zip(columns, readings, strict=True)
    ]
    encoding = Encoding(
        inputs=tuple(columns[:count]),
        targets=tuple(columns[count:]),
        task=task,
        origin=_origin(table, choices, plan.ignored, held_out),
    )
    dataset = _dataset(table, encoding, readings[:count], readings[count:], parts)
    on_split = notes_on_split(encoding.target_name, sample, parts)
    return Prepared(dataset, [*notes_on_plan(table, plan, encoding), *on_split])


def _has_its_scales(encoding: Encoding, inputs: list[Reading], train: Indices) -> bool | None:
    """Whether these rows have the means that it was scaled by. None if it scales no column."""
    pairs = [
        (values[~np.isnan(values)], column.centre)
        for column, reading in zip(encoding.inputs, inputs, strict=True)
        if isinstance(column, Numbers) and len(values := reading.values[train])
    ]
    matches = [np.isclose(own.mean(), centre, 1e-9, 1e-12) for own, centre in pairs if len(own)]
    return all(matches) if matches else None


def _split_again(
    table: Table, encoding: Encoding, origin: Origin, sample: Sample, inputs: list[Reading]
) -> tuple[Parts, HeldOut]:
    """For a trained network: only rows that it is known to have held back are test rows."""
    held_out, percent, seed = origin.held_out, origin.choices.split, origin.choices.split_seed
    if held_out.is_by_place:
        parts = split.split_by_place(sample, percent, seed)
        is_same = held_out.rows == sample.digest
        if not held_out.rows:
            matches = _has_its_scales(encoding, inputs, parts.train)
            is_same = bool(origin.digest == table.digest != "" if matches is None else matches)
        if is_same:
            known = {"rows": sample.digest, "is_by_place": True}
            return parts, split.remembered(sample, parts).model_copy(update=known)
    elif held_out.rows == sample.digest:
        return _fresh_split(sample, origin.choices)
    parts = split.split_as_remembered(sample, held_out, seed)
    return parts, split.remembered(sample, parts, held_out.modulus)


def _columns_again(table: Table, encoding: Encoding, targets: list[Cells] | None) -> list[Cells]:
    offered = [each for each in table.columns if not is_padding(each)]
    names, has_header = [each.name for each in offered], bool(table.found.header)
    places = places_of(encoding, names, has_header=has_header, with_targets=not targets)
    found, count = [offered[at] for at in places], len(encoding.inputs)
    if targets or len(found) == count + len(encoding.targets):
        return found + (targets or [])
    one_hot = getattr(encoding.targets[0], "one_hot", ())
    members = [replace(each, name=name) for each, name in zip(found[count:], one_hot, strict=True)]
    if not (group := joined(members)):
        raise InputError(f"Each row needs a 1 in exactly one of {', '.join(one_hot)}.")
    return [*found[:count], group]


def prepare_again(
    table: Table,
    encoding: Encoding,
    output: str,
    *,
    is_trained: bool,
    targets: list[Cells] | None = None,
) -> Prepared:
    """This table's rows for a network that has its encoding already.

    With `targets` from outside the table, every row is for training.
    """
    if output not in encoding.outputs_that_suit:
        raise InputError(f"A {output} output cannot learn this table's answers.")
    origin, count = encoding.origin, len(encoding.inputs)
    choices = origin.choices if origin else Choices()
    pairs = zip(
        _columns_again(table, encoding, targets), encoding.inputs + encoding.targets, strict=True
    )
    readings = [read_column(cells, column, choices.dates) for cells, column in pairs]
    inputs, answers = readings[:count], readings[count:]
    for column, reading in zip(encoding.targets, answers, strict=True):
        if isinstance(column, Categories) and len(reading.unread):
            raise InputError(f"The network has no output for the class {reading.unread[0]!r}.")
    sample = _sample(encoding.inputs, inputs, answers, encoding.task)
    if np.isnan(sample.answers).all():
        raise InputError(f"No row has a {encoding.target_name!r} to learn from.")

    notes = list(table.notes)
    if not (is_trained or targets):
        parts, held_out = _fresh_split(sample, choices)
    elif origin and not targets:
        parts, held_out = _split_again(table, encoding, origin, sample, inputs)
        if len(parts.train) == 0:
            raise InputError("Every row of this table is one that the network holds back.")
    else:
        parts = split.split(sample.answers, 100, choices.split_seed, by_class=sample.by_class)
        held_out = HeldOut()
    was_tested = not origin or origin.held_out.checksums or origin.held_out.is_by_place
    if is_trained and was_tested and not (targets or len(parts.test)):
        notes.append(UNKNOWN_ROWS)
    notes += notes_on_split(encoding.target_name, sample, parts)

    if origin and table.digest and origin.digest == table.digest:
        origin = origin.model_copy(update={"held_out": held_out})
    else:
        origin = _origin(table, choices.model_copy(update=table.asked), {}, held_out)
        if encoding.origin:
            origin = origin.model_copy(update={"suggested": encoding.origin.suggested})
    encoding = encoding.model_copy(update={"origin": origin})
    return Prepared(_dataset(table, encoding, inputs, answers, parts), notes)
