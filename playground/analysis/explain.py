"""The next update, taken apart into stages. `working.py` writes out each stage's arithmetic."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from playground.experiment.run import Run
from playground.nn.compiled.memory import Floats, layers_in

_LARGEST_CHECKABLE = 1e7  # Past this, six figures no longer add up.

Phase = Literal["inputs", "forward", "loss", "backward", "update"]


class Stage(NamedTuple):
    phase: Phase
    column: int
    """The column of the diagram that it has reached. The inputs are column 0."""


class Place(NamedTuple):
    """A unit or, with a `source`, one of its weights. Layers of weights count from 0."""

    layer: int
    unit: int
    source: int | None = None

    def within(self, weights: Sequence[Floats], biases: Sequence[Floats]) -> float:
        """The weight or, with no `source`, the unit's bias."""
        if self.source is None:
            return float(biases[self.layer][self.unit])
        return float(weights[self.layer][self.source, self.unit])


class NextUpdate:
    """Every number here is read from the engine, in a dry run of the update."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.rows, self.layers = run.trainer.dry_run(run.hyper)
        self.after = Run(run.state)
        self.after.train(1, work=0)

    @property
    def stages(self) -> list[Stage]:
        columns = range(1, len(self.layers))
        return [
            Stage("inputs", 0),
            *(Stage("forward", column) for column in columns),
            Stage("loss", columns[-1]),
            *(Stage("backward", column) for column in reversed(columns)),
            Stage("update", 0),
        ]

    @property
    def fullest_row(self) -> int:
        """An input of 0 teaches its weights nothing, so this row has the fewest such inputs."""
        return int(np.count_nonzero(self.layers[0].outputs, axis=1).argmax())

    @cached_property
    def has_blown_up(self) -> bool:
        inputs, *later = self.layers
        arrays = [inputs.outputs, *(it for each in later for it in (each.sums, each.deltas))]
        is_small = all((np.abs(each) < _LARGEST_CHECKABLE).all() for each in arrays)
        return self.after.status.halt == "diverged" or not is_small

    @cached_property
    def dropout_factors(self) -> list[Floats]:
        """What each layer's outputs are multiplied by: the outputs of units that all give 1."""
        ones = Run(self.run.state)
        ones.switch_off(())
        model = ones.model
        model.configure(["linear"] * len(model.weights), has_biases=True)
        model.load([(np.zeros_like(w), np.ones_like(b)) for w, b in model.layers])
        return [each.outputs for each in ones.trainer.dry_run(ones.hyper)[1][1:]]

    def targets(self, row: int) -> list[float]:
        return list(self.run.dataset.train.targets[self.rows[row]].tolist())

    def gradients(self, place: Place) -> list[float]:
        """Each row's gradient for one weight or bias."""
        deltas = self.layers[place.layer + 1].deltas[:, place.unit].astype(np.float64)
        sent = 1 if place.source is None else self.layers[place.layer].outputs[:, place.source]
        return list((deltas * sent).tolist())

    def moments(self, place: Place) -> tuple[float, float]:
        """The optimiser's running mean and running square, before the update."""
        halves = np.split(self.run.trainer.moments, 2)
        mean, square = (place.within(*layers_in(self.run.model.sizes, it)) for it in halves)
        return mean, square

    def class_weight(self, row: int, unit: int) -> float | None:
        hyper, targets = self.run.hyper, self.targets(row)
        if len(hyper.class_weights) == 0:
            return None
        unit = int(np.argmax(targets)) if hyper.is_multiclass else unit
        return float(hyper.class_weights.reshape(2, -1)[int(targets[unit] > 0.5), unit])
