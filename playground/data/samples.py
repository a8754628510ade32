"""Three well-known tables that come with scikit-learn, to try as one's own data."""

import csv
import io
from functools import cache
from typing import NamedTuple


class Sample(NamedTuple):
    label: str
    help: str
    target: str


SAMPLES = {
    "iris": Sample("Iris", "Tell three kinds of flower apart. By R. A. Fisher.", "species"),
    "wine": Sample(
        "Wine",
        "Tell three wines apart by their chemistry. By M. Forina and others.",
        "class",
    ),
    "diabetes": Sample(
        "Diabetes",
        "Foretell how far an illness gets in a year. By B. Efron, T. Hastie, I. Johnstone and "
        "R. Tibshirani.",
        "progression",
    ),
}


@cache
def sample_file(name: str) -> bytes:
    """As CSV, in the table's own units."""
    from sklearn import datasets  # It is slow to load.

    options = {"scaled": False} if name == "diabetes" else {}
    loaded, text = getattr(datasets, f"load_{name}")(**options), io.StringIO()
    targets = loaded.target_names[loaded.target] if "target_names" in loaded else loaded.target
    rows = zip(loaded.data.tolist(), targets.tolist(), strict=True)
    header = [*loaded.feature_names, SAMPLES[name].target]
    csv.writer(text).writerows([header, *([*inputs, target] for inputs, target in rows)])
    return text.getvalue().encode()
