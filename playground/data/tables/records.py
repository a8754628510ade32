"""A file as records: one string for each row, with `GAP` between its cells.

Strings, not lists, because Polars then splits millions of cells with no Python objects.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Literal, NamedTuple

import chardet

from playground.data.tables.choices import SEPARATORS, Choices
from playground.errors import InputError, refusal

GAP = "\x1f"

Record = tuple[int, str]
"""Its line in the file, from 1, and its cells."""

Kind = Literal["unknown", "categories", "booleans"]

# Detectors mistake Western accents for other code pages' letters, so those have to be chosen.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_LINES, _SAMPLE_LENGTH, _LONGEST_LINE = 60, 8000, 1_000_000
_GARBLE_SAMPLE = 1_000_000
_END = "\x1e"
# Read as Western text, other scripts become whole words of accents, or put signs inside words.
_ODD = r"[^\x00-\x7f\xa0€£]"
_GARBLED = rf"(?<![^\W\d]){_ODD}{{2,}}(?![A-Za-z])|{_ODD}{{4}}|[A-Za-z][¥¯±³¶¹¼¾¿][a-z]{{2}}"
_LONG_CELL = re.compile(r'"(?:[^"]++|"")*+"')
_OTHER_FORMATS = {
    "a web page or XML": r"\s*<(!doctype|html|\?xml|table)",
    "JSON": r"""\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*\[)""",
    "a PDF": "%PDF",
}

csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))


class Text(NamedTuple):
    lines: Iterator[str]
    fraction_read: Callable[[], float]
    found: Choices


@dataclass
class Records:
    records: Iterator[Record]
    fraction_read: Callable[[], float]
    found: Choices
    """The choices that were used, whether given or worked out."""
    sheets: list[str] = field(default_factory=list)
    declared: dict[str, Kind] | None = None
    """Each column's name and kind, if the format states them. Every record is then a row."""


def cell_text(cell: object) -> str:
    """For the formats whose cells have types."""
    if cell is None:
        return ""
    return repr(cell).removesuffix(".0") if type(cell) is float else str(cell)


