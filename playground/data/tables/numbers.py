"""Numbers as people write them: `1,234.5`, `1.234,5`, `$12`, `(3)`, `45%`; and gaps."""

import numpy as np

from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import DecimalMark
from playground.errors import InputError

GAPS = ["", "na", "n/a", "n.a.", "nan", "null", "<na>", "?", "#n/a", "\\n"]
"""In lower case. These are gaps in any column."""
GAPS_AMONG_NUMBERS = ["-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "none", "missing", "nil"]
GAPS_AMONG_NUMBERS += ["#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"]
GAPS_AMONG_NUMBERS += ["unknown", "nat"]

LARGEST = 1e30
"""Anything larger, infinity included, is no number."""

_WITH_UNIT = r"^(.*\d)\s*([\pL°][\pL°²³/·]{0,15}(?:\^?[23])?)\.?$"
_GROUPING = "[\\s'\N{RIGHT SINGLE QUOTATION MARK}]"


def _written_with(mark: DecimalMark) -> str:
    point, groups = (r"\.", ",") if mark == "." else (",", r"\.")
    grouped = rf"[1-9]\d{{0,2}}((({groups}|{_GROUPING})\d{{3}})+|({groups}\d\d)+{groups}\d{{3}})"
    return rf"^[+-]?(({grouped}|\d+)({point}\d*)?|{point}\d+)([eE][+-]?\d+)?$"


def _bare(texts: pl.Series) -> pl.Series:
    return (
        texts.str.normalize("NFKC")
        .str.replace_all(r"^[\s']+|\s*(R?\p{Sc}|%)\s*|\s+$", "")
        .str.replace("\N{MINUS SIGN}", "-", literal=True)
        .str.replace(r"^\((.+)\)$|^([\d.,]+)-$", "-${1}${2}")
    )


def read_numbers(texts: pl.Series, mark: DecimalMark) -> pl.Series:
    """Null where a cell holds no number."""
    plain = texts
    if mark == ",":
        plain = texts.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    if numbers.has_nulls():  # The patterns are ten times slower, so they see only what is left.
        places = numbers.is_null().arg_true()
        places = places.filter(texts.gather(places).str.contains(r"\d"))
        bare = _bare(texts.gather(places))
        digits = bare.str.replace_all(rf"[{',' if mark == '.' else '.'}]|{_GROUPING}", "")
        found = digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        found = (found / 100).zip_with(texts.gather(places).str.contains("[%\uff05]"), found)
        is_fine = bare.str.contains(_written_with(mark))
        numbers = numbers.scatter(places.filter(is_fine), found.filter(is_fine))
    is_wild = ~(numbers.abs() < LARGEST)
    return numbers.set(is_wild.fill_null(False), None) if is_wild.any() else numbers


def split_units(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """`3750 g` as `3750` and `g`. A cell with no unit stays whole, and its unit is null."""
    parts = texts.str.extract_groups(_WITH_UNIT).struct.unnest()
    amounts, units = parts.get_columns()
    # "1 year" goes with "2 years", and "5 KG" with "6 kg"; but "ms" is not "m", nor "MW" "mW".
    units = units.str.replace(r"^(\pL{2,})s$", "${1}").str.replace(r"^K[gG]$", "kg")
    return amounts.fill_null(texts), units


def is_number(texts: pl.Series) -> pl.Series:
    """With either decimal mark."""
    return read_numbers(texts, ".").is_not_null() | read_numbers(texts, ",").is_not_null()


def is_gap(texts: pl.Series, *, among_numbers: bool = False) -> pl.Series:
    gaps = GAPS + GAPS_AMONG_NUMBERS * among_numbers
    return texts.str.strip_chars().str.to_lowercase().is_in(gaps).fill_null(True)


def decimal_marks(
    sample: pl.DataFrame, names: list[str], usual: DecimalMark | None
) -> list[DecimalMark]:
    """Each column's: by its own cells, or else by the other columns', or else the `usual` one."""
    cells, _ = split_units(pl.concat(sample.get_columns()))
    point, comma = read_numbers(cells, "."), read_numbers(cells, ",")
    by_point, by_comma, in_doubt, is_hundreds = (
        each.fill_null(False).to_numpy().reshape(sample.width, -1)
        for each in (
            point.is_not_null() & comma.is_null(),
            comma.is_not_null() & point.is_null(),
            point != comma,
            cells.str.contains(r"^\d{3}$"),
        )
    )
    leads = by_point.sum(axis=1) - by_comma.sum(axis=1)
    if leads.sum():
        usual = "." if leads.sum() > 0 else ","
    # Among 955 and 987, 1.360 is unlikely to be a fraction, whatever the other columns do.
    is_fraction = cells.str.contains(usual or ".", literal=True).to_numpy().reshape(in_doubt.shape)
    is_odd = (
        (leads == 0) & ((in_doubt & is_fraction).sum(axis=1) > 2) & (is_hundreds.sum(axis=1) > 2)
    )
    for column in np.flatnonzero(is_odd if usual else in_doubt.any(axis=1)):
        example = sample[int(in_doubt[column].argmax()), int(column)].strip()
        raise InputError(
            f"In {names[column]!r}, {example} could have a decimal mark or a thousands mark. "
            "Choose the decimal mark."
        )
    return ["." if lead > 0 else "," if lead < 0 else usual or "." for lead in leads]
