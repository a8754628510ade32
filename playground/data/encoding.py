"""An encoding: what a network's inputs and outputs stand for in the columns of a table."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    model_validator,
)

from playground.data.pictures.format import PictureFormat
from playground.data.scaling import Affine, Scaling
from playground.data.tables.choices import Choices, DecimalMark
from playground.data.tasks import BINARY, MULTICLASS, REGRESSION, StoredTask, Task

DateForm = Literal["year-first", "day-first", "month-first", "time"]
Cycle = Literal["year", "week", "day"]

CYCLE_DAYS: dict[Cycle, float] = {"year": 365.2425, "week": 7, "day": 1}
LONGEST_TEXT = 200
MOST_CHECKSUMS = 2000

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
    measured_in: _Text = ""
    """The unit that may follow a number in a cell, such as `kg`."""
    dates: DateForm | None = None
    """If the cells are dates, how they were written. Their values are days since 1970."""
    cycles: Annotated[tuple[Cycle, ...], Field(max_length=3)] = ()
    """Each adds two units: the sine and the cosine of a date's place in that cycle."""

    @property
    def units(self) -> list[str]:
        waves = [f"{self.name}: {cycle} {wave}" for cycle in self.cycles for wave in ("sin", "cos")]
        return [self.name, *waves]


class Categories(_Column):
    """One unit for each category. A gap, or a category that training never met, lights none."""

    values: Annotated[tuple[_Text, ...], Field(min_length=1)]
    are_numbers: bool = False
    originals: tuple[StrictBool | StrictInt | StrictFloat | _Text, ...] = ()
    """Each value as a data frame gave it, so that answers come back in the same type."""
    one_hot: tuple[_Text, ...] = ()
    """The columns that it is spread over, if the table has one of 0 and 1 for each value."""

    @classmethod
    def of(cls, name: str, labels: Sequence[Any]) -> Self:
        """For labels that a program has given, which come back in the same type."""
        own = [it if isinstance(it, int | float) else str(it)[:LONGEST_TEXT] for it in labels]
        values = tuple(str(it).removesuffix(".0") if type(it) is float else str(it) for it in own)
        are_numbers = all(type(each) in (int, float) for each in own)
        return cls(name=name, values=values, are_numbers=are_numbers, originals=tuple(own))

    @property
    def units(self) -> list[str]:
        return [f"{self.name}: {value}" for value in self.values]

    def labels(self) -> NDArray[Any]:
        """As a data frame had them; or as numbers, if a file has them so."""
        if self.originals:
            is_uniform = len(set(map(type, self.originals))) == 1
            return np.array(self.originals, None if is_uniform else object)
        if not self.are_numbers:
            return np.array(self.values)
        numbers = np.array(self.values, float)
        return numbers.astype(np.int64) if all(map(float.is_integer, numbers)) else numbers


Column = Numbers | Categories


class HeldOut(_Frozen):
    """How to know the test rows again, without holding them. `tables/split.py` explains it."""

    rows: Annotated[str, Field(max_length=64)] = ""
    """The digest of the rows, in their order, from which the split can simply be made again."""
    people: _Text = ""
    """The column, if any, whose rows with one value were kept on one side."""
    is_by_place: bool = False
    """The split is that of format 1, which went by each row's place alone."""
    test_loss: float | None = None
    """For such a split, the loss that the saved weights had on the test rows."""
    modulus: Annotated[int, Field(ge=1, lt=2**53)] = 1
    checksums: Annotated[
        tuple[Annotated[int, Field(ge=0, lt=2**53)], ...], Field(max_length=MOST_CHECKSUMS)
    ] = ()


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
    separator: _Text = ""
    code_page: _Text | None = None
    """The file's encoding, which a later file that is not Unicode probably shares."""
    held_out: HeldOut = HeldOut()
    suggested: Annotated[
        dict[_Text, int | float | _Text | tuple[int, ...]], Field(max_length=20)
    ] = {}
    """The settings that were chosen to suit the training rows."""


