"""A row of a few floats as one of the processor's vectors, for use inside kernels.

The compiler leaves loops this short unvectorised, and keeps their sums in memory.
This is the only module that uses Numba's low-level extension API and llvmlite.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

WIDTHS = (1, 4, 8, 16)
_CACHE_LINE = 64  # bytes

intrinsic: Any = extending.intrinsic  # its own annotation counts the typing context as an argument


def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """Zeros, placed so that no row spans two cache lines."""
    room = np.zeros(rows * width + _CACHE_LINE // 4, np.float32)
    start = -room.ctypes.data % _CACHE_LINE // 4
    return room[start : start + rows * width].reshape(rows, width)


class _Lanes(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"Lanes({width})")
        self.width = width


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


@intrinsic
def broadcast(typing: Any, value: Any, lanes: Any) -> Any:
    """`value` in each of as many lanes as the tuple `lanes` has items."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        vector = context.get_value_type(signature.return_type)(None)
        for lane in range(len(lanes)):
            vector = builder.insert_element(vector, given[0], ir.IntType(32)(lane))
        return vector

    return _Lanes(len(lanes))(types.float32, lanes), build


@intrinsic
def load(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    """A row of a contiguous float32 array that is as wide as `lanes` is long."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_row_pointer(context, builder, array, len(lanes), *given[:2]), align=4)

    return _Lanes(len(lanes))(array, types.int64, lanes), build


@intrinsic
def store(typing: Any, array: Any, row: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(
            given[2], _row_pointer(context, builder, array, vector.width, *given[:2]), align=4
        )

    return types.void(array, types.int64, vector), build


@intrinsic
def multiply(typing: Any, one: Any, other: Any) -> Any:
    return one(one, other), lambda _, builder, __, given: builder.fmul(*given, flags=["contract"])


@intrinsic
def add(typing: Any, one: Any, other: Any) -> Any:
    return one(one, other), lambda _, builder, __, given: builder.fadd(*given, flags=["contract"])


@intrinsic
def prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Start to bring an item of a flat array into the cache. It may lie past the array's end."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        data = context.make_array(array)(context, builder, given[0]).data
        item = builder.bitcast(builder.gep(data, [given[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, to keep near, as data
        kind = ir.FunctionType(ir.VoidType(), [item.type, *(flag.type for flag in flags)])
        call = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(call, [item, *flags])

    return types.void(array, types.int64), build


def _row_pointer(context: Any, builder: Any, kind: Any, width: int, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    first = builder.gep(data, [builder.mul(row, row.type(width))])
    return builder.bitcast(first, ir.VectorType(ir.FloatType(), width).as_pointer())
