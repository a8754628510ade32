"""The built-in data sets. To add one, write a function in `logic.py` or `points.py`."""

from functools import lru_cache

import numpy as np

from playground.data import logic, points
from playground.data.builtin import Builtin
from playground.data.dataset import TEST, TRAIN, Dataset, Recipe, Source
from playground.data.features import encode, possible_features
from playground.engine.kernels import Rows
from playground.errors import InputError

DATASETS = logic.DATASETS | points.DATASETS

FILE = "file"
"""What the `data` setting calls a table of one's own."""
_FILE_PRESET = {
    "hidden": (16,),
    "activation": "relu",
    "optimizer": "adam",
    "batch_size": 25,
    "adam_rate": 0.003,
    "learning_rate": 0.03,
    "l2": 0.005,
    "stop": 200,
}


def _needs_file(_: Recipe) -> Source:
    raise InputError("An address holds no rows. Open the table again, with Your own data.")


KINDS = DATASETS | {
    FILE: Builtin("Your data", "A table of your own.", "", "classes", _needs_file, (), _FILE_PRESET)
}
"""Every value of the `data` setting."""


@lru_cache(maxsize=32)
def load(name: str, recipe: Recipe, *, signed: bool = False) -> Dataset:
    """With `signed`, for a tanh output, yes and no are 1 and -1."""
    builtin = KINDS[name]
    source = builtin.make(recipe)
    if signed and builtin.task != "values":
        source = source._replace(targets=2 * source.targets - np.float32(1))
    features: tuple[str, ...] = ()
    if not source.is_truth_table:
        possible = possible_features(len(source.names))
        features = tuple(each for each in possible if each in recipe.features) or ("x",)
    inputs = encode(source.raw, features)
    train, test = (
        Rows(inputs[source.roles == role], source.targets[source.roles == role])
        for role in (TRAIN, TEST)
    )
    return Dataset(train, builtin.task, test if len(test.inputs) else None, source, features)
