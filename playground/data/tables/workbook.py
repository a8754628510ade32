"""One sheet of an Excel workbook, as records."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from playground.data.tables import footprint
from playground.data.tables.choices import Choices, TableLimits, past_limit
from playground.data.tables.records import GAP, Record, Records, cell_text
from playground.errors import InputError, either, refusal

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,9})["'][^>/]{0,99}>""")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^>]{0,99}><v>(\d{1,9})<""")
_OLD_FILLED_CELL = re.compile(rb"(?s)(?:\x03\x02\x0e|\xfd\x00\x0a|\x7e\x02\x0a)\x00(..)(.)\x00")
"""The row and column in an xls file's record of one number or text."""
_STRINGS = "xl/sharedStrings.xml"
_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError
_BLOCK_BYTES = 1 << 20
_MOST_ROWS_OF_NOTES = 10


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OFFICE))


def _check_unpacked(data: bytes, limits: TableLimits) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "The file is an archive, but no Excel workbook, and it holds no images. "
                "Save a table as CSV or xlsx."
            )
        size = sum(member.file_size for member in archive.infolist())
        if size > limits.unpacked_bytes:
            raise InputError(
                f"The workbook unpacks to {size / 1e6:,.0f} MB; the limit is "
                f"{limits.unpacked_bytes / 1e6:,.0f} MB. Save the sheet as CSV."
            )
        limits.reserve("text", footprint.PER_TEXT_BYTE * size)
        has_strings = _STRINGS in archive.namelist()
        lengths = (
            [len(each) for each in archive.read(_STRINGS).split(b"</si>")] if has_strings else []
        )
        for member in archive.infolist():
            with archive.open(member) as part:  # It fails if the declared size is false.
                _check_sheet(part, lengths, limits)


def _check_sheet(part: IO[bytes], string_lengths: list[int], limits: TableLimits) -> None:
    """The reader lays a sheet out whole, with a copy of a shared string for each use of it."""
    rows = columns = text = 0
    while block := part.read(_BLOCK_BYTES):
        cells = _FILLED_CELL.findall(block)
        rows = max([rows, *map(int, {digits for _, digits in cells})])
        for letters in {letters for letters, _ in cells}:
            columns = max(columns, reduce(lambda number, at: 26 * number + at - 64, letters, 0))
        _check_cells(rows * columns, limits)
        uses = map(int, _SHARED_CELL.findall(block))
        text += sum(string_lengths[at] for at in uses if at < len(string_lengths))
        if text > limits.unpacked_bytes:
            raise past_limit("characters in a sheet", limits.unpacked_bytes)
    limits.reserve("sheet", footprint.PER_SHEET_CELL * rows * columns + 2 * text)


def _check_cells(cells: int, limits: TableLimits) -> None:
    if cells > limits.file_cells:
        advice = " Look for a stray cell far from the rest."
        raise past_limit("cells in a sheet", limits.file_cells, advice)


def _check_old(data: bytes, limits: TableLimits) -> None:
    """An xls file is not compressed, but a stray cell can make a small one's sheet vast."""
    rows = columns = 0
    for row, column in map(re.Match.groups, _OLD_FILLED_CELL.finditer(data)):
        rows, columns = max(rows, int.from_bytes(row, "little")), max(columns, column[0])
    _check_cells(rows * columns, limits)
    limits.reserve("sheet", footprint.PER_SHEET_CELL * max(rows * columns, len(data) // 4))


def _sheet(book: CalamineWorkbook, names: list[str], wanted: str | int | None) -> CalamineSheet:
    if wanted is None:
        wanted, most = 1, 0
        for each in names:
            sheet = book.get_sheet_by_name(each, load_merged_cells=False)
            if sheet.width > 1 and sheet.height > _MOST_ROWS_OF_NOTES:
                return sheet
            if sheet.width > 1 and sheet.height > most:
                wanted, most = each, sheet.height
    by_key = {str(number): name for number, name in enumerate(names, 1)}
    name = (by_key | {each.lower(): each for each in names}).get(str(wanted).lower())
    if name is None:
        raise refusal("The sheet", wanted, either(*map(repr, names), "a number from 1"))
    return book.get_sheet_by_name(name, load_merged_cells=False)


@contextmanager
def _opened(data: bytes, limits: TableLimits) -> Iterator[tuple[CalamineWorkbook, list[str]]]:
    """The workbook, and its sheets' names."""
    is_old = data.startswith(_OLD_OFFICE)
    try:
        (_check_old if is_old else _check_unpacked)(data, limits)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        yield book, [it.name for it in book.sheets_metadata if it.typ == SheetTypeEnum.WorkSheet]
    except InputError:
        raise
    except _DAMAGE as error:
        if is_old:
            raise InputError(
                "The file is in an old Office format, but it is damaged, has a password, or is no "
                "workbook. Save it as xlsx."
            ) from None
        raise InputError(f"The workbook is damaged: {error}.") from None


def workbook_rows(data: bytes, limits: TableLimits) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Every sheet's name and rows."""
    with _opened(data, limits) as (book, names):
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.iter_rows() if sheet.height else ()
            yield name, ([cell_text(cell) for cell in row] for row in rows)


def workbook_records(data: bytes, choices: Choices, limits: TableLimits) -> Records:
    """With no sheet chosen, the first that looks like a table."""
    with _opened(data, limits) as (book, names):
        sheet = _sheet(book, names, choices.sheet)
    line = 0

    def records() -> Iterator[Record]:
        nonlocal line
        for line, row in enumerate(sheet.iter_rows() if sheet.height else (), 1):
            yield line, GAP.join(map(cell_text, row))

    found = choices.model_copy(update={"sheet": sheet.name})
    return Records(records(), lambda: line / (sheet.total_height + 1), found, names)
