"""Another library's network, taken in step by step and put together as one of ours."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.data.builtin.catalogue import FILE
from playground.data.encoding import Categories, Encoding, tidy_name
from playground.data.own import no_rows, own_dataset
from playground.data.scaling import UNCHANGED, Affine, Reals, Scaling
from playground.data.tasks import BINARY, MULTICLASS, REGRESSION, Task
from playground.errors import InputError, either, refusal
from playground.experiment.settings import Settings
from playground.experiment.state import RunState
from playground.nn.activations import HIDDEN_ACTIVATIONS
from playground.nn.model import MAX_HIDDEN_LAYERS, MAX_INPUTS_OR_OUTPUTS, MAX_UNITS, Layer, Model
from playground.nn.trainer import TrainerState

_GENTLE = {"optimizer": "adam", "learning_rate": 0.001, "batch_size": 32}
"""Settings with which it can train on, and not lose what it has learned."""
_TASKS: dict[str, Task] = {"softmax": MULTICLASS, "sigmoid": BINARY}


def unsupported(what: str) -> InputError:
    names = either(*(each.label for each in HIDDEN_ACTIVATIONS.values()))
    return InputError(
        f"{what} is not supported. The playground opens a chain of dense layers, with {names} "
        "between them."
    )


def _spread(affine: Affine, width: int) -> Affine:
    if {len(each) for each in affine} - {1, width}:
        raise InputError(f"The model's scaling does not fit its layer of {width:,}.")
    return Affine(*(np.broadcast_to(each, width) for each in affine))


class Stack:
    def __init__(self) -> None:
        self.layers: list[Layer] = []
        self.activations: list[str] = []
        self.notes: list[str] = []
        self.input_names: Sequence[str] = ()
        self.classes: Sequence[Any] = ()
        self.known: tuple[Encoding, tuple[str, ...]] | None = None
        """The encoding and the input features, if the playground itself exported the network."""
        self._inputs = UNCHANGED
        self._pending = UNCHANGED
        """The scaling since the last layer or activation."""

    def scale(self, centre: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        """Each value becomes (value - centre) / scale."""
        new = Affine(*(np.array(each, float).ravel() for each in (centre, scale)))
        width = max(map(len, (*new, *self._pending)))
        old, new = _spread(self._pending, width), _spread(new, width)
        with np.errstate(all="ignore"):
            self._pending = Affine(old.centre + new.centre * old.scale, old.scale * new.scale)

    def multiply(self, factor: ArrayLike) -> None:
        # A factor of 0 has no inverse, and so small a one does the same.
        self.scale(scale=1 / np.where(np.equal(factor, 0), 1e-30, np.asarray(factor, float)))

    def add(self, shift: ArrayLike) -> None:
        self.scale(centre=-np.asarray(shift, float))

    def normalise(self, mean: Reals, variance: Reals, gain: ArrayLike, shift: ArrayLike) -> None:
        """Batch normalisation, as it acts once training is over."""
        self.scale(mean, np.sqrt(variance))
        self.multiply(gain)
        self.add(shift)

    def dense(self, weights: ArrayLike, biases: ArrayLike = 0) -> None:
        """`weights` is (inputs, units)."""
        matrix = np.array(weights, float)
        is_next = not self.layers or matrix.shape[:1] == self.layers[-1][1].shape
        if not (matrix.ndim == 2 and matrix.size and is_next):
            raise InputError(f"The weights of layer {len(self.layers) + 1} do not fit its inputs.")
        if np.size(biases) not in (1, matrix.shape[1]):
            raise InputError(f"The biases of layer {len(self.layers) + 1} do not fit its units.")
        layer: Layer = matrix, np.zeros(matrix.shape[1]) + np.ravel(biases)
        before = self._take_pending(len(matrix))
        if not self.layers and (before.scale > 0).all():
            self._inputs = before  # Kept apart, it can be applied in double precision.
        else:
            [layer] = Scaling(before, UNCHANGED).fold([layer])
        self.layers.append(layer)
        self.activations.append("linear")

    def activate(self, name: str) -> None:
        if name == "linear":
            return
        if not self.layers or self.activations[-1] != "linear":
            raise unsupported(f"An activation ({name}) that does not follow a dense layer")
        if name == "log-softmax":
            name = "softmax"
            self.notes.append("It ended in LogSoftmax. Here it gives the probabilities themselves.")
        self._fold_pending()
        self.activations[-1] = name

    def add_classifier(self) -> None:
        """For a model whose outputs are scores (logits), and not yet probabilities."""
        if self.layers and self.activations[-1] not in _TASKS:
            self.activate("softmax" if len(self.layers[-1][1]) > 1 else "sigmoid")

    def state(self) -> RunState:
        if not self.layers:
            raise InputError("The model has no dense layer.")
        targets = self._finish()
        self._check(targets)
        *hidden, output = self.activations
        sizes = [len(self.layers[0][0]), *(len(biases) for _, biases in self.layers)]
        encoding, features = self.known or (self._encoding(sizes, output, targets), ())
        if (len(encoding.input_names), len(encoding.output_names)) != (sizes[0], sizes[-1]):
            raise InputError("The model's layers do not fit the columns that it names.")
        encoding = encoding.changed(is_imported=True)
        values = {"data": FILE, "stop": "never", "hidden": sizes[1:-1], **_GENTLE}
        values["activation"] = hidden or "tanh"
        values["output"] = "auto" if output == encoding.task.usual_output else output
        parameters = Model.of(self.layers, self.activations).memory.parameters
        return RunState(
            Settings.checked(values),
            replace(own_dataset(encoding, no_rows(sizes[0], sizes[-1])), features=features),
            scales_arrays=True,
            trainer=TrainerState(tuple(sizes), parameters),
            weights_from="edited",
        )

    def _take_pending(self, width: int) -> Affine:
        pending, self._pending = _spread(self._pending, width), UNCHANGED
        return pending

    def _fold_pending(self) -> None:
        after = self._take_pending(len(self.layers[-1][1])).inverse()
        self.layers[-1:] = Scaling(UNCHANGED, after).fold(self.layers[-1:])

    def _finish(self) -> Affine:
        """Give it an output layer that we have, and return how its targets were scaled."""
        width, output = len(self.layers[-1][1]), self.activations[-1]
        if output not in (*_TASKS, "tanh", "step", "linear") or (
            output != "linear" and not self._pending.is_plain
        ):
            self._check(UNCHANGED)  # Before so large a matrix is made.
            self.dense(np.eye(min(width, MAX_UNITS)))
        if (self._pending.scale <= 0).any() or (self._pending.scale == 1).all():
            self._fold_pending()
            return UNCHANGED
        return self._take_pending(width).inverse()

    def _check(self, targets: Affine) -> None:
        if len(self.layers) > MAX_HIDDEN_LAYERS + 1:
            allowed = f"at most {MAX_HIDDEN_LAYERS}"
            raise refusal("The number of hidden layers", len(self.layers) - 1, allowed)
        for at, (_, biases) in enumerate(self.layers[:-1]):
            if len(biases) > MAX_UNITS:
                raise refusal(
                    f"Hidden layer {at + 1}'s size", len(biases), f"at most {MAX_UNITS:,}"
                )
            if self.activations[at] not in HIDDEN_ACTIVATIONS:
                raise unsupported(f"A {self.activations[at]} before the last layer")
        if max(len(self.layers[0][0]), len(self.layers[-1][1])) > MAX_INPUTS_OR_OUTPUTS:
            raise InputError(f"The model has over {MAX_INPUTS_OR_OUTPUTS:,} inputs or outputs.")
        if self.activations[-1] == "softmax" and len(self.layers[-1][1]) == 1:
            raise unsupported("A softmax of just one output")
        arrays = (each for pair in (*self.layers, self._inputs, targets) for each in pair)
        if not all((np.abs(each) < 3e38).all() for each in arrays):
            raise InputError(
                "Some of the model's weights or scales are NaN, infinite or too large."
            )

    def _encoding(self, sizes: list[int], output: str, targets: Affine) -> Encoding:
        task = BINARY if output == "step" else _TASKS.get(output, REGRESSION)
        encoding = Encoding.plain([f"x{at + 1}" for at in range(sizes[0])], sizes[-1], task)
        encoding = encoding.with_scaling(Scaling(self._inputs, targets))
        names = [tidy_name(each) for each in self.input_names]
        if len({each.lower() for each in names}) == sizes[0]:
            encoding = encoding.with_names(names)
        if len(self.classes) == len(encoding.classes) > 0:
            encoding = encoding.changed(targets=(Categories.of("y", self.classes),))
        return encoding
