"""People's own rows as a data set, with a plane through their inputs to draw maps on."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from playground.data.dataset import TEST, TRAIN, Dataset, Source
from playground.data.encoding import Encoding, Numbers
from playground.data.features import FEATURES, raw_names
from playground.data.scaling import FEW_ROWS, blurred, bounds_of, is_far
from playground.engine.kernels import Rows
from playground.engine.memory import Floats

_MOST_POINTS = 400
_POWER_STEPS = 8


def _main_directions(centred: NDArray[np.float64]) -> NDArray[np.float64]:
    """(2, inputs), by power iteration: a full decomposition of a wide table takes seconds."""
    directions = np.random.RandomState(0).normal(size=(centred.shape[1], 2))
    for _ in range(_POWER_STEPS):
        directions = np.linalg.qr(centred.T @ (centred @ directions))[0]
    return np.resize(directions.T, (2, centred.shape[1]))


def _plane(encoding: Encoding, inputs: Floats) -> Floats:
    """(3, inputs): the middle, and the steps from there to the right edge and to the top."""
    width = inputs.shape[1]
    sample = inputs[:: 1 + len(inputs) // _MOST_POINTS] if len(inputs) else np.eye(2, width) * 2 - 1
    if len(sample) < FEW_ROWS:
        sample = blurred(sample)
    middle = sample.mean(axis=0, dtype=np.float64)
    centred = sample - middle
    directions = np.eye(2, width) if encoding.has_own_axes else _main_directions(centred)
    along = centred @ directions.T
    spread = np.where(along.std(axis=0) > 0, along.std(axis=0), 1)
    # In half deviations, so that the edges give away no single row.
    reach = np.minimum(np.ceil(2 * np.abs(along).max(axis=0) / spread + 0.3) / 2, 4) * spread
    return np.vstack([middle, directions * reach[:, None]]).clip(-1e30, 1e30).astype(np.float32)


def own_dataset(
    encoding: Encoding,
    train: Rows,
    test: Rows | None = None,
    plane: Floats | None = None,
    bounds: Floats | None = None,
) -> Dataset:
    if bounds is None and len(train.inputs):
        bounds = bounds_of(train.inputs)
    plane = _plane(encoding, train.inputs) if plane is None else plane
    test = test if test and len(test.inputs) else None
    shown = [(role, rows) for role, rows in ((TRAIN, train), (TEST, test)) if rows]
    names = tuple(encoding.input_names) if encoding.has_own_axes else ("across", "up")
    plane = plane[: 1 + len(names)]
    inputs, targets = (
        np.vstack([rows[side][:_MOST_POINTS] for _, rows in shown]) for side in range(2)
    )
    source = Source(
        place_on(plane, inputs),
        targets,
        np.array([role for role, rows in shown for _ in rows.inputs[:_MOST_POINTS]], np.uint8),
        names,
        tuple(encoding.output_names),
        view=(-1, 1),
        ticks=(0,),
    )
    return Dataset(
        train, encoding.task, test, source, encoding=encoding, plane=plane, bounds=bounds
    )


def place_on(plane: Floats, inputs: Floats) -> Floats:
    """Where these inputs fall on the plane, from -1 to 1 each way."""
    steps = plane[1:].astype(np.float64)
    places = (inputs - plane[0]) @ steps.T / np.maximum(np.square(steps).sum(axis=1), 1e-60)
    return np.asarray(places.clip(-1e6, 1e6), np.float32)


def far_columns(dataset: Dataset, inputs: Floats) -> dict[str, NDArray[np.bool_]]:
    """For each column in which any is: the rows that are far outside the training range."""
    far = is_far(dataset.bounds, inputs)
    if not np.count_nonzero(far):
        return {}
    encoding = encoding_of(dataset)
    pairs = zip(encoding.inputs, encoding.spans, strict=True)
    rows = {each.name: far[:, span.start] for each, span in pairs if isinstance(each, Numbers)}
    return {name: each for name, each in rows.items() if each.any()}


def far_note(dataset: Dataset, inputs: Floats) -> str:
    if not (columns := far_columns(dataset, inputs)):
        return ""
    rows = np.flatnonzero(np.any(list(columns.values()), axis=0))
    name = next(name for name, each in columns.items() if each[rows[0]])
    more = f" In all, {len(rows):,} rows are that far out." if len(rows) > 1 else ""
    return (
        f"In row {rows[0] + 1}, {name!r} is far outside the training range, so the answer may well "
        f"be wrong.{more}"
    )


def no_rows(inputs: int, outputs: int) -> Rows:
    return Rows(np.empty((0, inputs), np.float32), np.empty((0, outputs), np.float32))


def encoding_of(dataset: Dataset) -> Encoding:
    """Its own or, if it has none, one with made-up names and no scales."""
    if dataset.encoding:
        return dataset.encoding
    inputs, targets = dataset.train
    names = [FEATURES[name].label for name in dataset.features]
    names = names or [f"x{at + 1}" for at in range(inputs.shape[1])]
    return Encoding.plain(names, targets.shape[1], dataset.task)


def raw_encoding(dataset: Dataset) -> Encoding:
    """Of the values that a person gives, before any input features."""
    if dataset.encoding and not dataset.features:
        return dataset.encoding
    names = raw_names(dataset.features) or (dataset.source.names if dataset.source else ())
    outputs = dataset.train.targets.shape[1]
    return Encoding.plain(names, outputs, dataset.task) if names else encoding_of(dataset)


def described(dataset: Dataset) -> Dataset:
    """A caller's bare arrays with names, so that they can be drawn and saved."""
    if dataset.source:
        return dataset
    encoding = encoding_of(dataset)
    named = own_dataset(encoding, dataset.train, bounds=dataset.bounds)
    return replace(named, features=dataset.features)
