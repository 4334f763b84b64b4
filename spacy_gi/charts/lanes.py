"""SIMD values for numba: one chart cell holds a number for each of `LANES` sentences.

Inside a kernel, `in_lanes(array, arithmetic)` views a float64 array of shape [..., LANES] as an
array of vectors. These add, multiply and divide like numbers, so a chart reads like its equations.

In `REAL` arithmetic a vector holds the numbers themselves; in `LOG` arithmetic, their logarithms.
Mixed operands and assignments convert as needed. A chart is thus written once, runs fast in `REAL`,
and is run again in `LOG` for the rare sentence that leaves the range of a float64.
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
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class Real(NamedTuple):
    zero: float = 0.0


class Log(NamedTuple):
    zero: float = -np.inf


Arithmetic = Real | Log
REAL, LOG = Real(), Log()
Lanes = Any  # inside a kernel: a vector, or an array of vectors


def empty_lanes(*shape: int) -> np.ndarray:
    """An uninitialised array [*shape, LANES] in which each cell fills one cache line."""
    size = LANES
    for extent in shape:
        size *= extent
    buffer = np.empty(size + LANES)
    skip = -buffer.__array_interface__["data"][0] // buffer.itemsize % LANES
    return buffer[skip : skip + size].reshape(*shape, LANES)


class _Vector(types.Type):
    def __init__(self, log: bool) -> None:
        self.log = log
        super().__init__(f"Lanes(log={log})")


class _VectorArray(types.Type):
    def __init__(self, array: Any, log: bool) -> None:
        self.array, self.log = array, log
        super().__init__(f"LaneArray({array}, log={log})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, _VECTOR)


@register_model(_VectorArray)
class _VectorArrayModel(models.StructModel):
    def __init__(self, manager: Any, view: _VectorArray) -> None:
        super().__init__(manager, view, [("array", view.array)])


def _splat(number: float) -> Any:
    return ir.Constant(_VECTOR, [number] * LANES)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, vectors)


def _convert(builder: Any, value: Any, source: Any, log: bool) -> Any:
    """`value`, a vector or one number for all lanes, as a vector in the wanted arithmetic."""
    if isinstance(source, types.Float):
        number, value, source = value, _splat(0.0), _Vector(log=False)
        for lane in range(LANES):
            value = builder.insert_element(value, number, ir.IntType(32)(lane))
    return value if source.log == log else _call(builder, "log" if log else "exp", value)


def _log_add(builder: Any, x: Any, y: Any) -> Any:
    x_wins = builder.fcmp_ordered(">", x, y)
    high, low = builder.select(x_wins, x, y), builder.select(x_wins, y, x)
    ratio = _call(builder, "exp", builder.fsub(low, high))
    total = builder.fadd(high, _call(builder, "log", builder.fadd(_splat(1.0), ratio)))
    return builder.select(builder.fcmp_ordered("==", low, _splat(-np.inf)), high, total)


def _instruction(name: str) -> Callable[..., Any]:
    # "contract" permits fused multiply-adds, and none of fastmath's other liberties.
    return lambda builder, x, y: getattr(builder, name)(x, y, flags=["contract"])


def _define(operators: list[Any], real: Callable[..., Any], log: Callable[..., Any]) -> None:
    """Teach numba an operator between vectors, or between a number and a vector."""

    def result_type(x: Any, y: Any) -> Any:
        if isinstance(x, (_Vector, types.Float)) and isinstance(y, _Vector):
            return _Vector(y.log or getattr(x, "log", False))
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        in_logs = signature.return_type.log
        operands = [_convert(builder, *pair, in_logs) for pair in zip(args, signature.args)]
        return (log if in_logs else real)(builder, *operands)

    for function in operators:
        type_callable(function)(lambda context: result_type)
        lower_builtin(function, _Vector, _Vector)(generate)
        lower_builtin(function, types.Float, _Vector)(generate)


_define([operator.add, operator.iadd], _instruction("fadd"), _log_add)
_define([operator.mul, operator.imul], _instruction("fmul"), _instruction("fadd"))
_define([operator.truediv, operator.itruediv], _instruction("fdiv"), _instruction("fsub"))


@intrinsic
def in_lanes(typing_context: Any, array: Any, arithmetic: Any) -> Any:
    """View a C-contiguous float64 array [..., LANES] as an array [...] of vectors."""
    view = _VectorArray(array, log=arithmetic.instance_class is Log)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        struct = cgutils.create_struct_proxy(view)(context, builder)
        struct.array = args[0]
        return impl_ret_borrowed(context, builder, view, struct._getvalue())

    return view(array, arithmetic), generate


@intrinsic
def zeros(typing_context: Any, arithmetic: Any) -> Any:
    """The vector that a sum starts from."""
    log = arithmetic.instance_class is Log
    return _Vector(log)(arithmetic), lambda *_: _splat((LOG if log else REAL).zero)


@intrinsic
def logarithm(typing_context: Any, vector: Any) -> Any:
    """The natural logarithms of a vector's numbers, in `REAL` arithmetic."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _convert(builder, args[0], vector, log=True)

    return _Vector(log=False)(vector), generate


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
    return builder.bitcast(first_lane, _VECTOR.as_pointer())


@type_callable(operator.getitem)
def _type_load(context: Any) -> Any:
    return lambda view, index: _Vector(view.log) if isinstance(view, _VectorArray) else None


@lower_builtin(operator.getitem, _VectorArray, types.Any)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_cell(context, builder, signature, args), align=8)


@type_callable(operator.setitem)
def _type_store(context: Any) -> Any:
    return lambda view, index, value: types.none if isinstance(view, _VectorArray) else None


@lower_builtin(operator.setitem, _VectorArray, types.Any, types.Any)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = _convert(builder, args[2], signature.args[2], signature.args[0].log)
    builder.store(vector, _cell(context, builder, signature, args), align=8)
    return context.get_dummy_value()
