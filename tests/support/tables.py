"""Small made-up tables, and ways to write them."""

import csv
import io

import numpy as np
import xlsxwriter

from playground.data.tables.choices import Choices, TableLimits
from playground.data.tables.prepare import prepare
from playground.data.tables.table import read_table

HOSTILE = ["<b>x", "=1+1", '"); import os', "$\\frac$ {{7*7}}"]


def fruit(count=80, names=("length", "weight", "skin", "fruit"), kinds=("fig", "pear", "plum")):
    """A header and rows. The last column follows from the first three."""
    random = np.random.RandomState(0)
    kind = np.arange(count) % len(kinds)
    lengths = np.round(4 + 3 * kind + random.normal(0, 0.5, count), 2)
    weights = np.round(1100 + 150 * kind + random.normal(0, 90, count), 1)
    skins = random.choice(["rough", "smooth", "crêpe"], count)
    columns = lengths.tolist(), weights.tolist(), skins.tolist(), [kinds[each] for each in kind]
    return [list(names), *map(list, zip(*columns, strict=True))]


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_csv(rows, **dialect):
    return as_text(rows, **dialect).encode()


def as_workbook(corner=(0, 0), **sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(corner[0] + at, corner[1], row)
    return file.getvalue()


def read(data, limits=None, **choices):
    return read_table(data, "t.csv", Choices(**choices), limits or TableLimits(), lambda _: None)


def write(folder, rows, name="fruit.csv"):
    (folder / name).write_bytes(as_csv(rows))
    return folder / name


def columns_csv(header=True, **columns):
    rows = zip(*(np.asarray(each).tolist() for each in columns.values()), strict=True)
    return as_csv([list(columns), *rows] if header else rows)


def prepared(data, **choices):
    """The data set that a file gives by these choices."""
    return prepare(read(data, **choices), Choices(**choices)).dataset
