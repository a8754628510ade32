"""How a file was read, and what would be done with it, for the person to check."""

from contextlib import suppress
from typing import Any, NamedTuple

from playground.data.dataset import Dataset
from playground.data.encoding import Categories
from playground.data.tables.choices import Choices
from playground.data.tables.columns import Cells
from playground.data.tables.plan import Plan, plan_for
from playground.data.tables.prepare import prepare, prepare_again
from playground.data.tables.table import Table, is_padding
from playground.errors import InputError
from playground.run.run import Run


class Preview(NamedTuple):
    table: Table
    fields: dict[str, Any]
    dataset: Dataset | None = None
    """For a new network."""
    again: Dataset | None = None
    """For the network on screen, if that is waiting for rows like these."""


def _column(cells: Cells, examples: list[str], plan: Plan) -> dict[str, Any]:
    role, why = plan.roles.get(cells, ("target", ""))
    is_numeric = plan.is_numeric(cells)
    gaps = len(cells.numbers) - cells.present - len(cells.words) * (not is_numeric)
    gaps += sum(int((cells.numbers == marker).sum()) for marker in plan.markers_of(cells))
    facts = [
        *[f"{cells.distinct:,} values" if not is_numeric else ""],
        *[f"{gaps:,} {'gap' if gaps == 1 else 'gaps'}"] * bool(gaps),
    ]
    return {
        "name": cells.name,
        "role": role,
        "remark": why or ", ".join(filter(None, facts)),
        "examples": " · ".join(each.strip()[:40] or "(blank)" for each in examples),
    }


def _outline(dataset: Dataset) -> str:
    train, test = len(dataset.train.inputs), len(dataset.test.inputs) if dataset.test else 0
    inputs, target = dataset.train.inputs.shape[1], dataset.encoding and dataset.encoding.targets[0]
    answer = f"{len(target.values)} classes" if isinstance(target, Categories) else "a number"
    return (
        f"{train:,} rows to learn from and {test:,} to test on; "
        f"{inputs:,} {'input' if inputs == 1 else 'inputs'}, and {answer} to answer with."
    )


def preview(table: Table, choices: Choices, waiting: Run | None) -> Preview:
    """A plan that will not do is still shown, with its problem, so that it can be changed."""
    fields: dict[str, Any] = {"sheets": table.sheets, "found": table.found, "digest": table.digest}
    dataset = again = None
    if waiting and waiting.dataset.encoding:
        with suppress(InputError):
            again = prepare_again(table, waiting.dataset.encoding, waiting.model.output).dataset
    try:
        plan = plan_for(table, choices)
        pairs = zip(table.columns, table.examples, strict=True)
        fields |= {
            "columns": [_column(*pair, plan) for pair in pairs if not is_padding(pair[0])],
            "target": plan.target.name,
            "task": "classification" if plan.is_classification else "regression",
            "markers": plan.markers,
        }
        dataset, notes = prepare(table, choices, plan)
        fields |= {"notes": notes, "outline": _outline(dataset)}
    except InputError as error:
        fields["problem"] = str(error)
    return Preview(table, fields | {"suitsNetwork": again is not None}, dataset, again)
