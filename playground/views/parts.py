"""The parts of a frame that tell of the data and how well it is answered."""

from typing import cast

import numpy as np

from playground import frames
from playground.data.builtin.catalogue import DATA_CHOICES
from playground.data.dataset import UNKNOWN, Dataset, Points, Segments, TruthTable
from playground.data.features import possible_features
from playground.data.tasks import BINARY, MULTICLASS
from playground.experiment.assembly import OUTPUTS, conflicts, outputs_for
from playground.experiment.commands import NEW_DATA
from playground.experiment.declaration import Declared, as_text
from playground.experiment.history import History
from playground.experiment.run import Run, scores
from playground.nn.compiled.kernels import Rows
from playground.nn.model import Score
from playground.views import tables
from playground.views.maps import INPUT_SIDE, segment_pictures, unit_shades
from playground.views.verdict import divergence, goal, loss_formula, loss_text, milestone, verdict
from playground.views.view import View

# Both curves in 1.5 kB. Up to 256 epochs they go whole.
_MOST_WIDE_SPANS = 192


def setup(address: str, *groups: Declared) -> frames.Setup:
    """What has been drawn is left out, since it comes with the data."""
    values = {name: as_text(value) for group in groups for name, value in vars(group).items()}
    for name in "points", "doodles", "examples":
        values.pop(name, None)
    return {"address": address, "values": values}


def _input_maps(dataset: Dataset, view: View, side: int) -> frames.Shades:
    if dataset.picture_side:
        return np.empty(0, np.int8)
    if isinstance(dataset, Segments):
        return segment_pictures()
    return unit_shades(view.grid(dataset, side), "linear")


def data(run: Run, view: View) -> frames.Data:
    dataset, plot, task, own = run.dataset, run.dataset.plot, run.dataset.task, run.own_data
    is_truth_table, side = (
        isinstance(dataset, TruthTable),
        INPUT_SIDE if run.model.sizes[0] <= 16 else 4,
    )
    if own and (view.hides_rows or not own.has_surface):
        plot = plot._replace(raw=plot.raw[:0], targets=plot.targets[:0], roles=plot.roles[:0])
    labels = task.decide(plot.targets, run.model.output)
    impossible = [
        value
        for name, value in (("output", "softmax"), ("output", "step"), ("loss", "cross-entropy"))
        if name in conflicts(run.settings.model_copy(update={name: value}), task)
    ]
    impossible += [name for name in OUTPUTS if name not in outputs_for(dataset)]
    return {
        "table": tables.description(own, view) if own else None,
        "name": run.settings.data,
        "options": DATA_CHOICES[run.settings.data].options,
        "task": task.name,
        "scoreName": task.score_name,
        "isTruthTable": is_truth_table,
        "isSegments": isinstance(dataset, Segments),
        "isPictures": dataset.picture_side > 0,
        "goal": goal(run),
        "rawNames": plot.names,
        "inputNames": dataset.input_names,
        "outputNames": plot.output_names,
        "features": dataset.features,
        "possibleFeatures": possible_features(len(plot.names))
        if isinstance(dataset, Points)
        else [],
        "view": plot.view,
        "ticks": plot.ticks,
        "outputRange": dataset.output_range(run.model.output),
        "hasSurface": dataset.has_surface,
        "axes": view.axes(plot),
        "rest": view.rest(plot),
        "formula": loss_formula(run),
        "impossible": impossible,
        "inputMaps": _input_maps(dataset, view, side),
        "inputSide": side,
        "raw": plot.raw,
        "roles": plot.roles,
        "targets": labels.astype(np.float32) if task is MULTICLASS else plot.targets,
        "labels": labels.astype(np.uint8),
    }


