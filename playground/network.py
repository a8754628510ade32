"""`Network`: the playground's engine for Python programs."""

import logging
import operator
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from threading import Lock
from typing import Any, Literal, Self, SupportsIndex, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playground.data.arrays import read_like
from playground.data.dataset import Dataset
from playground.data.encoding import Task, winners
from playground.data.own_rows import no_rows, plain_encoding
from playground.data.tables.choices import Choices, Progress
from playground.engine.memory import Floats
from playground.errors import DivergedError, InputError, either, refusal
from playground.formats.exports import EXPORTS, SAVED
from playground.formats.files import FilePath, read_file, write_file
from playground.formats.subject import Subject
from playground.frames.verdict import divergence
from playground.given import inputs_of, open_table, rows_of
from playground.insight.report import summary
from playground.run.assembly import output_of
from playground.run.commands import Act, Insert, Remove, Reshape, Resize, Set
from playground.run.diary import Diary
from playground.run.presets import table_settings, usual_rate
from playground.run.run import Run
from playground.run.settings import Settings
from playground.run.snapshot import restore
from playground.showing import show

MAX_INPUTS_OR_OUTPUTS = 100_000
MAX_EPOCHS_PER_CALL = 10**9

# About 20 ms: long enough to hide Python's overhead, short enough for Ctrl-C.
_WORK_PER_SLICE = 150_000_000

_log = logging.getLogger("playground")


