"""One update, in its four phases: set the inputs, go forward, go backward, apply the changes.

`nn/reference.py` has the same arithmetic in plain NumPy, so read that first.

Every phase works on a block of rows at once. With W and b a layer's weights and biases,
and x the outputs of the layer before it:

    forward     sums = x W + b          outputs, derivatives = activate(sums)
    backward    ∂W = xᵀ deltas      ∂b = Σ deltas      deltas before = deltas Wᵀ · derivatives
    apply       W = W - rate ∂W / rows
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.nn.activations import activate
from playground.nn.compiled.compiler import inlined
from playground.nn.compiled.functions import clamp, mix
from playground.nn.compiled.lanes import (
    WIDTH,
    Lanes,
    bytes_of,
    filled,
    if_less,
    load,
    magnitude,
    number_at,
    store,
    store_number,
)
from playground.nn.compiled.matrices import Matrix, Product, multiply, transpose
from playground.nn.compiled.memory import Floats, Memory, zeros
from playground.nn.losses import SOFTMAX, set_output_deltas, softmax, weigh_deltas
from playground.nn.optimizers import SGD, corrections, direction


class Hyperparameters(NamedTuple):
    """How a network learns, and how it is judged."""

    learning_rate: float = 0.0
    batch_size: int = 1
    optimizer: int = 0
    loss: int = 0
    seed: int = 0
    is_multiclass: bool = False
    """The answer is the greatest output, and not each output's side of the middle."""
    sums_gradients: bool = False
    shuffles: bool = True
    learns_biases: bool = True
    l1: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0
    variation: float = 0.0
    picture_side: int = 0
    """If the inputs are the pixels of a square picture, how many are in each of its rows."""
    class_weights: Floats = zeros(0)
    """If not empty, how much each output's delta counts when its target is 0, and then when 1."""
    loss_scales: Floats = zeros(0)
    """If not empty, a factor for each output's squared error, in the reported loss alone."""


@inlined
def gather(block: Matrix, table: Floats, order: NDArray[np.int64], first: int, rows: int) -> None:
    """Copy the table's rows `order[first:first + rows]` into a block."""
    width = table.shape[1]
    whole = width - width % WIDTH
    for row in range(rows if whole else 0):
        source, at = order[np.uintp(first + row)] * width, block.at + row * block.stride
        for column in range(0, whole, WIDTH):
            store(block.numbers, at + column, load(table, source + column))
    for column in range(whole, width):
        for row in range(rows):
            value = number_at(table, order[np.uintp(first + row)] * width + column)
            store_number(block.numbers, block.at + row * block.stride + column, value)


@inlined
def set_inputs(
    net: Memory, inputs: Floats, order: NDArray[np.int64], first: int, rows: int
) -> None:
    """Phase 1: the input units take the values of the chosen rows."""
    gather(Matrix(net.outputs, 0, net.layers[0].in_stride), inputs, order, first, rows)


@inlined
def forward(net: Memory, rows: int, dropout: float, key: np.uint64) -> None:
    """Phase 2: each unit sums its weighted inputs and its bias, then applies its activation."""
    for index in range(len(net.layers)):
        layer = net.layers[index]
        units_at, stride, activation = layer.units_at, layer.stride, layer.activation
        inputs = Matrix(net.outputs, layer.inputs_at, layer.in_stride)
        weights = Matrix(net.parameters, layer.weights_at, stride)
        biases = Matrix(net.parameters, layer.biases_at, 0)
        sums = Matrix(net.sums, units_at, stride)
        multiply(Product(sums, rows, inputs, 1, weights, layer.fan_in, biases, True), net.scratch)

        if activation == SOFTMAX:
            softmax(net, layer, rows)
            continue
        activate(net, layer, rows)
        if dropout > 0 and index < len(net.layers) - 1:
            _drop_out(net, units_at, units_at + rows * stride, dropout, key)


@inlined
def _drop_out(net: Memory, start: int, end: int, fraction: float, key: np.uint64) -> None:
    """Silence a random fraction of the outputs, to the nearest 256th, and scale up the rest."""
    threshold = int(256 * fraction + 0.5)
    scale = filled(256 / (256 - threshold))
    for at in range(start, end, WIDTH):
        kept = if_less(bytes_of(mix(key, at)), threshold, 0.0, scale)
        store(net.outputs, at, load(net.outputs, at) * kept)
        store(net.derivatives, at, load(net.derivatives, at) * kept)


