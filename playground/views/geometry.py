"""Where the diagram's units and names lie, in pixels from its top left corner.

The page, a recording and an exported picture all draw from this. A *column* of the diagram is the
inputs, a hidden layer or the outputs, and a column that is too tall folds into several *files*.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from math import ceil
from typing import NamedTuple

import numpy as np

from playground.frames import Label, Layout, Shape
from playground.palette import STEPS
from playground.views.number_places import NO_NUMBERS, place_numbers

MAX_EDGES, MAX_LAYER_EDGES = 360, 80  # More between two columns would be a smear.
NAME_PITCH = 12.5

_MOST_CURVED_EDGES = 120  # More curves bunch up in the middle, and are slower to draw.
_MOST_NAMED_BELOW = 4
_SMALLEST_SINGLE_FILE_CELL = 17
_NAMED_UNIT, _LARGEST_TILE, _LARGEST_PICTURE = 16, 56, 170
_NAME_SIZE, _NARROWEST_NAME = 11, 44


class Unit(NamedTuple):
    x: float
    y: float
    half: float
    """Half the side of its map."""
    corner: float
    ring: float
    """The widest that its ring may be."""
    left: float
    right: float
    port_y: float
    """Its edges arrive at `left` and leave at `right`, both at this height."""


class _Margin(NamedTuple):
    """Where the inputs' or the outputs' names go."""

    files: int = 0
    """How many files of units have a name beside each unit."""
    name: float = 0
    """The width for each name."""
    width: float = 0
    """What the names add to the diagram's usual margin."""


def edges_per_layer(sizes: Sequence[int]) -> list[int]:
    """Divide `MAX_EDGES` evenly between the layers. What one does not need goes to the others."""
    counts = [min(MAX_LAYER_EDGES, before * own) for before, own in pairwise(sizes)]
    shown, spare = list(counts), MAX_EDGES
    for done, layer in enumerate(sorted(range(len(counts)), key=counts.__getitem__)):
        shown[layer] = min(counts[layer], spare // (len(counts) - done))
        spare -= shown[layer]
    return shown


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW@%…":
        return 1.0
    return 0.36 if letter in " fijlrtI.,:;!|'()[]-" else 0.72 if letter.isupper() else 0.62


def text_width(text: str, size: int = _NAME_SIZE) -> float:
    """An estimate that is large enough for any usual sans-serif font."""
    return size * sum(map(_letter_width, text)) + 2


def _shortened(name: str, width: float) -> str:
    """The middle goes, since names that start alike often differ at the end."""
    text, kept = name, min(40, len(name) - 1)
    while kept > 1 and text_width(text) > width:
        text, kept = f"{name[: ceil(kept / 2)]}…{name[-(kept // 2) :]}", kept - 1
    return text


def _shared_start(texts: Sequence[str]) -> int:
    columns = zip(*texts, strict=False)
    return sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, columns))


def _told_apart(names: Sequence[str], width: float) -> list[str]:
    """Where shortening would make names alike, each shows the part in which it differs."""
    texts, alike = [_shortened(name, width) for name in names], defaultdict(list)
    for at, text in enumerate(texts):
        alike[text].append(at)
    for group in alike.values():
        own = [names[at] for at in group]
        if len(set(own)) > 1 and (shared := _shared_start(own)):
            tail = _shared_start([name[shared:][::-1] for name in own])
            start = own[0].rfind(" ", max(0, shared - 6), shared) + 1 or max(0, shared - 1)
            for at, name in zip(group, own, strict=True):
                part = f"…{name[start : len(name) - tail]}{'…' if tail else ''}"
                head = next(
                    (
                        name[:n]
                        for n in range(min(40, start), 0, -1)
                        if text_width(name[:n] + part) <= width
                    ),
                    "",
                )
                texts[at] = _shortened(head + part, width)
    return texts


