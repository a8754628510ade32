"""Lanes: eight float32 numbers that a kernel computes with as if they were one.

Numba vectorises long loops by itself, but a playground's layers are a few units wide. This
type maps to LLVM's portable vectors, so short rows also run on the processor's SIMD unit.
Lanes support `+ - * /` with each other and with plain numbers.

Each function below emits the instructions for one primitive. Kernels call it without `builder`.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 8

type Lanes = Any
type Primitive = Callable[..., Any]

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_BITS = ir.IntType(64)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
_ARRAY, _ADDRESS = types.float32[::1], types.CPointer(types.float32)
MATRIX = _ARRAY, types.intp, types.intp
"""Its numbers, the place of its corner among them, and the length of a row."""
register_model(_LanesType)(lambda manager, type_: models.PrimitiveModel(manager, type_, _FLOATS))


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_INTEGERS, picks))


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """An array becomes its address, and a number where lanes are wanted fills every lane."""
    if isinstance(wanted, tuple):
        members = zip(cgutils.unpack_tuple(builder, value), given, wanted, strict=True)
        return tuple(_convert(context, builder, *each) for each in members)
    if wanted == _ARRAY:
        if given == _ADDRESS:
            return value
        return context.make_array(given)(context, builder, value).data
    if wanted == _LANES and given != _LANES:
        number = context.cast(builder, value, given, types.float32)
        first = builder.insert_element(ir.Constant(_FLOATS, None), number, ir.IntType(32)(0))
        return _shuffle(builder, first, first, [0] * WIDTH)
    return context.cast(builder, value, given, wanted)


def primitive(
    *parameters: Any, returns: Any = _LANES, implements: Primitive | None = None
) -> Callable[[Primitive], Primitive]:
    """Teach Numba a function of its own, or an existing one (`implements`) for lanes."""

    def register(emit: Primitive) -> Primitive:
        def result_type(*given: Any) -> Any:
            return returns if implements is None or _LANES in given else None

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = zip(values, signature.args, parameters, strict=True)
            result = emit(builder, *(_convert(context, builder, *each) for each in arguments))
            return context.get_dummy_value() if returns == types.none else result

        names = list(inspect.signature(emit).parameters.values())[1:]
        result_type.__signature__ = inspect.Signature(names)  # type: ignore[attr-defined]
        type_callable(implements or emit)(lambda _context: result_type)
        if implements is None:
            lower_builtin(emit, types.VarArg(types.Any))(lower)
        else:
            for pair in (_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES):
                lower_builtin(implements, *pair)(lower)
        return emit

    return register


def _define_operator(instruction: str, *functions: Primitive) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        # `contract` lets a product and a sum fuse into one instruction.
        return getattr(builder, instruction)(left, right, flags=["contract"])

    for function in functions:
        primitive(_LANES, _LANES, implements=function)(emit)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)


def _call(builder: Any, name: str, values: Any) -> Any:
    signature = ir.FunctionType(_FLOATS, [_FLOATS])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, [values])


def keep_rolled(builder: Any) -> None:
    """Stops the compiler unrolling the loop round it, which costs more than a short loop does."""
    signature = ir.FunctionType(ir.VoidType(), [])
    nothing = cgutils.get_or_insert_function(builder.module, signature, "llvm.sideeffect")
    builder.call(nothing, [], attrs=("convergent",))


def _address(builder: Any, array: Any, at: Any, kind: Any = _FLOATS) -> Any:
    return builder.bitcast(builder.gep(array, [at]), kind.as_pointer())


@primitive(_ARRAY, types.intp, returns=_ADDRESS)
def address_of(builder: Any, array: Any, at: Any) -> Any:
    """It serves here as `array[at:]` would, and is one number to pass where an array is seven."""
    return builder.gep(array, [at])


@primitive(types.boolean, returns=types.boolean)
def seldom(builder: Any, condition: Any) -> Any:
    """The condition itself. The compiler then favours the case in which it is false."""
    signature = ir.FunctionType(condition.type, [condition.type] * 2)
    expect = cgutils.get_or_insert_function(builder.module, signature, "llvm.expect.i1")
    return builder.call(expect, [condition, cgutils.false_bit])


@primitive(_ARRAY, types.intp)
def load(builder: Any, array: Any, at: Any) -> Any:
    """The eight numbers from `array[at]` on."""
    keep_rolled(builder)
    return builder.load(_address(builder, array, at), align=4, typ=_FLOATS)


@primitive(_ARRAY, types.intp, _LANES, returns=types.none)
def store(builder: Any, array: Any, at: Any, values: Any) -> Any:
    """Write eight numbers from `array[at]` on."""
    return builder.store(values, _address(builder, array, at), align=4)


@primitive(_ARRAY, types.intp, returns=types.float32)
def number_at(builder: Any, array: Any, at: Any) -> Any:
    """`array[at]`, without the test for a negative index."""
    return builder.load(builder.gep(array, [at]))


@primitive(_ARRAY, types.intp, types.float32, returns=types.none)
def store_number(builder: Any, array: Any, at: Any, number: Any) -> Any:
    keep_rolled(builder)
    return builder.store(number, builder.gep(array, [at]))


@primitive(_ARRAY, types.intp, types.intp)
def load_column(builder: Any, array: Any, at: Any, stride: Any) -> Any:
    """One number from each of eight rows. A stride is a row's length."""
    values = ir.Constant(_FLOATS, None)
    for lane in range(WIDTH):
        number = number_at(builder, array, builder.add(at, builder.mul(stride, stride.type(lane))))
        values = builder.insert_element(values, number, ir.IntType(32)(lane))
    return values


