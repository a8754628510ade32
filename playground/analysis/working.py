"""The arithmetic of each stage of an update, for one row and one unit or weight.

A result that the engine holds, such as a sum, a delta or a new weight, is the engine's own.
"""

import math
from collections.abc import Iterator

import numpy as np

from playground.analysis.equations import Equation, by_hand, number, operand, products
from playground.analysis.explain import NextUpdate, Place
from playground.nn.losses import SQUARED

MOST_TERMS = 32
_MOST_ROWS = 10
_LARGEST_POWER = 30
_NEARLY_CERTAIN = 1e-3  # Six figures of an output say too little about a smaller distance from 1.


def _weighted_sum(pairs: list[tuple[float, float]]) -> tuple[str, str]:
    """The products, and words for those that are too many to list."""
    if len(pairs) <= MOST_TERMS:
        return products(pairs), ""
    rest = sum(left * right for left, right in pairs[MOST_TERMS:])
    words = f" (the last {len(pairs) - MOST_TERMS} products are given as one number)"
    return f"{products(pairs[:MOST_TERMS])} + {operand(rest)}", words


def _dropout_factor(update: NextUpdate, row: int, place: Place) -> float:
    if not update.run.hyper.dropout:
        return 1
    return float(update.dropout_factors[place.layer][row, place.unit])


def _silence(update: NextUpdate, row: int, place: Place) -> str:
    """Why the unit passes nothing on, if it does not."""
    if (place.layer, place.unit) in update.run.off:
        return "0, as this unit is switched off"
    if _dropout_factor(update, row, place) == 0:
        return "0, as dropout has silenced this unit for this row"
    return ""


def _powers(sums: list[float]) -> tuple[list[str], str]:
    """e to each sum. Taking the same from all changes no share, and spares the calculator."""
    if max(map(abs, sums)) < _LARGEST_POWER:
        return [f"e^{operand(each)}" for each in sums], ""
    powers = [f"e^({number(each)} - {operand(max(sums))})" for each in sums]
    return powers, ", with the greatest sum first taken from each"


def forward(update: NextUpdate, row: int, place: Place) -> Iterator[Equation]:
    model, (layer, unit, _) = update.run.model, place
    before, own = update.layers[layer], update.layers[layer + 1]
    total, output = float(own.sums[row, unit]), float(own.outputs[row, unit])
    pairs = zip(before.outputs[row].tolist(), model.weights[layer][:, unit].tolist(), strict=True)
    numbers, lumped = _weighted_sum(list(pairs))
    rule = f"each input * its weight{lumped}"
    if model.has_biases:
        rule, numbers = (
            f"{rule}, plus the bias",
            f"{numbers} + {operand(model.biases[layer][unit])}",
        )
    yield Equation("sum", rule, numbers, total)

    if silence := _silence(update, row, place):
        yield Equation("output", silence, "", 0)
    elif model.activations[layer] == "softmax":
        powers, shifted = _powers(own.sums[row].tolist())
        rule = f"e^sum ÷ the total of e^sum over all the outputs{shifted}"
        yield Equation("output", rule, f"{powers[unit]} ÷ ({' + '.join(powers)})", output)
    else:
        factor = _dropout_factor(update, row, place)
        form, why = by_hand(model.activations[layer], total)
        name = "output" if factor == 1 else "activation"
        rule, numbers = (form.output.format(z=each) for each in ("sum", operand(total)))
        yield Equation(name, rule + why, numbers, output / factor)
        if factor != 1:
            rule = "activation ÷ the share of units that dropout keeps"
            numbers = f"{number(output / factor)} ÷ {number(1 / factor)}"
            yield Equation("output", rule, numbers, output)


def _cross_entropy(target: float, output: float, total: float) -> tuple[str, str]:
    """Its rule and numbers for one sigmoid output."""
    t, a, z = map(operand, (target, output, total))
    if _NEARLY_CERTAIN < output < 1 - _NEARLY_CERTAIN:
        rule = "-target * ln(output) - (1 - target) * ln(1 - output)"
        return rule, f"-{t} * ln({a}) - (1 - {t}) * ln(1 - {a})"
    if total > 0:
        return "ln(1 + e^(-sum)) + (1 - target) * sum", f"ln(1 + e^(-{z})) + (1 - {t}) * {z}"
    return "ln(1 + e^sum) - target * sum", f"ln(1 + e^{z}) - {t} * {z}"


