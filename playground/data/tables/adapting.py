"""Matching a table to a network that knows no columns yet: one for arrays, or another library's."""

from dataclasses import replace

from playground.data.encoding import Categories, Encoding
from playground.data.tables.choices import Choices
from playground.data.tables.columns import Cells
from playground.data.tables.plan import Plan, plan_for
from playground.data.tables.table import Table, is_padding
from playground.data.tables.target import IN_FRONT
from playground.data.tasks import BINARY, MULTICLASS
from playground.errors import InputError, listed


def _labels(target: Cells) -> list[str] | list[float]:
    """Sorted, as scikit-learn and most other libraries number their classes."""
    texts: list[str] = target.labels().drop_nulls().unique().to_list()
    return sorted(map(float, texts)) if target.is_numeric else sorted(texts)


def _inputs(table: Table, plan: Plan, encoding: Encoding) -> list[Cells]:
    others = [each for each in table.columns if not (each in plan.targets or is_padding(each))]
    if encoding.is_named:
        by_name = {each.name.lower(): each for each in others}
        return [by_name[name] for it in encoding.inputs if (name := it.name.lower()) in by_name]
    return others if len(others) == len(encoding.inputs) else plan.inputs


def _is_sure(plan: Plan) -> bool:
    """Whether its target outweighs the rule that the last column is the target."""
    is_in_front = not plan.guess or plan.guess.reason == IN_FRONT
    return is_in_front or plan.has_pictures or not plan.targets[0].is_numeric


def _with_classes(encoding: Encoding, target: Cells) -> tuple[Encoding, list[str]]:
    outputs, notes = len(encoding.output_names), list[str]()
    if target.distinct != max(2, outputs) or encoding.has_labels:
        return encoding, notes
    if encoding.gives_scores:
        encoding = encoding.for_task(MULTICLASS if outputs > 1 else BINARY)
        notes.append("The network's outputs are taken as scores for the classes.")
    named = Categories.of(target.name, _labels(target))
    if encoding.is_imported and encoding.classes not in ((), named.values):
        encoding = encoding.changed(targets=(named,))
        notes.append(f"Its classes are taken to be, in order: {listed(named.values, 12)}.")
    return encoding, notes


def adapted(
    table: Table, encoding: Encoding, choices: Choices
) -> tuple[Table, Encoding, list[str]]:
    """The encoding with this table's names and classes, and notes on what had to be assumed."""
    may_have_one_target = len(encoding.targets) == 1 or encoding.gives_scores
    if encoding.origin or not (encoding.is_of_arrays and may_have_one_target):
        return table, encoding, []
    try:
        plan = plan_for(table, choices)
    except InputError:
        return table, encoding, []
    inputs, [target, *others], notes = _inputs(table, plan, encoding), plan.targets, list[str]()
    is_clear = encoding.is_named or _is_sure(plan) or target is table.columns[-1]
    if others or len(inputs) != len(encoding.inputs) or not is_clear:
        return table, encoding, notes
    if plan.is_classification:
        encoding, notes = _with_classes(encoding, target)
    if len(encoding.targets) == 1:
        renamed = encoding.targets[0].model_copy(update={"name": target.name})
        encoding = encoding.with_names([each.name for each in inputs]).changed(targets=(renamed,))
        table = replace(table, found=table.found.model_copy(update={"header": True}))
    return table, encoding, notes
