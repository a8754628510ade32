"""Drawings and their classes as text, so that an address can hold them.

In `sun:aZb9.c0c8,aAZZ;house`, semicolons part the classes, and a colon follows each name. Commas
part its drawings, and full stops part a drawing's strokes. A point is two letters or digits.
"""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray

from playground.errors import InputError, check_index

FEWEST_CLASSES, MOST_CLASSES = 2, 10
MAX_DRAWINGS, MAX_TEXT, MAX_NAME = 200, 20_000, 24
MAX_STROKES = 60
FORM = "classes between semicolons, each with a name and any drawings, as the page writes them"

type Stroke = NDArray[np.float64]
"""(points, 2): across and down."""

_DIGITS = string.ascii_letters + string.digits
_DRAWING = re.compile(r"(?:[a-zA-Z0-9]{2})+(?:\.(?:[a-zA-Z0-9]{2})+)*")
_POINTS_ACROSS, _MOST_POINTS = 14, 150
_LONGEST_DRAWING = 2 * _MOST_POINTS + 5 * MAX_STROKES


class Drawn(NamedTuple):
    """One class."""

    name: str
    drawings: tuple[str, ...] = ()


def drawing_of(strokes: Sequence[Stroke]) -> str:
    """Its place and size are left out, and each stroke is thinned to evenly spaced points."""
    points = np.vstack(strokes)
    corner, size = points.min(axis=0), np.ptp(points, axis=0).max() or 1
    distances = [
        np.append(0, np.hypot(*np.diff(stroke, axis=0).T).cumsum()) / size for stroke in strokes
    ]
    spacing = max(1 / _POINTS_ACROSS, sum(each[-1] for each in distances) / _MOST_POINTS)
    texts = []
    for stroke, along in zip(strokes, distances, strict=True):
        stops = np.linspace(0, along[-1], 2 + int(along[-1] / spacing))
        thinned = np.column_stack([np.interp(stops, along, axis) for axis in stroke.T])
        steps = np.rint((thinned - corner) / size * (len(_DIGITS) - 1)).astype(int)
        texts.append("".join(_DIGITS[each] for each in steps.flat))
    return ".".join(texts)


def strokes_of(drawing: str) -> list[Stroke]:
    """They lie between 0 and 1."""
    steps = ([_DIGITS.index(each) for each in text] for text in drawing.split("."))
    return [np.reshape(each, (-1, 2)) / (len(_DIGITS) - 1) for each in steps]


def read_classes(text: str) -> list[Drawn]:
    if len(text) > MAX_TEXT:
        raise InputError("There is no room for more drawings. Remove some first.")
    classes = []
    for part in text.split(";") if text else ():
        name, _, rest = part.partition(":")
        drawings = tuple(rest.split(",")) if rest else ()
        if not all(len(each) <= _LONGEST_DRAWING and _DRAWING.fullmatch(each) for each in drawings):
            raise InputError("A drawing is cut short or has been altered. Copy all of the link.")
        classes.append(Drawn(" ".join(unquote(name.replace("!", "%")).split()), drawings))
    if sum(len(each.drawings) for each in classes) > MAX_DRAWINGS:
        raise InputError(f"There is room for {MAX_DRAWINGS} drawings. Remove some first.")
    return classes


def write_classes(classes: Sequence[Drawn]) -> str:
    """A name is escaped as in any address, but with ! for %, which a browser leaves alone."""
    return ";".join(
        f"{quote(name, safe='', errors='replace').replace('%', '!')}:{','.join(own)}".rstrip(":")
        for name, own in classes
    )


def tidy_doodles(text: str) -> str:
    classes = read_classes(text)
    if not FEWEST_CLASSES <= len(classes) <= MOST_CLASSES:
        raise InputError(f"Doodles need from {FEWEST_CLASSES} to {MOST_CLASSES} classes.")
    names = [each.name.casefold() for each in classes]
    for name, _ in classes:
        if not 0 < len(name) <= MAX_NAME:
            raise InputError(f"A class needs a name of 1 to {MAX_NAME} characters.")
        if names.count(name.casefold()) > 1:
            raise InputError(f"Two classes are called {name!r}. Give each a name of its own.")
    return _within_limits(classes)


def tidy_examples(text: str) -> str:
    """Examples are added to other pictures, so each class is named by its number there."""
    classes = read_classes(text)
    numbers = [each.name for each in classes]
    if not all(re.fullmatch("0|[1-9][0-9]?", each) for each in numbers) or len(set(numbers)) < len(
        numbers
    ):
        raise InputError("Each class of the added examples needs a number of its own, from 0.")
    return _within_limits([each for each in classes if each.drawings])


def _within_limits(classes: Sequence[Drawn]) -> str:
    read_classes(text := write_classes(classes))
    return text


def with_drawing(classes: Sequence[Drawn], label: int, drawing: str) -> list[Drawn]:
    check_index("The class", label, len(classes))
    name, drawings = classes[label]
    return [*classes[:label], Drawn(name, (*drawings, drawing)), *classes[label + 1 :]]


def without_drawing(classes: Sequence[Drawn], label: int, drawing: str) -> list[Drawn]:
    """It goes by the drawing itself, so that a second click cannot remove its neighbour."""
    check_index("The class", label, len(classes))
    name, drawings = classes[label]
    kept = list(drawings)
    if drawing in kept:
        kept.remove(drawing)
    return [*classes[:label], Drawn(name, tuple(kept)), *classes[label + 1 :]]


def examples_by_class(text: str, count: int) -> list[Drawn]:
    """One for each of `count` classes, whether or not it has examples."""
    found = {each.name: each for each in read_classes(text)}
    return [found.get(str(label), Drawn(str(label))) for label in range(count)]