def loss(update: NextUpdate, row: int) -> Iterator[Equation]:
    run, last, targets = update.run, update.layers[-1], update.targets(row)
    outputs, sums = last.outputs[row].tolist(), last.sums[row].tolist()
    if run.hyper.loss != SQUARED and run.model.output == "softmax":
        right = int(np.argmax(targets))
        value = float(np.logaddexp.reduce(sums)) - sums[right]
        if outputs[right] > _NEARLY_CERTAIN:
            rule = "-ln(the right class's output)"
            yield Equation("loss", rule, f"-ln({number(outputs[right])})", value)
        else:
            powers = " + ".join(f"e^({number(it)} - {operand(max(sums))})" for it in sums)
            rule = "ln(the total of e^(sum - greatest sum)) + greatest sum - the right class's sum"
            numbers = f"ln({powers}) + {operand(max(sums))} - {operand(sums[right])}"
            yield Equation("loss", rule, numbers, value)
        return

    parts = []
    for name, t, a, z in zip(run.dataset.plot.output_names, targets, outputs, sums, strict=True):
        if run.hyper.loss == SQUARED:
            rule, numbers = "½ * (output - target)²", f"½ * ({number(a)} - {operand(t)})²"
            parts.append((a - t) ** 2 / 2)
        else:
            rule, numbers = _cross_entropy(t, a, z)
            parts.append(float(np.logaddexp(0, z)) - t * z)
        yield Equation(f"loss of {name}" if len(targets) > 1 else "loss", rule, numbers, parts[-1])
    if len(parts) > 1:
        yield Equation("loss", "the total of those", " + ".join(map(operand, parts)), sum(parts))


def _derivative(update: NextUpdate, row: int, place: Place) -> Equation:
    own, factor = update.layers[place.layer + 1], _dropout_factor(update, row, place)
    total, output, derivative, _ = (float(each[row, place.unit]) for each in own)
    activation = update.run.model.activations[place.layer]
    form, why = by_hand(activation, total)
    rule = form.derivative.format(z="sum", a="output" if factor == 1 else "activation")
    numbers = form.derivative.format(z=operand(total), a=operand(output / factor))
    if factor != 1:
        rule = f"({rule}) ÷ the share of units that dropout keeps"
        numbers = f"({numbers}) ÷ {number(1 / factor)}"
    return Equation("slope", rule + why, numbers, derivative)


def _output_delta(update: NextUpdate, row: int, place: Place) -> Iterator[Equation]:
    run, last, unit = update.run, update.layers[-1], place.unit
    outputs, targets = last.outputs[row].tolist(), update.targets(row)
    rule, numbers = "output - target", f"{number(outputs[unit])} - {operand(targets[unit])}"
    if run.hyper.loss == SQUARED and run.model.output == "softmax":
        pairs = list(zip(outputs, targets, strict=True))
        shared = sum((a - t) * a for a, t in pairs)
        terms = " + ".join(f"({number(a)} - {operand(t)}) * {operand(a)}" for a, t in pairs)
        words = "(output - target) * output, added up over all the outputs"
        yield Equation("shared part", words, terms, shared)
        rule = f"({rule} - shared part) * output"
        numbers = f"({numbers} - {operand(shared)}) * {operand(outputs[unit])}"
    elif run.hyper.loss == SQUARED and run.model.output != "step":
        yield (slope := _derivative(update, row, place))
        rule, numbers = f"({rule}) * slope", f"({numbers}) * {operand(slope.value)}"
    if (weight := update.class_weight(row, unit)) is not None:
        rule, numbers = f"({rule}) * how much its class counts", f"({numbers}) * {number(weight)}"
    yield Equation("delta", rule, numbers, float(last.deltas[row, unit]))


def backward(update: NextUpdate, row: int, place: Place) -> Iterator[Equation]:
    model, (layer, unit, _) = update.run.model, place
    if layer == len(model.weights) - 1:
        yield from _output_delta(update, row, place)
    elif silence := _silence(update, row, place):
        yield Equation("delta", silence, "", 0)
    else:
        deltas, weights = update.layers[layer + 2].deltas[row], model.weights[layer + 1][unit]
        pairs = list(zip(deltas.tolist(), weights.tolist(), strict=True))
        (numbers, lumped), back = _weighted_sum(pairs), sum(left * right for left, right in pairs)
        rule = f"each later unit's delta * the weight that leads to it{lumped}"
        yield Equation("passed back", rule, numbers, back)
        yield (slope := _derivative(update, row, place))
        delta = float(update.layers[layer + 1].deltas[row, unit])
        yield Equation("delta", "passed back * slope", products([(back, slope.value)]), delta)


