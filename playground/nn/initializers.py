"""Starting weights. They come from `RandomState`, whose stream NumPy never changes."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from playground.nn.activations import ACTIVATIONS


class Initializer(NamedTuple):
    label: str
    range: Callable[[int, int], tuple[float, float]]
    """The range of a layer's weights, from its fan-in and fan-out."""


def _within(limit: float) -> tuple[float, float]:
    return -limit, limit


INITIALIZERS = {
    "glorot": Initializer("Glorot", lambda fan_in, fan_out: _within(sqrt(6 / (fan_in + fan_out)))),
    "he": Initializer("He", lambda fan_in, _: _within(sqrt(6 / fan_in))),
    "-1..1": Initializer("\N{MINUS SIGN}1 to 1", lambda *_: (-1, 1)),
    "0..1": Initializer("0 to 1", lambda *_: (0, 1)),
    "-0.5..0.5": Initializer("\N{MINUS SIGN}0.5 to 0.5", lambda *_: (-0.5, 0.5)),
    "zeros": Initializer("Zeros", lambda *_: (0, 0)),
}


def glorot(random: RandomState, fan_in: int, fan_out: int) -> NDArray[np.float64]:
    return random.uniform(*INITIALIZERS["glorot"].range(fan_in, fan_out), (fan_in, fan_out))


def initial_layers(
    sizes: Sequence[int],
    activations: Sequence[str],
    seed: int,
    init: str = "auto",
    bias: float | str = 0,
) -> list[tuple[NDArray[np.float64], NDArray[np.float64]]]:
    """`init="auto"` follows each layer's activation; "random" biases share the weights' range."""
    random, layers = RandomState(seed), []
    for (fan_in, fan_out), activation in zip(pairwise(sizes), activations, strict=True):
        suited = ACTIVATIONS[activation].init if activation in ACTIVATIONS else "glorot"
        low, high = INITIALIZERS[suited if init == "auto" else init].range(fan_in, fan_out)
        weights = random.uniform(low, high, (fan_in, fan_out))
        biases = random.uniform(low, high, fan_out) if bias == "random" else np.full(fan_out, bias)
        layers.append((weights, biases))
    return layers
