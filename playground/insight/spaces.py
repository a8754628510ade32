"""Two flat views of many dimensions: the data as a layer sees it, and the loss round the path."""

from collections.abc import Generator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.engine.kernels import Rows
from playground.engine.memory import Floats
from playground.insight import JOB_SLICE_WORK
from playground.run.checkpoint import Checkpoint
from playground.run.run import Run

LANDSCAPE_SIDE = 29
_MOST_ROWS = 300
_MOST_PATH_POINTS = 64


def main_axes(points: NDArray[Any]) -> tuple[NDArray[np.float64], float]:
    """The two directions (2, dimensions) that best hold these offsets, and their share."""
    _, strengths, axes = np.linalg.svd(points.astype(np.float64), full_matrices=False)
    axes = np.vstack([axes, np.zeros((2, points.shape[1]))])[:2]
    # A direction's sign is arbitrary; fixing it keeps the picture from flipping.
    axes *= np.where(axes @ np.linspace(1, 2, points.shape[1]) < 0, -1, 1)[:, None]
    whole = np.square(strengths).sum()
    return axes, float(np.square(strengths[:2]).sum() / whole) if whole else 1.0


def hidden_space(run: Run, lines: Floats, layer: int, units: tuple[int, ...]) -> dict[str, Any]:
    """The training points and grid `lines` in a layer.

    Two `units` give the axes. With one, the axes are the main components; with none, the first is
    the direction that the next layer reads most.
    """
    inputs, targets = (each[:_MOST_ROWS] for each in run.dataset.train)
    seen = np.nan_to_num(run.model.trace(np.vstack([inputs, lines]))[layer]).clip(-1e9, 1e9)
    if len(units) == 2 and max(units) < seen.shape[1]:
        flat, caption = (
            seen[:, list(units)],
            f"Across: unit {units[0] + 1}. Up: unit {units[1] + 1}.",
        )
    else:
        centred = seen - seen[: len(inputs) or None].mean(axis=0)
        points = centred[: len(inputs) or None]
        axes, share = main_axes(points)
        caption = f"The two main components hold {share:.0%} of the points' spread."
        if not units:
            read = main_axes(np.nan_to_num(run.model.weights[layer].T))[0][0]
            axes = np.array([read, main_axes(points - np.outer(points @ read, read))[0][0]])
            caption = "Across: what the next layer reads most. Up: the main spread that is left."
        flat = centred @ axes.T
    low, spread = flat.min(axis=0), np.ptp(flat, axis=0)
    flat = ((flat - low) / np.maximum(spread, 1e-6)).astype(np.float32)
    middle = (
        targets.mean() if run.dataset.task == "values" else 0 if run.model.output == "tanh" else 0.5
    )
    labels = targets.argmax(axis=1) if run.dataset.task == "classes" else targets[:, -1] > middle
    return {
        "points": flat[: len(inputs)],
        "grid": flat[len(inputs) :],
        "labels": labels.astype(np.uint8),
        "caption": caption,
    }


def landscape(run: Run, checkpoints: list[Checkpoint]) -> Generator[None, None, dict[str, Any]]:
    """A job. The plane goes through today's weights, and the path starts at the last reshape."""
    here, sizes = run.model.memory.parameters.copy(), run.settings.hidden
    path: list[Floats] = []
    for each in reversed([each for each in checkpoints if each.epoch < run.epoch]):
        if each.settings.hidden != sizes or each.parameters.shape != here.shape:
            break
        path.insert(0, each.parameters - here)
    if len(path) < 2 or not run.dataset.has_rows:
        return {"caption": "Train on for a few epochs, so that there is a path to show."}
    picks = np.unique(np.linspace(0, len(path) - 1, _MOST_PATH_POINTS).astype(int))
    offsets = np.array([*(path[pick] for pick in picks), 0 * here])
    axes, share = main_axes(offsets)
    trail = offsets @ axes.T
    margin = 0.3 * np.maximum(np.ptp(trail, axis=0), 0.25 * np.ptp(trail, axis=0).max() + 1e-6)
    xs, ys = np.linspace(trail.min(axis=0) - margin, trail.max(axis=0) + margin, LANDSCAPE_SIDE).T

    model, rule, epoch = run.model.copy(), run.rule, run.epoch
    model.switch_off(run.flow.off)
    rows = Rows(*(each[:1000] for each in run.dataset.train))
    per_slice = max(1, JOB_SLICE_WORK // (model.work_per_row * len(rows.inputs) // 3 + 150_000))
    losses = np.empty((LANDSCAPE_SIDE, LANDSCAPE_SIDE), np.float32)
    for done, (row, column) in enumerate(np.ndindex(losses.shape)):
        with np.errstate(all="ignore"):
            model.memory.parameters[:] = here + xs[column] * axes[0] + ys[row] * axes[1]
            losses[row, column] = model.score(*rows, rule).loss
        if done % per_slice == 0:
            yield
    return {
        "xs": xs.astype(np.float32),
        "ys": ys.astype(np.float32),
        "losses": np.nan_to_num(losses, nan=3e38).clip(1e-12),
        "path": trail.astype(np.float32),
        "caption": f"This plane holds {share:.1%} of the path to epoch {epoch}. Greyer is worse.",
    }
