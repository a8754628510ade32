"""How well a table is learned, in its own units: scores, a baseline, and which columns matter."""

from typing import Any, NamedTuple

import numpy as np

from playground.analysis import JOB_SLICE_WORK, Job, finish
from playground.analysis.checkup import check_up
from playground.data.encoding import Encoding, Numbers
from playground.data.tasks import REGRESSION, Metrics
from playground.errors import all_of
from playground.experiment.run import Run, metrics_of
from playground.nn.activations import ACTIVATIONS
from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats
from playground.nn.optimizers import OPTIMIZERS

_IMPORTANCE_WORK = 500_000_000
_FEWEST_ROWS, _MOST_ROWS = 60, 1000


class Result(NamedTuple):
    part: str
    """train, test or baseline"""
    name: str
    score: float
    """Accuracy, or R²."""
    rmse: float | None
    """For one quantity, the root mean square error in its own units."""
    loss: float


class ClassScore(NamedTuple):
    """Either is None if it has no rows to go by."""

    recall: float | None
    """The share of the class's rows that were found."""
    precision: float | None
    """The share of the rows given this answer that were right."""


def _result(part: str, name: str, metrics: Metrics, encoding: Encoding) -> Result:
    [target, *others] = encoding.targets
    rmse = None
    if encoding.task is REGRESSION and isinstance(target, Numbers) and not others:
        rmse = np.sqrt(2 * metrics.loss) * (1 if encoding.is_of_arrays else target.scale)
    return Result(part, name, encoding.task.score(metrics), rmse, metrics.loss)


def _baseline(run: Run, encoding: Encoding, rows: Rows, metrics: Metrics) -> Result:
    """What always giving the training rows' commonest class, or their mean, would score."""
    metrics = metrics._replace(loss=run.dataset.constant_loss(rows, run.hyper.loss))
    if encoding.task is REGRESSION:
        return _result("baseline", "Always the mean", metrics, encoding)
    answer = encoding.task.decide(run.dataset.mean_target[None])[0]
    right = (
        (encoding.task.decide(rows.targets) == answer).reshape(metrics.rows, -1).all(axis=1).sum()
    )
    name = f"Always {encoding.classes[answer]}" if encoding.classes else "Always the commonest"
    return _result("baseline", name, metrics._replace(right=int(right)), encoding)


def class_scores(run: Run, rows: Rows, outputs: Floats) -> dict[str, ClassScore]:
    """By each class's name. Of several independent outputs, each one's yes counts as a class."""
    encoding = run.dataset.encoding
    if encoding.task is REGRESSION:
        return {}
    output = run.model.output
    truths, answers = (encoding.task.decide(each, output) for each in (rows.targets, outputs))
    names = encoding.class_names(output) if truths.ndim == 1 else tuple(encoding.output_names)
    if truths.ndim == 1:
        parts = truths, answers, truths[truths == answers]
        counts = [np.bincount(each, minlength=len(names)) for each in parts]
    else:
        counts = [each.sum(axis=0) for each in (truths, answers, truths & answers)]
    return {
        name: ClassScore(
            right / true if true else None, right / max(1, given) if true or given else None
        )
        for name, true, given, right in zip(names, *(each.tolist() for each in counts), strict=True)
    }


def suggestion_text(run: Run) -> str:
    """What was chosen from the data and still holds, as a sentence; or nothing."""
    dataset, settings = run.dataset, run.settings
    if not dataset.scaling.is_plain:
        label = OPTIMIZERS[settings.optimizer].label
        return f"The data is scaled for training, with {label} at {settings.learning_rate:g}."
    suggested = dataset.origin.suggested if dataset.origin and not dataset.picture_side else {}
    count, size = len(settings.hidden), max(settings.hidden, default=0)
    phrases = {
        "hidden": f"{'two layers' if count == 2 else 'a layer'} of {size} units",
        "activation": "".join(ACTIVATIONS[name].label for name in settings.activations[:1]),
        "l2": f"an L2 penalty of {settings.l2:g}" if settings.l2 else "no penalty",
        "balance": settings.balance and f"extra weight for rare classes ({settings.balance:g})",
    }
    held = [text for name, text in phrases.items() if suggested.get(name) == vars(settings)[name]]
    length = settings.stop if settings.stop != "never" else run.epoch or suggested.get("stop")
    if "stop" in suggested and suggested["stop"] == length:
        held.append(f"{suggested['stop']:,} epochs")
    chosen = [str(each) for each in held if each]
    return f"Trials on the training rows chose {all_of(*chosen)}." if chosen else ""


