"""A model: a shape, its weights, and the answers that they give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from playground.nn.activations import ACTIVATIONS
from playground.nn.compiled import kernels
from playground.nn.compiled.kernels import NO_DRY_RUN, Rows
from playground.nn.compiled.memory import Floats, allocate, layers_in
from playground.nn.compiled.phases import Hyperparameters
from playground.nn.losses import CLOSE, RIGHT, SOFTMAX

MAX_HIDDEN_LAYERS = 12
MAX_UNITS = 1024
MAX_INPUTS_OR_OUTPUTS = 100_000

_NO_HYPERPARAMETERS = Hyperparameters()

Layer = tuple[NDArray[Any], NDArray[Any]]
"""Weights (fan_in, fan_out) and biases (fan_out,)."""


@dataclass(frozen=True)
class Score:
    loss: float
    outputs: Floats
    grades: NDArray[np.uint8]

    @property
    def right(self) -> int:
        return int(np.count_nonzero(self.grades >= RIGHT))

    @property
    def close(self) -> int:
        return int(np.count_nonzero(self.grades == CLOSE))


def as_matrix(array: NDArray[Any]) -> Floats:
    """The one kind of array that the kernels are compiled for."""
    table = np.asarray(array, np.float32)
    return table if table.flags.carray else table.copy()


class Model:
    """A multilayer perceptron. `weights` and `biases` are views of what the kernels train."""

    def __init__(
        self, sizes: Sequence[int], activations: Sequence[str], has_biases: bool = True
    ) -> None:
        """All zeros. Each layer after the inputs has an activation; the last may be "softmax"."""
        self.sizes = tuple(sizes)
        self.memory = allocate(self.sizes)
        self.work_per_row = len(self.memory.parameters) + 200
        """Roughly the multiplications in one row's forward phase, counting fixed costs too."""
        self.weights, self.biases = layers_in(self.sizes, self.memory.parameters)
        places = self.memory.layers[["switches_at", "fan_out"]].tolist()
        self.switches = [self.memory.switches[at : at + count] for at, count in places]
        self.switch_off([])
        self.configure(activations, has_biases)

    @classmethod
    def of(
        cls, layers: Sequence[Layer], activations: Sequence[str], has_biases: bool = True
    ) -> Self:
        """A model that holds a copy of these layers."""
        sizes = [len(layers[0][0]), *(len(biases) for _, biases in layers)]
        model = cls(sizes, activations, has_biases)
        model.load(layers)
        return model

    def load(self, layers: Sequence[Layer]) -> None:
        for index, (weights, biases) in enumerate(layers):
            self.weights[index][:] = weights
            self.biases[index][:] = biases if self.has_biases else 0

    def copy(self) -> Self:
        """The copy has every unit switched on."""
        return self.of(self.layers, self.activations, self.has_biases)

    @property
    def output(self) -> str:
        return self.activations[-1]

    def configure(self, activations: Sequence[str], has_biases: bool) -> None:
        self.activations, self.has_biases = tuple(activations), has_biases
        codes = [SOFTMAX if name == "softmax" else ACTIVATIONS[name].code for name in activations]
        self.memory.layers["activation"], self.memory.layers["has_biases"] = codes, has_biases
        for biases in () if has_biases else self.biases:
            biases[:] = 0

    def switch_off(self, units: Iterable[tuple[int, int]]) -> None:
        """Silence just these hidden units, each given as (layer, unit)."""
        for switches in self.switches:
            switches[:] = 1
        for layer, unit in units:
            self.switches[layer][unit] = 0

    @property
    def layers(self) -> list[Layer]:
        return list(zip(self.weights, self.biases, strict=True))

    def predict(self, inputs: Floats) -> Floats:
        """(rows, inputs) to (rows, outputs)."""
        return self._evaluate(inputs, len(self.weights) - 1).outputs

    def trace(self, inputs: Floats) -> list[Floats]:
        """Every layer's outputs, each (rows, units), starting with the inputs themselves."""
        outputs = self._evaluate(inputs, 0).outputs
        edges = accumulate(self.sizes[1:], initial=0)
        return [inputs, *(outputs[:, start:end] for start, end in pairwise(edges))]

    def outputs_of(self, inputs: Floats, layer: int) -> Floats:
        """One layer's outputs, where 0 is the first hidden layer."""
        return self._evaluate(inputs, layer).outputs[:, : self.sizes[layer + 1]].copy()

    def score(self, inputs: Floats, targets: Floats, hyper: Hyperparameters) -> Score:
        return self._evaluate(inputs, len(self.weights) - 1, targets, hyper)

    def _evaluate(
        self,
        inputs: Floats,
        first_layer: int,
        targets: Floats | None = None,
        hyper: Hyperparameters = _NO_HYPERPARAMETERS,
    ) -> Score:
        rows = len(inputs)
        grades = np.empty(0 if targets is None else rows, np.uint8)
        if targets is None:
            targets = np.empty((rows, 0), np.float32)
        self.check_fits(inputs, targets if len(grades) else None)
        outputs = np.empty((rows, sum(self.sizes[first_layer + 1 :])), np.float32)
        mean_loss = kernels.evaluate(
            self.memory,
            Rows(as_matrix(inputs), as_matrix(targets)),
            np.arange(rows, dtype=np.int64),
            hyper,
            grades,
            first_layer,
            outputs,
            NO_DRY_RUN,
        )
        return Score(mean_loss, outputs, grades)

    def check_fits(self, inputs: Floats, targets: Floats | None) -> None:
        """Kernels check no bounds, so nothing of the wrong shape may reach them."""
        if inputs.shape[1:] != self.sizes[:1]:
            raise ValueError(f"Inputs of shape {inputs.shape} do not fit layers {self.sizes}.")
        if targets is not None and targets.shape != (len(inputs), self.sizes[-1]):
            raise ValueError(f"Targets of shape {targets.shape} do not fit layers {self.sizes}.")
