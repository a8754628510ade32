"""Hand-ins: making one, and finding those in the files that a teacher has collected."""

import csv
import html
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote

from playground.data.tables.choices import TableLimits
from playground.errors import InputError
from playground.experiment.playback import Playback
from playground.experiment.run import Run
from playground.formats.link import (
    FEWEST_SPANS,
    MAX_TITLE,
    Caption,
    Link,
    link_bytes,
    read_inline,
    read_link,
    stream_as_text,
)
from playground.formats.snapshot import is_snapshot, snapshot

MAX_FILE_BYTES = 4_000_000
MAX_NAME = MAX_TITLE

_WORKBOOK_LIMITS = TableLimits(megabytes=16)
_MAX_UNPACKED_BYTES = _WORKBOOK_LIMITS.unpacked_bytes
_LINK = re.compile(
    r"""(?:https?://[^\s"'<>,;#]*)?#link=(?P<inline>[\w-]*)|https?://[^\s"'<>,;]+""", re.ASCII
)
_STORED = re.compile(r"(?:/s/|#stored=)([\w-]+)")
_NAME_COLUMN = re.compile(r"name|student|pupil|\bnom", re.IGNORECASE)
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


def tidy_name(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    shown = "".join(
        each if each.isprintable() or each in "\u200c\u200d" else " " for each in text[:1000]
    )
    return " ".join(shown.split())[:MAX_NAME]


def hand_in_file(run: Run, name: str) -> bytes:
    """A saved network with a name in it. The optimiser's state is left out, to keep links short."""
    state = run.state._replace(status=run.status.paused(), typed_start=None, best=None)
    if state.trainer:
        lean = state.trainer._replace(moments=None, last_finite=None, update=0)
        state = state._replace(trainer=lean)
    return snapshot(Run(state), FEWEST_SPANS, author=name)


def hand_in_address(file: bytes, name: str) -> str:
    link = Link(caption=Caption(title=name), playback=Playback(), snapshot=file)
    return f"link={stream_as_text(link_bytes(link))}"


def _broken(reason: str) -> Callable[[], Link]:
    def refuse() -> Link:
        raise InputError(reason)

    return refuse


def broken_file(name: str, reason: str) -> Entry:
    return Entry(name, "", _broken(reason), PurePath(name).stem)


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


def _readers(text: str, stored: StoredLinks) -> list[Callable[[], Link]]:
    """One for each hand-in in a row. Another kind of link counts only if the row has no hand-in."""
    found: dict[str, Callable[[], Link]] = {}
    other = ""
    for link in _LINK.finditer(text):
        if link["inline"] is not None:
            found[link["inline"]] = partial(read_inline, link["inline"])
        elif short := _STORED.search(link[0]):
            found[short[1]] = partial(_read_stored, short[1], stored)
        elif re.search(r"#[\w-]+=", link[0]):
            other = "This link holds no weights, only settings. Ask for the one from Hand in."
        else:
            other = other or "This link leads elsewhere, and marking fetches nothing."
    return list(found.values()) or ([_broken(other)] if other else [])


def _in_rows(place: str, noun: str, rows: Rows, stored: StoredLinks) -> Iterator[Entry]:
    """Under a header that has a column of names, a row with no link is listed too."""
    columns: list[int] | None = None
    for number, cells in enumerate(rows, 1):
        text = html.unescape(unquote(" ".join(cells)))  # Mail scanners and web pages escape links.
        if not text.strip():
            continue
        readers = _readers(text, stored)
        if columns is None:
            is_header = len(cells) > 1 and not readers
            columns = [at for at, it in enumerate(cells) if is_header and _NAME_COLUMN.search(it)]
            if columns:
                continue
        if columns:
            label = tidy_name(" ".join(cells[at] for at in columns if at < len(cells)))
            readers = readers or ([_broken("This row holds no link.")] if label else [])
        elif readers:
            words = re.sub(r"<[^<>]*>|\[\]|\(\)", " ", _LINK.sub("", text))
            label = tidy_name(words).strip(" ,.;:|\"'").removesuffix(" -").removeprefix("- ")
        where = f"{place}, {noun} {number}"
        yield from (Entry(where, label, read, where) for read in readers)


def _text_rows(text: str) -> tuple[str, Rows]:
    first = text.lstrip().partition("\n")[0]
    delimiter = max("\t;,", key=first.count)
    if delimiter in first and _NAME_COLUMN.search(first) and not _LINK.search(first):
        return "row", csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    return "line", ([line] for line in text.splitlines())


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
    except (ElementTree.ParseError, ValueError):
        raise InputError("The spreadsheet is damaged.") from None


def _in_archive(name: str, archive: zipfile.ZipFile, stored: StoredLinks) -> Iterator[Entry]:
    members = [each for each in archive.infolist() if not each.is_dir()]
    if sum(each.file_size for each in members) > _MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to over {_MAX_UNPACKED_BYTES // 10**6} MB, which is the limit."
        )
    if _ODS_CONTENT in archive.namelist():
        yield from _in_rows(name, "row", _ods_rows(archive.read(_ODS_CONTENT)), stored)
    elif "[Content_Types].xml" in archive.namelist():
        raise InputError("This is a document, and not a spreadsheet. Save it as plain text.")
    else:
        for each in members:
            if not PurePath(each.filename).name.startswith("."):
                data = archive.read(each) if each.file_size <= MAX_FILE_BYTES else b""
                yield from entries_in(
                    f"{name}/{each.filename}", each.file_size, data, stored, is_inside=True
                )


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
    stem = PurePath(name).stem
    if size > MAX_FILE_BYTES:
        limit = f"it has {size / 1e6:,.1f} MB, and the limit is {MAX_FILE_BYTES // 10**6} MB"
        yield broken_file(name, f"The file is too large: {limit}.")
        return
    if is_snapshot(data):
        yield Entry(
            name, "", lambda: Link(caption=Caption(), playback=Playback(), snapshot=data), stem
        )
        return
    try:
        entries = _in_file(name, data, stored, is_inside=is_inside)
        first, second = next(entries, None), next(entries, None)
        if not first:
            raise InputError("The file holds no saved network and no link.")
        # A file with one link in it is most likely named after its student.
        yield from chain([first, second], entries) if second else [first._replace(stand_in=stem)]
    except InputError as error:
        yield broken_file(name, str(error))
    except (zipfile.BadZipFile, zlib.error, csv.Error, EOFError, RuntimeError, OSError, ValueError):
        yield broken_file(name, "The file is damaged, or it has a password.")