@inlined
def backward(net: Memory, rows: int, hyper: Hyperparameters, accumulate: bool) -> None:
    """Phase 3: send the deltas back, and sum each parameter's gradient over the rows."""
    set_output_deltas(net, rows, hyper.loss)
    if len(hyper.class_weights):
        weigh_deltas(net, rows, hyper.class_weights, hyper.is_multiclass)
    for index in range(len(net.layers) - 1, -1, -1):
        layer = net.layers[index]
        inputs_at, in_stride, stride = layer.inputs_at, layer.in_stride, layer.stride
        deltas = Matrix(net.deltas, layer.units_at, stride)

        gradients = Matrix(net.gradients, layer.weights_at, stride)
        inputs_transposed = Matrix(net.outputs, inputs_at, 1)
        product = Product(
            gradients,
            layer.fan_in,
            inputs_transposed,
            in_stride,
            deltas,
            rows,
            gradients,
            accumulate,
        )
        multiply(product, net.scratch)
        counted = rows if layer.has_biases and hyper.learns_biases else 0
        for column in range(0, stride, WIDTH):
            gradient = load(net.gradients, layer.biases_at + column) if accumulate else filled(0.0)
            for row in range(counted):
                gradient += load(net.deltas, deltas.at + row * stride + column)
            store(net.gradients, layer.biases_at + column, gradient)

        if index > 0:
            weights_transposed = Matrix(net.transposed, 0, in_stride)
            transpose(weights_transposed, Matrix(net.parameters, layer.weights_at, stride))
            before = Matrix(net.deltas, inputs_at, in_stride)
            product = Product(
                before, rows, deltas, 1, weights_transposed, layer.fan_out, before, False
            )
            multiply(product, net.scratch)
            for at in range(inputs_at, inputs_at + rows * in_stride, WIDTH):
                store(net.deltas, at, load(net.deltas, at) * load(net.derivatives, at))


@inlined
def apply(net: Memory, hyper: Hyperparameters, rows: int, moments: Floats, update: int) -> None:
    """Phase 4: move each parameter against its gradient. `update` counts from 1."""
    if hyper.optimizer == SGD and hyper.l1 == hyper.l2 == 0:
        # Told this as constants, the compiler leaves every test out of the commonest loop.
        _descend(net, hyper, rows, moments, update, SGD, False)
    else:
        _descend(net, hyper, rows, moments, update, hyper.optimizer, hyper.l1 > 0 or hyper.l2 > 0)


@inlined
def _descend(
    net: Memory,
    hyper: Hyperparameters,
    rows: int,
    moments: Floats,
    update: int,
    optimizer: int,
    is_penalised: bool,
) -> None:
    rate, per_row = filled(hyper.learning_rate), filled(1.0 if hyper.sums_gradients else 1 / rows)
    correction = corrections(optimizer, update)
    # Penalties spare the biases, so with one each layer's weights and biases go separately.
    for stretch in range(2 * len(net.layers) if is_penalised else 1):
        start, end, penalise = 0, len(net.parameters), is_penalised and stretch % 2 == 0
        if is_penalised:
            layer = net.layers[stretch // 2]
            start = layer.weights_at if penalise else layer.biases_at
            end = layer.biases_at if penalise else layer.biases_at + layer.stride
        for at in range(start, end, WIDTH):
            old, gradient = load(net.parameters, at), load(net.gradients, at) * per_row
            if penalise:
                gradient += _penalty(hyper, old, gradient)
            new = old - rate * direction(optimizer, gradient, moments, at, correction)
            if penalise:
                if hyper.l1 > 0:  # L1 stops a weight at zero, momentum and all.
                    store(moments, at, if_less(old * new, 0.0, 0.0, load(moments, at)))
                    new = if_less(old * new, 0.0, 0.0, new)
                # L2 would take an unused weight to subnormal numbers, which are very slow.
                new = if_less(magnitude(new), 1e-12, 0.0, new)
            store(net.parameters, at, new)


@inlined
def _penalty(hyper: Hyperparameters, weights: Lanes, gradient: Lanes) -> Lanes:
    """The gradient of l1 |w| + l2 w²/2. At zero, L1 resists any pull up to its own strength."""
    at_zero = clamp(0.0 - gradient, hyper.l1)
    from_l1 = if_less(0.0, weights, hyper.l1, if_less(weights, 0.0, -hyper.l1, at_zero))
    return from_l1 + hyper.l2 * weights
