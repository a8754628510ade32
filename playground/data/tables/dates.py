"""Dates and times as people write them, as days since the start of 1970."""

from playground.data.encoding import DateForm
from playground.data.tables.checked_polars import pl

_CLOCK = r"(?:^|[ t,]+)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?\s*(?:z|utc|[+-]\d\d:?\d\d)?$"
_CLEAR = ["%d-%B-%y", "%Y-%m-%d", "%d-%B-%Y", "%B-%d-%Y", "%Y-%B-%d"]
_FORMATS: dict[DateForm, list[str]] = {
    "year-first": _CLEAR,
    "day-first": ["%d-%m-%y", "%d-%m-%Y", *_CLEAR],
    "month-first": ["%m-%d-%y", "%m-%d-%Y", *_CLEAR],
}
_LEAST_SHARE = 0.9
_SAMPLE = 1000


def _time_of_day(texts: pl.Series) -> pl.Series:
    hours, minutes, seconds, half = texts.str.extract_groups(_CLOCK).struct.unnest().get_columns()
    hours = hours.cast(pl.Float64)
    hours = (hours % 12 + 12 * (half == "pm").cast(pl.Int8)).fill_null(hours)
    return hours / 24 + minutes.cast(pl.Float64) / 1440 + seconds.cast(float).fill_null(0) / 86400


def read_dates(texts: pl.Series, form: DateForm) -> pl.Series:
    """Null where a cell holds none. A time zone is passed over, so times stay as on the clock."""
    texts = texts.str.to_lowercase()
    if form == "time":
        texts = texts.str.replace(r"^(\d\d?)\.(\d\d)\.(\d\d)$", "${1}:${2}:${3}")
        return _time_of_day(texts.str.extract(r"^\d\d?:.*", 0))
    day = (
        pl.first()
        .str.replace(_CLOCK, "")
        .str.replace(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", "${1}-${2}-${3}")
        .str.replace(r"^(\pL+)[- ](\d\d)$", "1-${1}-${2}")
        .str.replace_all(r"[-/., ]+", "-")
        .str.replace(r"^(\d{4})-?q([1-4])$", "${1}-q${2}")
        .str.replace_many(["q1", "q2", "q3", "q4"], ["1", "4", "7", "10"])
        .str.replace(r"^(\d\d?|\pL+)-(\d{4})$", "${2}-${1}")
        .str.replace(r"^\d{4}-\w+$", "${0}-1")  # A month stands for its first day.
        .str.extract(r"^\d{4}-.*|.*-(?:\d\d|\d{4})$", 0)
    )
    readings = [pl.first().str.to_date(each, strict=False) for each in _FORMATS[form]]
    dates = pl.coalesce(pl.when(each.dt.year() >= 1000).then(each) for each in readings)
    days = texts.to_frame().select(day).select(dates).to_series().to_physical()
    # A spreadsheet counts days from the end of 1899, and Unix counts seconds from 1970.
    serial = texts.str.extract(r"^[2-6]\d{4}(?:\.\d+)?$", 0).cast(pl.Float64) - 25_569
    unix = texts.str.extract(r"^[12]\d{9}(?:\.\d+)?$", 0).cast(pl.Float64) / 86_400
    return (days + _time_of_day(texts).fill_null(0)).fill_null(serial).fill_null(unix)


def date_forms(texts: pl.Series) -> list[DateForm]:
    """The ways in which a column can be read as dates: none, one, or two if that is in doubt."""
    sample = texts.gather_every(1 + len(texts) // _SAMPLE)
    if not 2 * sample.str.contains(r"\d[-/.:, qQ]|[-/ ]\d|^\d{5}").sum() > len(sample):
        return []
    forms: list[DateForm] = [*_FORMATS, "time"]
    days = {form: read_dates(sample, form) for form in forms}
    most = max(each.count() for each in days.values())
    if most < _LEAST_SHARE * len(sample):
        return []
    forms = [form for form in forms if days[form].count() == most]
    if forms[:2] != ["day-first", "month-first"]:
        return forms[:1]
    # Dates with points always have the day first, and monthly figures are dated the 1st.
    if sample.str.contains(r"^\d+\.\d+\.").all() or days["day-first"].equals(days["month-first"]):
        return ["day-first"]
    firsts = [form for form in forms[:2] if (_as_dates(days[form]).dt.day() == 1).all()]
    return firsts if len(firsts) == 1 and sample.n_unique() > 12 else forms[:2]


def _as_dates(days: pl.Series) -> pl.Series:
    return days.floor().cast(pl.Int32).cast(pl.Date)
