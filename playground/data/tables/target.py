"""Finding the column to learn: by its name, or else by how the columns at each end look."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.skill import MOST_ROWS, linear_skill, neighbour_skill
from playground.data.tables.choices import TableLimits
from playground.data.tables.columns import FEW_VALUES, Cells
from playground.data.tables.one_hot import OneHot
from playground.data.tables.roles import is_named, words_of

IN_FRONT = "it is a label in front"

_TARGET_NAME = (
    r"(target|label|class)(e?s)?( (label|class|name|variable|value))?|y|y ?1|output|outcome|"
    r"response|result|klasse|classe|clase"
)
_LIKELY_NAME = "species|variety|diagnosis|survived|churn"
_POSSIBLE_NAME = "quality|price|sale ?price|mpg"
_DOUBTFUL_NAME = ".* price|price .*|tip|attrition|exited|(is )?fraud"
_KIND_NAME = "type|kind|category|digit|letter|lettr|genre|group|activity|gesture"
_MOST_CLASSES, _MOST_INPUTS = TableLimits.classes, TableLimits.inputs


class Guess(NamedTuple):
    target: Cells
    reason: str = ""
    """Why, if its name does not say so."""
    rivals: tuple[Cells, ...] = ()
    """Other columns that are as plausible. The person is then asked."""


def has_classes(cells: Cells) -> bool:
    """Numbers are classes if there are two, or if a few count up from about 0 with few gaps."""
    if cells.distinct == 2 or cells.is_declared_categorical:
        return True
    if not cells.is_numeric:
        return len(cells.units) != 1 or cells.distinct <= min(FEW_VALUES, cells.filled // 5)
    least, most = np.nanmin(cells.numbers), np.nanmax(cells.numbers)
    counts_up = -1 <= least <= 1 and most - least < 1.5 * cells.distinct
    says_so = re.search("(?i)class|label|categor|type|digit", cells.name)
    most_values = _MOST_CLASSES if says_so else FEW_VALUES if counts_up else 0
    return cells.is_whole and cells.distinct <= min(most_values, cells.present - 1)


def is_recoding(cells: Cells, other: Cells) -> bool:
    """Whether each value of one always goes with one value of the other, as 0 with `setosa`."""
    if cells.distinct != other.distinct or 2 * cells.distinct > cells.filled:
        return False
    pairs = np.column_stack([cells.codes, other.codes])
    return len(np.unique(pairs[pairs.all(axis=1)] @ [1, cells.distinct + 1])) == cells.distinct


def _is_label(cells: Cells) -> bool:
    """Stricter than `has_classes`: a pixel that is nearly always 0 is no label."""
    if not cells.is_numeric:
        return has_classes(cells) and not cells.date_forms
    if not (cells.is_whole and 2 <= cells.distinct <= _MOST_CLASSES):
        return False
    least, most = np.nanmin(cells.numbers), np.nanmax(cells.numbers)
    if cells.distinct == 2:
        return bool(least >= -1 and most <= 4)
    commonest = np.bincount(cells.codes)[1:].max() / cells.present
    if cells.distinct <= FEW_VALUES:
        return has_classes(cells) and bool(commonest < 0.9)
    is_even = commonest < 2.5 / cells.distinct and cells.present >= 4 * cells.distinct
    return bool(is_even and least in (0, 1) and most - least < cells.distinct)


def _look(cells: Cells) -> str:
    if not cells.is_numeric:
        return "text"
    if not cells.is_whole:
        return "fractions"
    return "whole numbers"


def _sample(cells: Cells) -> NDArray[np.float64]:
    """A few hundred rows, as columns on like scales."""
    rows = np.random.RandomState(0).randint(len(cells.numbers), size=MOST_ROWS - 1)
    rows = np.arange(len(cells.numbers)) if len(cells.numbers) < MOST_ROWS else np.unique(rows)
    if _is_label(cells):
        return np.asarray(cells.codes[rows, None] == np.unique(cells.codes[rows]), np.float64)
    values = np.nan_to_num(cells.numbers[rows, None])
    return np.asarray((values - values.mean()) / (values.std() or 1))


def _skill(cells: Cells, columns: list[Cells]) -> float:
    """How well the other columns foretell this one, up to 1."""
    samples, width = [], 0
    for each in columns:
        if each is not cells and width < _MOST_INPUTS:  # A column of names alone makes hundreds.
            samples.append(_sample(each))
            width += samples[-1].shape[1]
    others, own = np.hstack(samples)[:, :_MOST_INPUTS], _sample(cells)
    return max(neighbour_skill(others, own), linear_skill(others, own))


def _by_name(columns: list[Cells]) -> Guess | None:
    first, last = columns[0], columns[-1]
    has_x = any(each.name.lower() == "x" for each in columns)
    # Beside x and before other columns, y is a coordinate.
    free = [each for each in columns if each is last or not (has_x and each.name.lower() == "y")]
    free = [each for each in free if not (isinstance(each, OneHot) and each.is_nameless)]
    sure, likely, possible = (
        [each for each in reversed(free) if is_named(each, names)]
        for names in (_TARGET_NAME, _LIKELY_NAME, _POSSIBLE_NAME)
    )
    if named := sure + likely:
        rivals = [each for each in named[1:] if not is_recoding(each, named[0])]
        if named[0] is not last and is_named(named[0], "class") and not rivals:
            # It may be a school's class, or a ticket's.
            is_doubtful = (
                named[0] is not first or _skill(first, columns) < _skill(last, columns) - 0.4
            )
            rivals = [last] if is_doubtful else []
        return Guess(named[0], rivals=() if named[0] is last else tuple(rivals))
    if possible:  # A price may be the answer, or a reason for a last column such as `sold`.
        is_in_doubt = possible[0] is not last and _is_label(last) and not isinstance(last, OneHot)
        return Guess(possible[0], rivals=(last,) if is_in_doubt else ())
    doubtful = [each for each in columns if is_named(each, _DOUBTFUL_NAME)]
    if doubtful and last not in doubtful and _skill(last, columns) < 0.3:
        return Guess(doubtful[0], rivals=(last,))
    if is_named(first, _KIND_NAME) and _is_label(first) and len(columns) > 2:
        is_all_text = not any(each.is_numeric for each in columns)
        is_clear = is_all_text or (not _is_label(last) and _skill(first, columns) > 0.7)
        return Guess(first, IN_FRONT, () if is_clear else (last,))
    return None


def _one_hot_at_end(columns: list[Cells], *, has_header: bool) -> Guess:
    """Encoding a table's inputs as 0 and 1 also moves them to its end, behind the real target."""
    *others, group = columns
    plain = [each for each in others if not isinstance(each, OneHot)]
    rivals = [each for each in plain if has_header and each.distinct == 2][-1:]
    if plain and not rivals:
        is_likelier = has_header and _skill(plain[-1], columns) > _skill(group, columns) + 0.4
        rivals = plain[-1:] if is_likelier or len(plain) < len(others) else []
    return Guess(group, rivals=tuple(rivals))


