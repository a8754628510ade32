"""What a step can wait for. A check compares one named measure or setting with one value."""

import math
import operator
import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np

from playground.analysis.sweeps import Sweep
from playground.data.matrices import read_numbers
from playground.data.pictures.dataset import Pictures
from playground.errors import InputError, either, refusal
from playground.experiment.comparison import COMPARABLE, Comparison
from playground.experiment.declaration import Declared, as_text
from playground.experiment.playback import BY_KEY
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.views import comparison as comparison_views
from playground.views import pad, parts
from playground.views.view import View


class Scene(NamedTuple):
    """What is on a learner's screen."""

    run: Run
    view: View
    sweep: Sweep | None = None
    comparison: Comparison | None = None


class Measure(NamedTuple):
    words: str
    read: Callable[[str], Any]
    """From a value as a lesson spells it."""
    take: Callable[[Scene], Any]
    """None if there is no such thing just now."""


def number(text: str) -> float:
    try:
        value = float(text.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", text) else text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise refusal("The value", text, "a number, such as 300 or 0.05")
    return value


def share(text: str) -> float:
    value = round(number(text[:-1]) / 100, 12) if text.endswith("%") else number(text)
    if not 0 <= value <= 1:
        raise refusal("A score", text, "from 0% to 100%, or from 0 to 1")
    return value


def _one_of(*names: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in names:
            raise refusal("The value", text, either(*names))
        return text

    return read


def _score(part: int, *, of_classes: bool) -> Callable[[Scene], float | None]:
    def take(scene: Scene) -> float | None:
        task, metrics = scene.run.dataset.task, scene.run.metrics()[part:]
        return task.score(metrics[0]) if metrics and task.has_classes == of_classes else None

    return take


def _loss(part: int) -> Callable[[Scene], float | None]:
    return lambda scene: next((each.loss for each in scene.run.metrics()[part:]), None)


def _state(scene: Scene) -> str:
    if scene.comparison:
        return comparison_views.progress(scene.comparison)["state"]
    return parts.progress(scene.run, scene.view)["state"]


def _starts(scene: Scene) -> int:
    is_for_this = scene.sweep and scene.sweep.sizes == scene.run.model.sizes
    return len(scene.sweep.needed) if scene.sweep and is_for_this else 0


def _input(numbers: Any) -> tuple[float, ...]:
    return tuple(np.round(numbers, 4).tolist())


def _answer(scene: Scene) -> str | None:
    answer = pad.answer_of(scene.run, scene.view)
    return None if answer is None else scene.run.dataset.encoding.classes[answer]


def _drawings(scene: Scene) -> int:
    drawn = dataset.drawn if isinstance(dataset := scene.run.dataset, Pictures) else ()
    return sum(len(each.drawings) for each in drawn)


def _comparing(scene: Scene) -> str:
    return scene.view.playback.compare.partition(":")[0] or "nothing"


MEASURES = {
    "epoch": Measure("the epoch", number, lambda it: (it.comparison or it.run).epoch),
    "state": Measure(
        "the run's state",
        _one_of("ready", "training", "paused", "learned", "stuck", "diverged"),
        _state,
    ),
    "accuracy": Measure("the training accuracy", share, _score(0, of_classes=True)),
    "test-accuracy": Measure("the test accuracy", share, _score(1, of_classes=True)),
    "r2": Measure("the training R²", share, _score(0, of_classes=False)),
    "test-r2": Measure("the test R²", share, _score(1, of_classes=False)),
    "training-loss": Measure("the training loss", number, _loss(0)),
    "test-loss": Measure("the test loss", number, _loss(1)),
    "parameters": Measure("the number of parameters", number, lambda it: it.run.parameter_count),
    "depth": Measure("the number of hidden layers", number, lambda it: len(it.run.settings.hidden)),
    "units": Measure("the number of hidden units", number, lambda it: sum(it.run.settings.hidden)),
    "units-off": Measure("the number of units switched off", number, lambda it: len(it.run.off)),
    "weights": Measure(
        "the weights' origin", _one_of("seed", "edited", "carried"), lambda it: it.run.weights_from
    ),
    "input": Measure(
        "the input being tried",
        lambda text: _input(read_numbers(text)),
        lambda it: _input(it.view.probe) or None,
    ),
    "narrowest": Measure(
        "the narrowest layer's size", number, lambda it: min(it.run.settings.hidden, default=None)
    ),
    "answer": Measure("the answer on the pad", str, _answer),
    "drawings": Measure("the number of drawings added", number, _drawings),
    "place": Measure(
        "a place on the plane", _one_of("picked"), lambda it: "picked" if it.view.place else None
    ),
    "stage": Measure("the stage of Step by step", number, lambda it: it.view.stage + 1),
    "starts": Measure("the number of starts trained", number, _starts),
    "comparing": Measure("the setting being compared", _one_of("nothing", *COMPARABLE), _comparing),
}


def _setting(group: type[Declared], name: str) -> Measure:
    def read(text: str) -> Any:
        is_empty = text == "none" and name == "hidden"
        return getattr(group.checked({name: "" if is_empty else text}, by_key=True), name)

    def take(scene: Scene) -> Any:
        return getattr(scene.run.settings if group is Settings else scene.view.playback, name)

    label = group.declared()[name].label
    return Measure("the open tab" if name == "tab" else f"the setting “{label}”", read, take)


_SETTINGS = {key: place for key, place in BY_KEY.items() if key != "play"}
_SIGNS = {
    "<=": (operator.le, "is at most"),
    ">=": (operator.ge, "is at least"),
    "!=": (operator.ne, "is not"),
    "=": (operator.eq, "is"),
    "<": (operator.lt, "is below"),
    ">": (operator.gt, "is above"),
}
_FORM = re.compile(r"([\w-]+)\s*(<=|>=|!=|=|<|>)=?\s*(\S.*)")


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


class Check(NamedTuple):
    measure: Measure
    sign: str
    value: Any
    sentence: str

    def is_met(self, scene: Scene) -> bool:
        now = self.measure.take(scene)
        is_comparable = now is not None and (self.sign in ("=", "!=") or _is_number(now))
        return is_comparable and bool(_SIGNS[self.sign][0](now, self.value))


def read_check(text: str) -> Check:
    """From a text such as `accuracy >= 95%`."""
    if not (found := _FORM.fullmatch(text.strip())):
        raise refusal("A check", text, "a name, a sign and a value, such as accuracy >= 95%")
    key, sign, spelling = found.groups()
    if key not in MEASURES and key not in _SETTINGS:
        guess = get_close_matches(key, [*MEASURES, *_SETTINGS], 1)
        advice = f"Did you mean {guess[0]}?" if guess else f"Use a setting, {either(*MEASURES)}."
        raise InputError(f"A step cannot wait for {key[:40]!r}. {advice}")
    measure = MEASURES.get(key) or _setting(*_SETTINGS[key])
    value = measure.read(spelling)
    if sign not in ("=", "!=") and not _is_number(value):
        advice = " To count units or layers, use units or depth." if key == "layers" else ""
        raise InputError(f"{key} can be compared with {spelling} only by = or !=.{advice}")
    if key in _SETTINGS:
        group, name = _SETTINGS[key]
        label = group.declared()[name].offers.get(value) or as_text(value) or "none"
        spelling = (
            ("on" if value else "off") if label in ("0", "1") and type(value) is bool else label
        )
    sentence = f"{measure.words} {_SIGNS[sign][1]} {spelling}."
    return Check(measure, sign, value, sentence[0].upper() + sentence[1:])
