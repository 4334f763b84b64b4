"""SIMD values for numba: one chart cell holds a number for each of `LANES` sentences.

Inside a kernel, `in_lanes(array, arithmetic)` views an array of shape [..., LANES] as an
array of vectors. These add, multiply and divide like numbers, so a chart reads like its equations.

In `REAL` arithmetic a vector holds the numbers themselves; in `LOG` arithmetic, their logarithms.
Mixed operands and assignments convert as needed. A chart is thus written once, runs fast in `REAL`,
and is run again in `LOG` for the rare sentence that leaves the range of a float64.

`SINGLE` arithmetic is `REAL` in float32, at twice the speed, for charts that keep their own scales.
`BEST` is `SINGLE` with the greater of two numbers as their sum, which finds the best tree's weight.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
_DOUBLES, _SINGLES = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127  # of a float32


class Real(NamedTuple):
    zero: float = 0.0


class Log(NamedTuple):
    zero: float = -np.inf


class Single(NamedTuple):
    zero: float = 0.0


class Best(NamedTuple):
    zero: float = 0.0


Arithmetic = Real | Log | Single | Best
REAL, LOG, SINGLE, BEST = Real(), Log(), Single(), Best()
Lanes = Any  # inside a kernel: a vector, or an array of vectors


def empty_lanes(*shape: int, dtype: type = np.float64) -> np.ndarray:
    """An uninitialised array [*shape, LANES] in which no cell straddles two cache lines."""
    size = LANES
    for extent in shape:
        size *= extent
    buffer: np.ndarray = np.empty(size + LANES, dtype)
    skip = -buffer.__array_interface__["data"][0] // buffer.itemsize % LANES
    return buffer[skip : skip + size].reshape(*shape, LANES)


class _Vector(types.Type):
    def __init__(self, arithmetic: type) -> None:
        self.arithmetic, self.log = arithmetic, arithmetic is Log
        self.single = arithmetic in (Single, Best)
        super().__init__(f"Lanes({arithmetic.__name__})")


class _VectorArray(types.Type):
    def __init__(self, array: Any, dtype: _Vector) -> None:
        self.array, self.dtype = array, dtype
        super().__init__(f"LaneArray({array}, {dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, _SINGLES if vector.single else _DOUBLES)


@register_model(_VectorArray)
class _VectorArrayModel(models.StructModel):
    def __init__(self, manager: Any, view: _VectorArray) -> None:
        super().__init__(manager, view, [("array", view.array)])


def _splat(number: float, kind: Any = _DOUBLES) -> Any:
    return ir.Constant(kind, [number] * LANES)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    signature = ir.FunctionType(_DOUBLES, [_DOUBLES] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, vectors)


def _convert(context: Any, builder: Any, value: Any, source: Any, target: _Vector) -> Any:
    """`value`, a vector or one number for all lanes, as a vector in the wanted arithmetic."""
    if isinstance(source, types.Float):
        precision = types.float32 if target.single else types.float64
        number = context.cast(builder, value, source, precision)
        value, source = _splat(0.0, context.get_value_type(target)), _Vector(Real)
        for lane in range(LANES):
            value = builder.insert_element(value, number, ir.IntType(32)(lane))
    if source.log == target.log:
        return value
    return _call(builder, "log" if target.log else "exp", value)


def _greater(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


def _log_add(builder: Any, x: Any, y: Any) -> Any:
    x_wins = builder.fcmp_ordered(">", x, y)
    high, low = builder.select(x_wins, x, y), builder.select(x_wins, y, x)
    ratio = _call(builder, "exp", builder.fsub(low, high))
    total = builder.fadd(high, _call(builder, "log", builder.fadd(_splat(1.0), ratio)))
    return builder.select(builder.fcmp_ordered("==", low, _splat(-np.inf)), high, total)


def _instruction(name: str) -> Callable[..., Any]:
    # "contract" permits fused multiply-adds, and none of fastmath's other liberties.
    return lambda builder, x, y: getattr(builder, name)(x, y, flags=["contract"])


def _define(operators: list[Any], instructions: dict[type, Callable[..., Any]]) -> None:
    """Teach numba an operator between vectors, or between a number and a vector."""

    def result_type(x: Any, y: Any) -> Any:
        if isinstance(x, (_Vector, types.Float)) and isinstance(y, _Vector):
            result = x if getattr(x, "arithmetic", None) in (Log, Best) else y
            return result if result.arithmetic in instructions else None
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = signature.return_type
        operands = [_convert(context, builder, *pair, result) for pair in zip(args, signature.args)]
        return instructions[result.arithmetic](builder, *operands)

    for function in operators:
        type_callable(function)(lambda context: result_type)
        lower_builtin(function, _Vector, _Vector)(generate)
        lower_builtin(function, types.Float, _Vector)(generate)


_add, _subtract, _multiply, _divide = map(_instruction, ("fadd", "fsub", "fmul", "fdiv"))
_define([operator.add, operator.iadd], {Real: _add, Log: _log_add, Single: _add, Best: _greater})
_define(
    [operator.mul, operator.imul], {Real: _multiply, Log: _add, Single: _multiply, Best: _multiply}
)
_define([operator.truediv, operator.itruediv], {Real: _divide, Log: _subtract, Single: _divide})
_define([operator.sub], {Single: _subtract})


@intrinsic
def in_lanes(typing_context: Any, array: Any, arithmetic: Any) -> Any:
    """View a C-contiguous array [..., LANES] as an array [...] of vectors."""
    view = _VectorArray(array, _Vector(arithmetic.instance_class))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        struct = cgutils.create_struct_proxy(view)(context, builder)
        struct.array = args[0]
        return impl_ret_borrowed(context, builder, view, struct._getvalue())

    return view(array, arithmetic), generate


@intrinsic
def zeros(typing_context: Any, arithmetic: Any) -> Any:
    """The vector that a sum starts from."""
    vector, zero = _Vector(arithmetic.instance_class), arithmetic.instance_class().zero
    return vector(arithmetic), lambda context, *_: _splat(zero, context.get_value_type(vector))


@intrinsic
def logarithm(typing_context: Any, vector: Any) -> Any:
    """The natural logarithms of a vector's numbers, in `REAL` arithmetic."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _convert(context, builder, args[0], vector, _Vector(Log))

    return _Vector(Real)(vector), generate


