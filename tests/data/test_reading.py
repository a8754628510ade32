"""A file as people save it must give the cells of the clean one, or say why not."""

import csv
import io
import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from playground import InputError
from playground.data.tables.choices import Choices, TableLimits
from playground.data.tables.numbers import read_numbers
from playground.data.tables.prepare import prepare
from playground.data.tables.table import is_padding
from tests.support.tables import as_csv, as_text, as_workbook, fruit, read

ROWS = fruit()
HEADER, *BODY = ROWS
CLEAN = as_text(ROWS)


def cells_of(table):
    columns = [each for each in table.columns if not is_padding(each)]
    values = [
        each.numbers.tolist() if each.is_numeric else each.labels().str.to_lowercase().to_list()
        for each in columns
    ]
    return [[each.name for each in columns], *map(list, zip(*values, strict=True))]


def numbers_as(write, rows=ROWS):
    return [[write(cell) if isinstance(cell, float) else cell for cell in row] for row in rows]


def aligned(rows, gap="  "):
    return "".join(gap.join(f"{cell!s:>9}" for cell in row) + "\n" for row in rows)


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


SAME = {
    "tabs": as_text(ROWS, delimiter="\t"),
    "bars": as_text(ROWS, delimiter="|"),
    "semicolons": as_text(ROWS, delimiter=";"),
    "decimal commas": as_text(numbers_as(lambda n: str(n).replace(".", ",")), delimiter=";"),
    "grouped, with decimal commas": as_text(numbers_as(german), delimiter=";"),
    "quoted decimal commas": as_text(numbers_as(german)),
    "grouped": as_text(numbers_as("{:,}".format)),
    "grouped by spaces": as_text(
        numbers_as(lambda n: german(n).replace(".", "\u202f")), delimiter="\t"
    ),
    "prices": as_text(numbers_as("${:,}".format)),
    "exponents": as_text(numbers_as("{:.9E}".format)),
    "aligned": aligned(ROWS),
    "single spaces": as_text(ROWS, delimiter=" "),
    "all quoted": as_text(ROWS, quoting=csv.QUOTE_ALL),
    "a space after each comma": CLEAN.replace(",", ", "),
    "spaces round quotes": as_text(ROWS, quoting=csv.QUOTE_NONNUMERIC).replace(",", " , "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": as_text(ROWS, delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "Windows": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ê", "e\u0302"),
    "a title": f"Fruit, as weighed\n\n{CLEAN}",
    "a padded title": f"Fruit,,,\nExported,2027-01-02,,\n,,,\n{CLEAN}",
    "comments": f"# from the market; a, b\n# second line\n{CLEAN}",
    "Excel's hint": "sep=;\n" + as_text(ROWS, delimiter=";"),
    "a row of units": as_text([HEADER, ["cm", "g", "", ""], *BODY]),
    "a footer": f"{CLEAN}\nSource: the market\n",
    "a total": f"{CLEAN}Total,99,,\n",
    "two summaries": f"{CLEAN}Total,99,,\nAverage:,3,,\n",
    "NumPy's header": "# " + as_text(ROWS, delimiter=" "),
    "NumPy's header, with commas": f"# made on a Monday\n# {CLEAN}",
    "spaces and decimal commas": as_text(
        numbers_as(lambda n: str(n).replace(".", ",")), delimiter=" "
    ),
    "two files joined": as_text([*ROWS[:40], HEADER, *ROWS[40:]]),
    "a trailing separator": CLEAN.replace("\n", ",\n"),
    "one on the header only": CLEAN.replace("\n", ",\n", 1),
    "one on the rows only": as_text([HEADER, *([*row, ""] for row in BODY)]),
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n", 9) + ",,,\n" * 500,
    "empty columns": as_text([["", *row[:2], "", *row[2:]] for row in ROWS]),
    "untidy labels": CLEAN.replace("pear", " PEAR ", 3).replace("fig", "Fig\xa0", 2),
    "Markdown": as_text([HEADER, ["---"] * 4, *BODY], delimiter="|").replace("|", " | "),
    "a workbook": as_workbook(fruit=ROWS),
    "a workbook's second sheet": as_workbook(empty=[], notes=[["a", "b"]] * 3, fruit=ROWS),
    "a workbook with a title": as_workbook((2, 1), fruit=[["Fruit"], [], *ROWS]),
    "numbers as text in a workbook": as_workbook(fruit=numbers_as(str)),
}


