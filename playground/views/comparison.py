"""The parts of a frame that show a comparison."""

import numpy as np

from playground import frames
from playground.data.dataset import TRAIN
from playground.experiment.comparison import Comparison, Contender, spelled
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.frames import packet
from playground.views import maps, parts
from playground.views.view import View

_MOST_POINTS, _SURFACE_SIDE = 300, 40
_ENDINGS = {
    "goal": "Learned at epoch {}",
    "epoch": "Stopped at epoch {}",
    "diverged": "Diverged after epoch {}",
    "best": "Best at epoch {}",
}


def _points(run: Run, view: View) -> list[int]:
    """One's own rows are left out, since a room gets these same packets."""
    dataset, plot = run.dataset, run.dataset.plot
    if run.own_data or not dataset.has_surface or len(plot.names) > 2:
        return []
    taught = np.flatnonzero(plot.roles == TRAIN)
    taught = taught[:: 1 + len(taught) // _MOST_POINTS]
    shown = min(view.playback.shows, plot.targets.shape[1]) - 1
    labels = dataset.task.decide(plot.targets[taught], run.model.output)
    labels = labels[:, shown] if labels.ndim > 1 else labels
    across, *up = ((plot.raw[taught] - plot.view[0]) / (plot.view[1] - plot.view[0])).T
    if not up:  # With one input, a target is drawn as a height, as `thumbnail.js` draws the line.
        low, high = dataset.output_range(run.model.output)
        up, labels = (
            [0.1 + 0.8 * (plot.targets[taught, shown] - low) / (high - low)],
            0 * labels + 1,
        )
    elif not dataset.task.has_classes:
        return []
    places = np.column_stack([255 * across, 255 * (1 - up[0]), labels])
    return list(places.round().astype(int).ravel().tolist())


def _name(contender: Contender, name: str, runs: list[Run], view: View) -> frames.ContenderName:
    setting, run, remark = Settings.declared()[name], contender.run, contender.problem
    if run:
        others = {each for other in runs for each in run.settings.differences(other.settings)}
        remarks = [run.settings.describe(each) for each in sorted(others - {name})]
        if len({other.parameter_count for other in runs}) > 1:
            remarks.append(f"{run.parameter_count:,} parameters")
        remark = ", ".join(remarks)
    return {
        "name": setting.offers.get(contender.value) or spelled(contender.value),
        "remark": remark,
        "canTrain": run is not None,
        "points": _points(run, view) if run else [],
    }


def compared(comparison: Comparison, base: Run, view: View) -> frames.Compared:
    """What stays the same while they train."""
    name, setting = comparison.name, Settings.declared()[comparison.name]
    return {
        "key": setting.key,
        "label": setting.label,
        "heads": ["", base.dataset.task.score_name, "Loss"],
        "outputRange": base.dataset.output_range(base.model.output),
        "contenders": [_name(each, name, comparison.runs, view) for each in comparison.contenders],
    }


def surface(index: int, run: Run, view: View) -> bytes:
    return packet(f"surface {index}", maps.surface(run, view, _SURFACE_SIDE))


def figures(index: int, run: Run, view: View) -> bytes:
    ending = _ENDINGS.get(run.status.halt or "", "").format(run.epoch)
    fields = frames.Contender(status=ending, scores=parts.score_rows(run))
    return packet(f"contender {index}", fields) + packet(f"curve {index}", parts.curve(run, view))


def progress(comparison: Comparison) -> frames.Progress:
    epoch, count = comparison.epoch, len(comparison.runs)
    playing = comparison.playing or comparison.until > epoch + 1
    state, message = "paused", f"Paused at epoch {epoch}"
    if not count:
        message = "None of these can train."
    elif playing:
        state, message = "training", f"Training {count} networks side by side…"
    elif comparison.has_ended:
        message = "They have all stopped. Pick one to carry on with it."
    elif epoch == 0:
        state, message = "ready", "Ready to compare"
    return {
        "playing": playing,
        "state": state,
        "message": message,
        "milestone": "",
        "origin": "seed",
        "epoch": epoch,
        "loss": "\N{EN DASH}",
        "accuracy": "\N{EN DASH}",
    }
