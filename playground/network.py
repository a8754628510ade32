"""`Network`: the playground's engine for Python programs."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from threading import Lock
from typing import Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from playground.arguments import Arrays, Learning, Tuning, given_settings, table_choices, whole
from playground.data.dataset import Dataset
from playground.data.encoding import Task, winners
from playground.data.own_rows import far_note, no_rows
from playground.data.scaling import is_far
from playground.data.tables.choices import Progress
from playground.engine.memory import Floats
from playground.errors import DivergedError, InputError, LearningWarning, either, refusal
from playground.formats.exports import EXPORTS, SAVED
from playground.formats.files import FilePath, read_file, write_file
from playground.formats.subject import Subject
from playground.frames.verdict import divergence
from playground.given import inputs_of, open_table, rows_of, with_task
from playground.insight.checkup import not_learning, unscaled
from playground.insight.report import suggestion_text, summary
from playground.insight.tuning import tuned
from playground.rescaling import RawWeights
from playground.run.assembly import check, output_of
from playground.run.commands import Act, Insert, Remove, Reshape, Resize, Set
from playground.run.data_settings import MAX_SEED
from playground.run.diary import Diary
from playground.run.presets import suggested_for, table_settings, usual_rate
from playground.run.run import Run
from playground.run.settings import Settings
from playground.run.snapshot import restore
from playground.showing import show

MAX_INPUTS_OR_OUTPUTS = 100_000
MAX_EPOCHS_PER_CALL = 10**9

# About 20 ms: long enough to hide Python's overhead, short enough for Ctrl-C.
_WORK_PER_SLICE = 150_000_000
_FEWEST_EPOCHS_JUDGED = 10

_log = logging.getLogger("playground")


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
        **tuning: Unpack[Learning],
    ) -> None:
        inputs = whole("inputs", inputs, (1, MAX_INPUTS_OR_OUTPUTS))
        outputs = whole("outputs", outputs, (1, MAX_INPUTS_OR_OUTPUTS))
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
        values |= given_settings(tuning)
        settings = Settings.checked({**values, "seed": seed, "data": None, "stop": "never"})
        if "learning_rate" not in values:
            settings = settings.changed({"learning_rate": usual_rate(settings, kind)})
        run = Run(settings, Dataset(no_rows(inputs, outputs), kind))
        run.chosen, run.scales_arrays = set(values), "learning_rate" not in values
        self.__setstate__((run, Diary(), []))

    @classmethod
    def from_table(
        cls,
        table: Any,
        target: str | int | Sequence[str | int] | None = None,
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
        Settings that are not given are chosen by short trials on the training rows.
        """
        from playground.data.tables.prepare import prepare

        roles = {"numbers": numbers, "categories": categories, "ignored": ignore}
        choices = table_choices(
            options, roles, target=target, split_seed=whole("seed", seed, (0, MAX_SEED))
        )
        values = (
            given_settings(options)
            | {"seed": seed}
            | ({} if hidden is None else {"hidden": hidden})
        )
        Settings.checked(values)  # Before a long read.
        dataset, notes = prepare(open_table(table, choices, progress), choices)
        dataset = tuned(dataset, values)
        net = cls._of(Run(table_settings(suggested_for(dataset), values), dataset), notes)
        net._run.chosen = set(values)
        if dataset.origin:
            for name, why in dataset.origin.ignored.items():
                _log.warning("%r is left out: %s.", name, why)
        for note in notes:
            _log.warning("%s", note)
        _log.info("%s", suggestion_text(net._run))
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
        run.scales_arrays &= "learning_rate" not in run.chosen
        net = cls.__new__(cls)
        net.__setstate__((run, Diary(), notes))
        return net

    def __setattr__(self, name: str, value: object) -> None:
        if name in Tuning.__annotations__ and name != "biases":
            raise InputError(f"To change {name}, call net.set({name}=...).")
        super().__setattr__(name, value)

    def __getstate__(self) -> tuple[Run, Diary, list[str]]:
        with self._using():
            return self._run, self._diary, self._notes

    def __setstate__(self, state: tuple[Run, Diary, list[str]]) -> None:
        self._run, self._diary, self._notes = state
        self._folder, self._raw = Path(), RawWeights(self._run, self._diary)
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
        return Arrays(self._raw.model.weights)

    @property
    def biases(self) -> Arrays:
        """Each layer's (fan_out,). Writing to them changes the network."""
        return Arrays(self._raw.model.biases)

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
        """How many `train` runs unless it is told: 1,000, or what was chosen for its table."""
        dataset = self._run.dataset
        return int(suggested_for(dataset)["stop"]) if dataset.table_encoding else 1000

    def add_layer(self, size: int, position: int | None = None) -> None:
        """Insert a hidden layer: before the output, or so that it becomes layer `position`."""
        layer = len(self.layer_sizes) - 2 if position is None else whole("position", position)
        self._reshape(Insert(layer=layer, size=whole("size", size)))

    def resize_layer(self, position: int, size: int) -> None:
        """Give a hidden layer (counted from 0) more or fewer units."""
        self._reshape(Resize(layer=whole("position", position), size=whole("size", size)))

    def remove_layer(self, position: int) -> None:
        """Take out a hidden layer (counted from 0)."""
        self._reshape(Remove(layer=whole("position", position)))

    def set(self, **tuning: Unpack[Tuning]) -> None:
        """Change how it computes or learns, and keep the weights."""
        values = given_settings(tuning)
        with self._using(changes=True):
            self._configure(values, self._dataset_for(values))

    def train(
        self, X: Any = None, y: Any = None, epochs: int | None = None, **tuning: Unpack[Tuning]
    ) -> NDArray[np.float64]:
        """Go on from the current weights, and return the training loss after each epoch.

        With one winner among several outputs, `y` may hold class numbers. Without `y`, `X` is a
        table with its target. Without either, it trains on the rows that it has.

        Until a `learning_rate` is given, arrays are scaled for training as they need to be.
        """
        run, values = self._run, given_settings(tuning)
        if epochs is not None:
            epochs = whole("epochs", epochs, (0, MAX_EPOCHS_PER_CALL))
        with self._using(changes=True):
            dataset, notes = self._dataset_for(values), self._notes
            if has_new_rows := X is not None or y is not None or not dataset.has_rows:
                output = output_of(run.settings.changed(values), dataset.task)
                dataset, notes = rows_of(run, dataset, X, y, output, self._folder)
            self._configure(values, dataset)
            if dataset.encoding and not dataset.encoding.is_of_arrays:
                if has_new_rows:
                    run.use_rows(dataset)
            elif has_new_rows:
                self._raw.use_rows(dataset, may_rescale=epochs != 0)
            elif epochs != 0:
                self._raw.review()
            self._notes = notes
            history = self._train_for(self.usual_epochs if epochs is None else epochs)
            if problem := len(history) >= _FEWEST_EPOCHS_JUDGED and not_learning(run):
                warnings.warn(problem, LearningWarning, stacklevel=2)
        return history

    def predict(self, X: Any) -> NDArray[np.floating[Any]]:
        """(rows, outputs): probabilities, or for regression values."""
        outputs, encoding = self._outputs(X), self._run.dataset.encoding
        if not (encoding and encoding.task == "values") or (
            encoding.is_of_arrays and encoding.scaling.is_plain
        ):
            return outputs
        return encoding.quantities(outputs)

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
            return dataset.table_encoding.labels(classes)
        return 2 * classes - 1 if dataset.task == "flags" and output == "tanh" else classes

    def out_of_range(self, X: Any) -> NDArray[np.bool_]:
        """(rows,): whether each row has a value far outside those that it was trained on."""
        dataset = self._run.dataset
        return np.asarray(is_far(dataset.bounds, inputs_of(dataset, X)).any(axis=1))

    def report(self) -> dict[str, Any]:
        """Its columns, settings and scores, which inputs matter, and what may be wrong."""
        return summary(self._subject().run) | {"notes": list(self._notes)}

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

    @contextmanager
    def _using(self, *, changes: bool = False) -> Iterator[None]:
        """The caller may have written to the weights since the last call."""
        with self._lock:
            if not np.isfinite(self._raw.model.memory.parameters).all():
                raise InputError(
                    "A weight or bias has been set to NaN or infinity; all must be finite."
                )
            self._raw.take_edits()
            try:
                yield
            finally:
                if changes:
                    self._raw.refresh()

    def _dataset_for(self, values: dict[str, Any]) -> Dataset:
        """The present rows, for the task that the `output` among these values implies."""
        dataset = self._run.dataset
        is_open = dataset.task != "values" and self.layer_sizes[-1] > 1
        is_implied = values.get("output") in ("sigmoid", "softmax", "auto")
        if not (is_open and is_implied) or dataset.table_encoding:
            return dataset
        return with_task(dataset, "flags" if values["output"] == "sigmoid" else "classes")

    def _configure(self, values: dict[str, Any], dataset: Dataset) -> None:
        """Take on these settings, for the task of this data set."""
        run = self._run
        if not values and dataset.task == run.dataset.task:
            return
        new = run.settings.changed(values)
        check(new, dataset)
        if "learning_rate" in values and not run.dataset.scaling.is_plain:
            _log.warning(
                "With a learning_rate, training goes on with the unscaled values, which can undo "
                "what has been learned."
            )
        run.scales_arrays &= "learning_rate" not in values
        if (new.biases, new.output) != (run.settings.biases, run.settings.output) or (
            not run.scales_arrays
        ):
            self._raw.drop_scaling()
        if dataset.task != run.dataset.task:
            run.use_rows(with_task(run.dataset, dataset.task))
        run.apply(Set(values=values))

    def _train_for(self, epochs: int) -> NDArray[np.float64]:
        run, history, done = self._run, np.empty(epochs), 0
        run.apply(Act(type="play"))
        due = run.epoch + self._diary.note(run)
        while done < epochs:
            losses = run.advance(min(epochs - done, due - run.epoch), _WORK_PER_SLICE)
            history[done : done + len(losses)] = losses
            done += len(losses)
            if run.flow.halt:
                advice = "Start a new network with a lower learning_rate, or with none at all."
                raise DivergedError(
                    " ".join(filter(None, [divergence(run), unscaled(run), advice]))
                )
            if run.epoch == due or done == epochs:
                due = run.epoch + self._diary.note(run)
        return history

    def _subject(self, with_rows: bool = False) -> Subject:
        with self._using():
            return Subject.of(self._run, self._diary.checkpoints, with_rows=with_rows)

    def _outputs(self, X: Any) -> Floats:
        with self._using():
            dataset = self._run.dataset
            inputs = inputs_of(dataset, X)
            if note := far_note(dataset, inputs):
                _log.warning("%s", note)
            return self._run.model.predict(inputs)

    def _reshape(self, command: Reshape) -> None:
        with self._using(changes=True):
            self._run.apply(command)
