"""The diagram as a file, laid out as on the page but with room for every name."""

import base64
import io
import re
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from itertools import accumulate
from math import ceil, isqrt
from typing import Any

import numpy as np
import png
from numpy.typing import NDArray

from playground.assets import style
from playground.data.dataset import Segments
from playground.errors import InputError
from playground.experiment.run import Run
from playground.formats.source import ExportSource
from playground.frames import Layout, Shades
from playground.palette import RING_WIDTHS, STEPS, steps_of, themes
from playground.views import diagram, pictures
from playground.views.geometry import NAME_PITCH, Unit, layout, text_width
from playground.views.maps import column_shades, segment_pictures
from playground.views.verdict import summary
from playground.views.view import View, check_drawable

_WIDEST_NAME, _MOST_ROWS, _COLUMN_GAP, _BORDER = 260, 128, 190, 44
_PICTURES_GAP, _MOST_PIXELS = 280, 2600
_FONT = "Source Sans Pro"
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_KEY = "Orange is negative, blue positive. Line: weight. Ring: bias. Square: the unit's output."
_PICTURES_KEY = "Orange is negative, blue positive. Coloured square: weights. Grey: its favourite."

_PALETTE = themes(style())[0]
_LINE_COLOURS = [f"#{colour.tobytes().hex()}" for colour in _PALETTE.lines]


def _roomy_layout(run: Run, view: View) -> Layout:
    shape, sizes = diagram.shape(run, view), run.model.sizes
    rows = min(_MOST_ROWS, max(1, len(shape["inputNames"]), len(shape["outputNames"])))
    width = max(640, (_PICTURES_GAP if shape["pictureSide"] else _COLUMN_GAP) * len(sizes))
    for names, fraction in (shape["inputNames"], 0.4), (shape["outputNames"], 0.2):
        name = min(_WIDEST_NAME, max(map(text_width, names), default=0)) + 16
        width = max(width, ceil(ceil(len(names) / rows) * name / fraction))
    height = min(600, max(300, 100 * max(sizes)))
    return layout(shape, width, max(height, ceil(rows * NAME_PITCH) + 8), _WIDEST_NAME)


def _text(text: str, x: float, y: float, size: int, anchor: str = "center", more: str = "") -> str:
    legal = re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)  # XML forbids these.
    place = f'x="{x:.1f}" y="{y + 0.35 * size:.1f}" text-anchor="{_ANCHORS[anchor]}"'
    return f'<text {place} font-size="{size}"{more}>{escape(legal)}</text>'


def _square(unit: Unit, margin: float, colour: str) -> str:
    reach, corner = unit.half + margin, unit.corner and unit.corner + margin
    place = f'x="{unit.x - reach:.1f}" y="{unit.y - reach:.1f}" rx="{corner:.1f}"'
    return f'<rect {place} width="{2 * reach:.1f}" height="{2 * reach:.1f}" fill="{colour}"/>'


def _image(unit: Unit, pixels: NDArray[np.uint8], **colours: Any) -> str:
    side, file = isqrt(pixels.size), io.BytesIO()
    png.Writer(side, side, **colours).write(file, pixels.reshape(side, side))
    half, data = unit.half - unit.corner / 3, base64.b64encode(file.getvalue()).decode()
    place = f'x="{unit.x - half:.1f}" y="{unit.y - half:.1f}"'
    size = f'width="{2 * half:.1f}" height="{2 * half:.1f}"'
    return f'<image {place} {size} href="data:image/png;base64,{data}"/>'


