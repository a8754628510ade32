"""The built-in pictures: real handwriting, one's own doodles, and two sets that are downloaded."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.data import samples
from playground.data.builtin.recipe import Builtin, Recipe
from playground.data.encoding import Categories, Encoding, Numbers
from playground.data.pictures import downloads
from playground.data.pictures.dataset import Pictures, drawn_rows
from playground.data.pictures.drawings import read_classes
from playground.data.pictures.format import PenStyle, PictureFormat, pixel_names
from playground.data.tasks import MULTICLASS
from playground.nn.compiled.kernels import Rows

DIGITS_CREDIT = (
    "The digits are by E. Alpaydin and C. Kaynak, from the UCI Machine Learning Repository "
    "(CC BY 4.0), as they come with scikit-learn."
)

USUAL: dict[str, Any] = {
    "hidden": (64, 32),
    "activation": "relu",
    "optimizer": "adam",
    "batch_size": 50,
    "l2": 0.0001,
    "variation": 1,
}
"""Settings that suit pictures of several hundred pixels."""
ADAM_RATE = 0.002

FOR_REDRAWING = USUAL | {
    "hidden": (64, 8, 64),
    "activation": "elu",
    "batch_size": 25,
    "l2": 0,
    "variation": 0,
    "learning_rate": 0.003,
    "adam_rate": ADAM_RATE,
}

_RATES = {"learning_rate": 0.1, "adam_rate": ADAM_RATE}
_SMALL = USUAL | _RATES | {"optimizer": "sgd", "batch_size": 25}

_DIGITS = tuple("0123456789")
_CLOTHES = (
    "T-shirt",
    "trousers",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "trainer",
    "bag",
    "ankle boot",
)
_HANDWRITING = PictureFormat(
    side=8, pen=PenStyle(width=0.62, height=1.02, thickness=0.145, is_upright=True)
)
_DOODLES = PictureFormat(side=16, pen=PenStyle(width=0.85, height=0.85, thickness=0.13))
_MNIST = PictureFormat(side=28, pen=PenStyle(width=0.71, height=0.71, thickness=0.095))


@cache
def _pixels(side: int) -> tuple[Numbers, ...]:
    return tuple(Numbers(name=name) for name in pixel_names(side))


def _pictures(
    format_: PictureFormat, classes: Sequence[str], train: Rows, test: Rows | None, credit: str = ""
) -> Pictures:
    encoding = Encoding(
        inputs=_pixels(format_.side),
        targets=(Categories(name="class", values=tuple(classes), are_numbers=classes is _DIGITS),),
        task=MULTICLASS,
        is_of_arrays=True,
        picture=format_,
    )
    # Pixels go from 0 to 1, so a program that gives 0 to 255 is told so.
    bounds = np.repeat(np.array([[-1], [2]], np.float32), format_.side**2, axis=1)
    return Pictures(train, MULTICLASS, test, bounds=bounds, known_encoding=encoding, credit=credit)


def _rows(pixels: NDArray[Any], labels: NDArray[Any], white: int) -> Rows:
    return Rows(
        np.divide(pixels, white, dtype=np.float32), np.eye(10, dtype=np.float32)[labels.ravel()]
    )


def _handwriting(_: Recipe) -> Pictures:
    table = np.loadtxt(samples.path_of(samples.DIGITS), np.uint8, delimiter=",")
    table = table[np.random.RandomState(0).permutation(len(table))]
    parts = np.split(table, [len(table) * 3 // 4])
    train, test = (_rows(each[:, :-1], each[:, -1], white=16) for each in parts)
    return _pictures(_HANDWRITING, _DIGITS, train, test, DIGITS_CREDIT)


def _doodles(recipe: Recipe) -> Pictures:
    classes = read_classes(recipe.doodles)
    rows = drawn_rows(classes, _DOODLES, MULTICLASS)
    pictures = _pictures(_DOODLES, [each.name for each in classes], rows, None)
    return replace(pictures, drawn=tuple(classes))


@cache
def _fetched(name: str, classes: tuple[str, ...], credit: str, _: Recipe) -> Pictures:
    arrays = downloads.read_files(name)
    train, test = (_rows(arrays[at], arrays[at + 1], white=255) for at in (0, 2))
    return _pictures(_MNIST, classes, train, test, credit)


def _set(label: str, help: str, make: Any, preset: dict[str, Any], *options: str) -> Builtin:
    return Builtin(label, help, "Pictures", None, MULTICLASS, make, options, preset)


DATASETS = {
    "handwriting": _set(
        "Handwriting",
        "Say which digit someone has written.",
        _handwriting,
        _SMALL | {"hidden": (64,), "stop": 400, "speed": 100},
    ),
    "doodles": _set(
        "Your doodles",
        "Tell apart the things that you draw.",
        _doodles,
        _SMALL | {"hidden": (24,), "l2": 0.001, "stop": "never", "speed": 300},
        "doodles",
    ),
    "mnist": _set(
        "MNIST",
        "Say which digit someone has written, from 60,000 examples.",
        partial(_fetched, "mnist", _DIGITS, "MNIST is by Y. LeCun, C. Cortes and C. Burges."),
        USUAL | _RATES | {"stop": 10, "speed": "max"},
    ),
    "fashion": _set(
        "Clothes",
        "Say which kind of clothing a photo shows, from 60,000 examples.",
        partial(
            _fetched,
            "fashion",
            _CLOTHES,
            "Fashion-MNIST is by H. Xiao, K. Rasul and R. Vollgraf, of Zalando (MIT licence).",
        ),
        USUAL | _RATES | {"variation": 0, "stop": 10, "speed": "max"},
    ),
}
