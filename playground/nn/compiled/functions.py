"""A hash, and elementary functions on lanes, each within 1e-6 of the true one (ln, 1e-5)."""

import math

import numpy as np

from playground.nn.compiled.compiler import inlined
from playground.nn.compiled.lanes import Lanes, floor, if_less, power_of_two, sqrt

# ln 2 in two parts, the first so short that its multiples are exact in float32.
_LN2_HEAD = 355 / 512
_LN2_TAIL = math.log(2) - _LN2_HEAD
# π likewise, in three.
_PI_HEAD, _PI_MIDDLE = 201 / 64, 2029 / 2**21
_PI_TAIL = math.pi - _PI_HEAD - _PI_MIDDLE
_NORMAL_PEAK = 1 / math.sqrt(math.tau)


@inlined
def clamp(x: Lanes, limit: float) -> Lanes:
    x = if_less(limit, x, limit, x)
    return if_less(x, -limit, -limit, x)


@inlined
def exp(x: Lanes) -> Lanes:
    """eˣ as 2ⁿ eʳ, with r small enough for a short Taylor series."""
    x = clamp(x, 40.0)  # Smaller results lead to subnormal gradients, which are very slow.
    n = floor(x * (1 / math.log(2)) + 0.5)
    r = x - n * _LN2_HEAD - n * _LN2_TAIL
    r2 = r * r
    tail = (1 / 2 + r * (1 / 6)) + r2 * ((1 / 24 + r * (1 / 120)) + r2 * (1 / 720))
    return (1.0 + r + r2 * tail) * power_of_two(n)


@inlined
def log1p(x: Lanes) -> Lanes:
    """ln(1 + x) for x from 0 to 1, by the series of 2 artanh(x / (2 + x))."""
    s = x / (2.0 + x)
    s2 = s * s
    return s * (2.0 + s2 * (2 / 3 + s2 * (2 / 5 + s2 * (2 / 7 + s2 * (2 / 9 + s2 * (2 / 11))))))


@inlined
def log(x: Lanes) -> Lanes:
    """ln x for x from 1 to 2³², which five square roots bring within `log1p`'s range."""
    root = sqrt(sqrt(sqrt(sqrt(sqrt(x)))))
    return log1p(if_less(x, 2.0, x, root) - 1.0) * if_less(x, 2.0, 1.0, 32.0)


@inlined
def tanh(x: Lanes) -> Lanes:
    """A ratio of polynomials: the minimax fit on [0, 9], beyond which float32 tanh is 1."""
    x = clamp(x, 9.0)
    s = x * x
    s2 = s * s
    above = 1.0 + s * 0.133803057 + s2 * (3.49474416e-3 + s * 2.05958466e-5 + s2 * 1.33377213e-8)
    below = 1.0 + s * 0.467136231 + s2 * (2.58737382e-2 + s * 3.28428118e-4 + s2 * 7.7693222e-7)
    return clamp(x * above / below, 1.0)


@inlined
def normal_density_and_tail(x: Lanes) -> tuple[Lanes, Lanes]:
    """The standard normal density at x ≥ 0, and the area beyond x, by a minimax fit."""
    bell, t = exp(-0.5 * x * x), 1.0 / (1.0 + 0.3 * x)
    high = 0.0661191293 + t * (0.165549852 - t * 0.065143848)
    ratio = t * (0.116080368 + t * (0.139830569 + t * (0.0775638732 + t * high)))
    return bell * _NORMAL_PEAK, bell * ratio


@inlined
def sin_and_cos(x: Lanes) -> tuple[Lanes, Lanes]:
    """Taylor series, after taking out whole half turns. Within 1e-6 up to |x| = 10,000."""
    half_turns = floor(x * (1 / math.pi) + 0.5)
    r = clamp(x - half_turns * _PI_HEAD - half_turns * _PI_MIDDLE - half_turns * _PI_TAIL, 1.6)
    sign = 1.0 - 2.0 * (half_turns - 2.0 * floor(0.5 * half_turns))
    s = 0.0 - r * r
    sin = 1 / 6 + s * (1 / 120 + s * (1 / 5040 + s * (1 / 362880 + s * (1 / 39916800))))
    cos = 1 / 2 + s * (1 / 24 + s * (1 / 720 + s * (1 / 40320 + s * (1 / 3628800))))
    return sign * r * (1.0 + s * sin), sign * (1.0 + s * cos)


@inlined
def mix(key: np.uint64, number: int) -> np.uint64:
    """The SplitMix64 hash. Hashing, unlike a generator, repeats however work is sliced."""
    bits = key + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
