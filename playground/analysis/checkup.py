"""Diagnosis for real data, such as one's own, which has noise and so is seldom learned outright.

Overfitting and a class that is never answered show in the scores. A poor fit may be only noise, so
it counts as a fault only if a larger network, or each row's nearest neighbours, do clearly better
on validation rows. Then one setting after another is put right, until a trial shows the cause.
"""

from collections.abc import Iterator

import numpy as np

from playground.analysis import Job, causes
from playground.analysis.causes import Diagnosis, Remedy, Suspect
from playground.analysis.trials import DEEP, Values, folds_of, try_settings
from playground.analysis.tuning import has_rare_class
from playground.data.skill import neighbour_skill
from playground.experiment.data_settings import next_seed
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.nn.compiled.kernels import Rows

_AS_CONSTANT = 0.98
"""A loss that is at least this fraction of a constant answer's is no better than that."""
_GOOD_FIT, _CLEAR_GAIN, _WIDE_GAP = 0.05, 0.6, 0.3
_POOR_READING, _POOR_REDRAWING = 0.3, 0.9
_LARGE, _TINY = 4, 0.02

_SOUND: Values = {
    "optimizer": "adam",
    "learning_rate": 0.005,
    "batch_size": 25,
    "gradients": "mean",
}
_FREE: Values = {"l1": 0, "l2": 0, "dropout": 0}
_PLAIN_START: Values = {"init": "auto", "start_bias": 0, "biases": True}


def _error(run: Run, rows: Rows) -> float:
    """The squared error, as a fraction of a constant answer's: the measure that trials use."""
    outputs, usual = run.model.predict(rows.inputs).astype(np.float64), run.dataset.mean_target
    errors, constant = (np.square(each - rows.targets).mean() for each in (outputs, usual))
    return float(errors / constant) if constant else 0.0


def unscaled(run: Run) -> str:
    """A sentence, if arrays that are used as they are have a column far from the size of 1."""
    dataset = run.dataset
    if not (
        run.own_data
        and not dataset.picture_side
        and dataset.encoding.is_of_arrays
        and dataset.scaling.is_plain
        and dataset.has_rows
    ):
        return ""
    inputs, targets = (each[:5000].astype(np.float64) for each in dataset.train)
    parts = [("inputs", inputs), *([] if dataset.task.has_classes else [("targets", targets)])]
    for name, values in parts:
        size = np.sqrt(np.square(values).mean(axis=0)).max()
        if size > _LARGE or 0 < values.std(axis=0).max() < _TINY:
            largest = f"{np.abs(values).max():.3g}"
            return (
                f"The {name} are not scaled: they reach {largest}, and gradient descent needs "
                "values that vary by about 1. Scale them, or make a network with no learning_rate, "
                "which scales them itself."
            )
    return ""


def not_learning(run: Run) -> str:
    """A warning, if it does no better than a constant answer. It tries nothing, so it is quick."""
    dataset = run.dataset
    # With the usual rate, a table has its report, and XOR may rest on a plateau before it learns.
    is_usual = dataset.origin or (run.scales_arrays and dataset.scaling.is_plain)
    if is_usual and "learning_rate" not in run.chosen:
        return ""
    metrics = run.training_metrics()
    constant = dataset.constant_loss(dataset.scored[0], run.hyper.loss)
    if not (metrics and dataset.spreads[0] and metrics.loss >= _AS_CONSTANT * constant):
        return ""
    rate = run.settings.learning_rate
    cause = f"At a learning rate of {rate:g} it needs more epochs, or the inputs say nothing."
    if metrics.loss > 1.1 * constant and run.curves()[0].spans().low.min() < 0.9 * metrics.loss:
        cause = f"The learning rate is too high: at {rate:g}, each update overshoots."
    telling = [each.suspect for each in causes.differences(run, Settings()) if each.is_telling]
    told = (each.sentence for each in telling if each.cause != "rate-low")  # That needs a trial.
    cause = unscaled(run) or next(told, cause)
    return f"The network does no better than one constant answer for every row. {cause}"


def _unanswered(run: Run) -> list[str]:
    """The rare classes that no training row gets as its answer."""
    dataset, (inputs, targets) = run.dataset, run.dataset.scored[0]
    if not has_rare_class(dataset):
        return []
    encoding, output = dataset.encoding, run.model.output
    truths, answers = (
        dataset.task.decide(it, output) for it in (targets, run.model.predict(inputs))
    )
    if truths.ndim > 1:
        is_missed = truths.any(axis=0) & ~answers.any(axis=0)
        return [encoding.output_names[at] for at in np.flatnonzero(is_missed)]
    counts = np.bincount(truths)
    missed = [at for at in np.setdiff1d(truths, answers) if 2 * counts[at] < counts.max()]
    return [encoding.class_names(output)[at] for at in missed]


def _restart(run: Run, label: str, values: Values) -> Remedy:
    """It takes a new seed, in case the old one is what is wrong."""
    return Remedy(label, values | {"seed": next_seed(run.settings.seed)})


def _present_values(run: Run) -> Values:
    return {
        name: value for name, value in vars(run.settings).items() if name not in ("data", "stop")
    }


