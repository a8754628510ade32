"""Kinds of file beyond CSV and xlsx; and dates, units and untidy labels within any of them."""

import datetime
import gzip
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from playground import InputError
from playground.data.tables.choices import Choices, TableLimits
from playground.data.tables.dates import date_forms, read_dates
from playground.data.tables.memory import python_table
from playground.data.tables.prepare import prepare
from tests.support.tables import as_csv, as_text, as_workbook, columns_csv, fruit, prepared, read

HEADER, *BODY = ROWS = fruit()
FRAME = pl.DataFrame(BODY, HEADER, orient="row")
ARFF = (
    "@RELATION my fruit\n\n@ATTRIBUTE length REAL\n@attribute 'weight'\tinteger\n"
    "@attribute skin{rough, smooth, 'crêpe'}\n@attribute fruit string\n\n@data\n% rows\n"
) + as_text(BODY)
NUMBERS = np.random.RandomState(0).uniform(1, 9, 48).round(2)


def as_parquet(frame):
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()


def as_xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("fruit")
    for (row, column), cell in np.ndenumerate(np.array(rows, object)):
        sheet.write(row, column, cell)
    book.save(file := io.BytesIO())
    return file.getvalue()


SAME = {
    "ARFF": ARFF.encode(),
    "ARFF under many comments": ("% a remark, or two\r\n" * 99 + ARFF).encode("utf-8-sig"),
    "xls": as_xls(ROWS),
    "Parquet": as_parquet(FRAME),
    "Parquet with a list": as_parquet(FRAME.select(pl.concat_list("weight").alias("w"), pl.all())),
    "gzip": gzip.compress(as_csv(ROWS)),
    "gzipped ARFF": gzip.compress(ARFF.encode()),
    "a long cell": as_csv(
        [["story", *HEADER], ["a, b " * 40_000, *BODY[0]], *(["", *row] for row in BODY[1:])]
    ),
    "a long cell of many lines": as_csv(
        [["story", *HEADER], ["a, b\n" * 40_000, *BODY[0]], *(["", *row] for row in BODY[1:])]
    ),
    "units": as_csv([HEADER, *([f"{a}cm", f"{b:,} g", c, d] for a, b, c, d in BODY)]),
    "units and decimal commas": as_csv(
        [
            HEADER,
            *([f"{a} °C".replace(".", ","), f"{b}".replace(".", ","), c, d] for a, b, c, d in BODY),
        ],
        delimiter=";",
    ),
    "untidy labels": as_text(ROWS)
    .replace("pear", "pear.", 2)
    .replace("fig", "\uff46\uff49\uff47", 2)
    .encode(),
}


@pytest.mark.parametrize("data", SAME.values(), ids=SAME)
def test_each_form_gives_the_rows_of_the_plain_file(data):
    dataset, plain = prepared(data), prepared(as_csv(ROWS))
    assert dataset.encoding.classes == plain.encoding.classes
    np.testing.assert_array_equal(np.hstack(dataset.train), np.hstack(plain.train))


def test_declared_types_are_kept():
    header = "@relation r\n@attribute t date yyyy-MM-dd\n@attribute n {3,4}\n@attribute q {5,7,9}\n"
    rows = [(f"2020-01-{day:02}", 3 + day % 2, 5 + day % 3 * 2) for day in range(1, 29)]
    encoding = prepared(f"{header}@data\n{as_text(rows)}".encode()).encoding
    assert (encoding.input_names[-2:], encoding.classes) == (["n: 3", "n: 4"], ("5", "7", "9"))
    assert encoding.inputs[0].dates
    [target] = prepared(as_parquet(FRAME.with_columns(fruit=pl.col("length") > 6))).encoding.targets
    assert target.labels().tolist() == [False, True]


REFUSED = {
    "Line 11 does not follow the ARFF": ARFF.replace(str(BODY[1][0]), "long", 1).encode(),
    "gzip file is damaged": gzip.compress(as_csv(ROWS))[:-30],
    "unpacks to over 2 MB": gzip.compress(b"1,2\n" * 600_000),
    "Parquet file is damaged": as_parquet(FRAME)[:-90],
    "more than 600,000 cells": as_parquet(pl.DataFrame(np.zeros((400_000, 2)))),
    "characters, which is the limit": as_parquet(pl.DataFrame({"a": ["x" * 9000] * 999, "b": 1})),
    "line 2 has over 1,000,000 characters": as_csv([["a", "b"], ["x\n" * 600_000, 1], [1, 2]]),
    "the day or the month first": columns_csv(
        d=[f"0{n % 8 + 1}/0{n % 7 + 2}/2024" for n in range(48)], y=NUMBERS
    ),
}


