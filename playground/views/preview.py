"""How a file was read, and what would be done with it, for the person to check."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from playground import frames
from playground.data.dataset import Dataset
from playground.data.own import OwnData
from playground.data.pictures.dataset import Pictures
from playground.data.tables.choices import Choices
from playground.data.tables.columns import Cells
from playground.data.tables.plan import Plan, members_of, plan_for
from playground.data.tables.prepare import prepare, prepare_again
from playground.data.tables.table import Table, is_padding
from playground.errors import InputError
from playground.experiment.run import Run

_SHOWN_PER_CLASS = 4


class Preview(NamedTuple):
    table: Table
    fields: frames.UploadDetails
    dataset: OwnData | None = None
    """For a new network."""
    again: OwnData | None = None
    """For the network on screen, if that is waiting for rows like these."""
    warnings: tuple[str, ...] = ()
    """What to say if that network goes on with them."""


def _column(cells: Cells, examples: list[str], plan: Plan) -> frames.ColumnPreview:
    role, why = plan.roles.get(cells, ("target", ""))
    is_numeric, kind = plan.is_numeric(cells), f"{cells.distinct:,} values"
    if is_numeric:
        kind = "".join(f"in {unit}" for unit in cells.units[:1])
        kind = {"time": "times"}.get(cells.date_forms[0], "dates") if cells.date_forms else kind
    read = cells.present + (len(cells.strays) if kind else 0) if is_numeric else cells.filled
    gaps = len(cells.numbers) - read
    gaps += sum(int((cells.numbers == marker).sum()) for marker in plan.markers_of(cells))
    facts = [kind, f"{gaps:,} {'gap' if gaps == 1 else 'gaps'}" if gaps else ""]
    return {
        "name": cells.name,
        "role": role,
        "remark": why or ", ".join(filter(None, facts)),
        "examples": " · ".join(each.strip()[:40] or "(blank)" for each in examples),
    }


def _candidate(target: Cells) -> frames.Candidate:
    names = [each.name for each in members_of(target)]
    return {"label": f"{names[0]} to {names[-1]}" if names[1:] else names[0], "columns": names}


def _outline(dataset: Dataset) -> str:
    train, test = len(dataset.train.inputs), len(dataset.test.inputs) if dataset.test else 0
    (_, inputs), (_, outputs) = dataset.train.inputs.shape, dataset.train.targets.shape
    answer = f"{outputs} {'outputs' if dataset.task.has_classes else 'numbers'}"
    if dataset.encoding.classes:
        answer = f"{len(dataset.encoding.classes)} classes"
    elif outputs == 1:
        answer = "a number"
    return (
        f"{train:,} {dataset.row_noun} to learn from and {test:,} to test on; "
        f"{inputs:,} {'input' if inputs == 1 else 'inputs'}, and {answer} to answer with."
    )


def _some_pictures(dataset: Pictures) -> frames.UploadDetails:
    """A few of each class, as the network will get them."""
    labels, side = dataset.task.decide(dataset.train.targets), dataset.picture_side
    rows = [np.flatnonzero(labels == at)[:_SHOWN_PER_CLASS] for at in range(len(dataset.classes))]
    return {
        "side": side,
        "shown": [(name, len(own)) for name, own in zip(dataset.classes, rows, strict=True)],
        "pictures": dataset.format.greys(dataset.train.inputs[np.concatenate(rows)]),
    }


def preview(table: Table, choices: Choices, waiting: Run | None) -> Preview:
    """A plan that will not do is still shown, with its problem, so that it can be changed."""
    fields: frames.UploadDetails = {
        "sheets": table.sheets,
        "choices": choices.model_dump(exclude_defaults=True),
        "found": table.found.model_dump(),
        "digest": table.digest,
    }
    dataset = again = None
    warnings: tuple[str, ...] = ()
    if waiting:
        with suppress(InputError):
            encoding, output = (waiting.own_data or waiting.dataset).encoding, waiting.model.output
            output = encoding.task.usual_output if waiting.settings.redraw else output
            again, _, doubts = prepare_again(
                table, encoding, output, loss_on=waiting.trained_loss, asked=choices
            )
            warnings = tuple(doubts)
    try:
        plan = plan_for(table, choices)
        pixels = set(plan.inputs if plan.has_pictures else ())
        pairs = zip(table.columns, table.examples, strict=not table.has_images)
        fields |= {
            "columns": [
                _column(cells, examples, plan)
                for cells, examples in pairs
                if not (is_padding(cells) or cells in pixels)
            ],
            "hasImages": table.has_images,
            "target": ", ".join(_candidate(each)["label"] for each in plan.targets),
            "task": "classification" if plan.is_classification else "regression",
            "markers": plan.markers,
        }
        if plan.guess and plan.guess.rivals:
            fields["candidates"] = list(map(_candidate, (plan.guess.target, *plan.guess.rivals)))
        dataset, notes = prepare(table, choices, plan)
        fields |= {"notes": notes, "outline": _outline(dataset)}
        if isinstance(dataset, Pictures):
            fields |= _some_pictures(dataset)
    except InputError as error:
        fields["problem"] = str(error)
    return Preview(table, fields | {"suitsNetwork": again is not None}, dataset, again, warnings)
