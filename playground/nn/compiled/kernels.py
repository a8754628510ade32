"""The compiled loops that Python calls: whole epochs of training, and passes with no learning."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.nn.compiled.compiler import inlined, kernel
from playground.nn.compiled.functions import mix
from playground.nn.compiled.lanes import WIDTH, filled, load, store, total
from playground.nn.compiled.matrices import Matrix
from playground.nn.compiled.memory import BLOCK_ROWS, Floats, Memory
from playground.nn.compiled.phases import (
    Hyperparameters,
    apply,
    backward,
    forward,
    gather,
    set_inputs,
)
from playground.nn.compiled.variation import vary
from playground.nn.losses import CLOSE, RIGHT, count_grades, score

POSITION = np.dtype(
    [
        ("epoch", np.int64),  # epochs finished
        ("row", np.int64),  # rows of the next epoch already learned from
        ("update", np.int64),  # updates that the optimiser has made
        ("first_right", np.int64),  # the first epoch to end with every row right
        ("has_been_right", np.bool_),  # whether there has been such an epoch
        ("right", np.int64),  # rows that were right at the end of the last epoch
        ("shuffled_for", np.int64),  # the epoch whose order is in `Workspace.order`
        ("is_shuffled", np.bool_),  # whether it holds an order at all
    ],
    align=True,
)

BUSY, REACHED_GOAL, DIVERGED = 0, 1, 2

EXACT_EPOCHS = 16_384
"""After this many epochs only mean losses are shown, so test rows are scored every eighth."""


class Workspace(NamedTuple):
    """What training carries from one call to the next, besides the model."""

    position: NDArray[np.void]
    moments: Floats
    last_finite: Floats
    order: NDArray[np.int64]
    in_order: NDArray[np.int64]


class Goal(NamedTuple):
    """Stop after an epoch that ends with this many rows right, this many close, or this loss."""

    right: int
    close: int
    loss: float


class DryRun(NamedTuple):
    """Send one block of rows forward and backward, as training would at this epoch and row.

    No weight changes, and every unit's numbers stay in the network's memory to be read.
    """

    is_wanted: bool
    epoch: int
    row: int


NO_DRY_RUN = DryRun(False, 0, 0)


class Rows(NamedTuple):
    inputs: Floats
    """(rows, inputs)"""
    targets: Floats
    """(rows, outputs)"""


@inlined
def _epoch_key(hyper: Hyperparameters, epoch: int) -> np.uint64:
    return mix(mix(np.uint64(0), hyper.seed), epoch)


@inlined
def _shuffle(order: NDArray[np.int64], key: np.uint64) -> None:
    for index in range(len(order)):
        other = ((mix(key, index) >> np.uint64(32)) * np.uint64(index + 1)) >> np.uint64(32)
        order[index] = order[other]
        order[other] = index


@inlined
def _copy(target: Floats, source: Floats) -> None:
    for at in range(0, len(source), WIDTH):
        store(target, at, load(source, at))


@inlined
def _all_finite(numbers: Floats) -> bool:
    zero_or_nan = filled(0.0)
    for at in range(0, len(numbers), WIDTH):
        zero_or_nan += load(numbers, at) * 0.0
    return bool(total(zero_or_nan) == 0)


@inlined
def _set_rows(net: Memory, data: Rows, order: NDArray[np.int64], first: int, rows: int) -> None:
    """The first phase, with the targets laid beside the outputs."""
    set_inputs(net, data.inputs, order, first, rows)
    stride = net.layers[len(net.layers) - 1].stride
    gather(Matrix(net.targets, 0, stride), data.targets, order, first, rows)


@kernel
def train(
    net: Memory,
    state: Workspace,
    hyper: Hyperparameters,
    goal: Goal,
    data: Rows,
    test: Rows,
    losses: NDArray[np.float64],
    row_budget: int,
    most_scored: int,
) -> int:
    """Train until `losses` is full, `row_budget` is spent, the goal is met or numbers overflow.

    After each epoch, `losses` (2, epochs) takes the loss on the first `most_scored` training rows,
    and on as many test rows.
    """
    position, count = state.position[0], len(data.inputs)
    full_batch = hyper.batch_size >= count
    shuffles = hyper.shuffles and not full_batch
    order = state.order if shuffles else state.in_order
    answered = False
    for finished in range(losses.shape[1]):
        if position.row == 0:
            _copy(state.last_finite, net.parameters)
        key = _epoch_key(hyper, position.epoch)
        if shuffles and not (position.is_shuffled and position.shuffled_for == position.epoch):
            _shuffle(order, key)
            position.shuffled_for, position.is_shuffled = position.epoch, True

        while position.row < count:
            if row_budget <= 0:
                return BUSY if _all_finite(net.parameters) else DIVERGED
            start, end = position.row, min(position.row + hyper.batch_size, count)
            for first in range(start, end, BLOCK_ROWS):
                rows = min(BLOCK_ROWS, end - first)
                if not answered:
                    _set_rows(net, data, order, first, rows)
                    block_key = mix(key, count + first)
                    if hyper.variation > 0:
                        side, strength = hyper.picture_side, hyper.variation
                        vary(net, data.inputs, order[first:], rows, side, strength, block_key)
                    forward(net, rows, hyper.dropout, block_key)
                backward(net, rows, hyper, first > start)
            position.update += 1
            apply(net, hyper, end - start, state.moments, position.update)
            position.row = end
            row_budget -= end - start

        position.row = 0
        loss, right, close = 0.0, 0, 0
        is_sampled = position.epoch > EXACT_EPOCHS and position.epoch % 8 != 0 and finished > 0
        for is_test in (True, False):
            if is_test and is_sampled:
                losses[1, finished] = losses[1, finished - 1]
                continue
            scored, loss = test if is_test else data, 0.0
            end = min(len(scored.inputs), most_scored)
            for first in range(0, end, BLOCK_ROWS):
                rows = min(BLOCK_ROWS, end - first)
                if not answered or len(test.inputs):
                    _set_rows(net, scored, state.in_order, first, rows)
                forward(net, rows, 0.0, key)
                loss += score(net, rows, hyper.loss, hyper.is_multiclass, hyper.loss_scales) / end
                if not is_test:
                    right += count_grades(net, rows, RIGHT)
                    close += count_grades(net, rows, CLOSE)
            losses[int(is_test), finished] = loss
        # Scoring a small full batch has just done the next epoch's forward phase.
        is_random = hyper.dropout > 0 or hyper.variation > 0
        answered = full_batch and count <= min(BLOCK_ROWS, most_scored) and not is_random

        if not (math.isfinite(loss) and _all_finite(net.parameters)):
            return DIVERGED
        position.epoch += 1
        position.right = right
        if right == min(count, most_scored) and not position.has_been_right:
            position.first_right, position.has_been_right = position.epoch, True
        if right >= goal.right or close >= goal.close or loss <= goal.loss:
            return REACHED_GOAL
    return BUSY


@kernel
def evaluate(
    net: Memory,
    data: Rows,
    order: NDArray[np.int64],
    hyper: Hyperparameters,
    grades: NDArray[np.uint8],
    first_layer: int,
    outputs: Floats,
    dry_run: DryRun,
) -> float:
    """Answer the rows in `order`. If there is room for `grades`, score them and return the loss.

    `outputs` (rows, units) takes the output of every unit from `first_layer` on.
    """
    loss = 0.0
    for first in range(0, len(order), BLOCK_ROWS):
        rows = min(BLOCK_ROWS, len(order) - first)
        _set_rows(net, data, order, first, rows)
        key = mix(_epoch_key(hyper, dry_run.epoch), len(data.inputs) + dry_run.row)
        if dry_run.is_wanted and hyper.variation > 0:
            vary(net, data.inputs, order[first:], rows, hyper.picture_side, hyper.variation, key)
        forward(net, rows, hyper.dropout if dry_run.is_wanted else 0.0, key)
        if dry_run.is_wanted:
            backward(net, rows, hyper, False)
        if len(grades):
            loss += score(net, rows, hyper.loss, hyper.is_multiclass, hyper.loss_scales) / len(
                order
            )
            for row in range(rows):
                grades[first + row] = net.grades[row]
        column = 0
        for layer in net.layers[first_layer:]:
            for row in range(rows):
                for unit in range(layer.fan_out):
                    at = np.uintp(layer.units_at + row * layer.stride + unit)
                    outputs[np.uintp(first + row), np.uintp(column + unit)] = net.outputs[at]
            column += layer.fan_out
    return loss
