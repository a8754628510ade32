"""Telling what kind of file some bytes are, and opening it as records."""

import gzip
import io
import zlib
from itertools import chain

from playground.data.tables import footprint
from playground.data.tables.arff_file import arff_records
from playground.data.tables.choices import Choices, TableLimits
from playground.data.tables.parquet import parquet_records
from playground.data.tables.records import Records, open_text, text_records
from playground.data.tables.workbook import is_workbook, workbook_records
from playground.errors import InputError

_GZIP, _PARQUET = b"\x1f\x8b", b"PAR1"


def _unzipped(data: bytes, limits: TableLimits) -> bytes:
    most = int(limits.megabytes * 1e6)
    stated = int.from_bytes(data[-4:], "little")
    limits.reserve("text", footprint.PER_TEXT_BYTE * min(stated, most))
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The gzip file is damaged: {error}.") from None
    if len(data) > most:
        raise InputError(f"The file unpacks to over {limits.megabytes:g} MB, which is the limit.")
    return data


def open_records(
    data: bytes, choices: Choices, limits: TableLimits, code_page: str | None = None
) -> Records:
    limits.check_size(len(data))
    if data.startswith(_GZIP):
        data = _unzipped(data, limits)
    if is_workbook(data):
        return workbook_records(data, choices, limits)
    if choices.sheet is not None:
        raise InputError("Only a workbook has sheets, and this file is not one.")
    if data.startswith(_PARQUET) and (data.endswith(_PARQUET) or b"\0" in data[:100]):
        return parquet_records(data, choices, limits)
    limits.reserve("text", footprint.PER_TEXT_BYTE * len(data))
    text, start = open_text(data, choices, code_page), []
    for line in text.lines:  # ARFF may begin with any number of comments.
        start.append(line)
        if line.strip() and not line.lstrip().startswith("%"):
            break
    is_arff = any(line.lstrip().lower().startswith("@relation") for line in start[-1:])
    text = text._replace(lines=chain(start, text.lines))
    return arff_records(text) if is_arff else text_records(text)
