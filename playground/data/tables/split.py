"""Choosing which rows are for training and which are held back, and knowing them again later.

Rows with the same inputs always fall on the same side. A network remembers its test rows by
checksums of their inputs, so in a sorted or edited file they are still the only test rows; all the
others, new or old, are for training. The checksums are short on purpose: one in about 250 of all
possible rows matches, so they cannot be turned back into anyone's values.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import MOST_CHECKSUMS, HeldOut
from playground.data.tables.choices import digest_of

Indices = NDArray[np.intp]
Values = NDArray[np.float64]

FEWEST_TO_HOLD_BACK = 20

_STRATUM = 8
_CHECKSUMS_PER_ROW = 64
_LONGEST_CHAIN = 10
_LEAST_SHARE_FOUND = 2 / 3


class Parts(NamedTuple):
    train: Indices
    test: Indices


class Sample(NamedTuple):
    """A table's rows, as far as splitting them is concerned."""

    keys: NDArray[np.uint64]
    """A hash of each row's inputs."""
    answers: Values
    """Each row's class or value; NaN if it cannot be used."""
    by_class: bool
    categories: Sequence[Values]
    """The input columns of categories, as numbers."""
    ties: Sequence[NDArray[Any]] = ()
    """Each has a number for every row. Rows that share one belong together, as one person's do."""

    @property
    def digest(self) -> str:
        parts = self.keys, _bits(self.answers), *self.ties
        return digest_of(b"".join(each.tobytes() for each in parts))[:32]


def _bits(values: Values) -> NDArray[np.uint64]:
    return np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)


