"""Small matrix products inside kernels, where an entry is a vector of lanes or a plain number.

A `matrix` is an address and two strides. It costs nothing to make, transpose or pass on, which
matters because a chart takes several products for each span. It does not keep its array alive.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .kernel import kernel
from .lanes import Arithmetic, zeros

Matrix = Any


class _Matrix(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Matrix({dtype})")


@register_model(_Matrix)
class _MatrixModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Matrix) -> None:
        fields = [("data", types.voidptr), ("row", types.intp), ("column", types.intp)]
        super().__init__(manager, kind, fields)


@intrinsic
def matrix(typing_context: Any, view: Any, index: Any) -> Any:
    """`view[index]`, for a tuple of leading indices, with all its axes but the first as columns.

    The view is a C-contiguous array, or comes from `in_lanes`.
    """
    kind, has_lanes = _Matrix(view.dtype), not isinstance(view, types.Array)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.extract_value(args[0], 0) if has_lanes else args[0]
        array = context.make_array(view.array if has_lanes else view)(context, builder, value)
        strides = cgutils.unpack_tuple(builder, array.strides)
        data = builder.bitcast(array.data, ir.IntType(8).as_pointer())
        for position, stride in zip(cgutils.unpack_tuple(builder, args[1], len(index)), strides):
            data = builder.gep(data, [builder.mul(position, stride)])
        fields = [data, strides[len(index)], strides[-1 - has_lanes]]
        return cgutils.make_anonymous_struct(builder, fields)

    return kind(view, index), generate


@intrinsic
def transposed(typing_context: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, row, column = cgutils.unpack_tuple(builder, args[0], 3)
        return cgutils.make_anonymous_struct(builder, [data, column, row])

    return kind(kind), generate


def _entry(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The address of `matrix[row, column]`."""
    data, *strides = cgutils.unpack_tuple(builder, args[0], 3)
    for position, stride in zip(cgutils.unpack_tuple(builder, args[1], 2), strides):
        data = builder.gep(data, [builder.mul(position, stride)])
    return builder.bitcast(data, context.get_value_type(signature.args[0].dtype).as_pointer())


@type_callable(operator.getitem)
def _type_load(context: Any) -> Any:
    return lambda kind, index: kind.dtype if isinstance(kind, _Matrix) else None


@lower_builtin(operator.getitem, _Matrix, types.Any)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_entry(context, builder, signature, args), align=4)


@type_callable(operator.setitem)
def _type_store(context: Any) -> Any:
    return lambda kind, index, value: types.none if isinstance(kind, _Matrix) else None


@lower_builtin(operator.setitem, _Matrix, types.Any, types.Any)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _entry(context, builder, signature, args), align=4)
    return context.get_dummy_value()


@kernel
def product(
    arithmetic: Arithmetic,
    out: Matrix,
    x: Matrix,
    y: Matrix,
    shape: tuple[int, int, int],
    add: bool,
) -> None:
    """out = x @ y, or out += x @ y, where `shape` is (rows, terms, columns) and y has lanes.

    Nine sums at a time stay in registers, so that six loads feed nine multiply-adds. A block that
    would reach over the edge works out its last row or column again instead.
    """
    rows, terms, columns = shape
    for i in range(0, rows, 3):
        j, k = min(i + 1, rows - 1), min(i + 2, rows - 1)
        for a in range(0, columns, 3):
            b, c = min(a + 1, columns - 1), min(a + 2, columns - 1)
            ia = ib = ic = ja = jb = jc = ka = kb = kc = zeros(arithmetic)
            if add:
                ia, ib, ic = out[i, a], out[i, b], out[i, c]
                ja, jb, jc = out[j, a], out[j, b], out[j, c]
                ka, kb, kc = out[k, a], out[k, b], out[k, c]
            for term in range(terms):
                xi, xj, xk = x[i, term], x[j, term], x[k, term]
                ya, yb, yc = y[term, a], y[term, b], y[term, c]
                ia, ib, ic = ia + xi * ya, ib + xi * yb, ic + xi * yc
                ja, jb, jc = ja + xj * ya, jb + xj * yb, jc + xj * yc
                ka, kb, kc = ka + xk * ya, kb + xk * yb, kc + xk * yc
            out[i, a], out[i, b], out[i, c] = ia, ib, ic
            out[j, a], out[j, b], out[j, c] = ja, jb, jc
            out[k, a], out[k, b], out[k, c] = ka, kb, kc
