"""Choosing which rows are for training and which are held back, and knowing them again later.

Rows with the same inputs always fall on the same side. A network remembers its test rows by
checksums of their inputs, so in a sorted or edited file they are still the only test rows; all the
others, new or old, are for training. The checksums are short on purpose: one in about 250 of all
possible rows matches, so they cannot be turned back into anyone's values.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import MOST_CHECKSUMS, HeldOut
from playground.data.tables.choices import digest_of

Indices = NDArray[np.intp]
Values = NDArray[np.float64]

FEWEST_TO_HOLD_BACK = 20

_STRATUM = 8
_CHECKSUMS_PER_ROW = 64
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

    @property
    def digest(self) -> str:
        return digest_of(self.keys.tobytes() + _bits(self.answers).tobytes())[:32]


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


def split_by_inputs(sample: Sample, percent: int, seed: int) -> Parts:
    """As `split`, with one row standing for all that have its inputs."""
    keys, usable = sample.keys, np.flatnonzero(~np.isnan(sample.answers))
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


def split_as_remembered(sample: Sample, held_out: HeldOut, seed: int) -> Parts:
    """An edited training row can match a checksum by chance, so doubtful matches do not count."""
    modulus = np.uint64(held_out.modulus)
    checksums, claims = np.unique(np.unique(sample.keys) % modulus, return_counts=True)
    found = np.intersect1d(np.array(held_out.checksums, np.uint64), checksums[claims == 1])
    is_known = len(found) >= _LEAST_SHARE_FOUND * len(held_out.checksums)
    return _parts(sample, np.isin(sample.keys % modulus, found if is_known else []), seed)


def remembered(sample: Sample, parts: Parts, modulus: int | None = None) -> HeldOut:
    """A checksum that a training row shares is left out, so no such row can ever match."""
    modulus = modulus or _CHECKSUMS_PER_ROW * len(sample.keys)
    train, test = (sample.keys[rows] % np.uint64(modulus) for rows in parts)
    checksums = np.unique(test[~np.isin(test, train)][:MOST_CHECKSUMS])
    return HeldOut(modulus=modulus, checksums=tuple(checksums.tolist()))
