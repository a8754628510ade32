"""The table within a file's records: its header, and its rows of text, a block at a time."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from statistics import median_high

import numpy as np
import polars as pl

from playground.data.encoding import LONGEST_TEXT
from playground.data.tables.choices import Choices, DecimalMark, TableLimits, past_limit
from playground.data.tables.numbers import decimal_marks, is_gap, is_number
from playground.data.tables.records import GAP, Record, Records, text_records
from playground.data.tables.workbook import is_workbook, workbook_records
from playground.errors import InputError

_HEAD_ROWS, _MOST_HEAD_CELLS, _MOST_TITLE_ROWS = 300, 30_000, 40
_BLOCK_CELLS = 250_000
_BLANK = f"{GAP} \t\r\n\x1a\N{NO-BREAK SPACE}"
_TOTAL = rf"(?i)^[{GAP}\s]*((grand )?totals?|sum):?\s*{GAP}"


@dataclass
class Tally:
    """Lines of one kind, for a note."""

    words: str
    count: int = 0
    first: int = 0

    def add(self, lines: pl.Series) -> None:
        self.first = self.first or (lines[0] if len(lines) else 0)
        self.count += len(lines)

    def __str__(self) -> str:
        if self.count == 1:
            return f"Line {self.first} {self.words}."
        return f"Line {self.first} {self.words}; so do {self.count - 1:,} more."


@dataclass
class Grid:
    source: Records
    limits: TableLimits
    names: list[str]
    marks: list[DecimalMark]
    found: Choices
    header: str
    filled: int
    """How many cells a row should have; the rest of `names` are for trailing separators."""
    notes: list[str] = field(default_factory=list)

    def blocks(self) -> Iterator[tuple[pl.Series, pl.DataFrame]]:
        """Each block's line numbers and cells. `notes` is complete after the last."""
        size, count = 1 + _BLOCK_CELLS // len(self.names), 0
        tallies = (
            Tally("holds only a remark, a total or the header again, and is skipped"),
            Tally("ends early, and its last cells count as gaps"),
        )
        records = list(islice(self.source.records, size))
        while records:
            following = list(islice(self.source.records, size))
            block = pl.DataFrame(
                dict(zip(("line", "text"), zip(*records, strict=True), strict=True))
            )
            lines, texts = self._rows_of(block, *tallies, is_last=not following)
            count += len(lines)
            if count > self.limits.rows:
                raise past_limit("rows", self.limits.rows)
            if count * self.filled > self.limits.file_cells:
                raise past_limit("cells", self.limits.file_cells)
            yield lines, texts.str.split_exact(GAP, len(self.names) - 1).struct.unnest()
            records = following
        if count == 0:
            raise InputError("The table has no rows under its header.")
        self.notes += [str(tally) for tally in tallies if tally.count]

    def _rows_of(
        self, block: pl.DataFrame, skipped: Tally, short: Tally, *, is_last: bool
    ) -> tuple[pl.Series, pl.Series]:
        text, line, trimmed = pl.col("text"), pl.col("line"), pl.col("trimmed")
        block = block.with_columns(trimmed=text.str.strip_chars_end(_BLANK)).filter(trimmed != "")
        is_alone = ~trimmed.str.strip_chars_start(_BLANK).str.contains(GAP, literal=True)
        is_remark = is_alone & (
            text.str.starts_with("#") | (text.str.contains(r"\pL") & (self.filled > 2))
        )
        is_total = pl.lit(False)
        if is_last:
            is_total = (line == line.filter(~is_remark).max()) & text.str.contains(_TOTAL)
            is_total &= text.str.contains(_TOTAL).sum() == 1
        is_aside = is_remark | is_total | (trimmed.str.strip_chars_start("\ufeff") == self.header)
        skipped.add(block.filter(is_aside)["line"])
        block = block.filter(~is_aside.fill_null(False)).with_columns(
            cells=text.str.count_matches(GAP, literal=True) + 1
        )

        is_spaced = self.found.separator == "spaces"
        has_extra = trimmed.str.count_matches(GAP, literal=True) >= self.filled
        early = block.filter(pl.col("cells") < self.filled)
        wrong = pl.concat(
            [
                block.filter(pl.col("cells") > len(self.names)).filter(has_extra),
                early.filter(text.str.contains("\n") | is_spaced),
            ]
        ).sort("line")
        for number, cells in wrong.select("line", "cells").iter_rows():
            cause = (
                "a blank cell or a space" if is_spaced else "a stray separator or quotation mark"
            )
            raise InputError(
                f"Line {number} has {cells} cells, but the table has {self.filled} columns. "
                f"Look there for {cause}."
            )
        short.add(early["line"])
        return block["line"], block["text"]


def _frame(rows: list[list[str]], width: int) -> pl.DataFrame:
    padded = [(row + [""] * width)[:width] for row in rows]
    return pl.DataFrame(padded, [f"_{at}" for at in range(width)], orient="row")


