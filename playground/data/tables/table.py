"""A file's columns, and the plan for them: which is the target, and which are inputs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import polars as pl
from numpy.typing import NDArray

from playground.data.encoding import LONGEST_TEXT
from playground.data.tables.choices import (
    Choices,
    Progress,
    Role,
    SheetError,
    TableLimits,
    digest_of,
)
from playground.data.tables.columns import Cells, number_text, read_columns
from playground.data.tables.grid import open_grid, open_records
from playground.errors import InputError, either

_TARGET_NAMES = (
    "target|label|class|y|y1|output|outcome|response|result",
    "species|variety|diagnosis|survived|churn|quality|price|sale ?price",
)
_MOST_NUMBERED_CLASSES = 12
_EXAMPLES = 3


@dataclass(eq=False)
class Table:
    name: str
    digest: str
    columns: list[Cells]
    lines: NDArray[np.int64]
    examples: list[list[str]]
    """Each column's first cells, as they are written."""
    found: Choices
    sheets: list[str]
    notes: list[str]
    limits: TableLimits
    asked: dict[str, object]
    """The reading choices that it was read with."""

    def column(self, wanted: str | int, what: str = "A column") -> Cells:
        """By its name in any letter case or, failing that, by its number from 1."""
        by_name = {each.name.lower(): each for each in self.columns}
        by_number = {str(number): each for number, each in enumerate(self.columns, 1)}
        key = " ".join(str(wanted).lower().split())
        found = by_name.get(key) or by_number.get(key)
        if found:
            return found
        near = get_close_matches(key, by_name, 3) or list(by_name)[:8]
        names = either(*(repr(by_name[each].name) for each in near))
        raise InputError(
            f"{what} cannot be {wanted!r}: the table has no such column. Give a name, such as "
            f"{names}, or a number from 1 to {len(self.columns)}."
        )


def _other_sheets(found: Choices, sheets: list[str]) -> str:
    others = either(*(repr(each) for each in sheets if each != found.sheet))
    return f"This is the sheet {found.sheet!r}; you could choose {others}."


def is_padding(cells: Cells) -> bool:
    """Whether it is nameless and empty, as the columns that trailing separators make are."""
    return cells.proposal[1] == "empty" and bool(re.fullmatch(r"column \d+", cells.name))


def read_table(
    data: bytes, name: str, choices: Choices, limits: TableLimits, progress: Progress
) -> Table:
    source = open_records(data, choices, limits)
    lines: list[NDArray[np.int64]] = []
    first_cells: list[str] = []

    def blocks() -> Iterator[pl.Series]:
        for numbers, cells in grid.blocks():
            progress(source.share_read())
            lines.append(numbers.to_numpy())
            first_cells.extend(cells.head(_EXAMPLES * len(grid.names) - len(first_cells)))
            yield cells

    try:
        grid = open_grid(source, choices, limits)
        columns = read_columns(grid.names, grid.marks, blocks())
    except InputError as error:
        if len(source.sheets) < 2:
            raise
        raise SheetError(
            f"{error} {_other_sheets(source.found, source.sheets)}", source.sheets
        ) from None
    return Table(
        name[-LONGEST_TEXT:],
        digest_of(data),
        columns,
        np.concatenate(lines),
        [first_cells[at :: len(columns)] for at in range(len(columns))],
        grid.found,
        grid.source.sheets,
        grid.notes,
        limits,
        choices.reading,
    )


@dataclass(frozen=True)
class Plan:
    target: Cells
    is_classification: bool
    roles: dict[Cells, tuple[Role, str]]
    """For every other column, with the reason for any that is ignored."""
    markers: tuple[float, ...]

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
    return Plan(target, has_classes, roles, markers)


def notes_on(table: Table, plan: Plan) -> list[str]:
    """Whatever was assumed or set aside, beyond the columns that are ignored."""
    notes = list(table.notes)
    if len(table.sheets) > 1:
        notes.insert(0, _other_sheets(table.found, table.sheets))
    if "1252" in (table.found.encoding or ""):
        notes.append("The text is read as Windows-1252; if letters look wrong, choose an encoding.")
    if not table.found.header:
        notes.append("The first row is read as data, since it does not look like a header.")
    used = [*plan.inputs, plan.target]
    for marker in plan.markers:
        if count := sum(int((cells.numbers == marker).sum()) for cells in used):
            notes.append(f"{number_text(marker)} is taken to mark a gap, in {count:,} cells.")
    for cells in used:
        role = plan.roles[cells][0] if cells in plan.roles else ""
        is_numeric = role == "numbers" or (not role and not plan.is_classification)
        if is_numeric and len(cells.strays):
            word = cells.strays[0]
            line = table.lines[cells.word_rows[cells.words.index_of(word)]]
            more = f", as do {len(cells.strays) - 1:,} more" * (len(cells.strays) > 1)
            notes.append(
                f"In {cells.name!r}, {word[:40]!r} (line {line}) is no number, and counts as a "
                f"gap{more}."
            )
    return notes
