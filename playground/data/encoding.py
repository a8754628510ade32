"""An encoding: what a network's inputs and outputs stand for in the columns of a table."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from playground.data.tables.choices import Choices, DecimalMark

Task = Literal["flags", "classes", "values"]
"""Each output is a yes or no; or the greatest output is the answer; or outputs are quantities."""

LONGEST_TEXT = 200

_Text = Annotated[str, Field(max_length=LONGEST_TEXT + 20)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _Column(_Frozen):
    name: _Text
    markers: tuple[float, ...] = ()
    """Numbers that stand for a gap, such as -999."""


class Numbers(_Column):
    """One unit: (value - centre) / scale. A gap counts as the centre."""

    centre: float = 0
    scale: Annotated[float, Field(gt=0)] = 1

    @property
    def units(self) -> list[str]:
        return [self.name]


class Categories(_Column):
    """One unit for each category. A gap, or a category that training never met, lights none."""

    values: Annotated[tuple[_Text, ...], Field(min_length=1)]
    are_numbers: bool = False

    @property
    def units(self) -> list[str]:
        return [f"{self.name}: {value}" for value in self.values]


Column = Numbers | Categories


class Origin(_Frozen):
    """The file that an encoding was fitted to, and how to get the same rows from it again."""

    name: _Text
    digest: Annotated[str, Field(max_length=64)]
    choices: Choices
    decimal: DecimalMark
    columns: tuple[_Text, ...]
    """All of the file's, in order."""
    rows: Annotated[int, Field(ge=0)]
    ignored: dict[_Text, _Text]
    """The reason for each column that was left out."""


class Encoding(_Frozen):
    inputs: Annotated[tuple[Column, ...], Field(min_length=1)]
    targets: Annotated[tuple[Column, ...], Field(min_length=1)]
    task: Task
    origin: Origin | None = None
    """None for a network that was given arrays."""

    @classmethod
    def plain(cls, names: Sequence[str], outputs: int, task: Task) -> Self:
        """For arrays, which go in and come out as they are."""
        targets: list[Column] = [Numbers(name=f"y{at + 1}") for at in range(outputs)]
        if task == "classes" or (task == "flags" and outputs == 1):
            labels = tuple(map(str, range(max(2, outputs))))
            targets = [Categories(name="y", values=labels, are_numbers=True)]
        elif outputs == 1:
            targets = [Numbers(name="y")]
        inputs = tuple(Numbers(name=name) for name in names)
        return cls(inputs=inputs, targets=tuple(targets), task=task)

    @model_validator(mode="after")
    def _suits_its_task(self) -> Self:
        has_labels = any(isinstance(each, Categories) for each in self.targets)
        counts = {"flags": (0, 2), "values": (0,), "classes": range(2, 10**6)}[self.task]
        if (has_labels and len(self.targets) > 1) or len(self.classes) not in counts:
            raise ValueError("The targets do not suit the task.")
        return self

    @cached_property
    def input_names(self) -> list[str]:
        return [name for column in self.inputs for name in column.units]

    @property
    def has_own_axes(self) -> bool:
        """Whether a picture can show the inputs as they are."""
        return len(self.inputs) <= 2 and all(isinstance(each, Numbers) for each in self.inputs)

    @property
    def outputs_that_suit(self) -> tuple[str, ...]:
        """A table's classes are 0 and 1, and its values have no bounds."""
        return ("linear",) if self.task == "values" else ("sigmoid", "softmax")

    @property
    def classes(self) -> tuple[str, ...]:
        return self.targets[0].values if isinstance(self.targets[0], Categories) else ()

    @property
    def output_names(self) -> list[str]:
        """Of two classes, the one output is the chance of the second."""
        if self.task == "classes":
            return list(self.classes)
        return [column.units[-1] for column in self.targets]

    def labels(self) -> NDArray[Any]:
        """The classes, as numbers if the table has them so."""
        if not getattr(self.targets[0], "are_numbers", False):
            return np.array(self.classes)
        numbers = np.array(self.classes, float)
        return numbers.astype(np.int64) if all(map(float.is_integer, numbers)) else numbers

    def quantities(self, outputs: NDArray[Any]) -> NDArray[np.float64]:
        """The outputs in the targets' own units."""
        numbers = [each for each in self.targets if isinstance(each, Numbers)]
        scales, centres = np.array([(each.scale, each.centre) for each in numbers] or [(1, 0)]).T
        return np.asarray(outputs * scales + centres, np.float64)

    def class_names(self, output: str) -> tuple[str, ...]:
        return ("-1", "1") if self.task == "flags" and output == "tanh" else self.classes

    @cached_property
    def spans(self) -> list[slice]:
        """Each input column's units."""
        spans, start = [], 0
        for column in self.inputs:
            spans.append(slice(start, start := start + len(column.units)))
        return spans


def winners(task: Task, outputs: NDArray[Any], output: str = "sigmoid") -> NDArray[np.int64]:
    """Each row's class, from 0; or, for several independent outputs, each one's 0 or 1."""
    if task == "classes":
        return np.asarray(outputs.argmax(axis=1), np.int64)
    sides = (outputs > (0 if output == "tanh" else 0.5)).astype(np.int64)
    return sides[:, 0] if outputs.shape[1] == 1 else sides
