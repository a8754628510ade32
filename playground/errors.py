"""The errors that people see. Their messages are complete sentences."""

import reprlib
from collections.abc import Sequence


class InputError(ValueError):
    """A setting, address, command or array that cannot be used. Nothing was changed."""


class DivergedError(ArithmeticError):
    """Training overflowed. The network keeps its last finite weights."""


class LearningWarning(UserWarning):
    """Training ended no better than giving one constant answer. The message names the cause."""


def refusal(name: str, value: object, allowed: str) -> InputError:
    return InputError(f"{name} cannot be {reprlib.repr(value)}: it must be {allowed}.")


def either(*choices: str) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def listed(items: Sequence[str], most: int) -> str:
    more = len(items) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")
