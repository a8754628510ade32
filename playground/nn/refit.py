"""Fitting a changed network to the answers that it gave before the change."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.nn.compiled.kernels import Rows
from playground.nn.compiled.memory import Floats
from playground.nn.compiled.phases import Hyperparameters
from playground.nn.losses import CROSS_ENTROPY, SQUARED
from playground.nn.model import Layer, Model
from playground.nn.optimizers import ADAM
from playground.nn.trainer import Trainer

# Effort is counted in work, not time, so that reshaping repeats. This much takes about 10 ms.
_WORK_PER_ATTEMPT = 60_000_000
_MOST_EPOCHS = 2000
_ROUNDS = 10
_SAME_ANSWERS = 0.02
_DRY_RUN_EPOCHS = 50
_EASING = (0.02, 0.04, 0.08, 0.15, 0.25, 0.4, 0.6, 0.8, 1.0, 0.2)
"""Fractions of the learning rate. They climb to the whole rate, and the last is low again."""


def centre_of(features: NDArray[Any], has_biases: bool) -> NDArray[np.float64]:
    """The part of the features that a bias can stand in for."""
    centre: NDArray[np.float64] = features.mean(axis=0, dtype=np.float64)
    return centre if has_biases else np.zeros_like(centre)


def covariance(features: NDArray[Any], has_biases: bool) -> NDArray[np.float64]:
    """With a little added to the diagonal: fits then prefer small changes to the weights."""
    centred = features - centre_of(features, has_biases)
    result: NDArray[np.float64] = centred.T @ centred / len(features)
    result += np.eye(len(result)) * (1e-3 * result.diagonal().mean() + 1e-9)
    return result


def least_squares(
    features: NDArray[Any], sums: NDArray[Any], guess: NDArray[Any], has_biases: bool
) -> Layer:
    """The layer near `guess` that best turns `features` (rows, in) into `sums` (rows, out)."""
    centre = centre_of(features, has_biases)
    centred = features - centre
    missing = centred.T @ (sums - centred @ guess) / len(features)
    weights = guess + np.linalg.solve(covariance(features, has_biases), missing)
    return weights, sums.mean(axis=0) - centre @ weights


def _affordable_epochs(model: Model, inputs: Floats) -> int:
    return _WORK_PER_ATTEMPT // (model.work_per_row * len(inputs))


def mismatch(model: Model, inputs: Floats, answers: Floats) -> float:
    """The root mean square difference, relative to the answers' spread where that exceeds 1."""
    difference = model.predict(inputs).astype(np.float64) - answers
    value = np.sqrt(np.mean(difference**2)) / max(1.0, answers.std(dtype=np.float64))
    return float(value) if np.isfinite(value) else np.inf


def closest(candidates: Iterable[Model], inputs: Floats, answers: Floats, effort: int) -> Model:
    """Train each candidate briefly to give these answers, until one does; else take the nearest.

    `effort` is in full attempts; a small network's take less, so it gets more of them.
    Earlier candidates keep more of the old network, so a later one has to be clearly better.
    """
    tried: list[tuple[float, Model]] = []
    spent = 0.0
    for model in candidates:
        left = _imitate(model, inputs, answers)
        tried.append((left * (1.5 if tried else 1), model))
        spent += min(1, _MOST_EPOCHS / max(1, _affordable_epochs(model, inputs)))
        if left < _SAME_ANSWERS or spent >= effort:
            break
    return min(tried, key=lambda each: each[0])[1]


def _imitate(model: Model, inputs: Floats, answers: Floats) -> float:
    """Leave the model at the best weights seen, and return their mismatch."""
    parameters = model.memory.parameters
    best, best_parameters = mismatch(model, inputs, answers), parameters.copy()
    trainer = Trainer(model, Rows(inputs, answers))
    loss = CROSS_ENTROPY if model.output in ("sigmoid", "softmax") else SQUARED
    epochs = min(_MOST_EPOCHS, _affordable_epochs(model, inputs))
    rounds = min(_ROUNDS, epochs)
    # Adam moves every weight at about the same pace, so wide layers need a lower rate.
    rate = 0.1 / np.sqrt(max(4, *model.sizes))
    for round_ in range(rounds):
        if best < _SAME_ANSWERS:
            break
        hyper = Hyperparameters(float(rate * (1 - round_ / rounds)), 32, ADAM, loss, 0)
        trainer.train(hyper, epochs // rounds)
        left = mismatch(model, inputs, answers)
        if left < best:
            best, best_parameters = left, parameters.copy()
    parameters[:] = best_parameters
    return best


def steady(model: Model, rows: Rows, hyper: Hyperparameters, epoch: int, effort: int) -> Model:
    """Return a model that training with `hyper`, from this epoch, will not throw off its answers.

    A new shape can hold the right answers in a valley too steep for the learning rate, and
    lose them in a few updates. So the next epochs get a dry run on a copy. If the loss leaps,
    the model is first trained at a rate that climbs to the real one, to find a wider valley.
    """
    affordable = effort * _affordable_epochs(model, rows.inputs)
    epochs = min(_DRY_RUN_EPOCHS, max(1, affordable // 4))
    start = model.score(*rows, hyper).loss

    def worst_loss(candidate: Model) -> float:
        dry_run = Trainer(candidate.copy(), rows)
        dry_run.move_to(epoch=epoch)  # The rows then come in the order that they really will.
        losses, _ = dry_run.train(hyper, epochs)
        return float(losses[0].max()) if losses.shape[1] == epochs else np.inf

    best, best_worst = model, worst_loss(model)
    for stage_epochs in 1, 3, 8, 20, 50, 120:
        affordable -= stage_epochs * len(_EASING)
        if best_worst <= 1.5 * start + 0.02 or affordable < 0:
            break
        eased = Trainer(best.copy(), rows)
        for fraction in _EASING:
            eased.train(hyper._replace(learning_rate=fraction * hyper.learning_rate), stage_epochs)
        worst = worst_loss(eased.model)
        if worst < best_worst and eased.model.score(*rows, hyper).loss <= start:
            best, best_worst = eased.model, worst
    return best