def keys_of_rows(columns: Sequence[Values]) -> NDArray[np.uint64]:
    """Saved networks depend on this hash, so it must never change."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for values in columns:
        keys += _bits(values) + np.uint64(1)
        for _ in range(2):
            keys ^= keys >> np.uint64(32)
            keys *= np.uint64(0x9E3779B97F4A7C15)
    return keys ^ (keys >> np.uint64(32))


def split(answers: Values, percent: int, seed: int, *, by_class: bool) -> Parts:
    """Training and test rows, each shuffled. Rows whose answer is NaN are in neither.

    Rows are lined up by their answers, and then by their place in the file, and each few in that
    line give up their share at random. So a small test set still covers the whole table.
    """
    random, rows = np.random.RandomState(seed), np.flatnonzero(~np.isnan(answers))
    count = len(rows)
    if count < FEWEST_TO_HOLD_BACK:
        return Parts(rows, rows[:0])
    rows = rows[np.argsort(answers[rows], kind="stable")]
    classes = answers[rows] if by_class else np.zeros(count)
    _, firsts, ranks, sizes = np.unique(classes, True, True, True)

    # Neighbours trade places, but never across two classes.
    strata = np.arange(count) // _STRATUM + ranks
    rows = rows[np.argsort(strata + random.uniform(size=count))]

    # Each row owes the test a share of itself, and the one that completes a whole row pays.
    hundredths_owed = np.arange(count + 1) * (100 - percent) + random.randint(100)
    is_test = np.diff(hundredths_owed // 100) > 0
    is_untrained = np.add.reduceat(is_test, firsts) == sizes
    is_test[firsts[is_untrained]] = False
    return Parts(random.permutation(rows[~is_test]), random.permutation(rows[is_test]))


def _parts(sample: Sample, is_test: NDArray[np.bool_], seed: int) -> Parts:
    """Shuffled, since only the first rows of a large part are scored."""
    rows = np.random.RandomState(seed).permutation(np.flatnonzero(~np.isnan(sample.answers)))
    return Parts(rows[~is_test[rows]], rows[is_test[rows]])


def _groups(sample: Sample) -> NDArray[Any]:
    """A number for each row, shared by all that are tied to it, unless too few would be left."""
    groups: NDArray[Any] = sample.keys
    for tie in sample.ties:
        links = [np.unique(each, return_inverse=True)[1] for each in (groups, tie)]
        joined = links[0]
        for _ in range(_LONGEST_CHAIN):  # Each row takes the least number among its links.
            before = joined
            for link in links:
                least = np.full(len(link), len(link))
                np.minimum.at(least, link, joined)
                joined = least[link]
            if np.array_equal(joined, before):
                sizes = np.unique(joined, return_counts=True)[1]
                is_usable = len(sizes) >= FEWEST_TO_HOLD_BACK and 2 * sizes.max() < len(joined)
                groups = joined if is_usable else groups
                break
    return groups


def split_by_inputs(sample: Sample, percent: int, seed: int) -> Parts:
    """As `split`, with one row standing for all that have its inputs or are tied to it."""
    keys, usable = _groups(sample), np.flatnonzero(~np.isnan(sample.answers))
    _, firsts, sizes = np.unique(keys[usable], return_index=True, return_counts=True)
    # A row with very many copies would be most of the test by itself.
    firsts = usable[firsts[sizes <= max(1, len(usable) // 10)]]
    answers = np.full(len(keys), np.nan)
    answers[firsts] = sample.answers[firsts]
    parts = split(answers, percent, seed, by_class=sample.by_class)
    is_test = np.isin(keys, keys[parts.test])
    # What no training row has can never be learned.
    for values in *sample.categories, *([sample.answers] if sample.by_class else []):
        is_new = ~np.isin(values, values[usable][~is_test[usable]]) & ~np.isnan(values)
        is_test &= ~np.isin(keys, keys[is_new])
    is_unchanged = len(firsts) == len(usable) and is_test[usable].sum() == len(parts.test)
    return parts if is_unchanged else _parts(sample, is_test, seed)


def without_copies(sample: Sample, parts: Parts) -> Parts:
    """Less any test rows that have the inputs of a training row."""
    train, test = parts
    return Parts(train, test[~np.isin(sample.keys[test], sample.keys[train])])


def _has_rounded_copy(
    sample: Sample, inputs: Sequence[Values], is_test: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Test rows that the table now also holds with fewer digits, as a second export would."""
    has_copy, tested = np.zeros_like(is_test), [values[is_test] for values in inputs]
    if sum((each % 1 > 0).any() for each in tested) >= 3:  # With fewer, rows agree by chance.
        forms = [[each.round(places) for each in tested] for places in range(1, 10)]
        forms.append([each.astype(np.float32).astype(float) for each in tested])
        keys = np.array(list(map(keys_of_rows, forms)))
        has_copy[is_test] = np.isin(keys, sample.keys[~is_test]).any(axis=0)
    return has_copy


def split_as_remembered(
    sample: Sample, held_out: HeldOut, seed: int, inputs: Sequence[Values]
) -> Parts:
    """An edited training row can match a checksum by chance, so doubtful matches do not count."""
    modulus = np.uint64(held_out.modulus)
    checksums, claims = np.unique(np.unique(sample.keys) % modulus, return_counts=True)
    found = np.intersect1d(np.array(held_out.checksums, np.uint64), checksums[claims == 1])
    is_known = len(found) >= _LEAST_SHARE_FOUND * len(held_out.checksums)
    is_test = np.isin(sample.keys % modulus, found if is_known else [])
    is_test &= ~_has_rounded_copy(sample, inputs, is_test)
    groups = _groups(sample)  # A person with a new row is trained on, and so leaves the test.
    return _parts(sample, is_test & ~np.isin(groups, groups[~is_test]), seed)


def remembered(sample: Sample, parts: Parts, modulus: int | None = None) -> HeldOut:
    """A checksum that a training row shares is left out, so no such row can ever match."""
    modulus = modulus or _CHECKSUMS_PER_ROW * len(sample.keys)
    train, test = (sample.keys[rows] % np.uint64(modulus) for rows in parts)
    checksums = np.unique(test[~np.isin(test, train)][:MOST_CHECKSUMS])
    return HeldOut(modulus=modulus, checksums=tuple(checksums.tolist()))