@pytest.mark.parametrize(("words", "data"), REFUSED.items(), ids=REFUSED)
def test_a_file_that_cannot_be_read_is_refused_by_its_cause(words, data):
    with pytest.raises(InputError, match=words):
        prepare(read(data, TableLimits(2)), Choices())


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("gb18030", ["苹果", "香蕉"]), ("cp932", ["りんご", "みかん"]), ("cp1251", ["да", "нет"])],
)
def test_other_scripts_are_asked_about_and_not_garbled(encoding, words):
    data = columns_csv(x=NUMBERS, y=words * 24).decode().encode(encoding)
    with pytest.raises(InputError, match="Choose its encoding"):
        read(data)
    assert set(prepared(data, encoding=encoding).encoding.classes) == set(words)


@pytest.mark.parametrize("word", ["größe", "5\xa0€", "été", "µg/m³", "Ærø", "“so”"])
def test_western_text_is_not_asked_about(word):
    assert read(f"x,{word}\n1,2\n3,4\n".encode("cp1252")).columns[1].name == word.replace(
        "\xa0", " "
    )


@given(
    st.datetimes(datetime.datetime(1970, 1, 1), datetime.datetime(2060, 1, 1)),
    st.sampled_from(
        [
            ("%Y-%m-%d", "year-first"),
            ("%Y/%m/%d %H:%M:%S", "year-first"),
            ("%Y-%m-%dT%H:%M:%S.%fZ", "year-first"),
            ("%Y-%m", "year-first"),
            ("%b %Y", "year-first"),
            ("%d %B %Y", "year-first"),
            ("%d-%b-%y", "year-first"),
            ("%b %d, %Y", "year-first"),
            ("%d.%m.%Y", "day-first"),
            ("%d/%m/%y %H:%M", "day-first"),
            ("%m/%d/%Y %I:%M %p", "month-first"),
        ]
    ),
)
def test_a_date_is_read_as_python_reads_it(moment, way):
    text = moment.strftime(way[0])
    elapsed = datetime.datetime.strptime(text, way[0]) - datetime.datetime(1970, 1, 1)
    [days] = read_dates(pl.Series([text]), way[1])
    assert days == pytest.approx(elapsed / datetime.timedelta(1), abs=1e-8)


@pytest.mark.parametrize(
    ("texts", "forms"),
    [
        (["01/02/2024", "13/02/2024"], ["day-first"]),
        (["01/02/2024", "02/13/2024"], ["month-first"]),
        (["01.02.2024", "03.02.2024"], ["day-first"]),
        (["18.00.00", "7:30"], ["time"]),
        (["2020-Q1", "2020 Q3"], ["year-first"]),
        (["10-19", "20-29"], []),
        (["1.2.3", "4.5.6"], []),
    ],
)
def test_the_order_of_a_date_comes_from_its_column(texts, forms):
    assert date_forms(pl.Series(texts)) == forms


def test_dates_in_a_workbook_and_in_parquet_are_inputs_with_their_cycles():
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(day) for day in range(800)]
    frame = pl.DataFrame({"day": days, "y": np.sin(np.arange(800))})
    book = as_workbook(a=[frame.columns, *((str(day), y) for day, y in frame.rows())])
    for data in as_parquet(frame), book:
        assert prepared(data).encoding.inputs[0].cycles == ("year", "week")


def test_numbers_in_different_units_are_not_mixed_up():
    masses = [f"{each} {'kg' if at % 3 else 'g'}" for at, each in enumerate(NUMBERS)]
    ignored = prepared(columns_csv(mass=masses, x=NUMBERS, y=NUMBERS)).encoding.origin.ignored
    assert ignored == {"mass": "numbers in different units (kg, g)"}


def test_dates_and_units_show_that_a_first_row_is_data():
    rows = [[f"2024-01-{day:02}", f"{day * 7} g", day / 8] for day in range(1, 29)]
    rows[0][2] = "about 2"
    assert len(read(as_csv([["day", "mass", "y"], *rows])).lines) == 28
    assert len(read(as_csv(row[:2] for row in rows)).lines) == 28


def test_dates_that_are_written_as_numbers_or_kept_in_an_index_are_dates():
    days = pd.date_range("2021-03-01", periods=48, freq="11D")
    expected = prepared(columns_csv(date=days.strftime("%Y-%m-%d"), y=NUMBERS))
    since_1970 = (days - pd.Timestamp(0)).days
    for each in days.strftime("%Y%m%d"), since_1970 + 25_569, since_1970 * 86_400:
        assert prepared(columns_csv(date=each, y=NUMBERS)).fingerprint == expected.fingerprint
    table = python_table(pd.DataFrame({"y": NUMBERS}, days))
    assert prepare(table, Choices()).dataset.fingerprint == expected.fingerprint
