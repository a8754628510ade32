"""Pictures of what units answer over the inputs, as shades from -127 to 127."""

import numpy as np
from numpy.typing import NDArray

from playground import frames
from playground.data.pictures.dataset import Pictures
from playground.data.tasks import MULTICLASS
from playground.experiment.run import Run
from playground.nn.compiled.memory import Floats
from playground.views.pictures import tile_in_focus
from playground.views.view import View, is_banded

SURFACE_SIDE = 48
INPUT_SIDE = 20
_FINE_SIDE = 80


def _bytes(values: NDArray[np.floating]) -> NDArray[np.int8]:
    return np.rint(127 * values).astype(np.int8)


def _finite(outputs: Floats) -> Floats:
    """(pixels, units) to (units, pixels)."""
    values = np.array(outputs.T, order="C")
    return values if np.isfinite(values).all() else np.nan_to_num(values, posinf=1e30, neginf=-1e30)


def unit_shades(outputs: Floats, activation: str) -> NDArray[np.int8]:
    """A unit that passes ±1 is scaled down."""
    values = 2 * _finite(outputs) - 1 if activation == "sigmoid" else _finite(outputs)
    return _bytes(values / np.abs(values).max(axis=1, keepdims=True, initial=1))


def output_shades(run: Run, outputs: Floats) -> NDArray[np.int8]:
    low, high = run.dataset.output_range(run.model.output)
    values = _finite(outputs).clip(low, high)
    return _bytes(values / high if low else 2 * values - 1)


def segment_pictures() -> NDArray[np.int8]:
    """For each of a digit's segments, a faint 8 in which that one is lit."""
    top, middle, bottom = slice(0, 3), slice(8, 11), slice(17, 20)
    upper, lower = slice(2, 9), slice(10, 18)
    left, across, right = slice(3, 6), slice(6, 14), slice(14, 17)
    places = (top, across), (upper, right), (lower, right), (bottom, across), (lower, left)
    lit = np.zeros((7, INPUT_SIDE, INPUT_SIDE), bool)
    for picture, place in zip(lit, (*places, (upper, left), (middle, across)), strict=True):
        picture[place] = True
    return np.where(lit, 127, 30 * lit.any(axis=0)).astype(np.int8)


def column_shades(run: Run, column: int, outputs: Floats) -> NDArray[np.int8]:
    """The diagram's columns count from 0 at the inputs."""
    if column == len(run.model.weights):
        return output_shades(run, outputs)
    return unit_shades(outputs, run.model.activations[column - 1] if column else "linear")


def _lead(shades: NDArray[np.int8]) -> NDArray[np.int16]:
    """How far the greatest class is ahead of the next, at each pixel. Sorting is far slower."""
    first, second = np.full((2, shades.shape[1]), -127, np.int16)
    for each in shades:
        first, second = np.maximum(first, each), np.maximum(second, np.minimum(first, each))
    return np.asarray(first - second, np.int16)


def surface(run: Run, view: View, side: int | None = None) -> frames.Surface:
    """The network's answer at every input. With no `side`, as fine as can be afforded."""
    if not run.dataset.has_surface:
        return {}
    dataset, discrete = run.dataset, view.playback.discrete
    if len(dataset.plot.names) == 1:
        top_row = view.grid(dataset, 2 * SURFACE_SIDE)[: 2 * SURFACE_SIDE]
        reach = 9 * dataset.output_range(run.model.output)[1]
        outputs = _finite(run.model.predict(top_row)).clip(-reach, reach)
        return {"line": outputs[min(view.playback.shows, len(outputs)) - 1]}
    # A coarse grid shows along sharp boundaries, so a fine one is used whenever it is affordable:
    # for a network of middling size, and for one that is not training.
    work, is_still = run.model.work_per_row, not (run.is_training or run.drag)
    is_fine = discrete or 800 < work < 6000 or (is_still and run.trainer.started and work < 40_000)
    side = (
        SURFACE_SIDE // 2 if view.is_crowded else side or (_FINE_SIDE if is_fine else SURFACE_SIDE)
    )
    outputs = run.model.predict(view.grid(dataset, side))
    if dataset.task is MULTICLASS:
        lead = (
            np.full(side * side, 127) if discrete else 43 + _lead(output_shades(run, outputs)) // 3
        )
        classes = dataset.task.decide(outputs).astype(np.uint8)
        return {"surfaceSide": side, "surface": lead.astype(np.int8), "winners": classes}
    shown = min(view.playback.shows, outputs.shape[1]) - 1
    outputs = outputs[:, shown : shown + 1]
    if discrete:
        sides = 254 * dataset.task.decide(outputs, run.model.output) - 127
        return {"surfaceSide": side, "surface": sides.astype(np.int8)}
    return {"surfaceSide": side, "surface": output_shades(run, outputs)}


def maps(run: Run, view: View) -> frames.Maps:
    """The decision surface, and a small map for each unit after the inputs."""
    model = run.model
    if run.dataset.picture_side:  # They have tiles instead.
        return {"sizes": model.sizes, "side": 1, "units": np.empty(0, np.int8)}
    side = 12 if max(model.sizes[1:]) <= 16 else 8  # Units in wide layers are drawn small.
    side = len(run.dataset.train.inputs) if is_banded(run.dataset) else side
    columns = model.trace(view.grid(run.dataset, side))
    answers = surface(run, view)
    if model.sizes[-1] == 1 and "surface" in answers:
        columns.pop()  # The surface is the one output's map.
    shades = [column_shades(run, at, columns[at]) for at in range(1, len(columns))]
    units = np.concatenate(shades) if shades else np.empty(0, np.int8)
    return {"sizes": model.sizes, "side": side, "units": units, **answers}


def focus(run: Run, view: View) -> frames.Focus:
    """One unit's map, large."""
    sizes = run.model.sizes
    if len(view.unit) != 2 or view.unit[0] >= len(sizes) or view.unit[1] >= sizes[view.unit[0]]:
        return {"unit": None}
    if isinstance(run.dataset, Pictures):
        return tile_in_focus(run, view, run.dataset)
    column, index = view.unit
    outputs = run.model.trace(view.grid(run.dataset, SURFACE_SIDE))[column][:, index : index + 1]
    return {"unit": view.unit, "side": SURFACE_SIDE, "shades": column_shades(run, column, outputs)}
