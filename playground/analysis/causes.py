"""What may keep a run from learning: each way in which it differs from settings that do learn.

Nothing here is yet known to be the cause. `diagnosis.py` finds that out by trying.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from playground.experiment.assembly import loss_of, output_of
from playground.experiment.presets import usual_rate
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.nn.activations import ACTIVATIONS
from playground.nn.optimizers import OPTIMIZERS

Values = dict[str, Any]
Units = Sequence[tuple[int, int]]


class Remedy(NamedTuple):
    """Other settings, from which a run starts again. So it works the same at any epoch."""

    label: str
    values: Values


class Suspect(NamedTuple):
    cause: str
    sentence: str
    units: Units = ()
    """Hidden units that are the evidence, as (layer, unit)."""
    control: str = ""
    """The address key of a control that is."""


class Diagnosis(NamedTuple):
    suspect: Suspect
    remedy: Remedy | None
    is_stuck: bool = False


class Difference(NamedTuple):
    suspect: Suspect
    cure: str
    """It completes "Restart with"."""
    values: Values
    is_telling: bool = False
    """It is known to stop networks from learning, so it comes before bad luck as a cause."""


def _layer(run: Run, layer: int) -> Units:
    return [(layer, unit) for unit in range(run.settings.hidden[layer])]


def _label(activation: str) -> str:
    label = ACTIVATIONS[activation].label if activation in ACTIVATIONS else activation
    return label if label[:4] in ("ReLU", "ELU") else label[0].lower() + label[1:]


def _symptom(run: Run) -> Suspect | None:
    """Units that have stopped learning, whichever setting has brought that about."""
    hidden, names = run.layer_numbers()[1][1:-1], run.settings.activations
    dead = [
        (layer, int(unit))
        for layer, each in enumerate(hidden)
        for unit in np.flatnonzero(~each.outputs.any(axis=0))
        if names[layer] == "relu" and (layer, int(unit)) not in run.off
    ]
    sizes = enumerate(run.settings.hidden)
    if any(3 * sum(at == layer for at, _ in dead) >= size for layer, size in sizes):
        count = "One ReLU unit is" if len(dead) == 1 else f"{len(dead)} ReLU units are"
        return Suspect("dead", f"{count} dead: at 0 for every row, a unit cannot learn.", dead)
    if hidden and set(names) <= {"sigmoid", "tanh"} and not run.off:
        slopes = np.concatenate([each.derivatives.ravel() for each in hidden])
        if np.mean(slopes < 0.02) > 0.8:
            sentence = "The units are saturated: their sums are so large that they hardly learn."
            return Suspect("vanishing", sentence, _layer(run, 0))
    return None


def _start(run: Run, good: Settings) -> Iterator[Difference]:
    settings, values = run.settings, {"init": good.init, "start_bias": good.start_bias}
    if (settings.init, settings.start_bias) == (good.init, good.start_bias):
        return
    control = "init" if settings.init != good.init else "bias"
    if settings.init == "zeros" and settings.hidden:
        sentence = "The units started with identical weights, so all learn the same thing."
        found: Suspect | None = Suspect("symmetry", sentence, _layer(run, 0))
    else:
        found = _symptom(run)
    what = "weights" if control == "init" else "biases"
    suspect = found or Suspect("start", f"The starting {what} leave it in a poor place to learn.")
    cure = f"the usual starting {what}"
    yield Difference(suspect._replace(control=control), cure, values, is_telling=bool(found))


def _restraints(run: Run, _good: Settings) -> Iterator[Difference]:
    settings = run.settings
    if settings.l1 or settings.l2:
        sentence = "The penalty is too strong: it keeps the weights too small to fit this data."
        suspect = Suspect("penalty", sentence, control="l1" if settings.l1 > settings.l2 else "l2")
        is_strong = max(settings.l1, settings.l2) >= 0.003
        yield Difference(suspect, "no penalty", {"l1": 0, "l2": 0}, is_strong)
    if settings.dropout:
        sentence = "Dropout silences too many units for the rest to learn."
        suspect = Suspect("dropout", sentence, control="dropout")
        yield Difference(suspect, "no dropout", {"dropout": 0}, is_telling=True)
    if settings.biases is not True:
        sentence = "With no biases, every unit's boundary has to pass through the point 0, 0."
        if settings.biases:
            sentence = "With fixed biases, the units cannot move their boundaries where they must."
        suspect = Suspect("biases", sentence, control="biases")
        yield Difference(suspect, "biases that learn", {"biases": True}, is_telling=True)


def _features(run: Run, good: Settings) -> Iterator[Difference]:
    own = run.dataset.features
    wanted = [name for name in good.features if name in run.dataset.plot.names]
    if own and set(own) != set(wanted):
        missing = " or ".join(name for name in wanted if name not in own)
        sentence = "The extra inputs get in its way: some of them are very large, or mislead it."
        if missing:
            sentence = f"It is not told {missing}, and cannot find the answer from what it is told."
        suspect, values = Suspect("inputs", sentence), {"features": good.features}
        yield Difference(suspect, f"{' and '.join(wanted)} as inputs", values, bool(missing))


def _layers(run: Run, good: Settings) -> Iterator[Difference]:
    own, wanted = run.settings.hidden, good.hidden
    if own == wanted:
        return
    sizes = " and ".join(map(str, wanted))
    cure = {0: "no hidden layer", 1: f"{sizes} units"}.get(len(wanted), f"layers of {sizes}")
    if not own:
        sentence = "With no hidden layer it can only draw a straight line, and none fits this data."
        suspect = Suspect("line", sentence)
    elif len(own) > max(2, len(wanted)) and min(own) >= min(wanted, default=0):
        sentence = "It has too many layers: little of the error gets back to the first ones."
        suspect = Suspect("vanishing", sentence, _layer(run, 0))
    elif wanted and (min(own) < min(wanted) or own[0] < wanted[0] or sum(own) < sum(wanted)):
        sentence = "There are too few units to draw a shape that fits this data."
        suspect = Suspect("few-units", sentence, _layer(run, int(np.argmin(own))))
    else:
        suspect = Suspect("layers", "This many units are hard to train with these settings.")
    yield Difference(suspect, cure, {"hidden": wanted}, is_telling=not own)


def _activation(run: Run, good: Settings) -> Iterator[Difference]:
    names = set(run.settings.activations)
    if run.settings.activation == good.activation:
        return
    found = _symptom(run)
    if names == {"linear"}:
        sentence = "Linear units only ever add up to a straight line, and none fits this data."
        found = Suspect("line", sentence)
    elif names == {"sigmoid"} and len(run.settings.hidden) > 1:
        sentence = "The gradient vanishes: each sigmoid layer passes back at most a quarter of it."
        found = Suspect("vanishing", sentence, _layer(run, 0))
    sentence = f"Here, {' and '.join(map(_label, sorted(names)))} units learn this data poorly."
    suspect = (found or Suspect("activation", sentence))._replace(control="activation")
    cure, values = f"{_label(str(good.activation))} units", {"activation": good.activation}
    yield Difference(suspect, cure, values, is_telling=names == {"linear"})


def _rate(run: Run, _good: Settings) -> Iterator[Difference]:
    if (suited := usual_rate(run.settings, run.dataset)) != run.settings.learning_rate:
        yield other_rate(run, suited)


def other_rate(run: Run, suited: float) -> Difference:
    rate = run.settings.learning_rate
    if rate > suited:
        sentence = f"The learning rate is too high: at {rate:g}, each update overshoots."
        suspect = Suspect("rate-high", sentence, control="rate")
    else:
        sentence = f"The learning rate is too low: at {rate:g}, the weights hardly move."
        suspect = Suspect("rate-low", sentence, control="rate")
    is_far = not suited / 4 < rate < 5 * suited
    return Difference(suspect, f"a rate of {suited:g}", {"learning_rate": suited}, is_far)


def _updates(run: Run, good: Settings) -> Iterator[Difference]:
    own, task = run.settings, run.dataset.task
    if own.gradients != good.gradients:
        sentence = "Summing a whole batch's gradients makes each update too large."
        suspect = Suspect("gradients", sentence, control="gradients")
        yield Difference(suspect, "averaged gradients", {"gradients": good.gradients})
    if own.batch_size != good.batch_size:
        sentence = "The batch is so large that an epoch makes very few updates."
        if own.batch_size != "full" and (good.batch_size == "full" or own.batch_size < 10):
            sentence = "The batch is so small that each update pulls a different way."
        cure = "batches of " + ("all rows" if good.batch_size == "full" else str(good.batch_size))
        suspect = Suspect("batch", sentence, control="batch")
        yield Difference(suspect, cure, {"batch_size": good.batch_size})
    if own.optimizer != good.optimizer:
        name, better = (OPTIMIZERS[each.optimizer].label for each in (own, good))
        sentence = f"The optimiser, {name}, makes little headway on this data."
        values = {"optimizer": good.optimizer, "learning_rate": good.learning_rate}
        suspect = Suspect("optimizer", sentence, control="optimizer")
        yield Difference(suspect, f"{better} at {good.learning_rate:g}", values)
    if (own.output, own.loss) != (good.output, good.loss):
        sentence = f"A {_label(output_of(own, task))} output learns these targets poorly."
        suspect, cure = Suspect("output", sentence, control="output"), "the usual output"
        if output_of(own, task) == output_of(good, task):
            sentence = f"It learns too slowly with the {loss_of(own, task)} loss."
            suspect, cure = Suspect("output", sentence, control="loss"), "the usual loss"
        yield Difference(suspect, cure, {"output": good.output, "loss": good.loss})
    if own.balance:
        sentence = "Making rare classes count more pulls it away from the common ones."
        suspect = Suspect("balance", sentence, control="balance")
        yield Difference(suspect, "every row counted alike", {"balance": 0})
    if good.shuffle and not own.shuffle:
        sentence = "The rows always come in one order, so the updates go round in circles."
        suspect = Suspect("order", sentence, control="shuffle")
        yield Difference(suspect, "shuffled rows", {"shuffle": True})


def differences(run: Run, good: Settings) -> list[Difference]:
    """The likeliest causes come first."""
    looks = _start, _features, _rate, _restraints, _layers, _activation, _updates
    found = [difference for look in looks for difference in look(run, good)]
    return sorted(found, key=lambda difference: not difference.is_telling)


def other_seed(run: Run, seed: int) -> Difference:
    """Another seed also drops any starting weights that were typed in."""
    if run.state.typed_start is not None:
        sentence = "The starting weights that were typed in lead it into a trap."
        return Difference(Suspect("weights", sentence), "random weights", {"seed": seed})
    sentence = "It had an unlucky start, and is caught in a local minimum. Other seeds learn."
    return Difference(Suspect("minimum", sentence, control="seed"), f"seed {seed}", {"seed": seed})


def switched_off(run: Run) -> Difference:
    """Any restart switches them on."""
    count = f"{len(run.off)} of its {sum(run.settings.hidden)} hidden units switched off"
    sentence = f"With {count}, the rest do not fit this data."
    return Difference(Suspect("off", sentence, run.off), "every unit on", {})


def own_weights(run: Run) -> Diagnosis:
    """For when its very settings do learn from a fresh start."""
    whence = {"edited": "that were typed in", "carried": "that were carried over"}
    sentence = f"The weights {whence.get(run.weights_from, 'that it has now')} have trapped it."
    if max(np.abs(each).max() for each in run.model.weights) < 0.01:
        sentence = "The weights have shrunk to almost 0, and from there it cannot get going again."
    return Diagnosis(_symptom(run) or Suspect("weights", sentence), Remedy("Restart", {}))


def contradiction(run: Run) -> Diagnosis | None:
    """Only in drawn points and typed rows can one input come twice."""
    settings = run.settings
    if settings.data not in ("draw", "rows") or not run.dataset.task.has_classes:
        return None
    plot = run.dataset.plot
    rows = [(x.tobytes(), y.tobytes()) for x, y in zip(plot.raw, plot.targets, strict=True)]
    latest = dict(rows)
    agrees = [latest[x] == y for x, y in rows]
    if all(agrees):
        return None
    values = {"rows": ";".join(compress(settings.rows.split(";"), agrees))}
    if settings.data == "draw":
        values = {"points": "".join(compress(re.findall("...", settings.points), agrees))}
    inputs = ", ".join(f"{each:.3g}" for each in plot.raw[agrees.index(False)])
    sentence = (
        f"The {run.dataset.row_noun} contradict each other: {inputs} has two different targets."
    )
    remedy = Remedy("Restart with the later targets", values)
    return Diagnosis(Suspect("contradiction", sentence), remedy, is_stuck=True)
