"""A challenge: its rules, and how a network is judged against them from its weights alone."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from playground.data.builtin.catalogue import DATA_CHOICES
from playground.data.dataset import UNKNOWN, Dataset, Plot
from playground.data.features import FEATURES, encode, possible_features
from playground.errors import InputError, all_of
from playground.experiment import assembly
from playground.experiment.commands import Command, Resample, Restart, Set
from playground.experiment.comparison import read_comparison
from playground.experiment.data_settings import DataSettings
from playground.experiment.edits import AnyEdit
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.nn.compiled.memory import Floats

FRESH_POINTS = 10_001
"""Spirals' points are evenly spaced, so a round number would repeat those of a training sample."""

_FIXED = [name for name in DataSettings.declared() if name != "features"]
_LOCKED = "The challenge fixes the data, and which features may be used. To change them, close it."


class Verdict(NamedTuple):
    parameters: int | None = None
    score: float | None = None
    reason: str = ""
    """Why it fails. It is empty if it passes."""
    remark: str = ""
    """What its own file says that breaks a rule. That could be edited, so it decides nothing."""


def weights_digest(run: Run) -> bytes:
    """The same for any two networks that have the same weights, whatever else they carry."""
    arrays = (each + np.float32(0) for layer in run.model.layers for each in layer)  # No -0.
    return hashlib.sha256(b"".join(each.tobytes() for each in arrays)).digest()


def _storable(numbers: NDArray[Any]) -> Floats:
    return np.asarray(np.nan_to_num(numbers).clip(-1e30, 1e30), np.float32)


def _labels(features: tuple[str, ...] | list[str]) -> str:
    return all_of(*(FEATURES[name].label for name in features))


