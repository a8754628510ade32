"""Reading and writing people's files, with messages in place of the system's errors."""

import os
import secrets
from pathlib import Path
from typing import TypeAlias

from playground.data.tables.choices import TableLimits
from playground.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]


def read_file(path: FilePath, most: int | None = None) -> bytes:
    limits = TableLimits()
    try:
        with Path(path).expanduser().open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            limits.check_size(size)
            return file.read(most or size or int(limits.megabytes * 1e6) + 1)  # A pipe has no size.
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from None


def write_file(path: FilePath, data: bytes) -> None:
    """An earlier file stays whole unless the new one is."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}")
    try:
        if target.exists() and not target.is_file():  # Such as /dev/null, which must stay.
            target.write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror}.") from None
