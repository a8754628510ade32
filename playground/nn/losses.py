"""The output layer against its targets: the loss, its gradient, and each row's grade.

Squared error is ½(output - target)². Cross-entropy goes with a sigmoid or a softmax, and is
taken from the sums, so it stays exact where an output has rounded to 0 or 1.
A row's loss is summed over its outputs.
"""

import math

from playground.nn.activations import ACTIVATIONS
from playground.nn.compiled.compiler import inlined
from playground.nn.compiled.functions import exp, log, log1p
from playground.nn.compiled.lanes import (
    WIDTH,
    filled,
    greatest,
    if_less,
    lane_numbers,
    load,
    load_column,
    magnitude,
    number_at,
    store,
    total,
)
from playground.nn.compiled.memory import Floats, Memory, Record

CROSS_ENTROPY, SQUARED = 0, 1
LOSSES = {"cross-entropy": CROSS_ENTROPY, "squared": SQUARED}

SOFTMAX = -1
"""In place of an activation's code. Unlike an activation, it couples a layer's units."""

WRONG, RIGHT, CLOSE = 0, 1, 2
"""A row's grade: the wrong answer, the right one, or every output within `CLOSE_ENOUGH`."""
CLOSE_ENOUGH = 0.1

_TANH = ACTIVATIONS["tanh"].code


@inlined
def softmax(net: Memory, layer: Record, rows: int) -> None:
    """Each step is taken for all the rows in turn, so that no row waits for its own last step."""
    first, stride, count = layer.units_at, layer.stride, layer.fan_out
    end = first + rows * stride
    for at in range(first, end, stride):
        level = filled(-math.inf)
        for column in range(0, stride, WIDTH):
            sums = if_less(lane_numbers(), count - column, load(net.sums, at + column), level)
            level = if_less(level, sums, sums, level)
        level = greatest(level)
        for column in range(0, stride, WIDTH):
            store(net.outputs, at + column, load(net.sums, at + column) - level)
    for column in range(0, stride, WIDTH):
        for at in range(first, end, stride):
            fraction = exp(load(net.outputs, at + column))
            store(net.outputs, at + column, if_less(lane_numbers(), count - column, fraction, 0.0))
    for at in range(first, end, stride):
        fractions = filled(0.0)
        for column in range(0, stride, WIDTH):
            fractions += load(net.outputs, at + column)
        whole = total(fractions)
        for column in range(0, stride, WIDTH):
            store(net.outputs, at + column, load(net.outputs, at + column) / whole)


@inlined
def set_output_deltas(net: Memory, rows: int, loss: int) -> None:
    """The gradient of each row's loss with respect to the output layer's sums."""
    layer = net.layers[len(net.layers) - 1]
    units_at, stride = layer.units_at, layer.stride
    through_softmax = loss == SQUARED and layer.activation == SOFTMAX
    through_derivative = loss == SQUARED and not through_softmax
    for at in range(0, rows * stride, WIDTH):
        # Cross-entropy's own gradient cancels the derivative, leaving output - target.
        residual = load(net.outputs, units_at + at) - load(net.targets, at)
        delta = residual * load(net.derivatives, units_at + at) if through_derivative else residual
        store(net.deltas, units_at + at, delta)
    if through_softmax:
        for start in range(units_at, units_at + rows * stride, stride):
            weighted = filled(0.0)
            for at in range(start, start + stride, WIDTH):
                weighted += load(net.deltas, at) * load(net.outputs, at)
            mean_residual = total(weighted)
            for at in range(start, start + stride, WIDTH):
                store(
                    net.deltas, at, (load(net.deltas, at) - mean_residual) * load(net.outputs, at)
                )


@inlined
def weigh_deltas(net: Memory, rows: int, weights: Floats, is_multiclass: bool) -> None:
    """Weight the deltas by the row's class or, for independent outputs, by each one's target."""
    layer = net.layers[len(net.layers) - 1]
    units_at, stride = layer.units_at, layer.stride
    for start in range(0, rows * stride, stride):
        of_row = filled(0.0)
        for unit in range(0, stride, WIDTH):
            target = load(net.targets, start + unit)
            of_row += if_less(0.5, target, load(weights, stride + unit), 0.0)
        of_row = filled(total(of_row))
        for unit in range(0, stride, WIDTH):
            at, target = units_at + start + unit, load(net.targets, start + unit)
            own = if_less(0.5, target, load(weights, stride + unit), load(weights, unit))
            store(net.deltas, at, load(net.deltas, at) * (of_row if is_multiclass else own))


@inlined
def score(net: Memory, rows: int, loss: int, is_multiclass: bool, scales: Floats) -> float:
    """Return the rows' summed loss, and put each one's grade in `net.grades`.

    Here a lane is a row, since most networks have too few outputs to fill one.
    """
    layer = net.layers[len(net.layers) - 1]
    stride, is_softmax = layer.stride, layer.activation == SOFTMAX
    middle = 0.0 if layer.activation == _TANH else 0.5
    summed = filled(0.0)
    for first in range(0, rows, WIDTH):
        losses, right, close = filled(0.0), filled(1.0), filled(1.0)
        best_output = best_target = level = filled(-math.inf)
        answer = truth = weight = filled(0.0)
        for unit in range(layer.fan_out):
            at = first * stride + unit
            output = load_column(net.outputs, layer.units_at + at, stride)
            target = load_column(net.targets, at, stride)
            residual = output - target
            if loss == SQUARED:
                losses += (
                    0.5 * residual * residual * (number_at(scales, unit) if len(scales) else 1.0)
                )
            else:
                z = load_column(net.sums, layer.units_at + at, stride)
                if is_softmax:  # Σ target (level - z), where the level is the greatest z so far.
                    higher = if_less(level, z, z, level)
                    rise = if_less(0.0, weight, weight * (higher - level), 0.0)
                    losses += rise + target * (higher - z)
                    level, weight = higher, weight + target
                else:
                    losses += z * (if_less(z, 0.0, 0.0, 1.0) - target)
                    losses += log1p(exp(0.0 - magnitude(z)))
            close = if_less(magnitude(residual), CLOSE_ENOUGH, close, 0.0)
            if is_multiclass or is_softmax:
                answer = if_less(best_output, output, unit, answer)
                truth = if_less(best_target, target, unit, truth)
                best_output = if_less(best_output, output, output, best_output)
                best_target = if_less(best_target, target, target, best_target)
                right = if_less(magnitude(answer - truth), 0.5, 1.0, 0.0)
            else:  # An output exactly in the middle says no, as `Task.decide` has it.
                if_yes = if_less(middle, output, right, 0.0)
                right = if_less(middle, target, if_yes, right - if_yes)
        if is_softmax and loss != SQUARED:
            # -ln(output) for any unit follows from the winner's, which never rounds to 0.
            losses += weight * log(1.0 / best_output)
        summed += if_less(lane_numbers(), rows - first, losses, 0.0)
        store(net.grades, first, if_less(lane_numbers(), rows - first, right + right * close, 0.0))
    return float(total(summed))


@inlined
def count_grades(net: Memory, rows: int, least: int) -> int:
    """How many of the rows just scored have at least this grade."""
    counts = filled(0.0)
    for first in range(0, rows, WIDTH):
        counts += if_less(load(net.grades, first), least, 0.0, 1.0)
    return int(total(counts))
