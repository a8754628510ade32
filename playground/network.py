"""`Network`: a run, for Python programs."""

import logging
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from copy import copy
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from playground.analysis.checkup import not_learning
from playground.analysis.report import suggestion_text, summary
from playground.analysis.tuning import tuned
from playground.data.builtin.catalogue import FILE
from playground.data.own import ArrayData, far_note, no_rows
from playground.data.scaling import is_far
from playground.data.tables.choices import Progress
from playground.data.tasks import BINARY, MULTICLASS, REGRESSION
from playground.errors import InputError, LearningWarning, either, refusal
from playground.experiment.checkpoints import CheckpointLog
from playground.experiment.commands import Command, Insert, Remove, Resize
from playground.experiment.data_settings import MAX_SEED
from playground.experiment.presets import suggested_for, table_settings, usual_rate
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.experiment.state import RunState
from playground.formats.exports import EXPORTS, SAVED
from playground.formats.files import FilePath, write_file
from playground.formats.source import ExportSource
from playground.nn.compiled.memory import Floats
from playground.nn.model import MAX_INPUTS_OR_OUTPUTS
from playground.python import loading
from playground.python.configuring import Given, configure, take_rows
from playground.python.epochs import EpochReport, Epochs
from playground.python.guarded import GuardedRun
from playground.python.sharing import Shared
from playground.python.validation import (
    LEARNING_SETTINGS,
    Arrays,
    ZeroBiases,
    check_variation,
    given_settings,
    has_labels,
    inputs_of,
    open_table,
    table_choices,
    whole,
)
from playground.screen import is_interactive
from playground.views.view import check_drawable

if TYPE_CHECKING:
    from torch.nn import Sequential

    from playground.python.watching import Watch

MAX_EPOCHS_PER_CALL = 10**9

_FEWEST_EPOCHS_JUDGED = 10

_Pickled = tuple[RunState, Sequence[str], Path, CheckpointLog]

_log = logging.getLogger("playground")


