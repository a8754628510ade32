"""A column of cells, each a number, a word or a gap; and what the column is good for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from playground.data.encoding import LONGEST_TEXT
from playground.data.tables.choices import DecimalMark, Role
from playground.data.tables.numbers import GAPS_AMONG_NUMBERS, is_gap, read_numbers

_MOST_CATEGORIES, _FEW = 100, 12
_LEAST_SHARE_OF_NUMBERS = 0.9
_ID_NAME = r"(?i:(^|[\W_])(id|index|uuid)$|^id[\W_]|^unnamed|^(no|nr|row|#)\W*$)|[a-z](Id|ID)$"
_DATE = (
    r"^\d{1,4}[-/.:]\d\d?[-/.:]\d{1,4}|^\d\d?:\d\d|^\d\d?[- ]\pL{3,}[- ]\d\d|^\pL{3,} \d\d?, \d{4}"
)


def number_text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def keys_of(labels: pl.Series) -> pl.Series:
    """Labels that differ only in letter case are one category."""
    return labels.str.to_lowercase()


@dataclass(eq=False)
class Cells:
    name: str
    numbers: NDArray[np.float64]
    """NaN where there is none."""
    word_rows: NDArray[np.uint32]
    words: pl.Series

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
        return self.words.filter(~keys_of(self.words).is_in(GAPS_AMONG_NUMBERS))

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
        is_regular = strays > 2 * self.strays.n_unique() and self.distinct <= _FEW
        share = self.present / max(1, self.present + strays)
        return not is_regular and (share >= _LEAST_SHARE_OF_NUMBERS or strays == 1 < self.present)

    @cached_property
    def proposal(self) -> tuple[Role, str]:
        """Its role, and if that is to be ignored, why."""
        rows, filled = len(self.numbers), self.present + len(self.words)
        if filled == 0:
            return "ignored", "empty"
        is_named_id = re.search(_ID_NAME, self.name)
        if self.is_numeric:
            if np.nanmin(self.numbers) == np.nanmax(self.numbers):
                return "ignored", "constant"
            is_measure = re.search(r"(?i)\b(year|month|week|day|hour|time|age)s?\b", self.name)
            counts_rows = rows > _FEW and not is_measure and (np.diff(self.numbers) == 1).all()
            if counts_rows or (is_named_id and self.is_whole and 2 * self.distinct > filled):
                return "ignored", "an identifier"
            return "numbers", ""
        if self.distinct == 1 and filled == rows:
            return "ignored", "constant" + " but for letter case" * (self.words.n_unique() > 1)
        if 2 * self.words.head(1000).str.contains(_DATE).sum() > len(self.words.head(1000)):
            return "ignored", "dates or times"
        is_varied = self.distinct > min(_MOST_CATEGORIES, max(filled // 2, 2))
        if is_varied or (self.words.str.len_chars() > LONGEST_TEXT).any():
            kind = "a mix of numbers and text" if 2 * self.present > filled else "free text"
            return "ignored", "an identifier" if is_named_id else kind
        return "categories", ""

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
    names: Sequence[str], marks: Sequence[DecimalMark], blocks: Iterable[pl.Series]
) -> list[Cells]:
    """Each block holds whole rows. It is read in one go, since a table may have many columns."""
    width, start = len(names), 0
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
        start += len(numbers)
    numbers = np.empty((width, start))
    while parts:  # From the end, letting go of each, so that the numbers are never held twice.
        part = parts.pop()
        numbers[:, start - part.shape[1] : start] = part
        start -= part.shape[1]
    everything = pl.concat(found)
    by_column = everything.partition_by("column", as_dict=True)
    own_words = (by_column.get((at,), everything.clear()) for at in range(width))
    return [
        Cells(name, own, words["row"].to_numpy(), words["word"])
        for name, own, words in zip(names, numbers, own_words, strict=True)
    ]
