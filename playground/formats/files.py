"""Reading and writing people's files, with messages in place of the system's errors.

Writing never replaces a person's own file. The playground knows its earlier output by a checksum
that it keeps in the user's state folder, so an exported script that has been edited is safe too.
"""

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs

from playground.data.tables.choices import TableLimits, digest_of
from playground.errors import InputError

type FilePath = str | os.PathLike[str]

_SIGNATURES = {"nnp": b"NNPG", "onnx": b"\x08\x09\x12\x0dnn-playground"}
"""Nobody edits these by hand, so their first bytes show that they are ours on any computer."""
_FOREIGN = (
    ".xlsx",
    ".xls",
    ".parquet",
    ".arff",
    ".gz",
    ".pdf",
    ".jpg",
    ".jpeg",
    ".json",
    ".pt",
    ".pth",
    ".h5",
    ".pkl",
)


def read_file(path: FilePath, most: int | None = None) -> bytes:
    limits = TableLimits()
    try:
        with Path(path).expanduser().open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            limits.check_size(size)
            return file.read(most or size or int(limits.megabytes * 1e6) + 1)  # A pipe has no size.
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from None


def file_or_folder(path: FilePath) -> bytes | Path:
    """A file's bytes. A folder is left where it is, since its images are read one at a time."""
    return place if (place := Path(path).expanduser()).is_dir() else read_file(path)


def name_of(path: FilePath) -> str:
    return Path(os.path.abspath(path)).name  # noqa: PTH100 (A link keeps its own name.)


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _receipt(kind: str, digest: str) -> Path:
    return platformdirs.user_state_path("nn-playground") / "written" / f"{digest}.{kind}"


def _is_replaceable(target: Path, kind: str) -> bool:
    if not target.is_file() or target.stat().st_size == 0:
        return True
    if kind in _SIGNATURES:
        with target.open("rb") as file:
            return file.read(64).startswith(_SIGNATURES[kind])
    return _receipt(kind, digest_of_file(target)).exists()


def check_replaceable(path: FilePath, kind: str, option: str = "force=True") -> None:
    """Refuse, unless the path is free or holds our own unchanged output of this kind."""
    with suppress(OSError):
        if _is_replaceable(Path(path).expanduser(), kind):
            return
    raise InputError(
        f"Cannot write {str(path)!r}: that would replace the table or other file there. "
        f"Choose another name, or give {option} to replace it."
    )


def check_writable(path: str, kind: str, *, force: bool) -> None:
    """For a command's --out. It comes before the work, so that a slip does not cost it."""
    target = Path(path).expanduser()
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"Cannot write {path!r}: it needs a file's name, in a folder that exists.")
    if target.suffix.lower() in _FOREIGN:
        raise InputError(f"Cannot write {path!r}: the playground makes no {target.suffix} files.")
    if not force:
        check_replaceable(path, kind, "--force")


def write_file(path: FilePath, data: bytes, kind: str, *, force: bool = False) -> None:
    """An earlier file stays whole unless the new one is. `kind` is an export's suffix, or such."""
    if not force:
        check_replaceable(path, kind)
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
    if kind not in _SIGNATURES:
        receipt = _receipt(kind, digest_of(data))
        with suppress(OSError):  # The file then needs `force` next time, which loses nothing.
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()
