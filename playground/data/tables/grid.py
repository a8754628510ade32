"""The table within a file's records: its header, and its rows of text, a block at a time."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, dropwhile, islice, takewhile
from typing import NamedTuple

from playground.data.tables import footprint
from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import Choices, DecimalMark, TableLimits, past_limit
from playground.data.tables.header import as_frame, column_names, find_header
from playground.data.tables.numbers import decimal_marks
from playground.data.tables.records import GAP, Record, Records
from playground.errors import InputError

_HEAD_ROWS, _MOST_HEAD_CELLS = 300, 30_000
_BLOCK_CELLS, _BLOCK_CHARACTERS = 250_000, 2_500_000
_BLANK = f"{GAP} \t\r\n\x1a\N{NO-BREAK SPACE}"
_RULE = f"{_BLANK}-=_`:+"
"""A line of only these is a rule under a header, or a fence round a table."""
_TEXT, _TRIMMED = pl.col("text"), pl.col("trimmed")
_TOTAL = (
    rf"(?i)^[{GAP}\s]*((grand )?totals?|sum|mean|average|median|min|max|count|std|sd):?\s*{GAP}"
)


class Expected(NamedTuple):
    """What a network knows of a file of rows to predict for."""

    find_header: Callable[[list[list[str]], int], tuple[int, int | None]]
    """In place of `header.find_header`."""
    usual_mark: Callable[[Choices], DecimalMark | None]
    """The decimal mark to fall back on in a file that is read this way."""


@dataclass
class LineCount:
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
    skips_asides: bool = True
    """Whether remarks, totals and empty rows are skipped. If not, every record is a row."""

    def blocks(self) -> Iterator[tuple[pl.Series, pl.Series]]:
        """Each block's line numbers, and its cells row by row. `notes` is whole after the last."""
        size, count = 1 + _BLOCK_CELLS // len(self.names), 0
        skipped = LineCount("holds only a remark, a total or the header again, and is skipped")
        short = LineCount("ends early, and its last cells count as gaps")
        records = _take(self.source.records, size)
        while records:
            following = _take(self.source.records, size)
            lines, texts = zip(*records, strict=True)
            needed = footprint.of_block(len(texts), len(self.names), sum(map(len, texts)))
            self.limits.reserve("block", needed)
            block = pl.DataFrame({"line": lines, "text": texts})
            block = block.with_columns(trimmed=_TEXT.str.strip_chars_end(_BLANK))
            if self.skips_asides:
                block = self._without_asides(block, skipped, is_last=not following)
            count += len(block)
            self.limits.check_shape(count, self.filled)
            yield block["line"], self._cells(block, short).explode(empty_as_null=False)
            records = following
        if count == 0:
            raise InputError("The table has no rows under its header.")
        self.notes += [str(each) for each in (skipped, short) if each.count]

    def _without_asides(
        self, block: pl.DataFrame, skipped: LineCount, *, is_last: bool
    ) -> pl.DataFrame:
        block = block.filter(_TEXT.str.strip_chars_end(_RULE) != "")
        alone = block.filter(
            ~_TRIMMED.str.strip_chars_start(_BLANK).str.contains(GAP, literal=True)
        )
        is_remark = _TEXT.str.starts_with("#") | (_TEXT.str.contains(r"\pL") & (self.filled > 2))
        is_header = _TRIMMED.str.strip_prefix("\ufeff") == self.header
        asides = [*alone.filter(is_remark)["line"], *block.filter(is_header)["line"]]
        rows = block.filter(~pl.col("line").is_in(asides)) if asides else block
        if is_last:  # A word that also comes higher up is a category.
            words = rows["text"].str.extract(_TOTAL).str.to_lowercase()
            is_total, end = words.is_not_null() & words.is_unique(), len(rows)
            while end and is_total[end - 1]:
                end -= 1
            asides, rows = [*asides, *rows["line"][end:]], rows[:end]
        skipped.add(pl.Series(sorted(asides)))
        return rows

    def _cells(self, block: pl.DataFrame, short: LineCount) -> pl.Series:
        """A list for each row, with a cell for each name."""
        cells, width = block["text"].str.split(GAP), len(self.names)
        if (cells.list.len() == width).all():
            return cells
        used = _TRIMMED.str.split(GAP).list.len()
        block = block.with_columns(count=cells.list.len(), used=used)
        is_spaced = self.found.separator == "spaces"
        is_short = pl.col("count") < self.filled
        is_long = (pl.col("count") > width) & (pl.col("used") > self.filled)
        wrong = block.filter(is_long | (is_short & (_TEXT.str.contains("\n") | is_spaced)))
        for line, count in wrong.select("line", "count").iter_rows():
            cause = (
                "a blank cell or a space" if is_spaced else "a stray separator or quotation mark"
            )
            raise InputError(
                f"Line {line} has {count} cells, but the table has {self.filled} columns. "
                f"Look there for {cause}."
            )
        short.add(block.filter(is_short)["line"])
        padding = pl.lit(GAP * width).str.slice(pl.col("used"))
        return block.select((_TRIMMED + padding).str.split(GAP)).to_series()