@pytest.mark.parametrize("saved", SAME.values(), ids=SAME)
def test_other_ways_to_save_a_table_give_the_same_cells(saved):
    assert cells_of(read(saved if isinstance(saved, bytes) else saved.encode())) == ROWS


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0], [0, 1], [2, 3]])
@pytest.mark.parametrize("has_header", [True, False])
def test_a_header_is_told_from_a_first_row(order, has_header):
    rows = [[row[at] for at in order] for row in ROWS]
    table = read(as_csv(rows[not has_header :]))
    assert (table.found.header, cells_of(table)[1:]) == (has_header, rows[1:])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n5.5,1,0\n6.5,2,1\n", ["0", "1", "2"]),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", ["column 1", "column 2", "column 3"]),
        (",a,b\n0,1.5,2\n1,2.5,3\n", ["column 1", "a", "b"]),
        ('"a","b"\n"1",1.5,2\n"2",2.5,3\n', ["column 1", "a", "b"]),
        ("a,A,a\n1,2,3\n4,5,6\n", ["a", "A (2)", "a (3)"]),
        ('"leaf\nwidth",b\n1,2\n4,5\n', ["leaf width", "b"]),
        (
            "leaf width   leaf length\n1.5          2\n2.5          3\n",
            ["leaf width", "leaf length"],
        ),
        ('a  b  c\n1  2.5\t"x y"\n3  4.5\t"z"\n', ["a", "b", "c"]),
        ("?,2,3\n4,5,6\n7,8,9\n", ["column 1", "column 2", "column 3"]),
    ],
)
def test_columns_get_their_names(text, names):
    assert [each.name for each in read(text.encode()).columns] == names


def test_decimal_commas_do_not_pass_for_separators():
    assert cells_of(read(b"6,10 3700,5\n1,25 12,75\n"))[1:] == [[6.1, 3700.5], [1.25, 12.75]]


def test_choices_overrule_what_is_worked_out():
    assert read(b"2019,2020\n5,6\n7,8\n", header=True).columns[0].name == "2019"
    assert read("цена,b\n5,6\n7,8\n".encode("cp1251"), encoding="cp1251").columns[0].name == "цена"
    assert read(b"a;b\n1.234;1\n2.345;2\n", decimal=",").columns[0].numbers.tolist() == [1234, 2345]
    book = as_workbook(first=ROWS, second=[["p", "q"], [1, 2], [3, 4]])
    assert [read(book, sheet=each).columns[0].name for each in ("SECOND", 2, "2")] == ["p"] * 3


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("3504.", ".", 3504),
        ("-.5", ".", -0.5),
        ("\N{MINUS SIGN}1,5", ",", -1.5),
        ("(1,200.50)", ".", -1200.5),
        ("12,34,567", ".", 1234567),
        ("1'234.5", ".", 1234.5),
        ("12,5 %", ",", 0.125),
        ("1.234,5 €", ",", 1234.5),
        ("1,5", ".", None),
        ("1.5", ",", None),
        ("0.123,4", ",", None),
        ("12 kg", ".", None),
        ("1 2", ".", None),
        ("inf", ".", None),
        ("nan", ".", None),
        ("1e99", ".", None),
    ],
)
def test_numbers_are_read_as_written(text, mark, number):
    assert read_numbers(pl.Series([text]), mark).to_list() == [number]


def far_cell():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    return file.getvalue()


