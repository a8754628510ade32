"""What is known about a built-in data set before it is made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from playground.data.dataset import Recipe, Source
from playground.data.encoding import Task


@dataclass(frozen=True)
class Builtin:
    label: str
    help: str
    group: str
    task: Task
    make: Callable[[Recipe], Source]
    options: tuple[str, ...]
    """The fields of a recipe that it heeds."""
    preset: Mapping[str, Any]
    """Settings that learn it: what an address means by those that it leaves out.

    A key such as `adam_rate` overrules that optimiser's usual learning rate.
    """

    @property
    def subject(self) -> str:
        """Its name within a sentence, as in "Learned XOR" or "Learned the spiral"."""
        if self.label[:2].isupper():
            return self.label
        name = self.label[0].lower() + self.label[1:]
        return name if name.startswith(("your", "parity", "copy")) else f"the {name}"
