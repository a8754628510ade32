"""The textbook network in float64, sharing nothing with the engine."""

import numpy as np
from scipy.special import expit, log_softmax, ndtr, softmax

ACTIVATIONS = {
    "tanh": np.tanh,
    "sigmoid": expit,
    "relu": lambda z: np.maximum(z, 0),
    "linear": lambda z: z,
    "leaky-relu": lambda z: np.where(z > 0, z, 0.01 * z),
    "elu": lambda z: np.where(z > 0, z, np.expm1(np.minimum(z, 0))),
    "swish": lambda z: z * expit(z),
    "gelu": lambda z: z * ndtr(z),
    "softplus": lambda z: np.logaddexp(0, z),
    "sine": np.sin,
    "softmax": lambda z: softmax(z, axis=1),
}


def output_sums(weights, biases, activation, inputs):
    values = np.asarray(inputs, float)
    names = [activation] * (len(weights) - 1) if isinstance(activation, str) else activation
    for layer_weights, layer_biases, name in zip(weights[:-1], biases[:-1], names, strict=True):
        values = ACTIVATIONS[name](values @ layer_weights + layer_biases)
    return values @ weights[-1] + biases[-1]


def loss(sums, targets, output, kind):
    if kind == "squared":
        each = (ACTIVATIONS[output](sums) - targets) ** 2 / 2
    elif output == "softmax":
        each = -targets * log_softmax(sums, axis=1)
    else:
        each = np.logaddexp(0, sums) - targets * sums
    return each.sum(axis=1).mean()


def finite_differences(function, arrays, step=1e-6):
    """The gradient of `function()` with respect to each of the arrays that it reads."""
    gradients = [np.zeros_like(array) for array in arrays]
    for array, gradient in zip(arrays, gradients, strict=True):
        for place in np.ndindex(array.shape):
            middle = array[place]
            array[place] = middle + step
            above = function()
            array[place] = middle - step
            gradient[place] = (above - function()) / (2 * step)
            array[place] = middle
    return gradients