def zipped(name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


REFUSED = {
    "is empty": b"",
    "no rows under its header": b"a,b,c\n",
    "only one column": b"a\n1\n2\n3\n",
    "neither text nor": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
    "it is JSON": b'[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]',
    "it is a web page": b"<!DOCTYPE html>\n<p>a,b</p>",
    "no Excel workbook": zipped("a.txt", "a,b"),
    "workbook is damaged": as_workbook(fruit=ROWS)[:-200],
    "old Office format": b"\xd0\xcf\x11\xe0" + bytes(500),
    "stray cell far": far_cell(),
    "could have a decimal mark or a thousands mark": b"a;b\n1.234;1\n2.345;2\n987;1\n",
    "1,360 could have": b"a;b\n" + b"1,360;1,5\n955;2,25\n" * 5,
    "Line 4 has 5 cells, but the table has 4": as_csv([*ROWS[:3], [1, 2, 3, "a", "b"], *BODY]),
    "Line 4 has 3 cells.*a blank cell": aligned([*ROWS[:3], [1, "", "a", "b"], *BODY]).encode(),
    "quotation mark in line 3 is never closed": CLEAN.replace("pear", '"pear', 1).encode(),
    "'b' is constant": b"a,b\n1,5\n7,5\n3,5\n",
}


@pytest.mark.parametrize(("words", "data"), REFUSED.items(), ids=REFUSED)
def test_a_file_that_cannot_be_used_is_refused_by_its_cause(words, data):
    with pytest.raises(InputError, match=words):
        prepare(read(data), Choices(target="b" if "constant" in words else None))


@pytest.mark.parametrize(
    ("words", "limits", "data"),
    [
        ("the limit is 0.001 MB", TableLimits(0.001), CLEAN.encode()),
        ("more than 79 rows", TableLimits(rows=79), CLEAN.encode()),
        ("more than 3 columns", TableLimits(columns=3), CLEAN.encode()),
        ("more than 4 encoded inputs", TableLimits(inputs=4), CLEAN.encode()),
        ("3 different values.*1 to 2", TableLimits(classes=2), CLEAN.encode()),
        ("more than 300 cells", TableLimits(0.001), b"1,2,3,4\n" * 99),
        (
            "more than 250 encoded cells",
            TableLimits(0.001),
            as_csv([n % 9 * "x", n % 2] for n in range(60)),
        ),
        ("characters in a sheet", TableLimits(1), as_workbook(a=[["x" * 30_000, 1]] * 99)),
        ("unpacks to 3 MB", TableLimits(1), zipped("xl/workbook.xml", bytes(3_000_000))),
    ],
)
def test_each_limit_is_named(words, limits, data):
    with pytest.raises(InputError, match=words):
        prepare(read(data, limits), Choices())


def test_a_table_of_many_blocks_keeps_every_row_in_its_place():
    numbers = np.random.default_rng(0).integers(0, 999, (70_000, 8)).astype(object)
    numbers[69_000, 2] = "oops"
    table = read(as_csv(numbers))
    numbers[69_000, 2] = np.nan
    np.testing.assert_array_equal([each.numbers for each in table.columns], numbers.T.astype(float))
    assert "'oops' (line 69001) is no number" in " ".join(prepare(table, Choices()).notes)


@given(
    st.lists(
        st.tuples(
            st.floats(-1e9, 1e9),
            st.integers(-999, 999),
            st.text(st.sampled_from("bcé ,;|\"'"), max_size=5).map(lambda text: f"w{text}w"),
        ),
        min_size=8,
        max_size=20,
    ),
    st.sampled_from(",;\t|"),
)
def test_what_the_csv_module_writes_is_read_back(rows, separator):
    rows = [(0.5, 1, "ww"), *rows]
    table = read(as_csv([["x", "n", "word"], *rows], delimiter=separator))
    assert cells_of(table)[1:] == [[x, n, " ".join(word.split())] for x, n, word in rows]


@given(st.lists(st.sampled_from([*'12,,;\t \n\n\n\r".a-#\0\x1f', "é", "NA"]), max_size=60))
def test_any_text_is_a_table_or_a_message(pieces):
    try:
        dataset, _ = prepare(read("".join(pieces).encode()), Choices())
    except InputError as error:
        message = str(error)
    else:
        message = "Fine."
        assert np.isfinite(np.hstack(dataset.train)).all()
    assert message.endswith((".", "?"))
