"""Two flat views of many dimensions: the data as a layer sees it, and the loss round the path."""

import numpy as np

from playground import frames
from playground.analysis import JOB_SLICE_WORK, Job
from playground.data.pictures.dataset import Pictures
from playground.data.tasks import MULTICLASS
from playground.experiment.checkpoints import CheckpointLog
from playground.experiment.run import Run
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats
from playground.pca import principal_axes

LANDSCAPE_SIDE = 29
MOST_PLACED = 300
_MOST_PATH_POINTS = 64


def _key(run: Run) -> list[str]:
    dataset, output = run.dataset, run.model.output
    names = dataset.plot.output_names
    if isinstance(dataset, Pictures):
        return list(dataset.classes)
    if not dataset.task.has_classes:
        return ["low target", "high target"]
    if dataset.origin and len(dataset.encoding.targets) == 1:
        return [str(name) for name in dataset.encoding.class_names(output)]
    if dataset.task is MULTICLASS:
        return list(names)
    name = names[-1] if len(names) > 1 else "target"
    return [f"{name} {end}" for end in dataset.output_range(output)]


def hidden_space(run: Run, lines: Floats, layer: int, units: tuple[int, ...]) -> frames.Study:
    """The training points and grid `lines` in a layer.

    Two `units` give the axes. With one, the axes are the main components; with none, the first is
    the direction in which a move changes the next layer's sums the most.
    """
    inputs, targets = (each[:MOST_PLACED] for each in run.dataset.train)
    seen = np.nan_to_num(run.model.trace(np.vstack([inputs, lines]))[layer]).clip(-1e9, 1e9)
    if len(units) == 2 and max(units) < seen.shape[1]:
        flat, caption = (
            seen[:, list(units)],
            f"Across: unit {units[0] + 1}. Up: unit {units[1] + 1}.",
        )
    else:
        centred = seen - seen[: len(inputs) or None].mean(axis=0)
        points = centred[: len(inputs) or None]
        axes, fraction = principal_axes(points)
        caption = (
            "These are the two directions in which the points differ most. "
            f"They hold {fraction:.0%} of their spread."
        )
        if not units:
            read = principal_axes(np.nan_to_num(run.model.weights[layer].T))[0][0]
            axes = np.array([read, principal_axes(points - np.outer(points @ read, read))[0][0]])
            caption = (
                "Moving across changes the next layer's sums the most. "
                "Up is the direction in which the points differ most apart from that."
            )
        flat = centred @ axes.T
    low, spread = flat.min(axis=0), np.ptp(flat, axis=0)
    flat = ((flat - low) / np.maximum(spread, 1e-6)).astype(np.float32)
    task = run.dataset.task
    labels = task.decide(
        targets if task.has_classes else targets - targets.mean(), run.model.output
    )
    labels = labels if labels.ndim == 1 else labels[:, -1]
    if isinstance(run.dataset, Pictures):
        labels = run.dataset.labels[:MOST_PLACED]
    return {
        "points": flat[: len(inputs)],
        "grid": flat[len(inputs) :],
        "labels": labels.astype(np.uint8),
        "key": _key(run),
        "caption": caption,
    }


def landscape(run: Run, past: CheckpointLog) -> Job[frames.Landscape]:
    """The plane goes through the present weights, and the path starts at the last reshape."""
    run, past = Run(run.state), past.copy()  # The run itself may go on meanwhile.
    here, path = run.model.memory.parameters.copy(), list[Floats]()
    for state in past.moments(run, _MOST_PATH_POINTS):
        model = Run(state).model
        path = [*path, model.memory.parameters - here] if model.sizes == run.model.sizes else []
        yield
    if len(path) < 2 or not run.dataset.has_rows:
        return {"caption": "Train on for a few epochs, so that there is a path to show."}
    offsets = np.array([*path, 0 * here])
    axes, fraction = principal_axes(offsets)
    trail = offsets @ axes.T
    margin = 0.3 * np.maximum(np.ptp(trail, axis=0), 0.25 * np.ptp(trail, axis=0).max() + 1e-6)
    xs, ys = np.linspace(trail.min(axis=0) - margin, trail.max(axis=0) + margin, LANDSCAPE_SIDE).T

    model, hyper, epoch = run.model, run.hyper, run.epoch
    rows = Rows(*(each[:1000] for each in run.dataset.train))
    per_slice = max(1, JOB_SLICE_WORK // (model.work_per_row * len(rows.inputs) // 3 + 150_000))
    losses = np.empty((LANDSCAPE_SIDE, LANDSCAPE_SIDE), np.float32)
    for done, (row, column) in enumerate(np.ndindex(losses.shape)):
        with np.errstate(all="ignore"):
            model.memory.parameters[:] = here + xs[column] * axes[0] + ys[row] * axes[1]
            losses[row, column] = model.score(*rows, hyper).loss
        if done % per_slice == 0:
            yield
    return {
        "xs": xs.astype(np.float32),
        "ys": ys.astype(np.float32),
        "losses": np.nan_to_num(losses, nan=3e38).clip(1e-12),
        "path": trail.astype(np.float32),
        "caption": "The axes are the two directions in which the weights moved most. "
        f"This plane holds {fraction:.1%} of the path to epoch {epoch}.",
    }