def _margin(names: Sequence[str], room: float, height: float, widest: float) -> _Margin:
    """Many names take several files, as far as there is room. Past that, units go unnamed."""
    longest = max(map(text_width, names), default=0)
    if len(names) <= _MOST_NAMED_BELOW and longest < 60:
        return _Margin()
    files = ceil(len(names) / max(1, (height - 4) // NAME_PITCH))
    name = min(longest, widest, room / files - _NAMED_UNIT)
    if name < min(longest, _NARROWEST_NAME):
        return _Margin()
    spare = 8 if len(names) < 12 else 22
    return _Margin(files, name, max(0, files * (name + _NAMED_UNIT) - _NAMED_UNIT - spare))


def _largest_cell(height: float) -> float:
    return max(84, height / 4.5)


def _unit(
    x: float, y: float, cell: float, half: float, ends: tuple[float, float], lift: float
) -> Unit:
    """`lift` spreads out the edges of the units that share a row, from -1 to 1."""
    corner = half / 4 if half >= 6 else 0
    return Unit(
        x, y, half, corner, min(6, cell * 0.11), ends[0] - half, ends[1] + half, y + lift * half
    )


def _named_units(
    size: int, x: float, room: float, height: float, margin: _Margin, *, is_input: bool
) -> Iterator[Unit]:
    """Files from top to bottom, with each unit's name towards the diagram's edge."""
    files, rows = margin.files, ceil(size / margin.files)
    pitch = min(_largest_cell(height), (height - 4) / rows)
    cell = min(pitch, room, _NAMED_UNIT if files > 1 else 56)
    for file, row in (divmod(index, rows) for index in range(size)):
        across = (file + 1 - files if is_input else file) * (margin.name + _NAMED_UNIT)
        y = height / 2 + (row - (rows - 1) / 2) * pitch
        yield _unit(x + across, y, cell, 0.36 * cell, (x, x), (2 * file + 1) / files - 1)


def _folded_units(
    size: int, x: float, room: float, height: float, *, has_names_below: bool
) -> Iterator[Unit]:
    """One file if its units are large enough to read, or else as many as make them largest."""
    free = height - 4 - (16 * size if has_names_below else 0)
    cells = [
        min(_largest_cell(height), room / n, free / ceil(size / n)) for n in range(1, size + 2)
    ]
    files = 1
    while files < size and cells[files - 1] < min(_SMALLEST_SINGLE_FILE_CELL, cells[files]):
        files += 1
    cell, rows = max(1.0, cells[files - 1]), ceil(size / files)
    single = min(1.1 * _largest_cell(height), (height - (16 if has_names_below else 4)) / rows)
    pitch, reach = single if files == 1 else cell, (files - 1) * cell / 2
    half = cell * (0.33 if cell > 40 else 0.36)
    for row, file in (divmod(index, files) for index in range(size)):
        y, lift = height / 2 + (row - (rows - 1) / 2) * pitch, (2 * file + 1) / files - 1
        yield _unit(x - reach + file * cell, y, cell, half, (x - reach, x + reach), lift)


def _pixel_units(side: int, x: float, width: float, height: float) -> Iterator[Unit]:
    """A picture, with a unit for each pixel. Its lines meet its edge, level with their pixels."""
    cell = width / side
    for row, column in (divmod(index, side) for index in range(side * side)):
        across, y = x + (column + 0.5) * cell - width / 2, (height - width) / 2 + (row + 0.5) * cell
        yield Unit(across, y, cell / 2, 0, 0, x - width / 2, x + width / 2, y)


def _tile_units(size: int, x: float, room: float, height: float) -> Iterator[Unit]:
    """Each shows a picture, so they fold in whichever way makes them largest."""
    cell, fewer = max(
        (min(_LARGEST_TILE, room / n, (height - 4) / ceil(size / n)), -n)
        for n in range(1, size + 1)
    )
    cell, files = max(1.0, cell), -fewer
    rows, reach, half = ceil(size / files), (files - 1) * cell / 2, 0.41 * cell
    for row, file in (divmod(index, files) for index in range(size)):
        y, lift = height / 2 + (row - (rows - 1) / 2) * cell, (2 * file + 1) / files - 1
        unit = _unit(x - reach + file * cell, y, cell, half, (x - reach, x + reach), lift)
        yield unit._replace(corner=0, ring=0.06 * cell)


def _labels(
    units: list[Unit], names: Sequence[str], margin: _Margin, *, is_input: bool
) -> Iterator[Label]:
    texts = _told_apart(names, margin.name or 60)
    for (x, y, half, _, ring, *_), text in zip(units, texts, strict=bool(names)):
        if margin.files:
            x += -(half + ring) if is_input else half + ring
            yield Label(
                text=text, x=x, y=y, anchor="right" if is_input else "left", size=_NAME_SIZE
            )
        elif len(units) <= _MOST_NAMED_BELOW:
            size = 18 if half > 40 else 12
            text = "out" if text == "output" and half <= 16 else text
            yield Label(text=text, x=x, y=y + half + ring + size - 4, anchor="center", size=size)


def layout(shape: Shape, width: int, height: int, widest_name: float = 130) -> Layout:
    sizes, names = shape["sizes"], (shape["inputNames"], shape["outputNames"])
    margins = [
        _margin(own, fraction * width, height, widest_name)
        for own, fraction in zip(names, (0.42, 0.22), strict=True)
    ]
    # The hidden layers' sizes play no part here, so nothing moves sideways during a drag.
    usual = min(max(64, min(width / 9, height / 7)), max(30, width / (2 * len(sizes) + 1)))
    left, right = (max(usual, each.width + 40 if each.width else 30) for each in margins)
    # A picture has no names. It stands where the inputs do, or the outputs too.
    side, last = shape["pictureSide"], len(sizes) - 1
    pictures = [at for at, own in zip((0, last), names, strict=True) if side and not own]
    picture = min(_LARGEST_PICTURE, 0.7 * height, 0.7 * width / len(sizes))
    left, right = (
        picture / 2 + 6 if at in pictures else usual_end
        for at, usual_end in ((0, left), (last, right))
    )
    centres = np.linspace(left, max(left + 1, width - right), len(sizes)).tolist()
    pitch = centres[1] - centres[0]
    room = min(0.6 * pitch, 1.5 * usual)

    ends, columns = {0: margins[0], len(sizes) - 1: margins[1]}, []
    for at, (size, x) in enumerate(zip(sizes, centres, strict=True)):
        if at in pictures:
            units = _pixel_units(side, x, picture, height)
        elif side and at not in ends:
            units = _tile_units(size, x, min(0.72 * pitch, 1.8 * pitch - picture), height)
        elif at in ends and ends[at].files:
            units = _named_units(size, x, room, height, ends[at], is_input=at == 0)
        else:
            is_named = at in ends and size <= _MOST_NAMED_BELOW
            units = _folded_units(size, x, room, height, has_names_below=is_named)
        columns.append(list(units))

    edges = sum(edges_per_layer(sizes))
    widest = min(7, max(2.5, 40 / edges**0.5)) * min(1.8, max(0.6, min(height / 330, pitch / 130)))
    placed = np.array([unit for column in columns for unit in column], np.float32)
    labels = [
        *_labels(columns[0], names[0], margins[0], is_input=True),
        *_labels(columns[-1], names[1], margins[1], is_input=False),
    ]
    number_size, places = place_numbers(sizes, placed) if shape["hasNumbers"] else NO_NUMBERS
    return Layout(
        width=width,
        height=height,
        sizes=sizes,
        centres=centres,
        units=placed,
        labels=labels,
        pictureColumns=pictures,
        hasInputNames=side > 0 or margins[0].files > 0 or sizes[0] <= _MOST_NAMED_BELOW,
        isCurved=edges <= _MOST_CURVED_EDGES,
        lineWidths=[
            round(0.7 + (widest - 0.7) * (at / STEPS) ** 1.7, 2) for at in range(STEPS + 1)
        ],
        numberPlaces=places,
        numberSize=number_size,
    )