def _whole(name: str, value: int, limits: tuple[int, int] | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise refusal(name, value, "a whole number") from None
    if limits and not limits[0] <= number <= limits[1]:
        raise refusal(name, number, "from {:,} to {:,}".format(*limits))
    return number


class _Learning(TypedDict, total=False):
    learning_rate: float | None
    batch_size: int | Literal["full"] | None
    optimizer: Literal["sgd", "momentum", "rmsprop", "adam"] | None
    gradients: Literal["mean", "sum"] | None
    shuffle: bool | None
    l1: float | None
    l2: float | None
    dropout: float | None
    biases: bool | None
    loss: Literal["auto", "cross-entropy", "squared"] | None
    output: Literal["auto", "sigmoid", "softmax", "tanh", "linear"] | None


class Tuning(_Learning, total=False):
    """What can change without losing the weights. None leaves a setting as it is."""

    activation: str | Sequence[str] | None


def _given(tuning: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := tuning.keys() - Tuning.__optional_keys__:
        raise refusal("A setting's name", min(unknown), either(*Tuning.__annotations__))
    return {name: value for name, value in tuning.items() if value is not None}


class Arrays(tuple[Floats, ...]):
    """One array for each layer. Assigning to one writes into it, since the engine holds it too."""

    def __setitem__(self, layer: SupportsIndex, values: ArrayLike) -> None:
        self[layer][:] = read_like(values, self[layer])


class Network:
    """A multilayer perceptron that keeps what it has learned when its layers change.

    Classification ends in a sigmoid, or a softmax if there are several outputs, and learns by
    cross-entropy; `output="sigmoid"` makes several outputs independent. Regression ends in a
    linear layer and learns by squared error. The same seed and calls give the same weights.

    Any of `Tuning` can be given here, to `set`, or to `train`, and holds until it is changed.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        hidden: Sequence[int] = (),
        activation: str | Sequence[str] = "tanh",
        seed: int = 0,
        *,
        task: Literal["classification", "regression"] = "classification",
        init: str = "auto",
        start_bias: float | Literal["random"] = 0,
        **tuning: Unpack[_Learning],
    ) -> None:
        inputs = _whole("inputs", inputs, (1, MAX_INPUTS_OR_OUTPUTS))
        outputs = _whole("outputs", outputs, (1, MAX_INPUTS_OR_OUTPUTS))
        if task not in ("classification", "regression"):
            raise refusal("task", task, "classification or regression")
        has_winner = outputs > 1 and tuning.get("output") != "sigmoid"
        kind: Task = "values" if task == "regression" else "classes" if has_winner else "flags"
        values = {
            "hidden": hidden,
            "activation": activation,
            "init": init,
            "start_bias": start_bias,
        }
        values |= _given(tuning)
        settings = Settings.checked({**values, "seed": seed, "data": None, "stop": "never"})
        if "learning_rate" not in values:
            settings = settings.changed({"learning_rate": usual_rate(settings, kind)})
        run = Run(settings, Dataset(no_rows(inputs, outputs), kind))
        run.chosen = set(values)
        self.__setstate__((run, Diary(), []))

    @classmethod
    def from_table(
        cls,
        table: Any,
        target: str | int | None = None,
        *,
        hidden: Sequence[int] | None = None,
        seed: int = 0,
        ignore: Sequence[str | int] = (),
        categories: Sequence[str | int] = (),
        numbers: Sequence[str | int] = (),
        progress: Progress = lambda _share: None,
        **options: Any,
    ) -> Self:
        """An untrained network for a file or a data frame, which takes raw columns from now on.

        `options` are `Tuning`, and the `Choices` of how to read it. What was assumed is logged.
        """
        from playground.data.tables.prepare import prepare

        reading = {name: options.pop(name) for name in Choices.model_fields.keys() & options}
        named = {"numbers": numbers, "categories": categories, "ignored": ignore}
        roles = {
            name: role
            for role, names in named.items()
            for name in ([names] if isinstance(names, str | int) else names)
        }
        values = _given(options) | {"seed": seed} | ({} if hidden is None else {"hidden": hidden})
        Settings.checked(values)  # Before a long read.
        choices = Choices.checked({"target": target, "roles": roles, "split_seed": seed, **reading})
        dataset, notes = prepare(open_table(table, choices, progress), choices)
        settings = table_settings(len(dataset.train.inputs), values)
        net = cls._of(Run(settings, dataset), notes)
        net._run.chosen = set(values)
        if dataset.encoding and dataset.encoding.origin:
            for name, why in dataset.encoding.origin.ignored.items():
                _log.warning("%r is left out: %s.", name, why)
        for note in notes:
            _log.warning("%s", note)
        return net

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """A network that `save`, the page or the command wrote."""
        net = cls._of(restore(read_file(path)), [])
        net._folder = Path(path).expanduser().resolve().parent
        return net

    @classmethod
    def _of(cls, run: Run, notes: list[str]) -> Self:
        data = run.settings.data if run.dataset.is_builtin else None
        run.settings = run.settings.model_copy(update={"data": data, "stop": "never"})
        net = cls.__new__(cls)
        net.__setstate__((run, Diary(), notes))
        return net

    def __setattr__(self, name: str, value: object) -> None:
        if name in Tuning.__annotations__ and name != "biases":
            raise InputError(f"To change {name}, call net.set({name}=...).")
        super().__setattr__(name, value)

    def __getstate__(self) -> tuple[Run, Diary, list[str]]:
        return self._run, self._diary, self._notes

    def __setstate__(self, state: tuple[Run, Diary, list[str]]) -> None:
        self._run, self._diary, self._notes = state
        self._folder = Path()
        # A model's scratch memory serves one call at a time, and kernels release the GIL.
        self._lock = Lock()

    def __copy__(self) -> Self:
        return deepcopy(self)

    def __repr__(self) -> str:
        sizes = "-".join(map(str, self.layer_sizes))
        return f"<Network {sizes}, {self._run.settings.activation}, epoch {self.epoch}>"

    @property
    def layer_sizes(self) -> tuple[int, ...]:
        """Inputs first, outputs last."""
        return self._run.model.sizes

    @property
    def weights(self) -> Arrays:
        """Each layer's (fan_in, fan_out). Writing to them changes the network."""
        return Arrays(self._run.model.weights)

    @property
    def biases(self) -> Arrays:
        """Each layer's (fan_out,). Writing to them changes the network."""
        return Arrays(self._run.model.biases)

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of today's value of each of `Tuning`."""
        return {name: getattr(self._run.settings, name) for name in Tuning.__annotations__}

    @property
    def epoch(self) -> int:
        """How many epochs it has trained in all."""
        return self._run.epoch

    @property
    def usual_epochs(self) -> int:
        """How many `train` runs unless it is told: 1,000 on arrays, and up to 200 on a table."""
        dataset = self._run.dataset
        if not dataset.table_encoding:
            return 1000
        return int(table_settings(len(dataset.train.inputs), {}).stop)

    def add_layer(self, size: int, position: int | None = None) -> None:
        """Insert a hidden layer: before the output, or so that it becomes layer `position`."""
        layer = len(self.layer_sizes) - 2 if position is None else _whole("position", position)
        self._reshape(Insert(layer=layer, size=_whole("size", size)))

    def resize_layer(self, position: int, size: int) -> None:
        """Give a hidden layer (counted from 0) more or fewer units."""
        self._reshape(Resize(layer=_whole("position", position), size=_whole("size", size)))

    def remove_layer(self, position: int) -> None:
        """Take out a hidden layer (counted from 0)."""
        self._reshape(Remove(layer=_whole("position", position)))

    def set(self, **tuning: Unpack[Tuning]) -> None:
        """Change how it computes or learns, and keep the weights."""
        with self._lock:
            self._run.apply(Set(values=_given(tuning)))

    def train(
        self, X: Any = None, y: Any = None, epochs: int | None = None, **tuning: Unpack[Tuning]
    ) -> NDArray[np.float64]:
        """Go on from the current weights, and return the training loss after each epoch.

        With one winner among several outputs, `y` may hold class numbers. Without `y`, `X` is a
        table with its target. Without either, it trains on the rows that it has.
        """
        run, done, values = self._run, 0, _given(tuning)
        if epochs is not None:
            epochs = _whole("epochs", epochs, (0, MAX_EPOCHS_PER_CALL))
        with self._lock:
            output = output_of(run.settings.changed(values), run.dataset.task)
            dataset, notes = rows_of(run.dataset, X, y, output, self._folder)
            self._check_weights()
            is_new = dataset is not run.dataset
            if values:
                run.apply(Set(values=values))
            if is_new:
                run.use_rows(dataset)
                self._notes = notes
            history = np.empty(self.usual_epochs if epochs is None else epochs)
            run.apply(Act(type="play"))
            due = run.epoch + self._diary.note(run)
            while done < len(history):
                losses = run.advance(min(len(history) - done, due - run.epoch), _WORK_PER_SLICE)
                history[done : done + len(losses)] = losses
                done += len(losses)
                if run.flow.halt:
                    advice = "Start a new network, with a lower learning_rate or scaled data."
                    raise DivergedError(f"{divergence(run)} {advice}")
                if run.epoch == due or done == len(history):
                    due = run.epoch + self._diary.note(run)
        return history

    def predict(self, X: Any) -> NDArray[np.floating[Any]]:
        """(rows, outputs): probabilities, or for regression values."""
        outputs, encoding = self._outputs(X), self._run.dataset.table_encoding
        return encoding.quantities(outputs) if encoding and encoding.task == "values" else outputs

    def classify(self, X: Any) -> NDArray[Any]:
        """(rows,): 0 or 1 (for tanh, -1 or 1), the winner, or a table's own label.

        (rows, outputs) if the outputs are independent.
        """
        dataset = self._run.dataset
        if dataset.task == "values":
            raise InputError("A regression network has no classes. Use predict.")
        output = self._run.model.output
        classes = winners(dataset.task, self._outputs(X), output)
        if dataset.table_encoding:
            return dataset.table_encoding.labels()[classes]
        return 2 * classes - 1 if dataset.task == "flags" and output == "tanh" else classes

    def report(self) -> dict[str, Any]:
        """Its columns, its scores beside a baseline, and which inputs matter."""
        subject = self._subject()
        encoding = subject.run.dataset.encoding or plain_encoding(subject.run.dataset)
        return summary(subject.run, encoding) | {"notes": list(self._notes)}

    def save(self, path: FilePath, *, with_rows: bool = False, force: bool = False) -> None:
        """Write all that `load` needs to go on. The rows stay behind, unless `with_rows`.

        Only with `force` does it replace a file that is not the playground's own earlier output.
        """
        self._write(path, SAVED, with_rows=with_rows, force=force)

    def export(self, path: FilePath, *, with_rows: bool = False, force: bool = False) -> None:
        """Write the form that the path's suffix names: .onnx, .py, .svg, .png, .csv or .html."""
        suffix = Path(path).suffix.lower().removeprefix(".")
        if suffix not in EXPORTS:
            raise refusal("The file's suffix", suffix, either(*EXPORTS))
        self._write(path, suffix, with_rows=with_rows, force=force)

    def visualise(
        self, path: FilePath | None = None, *, with_rows: bool = False, force: bool = False
    ) -> None:
        """Replay its training in a notebook or the browser; or write that page to `path`."""
        if path is None:
            show(EXPORTS["html"].write(self._subject(with_rows)))
        else:
            self._write(path, "html", with_rows=with_rows, force=force)

    visualize = visualise

    def _write(self, path: FilePath, kind: str, *, with_rows: bool, force: bool) -> None:
        write_file(path, EXPORTS[kind].write(self._subject(with_rows)), kind, force=force)

    def _subject(self, with_rows: bool = False) -> Subject:
        with self._lock:
            self._check_weights()
            return Subject.of(self._run, self._diary.checkpoints, with_rows=with_rows)

    def _outputs(self, X: Any) -> Floats:
        inputs = inputs_of(self._run.dataset, X)
        with self._lock:
            self._check_weights()
            return self._run.model.predict(inputs)

    def _reshape(self, command: Reshape) -> None:
        with self._lock:
            self._check_weights()
            self._run.apply(command)

    def _check_weights(self) -> None:
        if not np.isfinite(self._run.model.memory.parameters).all():
            raise InputError(
                "A weight or bias has been set to NaN or infinity; all must be finite."
            )
