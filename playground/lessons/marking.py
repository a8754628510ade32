"""Marking hand-ins against a challenge, and the table that comes of it."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from playground.errors import InputError
from playground.experiment.run import Admit, Run
from playground.formats.snapshot import author_of, restore
from playground.formats.spreadsheet import FORMULA
from playground.lessons.challenge import Challenge, Verdict, weights_digest
from playground.lessons.collecting import MOST_HAND_INS, Entry
from playground.lessons.hand_ins import MAX_NAME, tidy_name
from playground.views.view import check_drawable

TOO_MANY = f"At most {MOST_HAND_INS:,} hand-ins can be marked at once."

_MOST_TWINS_NAMED = 3


class Mark(NamedTuple):
    name: str
    source: str
    verdict: Verdict
    digest: bytes = b""
    """Of its weights, if it could be read."""
    sender: str = ""
    """The name beside it in a list, if that is not the name in it."""


class Result(TypedDict):
    rank: int | None
    name: str
    passed: bool
    score: float | None
    parameters: int | None
    reason: str | None
    identical_group: int | None
    """Hand-ins with the very same weights have the same number here."""
    source: str


def read(
    entry: Entry, challenge: Challenge, admit: Admit = check_drawable
) -> tuple[Mark, Run | None]:
    """Its mark, and its network if that can be scored. A network has yet to be judged."""
    source = tidy_name(entry.source[-MAX_NAME:])
    try:
        link = entry.read()
        run = restore(link.snapshot, admit)
    except InputError as error:
        name = entry.label or tidy_name(entry.stand_in)
        return Mark(name, source, Verdict(reason=str(error))), None
    names = author_of(link.snapshot), entry.label, link.caption.title, entry.stand_in
    name = next(filter(None, map(tidy_name, names)), source)
    sender = entry.label if entry.label != name else ""  # It may be another student's link.
    source += f" ({sender})" if sender else ""
    try:
        run = challenge.entered(run)
    except InputError as error:
        return Mark(name, source, Verdict(run.parameter_count, reason=str(error))), None
    return Mark(
        name, source, Verdict(reason="It has not been judged."), weights_digest(run), sender
    ), run


def mark(entry: Entry, challenge: Challenge) -> Mark:
    found, run = read(entry, challenge)
    return found._replace(verdict=challenge.judge(run)) if run else found


def _called(twin: Mark, own_name: str) -> str:
    return f"the one from {twin.sender}" if twin.sender and twin.name == own_name else twin.name


def results(marks: Sequence[Mark], challenge: Challenge) -> dict[int, Result]:
    """By each one's place in `marks`, with the best first. Equals share a rank."""

    def standing(at: int) -> tuple[float, ...]:
        parameters, score, reason, _ = marks[at].verdict
        figures = parameters or 0, -(score or 0)
        by_size = challenge.ranked_by == "parameters" and not reason
        return bool(reason), score is None, *(figures if by_size else figures[::-1])

    twins = defaultdict(list)
    for at, each in enumerate(marks):
        twins[each.digest].append(at)
    shared = [digest for digest, places in twins.items() if digest and len(places) > 1]
    groups = {digest: number for number, digest in enumerate(shared, 1)}
    table: dict[int, Result] = {}
    ranks: dict[object, int] = {}
    for at in sorted(range(len(marks)), key=standing):
        name, source, (parameters, score, reason, aside), digest, _ = marks[at]
        remark = f"{reason} {aside}".strip()
        if digest in groups:
            first = [other for other in twins[digest][: _MOST_TWINS_NAMED + 1] if other != at]
            others = [_called(marks[other], name) for other in first[:_MOST_TWINS_NAMED]]
            more = len(twins[digest]) - 1 - len(others)
            remark += f" Its weights are identical to those of {', '.join(others)}"
            remark += f" and {more:,} more." if more else "."
        table[at] = {
            "rank": None if reason else ranks.setdefault(standing(at), len(table) + 1),
            "name": name,
            "passed": not reason,
            "score": score,
            "parameters": parameters,
            "reason": remark.strip() or None,
            "identical_group": groups.get(digest),
            "source": source,
        }
    return table


def summary(table: Sequence[Result]) -> str:
    count, passed = len(table), sum(each["passed"] for each in table)
    copies = sum(each["identical_group"] is not None for each in table)
    sentence = f"{passed:,} of {count:,} {'hand-in' if count == 1 else 'hand-ins'} passed."
    return sentence + (f" {copies:,} have the same weights as another." if copies else "")


def as_csv(table: Sequence[Result]) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            return f"{value:.6g}"
        return f"'{value}" if isinstance(value, str) and re.match(FORMULA, value) else value

    text = io.StringIO()
    # Some spreadsheets would part a name at a semicolon, unless it is in quotation marks.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(Result.__annotations__)
    writer.writerows(map(cell, each.values()) for each in table)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads UTF-8.