def _is_series(columns: list[Cells]) -> bool:
    """Whether all but the first are numbered under one name, as in `shape, p1, p2, p3`."""
    first, *stems = (re.sub(r"[\d\s]+", "", words_of(each.name)) for each in columns)
    return len({*stems}) == 1 and first != stems[0] and any(map(str.isdigit, columns[-1].name))


def _between_ends(columns: list[Cells], at_end: Guess, *, has_header: bool) -> Guess:
    """The first column holds labels. It is the target if the last is one more measurement."""
    first, *middle, last = columns
    alike = [each for each in middle if _look(each) == _look(last)]
    if _is_label(last) and last.is_numeric:
        alike = [each for each in alike if each.distinct <= 2 * last.distinct]
    stands_out = 2 * len(alike) <= len(middle)
    is_all_text = not any(each.is_numeric for each in columns)
    is_usual = stands_out or (has_header and not is_all_text) or len(last.numbers) < 20
    if _is_label(last) and is_usual:
        return at_end

    skill = _skill(first, columns)
    lead = skill - _skill(last, columns)
    if not has_header and lead > 0.15 and skill > 0.4 and (skill > 0.8 or skill - lead < 0.1):
        return Guess(first, IN_FRONT)
    either_end = Guess(first, IN_FRONT, (last,)) if lead > 0 else at_end._replace(rivals=(first,))
    if _is_label(last) and _look(first) == _look(last) and first.distinct <= 2 * last.distinct:
        return either_end if skill > 0.3 and lead > 0.1 else at_end
    if has_header or stands_out:
        if skill > 0.4 and lead > (0.1 if first.is_numeric else -0.1):
            return either_end
        return Guess(last, f"it comes last, though {first.name!r} could be a label too")
    is_in_doubt = lead < -0.2 and (skill < 0.5 or _is_label(last))
    return Guess(first, IN_FRONT, (last,) if is_in_doubt else ())


def _by_looks(columns: list[Cells], *, has_header: bool, ends_early: bool) -> Guess:
    first, *middle, last = columns
    if isinstance(last, OneHot):
        return _one_hot_at_end(columns, has_header=has_header)
    if middle and last.filled < 0.6 * len(last.numbers):  # Such as a column for comments.
        return Guess(middle[-1], rivals=(last,))
    at_end = Guess(last, "" if _is_label(last) else "it comes last")
    if not (middle and _is_label(first)):
        return at_end
    if ends_early or (has_header and _is_series(columns)):
        return Guess(first, IN_FRONT)
    return _between_ends(columns, at_end, has_header=has_header)


def guess_target(columns: list[Cells], *, has_header: bool, ends_early: bool) -> Guess:
    """`columns` are those that could be learned, with each one-hot group as one.

    With `ends_early`, constant numbers follow them, as the corner of a picture does.
    """
    if len(columns) == 1:
        return Guess(columns[0])
    return _by_name(columns) or _by_looks(columns, has_header=has_header, ends_early=ends_early)
