"""What is known about a built-in data set before it is made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from playground.data.dataset import BuiltinData, Dataset, Plot
from playground.data.tasks import Task


class Recipe(NamedTuple):
    """The values of the settings from which built-in data is made."""

    bits: int
    table: str
    points: str
    rows: str
    doodles: str
    fuzzy: bool
    features: tuple[str, ...]
    noise: float
    samples: int
    split: int
    data_seed: int


@dataclass(frozen=True)
class Builtin:
    label: str
    help: str
    group: str
    kind: type[BuiltinData] | None
    """What is made of the plot that `make` gives. Pictures have none, and come ready-made."""
    task: Task
    make: Callable[[Recipe], Plot | Dataset]
    options: tuple[str, ...]
    """The fields of a recipe that it uses."""
    preset: Mapping[str, Any]
    """Settings that learn it. An address gets these for any that it leaves out.

    A key such as `adam_rate` overrules that optimiser's usual learning rate.
    """

    @property
    def subject(self) -> str:
        """Its name within a sentence, as in "Learned XOR" or "Learned the spiral"."""
        if self.label[:2].isupper():
            return self.label
        name = self.label[0].lower() + self.label[1:]
        return (
            name
            if name.startswith(("your", "parity", "copy", "handwriting", "clothes"))
            else f"the {name}"
        )
