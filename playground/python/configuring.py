"""Giving a network new settings or new rows, and keeping its task and its scaling in step."""

import logging
from pathlib import Path
from typing import Any, NamedTuple

from playground.data.dataset import Dataset
from playground.data.tasks import BINARY, MULTICLASS
from playground.experiment.assembly import check, output_of
from playground.experiment.run import Run
from playground.python.guarded import GuardedRun
from playground.python.validation import check_variation, rows_of, validation_rows, with_task

_log = logging.getLogger("playground")


class Given(NamedTuple):
    X: Any
    y: Any
    validation: Any
    folder: Path
    """Where a saved network's own table may be."""


def take_rows(
    guarded: GuardedRun, given: Given, values: dict[str, Any], *, may_rescale: bool
) -> list[str] | None:
    """Returns the notes on any new rows. Everything is read before anything changes."""
    (X, y, validation, folder), notes = given, None
    run, dataset, rows = guarded.run, _dataset_for(guarded.run, values), None
    output = output_of(run.settings.changed(values), dataset.task)
    if not (X is None and y is None and dataset.has_rows):
        rows, notes = rows_of(run, dataset, X, y, output, folder)
    if validation is not None:
        output = output_of(run.settings.changed(values), (rows or dataset).task)
        validation = validation_rows(run, rows or dataset, validation, output)
    configure(guarded, values, rows if rows and not run.settings.redraw else dataset)
    if not rows:
        if may_rescale:
            guarded.raw.review()
    elif rows.origin and not rows.encoding.is_of_arrays:
        run.use_rows(rows)
    else:
        guarded.raw.use_rows(rows, may_rescale=may_rescale)
    if validation is not None:
        guarded.raw.use_test_rows(validation)
    guarded.past.note_change(run.epoch)  # Between calls, anything may have changed.
    return notes


def _dataset_for(run: Run, values: dict[str, Any]) -> Dataset:
    """The present rows, for the task that the `output` among these values implies."""
    dataset = run.dataset
    is_open = dataset.task.has_classes and run.model.sizes[-1] > 1
    is_implied = values.get("output") in ("sigmoid", "softmax", "auto")
    if not (is_open and is_implied) or dataset.origin or dataset.picture_side:
        return dataset
    return with_task(dataset, BINARY if values["output"] == "sigmoid" else MULTICLASS)


def configure(
    guarded: GuardedRun,
    values: dict[str, Any],
    dataset: Dataset | None = None,
    *,
    is_under_way: bool = False,
) -> None:
    """Take on these settings, for the task of this data set or else the one that they imply."""
    run = guarded.run
    dataset = dataset or _dataset_for(run, values)
    if not values and dataset.task == run.dataset.task:
        return
    new = run.settings.changed(values)
    check(new, dataset)
    check_variation(values, dataset)
    # A rate asks for the textbook algorithm, unless it adjusts a scaled training under way.
    is_adjusting = is_under_way and not run.dataset.scaling.is_plain
    is_textbook = "learning_rate" in values and not (run.is_imported or is_adjusting)
    if is_textbook and not run.dataset.scaling.is_plain:
        _log.warning(
            "With a learning_rate, training goes on with the unscaled values, which can undo "
            "what has been learned."
        )
    changes_form = (new.biases, new.output) != (run.settings.biases, run.settings.output)
    if changes_form or is_textbook or not run.scales_arrays:
        guarded.raw.drop_scaling()
    if dataset.task is not run.dataset.task:
        run.use_rows(with_task(run.dataset, dataset.task))
        guarded.past.head = None  # The earlier outputs meant something else.
    run.configure(values)
    if is_adjusting:
        run.change(run.settings, run.chosen - {"learning_rate"})
