"""Weka's ARFF format, as records."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import arff

from playground.data.tables.records import GAP, Kind, Record, Records, Text, cell_text
from playground.errors import InputError

# The library has no dates, and cuts an "integer" such as 2.5 short. Our own reader does both.
_ATTRIBUTE = re.compile(
    r"""(?i)\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(?:(date|integer)\b.*|(.*))"""
)
_IN_PLACE_OF = {"date": "string", "integer": "numeric"}


def arff_records(text: Text) -> Records:
    number = 0

    def lines() -> Iterator[str]:
        nonlocal number
        for number, line in enumerate(text.lines, 1):  # noqa: B007
            if found := _ATTRIBUTE.match(line.strip()):
                name, unknown, kind = found.groups()
                yield f"@attribute {name} {_IN_PLACE_OF[unknown.lower()] if unknown else kind}"
            else:
                yield "@relation table" if line.strip().lower().startswith("@relation") else line

    @contextmanager
    def explained() -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except arff.ArffException, ValueError:
            raise InputError(
                f"Line {number} does not follow the ARFF format, or the attributes that the file "
                "declares."
            ) from None

    with explained():
        table = arff.load(lines(), return_type=arff.DENSE_GEN)

    def records() -> Iterator[Record]:
        with explained():
            for row in table["data"]:
                yield number, GAP.join(cell_text(cell).replace(GAP, " ") for cell in row)

    declared: dict[str, Kind] = {
        name: "categories" if isinstance(kind, list) else "unknown"
        for name, kind in table["attributes"]
    }
    return Records(records(), text.fraction_read, text.found, declared=declared)
