"""Input features: what a network on points is told about each point."""

from typing import NamedTuple

import numpy as np

from playground.nn.compiled.memory import Floats


class Feature(NamedTuple):
    label: str
    factors: tuple[int, ...]
    """The raw inputs that are multiplied together: 0 for x, and 1 for y."""
    is_sine: bool = False


FEATURES = {
    "x": Feature("x", (0,)),
    "y": Feature("y", (1,)),
    "xx": Feature("x²", (0, 0)),
    "yy": Feature("y²", (1, 1)),
    "xy": Feature("xy", (0, 1)),
    "sinx": Feature("sin x", (0,), is_sine=True),
    "siny": Feature("sin y", (1,), is_sine=True),
}


def possible_features(dimensions: int) -> list[str]:
    return [name for name, feature in FEATURES.items() if max(feature.factors) < dimensions]


def raw_names(features: tuple[str, ...]) -> tuple[str, ...]:
    """What has to be known of a point: x, and y too if a feature needs it."""
    return ("x", "y")[: 1 + max((max(FEATURES[name].factors) for name in features), default=-1)]


def encode(raw: Floats, features: tuple[str, ...]) -> Floats:
    if not features:
        return raw
    columns = []
    for _, factors, is_sine in map(FEATURES.__getitem__, features):
        product = raw[:, factors].prod(axis=1)
        columns.append(np.sin(product) if is_sine else product)
    return np.column_stack(columns)
