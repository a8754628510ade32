"""What a Python program gives a network: arrays, or a table as a path or in memory.

The table reader is imported only where it is needed, since Polars is slow to load.
"""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from playground.data import features
from playground.data.arrays import read_inputs, read_rows
from playground.data.dataset import Dataset
from playground.data.encoding import Encoding, Origin, Task, tidy_name
from playground.data.own_rows import encoding_of, raw_encoding
from playground.data.scaling import PLAIN
from playground.data.tables.choices import Choices, Progress, TableLimits, digest_of
from playground.data.tables.matching import places_of
from playground.engine.kernels import Rows
from playground.engine.memory import Floats
from playground.errors import InputError
from playground.formats.files import digest_of_file, read_file
from playground.run.run import Run
from playground.run.snapshot import is_snapshot

if TYPE_CHECKING:
    from playground.data.tables.table import Table

_log = logging.getLogger("playground")


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def open_table(
    given: Any, choices: Choices, progress: Progress = lambda _: None, origin: Origin | None = None
) -> "Table":
    """If it is the file of `origin`, it is read as it was then."""
    from playground.data.tables.memory import python_table
    from playground.data.tables.table import read_table

    if not _is_path(given):
        return python_table(given)
    data = read_file(given)
    if is_snapshot(data):
        raise InputError("That file is a saved network, not a table. Open it with Network.load.")
    if origin and origin.digest == digest_of(data):
        choices = origin.choices
    code_page = origin.code_page if origin else None
    return read_table(data, Path(given).name, choices, TableLimits(), progress, code_page)


def _raw_width(dataset: Dataset) -> int:
    return len(features.raw_names(dataset.features)) or int(dataset.train.inputs.shape[1])


def _column_names(given: Any, width: int) -> list[str]:
    """Of a data frame, a dict of columns or one row of either; none unless all are text."""
    if isinstance(given, np.ndarray | list):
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
    if dataset.encoding and not dataset.features:
        places = places_of(dataset.encoding, [tidy_name(each) for each in names], has_header=True)
    return np.array([given[names[at]] for at in places]).T


def inputs_of(dataset: Dataset, given: Any) -> Floats:
    """The network's own inputs for these raw rows."""
    if not (dataset.table_encoding or _is_path(given)):
        affine = dataset.scaling.inputs
        dtype = np.float32 if affine.is_plain else float
        raw = read_inputs(_in_order(dataset, given), _raw_width(dataset), dtype)
        return features.encode(affine.apply(raw), dataset.features)
    from playground.data.tables import inputs

    encoding, doubts = raw_encoding(dataset), inputs.Doubts()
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
        if path.is_file() and digest_of_file(path) == origin.digest:
            return path
    raise InputError(
        f"This network was saved without its rows, and {origin.name!r} is not beside it unchanged. "
        "Give the table to train(), or with --table."
    )


def _of_arrays(dataset: Dataset, X: Any, y: Any, output: str, dtype: type) -> Dataset:
    sizes, task = (_raw_width(dataset), dataset.train.targets.shape[1]), dataset.task
    is_open = output == "sigmoid" and task != "values" and sizes[1] > 1
    if is_open and np.ndim(y) == 1:
        task = "classes"  # Class numbers ask for one winner, whatever the outputs are.
    inputs, targets = read_rows(_in_order(dataset, X), y, sizes, task, output, dtype)
    if is_open and (np.count_nonzero(targets > 0.5, axis=1) != 1).any():
        task = "flags"
    rows = Rows(features.encode(inputs, dataset.features), targets)
    encoding, names = dataset.encoding, [tidy_name(each) for each in _column_names(X, sizes[0])]
    if len(names) == sizes[0] and not (dataset.features or (encoding and encoding.is_named)):
        in_order = places_of(encoding, names, has_header=True) if encoding else range(len(names))
        encoding = encoding_of(dataset).with_names([names[at] for at in in_order])
    bare = Dataset(rows, dataset.task, features=dataset.features, encoding=encoding)
    return with_task(bare, task)


def with_task(dataset: Dataset, task: Task) -> Dataset:
    """For arrays, whose several outputs may have one winner or be independent."""
    if task == dataset.task:
        return dataset
    encoding = dataset.encoding
    if encoding:
        plain = Encoding.plain(["x"], dataset.train.targets.shape[1], task)
        encoding = encoding.changed(targets=plain.targets, task=task)
    return replace(dataset, task=task, encoding=encoding, source=None, plane=None)


def rows_of(
    run: Run, dataset: Dataset, X: Any, y: Any, output: str, folder: Path
) -> tuple[Dataset, list[str]]:
    """The new rows that `Network.train` is to use in place of `dataset`, and notes on them.

    The rows of arrays are raw, whatever scaling their encoding has.
    """
    if y is not None and not dataset.table_encoding:
        return _of_arrays(dataset, X, y, output, float if run.scales_arrays else np.float32), []
    if not (X is None or dataset.table_encoding or _is_path(X)):
        raise InputError("Training needs y, the target for each row of X.")

    from playground.data.tables.memory import python_table, python_targets
    from playground.data.tables.prepare import prepare_again

    encoding, targets = encoding_of(dataset), None
    origin = encoding.origin
    if y is None or _is_path(X):
        table = open_table(_own_table(origin, folder) if X is None else X, Choices(), origin=origin)
    else:
        table = python_table(X, len(encoding.inputs))
    if y is not None:
        targets = python_targets([each.name for each in encoding.targets], y, len(table.lines))
    if encoding.is_of_arrays:
        encoding = encoding.with_scaling(PLAIN)
    prepared, notes = prepare_again(
        table, encoding, output, loss_on=run.trained_loss, targets=targets
    )
    for note in notes if y is None else ():
        _log.warning("%s", note)
    return prepared, notes
