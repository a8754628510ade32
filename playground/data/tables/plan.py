"""The plan for a table: which column is the target, and what is done with each of the others."""

import re
from dataclasses import dataclass

import numpy as np

from playground.data.tables.choices import Choices, Role
from playground.data.tables.columns import Cells
from playground.data.tables.table import Table, is_padding
from playground.errors import InputError

_TARGET_NAMES = (
    "target|label|class|y|y1|output|outcome|response|result",
    "species|variety|diagnosis|survived|churn|quality|price|sale ?price",
)
_MOST_NUMBERED_CLASSES = 12


@dataclass(frozen=True)
class Plan:
    target: Cells
    is_classification: bool
    roles: dict[Cells, tuple[Role, str]]
    """For every other column, with the reason for any that is ignored."""
    markers: tuple[float, ...]
    are_markers_chosen: bool

    def markers_of(self, cells: Cells) -> tuple[float, ...]:
        """One that was found elsewhere counts only where it stands far below the rest too."""
        if self.are_markers_chosen:
            return self.markers
        return tuple(each for each in self.markers if cells.is_far_above(each))

    def is_numeric(self, cells: Cells) -> bool:
        if cells is self.target:
            return not self.is_classification
        return self.roles[cells][0] == "numbers"

    @property
    def inputs(self) -> list[Cells]:
        return [cells for cells, (role, _) in self.roles.items() if role != "ignored"]

    @property
    def ignored(self) -> dict[str, str]:
        return {
            cells.name: why
            for cells, (role, why) in self.roles.items()
            if role == "ignored" and not is_padding(cells)
        }


def _has_classes(cells: Cells) -> bool:
    """Numbers are classes if there are two, or if a few count up from 0 or 1."""
    if not cells.is_numeric or cells.distinct == 2:
        return True
    least, most = np.nanmin(cells.numbers), np.nanmax(cells.numbers)
    counts_up = -1 <= least <= 1 and most - least < cells.distinct <= _MOST_NUMBERED_CLASSES
    is_named = re.search("(?i)class|label|categor|type|digit", cells.name) and cells.distinct <= 100
    return bool(cells.is_whole and (counts_up or is_named) and cells.distinct < cells.present)


def _proposed_target(usable: list[Cells]) -> Cells:
    for names in _TARGET_NAMES:
        for cells in reversed(usable):
            if re.fullmatch(names, cells.name, re.IGNORECASE):
                # Beside x and before other columns, y is a coordinate.
                has_x = any(each.name.lower() == "x" for each in usable)
                if cells.name.lower() != "y" or cells is usable[-1] or not has_x:
                    return cells
    first, last = usable[0], usable[-1]
    is_label_first = re.fullmatch(r"column \d+", first.name) and not last.is_whole
    return first if is_label_first and _has_classes(first) and len(usable) > 2 else last


def plan_for(table: Table, choices: Choices) -> Plan:
    if sum(each.proposal[1] != "empty" for each in table.columns) < 2:
        raise InputError(
            "The file is not a table: it has only one column, and needs an input and a target."
        )
    chosen = {
        table.column(name): (role, "as you chose" * (role == "ignored"))
        for name, role in choices.roles.items()
    }
    roles = {cells: cells.proposal for cells in table.columns} | chosen
    usable = [cells for cells, (role, _) in roles.items() if role != "ignored"]
    if choices.target is None:
        target = _proposed_target(usable or table.columns)
    else:
        target = table.column(choices.target, "The target")
    del roles[target]
    if series := re.fullmatch(r"(y|target|output)\W?\d", target.name, re.IGNORECASE):
        for cells in roles.keys() - chosen.keys():  # Y2 would give Y1 away.
            if re.fullmatch(rf"{series[1]}\W?\d", cells.name):
                roles[cells] = "ignored", "another target"
    if usable in ([], [target]):  # A column that counts 1, 2, 3 may be all there is to go on.
        for cells, (_, why) in roles.items():
            if why == "an identifier" and cells.is_numeric:
                roles[cells] = "numbers", ""
    markers = choices.missing
    if markers is None:
        markers = tuple(sorted({each.marker for each in table.columns if each.marker}))
    has_classes = choices.task == "classification" if choices.task else _has_classes(target)
    return Plan(target, has_classes, roles, markers, choices.missing is not None)


def check_plan(table: Table, plan: Plan) -> None:
    target = plan.target
    if not plan.inputs:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in list(plan.ignored.items())[:4])
        raise InputError(f"No column is left to learn {target.name!r} from: {reasons}.")
    if target.distinct < 2:
        may_have_formulas = target.distinct == 0 and table.sheets
        advice = (
            "If it has formulas, save it from a spreadsheet."
            if may_have_formulas
            else "Choose another."
        )
        raise InputError(
            f"The target {target.name!r} is {target.proposal[1] or 'constant'}. {advice}"
        )
    if not (plan.is_classification or target.is_numeric):
        raise InputError(
            f"Regression needs numbers, but {target.name!r} holds {target.words[0]!r}."
        )
    for cells in plan.inputs:
        if plan.is_numeric(cells) and len(cells.words) and not cells.present:
            raise InputError(
                f"{cells.name!r} has no numbers, only text such as {cells.words[0][:40]!r}."
            )
