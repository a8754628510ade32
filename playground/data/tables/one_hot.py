"""One-hot groups: neighbouring columns of 0 and 1, of which each row has exactly one 1."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from playground.data.tables.checked_polars import pl
from playground.data.tables.columns import Cells, keys_of


@dataclass(eq=False)
class OneHot(Cells):
    """The group as one column, whose cells name the member that is 1."""

    members: list[Cells] = field(default_factory=list)

    @property
    def is_nameless(self) -> bool:
        """Whether its members' names share no stem to call it by."""
        return not self.members[0].name.startswith(self.name)


def ones_of(cells: Cells) -> NDArray[np.bool_] | None:
    """Where it is 1 or true, if it holds nothing but those, 0, false and gaps."""
    if not cells.present:
        is_boolean = len(cells.words) and cells.words[0].lower() in ("true", "false")
        if not (is_boolean and keys_of(cells.words).is_in(["true", "false"]).all()):
            return None
        return (keys_of(cells.labels()) == "true").fill_null(False).to_numpy()
    for numbers in cells.numbers[:20], cells.numbers:  # The first few settle it for most columns.
        if not ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all():
            return None
    return np.asarray(cells.numbers == 1)


def joined(members: Sequence[Cells]) -> OneHot | None:
    """None unless they are a group. A row in which every member is a gap has no class."""
    ones = [each for each in map(ones_of, members) if each is not None]
    if not 1 < len(ones) == len(members):
        return None
    counts, is_known = np.sum(ones, axis=0), np.any([each.codes > 0 for each in members], axis=0)
    if not (counts == is_known).all():
        return None
    names = [each.name for each in members]
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    stem = re.sub(r"[^\W_]*$", "", "".join(letters[0] for letters in shared))
    if stem == "column " or stem in names:
        stem = ""
    rows = np.flatnonzero(is_known).astype(np.uint32)
    labels = pl.Series([name.removeprefix(stem) for name in names])
    name = re.sub(r"[\W_]+$", "", stem) or "class"
    words = labels.gather(np.argmax(ones, axis=0)[rows])
    return OneHot(name, np.full(len(counts), np.nan), rows, words, members=list(members))


def one_hot_groups(columns: Sequence[Cells]) -> list[OneHot]:
    """Two columns of a tiny table can be opposites by chance, so they are not a group."""
    ones, groups, start = list(map(ones_of, columns)), [], 0
    while start < len(columns):
        end, taken = start, np.zeros(len(columns[0].numbers), bool)
        while end < len(columns) and (own := ones[end]) is not None and not (taken & own).any():
            end, taken = end + 1, taken | own
        size = end - start
        is_likely = taken.mean() > 0.5 and size < len(columns) and (size > 2 or len(taken) >= 10)
        if group := is_likely and joined(columns[start:end]):
            groups.append(group)
        start = end if group else start + 1
    return groups
