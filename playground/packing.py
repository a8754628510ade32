"""Packets: JSON values and NumPy arrays in one run of bytes that describes itself.

A packet is a little-endian uint32, a JSON header of that many bytes, then each array's bytes.
The header is `{"values": {...}, "arrays": {name: [type, length]}}`. The header and the arrays
are padded to multiples of four bytes, so that a browser can view them without copying.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field
from pydantic_core import to_json

_Type = Literal["i1", "u1", "u2", "u4", "f4"]
_TYPE_NAMES = {np.dtype(name): name for name in get_args(_Type)}


class _Header(BaseModel):
    values: dict[str, Any]
    arrays: dict[str, tuple[_Type, Annotated[int, Field(ge=0, lt=2**31)]]]


def pack(fields: Mapping[str, Any]) -> bytes:
    """Arrays are flattened; everything else goes as JSON."""
    values, arrays, bodies = {}, {}, list[bytes]()
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            arrays[name] = _TYPE_NAMES[value.dtype], value.size
            bodies += value.tobytes(), bytes(-value.nbytes % 4)
        else:
            values[name] = value
    text = to_json({"values": values, "arrays": arrays}, inf_nan_mode="null")
    text += b" " * (-len(text) % 4)
    return b"".join([len(text).to_bytes(4, "little"), text, *bodies])


def unpack(data: bytes, start: int = 0) -> tuple[dict[str, Any], int]:
    """The packet at `start`, and where it ends. Raises ValueError if it is malformed."""
    end = start + 4 + int.from_bytes(data[start : start + 4], "little")
    header = _Header.model_validate_json(data[start + 4 : end])
    fields = header.values
    for name, (kind, length) in header.arrays.items():
        array: NDArray[Any] = np.frombuffer(data, f"<{kind}", length, end)
        fields[name] = array
        end += array.nbytes + -array.nbytes % 4
    return fields, end
