"""How large a Parquet file is unpacked. Its footer says so, but Polars does not pass that on.

The footer is one structure in Thrift's compact protocol.
"""

import io
from collections.abc import Collection
from typing import Any

from playground.errors import InputError

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_ROW_GROUPS, _COLUMNS, _DETAILS, _PATH, _UNPACKED_SIZE = 4, 1, 3, 3, 6


def _unsigned(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        (byte,) = stream.read(1)
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number


def _value(stream: io.BytesIO, kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        return _unsigned(stream) // 2  # The last bit is the sign, and sizes have none.
    if kind in (_LIST, _SET):
        count, kind = divmod(stream.read(1)[0], 16)
        count = _unsigned(stream) if count == 15 else count
        return [_value(stream, max(kind, _BYTE)) for _ in range(count)]
    if kind == _STRUCT:
        fields, number = {}, 0
        while head := stream.read(1)[0]:
            step, kind = divmod(head, 16)
            number = number + step if step else _value(stream, _I16)
            fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(stream, kind)
        return fields
    if kind == _BYTE:
        return stream.read(1)[0]
    return stream.read(_unsigned(stream) if kind == _BINARY else {_DOUBLE: 8}[kind])


def unpacked_size(data: bytes, unread: Collection[str] = ()) -> int:
    """Of all but the `unread` columns."""
    length = int.from_bytes(data[-8:-4], "little")
    try:
        groups = _value(io.BytesIO(data[-8 - length : -8]), _STRUCT)[_ROW_GROUPS]
        chunks = [each[_DETAILS] for group in groups for each in group[_COLUMNS]]
        return sum(int(it[_UNPACKED_SIZE]) for it in chunks if it[_PATH][0].decode() not in unread)
    except AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError:
        raise InputError("The Parquet file is damaged: its footer cannot be read.") from None
