"""Pictures as tables, with a column for each pixel: knowing them, and making them from images."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import isqrt
from pathlib import PurePosixPath
from posixpath import commonpath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import Encoding, Numbers, tidy_name
from playground.data.pictures.folders import Album
from playground.data.pictures.format import MAX_SIDE, PictureFormat, ink_of, pixel_names
from playground.data.pictures.pen import style_of
from playground.data.tables import footprint
from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import Choices, TableLimits, digest_of
from playground.data.tables.columns import Cells
from playground.data.tables.split import Indices
from playground.data.tables.table import Table, is_padding
from playground.errors import InputError

CLASS = "class"

_SMALLEST_NAMED, _SMALLEST_UNNAMED = 4, 8
_MOST_JUDGED = 400
_PIXEL_NAME = re.compile(r"(?i)(pixel|pix|px)[\W_]*\d.*|\d+x\d+")
_PARTS = "train", "training", "test", "testing", "val", "valid", "validation"


def _stacked(columns: Sequence[Cells], rows: Indices | slice = slice(None)) -> NDArray[Any]:
    return np.column_stack([each.numbers[rows].astype(np.float32) for each in columns])


def _pixel_columns(names: Sequence[str], pixels: NDArray[Any]) -> list[Cells]:
    no_words = np.empty(0, np.uint32), pl.Series(dtype=pl.String)
    columns = np.ascontiguousarray(pixels.T, float)
    return [Cells(name, each, *no_words) for name, each in zip(names, columns, strict=True)]


def is_square(count: int) -> bool:
    return count >= _SMALLEST_NAMED**2 and isqrt(count) ** 2 == count


def look_like_pixels(columns: Sequence[Cells]) -> bool:
    """By their names; or because each is like the next, and like the one a whole row further on.

    The second sets a picture apart from a curve, such as a spectrum.
    """
    side = isqrt(len(columns))
    if all(_PIXEL_NAME.fullmatch(each.name) for each in columns):
        return True
    values = _stacked(columns, slice(None, None, 1 + len(columns[0].numbers) // _MOST_JUDGED))
    if side < _SMALLEST_UNNAMED or not (values.min() >= -1 and values.max() <= 255):
        return False
    values -= values.mean(axis=0)
    variance = np.square(values).mean() or 1
    across, halfway, down = (
        (values[:, lag:] * values[:, :-lag]).mean() / variance for lag in (1, side // 2, side)
    )
    return bool(across > 0.1 and down > max(0.25, halfway + 0.1))


def shrunk(columns: Sequence[Cells], names: Sequence[str]) -> list[Cells]:
    """The same pictures, with a pixel for each of these names."""
    from playground.data.pictures.images import resized

    side = isqrt(len(columns))
    pictures = np.nan_to_num(_stacked(columns), copy=False).reshape(-1, side, side)
    return _pixel_columns(names, resized(pictures, isqrt(len(names))))


def within_limit(columns: list[Cells]) -> list[Cells]:
    return shrunk(columns, pixel_names(MAX_SIDE)) if len(columns) > MAX_SIDE**2 else columns


def fit_pixels(
    columns: Sequence[Cells], train: Indices, table: Table, given: int
) -> tuple[list[Numbers], PictureFormat]:
    """All the pixels share one scale, so that the picture stays a picture.

    `given` is how many there were before any shrinking.
    """
    side, sample = isqrt(len(columns)), _stacked(columns, train[: 5 * _MOST_JUDGED])
    black, white = 0.0, 255.0
    if not table.has_images:
        black, white = min(0, float(np.nanmin(sample))), float(np.nanmax(sample))
        # Round ends say nothing of any one picture.
        black = -(2.0 ** np.ceil(np.log2(-black))) if black else 0
        white = next((each for each in (1.0, 16.0, 255.0) if white <= each), white)
    scale = white - black
    middle = black + scale * round((float(np.nanmedian(sample)) - black) / scale * 51) / 51
    plain = (it for it in (black, white, middle) if np.mean(abs(sample - it) < 0.05 * scale) > 0.35)
    paper, has_paper = next(((it, True) for it in plain), (middle, False))
    inputs, darkest = np.nan_to_num(sample - paper) / scale, (black - paper) / scale
    format_ = PictureFormat(
        side=side,
        pen=style_of(inputs, side, ink_of(darkest)),
        black=darkest,
        has_paper=has_paper and not -0.8 < darkest < -0.2,
        table_side=isqrt(given) if given != len(columns) else 0,
    )
    return [Numbers(name=each.name, centre=paper, scale=scale) for each in columns], format_


def images_table(album: Album, name: str, digest: str, limits: TableLimits) -> Table:
    """Each picture's class is the folder that it lies in."""
    top = PurePosixPath(commonpath([f"/{each.parent}" for each in album.paths])).parts[1:]
    is_sorted = np.array([each.parent.parts != top for each in album.paths])
    paths = [path for path, keeps in zip(album.paths, is_sorted, strict=True) if keeps]
    names = [tidy_name(each.parent.name) for each in paths]
    if len({*names}) < 2 or {each.lower() for each in names} <= {*_PARTS}:
        raise InputError(
            "The pictures need a folder for each class, such as cats and dogs, and at least two."
        )
    greys, count, notes = album.greys[is_sorted], len(names), list(album.notes)
    if loose := len(album.paths) - count:
        notes.append(f"Pictures that lie in no class's folder are left out: {loose:,} in all.")
    if any(part.lower() in _PARTS for path in paths for part in path.parts[len(top) : -2]):
        notes.append("The folders for training and for testing are mixed, and then split afresh.")
    limits.reserve("columns", footprint.of_columns(count, greys.shape[1], count))
    rows, no_numbers = np.arange(count, dtype=np.uint32), np.full(count, np.nan)
    columns = [
        Cells(CLASS, no_numbers, rows, pl.Series(names), is_declared_categorical=True),
        *_pixel_columns(pixel_names(isqrt(greys.shape[1])), greys),
    ]
    digest = digest or digest_of(greys.tobytes() + "/".join(names).encode())
    found, lines = Choices(header=True), rows.astype(np.int64) + 1
    return Table(name, digest, columns, lines, [], found, [], notes, limits, {}, has_images=True)


