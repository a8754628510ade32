"""The tasks: what a network's outputs mean, how they give an answer, and how that is scored."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Reals = NDArray[np.float64]
Labels = NDArray[np.int64]


class Metrics(NamedTuple):
    """How well some rows are answered."""

    rows: int
    loss: float
    right: int
    spread: float
    """The squared-error loss of always answering these rows' mean."""


class Task:
    """There is one instance of each kind, so tasks are compared with `is`."""

    name: str
    stored_as: str
    """Its name in a saved network, which can never change."""
    usual_output: str
    table_outputs: tuple[str, ...] = "sigmoid", "softmax"
    """The output activations that can give a table's targets."""
    has_classes = True
    score_name = "Accuracy"

    def __reduce__(self) -> str:
        return self.name.upper()

    def decide(self, outputs: NDArray[Any], output: str = "sigmoid") -> Labels:
        """The decision rule: each row's class, or with several outputs each output's 0 or 1.

        An output exactly in the middle of its range gives 0.
        """
        sides = (outputs > sum(self.output_range(output)) / 2).astype(np.int64)
        return sides[:, 0] if outputs.shape[1] == 1 else sides

    def output_range(self, output: str) -> tuple[float, float]:
        """The outputs at the two ends of the colour scale."""
        return (-1, 1) if output == "tanh" else (0, 1)

    def has_probabilities(self, output: str) -> bool:
        return output in ("sigmoid", "softmax")

    def probabilities(self, outputs: NDArray[Any]) -> NDArray[Any]:
        """(rows, classes), for one target."""
        return np.hstack([1 - outputs, outputs])

    def class_frequencies(self, mean_target: Reals) -> Reals:
        """(classes, targets): the fraction of the rows that are in each class."""
        return self.probabilities(mean_target[:, None]).T

    def score(self, metrics: Metrics) -> float:
        """NaN if there is nothing to score."""
        return metrics.right / metrics.rows if metrics.rows else math.nan

    def score_text(self, score: float) -> str:
        return "\N{EN DASH}" if math.isnan(score) else self._format(score)

    def _format(self, score: float) -> str:
        """Rounded down, so that only a perfect score reads 100%."""
        return f"{int(1000 * score + 1e-9) / 10:g}%"


class Binary(Task):
    """Each output answers a yes-or-no question of its own."""

    name, stored_as, usual_output = "binary", "flags", "sigmoid"


class Multiclass(Task):
    """There is an output for each class, and the greatest is the answer."""

    name, stored_as, usual_output = "multiclass", "classes", "softmax"

    def decide(self, outputs: NDArray[Any], output: str = "softmax") -> Labels:
        """A tie goes to the earlier class."""
        return np.asarray(outputs.argmax(axis=1), np.int64)

    def probabilities(self, outputs: NDArray[Any]) -> NDArray[Any]:
        return outputs

    def class_frequencies(self, mean_target: Reals) -> Reals:
        return mean_target[:, None]


class Regression(Task):
    """Each output is a quantity. Where a picture needs two colours, `decide` goes by its sign."""

    name, stored_as, usual_output = "regression", "values", "linear"
    table_outputs = ("linear",)
    has_classes = False
    score_name = "R²"

    def output_range(self, output: str) -> tuple[float, float]:
        return -1, 1

    def has_probabilities(self, output: str) -> bool:
        return False

    def score(self, metrics: Metrics) -> float:
        return 1 - metrics.loss / metrics.spread if metrics.spread else math.nan

    def _format(self, score: float) -> str:
        return f"{round(score, 3) + 0.0:.3f}" if score > -9 else "< -9"


BINARY, MULTICLASS, REGRESSION = Binary(), Multiclass(), Regression()


def _from_stored(value: object) -> Task:
    for task in BINARY, MULTICLASS, REGRESSION:
        if value in (task, task.stored_as):
            return task
    raise ValueError("There is no such task.")


StoredTask = Annotated[Task, PlainValidator(_from_stored), PlainSerializer(lambda it: it.stored_as)]
