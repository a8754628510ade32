"""A column of cells, each a number, a word or a gap."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import DateForm
from playground.data.tables import footprint
from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import DecimalMark, TableLimits
from playground.data.tables.dates import date_forms, read_dates
from playground.data.tables.numbers import GAPS_AMONG_NUMBERS, is_gap, read_numbers, split_units

FEW_VALUES = 12

_LEAST_FRACTION_OF_NUMBERS = 0.9
_UNIT_SAMPLE = 2000


def number_text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def keys_of(labels: pl.Series) -> pl.Series:
    """Labels that differ only in letter case, letter width or a last full stop are one category."""
    spellings = labels.unique().drop_nulls()
    keys = spellings.str.normalize("NFKC").str.to_lowercase()
    keys = keys.str.replace(r"(\pL)[.,;\u{3002}]$", "${1}")
    return labels if keys.equals(spellings) else labels.replace(spellings, keys)


@dataclass(eq=False)
class Cells:
    name: str
    numbers: NDArray[np.float64]
    """NaN where there is none."""
    word_rows: NDArray[np.uint32]
    words: pl.Series
    mark: DecimalMark = "."
    originals: Sequence[Any] | NDArray[Any] | None = None
    """Each cell as it was given, if it came with a type of its own."""
    is_declared_categorical: bool = False

    @property
    def filled(self) -> int:
        return self.present + len(self.words)

    def values(self, markers: Iterable[float]) -> NDArray[np.float64]:
        """The numbers, with NaN for those that mark a gap too."""
        numbers = self.numbers
        for marker in markers:
            numbers = np.where(numbers == marker, np.nan, numbers)
        return numbers

    def labels(self, markers: Iterable[float] = ()) -> pl.Series:
        """Every cell as text, with null for a gap. 1 and 1.0 are the same."""
        numbers = pl.Series(self.values(markers) + 0.0, nan_to_null=True)
        labels = numbers.cast(pl.String).str.strip_suffix(".0")
        if self.is_numeric and not len(self.strays):
            return labels
        return labels.scatter(self.word_rows, self.words)

    @cached_property
    def present(self) -> int:
        """How many cells hold numbers."""
        return int(np.count_nonzero(~np.isnan(self.numbers)))

    @cached_property
    def strays(self) -> pl.Series:
        """The words that would not pass for gaps among numbers."""
        if self.words.is_empty():
            return self.words
        return self.words.filter(~self.words.str.to_lowercase().is_in(GAPS_AMONG_NUMBERS))

    @cached_property
    def is_whole(self) -> bool:
        return not (np.abs(self.numbers - np.rint(self.numbers)) > 0).any()

    @cached_property
    def distinct(self) -> int:
        numbers = pl.Series(self.numbers, nan_to_null=True).drop_nulls()
        return numbers.n_unique() + keys_of(self.strays if self.present else self.words).n_unique()

    @cached_property
    def is_numeric(self) -> bool:
        strays = len(self.strays)
        # A few values that include a regular such as "3+" are categories.
        is_regular = strays > 2 * self.strays.n_unique() and self.distinct <= FEW_VALUES
        fraction = self.present / max(1, self.present + strays)
        return not is_regular and (
            fraction >= _LEAST_FRACTION_OF_NUMBERS or strays == 1 < self.present
        )

    @cached_property
    def codes(self) -> NDArray[np.int64]:
        """A number for each different value, and 0 for a gap."""
        values = pl.Series(self.numbers, nan_to_null=True)
        values = values if self.is_numeric else keys_of(self.labels())
        return values.rank("dense").fill_null(0).cast(pl.Int64).to_numpy()

    @cached_property
    def units(self) -> list[str]:
        """If the cells are numbers with units, such as `3750 g`: those, the commonest first."""
        sample = self.strays.gather_every(1 + len(self.strays) // _UNIT_SAMPLE)
        if self.is_numeric or sample.is_empty():
            return []
        amounts, units = split_units(sample)
        units = units.filter(read_numbers(amounts, self.mark).is_not_null()).drop_nulls()
        if len(units) < _LEAST_FRACTION_OF_NUMBERS * len(sample):
            return []
        counts = units.rename("unit").value_counts().sort("count", "unit", descending=True)
        is_one = counts["count"][0] >= _LEAST_FRACTION_OF_NUMBERS * len(units)
        return counts["unit"].head(1 if is_one else 3).to_list()

    @cached_property
    def date_forms(self) -> list[DateForm]:
        if self.is_numeric:  # Such as 20240131. Only the name can show that these are dates.
            is_named = re.search(r"(?i)(\b|_)(date|datetime|timestamp|datum)(\b|_)", self.name)
            return date_forms(self.labels().drop_nulls()) if is_named else []
        return date_forms(self.strays) if len(self.strays) > self.present else []

    def in_unit(self, unit: str) -> Cells:
        """The same cells, with those that end in this unit read as numbers."""
        amounts, units = split_units(self.words)
        found = read_numbers(amounts, self.mark).set(units.ne_missing(unit), None)
        return self._with_numbers(self.numbers.copy(), self.word_rows, self.words, found)

    def as_dates(self, form: DateForm) -> Cells:
        """The same cells, with dates as numbers and everything else as words."""
        labels = self.labels()
        rows, words = labels.is_not_null().arg_true().to_numpy(), labels.drop_nulls()
        blank = np.full(len(labels), np.nan)
        return self._with_numbers(blank, rows, words, read_dates(words, form))

    def _with_numbers(
        self,
        numbers: NDArray[np.float64],
        rows: NDArray[np.uint32],
        words: pl.Series,
        found: pl.Series,
    ) -> Cells:
        numbers[rows], is_word = found.cast(pl.Float64).to_numpy(), found.is_null()
        rows, words = rows[is_word.to_numpy()], words.filter(is_word)
        return replace(self, numbers=numbers, word_rows=rows, words=words)

    @cached_property
    def marker(self) -> float | None:
        """A number such as -999 or -200 that repeats, far below all the others."""
        least = float(np.nanmin(self.numbers)) if self.is_numeric else 0
        if least > -99 or not re.fullmatch(r"-(9{2,}(\.9+)?|[1-9]0{2,})", number_text(least)):
            return None
        is_repeated = np.count_nonzero(self.numbers == least) > 1
        return least if is_repeated and self.distinct > 3 and self.is_far_above(least) else None

    def is_far_above(self, marker: float) -> bool:
        return not ((self.numbers < marker / 4) & (self.numbers != marker)).any()


def read_columns(
    names: Sequence[str],
    marks: Sequence[DecimalMark],
    blocks: Iterable[pl.Series],
    limits: TableLimits | None = None,
) -> list[Cells]:
    """Each block holds whole rows. It is read in one go, since a table may have many columns."""
    width, start, word_count = len(names), 0, 0
    parts, found = [], []
    for texts in blocks:
        numbers = np.empty((len(texts) // width, width))
        for mark in set(marks):
            own = np.array(marks) == mark
            read = read_numbers(texts, mark).to_numpy().reshape(numbers.shape)
            np.copyto(numbers, read, where=own)
        places = pl.Series(np.flatnonzero(np.isnan(numbers)))
        places = places.filter(~is_gap(texts.gather(places)))
        words = texts.gather(places).str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()
        columns = {"column": places % width, "row": (start + places // width).cast(pl.UInt32)}
        found.append(pl.DataFrame({**columns, "word": words.str.normalize("NFC")}))
        parts.append(numbers.T)
        start, word_count = start + len(numbers), word_count + len(words)
        if limits:
            limits.reserve("columns", footprint.of_columns(start, width, word_count))
    numbers = np.empty((width, start))
    while parts:  # From the end, letting go of each, so that the numbers are never held twice.
        part = parts.pop()
        numbers[:, start - part.shape[1] : start] = part
        start -= part.shape[1]
    everything = pl.concat(found)
    by_column = everything.partition_by("column", as_dict=True)
    own_words = (by_column.get((at,), everything.clear()) for at in range(width))
    return [
        Cells(name, own, words["row"].to_numpy(), words["word"], mark)
        for name, own, words, mark in zip(names, numbers, own_words, marks, strict=True)
    ]
