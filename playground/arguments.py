"""The types of `Network`'s arguments and attributes, and the checks on them."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, Literal, SupportsIndex, TypedDict

from numpy.typing import ArrayLike

from playground.data.arrays import read_like
from playground.data.tables.choices import Choices
from playground.engine.memory import Floats
from playground.errors import either, refusal


def whole(name: str, value: int, limits: tuple[int, int] | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise refusal(name, value, "a whole number") from None
    if limits and not limits[0] <= number <= limits[1]:
        raise refusal(name, number, "from {:,} to {:,}".format(*limits))
    return number


class Learning(TypedDict, total=False):
    learning_rate: float | None
    batch_size: int | Literal["full"] | None
    optimizer: Literal["sgd", "momentum", "rmsprop", "adam"] | None
    gradients: Literal["mean", "sum"] | None
    shuffle: bool | None
    l1: float | None
    l2: float | None
    dropout: float | None
    balance: float | None
    biases: bool | None
    loss: Literal["auto", "cross-entropy", "squared"] | None
    output: Literal["auto", "sigmoid", "softmax", "tanh", "linear"] | None


class Tuning(Learning, total=False):
    """What can change without losing the weights. None leaves a setting as it is."""

    activation: str | Sequence[str] | None


def given_settings(tuning: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := tuning.keys() - Tuning.__optional_keys__:
        raise refusal("A setting's name", min(unknown), either(*Tuning.__annotations__))
    return {name: value for name, value in tuning.items() if value is not None}


class Arrays(tuple[Floats, ...]):
    """One array for each layer. Assigning to one writes into it, since the engine holds it too."""

    def __setitem__(self, layer: SupportsIndex, values: ArrayLike) -> None:
        self[layer][:] = read_like(values, self[layer])


def table_choices(
    options: dict[str, Any], roles: Mapping[str, Sequence[str | int]], **more: Any
) -> Choices:
    """Takes the choices of how to read a table out of `options`. `roles` lists columns by role."""
    reading = {name: options.pop(name) for name in Choices.model_fields.keys() & options}
    by_column = {
        name: role
        for role, names in roles.items()
        for name in ([names] if isinstance(names, str | int) else names)
    }
    return Choices.checked({**more, "roles": by_column, **reading})
