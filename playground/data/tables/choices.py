"""What a person can decide about a file, and how large it may be."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from playground.errors import InputError, first_problem, refusal

DecimalMark = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]
Role = Literal["numbers", "categories", "ignored"]

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}

type Progress = Callable[[float], None]
"""Is told the share of a long read that is done. It may raise, to end the read."""

_Name = Annotated[str, Field(max_length=250)]


class SheetError(InputError):
    """One sheet will not do, but the workbook has others."""

    def __init__(self, message: str = "", sheets: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.sheets = list(sheets)


class Choices(BaseModel):
    """What is left at None is worked out from the file. A column is a name, or a number from 1."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    sheet: _Name | int | None = None
    encoding: _Name | None = None
    separator: Literal["comma", "semicolon", "tab", "bar", "spaces"] | None = None
    decimal: DecimalMark | None = None
    header: bool | None = None
    missing: Annotated[tuple[float, ...], Field(max_length=10)] | None = None
    """Numbers that stand for a gap."""
    dates: DateOrder | None = None
    target: _Name | int | Annotated[tuple[_Name | int, ...], Field(max_length=100)] | None = None
    task: Literal["classification", "regression"] | None = None
    pictures: bool | None = None
    """Whether the inputs are the pixels of a square picture."""
    roles: Annotated[dict[_Name | int, Role], Field(max_length=5000)] = {}
    split: Annotated[int, Field(ge=1, le=100)] = 75
    """The percentage of the rows that are for training."""
    split_seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            name, value, allowed, _ = first_problem(error)
        allowed = "a column's name or number, or a list of them" if name == "target" else allowed
        raise refusal(name, value, allowed)

    @property
    def targets(self) -> tuple[str | int, ...]:
        if self.target is None:
            return ()
        return self.target if isinstance(self.target, tuple) else (self.target,)

    @property
    def reading(self) -> dict[str, object]:
        """The choices that decide what the cells are, as opposed to what is done with them."""
        return self.model_dump(include={"sheet", "encoding", "separator", "decimal", "header"})


def _ignore(_part: str, _size: int) -> None:
    pass


@dataclass(frozen=True)
class TableLimits:
    megabytes: float = 200
    rows: int = 1_000_000
    columns: int = 5000
    inputs: int = 1024
    classes: int = 100
    reserve: Callable[[str, int], None] = _ignore
    """Is told the bytes that a part of the work is about to need. It may raise, to refuse them."""

    @property
    def cells(self) -> int:
        """Rows times encoded inputs."""
        return int(250_000 * self.megabytes)

    @property
    def file_cells(self) -> int:
        """With room for the target, and for columns that are left out."""
        return self.cells * 6 // 5

    @property
    def unpacked_bytes(self) -> int:
        return int(2.5e6 * self.megabytes)

    @property
    def pictures(self) -> int:
        return self.cells // self.inputs

    @property
    def decoded_pixels(self) -> int:
        """In all of a folder's images. The time that reading them takes goes by this."""
        return int(10e6 * self.megabytes)

    def check_size(self, size: int) -> None:
        if size > self.megabytes * 1e6:
            raise InputError(
                f"The file is {size / 1e6:,.1f} MB; the limit is {self.megabytes:g} MB."
            )

    def check_shape(self, rows: int, columns: int) -> None:
        if columns > self.columns:
            raise past_limit("columns", self.columns)
        if rows > self.rows:
            raise past_limit("rows", self.rows)
        if rows * columns > self.file_cells:
            raise past_limit("cells", self.file_cells)

    def check_answers(self, size: int) -> None:
        if size > 2e6 * self.megabytes:
            raise InputError(
                f"The answers pass {2 * self.megabytes:g} MB. Give fewer rows at a time."
            )


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def past_limit(what: str, limit: int, advice: str = "") -> InputError:
    return InputError(f"The table has more than {limit:,} {what}, which is the limit.{advice}")
