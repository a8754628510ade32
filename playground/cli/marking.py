"""Carrying out `mark`."""

import json
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from unicodedata import east_asian_width

from playground.errors import InputError
from playground.formats.files import check_writable, read_file, write_file
from playground.lessons import catalogue, marking
from playground.lessons.challenge import Challenge
from playground.lessons.collecting import (
    MAX_FILE_BYTES,
    MOST_HAND_INS,
    Entry,
    broken_file,
    entries_in,
)

_KIND = "marks"


def _challenge(given: str) -> Challenge:
    address = given.rpartition("#")[2].strip()
    if os.path.isfile(given) or given.lower().endswith(catalogue.LESSON_SUFFIXES):  # noqa: PTH113 (A long link is no error here.)
        opened = catalogue.lesson_in_file(given)
    elif address.partition("=")[0] in catalogue.ADDRESS_KEYS:
        opened = catalogue.open_address(address)
    else:
        opened = catalogue.open_address(f"lesson={given}")
    return opened.lesson.challenge_to_mark()


def _entries(given: str) -> Iterator[Entry]:
    path = Path(given).expanduser()
    if "#link=" in given:
        yield from entries_in("the command line", len(given), given.encode())
    elif os.path.isdir(path):  # noqa: PTH112 (As above.)
        for inside in sorted(path.rglob("*")):
            if inside.is_file() and not any(
                it.startswith(".") for it in inside.relative_to(path).parts
            ):
                yield from _entries(str(inside))
    else:
        try:
            size = os.path.getsize(path) if os.path.isfile(path) else 0  # noqa: PTH113, PTH202
            data = b"" if size > MAX_FILE_BYTES else read_file(given, most=MAX_FILE_BYTES + 1)
        except InputError as error:
            yield broken_file(given, str(error))
        else:
            yield from entries_in(given, max(size, len(data)), data)


def _width(text: str) -> int:
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in text)


def _table_text(table: Sequence[marking.Result], challenge: Challenge) -> str:
    rows = [["Rank", "Name", "Passed", challenge.dataset.task.score_name, "Parameters", ""]]
    for each in table:
        score, count = each["score"], each["parameters"]
        figures = (
            "" if score is None else challenge.score_text(score),
            f"{count:,}" if count else "",
        )
        remark = f"{each['reason']} From {each['source']}." if each["reason"] else ""
        rows.append(
            [
                str(each["rank"] or ""),
                each["name"],
                "yes" if each["passed"] else "no",
                *figures,
                remark,
            ]
        )
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(
            it + " " * (width - _width(it)) for it, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    )
    return "\n".join([*lines, "", marking.summary(table)])


def mark(options: Namespace) -> int:
    challenge = _challenge(options.lesson)
    if options.out:
        check_writable(options.out, _KIND, force=options.force)
    found = (entry for given in options.files for entry in _entries(given))
    entries = list(islice(found, MOST_HAND_INS + 1))
    if len(entries) > MOST_HAND_INS:
        raise InputError(marking.TOO_MANY)
    marks = [marking.mark(entry, challenge) for entry in entries]
    table = list(marking.results(marks, challenge).values())
    if options.out:
        write_file(options.out, marking.as_csv(table), _KIND, force=options.force)
    print(json.dumps(table) if options.json else _table_text(table, challenge))
    return 0