def _hypotheses(run: Run) -> Iterator[tuple[Suspect, str, Values]]:
    """Each possible cause of a poor fit, with the label and the settings that would cure it."""
    settings, rate = run.settings, run.settings.learning_rate
    sentence = f"It has not finished learning: {run.epoch:,} epochs are too few for this data."
    yield Suspect("epochs", sentence, control="stop"), "Restart and train for longer", {}
    if run.hyper.variation > 1:
        sentence = (
            "The variation is too strong: it changes the pictures until they are hard to read."
        )
        suspect = Suspect("variation", sentence, control="variation")
        yield suspect, "Restart with less variation", {"variation": 1}
    if settings.l1 or settings.l2 or settings.dropout:
        name = "dropout" if settings.dropout else "l1" if settings.l1 else "l2"
        what = "dropout" if settings.dropout else "penalty"
        sentence = f"The {what} is too strong: it keeps the network from fitting this data."
        yield Suspect("penalty", sentence, control=name), f"Restart with no {what}", _FREE
    if any(getattr(settings, name) != value for name, value in _PLAIN_START.items()):
        sentence = "Its starting weights, or its lack of biases, keep it from fitting this data."
        yield Suspect("start", sentence, control="init"), "Use the usual start", _PLAIN_START
    if settings.optimizer != "adam" or not 0.001 < rate < 0.03:
        pace = "high" if rate > (0.005 if settings.optimizer != "sgd" else 0.1) else "low"
        sentence = f"The learning rate of {rate:g} is too {pace} for this data."
        yield Suspect(f"rate-{pace}", sentence, control="rate"), "Restart with Adam", _SOUND


def _underfitting(run: Run, error: float) -> Job[Diagnosis | None]:
    folds, own = folds_of(run.dataset)[:1], _present_values(run)
    larger = _SOUND | _FREE | _PLAIN_START | {"hidden": DEEP, "activation": "relu"}
    best = yield from try_settings(folds, own | larger, {})
    if best.error > _CLEAR_GAIN * error:  # Among many inputs, only a penalty finds the pattern.
        larger |= {"l2": 0.003}
        best = yield from try_settings(folds, own | larger, {})
    reachable = min(best.error, 1 - neighbour_skill(*run.dataset.scored[0]))
    if reachable > min(_CLEAR_GAIN * error, error - _GOOD_FIT):
        return None
    for suspect, label, values in _hypotheses(run):
        trial = yield from try_settings(folds, own | values, {})
        if trial.error < (error + reachable) / 2:
            if not values and trial.epochs <= run.epoch:
                sentence = "This start has got stuck, though a fresh one learns this data."
                suspect, label = Suspect("minimum", sentence), "Restart"
            return Diagnosis(suspect, _restart(run, label, values | {"stop": trial.epochs}))
    sentence = "The network is too small for this data: there is a pattern that it cannot follow."
    remedy = _restart(run, "Restart with two layers of 32", larger | {"stop": best.epochs})
    return Diagnosis(Suspect("few-units", sentence), remedy if best.error < error / 2 else None)


def _overfitting(run: Run, test_error: float) -> Job[Diagnosis]:
    train, test = (metrics.loss for metrics in run.metrics())
    sentence = (
        f"It is overfitting: it fits the training rows, with a loss of {train:.2g}, far better "
        f"than the test rows, with {test:.2g}."
    )
    suspect, folds = Suspect("overfitting", sentence, control="l2"), folds_of(run.dataset)
    cures: dict[str, Values] = {}
    if run.dataset.picture_side and run.settings.variation < 1:
        cures["some variation"] = {"variation": 1}
    cures |= {f"an L2 of {l2:g}": {"l2": l2} for l2 in (0.01, 0.1) if l2 > run.settings.l2}
    for cure, values in cures.items():
        trial = yield from try_settings(folds, _present_values(run) | values, {})
        if trial.error < 0.85 * test_error:
            remedy = _restart(run, f"Restart with {cure}", values | {"stop": trial.epochs})
            return Diagnosis(suspect._replace(control=next(iter(values))), remedy)
    return Diagnosis(suspect, None)


def _rare_class(run: Run, name: str) -> Job[Diagnosis]:
    folds, own = folds_of(run.dataset, every=True), _present_values(run)
    plain = yield from try_settings(folds, own, {})
    weighted = yield from try_settings(folds, own | {"balance": 1}, {})
    sentence = f"It never answers {name!r}: that class is so rare that missing it costs little."
    if weighted.mean_recall < plain.mean_recall + 0.1:
        sentence += " Giving it more weight did not help, so it needs more rows or other inputs."
        return Diagnosis(Suspect("rare", sentence), None)
    sentence += " A balance of 1, which counts every class equally, finds it."
    remedy = _restart(run, "Count every class equally", {"balance": 1, "stop": weighted.epochs})
    return Diagnosis(Suspect("rare", sentence, control="balance"), remedy)


def check_up(run: Run) -> Job[Diagnosis | None]:
    """`run` must stay as it is until the job ends."""
    dataset = run.dataset
    if not (dataset.has_rows and run.trainer.started):
        return None
    error, *tested = (_error(run, rows) for rows in dataset.scored)
    if error > _GOOD_FIT and (sentence := unscaled(run)):
        return Diagnosis(Suspect("unscaled", sentence), None)
    if missed := _unanswered(run):
        return (yield from _rare_class(run, missed[0]))
    # On a few test rows, a gap can come of one or two unlucky ones.
    if tested and tested[0] - error > max(_WIDE_GAP, 2 / np.sqrt(len(dataset.scored[1].inputs))):
        return (yield from _overfitting(run, tested[0]))
    # Redrawing is meant to lose something, and pictures that vary are never fitted exactly.
    poor = _POOR_REDRAWING if run.settings.redraw else _POOR_READING
    if error > (poor if dataset.picture_side else _GOOD_FIT) and (
        found := (yield from _underfitting(run, error))
    ):
        return found
    if [error, *tested][-1] < 0.95:
        return None
    sentence = "It does no better than a constant answer, so the inputs may say nothing useful."
    if tested:
        sentence += " Any gain in training is overfitting."
    return Diagnosis(Suspect("no-pattern", sentence), None)