class Network:
    """A multilayer perceptron that keeps what it has learned when its layers change.

    Classification ends in a sigmoid, or a softmax if there are several outputs, and learns by
    cross-entropy; `output="sigmoid"` makes several outputs independent. Regression ends in a
    linear layer and learns by squared error. The same seed and calls give the same weights.

    Settings such as `learning_rate` and `optimizer` can be given here, to `set`, or to `train`.
    Each holds until it is changed. The `settings` property lists them all.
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
        **settings: Any,
    ) -> None:
        inputs = whole("inputs", inputs, (1, MAX_INPUTS_OR_OUTPUTS))
        outputs = whole("outputs", outputs, (1, MAX_INPUTS_OR_OUTPUTS))
        if task not in ("classification", "regression"):
            raise refusal("task", task, "classification or regression")
        is_multiclass = outputs > 1 and settings.get("output") != "sigmoid"
        kind = REGRESSION if task == "regression" else MULTICLASS if is_multiclass else BINARY
        values = {
            "hidden": hidden,
            "activation": activation,
            "init": init,
            "start_bias": start_bias,
        }
        values |= given_settings(settings)
        dataset = ArrayData(no_rows(inputs, outputs), kind)
        checked = Settings.checked({**values, "seed": seed, "data": FILE, "stop": "never"})
        check_variation(values, dataset)
        if "learning_rate" not in values:
            checked = checked.changed({"learning_rate": usual_rate(checked, dataset)})
        self._begin(Run(RunState(checked, dataset, frozenset(values), scales_arrays=True)))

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
        progress: Progress = lambda _fraction: None,
        **options: Any,
    ) -> Self:
        """An untrained network for a file or a data frame, which takes raw columns from now on.

        `options` are settings, and `Choices` of how to read it. What was assumed is logged.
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
        check_variation(values, dataset)
        dataset = tuned(dataset, values)
        settings = table_settings(suggested_for(dataset), values | {"stop": "never"})
        net = cls.of_run(Run(RunState(settings, dataset, frozenset(values))), notes)
        if dataset.origin:
            for name, why in dataset.origin.ignored.items():
                _log.warning("%r is left out: %s.", name, why)
        for note in notes:
            _log.warning("%s", note)
        _log.info("%s", suggestion_text(net._run))
        return net

    @classmethod
    def from_pictures(cls, pictures: Any, **options: Any) -> Self:
        """An untrained network for a folder or zip file of images, with a folder for each class.

        A table of pixels will do too. The options are those of `from_table`.
        """
        return cls.from_table(pictures, pictures=True, **options)

    @classmethod
    def from_model(cls, model: Any, *, task: Literal["classification"] | None = None) -> Self:
        """A copy of a fitted scikit-learn MLP, a PyTorch `Sequential` or an ONNX file.

        It gives the same outputs. If those are scores (logits), `task="classification"` adds the
        softmax or sigmoid that makes them probabilities.
        """
        if isinstance(own := getattr(model, "network_", None), cls):
            return copy(own)
        return cls.of_run(loading.import_model(model, task))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """A network that `save`, the page or the command wrote; or the one in a link."""
        folder = Path() if loading.is_link(path) else Path(path).expanduser().resolve().parent
        return cls.of_run(loading.load(path), folder=folder)

    @classmethod
    def of_run(cls, run: Run, notes: Sequence[str] = (), folder: Path = Path()) -> Self:
        """For the playground's own modules."""
        (net := cls.__new__(cls))._begin(run, notes, folder)
        return net

    def _begin(
        self,
        run: Run,
        notes: Sequence[str] = (),
        folder: Path = Path(),
        past: CheckpointLog | None = None,
    ) -> None:
        """`folder` is where the table of a saved network may be found."""
        self._guarded = GuardedRun(run, past or CheckpointLog())
        self._notes, self._folder, self._is_in_callback = notes, folder, False
        self._watch: Watch | None = None
        self.validation_losses = np.empty(0)
        """The loss on the validation or test rows, after each epoch of the last `train`."""

    @property
    def _run(self) -> Run:
        return self._guarded.run

    def __setattr__(self, name: str, value: object) -> None:
        if name in LEARNING_SETTINGS and name != "biases":
            raise InputError(f"To change {name}, call net.set({name}=...).")
        super().__setattr__(name, value)

    def __getstate__(self) -> _Pickled:
        with self._guarded.using():
            return self._run.state, self._notes, self._folder, self._guarded.past.copy()

    def __setstate__(self, pickled: _Pickled) -> None:
        self._begin(Run(pickled[0]), *pickled[1:])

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
        return Arrays(self._guarded.raw_model.weights)

    @property
    def biases(self) -> Arrays:
        """Each layer's (fan_out,). Writing to them changes the network."""
        model = self._guarded.raw_model
        return (Arrays if model.has_biases else ZeroBiases)(model.biases)

    @property
    def settings(self) -> dict[str, Any]:
        """The present value of each setting that `set` takes."""
        return {name: getattr(self._run.settings, name) for name in LEARNING_SETTINGS}

    @property
    def epoch(self) -> int:
        """How many epochs it has trained in all."""
        return self._run.epoch

    @property
    def usual_epochs(self) -> int:
        """How many `train` runs unless it is told: 1,000, or what was chosen for its table."""
        dataset = self._run.dataset
        return int(suggested_for(dataset)["stop"]) if dataset.origin else 1000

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

    def set(self, **settings: Any) -> None:
        """Change how it computes or learns, and keep the weights."""
        values = given_settings(settings)
        with self._guarded.using(changes=True):
            configure(self._guarded, values, is_under_way=self._is_in_callback)

    def train(
        self,
        X: Any = None,
        y: Any = None,
        epochs: int | None = None,
        *,
        validation: Any = None,
        callback: Callable[[EpochReport], object] | None = None,
        progress: bool = True,
        **settings: Any,
    ) -> NDArray[np.float64]:
        """Go on from the current weights, and return the training loss after each epoch.

        With one winner among several outputs, `y` may hold class numbers. Without `y`, `X` is a
        table with its target. Without either, it trains on the rows that it has.

        Until a `learning_rate` is given, arrays are scaled for training as they need to be.

        `validation` is a pair (X, y) that is scored but not learned: see `validation_losses`.
        `callback` gets a report after each epoch, and stops the training by returning True.
        """
        values = given_settings(settings)
        if epochs is not None:
            epochs = whole("epochs", epochs, (0, MAX_EPOCHS_PER_CALL))
        if not (callback is None or callable(callback)):
            raise refusal("callback", callback, "a function")
        # Nobody else could want it between slices, so one turn at the lock will do.
        with nullcontext() if callback or self._watch else self._guarded.using(changes=True):
            with self._guarded.using(changes=True):
                self._take_rows(X, y, validation, values, may_rescale=epochs != 0)
            call = Epochs(self.usual_epochs if epochs is None else epochs, shows_progress=progress)
            try:
                self._train(call, callback)
            finally:
                call.end()
                self.validation_losses = call.losses[1] if self._run.dataset.test else np.empty(0)
            with self._guarded.using():
                problem = call.done >= _FEWEST_EPOCHS_JUDGED and not_learning(self._run)
        if problem:
            warnings.warn(problem, LearningWarning, stacklevel=2)
        return np.asarray(call.losses[0])

    def predict(self, X: Any, *, warn: bool = True) -> NDArray[np.floating[Any]]:
        """(rows, outputs): probabilities, or for regression values.

        With `warn`, a row that is far outside the training range is logged.
        """
        with self._guarded.using():
            outputs, dataset = self._outputs(X, warn=warn), self._run.dataset
        is_scaled = not dataset.scaling.is_plain or (
            dataset.origin and not dataset.encoding.is_of_arrays
        )
        return (
            dataset.encoding.quantities(outputs)
            if is_scaled and not dataset.task.has_classes
            else outputs
        )

    def transform(self, X: Any, layer: int = -1) -> Floats:
        """(rows, units): a hidden layer's outputs. Layers count from 0, and -1 is the last."""
        with self._guarded.using():
            run, count = self._run, len(self.layer_sizes) - 2
            if not count:
                raise InputError("This network has no hidden layer.")
            layer = whole("layer", layer, (-count, count - 1)) % count
            return run.model.outputs_of(inputs_of(run.dataset, X), layer)

    def classify(self, X: Any) -> NDArray[Any]:
        """(rows,): 0 or 1 (for tanh, -1 or 1), the winner, or a table's own label.

        (rows, outputs) if the outputs are independent.
        """
        dataset = self._run.dataset
        if dataset.task is REGRESSION:
            if dataset.encoding.gives_scores and self.layer_sizes[-1] > 1:
                return MULTICLASS.decide(self.predict(X))
            raise InputError("A regression network has no classes. Use predict.")
        output = self._run.model.output
        classes = dataset.task.decide(self.predict(X), output)
        if has_labels(dataset):
            return dataset.encoding.labels(classes)
        return 2 * classes - 1 if dataset.task is BINARY and output == "tanh" else classes

    def out_of_range(self, X: Any) -> NDArray[np.bool_]:
        """(rows,): whether each row has a value far outside those that it was trained on."""
        dataset = self._run.dataset
        return np.asarray(is_far(dataset.bounds, inputs_of(dataset, X)).any(axis=1))

    def report(self) -> dict[str, Any]:
        """Its columns, settings and scores, which inputs matter, and what may be wrong."""
        return summary(self._source().run) | {"notes": list(self._notes)}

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
            from playground.formats.recording import show

            show(EXPORTS["html"].write(self._source(with_rows)))
        else:
            self._write(path, "html", with_rows=with_rows, force=force)

    visualize = visualise

    def watch(
        self, X: Any = None, y: Any = None, *, block: bool | None = None, port: int = 0
    ) -> Watch:
        """Show its live page, in the notebook or the browser. What is done there changes it.

        `X` and `y` are rows for it to train on, as in `train`. With `block`, the call lasts until
        the page is closed; that is the default in a script, which would otherwise end at once.
        """
        from playground.python.watching import Watch

        port = whole("port", port, (0, 65535))
        check_drawable(self.layer_sizes)
        with self._guarded.using(changes=True):
            run = self._run
            if X is not None or y is not None or run.dataset.has_rows:
                self._take_rows(X, y, None, {}, may_rescale=True)
            if not (self._watch and self._watch.is_open):
                self._watch = Watch(Shared(run.state), port)
                self._guarded.shared = self._watch.shared
            watch = self._watch
        watch.show()
        if not is_interactive() if block is None else block:
            with watch:
                watch.wait()
        return watch

    def to_torch(self) -> Sequential:
        """A copy as a PyTorch module, which takes raw values and gives what `predict` does."""
        if not find_spec("torch"):
            raise InputError("to_torch needs PyTorch. Run: pip install torch")
        from playground.formats.torch_module import to_torch

        return to_torch(self._source())

    def _write(self, path: FilePath, kind: str, *, with_rows: bool, force: bool) -> None:
        write_file(path, EXPORTS[kind].write(self._source(with_rows)), kind, force=force)

    def _take_rows(
        self, X: Any, y: Any, validation: Any, values: dict[str, Any], *, may_rescale: bool
    ) -> None:
        given = Given(X, y, validation, self._folder)
        notes = take_rows(self._guarded, given, values, may_rescale=may_rescale)
        self._notes = self._notes if notes is None else notes

    def _train(self, call: Epochs, callback: Callable[[EpochReport], object] | None) -> None:
        while call.left:
            with self._guarded.using(changes=True, gives_way=True):
                has_ended = call.train_slice(
                    self._run, self._guarded.past, 1 if callback else call.left
                )
                report = call.report(self._run) if callback and has_ended else None
            if callback and report:
                self._is_in_callback = True
                try:
                    answer = callback(report)
                finally:
                    self._is_in_callback = False
                if isinstance(answer, bool | np.bool_) and answer:
                    return
                self._guarded.past.note_change(self.epoch)

    def _source(self, with_rows: bool = False) -> ExportSource:
        with self._guarded.using():
            return ExportSource.of(self._run, self._guarded.past, with_rows=with_rows)

    def _outputs(self, X: Any, *, warn: bool) -> Floats:
        dataset = self._run.dataset
        inputs = inputs_of(dataset, X)
        if note := warn and far_note(dataset, inputs):
            _log.warning("%s", note)
        return self._run.model.predict(inputs)

    def _reshape(self, command: Command) -> None:
        with self._guarded.using(changes=True):
            command.apply(self._run)
