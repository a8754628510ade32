"""Truth tables."""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playground.data.builtin.editable import read_table
from playground.data.builtin.recipe import Builtin, Recipe
from playground.data.dataset import TEST, TRAIN, UNKNOWN, Plot, Segments, TruthTable
from playground.data.tasks import BINARY, MULTICLASS, Task

DATASETS: dict[str, Builtin] = {}

_HARD: dict[str, Any] = {
    "hidden": (32, 16),
    "activation": "relu",
    "optimizer": "adam",
    "batch_size": "full",
}


class _Rows(NamedTuple):
    inputs: NDArray[Any]
    targets: ArrayLike
    roles: ArrayLike = TRAIN
    output_names: tuple[str, ...] = ("output",)


Maker = Callable[[Recipe], _Rows]


def _table(
    name: str,
    label: str,
    help: str,
    *options: str,
    task: Task = BINARY,
    kind: type[TruthTable] = TruthTable,
    **preset: Any,
) -> Callable[[Maker], Maker]:
    def register(maker: Maker) -> Maker:
        def make(recipe: Recipe) -> Plot:
            table = maker(recipe)
            inputs = table.inputs.astype(np.float32)
            targets = np.asarray(table.targets, np.float32).reshape(len(inputs), -1)
            levels = np.array([0.1, 0.9] if recipe.fuzzy else [0, 1], np.float32)
            return Plot(
                levels[inputs.astype(int)],
                # A softmax's targets must add up to 1, so those stay sharp.
                levels[targets.astype(int)] if task is BINARY else targets,
                np.full(len(inputs), table.roles, np.uint8),
                tuple("ABCDEFG"[: inputs.shape[1]]),
                table.output_names,
                view=(-0.25, 1.25),
                ticks=(0.1, 0.9) if recipe.fuzzy else (0, 1),
            )

        DATASETS[name] = Builtin(
            label, help, "Logic", kind, task, make, (*options, "fuzzy"), preset
        )
        return maker

    return register


def _all_rows(bits: int) -> NDArray[np.int64]:
    return np.array(list(product([0, 1], repeat=bits)))


def _gate(name: str, when: str, targets: list[int], **preset: Any) -> None:
    register = _table(name, name.upper(), f"Answer 1 when {when}, and 0 otherwise.", **preset)
    register(lambda _: _Rows(_all_rows(2), targets))


_gate("xor", "exactly one input is 1", [0, 1, 1, 0])
_gate("and", "both inputs are 1", [0, 0, 0, 1], hidden=(), learning_rate=1)
_gate("or", "either input is 1", [0, 1, 1, 1], hidden=(), learning_rate=1)
_gate("nand", "either input is 0", [1, 1, 1, 0], hidden=(), learning_rate=1)
_gate("xnor", "the inputs are the same", [1, 0, 0, 1])


@_table(
    "parity",
    "Parity",
    "Answer 1 when an odd number of the inputs are 1.",
    "bits",
    **_HARD,
)
def _parity(recipe: Recipe) -> _Rows:
    inputs = _all_rows(recipe.bits)
    return _Rows(inputs, inputs.sum(axis=1) % 2)


@_table(
    "copy",
    "Copy A",
    "Repeat the first input, after seeing only three rows.",
    hidden=(),
    learning_rate=1,
)
def _copy(_: Recipe) -> _Rows:
    inputs = _all_rows(3)
    is_taught = np.isin(np.arange(8), [0b011, 0b100, 0b110])
    return _Rows(inputs, inputs[:, 0], np.where(is_taught, TRAIN, TEST))


@_table("adder", "Half adder", "Add two bits, and give the carry and the sum.", hidden=(6,))
def _adder(_: Recipe) -> _Rows:
    return _Rows(_all_rows(2), [[0, 0], [0, 1], [0, 1], [1, 0]], output_names=("carry", "sum"))


@_table(
    "digits",
    "Digits",
    "Name the digit that seven segments show.",
    task=MULTICLASS,
    kind=Segments,
    hidden=(8,),
)
def _digits(_: Recipe) -> _Rows:
    # Segments run clockwise from the top, and G is the middle one.
    lit = "ABCDEF BC ABDEG ABCDG BCFG ACDFG ACDEFG ABC ABCDEFG ABCDFG"
    inputs = np.array([[segment in digit for segment in "ABCDEFG"] for digit in lit.split()])
    return _Rows(inputs, np.eye(10), output_names=tuple("0123456789"))


@_table(
    "table",
    "Your table",
    "Give each row its target, which you can click to change.",
    "table",
    **_HARD,
)
def _own_table(recipe: Recipe) -> _Rows:
    rows = read_table(recipe.table)
    outputs = len(rows[0])
    return _Rows(
        _all_rows(len(rows).bit_length() - 1),
        [[cell == "1" for cell in row] for row in rows],
        [UNKNOWN if "?" in row else TRAIN for row in rows],
        ("output",) if outputs == 1 else tuple("PQRSTU"[:outputs]),
    )
