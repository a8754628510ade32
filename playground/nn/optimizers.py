"""The optimisers. Each turns a gradient into a step, as PyTorch's does with its default settings.

`moments` holds two numbers for each parameter: a running mean at `at`, and a running square
one parameter count further on.
"""

from typing import NamedTuple

from playground.nn.compiled.compiler import inlined
from playground.nn.compiled.lanes import Lanes, if_less, load, magnitude, sqrt, store
from playground.nn.compiled.memory import Floats

SGD, MOMENTUM, RMSPROP, ADAM = range(4)


class Optimizer(NamedTuple):
    code: int
    label: str
    keeps: tuple[str, ...]
    usual_rate: float | None = None


OPTIMIZERS = {
    "sgd": Optimizer(SGD, "SGD", ()),
    "momentum": Optimizer(MOMENTUM, "Momentum", ("means",), 0.03),
    "rmsprop": Optimizer(RMSPROP, "RMSProp", ("squares",), 0.003),
    "adam": Optimizer(ADAM, "Adam", ("means", "squares"), 0.01),
}


@inlined
def corrections(optimizer: int, update: int) -> tuple[float, float]:
    """Adam's running means start at zero; dividing by 1 - decayᵗ makes up for that."""
    if optimizer != ADAM:
        return 1.0, 1.0
    return 1 / (1 - 0.9 ** min(update, 400)), 1 / (1 - 0.999 ** min(update, 40_000))


@inlined
def _remember(moments: Floats, at: int, decay: float, addition: Lanes) -> Lanes:
    value = decay * load(moments, at) + addition
    # Left to decay, it would end as a subnormal number, and those are very slow.
    store(moments, at, if_less(magnitude(value), 1e-30, 0.0, value))
    return value


@inlined
def direction(
    optimizer: int, gradient: Lanes, moments: Floats, at: int, correction: tuple[float, float]
) -> Lanes:
    """The step, before the learning rate."""
    if optimizer == SGD:
        return gradient
    if optimizer == MOMENTUM:
        return _remember(moments, at, 0.9, gradient)
    square_at = len(moments) // 2 + at
    if optimizer == RMSPROP:
        square = _remember(moments, square_at, 0.99, 0.01 * gradient * gradient)
        return gradient / (sqrt(square) + 1e-8)
    mean = _remember(moments, at, 0.9, 0.1 * gradient)
    square = _remember(moments, square_at, 0.999, 0.001 * gradient * gradient)
    return mean * correction[0] / (sqrt(square * correction[1]) + 1e-8)
