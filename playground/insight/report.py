"""How well a table is learned, in its own units: scores, a baseline, and which columns matter."""

from typing import Any, NamedTuple

import numpy as np

from playground.data.encoding import Encoding, Numbers, winners
from playground.data.own_rows import encoding_of
from playground.engine.activations import ACTIVATIONS
from playground.engine.kernels import Rows
from playground.engine.memory import Floats
from playground.engine.optimizers import OPTIMIZERS
from playground.insight import JOB_SLICE_WORK, Job, finish
from playground.insight.checkup import check_up
from playground.run.run import Run
from playground.run.tally import Tally

_IMPORTANCE_WORK = 500_000_000
_FEWEST_ROWS, _MOST_ROWS = 60, 1000


class Result(NamedTuple):
    part: str
    """train, test or baseline"""
    name: str
    score: float
    """Accuracy, or R²."""
    miss: float | None
    """For one quantity, the root mean square error in its own units."""
    loss: float


class ClassScore(NamedTuple):
    """Either is None if it has no rows to go by."""

    recall: float | None
    """The share of the class's rows that were found."""
    precision: float | None
    """The share of the rows given this answer that were right."""


def _result(part: str, name: str, tally: Tally, encoding: Encoding) -> Result:
    [target, *others] = encoding.targets
    miss = None
    if encoding.task == "values" and isinstance(target, Numbers) and not others:
        miss = np.sqrt(2 * tally.loss) * (1 if encoding.is_of_arrays else target.scale)
    return Result(part, name, tally.figure(encoding.task), miss, tally.loss)


def _baseline(run: Run, encoding: Encoding, rows: Rows, tally: Tally) -> Result:
    """What always giving the training rows' commonest class, or their mean, would score."""
    tally = tally._replace(loss=run.dataset.constant_loss(rows, run.rule.loss))
    if encoding.task == "values":
        return _result("baseline", "Always the mean", tally, encoding)
    answer = winners(encoding.task, run.dataset.mean_target[None])[0]
    right = (
        (winners(encoding.task, rows.targets) == answer).reshape(tally.rows, -1).all(axis=1).sum()
    )
    name = f"Always {encoding.classes[answer]}" if encoding.classes else "Always the commonest"
    return _result("baseline", name, tally._replace(right=int(right)), encoding)


def class_scores(
    run: Run, encoding: Encoding, rows: Rows, outputs: Floats
) -> dict[str, ClassScore]:
    """By each class's name. Of several independent outputs, each one's yes counts as a class."""
    if encoding.task == "values":
        return {}
    output = run.model.output
    truths, answers = (winners(encoding.task, each, output) for each in (rows.targets, outputs))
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


def parameter_count(run: Run) -> int:
    model = run.model
    return sum(weights.size + biases.size * model.has_biases for weights, biases in model.layers)


def suggestion_text(run: Run) -> str:
    """What was chosen from the data and still holds, as a sentence; or nothing."""
    dataset, settings = run.dataset, run.settings
    if not dataset.scaling.is_plain:
        label = OPTIMIZERS[settings.optimizer].label
        return f"The data is scaled for training, with {label} at {settings.learning_rate:g}."
    suggested = dataset.origin.suggested if dataset.origin else {}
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
    *others, last = [str(each) for each in held if each] or [""]
    listed = f"{', '.join(others)} and {last}" if others else last
    return listed and f"Trials on the training rows chose {listed}."


def results(run: Run, encoding: Encoding, *, whole: bool = False) -> list[Result]:
    """Training; test, if there are such rows; and, if the rows are here, the baseline.

    Unless `whole`, a large table is scored on a sample.
    """
    dataset = run.dataset
    parts = [each for each in (dataset.train, dataset.test) if each] if whole else dataset.scored
    tallies = run.tallies()
    if whole and dataset.has_rows:
        tallies = [Tally.of(run.score(rows), dataset.spread(rows)) for rows in parts]
    named = zip(("train", "test"), ("Training", "Test"), tallies, strict=False)
    found = [_result(*each, encoding) for each in named]
    if dataset.has_rows and run.model.output != "tanh":
        found.append(_baseline(run, encoding, parts[-1], tallies[-1]))
    return found


def importance(run: Run, encoding: Encoding) -> Job[dict[str, float]]:
    """A job. Each column's share of the rise in loss when it is shuffled, the greatest first."""
    model, rule = run.model.copy(), run.rule
    model.switch_off(run.flow.off)
    affordable = _IMPORTANCE_WORK // (model.work_per_row * len(encoding.inputs))
    count = min(max(affordable, _FEWEST_ROWS), _MOST_ROWS)
    inputs, targets = (each[:count].copy() for each in run.dataset.scored[-1])
    base, rises, spent = model.score(inputs, targets, rule).loss, [], 0
    # A few rows need several shuffles to give a steady figure.
    random = np.random.RandomState(0)
    orders = [random.permutation(len(inputs)) for _ in range(min(5, count // len(inputs)))]
    for span in encoding.spans:
        kept, losses = inputs[:, span].copy(), []
        for order in orders:
            inputs[:, span] = kept[order]
            losses.append(model.score(inputs, targets, rule).loss)
        inputs[:, span] = kept
        rises.append(sum(losses) / len(losses) - base)
        spent += len(orders) * (model.work_per_row * len(inputs) + 200_000)
        if spent > JOB_SLICE_WORK:
            spent = 0
            yield
    shares = np.nan_to_num(rises).clip(0, 1e30)
    shares /= shares.sum() or 1
    order = np.argsort(-shares, kind="stable")
    return {encoding.inputs[at].name: float(shares[at]) for at in order}


def summary(run: Run) -> dict[str, Any]:
    """What `Network.report` returns."""
    dataset = run.dataset
    encoding = encoding_of(dataset)
    origin, targets = encoding.origin, [column.name for column in encoding.targets]
    found = {each.part: each for each in results(run, encoding, whole=True)}
    figures: dict[str, Any] = {}
    for key in "train", "test", "baseline":
        *_, score, miss, loss = found.get(key, Result(key, "", np.nan, None, np.nan))
        figures[f"{key}_score"] = float(score) if np.isfinite(score) else None
        figures[f"{key}_loss"] = float(loss) if np.isfinite(loss) else None
        if encoding.task == "values":
            figures[f"{key}_error"] = miss and float(miss)
    if encoding.task != "values":
        rows = dataset.test or dataset.train
        scores = class_scores(run, encoding, rows, run.model.predict(rows.inputs))
        for measure in ClassScore._fields:
            figures[measure] = {name: getattr(each, measure) for name, each in scores.items()}
    diagnosis = finish(check_up(run))
    return {
        "rows": origin.rows if origin else len(dataset.train.inputs),
        "train_rows": len(dataset.train.inputs),
        "test_rows": len(dataset.test.inputs) if dataset.test else 0,
        "target": targets if len(targets) > 1 else targets[0],
        "task": "regression" if encoding.task == "values" else "classification",
        "classes": list(encoding.classes),
        "features": [column.name for column in encoding.inputs],
        "ignored": list(origin.ignored) if origin else [],
        "ignored_because": dict(origin.ignored) if origin else {},
        "layer_sizes": list(run.model.sizes),
        "parameters": parameter_count(run),
        "epochs": run.epoch,
        "chosen": suggestion_text(run) or None,
        **figures,
        "baseline": found["baseline"].name if "baseline" in found else None,
        "diagnosis": diagnosis.suspect.sentence if diagnosis else None,
        "importance": finish(importance(run, encoding)) if dataset.has_rows else {},
    }
