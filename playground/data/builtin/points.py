"""Points in the square from -6 to 6. Those that TensorFlow Playground has follow its recipes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from playground.data.builtin.editable import CLASSES, read_points
from playground.data.builtin.recipe import Builtin, Recipe
from playground.data.dataset import TEST, TRAIN, Plot, Points
from playground.data.tasks import BINARY, MULTICLASS, REGRESSION

DATASETS: dict[str, Builtin] = {}

Array = NDArray[Any]
Maker = Callable[[RandomState, int, float], tuple[Array, Array]]
"""Takes a generator, a count and a noise from 0 to 1; gives the points and their labels."""

_CLASS_NAMES = ("orange", "blue", "green", "purple")
_USUAL = {"hidden": (4, 2), "learning_rate": 0.03, "speed": 100, "stop": "never"}
_HARD: dict[str, Any] = {
    "hidden": (32, 32),
    "activation": "relu",
    "optimizer": "adam",
    "batch_size": 25,
}


def _plot(points: Array, labels: Array, roles: Array, classes: int) -> Plot:
    many = classes > 2
    targets = np.eye(classes)[labels.astype(int)] if many else labels.reshape(-1, 1)
    return Plot(
        points.astype(np.float32),
        targets.astype(np.float32),
        roles.astype(np.uint8),
        ("x", "y")[: points.shape[1]],
        _CLASS_NAMES[:classes] if many else ("output",),
        view=(-6, 6),
        ticks=(-6, -3, 0, 3, 6),
    )


def _points(
    name: str, label: str, help: str, classes: int = 2, **preset: Any
) -> Callable[[Maker], Maker]:
    """With no classes, the labels are quantities."""

    def register(maker: Maker) -> Maker:
        def make(recipe: Recipe) -> Plot:
            random = RandomState(recipe.data_seed)
            points, labels = maker(random, recipe.samples, recipe.noise / 100)
            taught = max(1, recipe.samples * recipe.split // 100)
            roles = np.full(recipe.samples, TRAIN)
            if taught < recipe.samples:
                roles[random.permutation(recipe.samples) >= taught] = TEST
            return _plot(points, labels, roles, classes)

        task = {0: REGRESSION, 2: BINARY}.get(classes, MULTICLASS)
        options = "features", "noise", "samples", "split", "data_seed"
        group = "Points" if classes else "Amounts (regression)"
        DATASETS[name] = Builtin(label, help, group, Points, task, make, options, _USUAL | preset)
        return maker

    return register


def _jittered(random: RandomState, points: Array, reach: float) -> tuple[Array, Array]:
    """Where a point's label is read; the point itself stays."""
    x, y = (points + random.uniform(-reach, reach, points.shape)).T
    return x, y


def _polar(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])


def _arms(
    random: RandomState, count: int, noise: float, arms: int, turns: float
) -> tuple[Array, Array]:
    arm, along = np.arange(count) % arms, np.arange(count) // arms / (count / arms)
    points = _polar(5 * along, 2 * np.pi * (turns * along + arm / arms))
    return points + random.uniform(-noise, noise, points.shape), arm


@_points("xor-cloud", "XOR cloud", "Tell the blue quarters from the orange ones.", hidden=(6, 3))
def _xor_cloud(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    points = random.uniform(-5, 5, (count, 2))
    points += np.copysign(0.3, points)
    x, y = _jittered(random, points, 5 * noise)
    return points, x * y >= 0


@_points("circle", "Circle", "Tell the blue middle from the orange ring.")
def _circle(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    inner = np.arange(count) % 2 == 0
    radius = random.uniform(np.where(inner, 0, 3.5), np.where(inner, 2.5, 5))
    points = _polar(radius, random.uniform(0, 2 * np.pi, count))
    return points, np.hypot(*_jittered(random, points, 5 * noise)) < 2.5


@_points("gauss", "Two blobs", "Tell the blue cloud from the orange one.", hidden=(2,))
def _gauss(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    labels = np.arange(count) % 2
    return random.normal(4 * labels[:, None] - 2, np.sqrt(0.5 + 7 * noise), (count, 2)), labels


@_points("spiral", "Spiral", "Tell the blue arm from the orange one.", **_HARD)
def _spiral(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    points, arm = _arms(random, count, noise, arms=2, turns=1.75)
    return points, arm == 0


@_points("moons", "Moons", "Tell the blue moon from the orange one.", hidden=(8, 4))
def _moons(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    labels = np.arange(count) % 2
    arc = _polar(np.full(count, 3.2), random.uniform(-np.pi / 2, np.pi / 2, count)) - [1.6, 0.8]
    return (2 * labels[:, None] - 1) * arc + random.normal(0, 0.25 + 2 * noise, (count, 2)), labels


@_points(
    "checkerboard", "Checkers", "Tell the blue squares from the orange ones.", samples=1000, **_HARD
)
def _checkerboard(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    points = 2.5 * random.randint(-2, 2, (count, 2)) + random.uniform(0.2, 2.3, (count, 2))
    x, y = _jittered(random, points, 2.5 * noise)
    return points, (x // 2.5 + y // 2.5) % 2


@_points("blobs", "Three blobs", "Say which of three clouds a point is in.", 3, hidden=(4,))
def _blobs(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    labels = np.arange(count) % 3
    centres = _polar(np.full(count, 3), labels * 2 * np.pi / 3)
    return random.normal(centres, np.sqrt(0.5 + 7 * noise)), labels


@_points("spirals", "Three arms", "Say which arm a point is on.", 3, samples=600, **_HARD)
def _spirals(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    return _arms(random, count, noise, arms=3, turns=1)


@_points("plane", "Plane", "Answer (x + y) / 10.", 0, samples=1200, hidden=(4,))
def _plane(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    points = random.uniform(-6, 6, (count, 2))
    x, y = _jittered(random, points, 6 * noise)
    return points, (x + y) / 10


@_points(
    "cones", "Cones", "Give the height of three peaks and three pits.", 0, samples=1200, **_HARD
)
def _cones(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    points = random.uniform(-6, 6, (count, 2))
    x, y = _jittered(random, points, 6 * noise)
    heights = np.zeros(count)
    for centre, sign in (-4, 1), (0, -1), (4, 1):
        for side in 1, -1:
            heights += sign * side * np.maximum(0, 1 - np.hypot(x - centre, y - 2.5 * side) / 2)
    return points, heights


@_points(
    "curve",
    "Curve",
    "Follow a wave, from one input.",
    0,
    samples=200,
    hidden=(16,),
    optimizer="adam",
)
def _curve(random: RandomState, count: int, noise: float) -> tuple[Array, Array]:
    x = random.uniform(-6, 6, count)
    return x[:, None], 0.6 * np.sin(x) + x / 15 + random.normal(0, noise / 2, count)


def _drawn(recipe: Recipe) -> Plot:
    points = read_points(recipe.points)
    return _plot(points[:, :2], points[:, 2], np.full(len(points), TRAIN), CLASSES)


DATASETS["draw"] = Builtin(
    "Your points",
    "Tell apart the colours that you draw on the map.",
    "Your own",
    Points,
    MULTICLASS,
    _drawn,
    ("features", "points"),
    _USUAL | {"hidden": (12, 8), "points": "vf4l58samvJ0PLzUqLMWDS3rBLgCI-xNwGe2"},
)
