"""In a browser this takes the place of `compiler.py`. It calls what `webassembly.py` has built."""

import ctypes
import json
from collections.abc import Callable
from pathlib import Path
from struct import Struct
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

_FOLDER = Path(__file__).parent
# NumPy's C interface fixes where an array keeps its data's address. `array.ctypes` is much slower.
_word_at, _DATA_POINTER = ctypes.c_size_t.from_address, object.__basicsize__


def _flatten(values: tuple[Any, ...], numbers: list[Any], arrays: list[NDArray[Any]]) -> None:
    """As Numba passes arguments: a tuple as its members, and an array as a row of numbers."""
    for value in values:
        if isinstance(value, np.ndarray):
            arrays.append(value)
            address = _word_at(id(value) + _DATA_POINTER).value
            numbers += 0, 0, value.size, value.itemsize, address, *value.shape, *value.strides
        elif isinstance(value, tuple):
            _flatten(value, numbers, arrays)
        else:
            numbers.append(value)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """It is already part of the kernels that call it."""
    return function


called = inlined


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    name = function.__name__
    compiled = ctypes.CDLL(str(_FOLDER / "kernels.wasm"))[name]
    described = json.loads((_FOLDER / "kernels.json").read_bytes())[name]
    layout = Struct(described["record"])
    record = ctypes.create_string_buffer(layout.size)

    def call(*arguments: Any) -> Any:
        numbers, arrays = [0, 0], list[NDArray[Any]]()
        _flatten(arguments, numbers, arrays)
        # Numba would compile again for other arrays, but this would misread them.
        if [each.flags.c_contiguous and each.itemsize for each in arrays] != described[
            "item_sizes"
        ]:
            raise TypeError(f"The {name} kernel was compiled for other kinds of array.")
        layout.pack_into(record, 0, *numbers)
        if compiled(record):
            raise RuntimeError(f"The {name} kernel failed.")
        return layout.unpack_from(record)[0]

    return cast(Function, call)


def for_same_types[Function: Callable[..., Any]](used: Function) -> Function:
    return used
