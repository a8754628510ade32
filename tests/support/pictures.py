"""Pictures and drawings for tests."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

STROKES = json.loads((Path(__file__).parents[1] / "fixtures" / "strokes.json").read_text())
PLACINGS = {
    "large": (0.9, 0.05, 0.05, 0),
    "small": (0.25, 0.4, 0.4, 0),
    "off-centre": (0.45, 0.03, 0.52, 0),
    "slanted right": (0.6, 0.2, 0.2, 0.35),
    "slanted left": (0.6, 0.2, 0.2, -0.25),
}
"""A size, a top left corner and a slant, in fractions of the pad."""
SHAPES = "bar", "cross", "ring"


def placed(drawing, placing="large"):
    """Strokes of points from 0 to 1."""
    size, left, top, slant = PLACINGS[placing]
    strokes = (np.reshape(each, (-1, 2)) / 100 for each in drawing)
    return [
        np.column_stack([left + size * (x + slant * (0.5 - y)), top + size * y]).tolist()
        for x, y in (each.T for each in strokes)
    ]


def digit(name, placing="large"):
    return placed(STROKES["digits"][str(name)][0], placing)


def draw_on_pad(page, strokes):
    page.locator("#pad").scroll_into_view_if_needed()
    box = page.locator("#pad").bounding_box()
    for stroke in strokes:
        first, *others = (
            (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in stroke
        )
        page.mouse.move(*first)
        page.mouse.down()
        for point in others:
            page.mouse.move(*point)
        page.mouse.up()


def shape(name, seed, side=60):
    """Dark on white, at a random place and size."""
    random, image = np.random.RandomState(seed), Image.new("L", (side, side), 255)
    (x, y), reach = side * random.uniform(0.42, 0.58, 2), side * random.uniform(0.25, 0.38)
    pen, width = ImageDraw.Draw(image), side // 9
    if name == "ring":
        pen.ellipse([x - reach, y - reach, x + reach, y + reach], outline=0, width=width)
    else:
        pen.line([x, y - reach, x, y + reach], 0, width)
    if name == "cross":
        pen.line([x - reach, y, x + reach, y], 0, width)
    return image


def encoded(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def shape_files(count=16):
    return {
        f"{name}/{at:02}.png": encoded(shape(name, 100 * label + at))
        for label, name in enumerate(SHAPES)
        for at in range(count)
    }


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def write_folder(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
