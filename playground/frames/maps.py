"""Pictures of what units answer over the inputs, as shades from -127 to 127."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import winners
from playground.engine.memory import Floats
from playground.frames.view import View, has_surface, is_banded, source_of
from playground.run.run import Run

SURFACE_SIDE = 48
INPUT_SIDE = 20
_FINE_SIDE = 80


def _bytes(values: Floats) -> NDArray[np.int8]:
    return np.rint(127 * values).astype(np.int8)


def _finite(outputs: Floats) -> Floats:
    """(pixels, units) to (units, pixels)."""
    values = np.array(outputs.T, order="C")
    return values if np.isfinite(values).all() else np.nan_to_num(values, posinf=1e30, neginf=-1e30)


def unit_shades(outputs: Floats, activation: str) -> NDArray[np.int8]:
    """A unit that passes ±1 is scaled down."""
    values = 2 * _finite(outputs) - 1 if activation == "sigmoid" else _finite(outputs)
    return _bytes(values / np.abs(values).max(axis=1, keepdims=True, initial=1))


def output_range(run: Run) -> tuple[float, float]:
    """The outputs that the two ends of the colour scale stand for."""
    return (-1, 1) if run.dataset.task == "values" or run.model.output == "tanh" else (0, 1)


def output_shades(run: Run, outputs: Floats) -> NDArray[np.int8]:
    values = _finite(outputs).clip(*output_range(run))
    return _bytes(values if output_range(run)[0] else 2 * values - 1)


def layer_shades(run: Run, layer: int, outputs: Floats) -> NDArray[np.int8]:
    if layer == len(run.model.weights):
        return output_shades(run, outputs)
    return unit_shades(outputs, run.model.activations[layer - 1] if layer else "linear")


def _surface(run: Run, view: View) -> dict[str, Any]:
    dataset, discrete = run.dataset, view.playback.discrete
    if len(source_of(dataset).names) == 1:
        top_row = view.grid(dataset, 2 * SURFACE_SIDE)[: 2 * SURFACE_SIDE]
        outputs = _finite(run.model.predict(top_row)).clip(-9, 9)
        return {"line": outputs[min(view.playback.shows, len(outputs)) - 1]}
    # Hard edges show their pixels, and a middling network draws hard edges at little cost.
    # A run at rest can afford them too.
    work, is_still = run.model.work_per_row, not (run.is_training or run.is_dragged)
    is_fine = discrete or 800 < work < 6000 or (is_still and run.trainer.started and work < 40_000)
    side = SURFACE_SIDE // 2 if view.is_crowded else _FINE_SIDE if is_fine else SURFACE_SIDE
    outputs = run.model.predict(view.grid(dataset, side))
    if dataset.task == "classes":
        ranked = np.sort(output_shades(run, outputs).astype(np.int16), axis=0)
        lead = np.full(side * side, 127) if discrete else 43 + (ranked[-1] - ranked[-2]) // 3
        classes = winners(dataset.task, outputs).astype(np.uint8)
        return {"surfaceSide": side, "surface": lead.astype(np.int8), "winners": classes}
    shown = min(view.playback.shows, outputs.shape[1]) - 1
    shades = output_shades(run, outputs[:, shown : shown + 1])
    if discrete:
        output = "tanh" if dataset.task == "values" else run.model.output  # Amounts go by sign.
        shades = (254 * winners("flags", outputs[:, shown : shown + 1], output) - 127).astype(
            np.int8
        )
    return {"surfaceSide": side, "surface": shades}


def maps(run: Run, view: View) -> dict[str, Any]:
    """The decision surface, and a small map for each unit after the inputs."""
    model = run.model
    side = 12 if max(model.sizes[1:]) <= 16 else 8  # Units in wide layers are drawn small.
    side = len(run.dataset.train.inputs) if is_banded(run.dataset) else side
    layers = model.trace(view.grid(run.dataset, side))
    surface = _surface(run, view) if has_surface(run.dataset) else {}
    if model.sizes[-1] == 1 and "surface" in surface:
        layers.pop()  # The surface is the one output's map.
    shades = [layer_shades(run, layer, layers[layer]) for layer in range(1, len(layers))]
    units = np.concatenate(shades) if shades else np.empty(0, np.int8)
    return {"sizes": model.sizes, "side": side, "units": units, **surface}


def focus(run: Run, view: View) -> dict[str, Any]:
    """One unit's map, large."""
    sizes = run.model.sizes
    if len(view.unit) != 2 or not (
        view.unit[0] < len(sizes) and view.unit[1] < sizes[view.unit[0]]
    ):
        return {"unit": None}
    layer, index = view.unit
    outputs = run.model.trace(view.grid(run.dataset, SURFACE_SIDE))[layer][:, index : index + 1]
    return {
        "unit": view.unit,
        "side": SURFACE_SIDE,
        "shades": layer_shades(run, layer, outputs),
    }
