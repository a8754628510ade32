"""Many images at once: a folder, a zip file, or a folder that the page has packed.

Nothing is unpacked to disk, and all the headers are checked before any image is decoded.
"""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from playground.data.pictures.format import MAX_SIDE
from playground.data.tables.choices import Progress, TableLimits
from playground.errors import InputError, listed
from playground.packing import pack, unpack

if TYPE_CHECKING:
    from PIL.Image import Image

PACKED = b"NNPF"
"""A packed folder is these bytes, and then a packet with each file's bytes under its path."""

_ZIP, _ZIP_ENTRY = b"PK\x03\x04", b"PK\x01\x02"
_IMAGE = re.compile(r"(?i)\.(png|jpe?g|jfif|webp|gif|bmp|tiff?|p[bgp]m|hei[cf]|avif)$")
_FILES_PER_PICTURE = 3
"""A Mac adds a hidden file for each, and some sets have a file of notes for each too."""
_SMALLEST_SIDE = 4


class File(NamedTuple):
    path: PurePosixPath
    open: Callable[[], IO[bytes]]


class Album(NamedTuple):
    paths: list[PurePosixPath]
    greys: NDArray[np.uint8]
    """(pictures, pixels)"""
    notes: list[str]


def _file(name: str, open_: Callable[[], IO[bytes]]) -> File:
    text = normalize("NFC", name.encode(errors="replace").decode()).replace("\\", "/")
    return File(PurePosixPath(text.lstrip("/")), open_)


def _is_wanted(file: File) -> bool:
    is_hidden = any(each.startswith((".", "__MACOSX")) for each in {*file.path.parts} - {".."})
    return bool(_IMAGE.search(file.path.name)) and not is_hidden


def _check_count(files: int, limits: TableLimits, per_picture: int = 1) -> None:
    if files > per_picture * limits.pictures:
        raise InputError(f"There are more than {limits.pictures:,} pictures, which is the limit.")


def _name_in_zip(member: zipfile.ZipInfo) -> str:
    """Most programs write UTF-8 without saying so, and `zipfile` then misreads it."""
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _in_zip(data: bytes, limits: TableLimits) -> Iterator[File]:
    _check_count(entries := data.count(_ZIP_ENTRY), limits, _FILES_PER_PICTURE)
    limits.reserve("names", 1500 * entries)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile, ValueError, NotImplementedError:
        raise InputError("The zip file is cut short or damaged.") from None
    members = [each for each in archive.infolist() if _IMAGE.search(each.filename)]
    if (size := sum(each.file_size for each in members)) > limits.unpacked_bytes:
        raise InputError(
            f"The zip file unpacks to {size / 1e6:,.0f} MB; the limit is "
            f"{limits.unpacked_bytes / 1e6:,.0f} MB."
        )
    limits.reserve("text", 2 * max((each.file_size for each in members), default=0))
    for member in members:
        if member.flag_bits & 1:
            raise InputError("The zip file has a password. Unpack it, and give the folder.")
        # The other methods cannot be stopped at the size that a member claims.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                "The zip file is packed in a rare way. Unpack it, and give the folder."
            )
        yield _file(_name_in_zip(member), partial(archive.open, member))


def _in_packed(data: bytes, limits: TableLimits) -> Iterator[File]:
    header = int.from_bytes(data[4:8], "little")
    _check_count(header // 300, limits)  # No path is as long as that.
    limits.reserve("names", 40 * min(header, len(data)))
    try:
        fields, _ = unpack(data, len(PACKED))
    except ValueError:
        raise InputError("The folder did not arrive whole. Choose it again.") from None
    for name, array in fields.items():
        if isinstance(array, np.ndarray):
            yield _file(name, partial(io.BytesIO, array.data))


def _in_order(files: Iterator[File], limits: TableLimits) -> list[File]:
    """Sorted, so that a folder and its zip give the same split."""
    wanted = []
    for file in filter(_is_wanted, files):
        wanted.append(file)
        _check_count(len(wanted), limits)
    return sorted(wanted, key=lambda each: each.path)


def files_in(data: bytes, limits: TableLimits) -> list[File]:
    """The images in a zip file or a packed folder. Any other file, such as a workbook, has none."""
    limits.check_size(len(data))
    if data.startswith(PACKED):
        return _some(_in_order(_in_packed(data, limits), limits))
    if data.startswith(_ZIP) and b"xl/workbook" not in data and b"mimetype" not in data[:99]:
        return _in_order(_in_zip(data, limits), limits)
    return []


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def files_below(folder: Path, limits: TableLimits) -> list[File]:
    def walk() -> Iterator[File]:
        for place, inner, names in os.walk(folder, followlinks=True):
            inner[:] = [each for each in inner if not each.startswith(".")]
            for path in (Path(place, name) for name in names):
                if path.is_file():
                    yield _file(path.relative_to(folder).as_posix(), partial(_opened, path))

    return _some(_in_order(walk(), limits))


def _some(files: list[File]) -> list[File]:
    if not files:
        raise InputError("The folder has no images, such as PNG or JPEG files.")
    return files


def files_at(paths: list[str]) -> list[File]:
    files = [_file(each, partial(_opened, Path(each))) for each in paths]
    for path in paths:
        if not (_IMAGE.search(path) and Path(path).is_file()):
            raise InputError(f"Only images can be given together, and {path!r} is not one.")
    return files


def packed(files: list[File], limits: TableLimits) -> bytes:
    """As the page would pack them."""
    arrays, size = {}, 0
    for path, open_ in files:
        with open_() as file:
            arrays[str(path)] = np.frombuffer(file.read(), np.uint8)
        limits.check_size(size := size + len(arrays[str(path)]))
    return PACKED + pack(arrays)


def read_album(files: list[File], limits: TableLimits, progress: Progress, side: int = 0) -> Album:
    """With no `side`, the pictures keep their usual size if that is small enough."""
    from playground.data.pictures import images  # Pillow loads only if there are any.

    problems: dict[PurePosixPath, str] = {}

    def each_image[Found](find: Callable[..., Found], begin: float, share: float) -> list[Found]:
        found = []
        for at, (path, open_) in enumerate(each for each in files if each.path not in problems):
            progress(begin + share * at / len(files))
            try:
                with images.opened(open_, str(path)) as image:
                    found.append(find(image))
            except images.UnreadableError as error:
                problems[path] = str(error)
        if 2 * len(problems) > len(files):
            raise InputError(next(iter(problems.values())))
        return found

    work = 0

    def measure(image: Image) -> int:
        nonlocal work
        pixels, size = images.cost_of(image)
        limits.reserve("image", size)
        if (work := work + pixels) > limits.decoded_pixels:
            raise InputError(
                "Together, the images have too many pixels. Give fewer, or shrink them."
            )
        return max(image.size)

    sides = each_image(measure, 0, 0.2)
    side = side or int(np.clip(np.median(sides), _SMALLEST_SIDE, MAX_SIDE))
    greys = np.array(each_image(lambda image: images.greys_of(image, side).ravel(), 0.2, 0.8))
    left_out = listed([repr(str(each)) for each in problems], 3)
    notes = [f"These cannot be read as images, and are left out: {left_out}."] if problems else []
    return Album([each.path for each in files if each.path not in problems], greys, notes)
