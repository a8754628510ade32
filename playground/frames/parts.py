"""The parts of a frame that tell of the data and how well it is answered."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from playground.data.catalogue import FILE, KINDS
from playground.data.dataset import UNKNOWN, Dataset
from playground.data.encoding import winners
from playground.data.features import FEATURES, possible_features
from playground.engine.kernels import Rows
from playground.engine.model import Score
from playground.frames import tables
from playground.frames.maps import INPUT_SIDE, output_range, unit_shades
from playground.frames.verdict import figure_text, loss_formula, loss_text, milestone, verdict
from playground.frames.view import View, has_surface, source_of
from playground.run.assembly import conflicts, outputs_for
from playground.run.run import Run, scores

Fields: TypeAlias = dict[str, Any]

# Both curves in 1.5 kB. Up to 256 epochs they go whole.
_MOST_WIDE_SPANS = 192


def unit_names(dataset: Dataset) -> tuple[Sequence[str], Sequence[str]]:
    """Of the inputs, and of the outputs."""
    source = source_of(dataset)
    if dataset.encoding:
        return dataset.encoding.input_names, source.output_names
    return [FEATURES[name].label for name in dataset.features] or source.names, source.output_names


def data(run: Run, view: View) -> Fields:
    dataset, source = run.dataset, source_of(run.dataset)
    is_wide = dataset.task == "classes" and not source.is_truth_table
    encoding, side = dataset.encoding, INPUT_SIDE if run.model.sizes[0] <= 16 else 4
    if encoding and (view.hides_rows or not has_surface(dataset)):
        source = source._replace(
            raw=source.raw[:0], targets=source.targets[:0], roles=source.roles[:0]
        )
    return {
        "table": tables.description(run, encoding, view) if encoding else None,
        "name": run.settings.data,
        "options": KINDS[run.settings.data or FILE].options,
        "task": dataset.task,
        "isTruthTable": source.is_truth_table,
        "rawNames": source.names,
        "inputNames": unit_names(dataset)[0],
        "outputNames": source.output_names,
        "features": dataset.features,
        "possibleFeatures": possible_features(len(source.names))
        if dataset.features and not encoding
        else [],
        "view": source.view,
        "ticks": source.ticks,
        "outputRange": output_range(run),
        "hasSurface": has_surface(dataset),
        "axes": view.axes(source),
        "rest": view.rest(source),
        "formula": loss_formula(run),
        "impossible": [
            value
            for name, value in (("output", "softmax"), ("loss", "cross-entropy"))
            if name in conflicts(run.settings.model_copy(update={name: value}), dataset.task)
        ]
        + [name for name in ("sigmoid", "tanh", "linear") if name not in outputs_for(dataset)],
        "inputMaps": unit_shades(view.grid(dataset, side), "linear"),
        "inputSide": side,
        "raw": source.raw,
        "roles": source.roles,
        # For points with a winner, its number.
        "targets": source.targets.argmax(axis=1).astype(np.float32) if is_wide else source.targets,
    }


def progress(run: Run, view: View) -> Fields:
    tally = run.standing()
    state, message = verdict(run)
    hint: Fields = {}
    if view.diagnosis and state in ("training", "paused", "stuck", "diverged"):
        suspect, remedy, is_stuck = view.diagnosis
        if state != "diverged":
            state, message = "stuck" if is_stuck else state, suspect.sentence
        hint["hint"] = {
            "cause": suspect.cause,
            "remedy": remedy.label if remedy else "",
            "units": suspect.units,
            "control": suspect.control,
        }
    return hint | {
        "playing": run.flow.playing,
        "state": state,
        "message": message,
        "milestone": milestone(run),
        "origin": run.flow.origin,
        "epoch": run.epoch,
        "loss": loss_text(tally.loss) if tally else "\N{EN DASH}",
        "accuracy": figure_text(
            tally.figure(run.dataset.task) if tally else np.nan, run.dataset.task
        ),
    }


def _confusion(run: Run, rows: Rows, score: Score) -> list[list[int]]:
    """Counts by true class, then by answer."""
    count = max(2, rows.targets.shape[1])
    task, output = run.dataset.task, run.model.output
    truths, answers = (winners(task, each, output) for each in (rows.targets, score.outputs))
    counts = np.bincount(truths * count + answers, minlength=count**2)
    return list(counts.reshape(count, count).tolist())


def answers(run: Run, view: View) -> Fields:
    """The score on training and test rows; then each row of a table, or a confusion matrix."""
    dataset, source = run.dataset, source_of(run.dataset)
    if dataset.encoding:
        fields = tables.answers(run, dataset.encoding, view)
    else:
        fields = {
            "heads": ["", "R²" if dataset.task == "values" else "Accuracy", "Loss"],
            "tallies": [
                [name, figure_text(tally.figure(dataset.task), dataset.task), loss_text(tally.loss)]
                for name, tally in zip(("Training", "Test"), run.tallies(), strict=False)
            ],
            "scoredOn": f"the {'test' if dataset.test else 'training'} points",
        }
    has_classes = dataset.task == "classes" or (
        dataset.task == "flags" and run.model.sizes[-1] == 1
    )
    if has_classes and dataset.has_rows and not source.is_truth_table:
        fields["confusion"] = _confusion(run, dataset.scored[-1], run.once(scores)[-1])
    if source.is_truth_table:
        score = run.score(Rows(source.raw, source.targets))
        fields["outputs"] = np.nan_to_num(score.outputs)
        fields["grades"] = np.where(source.roles == UNKNOWN, np.uint8(3), score.grades)
        if dataset.task == "classes":
            fields["winners"] = score.outputs.argmax(axis=1).astype(np.uint8)
    return fields


def curve(run: Run, _view: View) -> Fields:
    train, test = run.curves()
    most = 256 if run.epoch < 256 else _MOST_WIDE_SPANS
    first_right = None if run.dataset.task == "values" else run.trainer.first_right
    fields = {"epoch": run.epoch, "firstRight": first_right, **train.to_fields(most)}
    return fields | test.to_mean_fields(most) if run.is_tested else fields
