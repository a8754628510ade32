"""Trying settings on one's own data, from a fresh start and with the training rows alone.

Some training rows are set aside as *validation* rows, and a trial is judged by its error on those.
Effort is counted in multiplications, not seconds, so the same rows always give the same result.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from playground.analysis import Job
from playground.data.dataset import Dataset
from playground.data.own import ArrayData
from playground.data.pictures.dataset import Pictures
from playground.data.tables.split import FEWEST_TO_HOLD_BACK, keys_of_rows
from playground.data.tasks import REGRESSION, Task
from playground.experiment import assembly
from playground.experiment.presets import table_settings
from playground.experiment.settings import Settings
from playground.nn.compiled.kernels import DIVERGED, Rows
from playground.nn.compiled.memory import Floats
from playground.nn.model import Model
from playground.nn.trainer import Trainer

Values = dict[str, Any]

FEWEST_EPOCHS, MOST_EPOCHS = 10, 2000
DEEP = 32, 32

_TRIAL_WORK = 1_000_000_000
_MOST_ROWS, _MOST_CELLS = 4000, 400_000
_FEWEST_UPDATES, _MOST_UPDATES, _PATIENT_UPDATES = 200, 20_000, 1000
_FOLDS, _FEWEST_TO_SPARE = 5, 12


class Trial(NamedTuple):
    values: Values
    error: float
    """The validation rows' squared error, as a fraction of a constant answer's."""
    epochs: int
    accuracy: float = 0
    mean_recall: float = 0


def folds_of(dataset: Dataset, *, every: bool = False) -> list[Dataset]:
    """Each has a fifth of the rows as its test. Copies of a row stay together.

    Many rows need only one fold, unless `every` row is to be scored, as a rare class needs.
    """

    def fold(train: Rows, test: Rows) -> Dataset:
        if isinstance(dataset, Pictures):
            return Pictures(train, dataset.task, test, known_encoding=dataset.encoding)
        return ArrayData(train, dataset.task, test)

    inputs, targets = dataset.train
    most = min(_MOST_ROWS, max(1000, _MOST_CELLS // inputs.shape[1]))
    inputs, targets = inputs[:most], targets[:most]
    _, firsts, groups = np.unique(keys_of_rows(list(inputs.T.astype(float))), True, True)
    # A table too small for a test has no rows to spare, so a trial is judged by how well it fits.
    if len(firsts) < (_FEWEST_TO_SPARE if dataset.test else FEWEST_TO_HOLD_BACK):
        return [fold(Rows(inputs, targets), Rows(inputs, targets))]
    answers = targets[firsts] @ np.arange(1, targets.shape[1] + 1)
    places = np.lexsort((firsts, answers)).argsort()[groups] % _FOLDS
    count = _FOLDS if every else int(np.clip(2500 // len(inputs), 1, _FOLDS))
    parts = [(places != (at + 2) % _FOLDS, places == (at + 2) % _FOLDS) for at in range(count)]
    return [fold(Rows(inputs[a], targets[a]), Rows(inputs[b], targets[b])) for a, b in parts]


def epoch_work(model: Model, settings: Settings, rows: int) -> int:
    """An update costs about as much as eight more rows."""
    batch = rows if settings.batch_size == "full" else min(rows, settings.batch_size)
    return model.work_per_row * (rows + 8 * -(-rows // batch))


def _class_scores(task: Task, targets: Floats, outputs: Floats) -> tuple[float, ...]:
    """Accuracy, and the mean of the classes' recalls."""
    if task is REGRESSION:
        return ()
    truths, answers = (task.decide(each).reshape(len(each), -1) for each in (targets, outputs))
    recalls = [
        np.mean(given[truth == each] == each)
        for truth, given in zip(truths.T, answers.T, strict=True)
        for each in np.unique(truth)
    ]
    return float(np.mean(truths == answers)), float(np.mean(recalls))


def try_settings(folds: list[Dataset], values: Values, chosen: Mapping[str, Any]) -> Job[Trial]:
    """Classes are judged by squared error too: in cross-entropy, one row can outweigh the rest."""
    settings, (first, *_) = table_settings(values, chosen), folds
    trainers = [Trainer(assembly.fresh_model(settings, it), it.train, None, 1) for it in folds]
    hypers = [assembly.hyperparameters_of(settings, fold) for fold in folds]
    validation = [fold.scored[-1] for fold in folds]
    targets = np.vstack([rows.targets for rows in validation])
    constant = float(np.square(targets - first.mean_target).mean()) or 1
    negligible = 1e-6 if first.task is REGRESSION else 0.001

    rows = len(first.train.inputs)
    updates = -(-rows // hypers[0].batch_size)
    affordable = _TRIAL_WORK // (len(folds) * epoch_work(trainers[0].model, settings, rows))
    most = min(MOST_EPOCHS, _MOST_UPDATES // updates, max(3, affordable))
    fewest = max(FEWEST_EPOCHS, _FEWEST_UPDATES // updates)
    # A deep network can sit on a plateau for a long time, and then learn what no other does.
    patience = most if settings.hidden == DEEP and not settings.l2 else _PATIENT_UPDATES // updates

    epoch, errors, best = 0, [], Trial(values, np.inf, fewest)
    best_outputs = targets
    while epoch < min(most, 1.5 * best.epochs + patience):
        step = min(most - epoch, 1 + epoch // 8)
        if any(
            it.train(hyper, step)[1] == DIVERGED for it, hyper in zip(trainers, hypers, strict=True)
        ):
            return Trial(values, np.inf, fewest)
        yield
        pairs = zip(trainers, validation, strict=True)
        outputs = np.vstack([it.model.predict(rows.inputs) for it, rows in pairs])
        errors.append(np.square(outputs - targets, dtype=np.float64).mean() / constant)
        epoch, error = epoch + step, float(np.mean(errors[-3:]))  # One dip may be luck.
        if epoch >= min(fewest, most) and error < 0.99 * best.error - negligible:
            best, best_outputs = Trial(values, error, epoch), outputs
    is_cut_short = best.epochs > 0.8 * affordable
    scores = _class_scores(first.task, targets, best_outputs)
    return Trial(
        values, best.error + 5 * negligible, best.epochs * (3 if is_cut_short else 1), *scores
    )
