"""Pictures that a Python program gives a network: files, Pillow's images, or arrays of pixels."""

import logging
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from playground.data.pictures.dataset import Pictures
from playground.data.pictures.images import greys_of, inputs_for
from playground.data.tables.choices import TableLimits
from playground.errors import InputError
from playground.formats.files import file_or_folder, name_of
from playground.nn.compiled.memory import Floats

_log = logging.getLogger("playground")


def _is_photo(given: object) -> bool:
    """An array as Pillow gives it, in grey or in colour."""
    if not (isinstance(given, np.ndarray) and given.dtype == np.uint8):
        return False
    return given.ndim == 2 or (given.ndim == 3 and given.shape[2] in (3, 4))


def as_rows(dataset: Pictures, given: Any) -> Any:
    """Squares of the network's own size become rows of pixels. Other arrays may become images."""
    given = list(given) if isinstance(given, Iterator) else given
    if isinstance(given, list | tuple) and given and all(np.ndim(it) > 1 for it in _arrays(given)):
        parts = [as_rows(dataset, each) for each in given]
        return np.vstack(parts) if all(isinstance(it, np.ndarray) for it in parts) else parts
    if not isinstance(given, np.ndarray) or given.dtype.kind not in "iuf":
        return given
    given = given[..., 0] if given.ndim > 2 and given.shape[-1] == 1 else given
    for side in filter(None, (dataset.format.side, dataset.format.table_side)):
        if given.shape[-2:] == (side, side) or given.shape[-1:] == (side * side,):
            _check_units(dataset, given)
            return given.reshape(-1, side * side)
        if given.shape[1:] == (side * side + 1,):  # A table that still has its labels is no photo.
            return given
    if _is_photo(given):
        return Image.fromarray(given)
    return list(map(Image.fromarray, given)) if given.size and _is_photo(given[0]) else given


def _arrays(given: list[Any] | tuple[Any, ...]) -> Iterator[Any]:
    """Anything else in the list counts as a single value."""
    return (each if isinstance(each, np.ndarray) else 0 for each in given)


def _check_units(dataset: Pictures, pixels: Any) -> None:
    """Pixels that have been divided by 255 would all look black, and get an answer even so."""
    white = dataset.encoding.scaling.inputs.scale.max()
    if white >= 16 and pixels.size and np.abs(pixels).max() <= 1 and (pixels % 1).any():
        raise InputError(
            f"These pixels go up to 1 at most, but the network learned from pixels that go up to "
            f"{white:g}. Multiply them by {white:g}."
        )


def _is_image(given: object) -> bool:
    is_path = isinstance(given, str) and os.path.exists(given)  # noqa: PTH110 (It may be any text.)
    return is_path or isinstance(given, os.PathLike | Image.Image)


def image_inputs(dataset: Pictures, given: Any) -> Floats | None:
    """For a file, a folder, one of Pillow's images, or a list of those. None for anything else."""
    from playground.data.tables.opening import pictures_to_answer

    if isinstance(given, Image.Image):
        greys = greys_of(given.copy(), dataset.format.side).reshape(1, -1)
        inputs, notes = inputs_for(greys, dataset.format)
    elif isinstance(given, str | os.PathLike):
        source = file_or_folder(given), name_of(given), TableLimits()
        if not (found := pictures_to_answer(dataset.encoding, *source, lambda _fraction: None)):
            return None
        _, inputs, notes = found
    elif isinstance(given, list | tuple) and given and all(map(_is_image, given)):
        parts = [each for image in given if (each := image_inputs(dataset, image)) is not None]
        if len(parts) < len(given):
            raise InputError("One of these files is not an image.")
        return np.vstack(parts)
    else:
        return None
    for note in notes:
        _log.warning("%s", note)
    return inputs
