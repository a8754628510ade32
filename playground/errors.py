"""The errors that people see. Their messages are complete sentences."""

import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A setting, address, command or array that cannot be used. Nothing was changed."""


class DivergedError(ArithmeticError):
    """Training overflowed. The network keeps its last finite weights."""


class LearningWarning(UserWarning):
    """Training ended no better than giving one constant answer. The message names the cause."""


def refusal(name: str, value: object, allowed: str) -> InputError:
    return InputError(f"{name} cannot be {reprlib.repr(value)}: it must be {allowed}.")


def check_index(name: str, index: int, count: int) -> None:
    if not 0 <= index < count:
        allowed = f"from 0 to {count - 1}" if count else "none, for there are none"
        raise refusal(name, index, allowed)


class Problem(NamedTuple):
    """What pydantic found wrong with one field, in the parts that `refusal` takes."""

    field: str
    value: object
    allowed: str
    kind: str


def first_problem(error: ValidationError, depth: int = 0) -> Problem:
    """`depth` is 1 for a tagged union, where the tag comes before the field's name."""
    found = error.errors()[0]
    allowed = found["msg"].removeprefix("Input should be ")
    allowed = allowed.replace("String should", "text, and").replace("List should", "a list, and")
    return Problem(f"{found['loc'][depth]!s:.40}", found["input"], allowed, found["type"])


def _series(items: Sequence[str], conjunction: str) -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def either(*choices: str) -> str:
    return _series(choices, "or")


def all_of(*items: str) -> str:
    return _series(items, "and")


def listed(items: Sequence[str], most: int) -> str:
    more = len(items) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")
