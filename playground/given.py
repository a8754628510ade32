"""What a Python program gives a network: arrays, or a table as a path or in memory.

The table reader is imported only where it is needed, since Polars is slow to load.
"""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from playground.data import features
from playground.data.arrays import read_inputs, read_rows
from playground.data.dataset import Dataset
from playground.data.encoding import Encoding
from playground.data.own_rows import plain_encoding
from playground.data.tables.choices import Choices, Progress, TableLimits, digest_of
from playground.engine.kernels import Rows
from playground.engine.memory import Floats
from playground.errors import InputError
from playground.formats.files import read_file
from playground.run.snapshot import is_snapshot

if TYPE_CHECKING:
    from playground.data.tables.table import Table

_log = logging.getLogger("playground")


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def open_table(given: Any, choices: Choices, progress: Progress = lambda _: None) -> "Table":
    from playground.data.tables.inputs import python_table
    from playground.data.tables.table import read_table

    if not _is_path(given):
        return python_table(given)
    data = read_file(given)
    if is_snapshot(data):
        raise InputError("That file is a saved network, not a table. Open it with Network.load.")
    return read_table(data, Path(given).name, choices, TableLimits(), progress)


def _raw_width(dataset: Dataset) -> int:
    return len(features.raw_names(dataset.features)) or int(dataset.train.inputs.shape[1])


def inputs_of(dataset: Dataset, given: Any) -> Floats:
    if not (dataset.table_encoding or _is_path(given)):
        return features.encode(read_inputs(given, _raw_width(dataset)), dataset.features)
    from playground.data.tables import inputs

    encoding, doubts = dataset.encoding or plain_encoding(dataset), inputs.Doubts()
    if _is_path(given):
        grid = inputs.open_for(encoding, read_file(given), Choices(), TableLimits())
        encoded = np.vstack([each for _, each in inputs.file_inputs(encoding, grid, doubts)])
        notes = grid.notes
    else:
        encoded, notes = inputs.python_inputs(encoding, given, doubts), []
    for note in *notes, *inputs.notes_on(doubts):
        _log.warning("%s", note)
    return encoded


def _own_table(encoding: Encoding | None, folder: Path) -> "Table":
    """A saved network's table, if the very same file lies beside it or in the working folder."""
    origin = encoding and encoding.origin
    if not (origin and origin.name):
        raise InputError("This network has no rows to train on. Give it some.")

    for path in (each / Path(origin.name).name for each in (folder, Path())):
        if path.is_file() and digest_of(read_file(path)) == origin.digest:
            return open_table(path, origin.choices)
    raise InputError(
        f"This network was saved without its rows, and {origin.name!r} is not beside it unchanged. "
        "Give the table to train(), or with --table."
    )


def rows_of(
    dataset: Dataset, X: Any, y: Any, output: str, folder: Path
) -> tuple[Dataset, list[str]]:
    """The data set that `Network.train` is to use, and notes on it."""
    if X is None and y is None and dataset.has_rows:
        return dataset, []
    if y is not None and not dataset.table_encoding:
        sizes = _raw_width(dataset), dataset.train.targets.shape[1]
        inputs, targets = read_rows(X, y, sizes, dataset.task, output)
        rows = Rows(features.encode(inputs, dataset.features), targets)
        return Dataset(rows, dataset.task, features=dataset.features), []
    if not (X is None or dataset.table_encoding or _is_path(X)):
        raise InputError("Training needs y, the target for each row of X.")

    from playground.data.tables.inputs import with_targets
    from playground.data.tables.prepare import prepare_again

    encoding = dataset.encoding or plain_encoding(dataset)
    if X is None:
        table = _own_table(dataset.encoding, folder)
    elif y is not None:
        table = with_targets(encoding, open_table(X, Choices()), y)
    else:
        origin = encoding.origin
        is_same = origin and _is_path(X) and digest_of(read_file(X)) == origin.digest
        table = open_table(X, origin.choices if origin and is_same else Choices())
    prepared, notes = prepare_again(table, encoding, output, holds_back=y is None)
    for note in notes if y is None else ():
        _log.warning("%s", note)
    return prepared, notes
