"""Finding the column to learn: by its name, or else by how the columns at each end look."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.neighbours import MOST_ROWS, neighbour_skill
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
_KIND_NAME = "type|kind|category|digit|letter|lettr|genre|group|activity|gesture"
_MOST_CLASSES = 100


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
    others = np.hstack([_sample(each) for each in columns if each is not cells])
    return neighbour_skill(others, _sample(cells))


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
        return Guess(named[0], rivals=() if named[0] is last else tuple(rivals))
    if possible:  # A price may be the answer, or a reason for a last column such as `sold`.
        is_in_doubt = possible[0] is not last and _is_label(last) and not isinstance(last, OneHot)
        return Guess(possible[0], rivals=(last,) if is_in_doubt else ())
    if is_named(first, _KIND_NAME) and _is_label(first) and len(columns) > 2:
        is_all_text = not any(each.is_numeric for each in columns)
        is_clear = is_all_text or (not _is_label(last) and _skill(first, columns) > 0.7)
        return Guess(first, IN_FRONT, () if is_clear else (last,))
    return None


def _by_looks(columns: list[Cells], *, has_header: bool, ends_early: bool) -> Guess:
    first, *middle, last = columns
    at_end = Guess(last, "" if _is_label(last) else "it comes last")
    in_front = Guess(first, IN_FRONT)
    if isinstance(last, OneHot):  # Encoding a table's inputs as 0 and 1 also moves them to its end.
        labels = [each for each in (first, *middle) if has_header and each.distinct == 2]
        groups = [each for each in middle if isinstance(each, OneHot)]
        return at_end._replace(rivals=tuple(labels[-1:] or (columns[:1] if groups else ())))
    if not (middle and _is_label(first)):
        return at_end
    if ends_early:
        return in_front
    stems = {re.sub(r"[\d\s]+", "", words_of(each.name)) for each in (*middle, last)}
    is_series = len(stems) == 1 and not stems & {re.sub(r"[\d\s]+", "", words_of(first.name))}
    if has_header and is_series and any(map(str.isdigit, last.name)):  # As `shape, p1, p2, p3`.
        return in_front

    # A last column that is just like those before it is probably one more measurement.
    alike = [each for each in middle if _look(each) == _look(last)]
    if _is_label(last) and last.is_numeric:
        alike = [each for each in alike if each.distinct <= 2 * last.distinct]
    stands_out = 2 * len(alike) <= len(middle)
    if _is_label(last) and (has_header or stands_out or len(last.numbers) < 20):
        return at_end
    skill, last_skill = _skill(first, columns), _skill(last, columns)
    if _is_label(last) and _look(first) == _look(last) and first.distinct <= 2 * last.distinct:
        return at_end._replace(rivals=(first,) if skill > max(0.5, last_skill + 0.1) else ())
    if has_header or stands_out:
        at_end = Guess(last, f"it comes last, though {first.name!r} could be a label too")
        return at_end._replace(rivals=(first,) if skill > 0.4 else ())
    is_in_doubt = last_skill > skill + 0.2 and (skill < 0.5 or _is_label(last))
    return in_front._replace(rivals=(last,) if is_in_doubt else ())


def guess_target(columns: list[Cells], *, has_header: bool, ends_early: bool) -> Guess:
    """`columns` are those that could be learned, with each one-hot group as one.

    With `ends_early`, constant numbers follow them, as the corner of a picture does.
    """
    if len(columns) == 1:
        return Guess(columns[0])
    return _by_name(columns) or _by_looks(columns, has_header=has_header, ends_early=ends_early)