def _take(records: Iterator[Record], count: int) -> list[Record]:
    """This many, or fewer if their texts are long."""
    taken, characters = list[Record](), 0
    while len(taken) < count and characters < _BLOCK_CHARACTERS:
        if not (more := list(islice(records, min(200, count - len(taken))))):
            break
        taken += more
        characters += sum(len(text) for _, text in more)
    return taken


def _head(source: Records, limits: TableLimits) -> list[Record]:
    """The first records that hold anything. They stay in the source."""
    seen, head, cells = list[Record](), list[Record](), 0
    for line, text in source.records:
        if text.count(GAP) >= limits.columns:
            raise past_limit("columns", limits.columns)
        seen.append((line, text))
        limits.check_shape(len(seen) - len(head) - 1, 1)
        if text.strip(_RULE):
            head.append((line, text))
            cells += text.count(GAP)
        if len(head) >= _HEAD_ROWS or (cells > _MOST_HEAD_CELLS and len(head) > 20):
            break
    if not head:
        raise InputError("The file has no cells with anything in them.")
    source.records = chain(seen, source.records)
    return head


def _every_row(
    records: Iterable[Record], header: str, width: int, *, is_ruled: bool
) -> Iterator[Record]:
    """Each row must get its answer, so only what cannot be a row is passed over."""
    blanks: list[Record] = []
    hypers = "```|\x1a|---|===" if is_ruled else "```|\x1a"
    for line, text in records:
        is_rule = not text.strip(_RULE) and re.search(hypers, text)
        is_comment = width > 1 and text.startswith("# ") and GAP not in text
        if not (text.strip() or GAP in text or (text and width == 1)):
            blanks += [(line, "")] if width == 1 else []  # A gap, unless the file ends here.
        elif not (is_rule or is_comment or (header and text.rstrip(_BLANK) == header)):
            yield from blanks
            yield line, text
            blanks = []


def _usual_mark(found: Choices, sample: pl.DataFrame) -> DecimalMark | None:
    """For cells such as 1,234 when nothing else in the file tells."""
    if found.separator in ("comma", None):
        return "."
    has_commas = any(each.str.contains(r"\d,\d").any() for each in sample.get_columns())
    return None if found.separator == "semicolon" or has_commas else "."


def _declared_grid(source: Records, limits: TableLimits, declared: list[str]) -> Grid:
    limits.check_shape(0, width := len(declared))
    if width == 0:
        raise InputError("The file has no columns.")
    found = source.found.model_copy(update={"header": True, "decimal": "."})
    names = column_names(declared, width)
    return Grid(source, limits, names, ["."] * width, found, "", width, skips_asides=False)


def open_grid(
    source: Records, choices: Choices, limits: TableLimits, expected: Expected | None = None
) -> Grid:
    if source.declared is not None:
        return _declared_grid(source, limits, list(source.declared))
    head = _head(source, limits)
    rows = [[cell.strip() for cell in text.split(GAP)] for _, text in head]
    lengths = [text.rstrip(_BLANK).count(GAP) + 1 for _, text in head]
    width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    for at, row in enumerate(takewhile(lambda row: re.match(r"#(\s|$)", " ".join(row)), rows)):
        # NumPy writes the names as a comment.
        words = row[1:] if len(row) > width else [row[0][1:].strip(), *row[1:]]
        rows[at], lengths[at] = (words, width) if len(words) == width else (["#"], 1)
    start, header_at = (expected.find_header if expected else find_header)(rows, width)
    if choices.header and header_at is None:
        start, header_at = start + 1, start
    elif choices.header is False and header_at is not None:
        start, header_at = header_at, None

    filled = Counter(lengths[start:] or lengths).most_common(1)[0][0]
    if expected and header_at is None:  # Rows to predict for may be mostly gaps.
        width = max(width, filled := max(lengths[start:]))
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
    names = column_names(header, width)
    sample = as_frame(rows[start:], width)
    found = source.found.model_copy(update={"header": header_at is not None})
    if choices.decimal or sample.is_empty():
        marks = [choices.decimal or "."] * width
    else:
        usual = (expected and expected.usual_mark(found)) or _usual_mark(found, sample)
        marks = decimal_marks(sample, names, usual)
    found = found.model_copy(update={"decimal": Counter(marks).most_common(1)[0][0]})

    aside = LineCount("comes before the table, and is skipped")
    aside.add(pl.Series([line for at, (line, _) in enumerate(head[:start]) if at != header_at]))
    last_skipped = head[start - 1][0] if start else 0
    source.records = dropwhile(lambda record: record[0] <= last_skipped, source.records)
    again = "" if header_at is None else head[header_at][1].rstrip(_BLANK)
    if expected:
        is_ruled = filled > 1 and found.separator in ("bar", "spaces")  # As in Markdown.
        source.records = _every_row(source.records, again, filled, is_ruled=is_ruled)
    notes = [str(aside)] * bool(aside.count)
    return Grid(source, limits, names, marks, found, again, filled, notes, not expected)