def progress(run: Run, view: View) -> frames.Progress:
    metrics, task = run.training_metrics(), run.dataset.task
    state, message = verdict(run)
    is_as_imported = run.weights_from == "edited" and run.is_imported
    fields: frames.Progress = {
        "playing": run.status.playing,
        "state": state,
        "message": message,
        "milestone": milestone(run),
        "origin": "imported" if is_as_imported else run.weights_from,
        "epoch": run.epoch,
        "loss": loss_text(metrics.loss) if metrics else "\N{EN DASH}",
        "accuracy": task.score_text(task.score(metrics) if metrics else np.nan),
    }
    if view.diagnosis and state in ("training", "paused", "stuck", "diverged"):
        suspect, remedy, is_stuck = view.diagnosis
        if state == "diverged":
            fields["message"] = f"{divergence(run)} {suspect.sentence}"
        else:
            fields["state"], fields["message"] = "stuck" if is_stuck else state, suspect.sentence
        fields["hint"] = {
            "cause": suspect.cause,
            "remedy": remedy.label if remedy else "",
            "units": suspect.units,
            "control": suspect.control,
        }
    return fields


def _confusion(run: Run, rows: Rows, score: Score) -> list[list[int]]:
    """Counts by true class, then by answer."""
    count = max(2, rows.targets.shape[1])
    task, output = run.dataset.task, run.model.output
    truths, answers = (task.decide(each, output) for each in (rows.targets, score.outputs))
    counts = np.bincount(truths * count + answers, minlength=count**2)
    return list(counts.reshape(count, count).tolist())


def score_rows(run: Run) -> list[list[str]]:
    task = run.dataset.task
    return [
        [name, task.score_text(task.score(metrics)), loss_text(metrics.loss)]
        for name, metrics in zip(("Training", "Test"), run.metrics(), strict=False)
    ]


def answers(run: Run, view: View) -> frames.Answers:
    """The training and test scores, with a truth table's rows or a confusion matrix."""
    dataset, plot, task = run.dataset, run.dataset.plot, run.dataset.task
    if run.own_data:
        fields = tables.answers(run, view)
    else:
        fields = {
            "heads": ["", task.score_name, "Loss"],
            "scores": score_rows(run),
            "parameters": run.parameter_count,
            "scoredOn": tables.scored_on(dataset),
        }
    has_one_answer = task is MULTICLASS or (task is BINARY and run.model.sizes[-1] == 1)
    if isinstance(dataset, TruthTable):
        score = run.score(Rows(plot.raw, plot.targets))
        fields["outputs"] = np.nan_to_num(score.outputs)
        fields["grades"] = np.where(plot.roles == UNKNOWN, np.uint8(3), score.grades)
        if task is MULTICLASS:
            fields["winners"] = task.decide(score.outputs).astype(np.uint8)
    elif has_one_answer and dataset.has_rows:
        fields["confusion"] = _confusion(run, dataset.scored[-1], run.once(scores)[-1])
    return fields


def curve(run: Run, _view: View) -> frames.PackedCurve:
    train, test = run.curves()
    most = 256 if run.epoch < 256 else _MOST_WIDE_SPANS
    first_right = run.trainer.first_right if run.dataset.task.has_classes else None
    tested = test.to_mean_fields(most) if run.is_tested and test.count else {}
    marks = {"epoch": run.epoch, "firstRight": first_right}
    fields = cast(frames.PackedCurve, {**marks, **train.to_fields(most), **tested})
    if (validation := run.validation_curve).count:
        width, _, _, mean = validation.spans(most)
        fields["validation"] = mean.astype(np.float32)
        fields["validationSpans"] = {"epoch": validation.count - 1, "width": width}
    if run.best:
        fields["best"] = run.best.epoch
    return fields


def timeline(history: History) -> frames.Timeline:
    run, undo, redo = history.run, history.undo_steps, history.redo_steps
    old = undo[-1].state.settings.hidden if undo and undo[-1].label == NEW_DATA else None
    notes, losses = [], []
    if earliest := history.log.earliest_epoch(history.latest):
        notes.append(f"The epochs before {earliest:,} were not kept, so you cannot rewind to them.")
    elif history.is_thinned:
        losses.append("rewinding is coarser")
    if history.lost_steps:
        steps = "step" if history.lost_steps == 1 else f"{history.lost_steps:,} steps"
        losses.append(f"Undo has lost its earliest {steps}")
    if losses:
        notes.append(f"To save memory, {' and '.join(losses)}.")
    return {
        "marks": history.log.marks,
        "at": run.epoch if history.is_rewound else None,
        "undoes": undo[-1].label if undo else None,
        "redoes": redo[-1].label if redo else None,
        "oldLayers": None if old in (None, run.settings.hidden) else as_text(old),
        "note": " ".join(notes),
    }
