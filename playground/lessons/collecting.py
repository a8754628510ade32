"""Finding the hand-ins in the files that a teacher has collected."""

import csv
import html
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, takewhile
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote

from playground.data.tables.choices import TableLimits
from playground.errors import InputError
from playground.experiment.playback import Playback
from playground.formats.link import (
    Caption,
    Link,
    read_inline,
    read_link,
)
from playground.formats.snapshot import is_snapshot
from playground.lessons.hand_ins import tidy_name

MAX_FILE_BYTES = 4_000_000
MOST_HAND_INS = 2000

_WORKBOOK_LIMITS = TableLimits(megabytes=16)
_MAX_UNPACKED_BYTES = _WORKBOOK_LIMITS.unpacked_bytes
_LINK = re.compile(
    r"""(?:https?://[^\s"'<>,;#]*)?#link=(?P<inline>[\w-]*)|https?://[^\s"'<>,;]+""", re.ASCII
)
_STORED = re.compile(r"(?:/s/|#stored=)([\w-]+)")
_NAME_COLUMN = re.compile(r"name|student|pupil|\bnom", re.IGNORECASE)
_LINK_COLUMN = re.compile(r"\b(link|url)s?\b", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")
_MOST_LINKS_OF_A_STUDENT = _MOST_ROWS_OF_TITLES = 10
_NO_LINK = "This row holds no link, unless one is hidden behind other words."
_DAMAGED = "The file is damaged, or it has a password."
_ODS_CONTENT, _ODS_TABLE = "content.xml", "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Rows = Iterable[list[str]]
StoredLinks = Callable[[str], bytes]


class Entry(NamedTuple):
    source: str
    """Where it was found."""
    label: str
    """Who it seems to be from, going by what is around it."""
    read: Callable[[], Link]
    """Raises an InputError if it is broken."""
    stand_in: str = ""
    """What to call it if nothing else gives a name."""


def _broken(reason: str) -> Callable[[], Link]:
    def refuse() -> Link:
        raise InputError(reason)

    return refuse


def _stem(name: str) -> str:
    """Course sites give each student's text the same name, in a folder that is named for them."""
    path = PurePath(name)
    return (path.parent.name if path.suffix == ".html" else "") or path.stem


def broken_file(name: str, reason: str) -> Entry:
    return Entry(name, "", _broken(reason), _stem(name))


def _no_stored_links(_id: str) -> bytes:
    raise InputError("There is no link store here.")


def _read_stored(id_: str, stored: StoredLinks) -> Link:
    try:
        data = stored(id_)
    except InputError:
        raise InputError(
            "This short link's network is on a server, and marking fetches nothing. Ask for the "
            "link or the file that Hand in gives."
        ) from None
    return read_link(data)


def _hand_ins(text: str, stored: StoredLinks) -> list[Callable[[], Link]]:
    found: dict[str, Callable[[], Link]] = {}
    for link in _LINK.finditer(text):
        if link["inline"] is not None:
            found[link["inline"]] = partial(read_inline, link["inline"])
        elif short := _STORED.search(link[0]):
            found[short[1]] = partial(_read_stored, short[1], stored)
    return list(found.values())


def _wrong_link(text: str) -> str:
    """For a row with no hand-in: why any link that it has will not do."""
    links = [each[0] for each in _LINK.finditer(text)]
    if any(re.search(r"#[\w-]+=", each) for each in links):
        return "This link holds no weights, only settings. Ask for the one from Hand in."
    return "This link leads elsewhere, and marking fetches nothing." if links else ""


def _words_in(text: str) -> str:
    words = re.sub(r"<[^<>]*>|\[\]|\(\)", " ", _LINK.sub("", text))
    return tidy_name(words).strip(" ,.;:|\"'").removesuffix(" -").removeprefix("- ")


def _name_columns(header: list[str]) -> list[int]:
    if len(header) < 2 or _hand_ins(" ".join(header), _no_stored_links):
        return []
    named = [at for at, each in enumerate(header) if _NAME_COLUMN.search(_LINK.sub("", each))]
    return [at for at in named if not _LINK_COLUMN.search(header[at])]


def _in_rows(place: str, noun: str, rows: Rows, stored: StoredLinks) -> Iterator[Entry]:
    """Under a header that has a column of names, a row with no link is listed too."""
    columns: list[int] = []
    has_begun = False
    for number, cells in enumerate(rows, 1):
        text = unquote(" ".join(cells))  # Mail scanners and web pages escape what they hold.
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        if not text.strip():
            continue
        may_be_header = not (columns or has_begun) and number <= _MOST_ROWS_OF_TITLES
        if may_be_header and (columns := _name_columns(cells)):
            continue
        readers, label = _hand_ins(text, stored), ""
        has_begun |= bool(readers)
        if columns:
            label = tidy_name(" ".join(cells[at] for at in columns if at < len(cells)))
            if len(readers) > _MOST_LINKS_OF_A_STUDENT:
                readers = [_broken(f"This row holds {len(readers):,} links. Ask for just one.")]
        elif len(readers) <= 1:
            label = _words_in(text)
        if not readers and (reason := _wrong_link(text) or (columns and label and _NO_LINK)):
            readers = [_broken(reason)]
        where = f"{place}, {noun} {number}"
        yield from (Entry(where, label, read, where) for read in readers)


def _text_rows(text: str) -> tuple[str, Rows]:
    lines = text.splitlines()
    for line in takewhile(lambda it: "#link=" not in it, lines[:_MOST_ROWS_OF_TITLES]):
        if _name_columns(line.split(delimiter := max("\t;,", key=line.count))):
            return "row", csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    return "line", ([line] for line in lines)


def _ods_rows(content: bytes) -> Rows:
    from xml.etree import ElementTree

    try:
        for _, node in ElementTree.iterparse(io.BytesIO(content)):
            if node.tag == f"{_ODS_TABLE}table-row":
                repeats = (each.get(f"{_ODS_TABLE}number-columns-repeated", "1") for each in node)
                texts = (" ".join("".join(part.itertext()) for part in each) for each in node)
                pairs = zip(texts, repeats, strict=True)
                # A long run of one cell is the empty rest of the row.
                yield [
                    text
                    for text, count in pairs
                    for _ in range(int(count) if len(count) == 1 else 1)
                ]
                node.clear()
    except ElementTree.ParseError, ValueError:
        raise InputError("The spreadsheet is damaged.") from None


def _in_archive(name: str, archive: zipfile.ZipFile, stored: StoredLinks) -> Iterator[Entry]:
    is_ods = _ODS_CONTENT in archive.namelist()
    members = [
        it
        for it in archive.infolist()
        if not (it.is_dir() or PurePath(it.filename).name.startswith("."))
    ]
    sizes = [each.file_size for each in members if is_ods or each.file_size <= MAX_FILE_BYTES]
    if sum(sizes) > _MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to over {_MAX_UNPACKED_BYTES // 10**6} MB, which is the limit."
        )
    if is_ods:
        yield from _in_rows(name, "row", _ods_rows(archive.read(_ODS_CONTENT)), stored)
        return
    if "[Content_Types].xml" in archive.namelist():
        raise InputError("This is a document, and not a spreadsheet. Save it as plain text.")
    for each in members:
        path = f"{name}/{each.filename}"
        try:
            data = archive.read(each) if each.file_size <= MAX_FILE_BYTES else b""
        except Exception:  # Each way of packing has errors of its own.
            yield broken_file(path, _DAMAGED)
        else:
            yield from entries_in(path, each.file_size, data, stored, is_inside=True)


def _in_file(name: str, data: bytes, stored: StoredLinks, *, is_inside: bool) -> Iterator[Entry]:
    # A static site fetches these readers' libraries only when it needs them.
    from playground.data.tables.records import decoded
    from playground.data.tables.workbook import is_workbook, workbook_rows

    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                if is_inside:
                    raise InputError("This is an archive within an archive. Unpack it first.")
                yield from _in_archive(name, archive, stored)
                return
    if is_workbook(data):
        sheets = workbook_rows(data, _WORKBOOK_LIMITS)
        for at, (sheet, rows) in enumerate(sheets):
            yield from _in_rows(f"{name}, {sheet}" if at else name, "row", rows, stored)
    else:
        yield from _in_rows(name, *_text_rows(decoded(data) if data else ""), stored)


def entries_in(
    name: str,
    size: int,
    data: bytes,
    stored: StoredLinks = _no_stored_links,
    *,
    is_inside: bool = False,
) -> Iterator[Entry]:
    """Every file gives at least one entry, even if that is only to say what is wrong with it.

    A file that is over the limit need not be read, so its `data` may be empty.
    """
    stem = _stem(name)
    if size > MAX_FILE_BYTES:
        limit = f"it has {size / 1e6:,.1f} MB, and the limit is {MAX_FILE_BYTES // 10**6} MB"
        yield broken_file(name, f"The file is too large: {limit}.")
        return
    if is_snapshot(data):
        yield Entry(
            name, "", lambda: Link(caption=Caption(), playback=Playback(), snapshot=data), stem
        )
        return
    found: list[Entry] = []
    try:
        for entry in islice(_in_file(name, data, stored, is_inside=is_inside), MOST_HAND_INS + 1):
            found.append(entry)  # One by one, so that a fault further on loses none of them.
    except InputError as error:
        found.append(broken_file(name, str(error)))
    except Exception:  # As for a member of an archive.
        found.append(broken_file(name, _DAMAGED))
    if len(found) == 1 and found[0].stand_in == found[0].source:
        found = [found[0]._replace(stand_in=stem)]  # It is most likely named after its student.
    yield from found or [broken_file(name, "The file holds no saved network and no link.")]
