"""The open tab's part of a frame, and what it lays over the diagram."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground import frames
from playground.analysis import spaces
from playground.data.dataset import TRAIN, TruthTable
from playground.experiment.run import Run
from playground.views import steps
from playground.views.view import View

_LINES, _POINTS_PER_LINE = 9, 25
_MOST_NAMED_CELLS = 12


def _grid_lines(run: Run, view: View) -> frames.Floats:
    dataset, side = run.dataset, _POINTS_PER_LINE
    if dataset.picture_side or len(dataset.plot.names) > 2:
        return dataset.train.inputs[:0]
    grid, every = view.grid(dataset, side).reshape(side, side, -1), side // (_LINES - 1)
    return np.vstack([grid[::every], grid.transpose(1, 0, 2)[::every]]).reshape(-1, grid.shape[2])


def _space(run: Run, view: View) -> frames.Study:
    sizes = run.model.sizes
    layer = min(*view.space[:1], len(sizes) - 2) if view.space else len(sizes) - 2
    if run.settings.redraw and run.settings.hidden and not view.space:
        layer = 1 + int(np.argmin(run.settings.hidden))
    fields = spaces.hidden_space(run, _grid_lines(run, view), layer, view.space[1:])
    raw = run.dataset.plot.raw[run.dataset.plot.roles == TRAIN]
    if isinstance(run.dataset, TruthTable) and raw.size <= _MOST_NAMED_CELLS:
        fields["names"] = [",".join(f"{each:.3g}" for each in row) for row in raw]
    return fields | {"layer": layer, "units": view.space[1:], "perLine": _POINTS_PER_LINE}


def study(run: Run, view: View) -> frames.Study:
    build = {"steps": steps.fields, "space": _space}.get(view.tab)
    has_rows = run.dataset.has_rows
    fields = build(run, view) if build and has_rows else {}
    return {**fields, "tab": view.tab}


def overlay(run: Run, view: View) -> tuple[frames.Overlay, list[NDArray[Any]]] | None:
    """Values for the units and a matrix for each layer's lines, in place of maps and weights."""
    if not run.dataset.has_rows:
        return None
    if view.tab == "steps" and not view.playback.gradient and steps.can_explain(run):
        return steps.overlay(run, view)
    if not view.playback.gradient:
        return None
    rows, layers = run.layer_numbers()
    with np.errstate(all="ignore"):
        gradients = [before.outputs.T @ own.deltas / len(rows) for before, own in pairwise(layers)]
        sizes = " · ".join(f"{np.nan_to_num(np.abs(each).mean()):.1g}" for each in gradients)
    return {"lineMeans": "gradient", "lineNote": f"Mean gradient by layer: {sizes}."}, steps.scaled(
        gradients, 4
    )