@intrinsic
def greater(typing_context: Any, x: Any, y: Any) -> Any:
    """In each lane, the greater of two numbers."""
    return x(x, y), lambda context, builder, signature, args: _greater(builder, *args)


@intrinsic
def exponent(typing_context: Any, vector: Any) -> Any:
    """floor(log2(x)) of float32 numbers, read from their bits; minus infinity for zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.lshr(builder.bitcast(args[0], _INTEGERS), _splat(_MANTISSA_BITS, _INTEGERS))
        power = builder.sitofp(builder.sub(bits, _splat(_EXPONENT_BIAS, _INTEGERS)), _SINGLES)
        is_zero = builder.icmp_signed("==", bits, _splat(0, _INTEGERS))
        return builder.select(is_zero, _splat(-np.inf, _SINGLES), power)

    return _Vector(Single)(vector), generate


@intrinsic
def power_of_two(typing_context: Any, vector: Any) -> Any:
    """2 ** x of whole float32 numbers; zero where that is out of range or x is not a number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        fits = builder.and_(
            builder.fcmp_ordered(">", args[0], _splat(-_EXPONENT_BIAS, _SINGLES)),
            builder.fcmp_ordered("<=", args[0], _splat(_EXPONENT_BIAS, _SINGLES)),
        )
        biased = builder.add(builder.fptosi(args[0], _INTEGERS), _splat(_EXPONENT_BIAS, _INTEGERS))
        power = builder.bitcast(builder.shl(biased, _splat(_MANTISSA_BITS, _INTEGERS)), _SINGLES)
        return builder.select(fits, power, _splat(0.0, _SINGLES))

    return _Vector(Single)(vector), generate


def _cell(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The address of `view[index]`. Negative indices do not wrap around."""
    view, index = signature.args[:2]
    array = cgutils.create_struct_proxy(view)(context, builder, value=args[0]).array
    if isinstance(index, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, args[1]), index))
    else:
        parts = [(args[1], index)]
    indices = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    first_lane = cgutils.get_item_pointer(
        context,
        builder,
        view.array,
        context.make_array(view.array)(context, builder, array),
        [*indices, context.get_constant(types.intp, 0)],
        boundscheck=context.enable_boundscheck,
    )
    return builder.bitcast(first_lane, context.get_value_type(view.dtype).as_pointer())


@type_callable(operator.getitem)
def _type_load(context: Any) -> Any:
    return lambda view, index: view.dtype if isinstance(view, _VectorArray) else None


@lower_builtin(operator.getitem, _VectorArray, types.Any)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_cell(context, builder, signature, args), align=8)


@type_callable(operator.setitem)
def _type_store(context: Any) -> Any:
    return lambda view, index, value: types.none if isinstance(view, _VectorArray) else None


@lower_builtin(operator.setitem, _VectorArray, types.Any, types.Any)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = _convert(context, builder, args[2], signature.args[2], signature.args[0].dtype)
    builder.store(vector, _cell(context, builder, signature, args), align=8)
    return context.get_dummy_value()