def _map(unit: Unit, shades: Shades) -> str:
    places = np.rint((shades / 127 + 1) * (len(_PALETTE.maps) // 2)).astype(np.uint8)
    return _image(unit, places, palette=_PALETTE.maps.tolist())


def _ring(unit: Unit, step: int) -> str:
    ring = _square(unit, unit.ring * RING_WIDTHS[abs(step)], _LINE_COLOURS[step + STEPS])
    return ring + _square(unit, 0, _PALETTE.tokens["paper"])


def _tiles(run: Run, view: View, units: list[Unit]) -> Iterator[str]:
    """For pictures. `units` start with the pixels, and may end with them too."""
    tiles, count = pictures.tiles(run, view), run.model.sizes[0]
    for greys, pixels in (tiles["input"], units[:count]), (tiles.get("output"), units[-count:]):
        if greys is not None:
            first, last = pixels[0], pixels[-1]
            whole = first._replace(x=(first.x + last.x) / 2, y=(first.y + last.y) / 2)
            yield _image(whole._replace(half=(last.right - last.left) / 2), greys, greyscale=True)
    shown = [*tiles["weights"], *tiles["pictures"][tiles["chosen"]]]
    steps = steps_of(np.concatenate(run.model.biases))
    for unit, tile, step in zip(units[count:], shown, steps, strict=False):
        yield _ring(unit, step)
        yield _map(unit, tile) if tile.dtype == np.int8 else _image(unit, tile, greyscale=True)


def _edges(run: Run, placed: Layout, units: list[Unit]) -> Iterator[str]:
    """The strongest come last, so that they lie on top."""
    firsts, lines = list(accumulate(run.model.sizes, initial=0)), []
    for layer, numbers in enumerate(diagram.shown_edges(run)):
        weights = run.model.weights[layer]
        sources, targets = np.divmod(numbers, weights.shape[1])
        for source, target, step in zip(
            sources, targets, steps_of(weights[sources, targets]), strict=True
        ):
            ends = units[firsts[layer] + source], units[firsts[layer + 1] + target]
            lines.append((0 if (layer - 1, source) in run.off else step, *ends))
    for step, start, end in sorted(lines, key=lambda line: abs(line[0])):
        x0, y0, x1, y1 = (round(it, 1) for it in (start.right, start.port_y, end.left, end.port_y))
        way = f"C{(x0 + x1) / 2:.1f},{y0} {(x0 + x1) / 2:.1f},{y1} " if placed["isCurved"] else "L"
        colour, width = _LINE_COLOURS[step + STEPS], placed["lineWidths"][abs(step)]
        look = f'stroke="{colour}" stroke-width="{width}"'
        yield f'<path d="M{x0},{y0}{way}{x1},{y1}" fill="none" {look}/>'


def _units(run: Run, view: View, units: list[Unit]) -> Iterator[str]:
    model, side = run.model, 48 if max(run.model.sizes) <= 16 else 16
    columns = enumerate(model.trace(view.grid(run.dataset, side)))
    maps = list(np.concatenate([column_shades(run, *each) for each in columns]))
    if isinstance(run.dataset, Segments):
        maps[: model.sizes[0]] = [each.ravel() for each in segment_pictures()]
    steps = steps_of(np.concatenate([np.zeros(model.sizes[0]), *model.biases]))
    for unit, shades, step in zip(units, maps, steps, strict=True):
        yield _ring(unit, step)
        yield _map(unit, shades)


def _numbers(run: Run, view: View, placed: Layout) -> Iterator[str]:
    texts, size = diagram.network(run, view).get("numbers", []), placed["numberSize"]
    halo = f' stroke="{_PALETTE.tokens["paper"]}" stroke-width="5" paint-order="stroke"'
    for text, (x, y) in zip(texts, placed["numberPlaces"].tolist(), strict=False):
        yield _text(text, x, y, size, more=f'{halo} stroke-linejoin="round"')


def _svg(source: ExportSource) -> tuple[str, int]:
    """The picture, and the length of its longer side."""
    run, view = source.run, View(source.playback, hides_rows=not source.with_rows)
    check_drawable(run.model.sizes)
    placed = _roomy_layout(run, view)
    units = [Unit(*row) for row in placed["units"].tolist()]
    width, height = placed["width"], placed["height"] + 2 * _BORDER
    is_partial = sum(map(len, diagram.shown_edges(run))) < sum(w.size for w in run.model.weights)
    key = (_PICTURES_KEY if run.dataset.picture_side else _KEY) + (
        " Only the strongest lines are shown." if is_partial else ""
    )
    parts = [
        '<?xml version="1.0" encoding="utf-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 {-_BORDER} {width} {height}" font-family="{_FONT}, sans-serif" '
        f'fill="{_PALETTE.tokens["ink"]}" style="image-rendering: smooth">',
        f'<rect y="{-_BORDER}" width="100%" height="100%" fill="{_PALETTE.tokens["paper"]}"/>',
        *_edges(run, placed, units),
        *(_tiles if run.dataset.picture_side else _units)(run, view, units),
        *_numbers(run, view, placed),
        *(_text(**label) for label in placed["labels"]),
        _text(summary(run), width / 2, -_BORDER / 2, 14, more=' font-weight="bold"'),
        _text(key, width / 2, placed["height"] + _BORDER / 2, 10),
        "</svg>",
    ]
    return "\n".join(parts), max(width, height)


def write_svg(source: ExportSource) -> bytes:
    return _svg(source)[0].encode()


def _rendered(svg: str, zoom: float = 1) -> bytes:
    """A computer may have no fonts, so one comes with us. The system's fill in other scripts."""
    import resvg_py

    folder = files("font_source_sans_pro") / "files"
    fonts = [str(folder / f"SourceSansPro-{weight}.ttf") for weight in ("Regular", "Bold")]
    return resvg_py.svg_to_bytes(svg, zoom=zoom, font_files=fonts)


def _check_fonts(svg: str) -> None:
    """A letter that no font has looks just like one that does not exist."""

    def alone(letter: str) -> bytes:
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24" font-family="{_FONT}">'
        )
        return _rendered(f"{head}{_text(letter, 12, 12, 16)}</svg>")

    # One letter stands for its whole block of Unicode.
    letters = {ord(each) >> 7: each for each in svg if each.isalpha() and not each.isascii()}
    box = alone("\U0010fffd") if letters else b""
    if missing := next((each for each in letters.values() if alone(each) == box), None):
        raise InputError(
            f"No font on this computer has the letter {missing}, so a PNG would show an empty box. "
            "Export an SVG, make the PNG in the page, or install a font such as Noto Sans."
        )


def write_png(source: ExportSource) -> bytes:
    svg, side = _svg(source)
    _check_fonts(svg)
    return _rendered(svg, zoom=min(2, _MOST_PIXELS / side))