def results(run: Run, *, whole: bool = False) -> list[Result]:
    """Training; test, if there are such rows; and, if the rows are here, the baseline.

    Unless `whole`, a large table is scored on a sample.
    """
    dataset, encoding = run.dataset, run.dataset.encoding
    parts = [each for each in (dataset.train, dataset.test) if each] if whole else dataset.scored
    all_metrics = run.metrics()
    if whole and dataset.has_rows:
        all_metrics = tuple(metrics_of(run.score(rows), dataset.spread(rows)) for rows in parts)
    named = zip(("train", "test"), ("Training", "Test"), all_metrics, strict=False)
    found = [_result(*each, encoding) for each in named]
    if dataset.has_rows and run.model.output != "tanh":
        found.append(_baseline(run, encoding, parts[-1], all_metrics[-1]))
    return found


def importance(run: Run) -> Job[dict[str, float]]:
    """Each column's fraction of the rise in loss when it is shuffled, the greatest first."""
    if run.dataset.picture_side:  # No one pixel matters much.
        return {}
    model, hyper, encoding = run.model.copy(), run.hyper, run.dataset.encoding
    model.switch_off(run.off)
    affordable = _IMPORTANCE_WORK // (model.work_per_row * len(encoding.inputs))
    count = min(max(affordable, _FEWEST_ROWS), _MOST_ROWS)
    inputs, targets = (each[:count].copy() for each in run.dataset.scored[-1])
    base, rises, spent = model.score(inputs, targets, hyper).loss, [], 0
    # A few rows need several shuffles to give a steady figure.
    random = np.random.RandomState(0)
    orders = [random.permutation(len(inputs)) for _ in range(min(5, count // len(inputs)))]
    for span in encoding.spans:
        kept, losses = inputs[:, span].copy(), []
        for order in orders:
            inputs[:, span] = kept[order]
            losses.append(model.score(inputs, targets, hyper).loss)
        inputs[:, span] = kept
        rises.append(sum(losses) / len(losses) - base)
        spent += len(orders) * (model.work_per_row * len(inputs) + 200_000)
        if spent > JOB_SLICE_WORK:
            spent = 0
            yield
    fractions = np.nan_to_num(rises).clip(0, 1e30)
    fractions /= fractions.sum() or 1
    order = np.argsort(-fractions, kind="stable")
    return {encoding.inputs[at].name: float(fractions[at]) for at in order}


def summary(run: Run) -> dict[str, Any]:
    """What `Network.report` returns."""
    dataset = run.dataset
    encoding = dataset.encoding
    origin, targets = encoding.origin, [column.name for column in encoding.targets]
    found = {each.part: each for each in results(run, whole=True)}
    figures: dict[str, Any] = {}
    for key in "train", "test", "baseline":
        *_, score, rmse, loss = found.get(key, Result(key, "", np.nan, None, np.nan))
        figures[f"{key}_score"] = float(score) if np.isfinite(score) else None
        figures[f"{key}_loss"] = float(loss) if np.isfinite(loss) else None
        if encoding.task is REGRESSION:
            figures[f"{key}_error"] = rmse and float(rmse)
    if encoding.task.has_classes:
        rows = dataset.test or dataset.train
        scores = class_scores(run, rows, run.model.predict(rows.inputs))
        for measure in ClassScore._fields:
            figures[measure] = {name: getattr(each, measure) for name, each in scores.items()}
    diagnosis = finish(check_up(run))
    return {
        "rows": origin.rows if origin else len(dataset.train.inputs),
        "train_rows": len(dataset.train.inputs),
        "test_rows": len(dataset.test.inputs) if dataset.test else 0,
        "target": targets if len(targets) > 1 else targets[0],
        "task": "regression" if encoding.task is REGRESSION else "classification",
        "classes": list(encoding.classes),
        "features": [column.name for column in encoding.inputs],
        "ignored": list(origin.ignored) if origin else [],
        "ignored_because": dict(origin.ignored) if origin else {},
        "layer_sizes": list(run.model.sizes),
        "parameters": run.parameter_count,
        "epochs": run.epoch,
        "chosen": suggestion_text(run) or None,
        **figures,
        "baseline": found["baseline"].name if "baseline" in found else None,
        "diagnosis": diagnosis.suspect.sentence if diagnosis else None,
        "importance": finish(importance(run)) if dataset.has_rows else {},
    }
