"""The open tab's part of a frame, and what it lays over the diagram."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground import frames
from playground.analysis import spaces
from playground.analysis.explain import NextUpdate, listed
from playground.experiment.run import Run
from playground.nn.compiled.memory import Floats
from playground.views.view import View

_LINES, _POINTS_PER_LINE = 9, 25
_MOST_ROWS_OFFERED = 64
_LARGEST_BATCH = 2000


def _can_explain(run: Run) -> bool:
    return 0 < min(run.hyper.batch_size, len(run.dataset.train.inputs)) <= _LARGEST_BATCH


def _where(run: Run, view: View) -> tuple[NextUpdate, int, int]:
    """The next update, with the view's stage and row brought within it."""
    update = run.once(NextUpdate)
    return update, min(view.stage, len(update.stages) - 1), min(view.row, len(update.rows) - 1)


def _steps(run: Run, view: View) -> frames.Study:
    if not _can_explain(run):
        return {"summary": f"To follow an update, choose a batch of up to {_LARGEST_BATCH:,} rows."}
    update, stage, row = _where(run, view)
    sizes = run.model.sizes
    usual = len(sizes) - 2, 0, 0
    layer, unit, *source = view.target or usual
    if not (
        layer + 1 < len(sizes)
        and unit < sizes[layer + 1]
        and all(each < sizes[layer] for each in source)
    ):
        layer, unit, *source = usual
    origin = source[0] if source else None
    name = update.name(layer + 1) + (f" unit {unit + 1}" if sizes[layer + 1] > 1 else "")
    lines = [] if source else update.unit_lines(row, layer, unit)
    has_change = bool(source) or run.model.has_biases
    inputs = run.dataset.train.inputs[update.rows[:_MOST_ROWS_OFFERED]]
    return {
        "stage": stage,
        "stages": len(update.stages),
        "phase": update.stages[stage][0],
        "summary": update.summary(stage, row),
        "row": row,
        "rows": [listed(each) for each in inputs],
        "subject": f"The weight from unit {source[0] + 1} before it to {name}"
        if source
        else name.capitalize(),
        "lines": lines + (update.change_lines(row, layer, unit, origin) if has_change else []),
        "gathering": update.gathering(layer, unit, origin) if has_change else [],
    }


def _space(run: Run, view: View) -> frames.Study:
    sizes = run.model.sizes
    layer = min(*view.space[:1], len(sizes) - 2) if view.space else len(sizes) - 2
    grid = view.grid(run.dataset, _POINTS_PER_LINE).reshape(_POINTS_PER_LINE, _POINTS_PER_LINE, -1)
    every = _POINTS_PER_LINE // (_LINES - 1)
    lines = np.vstack([grid[::every], grid.transpose(1, 0, 2)[::every]]).reshape(-1, sizes[0])
    lines = lines if len(run.dataset.plot.names) <= 2 else lines[:0]
    fields = spaces.hidden_space(run, lines, layer, view.space[1:])
    return fields | {"layer": layer, "units": view.space[1:], "perLine": _POINTS_PER_LINE}


def study(run: Run, view: View) -> frames.Study:
    build = {"steps": _steps, "space": _space}.get(view.tab)
    has_rows = run.dataset.has_rows
    fields = build(run, view) if build and has_rows else {}
    return {**fields, "tab": view.tab}


def _scaled(arrays: list[NDArray[Any]], to: float) -> list[NDArray[Any]]:
    """One scale for all layers, so that they can be compared."""
    finite = [np.nan_to_num(each).astype(np.float64) for each in arrays]
    most = max(float(np.abs(each).max(initial=0)) for each in finite)
    return [each * (to / most if most else 0) for each in finite]


def overlay(run: Run, view: View) -> tuple[frames.Overlay, list[NDArray[Any]]] | None:
    """Values for the units and a matrix for each layer's lines, in place of maps and weights."""
    if not run.dataset.has_rows:
        return None
    if view.tab == "steps" and not view.playback.gradient and _can_explain(run):
        return _stage(run, view)
    if not view.playback.gradient:
        return None
    rows, layers = run.layer_numbers()
    with np.errstate(all="ignore"):
        gradients = [before.outputs.T @ own.deltas / len(rows) for before, own in pairwise(layers)]
        sizes = " · ".join(f"{np.nan_to_num(np.abs(each).mean()):.1g}" for each in gradients)
    return {"lineMeans": "gradient", "lineNote": f"Mean gradient by layer: {sizes}."}, _scaled(
        gradients, 4
    )


def _stage(run: Run, view: View) -> tuple[frames.Overlay, list[NDArray[Any]]]:
    update, stage, row = _where(run, view)
    (phase, reached), model = update.stages[stage], run.model
    outputs: list[Floats] = [np.nan_to_num(each.outputs[row]) for each in update.layers]
    deltas: list[Floats] = [np.nan_to_num(each.deltas[row]) for each in update.layers]
    layers = range(len(outputs))
    with np.errstate(all="ignore"):
        if phase == "apply":
            return {"lineMeans": "change"}, _scaled(
                [new - old for new, old in zip(update.after.weights, model.weights, strict=True)], 4
            )
        if phase == "backward":
            values = [(deltas if layer >= reached else outputs)[layer] for layer in layers]
            shades = [
                *(np.clip(each, -1, 1) for each in outputs[:reached]),
                *_scaled(deltas[reached:], 1),
            ]
            lines = _scaled(
                [
                    np.outer(outputs[layer], deltas[layer + 1])
                    if layer + 1 >= reached
                    else 0 * model.weights[layer]
                    for layer in layers[:-1]
                ],
                4,
            )
        else:
            values = outputs[: reached + 1]
            shades = [np.clip(each, -1, 1) for each in values]
            lines = [
                np.nan_to_num(outputs[layer][:, None] * model.weights[layer])
                if layer < reached
                else 0 * model.weights[layer]
                for layer in layers[:-1]
            ]
    return {
        "lineMeans": "gradient" if phase == "backward" else "signal",
        "values": np.concatenate(values),
        "shades": np.rint(127 * np.concatenate(shades)).astype(np.int8),
    }, lines