@primitive(_LANES)
def filled(_builder: Any, number: Any) -> Any:
    """The same number in every lane."""
    return number


@primitive()
def lane_numbers(_builder: Any) -> Any:
    """0, 1, ... 7."""
    return ir.Constant(_FLOATS, [float(lane) for lane in range(WIDTH)])


@primitive(types.uint64)
def bytes_of(builder: Any, number: Any) -> Any:
    """A number's eight bytes, each from 0 to 255."""
    return builder.uitofp(builder.bitcast(number, ir.VectorType(ir.IntType(8), WIDTH)), _FLOATS)


def _is_nonzero(builder: Any, values: Any) -> Any:
    return builder.fcmp_unordered("!=", values, _FLOATS(None))


@primitive(_LANES, returns=types.int64)
def nonzero_bits(builder: Any, values: Any) -> Any:
    """A bit for each lane, which is set unless that is zero."""
    return builder.zext(builder.bitcast(_is_nonzero(builder, values), ir.IntType(WIDTH)), _BITS)


@primitive(_LANES, _LANES)
def with_nonzero_bit(builder: Any, bits: Any, values: Any) -> Any:
    """Each lane's 32 bits move up by one, and the lowest is set unless that value is zero."""
    bits = builder.bitcast(bits, _INTEGERS)
    new = builder.zext(_is_nonzero(builder, values), _INTEGERS)
    return builder.bitcast(builder.add(builder.add(bits, bits), new), _FLOATS)


@primitive(_ARRAY, types.intp, types.int64, returns=types.none)
def store_bits(builder: Any, array: Any, at: Any, bits: Any) -> Any:
    """Write 64 bits, in the place of two numbers."""
    return builder.store(bits, _address(builder, array, at, _BITS))


@primitive(_ARRAY, types.intp, returns=types.int64)
def bits_at(builder: Any, array: Any, at: Any) -> Any:
    return builder.load(_address(builder, array, at, _BITS), typ=_BITS)


@primitive(_ARRAY, types.intp, _LANES, _LANES, returns=types.none)
def store_pairs(builder: Any, array: Any, at: Any, first: Any, second: Any) -> None:
    """Write sixteen numbers, taking one from each of these in turn."""
    for half in 0, WIDTH:
        picks = [(half + lane) // 2 + lane % 2 * WIDTH for lane in range(WIDTH)]
        store(
            builder, array, builder.add(at, at.type(half)), _shuffle(builder, first, second, picks)
        )


@primitive(_LANES, _LANES, _LANES, _LANES)
def if_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if left < right else otherwise`."""
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@primitive(_LANES)
def magnitude(builder: Any, values: Any) -> Any:
    return _call(builder, "fabs", values)


@primitive(_LANES)
def floor(builder: Any, values: Any) -> Any:
    return _call(builder, "floor", values)


@primitive(_LANES)
def sqrt(builder: Any, values: Any) -> Any:
    return _call(builder, "sqrt", values)


@primitive(_LANES)
def power_of_two(builder: Any, exponents: Any) -> Any:
    """2ⁿ for whole n from -126 to 127, by writing n into the float's exponent bits."""
    # Adding 2²³ leaves a whole number in the low bits, and unlike a cast is defined for NaN.
    biased = builder.fadd(exponents, ir.Constant(_FLOATS, [2.0**23 + 127] * WIDTH))
    bits = builder.shl(builder.bitcast(biased, _INTEGERS), ir.Constant(_INTEGERS, [23] * WIDTH))
    return builder.bitcast(bits, _FLOATS)


@primitive(_LANES, returns=types.float32)
def total(builder: Any, values: Any) -> Any:
    """The sum of the lanes."""
    for distance in 4, 2, 1:
        partners = _shuffle(builder, values, values, [lane ^ distance for lane in range(WIDTH)])
        values = builder.fadd(values, partners)
    return builder.extract_element(values, ir.IntType(32)(0))


@primitive(_LANES)
def greatest(builder: Any, values: Any) -> Any:
    """The greatest of the lanes, in every lane."""
    for distance in 4, 2, 1:
        partners = _shuffle(builder, values, values, [lane ^ distance for lane in range(WIDTH)])
        values = if_less(builder, values, partners, partners, values)
    return values


@primitive(MATRIX, MATRIX, returns=types.none)
def transpose_tile(builder: Any, old: Any, new: Any) -> None:
    """Copy an 8 by 8 tile with its rows and columns swapped."""
    (source, at, stride), (target, target_at, target_stride) = old, new

    def row_at(start: Any, step: Any, row: int) -> Any:
        return builder.add(start, builder.mul(step, step.type(row)))

    rows = [load(builder, source, row_at(at, stride, row)) for row in range(WIDTH)]
    # Each pass swaps one bit of the row number with the same bit of the lane number.
    for bit in 1, 2, 4:
        rows = [
            _shuffle(
                builder,
                rows[row & ~bit],
                rows[row | bit],
                [(WIDTH if lane & bit else 0) + (lane & ~bit | row & bit) for lane in range(WIDTH)],
            )
            for row in range(WIDTH)
        ]
    for row in range(WIDTH):
        store(builder, target, row_at(target_at, target_stride, row), rows[row])
