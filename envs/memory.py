"""Reaching records quickly. A batch of them outgrows the processor's nearest caches."""

import threading
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from pokerzoo.envs.jit import Array, Record

_CACHE_LINE = 64
_BUSY_BYTES = 832  # records keep what they seldom use at their end
_of_this_thread = threading.local()


def scratch_space(dtype: np.dtype[Any]) -> Array:
    """One record for the calling thread's kernels. NumPy is slow to make a new one."""
    spaces: dict[Any, Array] = vars(_of_this_thread)
    if dtype not in spaces:
        spaces[dtype] = np.zeros(1, dtype)
    return spaces[dtype]


def prefetch(record: Record) -> None:
    """Ask for a record before it is needed. Does nothing, unless compiled."""


def record_at(rows: Array, row: int, start: int, dtype: np.dtype[Any]) -> Record:
    """`rows[row, start:]` as a record. Compiled, it does not check that the record fits."""
    return rows[row, start : start + dtype.itemsize // rows.itemsize].view(dtype)[0]


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing: Any, record: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start, int32 = builder.bitcast(arguments[0], cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        request = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, min(record.size, _BUSY_BYTES), _CACHE_LINE):
            address = builder.gep(start, [int32(offset)])
            builder.call(request, [address, int32(0), int32(3), int32(1)])  # read, keep near, data
        return context.get_dummy_value()

    return types.none(record), emit


@intrinsic  # type: ignore[untyped-decorator]
def _record_at(typing: Any, rows: Any, row: Any, start: Any, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(rows)(context, builder, arguments[0])
        address = cgutils.get_item_pointer(context, builder, rows, array, arguments[1:3])
        return builder.bitcast(address, context.get_value_type(signature.return_type))

    return (dtype.dtype(rows, types.intp, types.intp, dtype), emit) if rows.layout == "C" else None


overload(prefetch, strict=False)(lambda record: lambda record: _prefetch(record))
overload(record_at, strict=False)(lambda a, b, c, d: lambda a, b, c, d: _record_at(a, b, c, d))
