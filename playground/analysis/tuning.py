"""Choosing a table's settings by trials on its training rows.

The penalty is chosen first, then the layers, then the weight of rare classes. Training is to last
until the winner's validation error stopped falling.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from playground.analysis import finish
from playground.analysis.trials import (
    DEEP,
    FEWEST_EPOCHS,
    MOST_EPOCHS,
    Trial,
    Values,
    epoch_work,
    folds_of,
    try_settings,
)
from playground.data.builtin import pictures
from playground.data.dataset import Dataset
from playground.data.own import OwnData
from playground.data.tables.choices import Progress
from playground.experiment import assembly
from playground.experiment.presets import TRIAL_RATE, table_settings
from playground.experiment.settings import Settings

_FINAL_WORK, _FINAL_WORK_PER_ROW = 4_000_000_000, 100_000
_LONG_LOOK = 60
_PICTURES_TO_SEE = 240_000
_RARE_SHARE, _ACCURACY_TO_SPARE = 0.2, 0.02


def has_rare_class(dataset: Dataset) -> bool:
    pairs = dataset.task.class_frequencies(dataset.mean_target)
    is_rare = pairs.min(axis=0) < _RARE_SHARE * pairs.max(axis=0)
    return dataset.task.has_classes and bool(is_rare.any())


def _batch_size(rows: int) -> int:
    return int(np.clip(rows // 1500 * 25, 25, 500))


def _penalties(_best: Values) -> list[Values]:
    return [{"l2": l2} for l2 in (0.1, 0.01, 0.001, 0.0)]


def _layers(_best: Values) -> list[Values]:
    """The smaller come first, since a later one has to be clearly better."""
    shapes = [((16,), "tanh"), (DEEP, "relu"), (DEEP, "tanh"), ((100,), "relu")]
    options: list[Values] = [{"hidden": hidden, "activation": name} for hidden, name in shapes]
    return options + [each | {"l2": 0.0} for each in options if each["hidden"] == DEEP]


def _finer_penalties(best: Values) -> list[Values]:
    strengths = (3 * best["l2"], 0.3 * best["l2"], 0) if best["l2"] else (0.0003,)
    return [{"l2": float(f"{l2:.1g}")} for l2 in strengths]


def _balanced(dataset: Dataset, best: Trial, chosen: Mapping[str, Any]) -> Trial:
    """Rare classes get the least weight that finds clearly more of them, at little cost."""
    folds = folds_of(dataset, every=True)
    plain, *weighted = (
        finish(try_settings(folds, best.values | {"balance": balance}, chosen))
        for balance in (0.0, 0.5, 0.75, 1.0)
    )
    chance = 1 / len(dataset.task.class_frequencies(dataset.mean_target))
    to_beat = max(plain.mean_recall, chance + 0.1)
    for trial in weighted:
        is_accurate = trial.accuracy >= plain.accuracy - _ACCURACY_TO_SPARE
        if is_accurate and trial.mean_recall > to_beat + 0.02:
            best, to_beat = trial, trial.mean_recall
    return best


def suggest(dataset: Dataset, chosen: Mapping[str, Any], progress: Progress) -> Values:
    """The settings that are not `chosen`, and the number of epochs as `stop`."""
    folds, rows = folds_of(dataset), len(dataset.train.inputs)
    tried = len(folds[0].train.inputs)
    trials: dict[Settings, Trial] = {}

    def try_(values: Values) -> Trial:
        key = table_settings(values, chosen)
        if key not in trials:
            progress(min(1, len(trials) / 14))
            trials[key] = finish(try_settings(folds, values, chosen))
        return trials[key]

    # On a few rows, a wide layer depends less on the luck of its start than a narrow one.
    start: Values = {"hidden": (32 if rows < 100 else 16,), "activation": "relu", "l2": 0.001}
    start |= {"batch_size": _batch_size(tried), "balance": 0.0}
    if chosen.get("optimizer", "adam") == "adam":
        start["learning_rate"] = TRIAL_RATE
    best = try_(start)
    # The fewer the validation rows, the larger a gain that may be only chance.
    doubt = max(0.04, 1.5 / np.sqrt(sum(len(fold.scored[-1].inputs) for fold in folds)))
    for options, margin in (_penalties, doubt / 3), (_layers, doubt), (_finer_penalties, doubt / 3):
        for values in [best.values | each for each in options(best.values)]:
            if (trial := try_(values)).error < best.error * (1 - min(0.5, margin)):
                best = trial
    if has_rare_class(dataset) and "balance" not in chosen:
        best = _balanced(dataset, best, chosen)

    values, epochs = dict(best.values), best.epochs
    if (fraction := (tried + len(folds[0].scored[-1].inputs)) / rows) < 0.7:
        # The trials saw only a sample. More rows need a smaller penalty, and reward a longer look.
        values |= {"l2": float(f"{values['l2'] * fraction:.1g}"), "batch_size": _batch_size(rows)}
        epochs = max(epochs, _LONG_LOOK)
    settings = table_settings(values, chosen)
    budget = max(_FINAL_WORK, _FINAL_WORK_PER_ROW * rows)
    affordable = budget // epoch_work(assembly.fresh_model(settings, dataset), settings, rows)
    free = {name: value for name, value in values.items() if name not in chosen}
    return free | {"stop": max(FEWEST_EPOCHS, min(epochs, MOST_EPOCHS, affordable))}


def _for_pictures(dataset: Dataset, chosen: Mapping[str, Any]) -> Values:
    """Trials on so many inputs would take longer than training, and pictures are much alike."""
    rows = len(dataset.train.inputs)
    values = pictures.USUAL | {"batch_size": 50 if rows > 1000 else 10}
    if chosen.get("optimizer", "adam") == "adam":
        values["learning_rate"] = pictures.ADAM_RATE
    if has_rare_class(dataset):
        values["balance"] = 0.5
    free = {name: value for name, value in values.items() if name not in chosen}
    return free | {"stop": int(np.clip(_PICTURES_TO_SEE // rows, FEWEST_EPOCHS, 300))}


def tuned(
    dataset: OwnData, chosen: Mapping[str, Any], progress: Progress = lambda _: None
) -> OwnData:
    """The data set, with the settings that suit it written in its encoding."""
    if not dataset.origin:
        return dataset
    assembly.check(table_settings({}, chosen), dataset)
    if dataset.picture_side:
        suggested = _for_pictures(dataset, chosen)
    else:
        suggested = suggest(dataset, chosen, progress)
    origin = dataset.origin.model_copy(update={"suggested": suggested})
    return replace(dataset, known_encoding=dataset.encoding.changed(origin=origin))
