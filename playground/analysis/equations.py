"""Equations that a calculator can check, and each activation written out for one."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Equation(NamedTuple):
    """It reads: name = rule = numbers = value. In `numbers`, * and - stand for the usual signs."""

    name: str
    rule: str
    """In words."""
    numbers: str
    """The same with today's numbers, or empty if there is nothing to work out."""
    value: float


class ByHand(NamedTuple):
    """An activation's output and its derivative, from the sum {z} and the output {a}."""

    output: str
    derivative: str


_SIGMOID = "1 ÷ (1 + e^(-{z}))"
_NORMAL = "(1 + erf({z} ÷ √(2))) ÷ 2"
_BY_HAND: dict[str, tuple[ByHand, ...]] = {
    "tanh": (ByHand("tanh({z})", "1 - {a}²"),),
    "sigmoid": (ByHand(_SIGMOID, "{a} * (1 - {a})"),),
    "linear": (ByHand("{z}", "1"),),
    "swish": (ByHand("{z} ÷ (1 + e^(-{z}))", "{a} + (1 - {a}) ÷ (1 + e^(-{z}))"),),
    "gelu": (ByHand(f"{{z}} * {_NORMAL}", f"{_NORMAL} + {{z}} * e^(-{{z}}² ÷ 2) ÷ √(2 * π)"),),
    "softplus": (ByHand("ln(1 + e^{z})", _SIGMOID),),
    "sine": (ByHand("sin({z} radians)", "cos({z} radians)"),),
    # These have one form for a sum above 0, and another for the rest.
    "relu": (ByHand("{z}", "1"), ByHand("0", "0")),
    "leaky-relu": (ByHand("{z}", "1"), ByHand("0.01 * {z}", "0.01")),
    "elu": (ByHand("{z}", "1"), ByHand("e^{z} - 1", "e^{z}")),
    "step": (ByHand("1", "1"), ByHand("0", "1")),
}


def by_hand(activation: str, total: float) -> tuple[ByHand, str]:
    """The form that applies to this sum and, if there are two, the words that say why."""
    forms = _BY_HAND[activation]
    if len(forms) == 1:
        return forms[0], ""
    if total > 0:
        return forms[0], ", as the sum is above 0"
    return forms[1], ", as the sum is not above 0"


def number(value: float) -> str:
    """Six figures, which is about all that the kernels' numbers hold."""
    text = f"{float(value) + 0.0:.6g}"  # Adding 0 turns a negative zero into a plain one.
    digits, _, power = text.partition("e")
    return f"{digits}e{int(power)}" if power else text


def operand(value: float) -> str:
    """A number within a calculation, where a negative one needs brackets."""
    text = number(value)
    return f"({text})" if "-" in text else text


def products(pairs: Iterable[tuple[float, float]]) -> str:
    return " + ".join(f"{operand(left)} * {operand(right)}" for left, right in pairs)


def typeset(text: str) -> str:
    """With real signs in place of * and a dash. A hyphen within a word stays."""
    signs = re.sub(
        r"(?<![a-z]{2})-", "\N{MINUS SIGN}", text.replace("*", "\N{MULTIPLICATION SIGN}")
    )
    return re.sub(r"\(\((\N{MINUS SIGN}[\d.e\N{MINUS SIGN}]+)\)\)", r"(\1)", signs)
