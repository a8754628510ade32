"""Image files as small grey pictures. Pillow does the decoding."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from playground.data.pictures.format import MAX_SIDE, PictureFormat
from playground.errors import InputError
from playground.nn.compiled.memory import Floats

MAX_PIXELS = 52_000_000
"""In one image. A phone's camera takes up to 50 million."""

_FORMATS = "PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "PPM"
_DAMAGE = OSError, ValueError, SyntaxError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error
_BYTES_PER_PIXEL, _BYTES_PER_JPEG_PIXEL = 12, 7
_LEAST_JPEG_SIDE = 4 * MAX_SIDE
_SAME_PAPER = 0.15
"""Two greys count as one paper if they differ by less than this, on a scale of 0 to 1."""


class UnreadableError(InputError):
    """One file is no image, or is damaged. Others beside it may be fine."""


@contextmanager
def opened(open_: Callable[[], IO[bytes]], name: str) -> Iterator[Image.Image]:
    """Only its header has been read, so this is quick however large it is."""
    too_large = f"{name!r} has over {MAX_PIXELS // 10**6} million pixels, which is the limit."
    try:
        with open_() as file:
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise InputError(too_large)
            yield image
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise InputError(too_large) from None
    except InputError:
        raise
    except _DAMAGE:
        raise UnreadableError(
            f"{name!r} is damaged, or is no PNG, JPEG, WebP, GIF, BMP, TIFF or PGM image."
        ) from None


def is_image(data: bytes) -> bool:
    try:
        with opened(lambda: io.BytesIO(data), "The image"):
            return True
    except UnreadableError:
        return False


def cost_of(image: Image.Image) -> tuple[int, int]:
    """About how many pixels must be decoded, and the bytes that this takes."""
    pixels = image.width * image.height
    if image.format not in ("JPEG", "MPO"):
        return pixels, _BYTES_PER_PIXEL * pixels
    # A JPEG can be decoded at an eighth of its size, though a progressive one is first held whole.
    is_held = image.info.get("progressive") or min(image.size) < 8 * _LEAST_JPEG_SIDE
    return pixels // (2 if is_held else 8), pixels * (_BYTES_PER_JPEG_PIXEL if is_held else 1)


def _shrunk(image: Image.Image, side: int) -> NDArray[Any]:
    return np.asarray(image.resize((side, side), Image.Resampling.BOX), np.float32)


def greys_of(image: Image.Image, side: int) -> NDArray[np.uint8]:
    """(side, side), from 0 for black to 255. An image that is not square is squeezed."""
    image.draft("L", (_LEAST_JPEG_SIDE, _LEAST_JPEG_SIDE))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Converting these to 8 bits would cut them off.
        values = np.nan_to_num(_shrunk(image.convert("F"), side))
        greys = values * (255 if image.mode == "F" and values.max() <= 1 else 1 / 257)
    elif image.has_transparency_data:
        # Most drawings are dark on nothing, and some are light. Either has to show.
        both = image.convert("RGBA").convert("LA").convert("La")
        ink, cover = (_shrunk(band, side) for band in both.split())
        greys = ink + (0 if ink.sum() > 0.8 * cover.sum() else 255 - cover)
    else:
        greys = _shrunk(image.convert("L"), side)
    return np.asarray(np.rint(greys).clip(0, 255), np.uint8)


def resized(pictures: NDArray[Any], side: int) -> Floats:
    """(count, height, width) to (count, side * side)."""
    images = (Image.fromarray(np.asarray(each, np.float32)) for each in pictures)
    return np.array([_shrunk(each, side) for each in images], np.float32).reshape(-1, side * side)


def inputs_for(
    greys: NDArray[np.uint8], format_: PictureFormat, *, is_for_training: bool = False
) -> tuple[Floats, list[str]]:
    """The network's inputs for (count, pixels) greys, and notes on any that had to be changed.

    Ink on other paper than the network knows is moved onto its own. A training set's few odd
    pictures stay as they are, since that is how they were read the first time.
    """
    fractions: Floats = np.divide(greys, 255, dtype=np.float32)
    inputs = fractions + np.float32(format_.black)
    is_edge = np.pad(np.zeros((format_.side - 2,) * 2, bool), 1, constant_values=True).ravel()
    paper = np.median(fractions[:, is_edge], axis=1)
    is_plain = np.abs(np.median(fractions, axis=1) - paper) < _SAME_PAPER
    is_other = is_plain & (np.abs(paper + format_.black) > _SAME_PAPER) & format_.has_paper
    if is_other.sum() <= (len(greys) / 2 if is_for_training else 0):
        return inputs, []
    marks = fractions[is_other] - paper[is_other, None]
    sign = np.where(marks.max(axis=1) > -marks.min(axis=1), 1, -1)
    marks *= sign[:, None]
    marks -= np.quantile(marks[:, is_edge], 0.75, axis=1, keepdims=True)  # Shade on the paper.
    inputs[is_other] = format_.ink * marks.clip(0) / marks.max(axis=1, keepdims=True).clip(0.1)
    inverted = np.count_nonzero(sign * format_.ink < 0)
    known = "light on dark" if format_.ink > 0 else "dark on light"
    counts = {"inverted": inverted, "given more contrast": len(sign) - inverted}
    return inputs, [
        f"The network knows {known}, so {count:,} of these were {change}."
        for change, count in counts.items()
        if count
    ]
