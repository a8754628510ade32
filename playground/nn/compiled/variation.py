"""Variation, which is also called data augmentation: a picture is a little different each time.

Every pixel of the new picture is read from a nearby place in the old one. That place changes
smoothly from pixel to pixel, so the picture is slanted, turned, bent, resized and shifted whole.
"""

import numpy as np
from numpy.typing import NDArray

from playground.nn.compiled.compiler import inlined
from playground.nn.compiled.functions import mix
from playground.nn.compiled.lanes import (
    WIDTH,
    bytes_of,
    if_less,
    lane_numbers,
    load,
    number_at,
    store,
)
from playground.nn.compiled.memory import Floats, Memory

# The most of each change, at a strength of 1.
SLANT, TURN, SIZE = 0.35, 0.18, 0.18
SHIFT, BEND = 0.06, 0.08
"""As fractions of the picture's side."""
NOISE = 0.1
"""As a fraction of the way from black to white."""


@inlined
def _random(bits: np.uint64, byte: int) -> float:
    """From -1 to 1."""
    return float((bits >> np.uint64(8 * byte)) & np.uint64(255)) / 127.5 - 1


@inlined
def _between_pixels(pixels: Floats, side: int, x: float, y: float) -> float:
    """A blend of the four nearest pixels. Outside the picture, its edge goes on."""
    x, y = min(max(x, 0.0), side - 1.001), min(max(y, 0.0), side - 1.001)
    column, row = int(x), int(y)
    at, across, down = row * side + column, x - column, y - row
    above, below = number_at(pixels, at), number_at(pixels, at + side)
    upper = above + across * (number_at(pixels, at + 1) - above)
    lower = below + across * (number_at(pixels, at + side + 1) - below)
    return float(upper + down * (lower - upper))


@inlined
def vary(
    net: Memory,
    pictures: Floats,
    order: NDArray[np.int64],
    rows: int,
    side: int,
    strength: float,
    key: np.uint64,
) -> None:
    """Give the input units varied copies of the pictures `order[:rows]`."""
    stride, middle = net.layers[0].in_stride, (side - 1) / 2
    for row in range(rows):
        pixels, start, bits = pictures[np.uintp(order[row])], row * stride, mix(key, -1 - row)
        slant, turn = strength * SLANT * _random(bits, 0), strength * TURN * _random(bits, 1)
        wide, tall = 1 + strength * SIZE * _random(bits, 2), 1 + strength * SIZE * _random(bits, 3)
        left = middle + strength * SHIFT * side * _random(bits, 4)
        top = middle + strength * SHIFT * side * _random(bits, 5)
        bow = strength * BEND * side * _random(bits, 6)
        waist = strength * BEND * side * _random(bits, 7)
        for y in range(side):
            down = y - middle
            bend = 0.5 - (down / middle) ** 2
            for x in range(side):
                across = x - middle
                net.outputs[np.uintp(start + y * side + x)] = _between_pixels(
                    pixels,
                    side,
                    left + wide * across + (slant + turn) * down + bow * bend,
                    top + tall * down - turn * across + waist * (bend + 0.5),
                )
        for at in range(0, stride, WIDTH):
            noise = (bytes_of(mix(bits, at)) - 127.5) * (strength * NOISE / 127.5)
            noise = if_less(lane_numbers(), side * side - at, noise, 0.0)
            store(net.outputs, start + at, load(net.outputs, start + at) + noise)