def _preamble(rows: list[list[str]], width: int) -> tuple[int, int | None]:
    """How many rows come before the data, and which of them is the header."""
    cells = pl.concat(_frame(rows, width).get_columns())
    numbers, gaps = (
        each.to_numpy().reshape(width, -1).T
        for each in (is_number(cells), is_gap(cells, among_numbers=True))
    )
    words, half = ~numbers & ~gaps, len(rows) // 2
    is_numeric = numbers[half:].sum(axis=0) > 2 * words[half:].sum(axis=0)
    filled = np.array([sum(map(bool, row)) for row in rows])
    is_full = 2 * filled > median_high(filled[half:].tolist())
    is_wordy = words[:, is_numeric].sum(axis=1) > numbers[:, is_numeric].sum(axis=1)
    if not is_full.any():
        return 0, None
    start = int(is_full.argmax())
    end = start
    while end < min(len(rows) - 1, _MOST_TITLE_ROWS) and is_wordy[end]:
        end += 1
    if end > start:  # Of a long title, the names and a row of units, the names come nearest.
        return end, start + int(np.abs(filled[start:end] - filled[half:].max()).argmin())
    if start and is_wordy[start - 1] and filled[start - 1] > width // 2 - 1 > 0:
        return start, start - 1

    first, below = rows[start], rows[start + 1 :]
    is_new = [
        first[at].lower() not in seen
        for at in np.flatnonzero(words[start])
        if len(seen := {row[at].lower() for row in below if len(row) > at}) <= len(below) // 2
    ]
    named = [cell for cell in first if cell]
    counts_up = len(named) > 2 and named in [
        [str(n + by) for n in range(len(named))] for by in (0, 1)
    ]
    is_header = counts_up or (is_new and all(is_new)) or words[start, is_numeric].any()
    is_header = is_header or (words[start].all() and not is_new)
    return (start + 1, start) if is_header else (start, None)


def _names(header: list[str], width: int) -> list[str]:
    names, seen = [], Counter[str]()
    for at, cell in enumerate((header + [""] * width)[:width]):
        name = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell).split())[:LONGEST_TEXT]
        name = name or f"column {at + 1}"
        while seen[name.lower()]:
            seen[name.lower()] += 1
            name = f"{name[:LONGEST_TEXT]} ({seen[name.lower()]})"
        seen[name.lower()] = 1
        names.append(name)
    return names


def _head(source: Records, limits: TableLimits) -> list[Record]:
    head, cells = [], 0
    for line, text in source.records:
        if text.count(GAP) >= limits.columns:
            raise past_limit("columns", limits.columns)
        if text.strip(_BLANK):
            head.append((line, text))
            cells += text.count(GAP)
        if len(head) >= _HEAD_ROWS or (cells > _MOST_HEAD_CELLS and len(head) > 20):
            break
    if not head:
        raise InputError("The file has no cells with anything in them.")
    return head


def _usual_mark(found: Choices, sample: pl.DataFrame) -> DecimalMark | None:
    """For cells such as 1,234 when nothing else in the file tells."""
    if found.separator in ("comma", None):
        return "."
    has_commas = any(each.str.contains(r"\d,\d").any() for each in sample.get_columns())
    return None if found.separator == "semicolon" or has_commas else "."


def open_records(data: bytes, choices: Choices, limits: TableLimits) -> Records:
    limits.check_size(len(data))
    if is_workbook(data):
        return workbook_records(data, choices, limits)
    if choices.sheet is not None:
        raise InputError("Only a workbook has sheets, and this file is text.")
    return text_records(data, choices)


def open_grid(
    source: Records, choices: Choices, limits: TableLimits, usual: DecimalMark | None = None
) -> Grid:
    """`usual` is the decimal mark to fall back on, if the file leaves that in doubt."""
    head = _head(source, limits)
    rows = [[cell.strip() for cell in text.split(GAP)] for _, text in head]
    lengths = [text.rstrip(_BLANK).count(GAP) + 1 for _, text in head]
    width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    start, header_at = _preamble(rows, width)
    if choices.header and header_at is None:
        start, header_at = start + 1, start
    elif choices.header is False and header_at is not None:
        start, header_at = header_at, None

    filled = Counter(lengths[start:] or lengths).most_common(1)[0][0]
    header = [] if header_at is None else rows[header_at]
    if header_at is not None:
        if len(header) == filled - 1:  # R writes no name over its row names.
            header = ["", *header]
        elif len(header) < filled:
            raise InputError(
                f"The header in line {head[header_at][0]} has {len(header)} names, but the rows "
                f"have {filled} cells. Is it a table, and is the separator right?"
            )
        filled, width = max(filled, lengths[header_at]), max(width, len(header))
    names = _names(header, width)
    sample = _frame(rows[start:], width)
    found = source.found.model_copy(update={"header": header_at is not None})
    if choices.decimal or sample.is_empty():
        marks = [choices.decimal or "."] * width
    else:
        marks = decimal_marks(sample, names, _usual_mark(found, sample) or usual)
    found = found.model_copy(update={"decimal": Counter(marks).most_common(1)[0][0]})

    aside = Tally("comes before the table, and is skipped")
    aside.add(pl.Series([line for at, (line, _) in enumerate(head[:start]) if at != header_at]))
    source.records = chain(head[start:], source.records)
    again = "" if header_at is None else head[header_at][1].rstrip(_BLANK)
    return Grid(
        source, limits, names, marks, found, again, filled, [str(aside)] * bool(aside.count)
    )