def _gradient(update: NextUpdate, row: int, place: Place) -> Iterator[Equation]:
    gradients = update.gradients(place)
    delta = float(update.layers[place.layer + 1].deltas[row, place.unit])
    name = "gradient" if len(gradients) == 1 else "this row's gradient"
    if place.source is None:
        yield Equation(name, "the unit's delta", "", delta)
    else:
        sent = float(update.layers[place.layer].outputs[row, place.source])
        rule = "the input on this line * the unit's delta"
        yield Equation(name, rule, products([(sent, delta)]), gradients[row])
    if len(gradients) == 1:
        return
    listed, rest = gradients[:_MOST_ROWS], gradients[_MOST_ROWS:]
    rule = f"the total of all {len(gradients)} rows' gradients"
    if rest:
        listed.append(sum(rest))
        rule += f" (the last {len(rest)} are given as one number)"
    numbers = " + ".join(map(operand, listed))
    if update.run.hyper.sums_gradients:
        yield Equation("gradient", rule, numbers, sum(gradients))
    else:
        count = len(gradients)
        numbers = f"({numbers}) ÷ {count}"
        yield Equation("gradient", f"{rule} ÷ {count}", numbers, sum(gradients) / count)


def _with_penalties(update: NextUpdate, old: float, gradient: float) -> Equation:
    l1, l2 = update.run.hyper.l1, update.run.hyper.l2
    rule, numbers, value = "gradient", number(gradient), gradient + l2 * old
    if l1 and old:
        sign = math.copysign(1, old)
        rule, numbers = f"{rule} + L1 * the weight's sign", f"{numbers} + {products([(l1, sign)])}"
        value += l1 * sign
    elif l1:
        resisted = min(l1, max(-l1, gradient))
        rule += " - as much of it as L1 resists at a weight of 0"
        numbers, value = f"{numbers} - {operand(resisted)}", value - resisted
    if l2:
        rule, numbers = f"{rule} + L2 * weight", f"{numbers} + {products([(l2, old)])}"
    return Equation("full gradient", rule, numbers, value)


def _running(name: str, decay: float, old: float, words: str, new: float, share: float) -> Equation:
    """A running total, which keeps most of its old value and gains a share of a new one."""
    part = "" if share == 1 else f"{share:g} * "
    rule = f"{decay:g} * the old {name} + {part}{words}"
    numbers = f"{decay:g} * {operand(old)} + {part}{operand(new)}"
    if words.endswith("²"):
        return Equation(name, rule, f"{numbers}²", decay * old + share * new**2)
    return Equation(name, rule, numbers, decay * old + share * new)


def _direction(update: NextUpdate, place: Place, gradient: Equation) -> Iterator[Equation]:
    """The optimiser's working. Its last line, if any, takes the gradient's place."""
    optimizer, (mean, square) = update.run.settings.optimizer, update.moments(place)
    name, value = gradient.name, gradient.value
    if optimizer == "momentum":
        yield _running("velocity", 0.9, mean, name, value, 1)
    elif optimizer == "rmsprop":
        yield (size := _running("mean square", 0.99, square, f"{name}²", value, 0.01))
        numbers = f"{number(value)} ÷ (√({number(size.value)}) + 1e-8)"
        rule = f"{name} ÷ (√(mean square) + 1e-8)"
        yield Equation("direction", rule, numbers, value / (math.sqrt(size.value) + 1e-8))
    elif optimizer == "adam":
        yield (trend := _running("mean", 0.9, mean, name, value, 0.1))
        yield (size := _running("mean square", 0.999, square, f"{name}²", value, 0.001))
        t = update.after.trainer.update
        form = "({m} ÷ (1 - 0.9^{t})) ÷ (√({s} ÷ (1 - 0.999^{t})) + 1e-8)"
        rule = form.format(m="mean", s="mean square", t="t") + ", for update number t"
        numbers = form.format(m=number(trend.value), s=number(size.value), t=t)
        value = trend.value / (1 - 0.9**t) / (math.sqrt(size.value / (1 - 0.999**t)) + 1e-8)
        yield Equation("direction", rule, numbers, value)


def change(update: NextUpdate, row: int, place: Place) -> Iterator[Equation]:
    run, what = update.run, "bias" if place.source is None else "weight"
    old, new = (place.within(it.model.weights, it.model.biases) for it in (run, update.after))
    if place.source is None and run.settings.biases is not True:
        why = "fixed" if run.settings.biases else "off"
        yield Equation("new bias", f"the old bias, as biases are {why}", "", new)
        return
    lines = list(_gradient(update, row, place))
    if place.source is not None and (run.hyper.l1 or run.hyper.l2):
        lines.append(_with_penalties(update, old, lines[-1].value))
    lines += _direction(update, place, lines[-1])
    yield from lines
    rate, last = run.settings.learning_rate, lines[-1]
    rule = f"{what} - learning rate * {last.name}"
    numbers, free = f"{number(old)} - {products([(rate, last.value)])}", old - rate * last.value
    if place.source is not None and run.hyper.l1 and old * free < 0:
        yield Equation("moved weight", rule, numbers, free)
        yield Equation("new weight", "0, as L1 stops a weight that would pass through 0", "", new)
    else:
        yield Equation(f"new {what}", rule, numbers, new)
