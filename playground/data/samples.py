"""The data that comes with scikit-learn: its digits' file, and three tables to try.

Importing scikit-learn would take a second and much memory, so its files are read directly.
"""

import csv
import io
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from playground.errors import InputError

FOLDER = "datasets/data"
"""Within scikit-learn's package."""
DIGITS = "digits.csv.gz"


class Sample(NamedTuple):
    label: str
    help: str
    columns: str
    """Their names, between commas. The target comes last."""
    classes: tuple[str, ...] = ()


SAMPLES = {
    "iris": Sample(
        "Iris",
        "Tell three kinds of flower apart. By R. A. Fisher.",
        "sepal length,sepal width,petal length,petal width,species",
        ("setosa", "versicolor", "virginica"),
    ),
    "wine": Sample(
        "Wine",
        "Tell three wines apart by their chemistry. By M. Forina and others.",
        "alcohol,malic acid,ash,alkalinity of ash,magnesium,phenols,flavonoids,other phenols,"
        "proanthocyanins,colour intensity,hue,OD280/OD315,proline,class",
        ("first", "second", "third"),
    ),
    "diabetes": Sample(
        "Diabetes",
        "Foretell how far an illness gets in a year. By B. Efron, T. Hastie, I. Johnstone and "
        "R. Tibshirani.",
        "age,sex,BMI,blood pressure,cholesterol,LDL,HDL,cholesterol/HDL,log triglycerides,"
        "blood sugar,progression",
    ),
}


def path_of(file: str) -> Path:
    package = find_spec("sklearn")
    path = Path(package.origin).parent / FOLDER / file if package and package.origin else None
    if not (path and path.is_file()):
        raise InputError("That data comes with scikit-learn. Run: pip install scikit-learn")
    return path


def sample_file(name: str) -> bytes:
    """As CSV, in the table's own units."""
    if classes := SAMPLES[name].classes:
        file = "wine_data.csv" if name == "wine" else f"{name}.csv"
        table = np.loadtxt(path_of(file), delimiter=",", skiprows=1).tolist()
        rows = [[*inputs, classes[int(label)]] for *inputs, label in table]
    else:
        parts = (np.loadtxt(path_of(f"{name}_{it}.csv.gz")) for it in ("data_raw", "target"))
        rows = np.column_stack(list(parts)).tolist()
    csv.writer(text := io.StringIO()).writerows([SAMPLES[name].columns.split(","), *rows])
    return text.getvalue().encode()
