"""The activation functions. Each gives a unit's output for its sum z, and the derivative there.

To add one, write it here under `@_activation`: settings, controls and kernels all read this table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from playground.nn.compiled import functions
from playground.nn.compiled.compiler import inlined
from playground.nn.compiled.lanes import WIDTH, Lanes, filled, if_less, load, magnitude, store
from playground.nn.compiled.memory import Memory, Record

type Formula = Callable[[Lanes], tuple[Lanes, Lanes]]
type OverBlock = Callable[[Memory, Record, int], None]


@dataclass(frozen=True)
class Activation:
    code: int
    label: str
    formula: Formula
    straight: tuple[float, float]
    """The sums over which it is nearly a straight line, and so can pass a signal on."""
    steepness: float
    """Its derivative there."""
    init: str
    """The starting weights that suit it."""
    numpy: tuple[str, str]
    """For an exported script: the output a from the sum z, and the derivative from z and a."""
    onnx: tuple[str, ...]
    """ONNX operators, in turn. `Mul` multiplies by the sum."""
    torch: str
    """Its module in `torch.nn`, if there is one."""


ACTIVATIONS: dict[str, Activation] = {}


def _activation(
    label: str,
    straight: tuple[float, float],
    numpy: tuple[str, str],
    *onnx: str,
    steepness: float = 1,
    init: str = "glorot",
    torch: str = "",
) -> Callable[[Formula], Formula]:
    def register(formula: Formula) -> Formula:
        compiled = inlined(formula)
        ACTIVATIONS[formula.__name__.replace("_", "-")] = Activation(
            len(ACTIVATIONS), label, compiled, straight, steepness, init, numpy, onnx, torch
        )
        return compiled

    return register


@_activation("Tanh", (-1, 1), ("np.tanh(z)", "1 - a * a"), "Tanh", torch="Tanh")
def tanh(z: Lanes) -> tuple[Lanes, Lanes]:
    output = functions.tanh(z)
    return output, 1.0 - output * output


@_activation(
    "Sigmoid",
    (-2, 2),
    ("np.exp(-np.logaddexp(0, -z))", "a * (1 - a)"),
    "Sigmoid",
    steepness=0.25,
    torch="Sigmoid",
)
def sigmoid(z: Lanes) -> tuple[Lanes, Lanes]:
    output = 1.0 / (1.0 + functions.exp(0.0 - z))
    return output, output * (1.0 - output)


@_activation("ReLU", (0, inf), ("np.maximum(z, 0)", "z > 0"), "Relu", init="he", torch="ReLU")
def relu(z: Lanes) -> tuple[Lanes, Lanes]:
    return if_less(z, 0.0, 0.0, z), if_less(0.0, z, 1.0, 0.0)


@_activation("Linear", (-inf, inf), ("z", "1"), "Identity", torch="Identity")
def linear(z: Lanes) -> tuple[Lanes, Lanes]:
    return z, filled(1.0)


@_activation(
    "Leaky ReLU",
    (0, inf),
    ("np.maximum(z, 0.01 * z)", "np.where(z > 0, 1, 0.01)"),
    "LeakyRelu",
    torch="LeakyReLU",
    init="he",
)
def leaky_relu(z: Lanes) -> tuple[Lanes, Lanes]:
    derivative = if_less(0.0, z, 1.0, 0.01)
    return derivative * z, derivative


@_activation(
    "ELU",
    (0, inf),
    ("np.maximum(z, np.expm1(np.minimum(z, 0)))", "np.minimum(a + 1, 1)"),
    "Elu",
    torch="ELU",
    init="he",
)
def elu(z: Lanes) -> tuple[Lanes, Lanes]:
    derivative = if_less(0.0, z, 1.0, functions.exp(z))
    return if_less(0.0, z, z, derivative - 1.0), derivative


@_activation(
    "Swish",
    (1, inf),
    ("z * (1 + np.tanh(z / 2)) / 2", "a + (1 - a) * (1 + np.tanh(z / 2)) / 2"),
    "Sigmoid",
    "Mul",
    torch="SiLU",
    init="he",
)
def swish(z: Lanes) -> tuple[Lanes, Lanes]:
    gate = if_less(z, -40.0, 0.0, sigmoid(z)[0])
    output = z * gate
    return output, gate + output * (1.0 - gate)


@_activation(
    "GELU",
    (1, inf),
    (
        "z * (1 + np.vectorize(math.erf)(z / 2**0.5)) / 2",
        "(1 + np.vectorize(math.erf)(z / 2**0.5)) / 2 + z * np.exp(-z * z / 2) / math.tau**0.5",
    ),
    "Gelu",
    init="he",
    torch="GELU",
)
def gelu(z: Lanes) -> tuple[Lanes, Lanes]:
    """The sum, times the chance that a normal variable is below it."""
    near = functions.clamp(z, 9.0)
    density, tail = functions.normal_density_and_tail(magnitude(near))
    output = if_less(z, 0.0, 0.0, z) - magnitude(near) * tail
    return output, if_less(z, 0.0, tail, 1.0 - tail) + near * density


@_activation(
    "Softplus",
    (1, inf),
    ("np.logaddexp(0, z)", "-np.expm1(-a)"),
    "Softplus",
    init="he",
    torch="Softplus",
)
def softplus(z: Lanes) -> tuple[Lanes, Lanes]:
    small = functions.exp(0.0 - magnitude(z))
    output = if_less(z, 0.0, 0.0, z) + functions.log1p(small)
    return output, if_less(z, 0.0, small, 1.0) / (1.0 + small)


@_activation("Sine", (-1, 1), ("np.sin(z)", "np.cos(z)"), "Sin")
def sine(z: Lanes) -> tuple[Lanes, Lanes]:
    return functions.sin_and_cos(z)


HIDDEN_ACTIVATIONS = dict(ACTIVATIONS)
"""Those above this line. The rest are for outputs alone."""


@_activation("Step", (0, 0), ("np.heaviside(z, 0)", "1"), "Sign", "Relu")
def step(z: Lanes) -> tuple[Lanes, Lanes]:
    """Its true derivative is 0. With 1 in its place, gradient descent is the perceptron rule."""
    return if_less(0.0, z, 1.0, 0.0), filled(1.0)


def _over_block(formula: Formula) -> OverBlock:
    @inlined
    def over_block(net: Memory, layer: Record, rows: int) -> None:
        units_at, stride, switches_at, column = layer.units_at, layer.stride, layer.switches_at, 0
        for at in range(units_at, units_at + rows * stride, WIDTH):
            output, derivative = formula(load(net.sums, at))
            is_on = load(net.switches, switches_at + column)
            store(net.outputs, at, output * is_on)
            store(net.derivatives, at, derivative * is_on)
            column = column + WIDTH if column + WIDTH < stride else 0

    return over_block


def _chooser(activations: list[Activation]) -> OverBlock:
    """Compile the table into a chain of `if`s, so that one kernel serves every activation.

    Each has a loop of its own, which keeps its constants in registers.
    """
    code, own = activations[0].code, _over_block(activations[0].formula)
    if len(activations) == 1:
        return own
    others = _chooser(activations[1:])
    return inlined(
        lambda net, layer, rows: (
            own(net, layer, rows) if layer.activation == code else others(net, layer, rows)
        )
    )


activate = _chooser(list(ACTIVATIONS.values()))
"""Turns a layer's sums into its outputs and derivatives."""
