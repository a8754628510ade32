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


def inputs_for(greys: NDArray[np.uint8], format_: PictureFormat) -> tuple[Floats, list[str]]:
    """The network's inputs for (count, pixels) greys, and a note if any had to be inverted."""
    fractions: Floats = np.divide(greys, 255, dtype=np.float32)
    is_negative = np.zeros(len(greys), bool)
    if format_.has_paper:
        is_negative = np.abs(np.median(fractions, axis=1) + format_.black) > 0.6
        is_negative &= np.abs(fractions[:, : format_.side].mean(axis=1) + format_.black) > 0.5
        fractions[is_negative] = 1 - fractions[is_negative]
    known = "light on dark" if format_.ink > 0 else "dark on light"
    notes = [f"The network knows {known}, so {is_negative.sum():,} of these were inverted."]
    return fractions + np.float32(format_.black), notes if is_negative.any() else []