def _split(lines: Iterable[str], separator: str) -> Iterator[Record]:
    """A `separator` of two spaces means any wider gap too; of one, any white space."""
    is_blank = separator.startswith(" ")
    gaps = re.compile(r"\s*\t\s*|\s{2,}" if separator == "  " else r"\s+")
    numbered = enumerate(chain(lines, [_END]), 1)
    for number, line in numbered:
        if line is _END:
            return
        if '"' not in line:
            text = gaps.sub(GAP, line.strip()) if is_blank else line.replace(separator, GAP)
            yield number, text.rstrip("\r\n")
            continue
        delimiter = "\t" if separator == "  " else separator
        text = gaps.sub(delimiter, line.strip()) if is_blank else line
        going_on = chain([text], (more for _, more in numbered))
        try:
            cells = next(csv.reader(going_on, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            raise InputError(
                f"A cell that starts in line {number} has over {_LONGEST_LINE:,} characters, which "
                "is the limit. Is a quotation mark there never closed?"
            ) from None
        if cells[-1].endswith(_END):
            raise InputError(f"A quotation mark in line {number} is never closed.")
        yield number, GAP.join(cells) or " "  # A lone "" is a row, unlike a blank line.


def _tidiness(lines: list[str], separator: str) -> float:
    """The share of lines that have the usual number of cells, if that is more than one."""
    try:
        counts = Counter(text.count(GAP) for _, text in _split(lines, separator))
    except InputError:
        return 0
    gaps, times = counts.most_common(1)[0]
    return round(times / counts.total(), 1) if gaps else 0


def _sniffed(lines: list[str]) -> str:
    import clevercsv  # A static site has no such library, and uses only the rest of this module.

    body = lines[min(6, len(lines) // 3) :]  # Titles come first, and would mislead it.
    enough = max(3, _SAMPLE_LENGTH // max(map(len, body)))
    sample = "".join(line[:_SAMPLE_LENGTH].rstrip("\r\n") + "\n" for line in body[:enough])
    marks = list(SEPARATORS.values())
    dialect = clevercsv.Detector().detect(sample.replace("\0", ""), marks, method="consistency")
    return (dialect and dialect.delimiter) or " "


def _separator(head: list[str], chosen: str | None) -> str:
    lines = [line for line in head if line.strip(" \t\r\n,;") and not line.startswith("#")] or head
    # A sample must not end inside a long cell, so such a cell stands for nothing here.
    lines = [_LONG_CELL.sub('""', line) if len(line) > _SAMPLE_LENGTH else line for line in lines]
    found = chosen or _sniffed(lines)
    if chosen and chosen != " ":
        return chosen
    # The library knows nothing of runs of spaces, nor of decimal commas between them.
    candidates = ["  ", " "]
    if not chosen and found in (",", " ") and re.search(r"\d,\d+[ \t]+-?\d+,\d", lines[-1]):
        candidates = ["\t", " "]
    elif found not in (" ", "\t"):
        return found
    elif not chosen:
        has_spaced_numbers = re.search(r"(^|\t) *[-\d.]+ +[-\d.]+( |\t|$)", lines[-1])
        candidates = [";", ",", "|", *candidates]
        candidates.insert(len(candidates) if has_spaced_numbers else 0, "\t")
    return max(candidates, key=lambda each: _tidiness(lines, each))  # Of equals, the first.


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    try:
        while line := text.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise InputError("The file is not a table: a line has over a million characters.")
            yield line
    except UnicodeError:
        raise InputError(
            f"The file is not all {text.encoding} text. Choose its encoding, or save it as UTF-8."
        ) from None


def _check_western(start: str) -> None:
    garbled = re.findall(_GARBLED, start)
    if 2 * sum(map(len, garbled)) > sum(not each.isascii() for each in start):
        raise InputError(
            f"The file is not UTF-8, and as Western text it has {garbled[0][:12]!r} in it. Choose "
            "its encoding, such as gb18030, cp932, cp1251 or cp1250, or save it as UTF-8."
        )


def open_text(data: bytes, choices: Choices, code_page: str | None = None) -> Text:
    """`code_page` is for a file that turns out not to be Unicode, if no encoding is chosen."""
    encoding = (
        choices.encoding
        or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    )
    if not encoding:
        raise InputError("The file is not a table: it is neither text nor an Excel workbook.")
    is_assumed = not choices.encoding and "1252" in encoding
    if is_assumed and code_page:
        encoding = code_page
    elif is_assumed:
        _check_western(data[:_GARBLE_SAMPLE].decode(encoding, "replace"))
    stream = io.BytesIO(data)
    try:
        text = io.TextIOWrapper(stream, encoding, newline="")
    except LookupError, ValueError:
        raise refusal("encoding", encoding, "a name such as utf-8 or cp1250") from None
    rest = _lines(text)
    lines = chain([line.lstrip("\ufeff") for line in islice(rest, _SAMPLE_LINES)], rest)
    found = choices.model_copy(update={"encoding": encoding})
    return Text(lines, lambda: text.buffer.tell() / len(data), found)


def decoded(data: bytes) -> str:
    """For a small file that is no table, but is saved in the same ways."""
    try:
        return "".join(open_text(data, Choices()).lines)
    except InputError:
        raise InputError("The file cannot be read as text. Save it as UTF-8.") from None


def text_records(text: Text) -> Records:
    lines, fraction_read, choices = text
    head = list(islice(lines, _SAMPLE_LINES))
    start = "".join(head)
    if not start.strip():
        raise InputError("The file is empty.")
    for name, pattern in _OTHER_FORMATS.items():
        if re.match(pattern, start, re.IGNORECASE):
            raise InputError(f"The file is not a table: it is {name}. Save it as CSV or xlsx.")
    separator = _separator(head, SEPARATORS.get(choices.separator or ""))
    name = next(name for name, each in SEPARATORS.items() if each == separator[0])
    return Records(
        _split(chain(head, lines), separator),
        fraction_read,
        choices.model_copy(update={"separator": name}),
    )
