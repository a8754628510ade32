"""Checking what a Python program gives a network: settings, weights, arrays and tables.

The table reader is imported only where it is needed, since Polars is slow to load.
"""

import logging
import operator
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from playground.data import features
from playground.data.arrays import read_inputs, read_like, read_rows
from playground.data.dataset import Dataset
from playground.data.encoding import Encoding, Origin, tidy_name
from playground.data.own import ArrayData, OwnData
from playground.data.pictures.dataset import Pictures
from playground.data.scaling import PLAIN
from playground.data.tables.choices import Choices, Progress, TableLimits, digest_of
from playground.data.tables.matching import places_of
from playground.data.tasks import BINARY, MULTICLASS, Task
from playground.errors import InputError, either, refusal
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.formats.files import digest_of_file, file_or_folder, name_of, read_file
from playground.formats.snapshot import is_snapshot
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats

if TYPE_CHECKING:
    from playground.data.tables.table import Table

_log = logging.getLogger("playground")


LEARNING_SETTINGS = tuple(
    name
    for name, each in Settings.declared().items()
    if each.on_change == "live" and name != "stop"
)
"""The settings that can change without losing the weights."""


def whole(name: str, value: int, limits: tuple[int, int] | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise refusal(name, value, "a whole number") from None
    if limits and not limits[0] <= number <= limits[1]:
        raise refusal(name, number, "from {:,} to {:,}".format(*limits))
    return number


def given_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """None leaves a setting as it is."""
    if unknown := given.keys() - set(LEARNING_SETTINGS):
        raise refusal("A setting's name", min(unknown), either(*LEARNING_SETTINGS))
    return {name: value for name, value in given.items() if value is not None}


def check_variation(values: Mapping[str, Any], dataset: Dataset) -> None:
    if Settings.checked(values).variation and not dataset.picture_side:
        raise InputError("variation is only for pictures, and these rows are not read as pictures.")


class Arrays(tuple[Floats, ...]):
    """One array for each layer. Assigning to one writes into it, since the model holds it too."""

    def __setitem__(self, layer: SupportsIndex, values: ArrayLike) -> None:
        self[layer][:] = read_like(values, self[layer])


class ZeroBiases(Arrays):
    """The biases of a network that has none."""

    def __setitem__(self, layer: SupportsIndex, values: ArrayLike) -> None:
        super().__setitem__(layer, values)
        self.check()

    def check(self) -> None:
        if any(each.any() for each in self):
            for each in self:
                each[:] = 0
            raise InputError("Biases are off, so they stay at 0. Call net.set(biases=True) first.")


def table_choices(
    options: dict[str, Any], roles: Mapping[str, Sequence[str | int]], **more: Any
) -> Choices:
    """Takes the choices of how to read a table out of `options`. `roles` lists columns by role."""
    reading = {name: options.pop(name) for name in Choices.model_fields.keys() & options}
    by_column = {
        name: role
        for role, names in roles.items()
        for name in ([names] if isinstance(names, str | int) else names)
    }
    return Choices.checked({**more, "roles": by_column, **reading})


def _is_path(given: object) -> bool:
    return isinstance(given, (str, os.PathLike))


def open_table(
    given: Any, choices: Choices, progress: Progress = lambda _: None, origin: Origin | None = None
) -> Table:
    """If it is the file of `origin`, it is read as it was then."""
    from playground.data.tables.memory import python_table
    from playground.data.tables.opening import open_data

    if not _is_path(given):
        return python_table(given)
    if isinstance(data := file_or_folder(given), bytes):
        if is_snapshot(data):
            raise InputError(
                "That file is a saved network, not a table. Open it with Network.load."
            )
        if origin and origin.digest == digest_of(data):
            choices = origin.choices
    code_page = origin.code_page if origin else None
    return open_data(data, name_of(given), choices, TableLimits(), progress, code_page)


def _known_encoding(dataset: Dataset) -> Encoding | None:
    return dataset.known_encoding if isinstance(dataset, OwnData | Pictures) else None


def has_labels(dataset: Dataset) -> bool:
    return bool((known := _known_encoding(dataset)) and known.has_labels)


def _raw_width(dataset: Dataset) -> int:
    return len(features.raw_names(dataset.features)) if dataset.features else dataset.widths[0]


def _column_names(given: Any, width: int) -> list[str]:
    """Of a data frame, a dict of columns or one row of either; none unless all are text."""
    if isinstance(given, (np.ndarray, list)):
        return []
    is_keyed = isinstance(given, Mapping) or (hasattr(given, "keys") and width > 1)
    names = list(getattr(given, "columns", given.keys() if is_keyed else ()))
    are_text = all(isinstance(each, str) for each in names)
    return names if are_text and len(set(map(str.lower, names))) == len(names) else []


def _in_order(dataset: Dataset, given: Any) -> Any:
    """Named columns, as an array in the order in which the network first met those names."""
    names = _column_names(given, _raw_width(dataset))
    if not names:
        return given
    places: Any = range(len(names))
    if _known_encoding(dataset) and not dataset.features:
        places = places_of(dataset.encoding, [tidy_name(each) for each in names], has_header=True)
    return np.array([given[names[at]] for at in places]).T


def _pictures(dataset: Pictures, given: Any) -> tuple[Any, Floats | None]:
    """The rows of pixels that were given; or, if they were images, the network's inputs."""
    from playground.python.pictures import as_rows, image_inputs

    given = as_rows(dataset, given)
    return given, image_inputs(dataset, given)


def inputs_of(dataset: Dataset, given: Any) -> Floats:
    """The network's own inputs for these raw rows."""
    if isinstance(dataset, Pictures):
        given, found = _pictures(dataset, given)
        if found is not None:
            return found
    if not (dataset.origin or _is_path(given)):
        affine = dataset.scaling.inputs
        dtype = np.float32 if affine.is_plain else float
        raw = read_inputs(_in_order(dataset, given), _raw_width(dataset), dtype)
        return features.encode(affine.apply(raw), dataset.features)
    from playground.data.tables import inputs

    encoding, doubts = dataset.raw_encoding, inputs.Doubts()
    if _is_path(given):
        grid = inputs.open_for(encoding, read_file(given), Choices(), TableLimits())
        encoded = np.vstack([each for _, each in inputs.file_inputs(encoding, grid, doubts)])
        notes = grid.notes
    else:
        encoded, notes = inputs.python_inputs(encoding, given, doubts), []
    for note in *notes, *inputs.notes_on(doubts):
        _log.warning("%s", note)
    return features.encode(encoded, dataset.features)


def _own_table(origin: Origin | None, folder: Path) -> Path:
    """A saved network's table, if the very same file lies beside it or in the working folder."""
    if not (origin and origin.name):
        raise InputError("This network has no rows to train on. Give it some.")
    for path in (each / Path(origin.name).name for each in (folder, Path())):
        # A folder may have changed, but its test pictures are known again one by one.
        if digest_of_file(path) == origin.digest if path.is_file() else path.is_dir():
            return path
    raise InputError(
        f"This network was saved without its rows, and {origin.name!r} is not beside it unchanged. "
        "Give the table to train(), or with --table."
    )


def _class_numbers(encoding: Encoding, labels: Any) -> Any:
    known = encoding.labels(np.arange(len(encoding.classes))).tolist()
    numbers = {name: at for names in (encoding.classes, known) for at, name in enumerate(names)}
    try:
        return np.array([numbers[each] for each in np.ravel(labels).tolist()])
    except KeyError as error:
        raise InputError(f"The network has no output for the class {error.args[0]!r}.") from None


def _of_arrays(dataset: Dataset, X: Any, y: Any, output: str, dtype: type) -> OwnData:
    sizes, task = (_raw_width(dataset), dataset.train.targets.shape[1]), dataset.task
    known = _known_encoding(dataset)
    if known and known.gives_scores and sizes[1] > 1 and np.ndim(y) == 1:
        task, output = MULTICLASS, "softmax"
    if known and known.classes and known.has_labels and np.shape(y)[1:] in ((), (1,)):
        y = _class_numbers(known, y)
    is_open = output == "sigmoid" and task.has_classes and sizes[1] > 1
    if is_open and np.ndim(y) == 1:
        task = MULTICLASS  # Class numbers ask for one winner, whatever the outputs are.
    inputs, targets = read_rows(_in_order(dataset, X), y, sizes, task, output, dtype)
    if is_open and (np.count_nonzero(targets > 0.5, axis=1) != 1).any():
        task = BINARY
    rows = Rows(features.encode(inputs, dataset.features), targets)
    encoding = known
    names = [tidy_name(each) for each in _column_names(X, sizes[0])]
    if len(names) == sizes[0] and not (dataset.features or (encoding and encoding.is_named)):
        in_order = places_of(encoding, names, has_header=True) if encoding else range(len(names))
        encoding = dataset.encoding.with_names([names[at] for at in in_order])
    bare = ArrayData(rows, dataset.task, features=dataset.features, known_encoding=encoding)
    return with_task(bare, task)


def with_task(dataset: Dataset, task: Task) -> OwnData:
    """For arrays, whose several outputs may be classes of one target or be independent."""
    if not isinstance(dataset, OwnData):
        dataset = ArrayData(dataset.train, dataset.task, dataset.test, dataset.features)
    encoding = dataset.known_encoding
    if encoding and task is not dataset.task:
        encoding = encoding.for_task(task)
    return dataset if task is dataset.task else replace(dataset, task=task, known_encoding=encoding)


def rows_of(
    run: Run, dataset: Dataset, X: Any, y: Any, output: str, folder: Path
) -> tuple[OwnData, list[str]]:
    """The new rows that `Network.train` is to use in place of `dataset`, and notes on them.

    The rows of arrays are raw, whatever scaling their encoding has.
    """
    if run.settings.redraw:
        if not (X is y is None and run.own_data):
            raise InputError("This network redraws the pictures that it has, and takes no others.")
        dataset, output = run.own_data, run.own_data.task.usual_output
    if isinstance(dataset, Pictures) and y is not None:
        X, found = _pictures(dataset, X)
        X = X if found is None else dataset.encoding.scaling.inputs.undo(found)
    if y is not None and not dataset.origin:
        return _of_arrays(dataset, X, y, output, float if run.scales_arrays else np.float32), []
    if not (X is None or dataset.origin or _is_path(X)):
        raise InputError("Training needs y, the target for each row of X.")

    from playground.data.tables.memory import python_table, python_targets
    from playground.data.tables.prepare import prepare_again

    encoding, targets = dataset.encoding, None
    origin = encoding.origin
    if y is None or _is_path(X):
        table = open_table(_own_table(origin, folder) if X is None else X, Choices(), origin=origin)
    else:
        table = python_table(X, len(encoding.inputs))
    if y is not None:
        targets = python_targets([each.name for each in encoding.targets], y, len(table.lines))
    if encoding.is_of_arrays:
        encoding = encoding.with_scaling(PLAIN)
    prepared, notes, _ = prepare_again(
        table, encoding, output, loss_on=run.trained_loss, targets=targets
    )
    for note in notes if y is None else ():
        _log.warning("%s", note)
    return prepared, notes


def validation_rows(run: Run, dataset: Dataset, given: Any, output: str) -> Rows:
    """From (X, y) or a table, as `rows_of` gives them: raw for arrays, and encoded for a table."""
    is_pair = (
        isinstance(given, tuple | list) and len(given) == 2 and not isinstance(given[1], Mapping)
    )
    if not (is_pair or dataset.origin or _is_path(given)):
        raise InputError("validation must be a pair, (X, y).")
    X, y = given if is_pair else (given, None)
    try:
        found, _ = rows_of(run, dataset, X, y, output, Path())
    except InputError as error:
        raise InputError(f"In validation: {error}") from None
    parts = filter(None, (found.train, found.test))
    return Rows(*map(np.vstack, zip(*parts, strict=True)))
