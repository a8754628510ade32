"""The built-in data sets. To add one, write a function in `logic.py` or `points.py`."""

from functools import lru_cache
from typing import cast

from playground.data.builtin import logic, pictures, points, typed
from playground.data.builtin.recipe import Builtin, Recipe
from playground.data.dataset import TEST, TRAIN, BuiltinData, Dataset, Plot, Points
from playground.data.features import encode, possible_features
from playground.data.tasks import MULTICLASS
from playground.errors import InputError
from playground.nn.compiled.kernels import Rows

DATASETS = logic.DATASETS | points.DATASETS | typed.DATASETS
"""Those that a formula makes. The pictures are apart from them."""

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


def _needs_file(_: Recipe) -> Plot:
    raise InputError("An address holds no rows. Open the table again, with Your own data.")


DATA_CHOICES = (
    DATASETS
    | pictures.DATASETS
    | {
        FILE: Builtin(
            "Your data",
            "A table of your own.",
            "",
            Points,
            MULTICLASS,
            _needs_file,
            (),
            _FILE_PRESET,
        )
    }
)
"""Every value of the `data` setting."""


@lru_cache(maxsize=32)
def load(name: str, recipe: Recipe, *, signed: bool = False) -> Dataset:
    """With `signed`, for a tanh output, yes and no are 1 and -1."""
    builtin = DATA_CHOICES[name]
    if isinstance(made := builtin.make(recipe), Dataset):
        return made
    kind = cast(type[BuiltinData], builtin.kind)
    plot, task = kind.posed(made, builtin.task, signed=signed)
    features: tuple[str, ...] = ()
    if "features" in builtin.options:
        possible = possible_features(len(plot.names))
        features = tuple(each for each in possible if each in recipe.features) or ("x",)
    inputs = encode(plot.raw, features)
    train, test = (
        Rows(inputs[plot.roles == role], plot.targets[plot.roles == role]) for role in (TRAIN, TEST)
    )
    held_out = test if len(test.inputs) else None
    return kind(train, task, held_out, features, all_rows=plot)