class Encoding(_Frozen):
    inputs: Annotated[tuple[Column, ...], Field(min_length=1)]
    targets: Annotated[tuple[Column, ...], Field(min_length=1)]
    task: StoredTask
    origin: Origin | None = None
    """None for a network that was given arrays."""
    is_of_arrays: bool = False
    """Its scales are only a help to training: weights and losses are given in raw units."""
    is_named: bool = False
    """Its arrays came as a data frame or a file, so their names are not made up."""
    is_imported: bool = False
    """Its network came from another library or an estimator, and keeps that one's scaling."""
    picture: PictureFormat | None = None
    """If the inputs are pixels, row by row."""

    @classmethod
    def plain(cls, names: Sequence[str], outputs: int, task: Task) -> Self:
        """For arrays, which go in and come out as they are."""
        targets: list[Column] = [Numbers(name=f"y{at + 1}") for at in range(outputs)]
        if task is MULTICLASS or (task is BINARY and outputs == 1):
            labels = tuple(map(str, range(max(2, outputs))))
            targets = [Categories(name="y", values=labels, are_numbers=True)]
        elif outputs == 1:
            targets = [Numbers(name="y")]
        inputs = tuple(Numbers(name=name) for name in names)
        return cls(inputs=inputs, targets=tuple(targets), task=task, is_of_arrays=True)

    @model_validator(mode="after")
    def _suits_its_task(self) -> Self:
        labelled = [each for each in self.targets if isinstance(each, Categories)]
        counts = {BINARY: (2,), REGRESSION: (), MULTICLASS: range(2, 10**6)}[self.task]
        fits = all(
            len(each.values) in counts and len(each.originals) in (0, len(each.values))
            for each in labelled
        )
        is_single = len(labelled) == len(self.targets) == 1
        if not (fits and len(labelled) in (0, len(self.targets))) or (
            self.task is MULTICLASS and not is_single
        ):
            raise ValueError("The targets do not suit the task.")
        pixels = [each for each in self.inputs if isinstance(each, Numbers) and not each.cycles]
        if self.picture and not (
            is_single and len(pixels) == len(self.inputs) == self.picture.side**2
        ):
            raise ValueError("The columns are not a picture and its class.")
        return self

    @cached_property
    def input_names(self) -> list[str]:
        return [name for column in self.inputs for name in column.units]

    @property
    def has_own_axes(self) -> bool:
        """Whether a picture can show the inputs as they are."""
        return len(self.inputs) <= 2 and all(
            isinstance(each, Numbers) and not each.dates for each in self.inputs
        )

    @property
    def classes(self) -> tuple[str, ...]:
        """Of the one target. Several targets have none in common."""
        [first, *others] = self.targets
        return first.values if isinstance(first, Categories) and not others else ()

    @property
    def has_labels(self) -> bool:
        """Whether its classes have names of their own, and are not simply counted from 0."""
        return bool(self.origin or self.picture or getattr(self.targets[0], "originals", ()))

    @property
    def gives_scores(self) -> bool:
        """Whether its plain outputs may be scores for classes (logits), and not quantities."""
        return self.is_imported and self.task is REGRESSION and self.scaling.targets.is_plain

    def fits(self, other: Encoding) -> bool:
        """Whether one network can serve both. Arrays may have been given names meanwhile."""
        if not (self.is_of_arrays and other.is_of_arrays):
            return (self.inputs, self.targets) == (other.inputs, other.targets)
        has_its_outputs = len(self.output_names) == len(other.output_names)
        return has_its_outputs and np.array_equal(self.scaling.inputs, other.scaling.inputs)

    def for_task(self, task: Task) -> Self:
        """For arrays: the same outputs, with another meaning."""
        targets = self.plain(["x"], len(self.output_names), task).targets
        return self.changed(targets=targets, task=task)

    @property
    def target_name(self) -> str:
        if self.targets is self.inputs:
            return "each picture"
        return ", ".join(each.name for each in self.targets)

    @property
    def output_names(self) -> list[str]:
        """Of two classes, the one output is the chance of the second."""
        if self.task is MULTICLASS:
            return list(self.classes)
        return [column.units[-1] for column in self.targets]

    def labels(self, winners: NDArray[np.int64]) -> NDArray[Any]:
        """The classes with these numbers, in each target's own type."""
        own = [each.labels() for each in self.targets if isinstance(each, Categories)]
        if len(own) < 2:
            return own[0][winners] if own else winners
        columns = [labels[numbers] for labels, numbers in zip(own, winners.T, strict=True)]
        is_uniform = len({each.dtype.kind for each in own}) == 1
        return np.array(columns, None if is_uniform else object).T

    def quantities(self, outputs: NDArray[Any]) -> NDArray[np.float64]:
        """The outputs in the targets' own units."""
        return self.scaling.targets.undo(outputs)

    @cached_property
    def scaling(self) -> Scaling:
        """For columns that are all numbers, as those of arrays are. Classes stay as they are."""
        targets = [each for each in self.targets if isinstance(each, Numbers)]
        inputs = [each for each in self.inputs if isinstance(each, Numbers)]
        return Scaling(*(_affine(columns) for columns in (inputs, targets)))

    def with_scaling(self, scaling: Scaling) -> Self:
        def scaled(columns: tuple[Column, ...], affine: Affine) -> tuple[Column, ...]:
            pairs = np.broadcast_to(np.array(affine).T, (len(columns), 2)).tolist()
            return tuple(
                each.model_copy(update={"centre": centre, "scale": scale})
                if isinstance(each, Numbers)
                else each
                for each, (centre, scale) in zip(columns, pairs, strict=True)
            )

        inputs, targets = scaled(self.inputs, scaling.inputs), scaled(self.targets, scaling.targets)
        return self.changed(inputs=inputs, targets=targets)

    def with_names(self, names: Sequence[str]) -> Self:
        pairs = zip(self.inputs, names, strict=True)
        inputs = tuple(each.model_copy(update={"name": name}) for each, name in pairs)
        return self.changed(inputs=inputs, is_named=True)

    def changed(self, **fields: Any) -> Self:
        """Unlike `model_copy`, this leaves behind what was cached."""
        return self.model_construct(
            **{name: getattr(self, name) for name in type(self).model_fields} | fields
        )

    def class_names(self, output: str) -> tuple[str, ...]:
        return ("-1", "1") if self.task is BINARY and output == "tanh" else self.classes

    @cached_property
    def spans(self) -> list[slice]:
        """Each input column's units."""
        spans, start = [], 0
        for column in self.inputs:
            spans.append(slice(start, start := start + len(column.units)))
        return spans


def tidy_name(name: str) -> str:
    return " ".join(name.split())[:LONGEST_TEXT]


def date_text(column: Numbers) -> str:
    """A typical value of a column of dates or times."""
    seconds = np.datetime64(int(np.clip(column.centre, -3e5, 2e6) * 86400), "s")
    return str(seconds)[11:16] if column.dates == "time" else str(seconds)[:10]


def _affine(columns: list[Numbers]) -> Affine:
    return Affine(*np.array([(each.centre, each.scale) for each in columns] or [(0.0, 1.0)]).T)
