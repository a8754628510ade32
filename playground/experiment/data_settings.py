"""The settings from which built-in data is made. `settings.py` adds the rest to these."""

from typing import Annotated

from pydantic import AfterValidator, Field

from playground.data.builtin import editable, typed
from playground.data.builtin.catalogue import DATA_CHOICES
from playground.data.features import FEATURES
from playground.data.pictures import drawings
from playground.errors import either
from playground.experiment.declaration import (
    AS_TYPED,
    SPLIT,
    Declared,
    Setting,
    number_menu,
    some_of,
)

MAX_SEED = 2**32 - 1
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
SEED_LIMITS = f"a whole number from 0 to {MAX_SEED}"


def next_seed(seed: int, step: int = 1) -> int:
    return (seed + step) % (MAX_SEED + 1)


def _table(text: str) -> str:
    return ",".join(editable.read_table(text))


def _points(text: str) -> str:
    editable.read_points(text)
    return text


class DataSettings(Declared):
    data: Annotated[
        str,
        Setting(
            "data",
            "Data",
            "What the network has to learn.",
            on_change="restart",
            offers={name: builtin.label for name, builtin in DATA_CHOICES.items()},
        ),
    ] = "xor"
    bits: Annotated[
        int,
        Setting(
            "bits", "Inputs", "How many bits go in.", "rows", number_menu(3, 4, 5, 6), place="data"
        ),
    ] = 3
    table: Annotated[
        str,
        AfterValidator(_table),
        Setting("table", "Table", "Each row's targets.", "rows", limits=editable.TABLE_FORM),
    ] = "0,1,1,?"
    points: Annotated[
        str,
        AfterValidator(_points),
        Setting("points", "Points", "What has been drawn.", "rows", limits=editable.POINTS_FORM),
    ] = ""
    rows: Annotated[
        str,
        AfterValidator(typed.tidy_rows),
        Setting("rows", "Rows", "Each row's inputs and targets.", "rows", limits=typed.ROWS_FORM),
    ] = typed.EXAMPLE
    doodles: Annotated[
        str,
        AfterValidator(drawings.tidy_doodles),
        Setting(
            "doodles",
            "Doodles",
            "The classes, and what has been drawn of each.",
            "rows",
            limits=drawings.FORM,
            explains=True,
        ),
    ] = "sun;house;fish"
    fuzzy: Annotated[
        bool,
        Setting(
            "fuzzy",
            "Values",
            "What stands for no and yes. A sigmoid can reach 0.1 and 0.9, but never 0 and 1.",
            "rows",
            {False: "0 and 1", True: "0.1 and 0.9"},
            place="data",
        ),
    ] = False
    features: Annotated[
        tuple[str, ...],
        Field(min_length=1),
        SPLIT,
        some_of(FEATURES),
        Setting(
            "features",
            "Inputs",
            "Switch what the network is told about each point.",
            "rows",
            {name: feature.label for name, feature in FEATURES.items()},
            limits=f"one or more of {either(*FEATURES)}",
        ),
    ] = ("x", "y")
    noise: Annotated[
        float,
        Field(ge=0, le=100),
        AS_TYPED,
        Setting(
            "noise",
            "Noise",
            "How far points stray from where their answer is true.",
            "rows",
            number_menu(0, 5, 10, 20, 35, 50),
            "a number from 0 to 100",
            "data",
        ),
    ] = 0
    samples: Annotated[
        int,
        Field(ge=10, le=2000),
        AS_TYPED,
        Setting(
            "samples",
            "Points",
            "How many points there are in all.",
            "rows",
            number_menu(20, 50, 100, 200, 500, 1200, 2000),
            "a whole number from 10 to 2,000",
            "data",
        ),
    ] = 500
    split: Annotated[
        int,
        Field(ge=1, le=100),
        Setting(
            "split",
            "For training",
            "The share of points that it learns from. The rest only test it.",
            "rows",
            number_menu(10, 30, 50, 70, 90, 100, template="{}%"),
            "a percentage from 1 to 100",
            "data",
        ),
    ] = 50
    data_seed: Annotated[
        Seed,
        Setting(
            "sample", "Sample", "The number that picks the points.", "rows", limits=SEED_LIMITS
        ),
    ] = 0

    @property
    def is_noisy(self) -> bool:
        return self.noise > 0 and "noise" in DATA_CHOICES[self.data].options
