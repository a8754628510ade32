"""Saying all that was assumed or set aside, beyond the columns that are left out."""

from collections import Counter
from collections.abc import Iterator

from playground.data.tables.columns import Cells, keys_of, number_text
from playground.data.tables.plan import Plan
from playground.data.tables.table import Table, other_sheets


def _on_numbers(table: Table, cells: Cells) -> Iterator[str]:
    if count := len(cells.strays):
        word = cells.strays[0]
        line = table.lines[cells.word_rows[cells.words.index_of(word)]]
        more = f", as do {count - 1:,} more" if count > 1 else ""
        where = f"In {cells.name!r}, {word[:40]!r} (line {line})"
        yield f"{where} is no number, and counts as a gap{more}."


def _on_labels(cells: Cells) -> Iterator[str]:
    """Spellings that were merged; and a lone label among a few common ones, which may be a slip."""
    labels = cells.labels().drop_nulls()
    spellings = labels.unique(maintain_order=True)
    if len(alike := spellings.filter(keys_of(spellings).is_duplicated())):
        first, second = alike.filter(keys_of(alike) == keys_of(alike)[0])[:2]
        yield f"In {cells.name!r}, letter case is ignored: {first[:40]!r} is {second[:40]!r}."
    lone = labels.filter(keys_of(labels).is_unique())
    if len(labels) >= 10 * cells.distinct and 0 < len(lone) <= 3:
        yield f"In {cells.name!r}, {lone[0][:40]!r} comes only once. Is it a slip?"


def notes_on_plan(table: Table, plan: Plan) -> Iterator[str]:
    if len(table.sheets) > 1:
        yield other_sheets(table.found, table.sheets)
    yield from table.notes
    if "1252" in (table.found.encoding or ""):
        yield "The text is read as Windows-1252; if letters look wrong, choose an encoding."
    if not table.found.header:
        yield "The first row is read as data, since it does not look like a header."
    used, marked = [*plan.inputs, plan.target], Counter[float]()
    for cells in used:
        marked.update({each: int((cells.numbers == each).sum()) for each in plan.markers_of(cells)})
    for marker, count in (+marked).items():
        yield f"{number_text(marker)} is taken to mark a gap, in {count:,} cells."
    for cells in used:
        yield from _on_numbers(table, cells) if plan.is_numeric(cells) else _on_labels(cells)


def notes_on_split(target: str, unused: int, tested: int) -> Iterator[str]:
    if unused:
        rows = "1 row has" if unused == 1 else f"{unused:,} rows have"
        yield f"{rows} no {target!r} to learn from (a blank, NA or the like), and cannot be used."
    if tested == 0:
        yield "No rows are held back for a test, so all scores are on the training rows."
