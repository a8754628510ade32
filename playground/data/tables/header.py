"""Telling a table's header from the titles above it and the rows below, and naming its columns."""

import re
from collections import Counter
from statistics import median_high

import numpy as np

from playground.data.encoding import LONGEST_TEXT, tidy_name
from playground.data.tables.checked_polars import pl
from playground.data.tables.matching import made_up_name
from playground.data.tables.numbers import is_gap, is_number

MOST_TITLE_ROWS = 40


def as_frame(rows: list[list[str]], width: int) -> pl.DataFrame:
    padded = [(row + [""] * width)[:width] for row in rows]
    return pl.DataFrame(padded, [f"_{at}" for at in range(width)], orient="row")


def find_header(rows: list[list[str]], width: int) -> tuple[int, int | None]:
    """How many rows come before the data, and which of them is the header."""
    cells = pl.concat(as_frame(rows, width).get_columns())
    numbers, gaps, has_figure = (
        each.to_numpy().reshape(width, -1).T
        for each in (
            is_number(cells),
            is_gap(cells, among_numbers=True),
            cells.str.contains(r"^\d"),
        )
    )
    half = len(rows) // 2
    # Dates and amounts with a unit are as unlike a name as plain numbers are.
    numbers = numbers | (has_figure & (has_figure & ~numbers)[half:].all(axis=0))
    words = ~numbers & ~gaps
    is_numeric = numbers[half:].sum(axis=0) > 2 * words[half:].sum(axis=0)
    filled = np.array([sum(map(bool, row)) for row in rows])
    is_full = 2 * filled > median_high(filled[half:].tolist())
    is_wordy = words[:, is_numeric].sum(axis=1) > numbers[:, is_numeric].sum(axis=1)
    if not is_full.any():
        return 0, None
    start = int(is_full.argmax())
    end = start
    while end < min(len(rows) - 1, MOST_TITLE_ROWS) and is_wordy[end]:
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
    is_header = (
        (counts_up and first not in below)
        or (is_new and all(is_new))
        or words[start, is_numeric].any()
    )
    is_header = is_header or (words[start].all() and not is_new)
    return (start + 1, start) if is_header else (start, None)


def column_names(header: list[str], width: int) -> list[str]:
    names, seen = [], Counter[str]()
    for at, cell in enumerate((header + [""] * width)[:width]):
        name = tidy_name(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell))
        name = name or made_up_name(at)
        while seen[name.lower()]:
            seen[name.lower()] += 1
            name = f"{name[:LONGEST_TEXT]} ({seen[name.lower()]})"
        seen[name.lower()] = 1
        names.append(name)
    return names