def larger_pixels(table: Table, encoding: Encoding) -> list[Cells]:
    """For a network whose table was shrunk: this table's pixels, if they have that first size."""
    count = encoding.picture.table_side**2 if encoding.picture else 0
    columns = [each for each in table.columns if not is_padding(each)]
    if len(columns) != count:
        others = {encoding.target_name, *(encoding.origin.ignored if encoding.origin else ())}
        columns = [each for each in columns if each.name not in others]
    return columns if len(columns) == count else []


def as_known(table: Table, encoding: Encoding) -> Table:
    """With its pictures in the size, the greys and the columns that a network knows."""
    names = [each.name for each in encoding.inputs]
    if table.has_images and encoding.picture:
        from playground.data.pictures.images import inputs_for

        target, *pixels = table.columns
        greys = np.rint(_stacked(shrunk(pixels, names))).astype(np.uint8)
        inputs, notes = inputs_for(greys, encoding.picture, is_for_training=True)
        # Single precision has blurred the values, which have to be the same as they first were.
        columns = _pixel_columns(names, encoding.scaling.inputs.undo(inputs).round(3))
        target = replace(target, name=encoding.target_name)
        return replace(table, columns=[target, *columns], notes=table.notes + notes)
    if pixels := larger_pixels(table, encoding):
        others = [each for each in table.columns if each not in {*pixels}]
        found = table.found.model_copy(update={"header": True})
        return replace(table, columns=others + shrunk(pixels, names), found=found)
    return table
