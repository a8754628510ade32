"""A column of cells, each a number, a word or a gap; and what the column is good for."""

import re
from collections.abc import Iterable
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

    @classmethod
    def read(cls, name: str, texts: pl.Series, mark: DecimalMark) -> "Cells":
        numbers = read_numbers(texts, mark)
        rows, words = pl.Series(dtype=pl.UInt32), pl.Series(dtype=pl.String)
        if numbers.has_nulls():
            rows = numbers.is_null().arg_true()
            rows = rows.filter(~is_gap(texts.gather(rows)))
            words = texts.gather(rows).str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()
        return cls(name, numbers.to_numpy(), rows.to_numpy(), words.str.normalize("NFC").rename(""))

    @classmethod
    def joined(cls, parts: list["Cells"]) -> "Cells":
        starts = np.cumsum([0, *(len(part.numbers) for part in parts[:-1])]).astype(np.uint32)
        return cls(
            parts[0].name,
            np.concatenate([part.numbers for part in parts]),
            np.concatenate([part.word_rows + at for part, at in zip(parts, starts, strict=True)]),
            pl.concat([part.words for part in parts]),
        )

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
            counts_rows = rows > _FEW and (np.diff(self.numbers) == 1).all()
            if counts_rows or (is_named_id and self.is_whole and 2 * self.distinct > filled):
                return "ignored", "an identifier"
            return "numbers", ""
        if self.distinct == 1 and filled == rows:
            return "ignored", "constant"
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
        others = self.numbers[self.numbers > least]
        is_apart = len(others) > 0 and others.min() > least / 4 and self.distinct > 3
        return least if is_apart and self.present - len(others) > 1 else None
