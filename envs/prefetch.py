"""Asking the processor for a table before it is needed. A batch outgrows its nearest caches."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from pokerzoo.envs.jit import Record

_CACHE_LINE = 64
_BUSY_BYTES = 832  # tables keep what they seldom use at their end


def prefetch(table: Record) -> None:
    """Does nothing, unless compiled."""


def _typer(context: Any, table: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start, int32 = builder.bitcast(arguments[0], cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        request = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, min(table.size, _BUSY_BYTES), _CACHE_LINE):
            address = builder.gep(start, [int32(offset)])
            builder.call(request, [address, int32(0), int32(3), int32(1)])  # read, keep near, data
        return context.get_dummy_value()

    return types.none(table), emit


_prefetch = intrinsic(_typer)
overload(prefetch, strict=False)(lambda table: lambda table: _prefetch(table))
