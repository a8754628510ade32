"""From a table to a data set: split first, then take the scales from the training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from playground.data.encoding import Categories, Column, Encoding, HeldOut, Numbers, Origin
from playground.data.own import OwnData, own_dataset
from playground.data.tables import encoder, footprint, pixels, split
from playground.data.tables.adapting import adapted
from playground.data.tables.choices import Choices, past_limit
from playground.data.tables.columns import Cells
from playground.data.tables.encoder import Reading, encode, read_column, with_scale
from playground.data.tables.matching import is_nameless, places_of
from playground.data.tables.notes import notes_on_plan, notes_on_split
from playground.data.tables.one_hot import joined
from playground.data.tables.plan import Plan, check_plan, plan_for
from playground.data.tables.split import Indices, Parts, Sample
from playground.data.tables.table import Table, is_padding
from playground.data.tasks import BINARY, MULTICLASS, REGRESSION, Task
from playground.errors import InputError
from playground.nn.compiled.kernels import Rows

LossOn = Callable[[Rows], float]

MAY_BE_KNOWN = "The network may have trained on any of these rows, so there is no test score."
UNKNOWN_ROWS = (
    "This table lacks many of the rows that the network held back, and it may have trained on any "
    "of the others. So there is no test score; for one, train a new network on this table."
)


class Prepared(NamedTuple):
    dataset: OwnData
    notes: list[str]


class Again(NamedTuple):
    dataset: OwnData
    notes: list[str]
    doubts: list[str]
    """Those of the notes that are about the network, and not about the table."""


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


def _ties(columns: Sequence[Column], inputs: list[Reading], people: Cells | None) -> list[Any]:
    """One person's rows belong together; so do like measurements that differ only in their date."""
    ties: list[Any] = []
    if people:
        codes = people.codes
        ties.append(np.where(codes > 0, codes, -np.arange(len(codes))))
    pairs = zip(columns, inputs, strict=True)
    undated = [reading.values for column, reading in pairs if not getattr(column, "dates", None)]
    if len(undated) < len(inputs) and sum((each % 1 > 0).any() for each in undated) >= 2:
        ties.append(split.keys_of_rows(undated))
    return ties


def _sample(
    columns: Sequence[Column], readings: list[Reading], task: Task, people: Cells | None
) -> Sample:
    """`columns` are the inputs, and `readings` are theirs and then the targets'.

    A row needs all of its targets. The first of them keeps the split even.
    """
    inputs, targets = readings[: len(columns)], readings[len(columns) :]
    has_gap = np.isnan([each.values for each in targets]).any(axis=0)
    pairs = zip(columns, inputs, strict=True)
    return Sample(
        split.keys_of_rows([each.values for each in inputs]),
        np.where(has_gap, np.nan, targets[0].values),
        task.has_classes,
        [reading.values for column, reading in pairs if isinstance(column, Categories)],
        _ties(columns, inputs, people),
    )


def _fresh_split(sample: Sample, choices: Choices, people: str) -> tuple[Parts, HeldOut]:
    parts = split.split_by_inputs(sample, choices.split, choices.split_seed)
    known = {"rows": sample.digest, "people": people}
    return parts, split.remembered(sample, parts).model_copy(update=known)


def _dataset(
    table: Table, encoding: Encoding, inputs: list[Reading], targets: list[Reading], parts: Parts
) -> OwnData:
    width, limits = len(encoding.input_names), table.limits
    if width > limits.inputs:
        advice = " Each category is an input, so leave out some columns."
        raise past_limit("encoded inputs", limits.inputs, advice)
    if width * len(table.lines) > limits.cells:
        raise past_limit("encoded cells (rows times inputs)", limits.cells)
    units = width + len(encoding.output_names)
    limits.reserve("encoded", footprint.PER_ENCODED_CELL * units * len(table.lines))

    def rows(order: Indices) -> Rows:
        wanted = encode(encoding.targets, targets, order)
        if encoding.task is BINARY and isinstance(encoding.targets[0], Categories):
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
    inputs = pixels.within_limit(plan.inputs) if plan.has_pictures else plan.inputs
    used, count, picture = [*inputs, *plan.targets], len(inputs), None
    columns = [
        Numbers(name=cells.name)
        if plan.has_pictures and at < count
        else _column(table, plan, cells, choices)
        for at, cells in enumerate(used)
    ]
    readings = [read_column(*pair) for pair in zip(used, columns, strict=True)]
    task: Task = BINARY if len(columns[-1].units) == 2 else MULTICLASS
    task = task if plan.is_classification else REGRESSION
    sample = _sample(columns[:count], readings, task, plan.people)
    if len(np.unique(sample.answers[~np.isnan(sample.answers)])) < 2:
        raise InputError(f"The target {columns[count].name!r} has only one value. Choose another.")

    parts, held_out = _fresh_split(sample, choices, plan.people.name if plan.people else "")
    if plan.has_pictures:
        columns[:count], picture = pixels.fit_pixels(inputs, parts.train, table, len(plan.inputs))
    else:
        columns = [
            with_scale(each, reading.values[parts.train]) if isinstance(each, Numbers) else each
            for each, reading in zip(columns, readings, strict=True)
        ]
    encoding = Encoding(
        inputs=tuple(columns[:count]),
        targets=tuple(columns[count:]),
        task=task,
        origin=_origin(table, choices, plan.ignored, held_out),
        picture=picture,
    )
    dataset = _dataset(table, encoding, readings[:count], readings[count:], parts)
    on_split = notes_on_split(encoding.target_name, sample, parts)
    return Prepared(dataset, [*notes_on_plan(table, plan, encoding), *on_split])