@dataclass(frozen=True)
class Challenge:
    settings: Settings
    """Only those that describe the data count."""
    features: tuple[str, ...]
    """The input features that are allowed. Only points have any."""
    least_score: float
    most_parameters: int | None = None
    ranked_by: Literal["score", "parameters"] = "score"

    @cached_property
    def dataset(self) -> Dataset:
        return assembly.dataset_of(self.settings.changed({"stop": "never"}), None)

    @property
    def has_fresh_points(self) -> bool:
        return "data_seed" in DATA_CHOICES[self.settings.data].options

    @property
    def locked(self) -> list[str]:
        """The keys of the controls that cannot be used."""
        keys = [Settings.declared()[name].key for name in _FIXED]
        return keys + [name for name in FEATURES if name not in self.features]

    def score_text(self, score: float) -> str:
        """Rounded down, so that a score which falls short never reads as the goal."""
        task = self.dataset.task
        return task.score_text(score if task.has_classes else np.floor(1000 * score + 1e-9) / 1000)

    @property
    def rules(self) -> list[str]:
        where = "fresh points" if self.has_fresh_points else f"all the {self.dataset.row_noun}"
        goal = f"{100 * self.least_score:g}%"
        if not self.dataset.task.has_classes:
            goal = f"an R² of {self.least_score:g}"
        rules = [f"Reach {goal} on {where}."]
        if self.features and set(self.features) != set(
            possible_features(len(self.dataset.plot.names))
        ):
            rules.append(f"Use only {_labels(self.features)}.")
        if self.most_parameters:
            rules.append(f"Use at most {self.most_parameters:,} parameters.")
        best = "fewest parameters win" if self.ranked_by == "parameters" else "best score wins"
        return [*rules, f"The {best}."]

    def allows(self, values: Mapping[str, Any]) -> bool:
        """Whether these settings, by their Python names, keep to what is fixed."""
        given = Settings.checked(values, by_key=True)
        if "features" in values and not set(given.features) <= set(self.features):
            return False
        return all(
            vars(given)[name] == vars(self.settings)[name] for name in _FIXED if name in values
        )

    def check_command(self, command: Command) -> None:
        is_edit = isinstance(command, Resample | AnyEdit)
        if is_edit or (isinstance(command, Set | Restart) and not self.allows(command.values)):
            raise InputError(_LOCKED)

    def check_comparison(self, text: str) -> None:
        name, values = read_comparison(text)
        if not all(self.allows({name: value}) for value in values):
            raise InputError(_LOCKED)

    def entered(self, run: Run) -> Run:
        """The run as it is judged, or an InputError if it cannot take this data.

        A network from Python is moved onto this data. Its scaling goes into its weights, so that
        the scaling cannot stand in for biases that would count as parameters.
        """
        dataset, model, plot = run.dataset, run.model, self.dataset.plot
        if dataset.origin and not dataset.encoding.is_of_arrays:
            raise InputError("It was made for a table of someone's own, and not for this data.")
        inputs, outputs = model.sizes[0], model.sizes[-1]
        fits = inputs == (len(dataset.features) or len(plot.names))
        fits &= set(dataset.features) <= set(possible_features(len(plot.names)))
        if not (fits and outputs == plot.targets.shape[1]):
            raise InputError(
                f"Its inputs and outputs ({inputs:,} and {outputs:,}) do not fit this data."
            )
        if not run.own_data and (dataset.features or not self.features):
            return run
        with np.errstate(all="ignore"):
            layers = dataset.scaling.fold(model.layers)
        layers = [(_storable(weights), _storable(biases)) for weights, biases in layers]
        values = {name: vars(run.settings)[name] for name in ("hidden", "activation")}
        values |= {"output": model.output, "loss": "auto", "stop": "never"}
        values["biases"] = model.has_biases or any(biases.any() for _, biases in layers)
        if self.features:
            values["features"] = dataset.features or plot.names
        moved = Run.start(self.settings.changed(values))
        if moved.model.sizes != model.sizes:
            raise InputError("Its input features do not fit this data.")
        moved.set_weights(layers)
        moved.switch_off(run.off)
        return moved

    def judge(self, run: Run) -> Verdict:
        try:
            run = self.entered(run)
        except InputError as error:
            return Verdict(run.parameter_count, reason=str(error))
        count, score, faults = run.parameter_count, self._score(run), []
        if extra := [name for name in run.dataset.features if name not in self.features]:
            faults.append(f"It uses the extra features {_labels(extra)}, which are not allowed.")
        if self.most_parameters and count > self.most_parameters:
            faults.append(f"It has {count:,} parameters; the limit is {self.most_parameters:,}.")
        if not score >= self.least_score:
            where = " on fresh points" if self.has_fresh_points else ""
            goal = self.dataset.task.score_text(self.least_score)
            faults.append(f"It scores {self.score_text(score)}{where}; the goal is {goal}.")
        return Verdict(count, score, " ".join(faults), self._other_data(run))

    def _other_data(self, run: Run) -> str:
        unused = assembly.unused_settings(self.settings)
        changed = [
            it
            for it in run.settings.differences(self.settings)
            if it in _FIXED and it not in unused
        ]
        if not changed:
            return ""
        changed = ["data"] if "data" in changed else changed
        return f"It was trained on other data: {', '.join(map(run.settings.describe, changed))}."

    def _rows(self, run: Run) -> Plot:
        """The weights pick the seed, so nobody can know the points until the weights are final."""
        if not self.has_fresh_points:
            return self.dataset.plot
        seed = int.from_bytes(weights_digest(run)[:4])
        recipe = assembly.recipe_of(self.settings)._replace(
            samples=FRESH_POINTS, split=100, data_seed=seed
        )
        return cast(Plot, DATA_CHOICES[self.settings.data].make(recipe))

    def _score(self, run: Run) -> float:
        plot, task = self._rows(run), self.dataset.task
        is_known = plot.roles != UNKNOWN
        outputs = np.nan_to_num(run.model.predict(encode(plot.raw[is_known], run.dataset.features)))
        targets = plot.targets[is_known]
        if not task.has_classes:
            misses = np.square(outputs - targets.astype(float)).mean(axis=0)
            return float(1 - misses.sum() / max(1e-12, targets.var(axis=0, dtype=float).sum()))
        is_right = task.decide(outputs, run.model.output) == task.decide(targets)
        return float(is_right.reshape(len(targets), -1).all(axis=1).mean())
