"""How well a table is learned, in its own units: scores, a baseline, and which columns matter."""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from playground.data.dataset import Dataset, spread
from playground.data.encoding import Encoding, Numbers, winners
from playground.engine.kernels import Rows
from playground.insight import JOB_SLICE_WORK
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


def _result(part: str, name: str, tally: Tally, encoding: Encoding) -> Result:
    [target, *others] = encoding.targets
    is_quantity = encoding.task == "values" and isinstance(target, Numbers) and not others
    miss = np.sqrt(2 * tally.loss) * getattr(target, "scale", 1) if is_quantity else None
    return Result(part, name, tally.figure(encoding.task), miss)


def _baseline(dataset: Dataset, encoding: Encoding, rows: Rows, tally: Tally) -> Result:
    """What always giving the training rows' commonest class, or their mean, would score."""
    usual = dataset.mean_target
    if encoding.task == "values":
        loss = float(np.square(rows.targets - usual, dtype=np.float64).sum(axis=1).mean() / 2)
        return _result("baseline", "Always the mean", tally._replace(loss=loss), encoding)
    answer = winners(encoding.task, usual[None])[0]
    right = (
        (winners(encoding.task, rows.targets) == answer).reshape(tally.rows, -1).all(axis=1).sum()
    )
    name = f"Always {encoding.classes[answer]}" if encoding.classes else "Always the commonest"
    return _result("baseline", name, tally._replace(right=int(right)), encoding)


def results(run: Run, encoding: Encoding, *, whole: bool = False) -> list[Result]:
    """Training; test, if there are such rows; and, if the rows are here, the baseline.

    Unless `whole`, a large table is scored on a sample.
    """
    dataset = run.dataset
    parts = [each for each in (dataset.train, dataset.test) if each] if whole else dataset.scored
    tallies = run.tallies()
    if whole and dataset.has_rows:
        tallies = [Tally.of(run.score(rows), spread(rows)) for rows in parts]
    named = zip(("train", "test"), ("Training", "Test"), tallies, strict=False)
    found = [_result(*each, encoding) for each in named]
    if dataset.has_rows and run.model.output != "tanh":
        found.append(_baseline(dataset, encoding, parts[-1], tallies[-1]))
    return found


def importance(run: Run, encoding: Encoding) -> Generator[None, None, dict[str, float]]:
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


def finish(job: Generator[None, None, Any]) -> Any:
    """A job's answer, without pauses."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            return end.value


def summary(run: Run, encoding: Encoding) -> dict[str, Any]:
    """What `Network.report` returns."""
    dataset, origin = run.dataset, encoding.origin
    found = {each.part: each for each in results(run, encoding, whole=True)}
    figures = {}
    for key in "train", "test", "baseline":
        *_, score, miss = found.get(key, Result(key, "", np.nan, None))
        figures[f"{key}_score"] = float(score) if np.isfinite(score) else None
        if encoding.task == "values":
            figures[f"{key}_error"] = miss and float(miss)
    return {
        "rows": origin.rows if origin else len(dataset.train.inputs),
        "train_rows": len(dataset.train.inputs),
        "test_rows": len(dataset.test.inputs) if dataset.test else 0,
        "target": ", ".join(column.name for column in encoding.targets),
        "task": "regression" if encoding.task == "values" else "classification",
        "classes": list(encoding.classes),
        "features": [column.name for column in encoding.inputs],
        "ignored": list(origin.ignored) if origin else [],
        "ignored_because": dict(origin.ignored) if origin else {},
        "layer_sizes": list(run.model.sizes),
        "epochs": run.epoch,
        **figures,
        "baseline": found["baseline"].name if "baseline" in found else None,
        "importance": finish(importance(run, encoding)) if dataset.has_rows else {},
    }
