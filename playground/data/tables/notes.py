"""Saying all that was assumed or set aside, beyond the columns that are left out."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from playground.data.encoding import Encoding, Numbers
from playground.data.tables.columns import Cells, keys_of, number_text
from playground.data.tables.encoder import as_numbers
from playground.data.tables.plan import Plan, described
from playground.data.tables.split import FEWEST_TO_HOLD_BACK, Parts, Sample
from playground.data.tables.table import Table, other_sheets


def not_readable(column: Numbers) -> str:
    if column.dates:
        return "no time" if column.dates == "time" else "no date"
    return f"no number of {column.measured_in}" if column.measured_in else "no number"


def _on_numbers(table: Table, cells: Cells, column: Numbers) -> Iterator[str]:
    cells = as_numbers(cells, column)
    if count := len(cells.strays):
        word = cells.strays[0]
        line = table.lines[cells.word_rows[cells.words.index_of(word)]]
        more = f", as do {count - 1:,} more" if count > 1 else ""
        where = f"In {cells.name!r}, {word[:40]!r} (line {line})"
        yield f"{where} is {not_readable(column)}, and counts as a gap{more}."


def _on_labels(cells: Cells) -> Iterator[str]:
    """Spellings that were merged; and a lone label among a few common ones, which may be a slip."""
    labels = cells.labels().drop_nulls()
    spellings = labels.unique(maintain_order=True)
    if len(alike := spellings.filter(keys_of(spellings).is_duplicated())):
        first, second = alike.filter(keys_of(alike) == keys_of(alike)[0])[:2]
        yield f"In {cells.name!r}, {first[:40]!r} and {second[:40]!r} count as the same."
    lone = labels.filter(keys_of(labels).is_unique())
    if len(labels) >= 10 * cells.distinct and 0 < len(lone) <= 3:
        yield f"In {cells.name!r}, {lone[0][:40]!r} comes only once. Is it a slip?"


def notes_on_plan(table: Table, plan: Plan, encoding: Encoding) -> Iterator[str]:
    if len(table.sheets) > 1:
        yield other_sheets(table.found, table.sheets)
    yield from table.notes
    if "1252" in (table.found.encoding or ""):
        yield "The text is read as Windows-1252; if letters look wrong, choose an encoding."
    if not table.found.header:
        yield "The first row is read as data, since it does not look like a header."
    if plan.guess and plan.guess.reason and not plan.question:
        yield f"The target is {described(plan.guess.target)}, because {plan.guess.reason}."
    used, marked = [*plan.inputs, *plan.targets], Counter[float]()
    columns = encoding.inputs + encoding.targets
    if (picture := encoding.picture) and not table.has_images:
        side = picture.table_side or picture.side
        shrunk = f", and shrunk to {picture.side} by {picture.side}" if picture.table_side else ""
        yield f"Each row is read as a picture of {side} by {side} pixels{shrunk}."
    if picture and (picture.table_side or table.has_images):
        used, columns = plan.targets, encoding.targets
    for cells in used:
        marked.update({each: int((cells.numbers == each).sum()) for each in plan.markers_of(cells)})
    for marker, count in (+marked).items():
        yield f"{number_text(marker)} is taken to mark a gap, in {count:,} cells."
    for cells, column in zip(used, columns, strict=True):
        if isinstance(column, Numbers):
            yield from _on_numbers(table, cells, column)
        else:
            yield from _on_labels(cells)


def notes_on_split(target: str, sample: Sample, parts: Parts) -> Iterator[str]:
    usable = ~np.isnan(sample.answers)
    if unused := len(usable) - int(usable.sum()):
        rows = "1 row has" if unused == 1 else f"{unused:,} rows have"
        yield f"{rows} no {target!r} to learn from (a blank, NA or the like), and cannot be used."
    different = len(np.unique(sample.keys[usable]))
    repeats = len(usable) - unused - different
    if len(parts.test) == 0:
        is_few = repeats and different < FEWEST_TO_HOLD_BACK
        why = f"The inputs take only {different} different forms, so no" if is_few else "No"
        yield f"{why} rows are held back for a test, and all scores are on the training rows."
    elif 10 * repeats > len(usable):
        yield f"{repeats:,} rows repeat the inputs of another; such rows are never split apart."