def _is_split_of_format_1(
    table: Table, encoding: Encoding, readings: list[Reading], parts: Parts, loss_on: LossOn
) -> bool:
    """Whether these are the rows that it both began and ended with, for format 1 kept no record.

    It began with training rows that have its scales' means. It ended with its very file, or else
    with test rows that give the loss that it was saved with.
    """
    origin, count = cast(Origin, encoding.origin), len(encoding.inputs)
    for column, reading in zip(encoding.inputs, readings, strict=False):
        values = reading.values[parts.train]
        values = values[~np.isnan(values)]
        is_scaled = isinstance(column, Numbers) and len(values)
        if is_scaled and not np.isclose(values.mean(), cast(Numbers, column).centre, 1e-9, 1e-12):
            return False
    if table.digest and table.digest == origin.digest:
        return True
    test = _dataset(table, encoding, readings[:count], readings[count:], parts).scored[-1]
    return bool(np.isclose(loss_on(test), origin.held_out.test_loss or np.nan, 1e-5, 0))


def _split_again(
    table: Table, encoding: Encoding, sample: Sample, readings: list[Reading], loss_on: LossOn
) -> tuple[Parts, HeldOut]:
    """For a trained network: only rows that it is known to have held back are test rows."""
    origin = cast(Origin, encoding.origin)
    held_out, percent, seed = origin.held_out, origin.choices.split, origin.choices.split_seed
    if held_out.is_by_place:
        parts = split.split(sample.answers, percent, seed, by_class=sample.by_class)
        if held_out.rows == sample.digest or (
            not held_out.rows and _is_split_of_format_1(table, encoding, readings, parts, loss_on)
        ):
            parts = split.without_copies(sample, parts)
            known = {"rows": sample.digest, "is_by_place": True}
            return parts, split.remembered(sample, parts).model_copy(update=known)
    elif held_out.rows == sample.digest:
        return _fresh_split(sample, origin.choices, held_out.people)
    inputs = [each.values for each in readings[: len(encoding.inputs)]]
    parts = split.split_as_remembered(sample, held_out, seed, inputs)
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
    loss_on: LossOn | None,
    targets: list[Cells] | None = None,
    asked: Choices | None = None,
) -> Again:
    """This table's rows for a network that has its encoding already.

    `loss_on` scores rows with its weights, and is None if it has not been trained.
    With `targets` from outside the table, every row is for training.
    `asked` may name the target, for a network that does not know its own.
    """
    if output not in encoding.task.table_outputs:
        raise InputError(f"A {output} output cannot learn this table's answers.")
    if table.has_images and not encoding.picture:
        raise InputError("This network has not learned from pictures, so it needs a table.")
    table = pixels.as_known(table, encoding)
    doubts: list[str] = []
    if not targets:
        table, encoding, doubts = adapted(table, encoding, asked or Choices())
    origin, count = encoding.origin, len(encoding.inputs)
    choices = origin.choices if origin else Choices()
    columns = _columns_again(table, encoding, targets)
    if encoding.is_of_arrays and is_nameless(encoding) and table.found.header:
        encoding = encoding.with_names([each.name for each in columns[:count]])
    pairs = zip(columns, encoding.inputs + encoding.targets, strict=True)
    readings = [read_column(cells, column, choices.dates) for cells, column in pairs]
    inputs, answers = readings[:count], readings[count:]
    for column, reading in zip(encoding.targets, answers, strict=True):
        if isinstance(column, Categories) and len(reading.unread):
            raise InputError(f"The network has no output for the class {reading.unread[0]!r}.")
    people = origin.held_out.people if origin else ""
    by_name = {each.name: each for each in table.columns}
    sample = _sample(encoding.inputs, readings, encoding.task, by_name.get(people))
    if np.isnan(sample.answers).all():
        raise InputError(f"No row has a {encoding.target_name!r} to learn from.")

    if not (loss_on or targets):
        parts, held_out = _fresh_split(sample, choices, people)
    elif origin and loss_on and not targets:
        parts, held_out = _split_again(table, encoding, sample, readings, loss_on)
        if len(parts.train) == 0:
            raise InputError("Every row of this table is one that the network holds back.")
    else:
        parts = split.split(sample.answers, 100, choices.split_seed, by_class=sample.by_class)
        held_out = HeldOut()
    was_tested = not origin or origin.held_out.checksums or origin.held_out.is_by_place
    if loss_on and was_tested and not (targets or len(parts.test)):
        doubts.append(UNKNOWN_ROWS if origin else MAY_BE_KNOWN)
    notes = [*table.notes, *doubts, *notes_on_split(encoding.target_name, sample, parts)]

    if origin and table.digest and origin.digest == table.digest:
        origin = origin.model_copy(update={"held_out": held_out})
    else:
        origin = _origin(table, choices.model_copy(update=table.asked), {}, held_out)
        if encoding.origin:
            origin = origin.model_copy(update={"suggested": encoding.origin.suggested})
    encoding = encoding.changed(origin=origin)
    return Again(_dataset(table, encoding, inputs, answers, parts), notes, doubts)
