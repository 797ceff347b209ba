"""LLVM instructions that stand in for the kernels of `lanes.py` and `memory.py`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

_LANES, _CACHE_LINE = 8, 64
_BUSY_BYTES = 832  # records keep what they seldom use at their end
_BYTES, _WORDS = (ir.VectorType(ir.IntType(bits), _LANES) for bits in (8, 32))
_FLOATS = ir.VectorType(ir.FloatType(), _LANES)


def _encode(builder: Any, numbers: Any, codes: Any, units: Any) -> None:
    floats = builder.sitofp(builder.load(numbers, align=1, typ=_BYTES), _FLOATS)
    builder.store(builder.fadd(builder.fmul(floats, units), units), codes, align=4)


def _decode(builder: Any, numbers: Any, codes: Any, units: Any) -> None:
    words = builder.fptosi(builder.fdiv(builder.load(codes, align=4, typ=_FLOATS), units), _WORDS)
    builder.store(builder.trunc(builder.sub(words, _WORDS(1)), _BYTES), numbers, align=1)


def _eight_at_once(convert: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def address(place: int, kind: Any) -> Any:
            array = context.make_array(signature.args[place])(context, builder, values[place])
            return builder.bitcast(builder.gep(array.data, [values[place + 1]]), kind.as_pointer())

        units = _FLOATS(ir.Undefined)
        for lane in range(_LANES):
            units = builder.insert_element(units, values[4], ir.IntType(32)(lane))
        convert(builder, address(0, _BYTES), address(2, _FLOATS), units)
        return context.get_dummy_value()

    def typer(context: Any, numbers: Any, first: Any, codes: Any, start: Any, unit: Any) -> Any:
        if (numbers.dtype, codes.dtype) == (types.int8, types.float32):
            return types.none(numbers, types.intp, codes, types.intp, types.float32), emit

    return typer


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


def _record_at(typing: Any, rows: Any, row: Any, start: Any, stop: Any, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(rows)(context, builder, arguments[0])
        address = cgutils.get_item_pointer(context, builder, rows, array, arguments[1:3])
        return builder.bitcast(address, context.get_value_type(signature.return_type))

    if rows.layout == "C":
        return dtype.dtype(rows, types.intp, types.intp, types.intp, dtype), emit


_TYPERS = {"encode_eight": _eight_at_once(_encode), "decode_eight": _eight_at_once(_decode)}
_TYPERS |= {"prefetch": _prefetch, "record_at": _record_at}


def stand_in_for(function: Any) -> None:
    instructions = intrinsic(_TYPERS[function.__name__])
    overload(function, strict=False)(lambda *_: lambda *arguments: instructions(*arguments))
