"""Inputs that would give the target away, because they were made from it.

Both the name and the values must show this. A column that merely predicts well is a good input.
"""

import re

from playground.data.tables.checked_polars import pl
from playground.data.tables.columns import FEW_VALUES, Cells
from playground.data.tables.one_hot import OneHot, ones_of
from playground.data.tables.roles import is_named, words_of
from playground.data.tables.target import has_classes, is_recoding

_LABEL_NAME = "(.* )?(target|label|class|y|species|name)( .*)?"


def _words(name: str) -> set[str]:
    return set(words_of(name).split()) - {"column"}


def _is_fixed_by(values: pl.Series, target: Cells) -> bool:
    """Whether the target's class decides these values, and they are not all the same."""
    pairs = pl.DataFrame({"class": target.codes, "value": values}).filter(pl.col("class") > 0)
    return pairs.n_unique() == target.distinct and pairs["value"].n_unique() > 1


def _is_made_of_classes(cells: Cells, target: Cells, labels: set[str]) -> bool:
    """As `species_id` is of `species`, `is_cat` of a class `cat`, or `churn_reason` of `churn`."""
    words, target_words = _words(cells.name), _words(target.name)
    is_alike = bool(words and target_words) and (words <= target_words or target_words <= words)
    are_labels = all(is_named(each, _LABEL_NAME) for each in (cells, target))
    if (is_alike or are_labels) and is_recoding(cells, target):
        return True
    if target.filled < 3 * target.distinct:
        return False
    if (is_alike or words & labels) and ones_of(cells) is not None:
        return _is_fixed_by(pl.Series(cells.codes), target)
    return is_alike and _is_fixed_by(pl.Series(cells.codes > 0), target)


def _is_made_of_amounts(cells: Cells, target: Cells) -> bool:
    """As `price_usd` or `log_price` is: a like name, and the rows in the same order."""
    if not _words(cells.name) & _words(target.name):
        return False
    both = pl.DataFrame([cells.numbers, target.numbers], orient="col").drop_nans()
    agreement = both.select(pl.corr(*both.columns, method="spearman")).item()
    return len(both) > FEW_VALUES and abs(agreement or 0) > 0.9999


def _is_sibling(cells: Cells, target: Cells) -> bool:
    """As `wood_oak` is to `wood_elm`: flags under one stem, which are never both on."""
    stem, _, _ = target.name.rpartition("_")
    if not (stem and cells.name.startswith(f"{stem}_")):
        return False
    ones, target_ones = ones_of(cells), ones_of(target)
    return ones is not None and target_ones is not None and not (ones & target_ones).any()


def leaks(targets: list[Cells], inputs: list[Cells], groups: list[OneHot]) -> dict[Cells, str]:
    """The inputs that would give a target away, and how."""
    found = {}
    for target in targets:
        series = re.fullmatch(r"(y|target|output)\W?\d", target.name, re.IGNORECASE)
        siblings = [each for group in groups if target in group.members for each in group.members]
        is_classes, spellings = has_classes(target), target.words.unique().head(200)
        labels = {word for each in spellings for word in _words(each) if len(word) > 1}
        for cells in inputs:
            if cells in siblings or _is_sibling(cells, target):
                found[cells] = "in the target's one-hot group"
            elif series and re.fullmatch(rf"{series[1]}\W?\d", cells.name):
                found[cells] = "another target"
            elif len(inputs) > 1 and (
                _is_made_of_classes(cells, target, labels)
                if is_classes
                else _is_made_of_amounts(cells, target)
            ):
                found[cells] = "a copy of the target"
    return found
