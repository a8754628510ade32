"""Backpropagation in plain NumPy. The fast kernels are tested against this.

`x` and `y` have a row for each example. A layer is its weights (a row for each input), its biases,
and its activation, which gives each unit's output and the derivative of that output.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Layer = tuple[Array, Array, Callable[[Array], tuple[Array, Array]]]
Loss = Callable[[Array, Array, Array], Array]


def forward(layers: list[Layer], x: Array) -> tuple[list[Array], list[Array]]:
    """Each unit adds up its weighted inputs and its bias, and applies its activation."""
    outputs, derivatives = [x], []
    for weights, biases, activation in layers:
        output, derivative = activation(outputs[-1] @ weights + biases)
        outputs.append(output)
        derivatives.append(derivative)
    return outputs, derivatives


def backward(layers: list[Layer], x: Array, y: Array, loss: Loss) -> list[tuple[Array, Array]]:
    """The gradient of the mean loss, for each layer's weights and biases.

    A unit's delta says how much the loss would rise if that unit's sum rose a little.
    """
    outputs, derivatives = forward(layers, x)
    deltas, gradients = loss(outputs[-1], derivatives[-1], y), []
    for at in reversed(range(len(layers))):
        inputs, weights = outputs[at], layers[at][0]  # A layer's inputs are the outputs before it.
        gradients.append((inputs.T @ deltas / len(x), deltas.mean(axis=0)))
        if at > 0:  # The chain rule: back through the weights, and then through the activation.
            deltas = (deltas @ weights.T) * derivatives[at - 1]
    return gradients[::-1]


def descend(layers: list[Layer], x: Array, y: Array, loss: Loss, rate: float) -> None:
    """One update: every weight and bias takes a small step against its gradient."""
    for (weights, biases, _), gradient in zip(layers, backward(layers, x, y, loss), strict=True):
        weights -= rate * gradient[0]
        biases -= rate * gradient[1]


def cross_entropy_deltas(output: Array, derivative: Array, y: Array) -> Array:
    """For the output layer. After a sigmoid or a softmax, the derivative cancels out."""
    return output - y


def squared_error_deltas(output: Array, derivative: Array, y: Array) -> Array:
    """For the output layer, where the loss is half of (output - y) squared."""
    return (output - y) * derivative


def softmax_squared_error_deltas(output: Array, derivative: Array, y: Array) -> Array:
    """The same loss, but each of a softmax's outputs depends on every sum in its layer."""
    mean: Array = ((output - y) * output).sum(axis=1, keepdims=True)
    return output * (output - y - mean)
