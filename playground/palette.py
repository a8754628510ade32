"""The one colour scale: orange for negative and blue for positive.

Its ends are the colours in `static/css/base.css`. The colours between are worked out here, both for
an exported picture and for the page, which gets them as more CSS properties.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

STEPS = 10
"""Weights and biases fall into this many steps on each side of zero. Each is one Plotly shape."""
STEP_BOUNDS = 4 * np.square((np.arange(STEPS) + 0.5) / STEPS)
"""The size at which each step begins. Small weights get finer steps, so a fresh layer shows too."""
RING_WIDTHS = np.linspace(0.25, 1, STEPS + 1)
"""By the step, as a fraction of the widest that a unit's ring may be."""

_CLASSES = "negative", "positive", "third", "fourth"


def steps_of(values: NDArray[Any]) -> NDArray[np.int64]:
    """From -STEPS to STEPS."""
    return np.asarray(np.sign(values) * np.searchsorted(STEP_BOUNDS, abs(values)), np.int64)


class Palette:
    """The colours of one theme. Each scale is an array of (colours, red green blue)."""

    def __init__(self, css: str) -> None:
        self.tokens = dict(re.findall(r"--([\w-]+): ([^;]+);", css))
        # Maps stop short of the full colour, so that points and rings stand out against them.
        strength = float(self.tokens["map-strength"])
        self.lines = self._scale("zero", STEPS, 1)
        self.values = self._scale("blank", 32, 1)
        self.maps = self._scale("blank", 64, strength)
        self.classes = [self._ramp("blank", name, 64, strength) for name in _CLASSES]

    def _ramp(self, start: str, end: str, steps: int, strength: float) -> NDArray[np.uint8]:
        low, high = (np.array([*bytes.fromhex(self.tokens[name][1:])]) for name in (start, end))
        return np.rint(np.linspace(low, low + strength * (high - low), steps + 1)).astype(np.uint8)

    def _scale(self, middle: str, steps: int, strength: float) -> NDArray[np.uint8]:
        negative, positive = (self._ramp(middle, end, steps, strength) for end in _CLASSES[:2])
        return np.vstack([negative[:0:-1], positive])

    def as_css(self) -> str:
        scales = {"lines": self.lines, "values": self.values, "maps": self.maps}
        scales |= {f"class-{at}": ramp for at, ramp in enumerate(self.classes)}
        return "".join(f"--scale-{name}:x{it.tobytes().hex()};" for name, it in scales.items())


def themes(base_css: str) -> tuple[Palette, Palette]:
    """The light one, and the dark one."""
    light, dark = re.findall(r":root \{(.*?)\}", base_css, re.DOTALL)[:2]
    return Palette(light), Palette(light + dark)


def scales_as_css(base_css: str) -> str:
    light, dark = themes(base_css)
    numbers = {"step-bounds": STEP_BOUNDS, "ring-widths": RING_WIDTHS}
    lists = "".join(f"--{name}:{','.join(f'{x:g}' for x in it)};" for name, it in numbers.items())
    return (
        f":root{{{lists}{light.as_css()}}}"
        f"@media (prefers-color-scheme: dark){{:root{{{dark.as_css()}}}}}"
    )
