"""Turning eight small numbers into the codes of an observation at once, and back.

A code is `(number + 1) * unit`. Compiled, these take all eight even where the array of codes ends
sooner, so it must be a block that has eight more numbers after it in its record.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from pokerzoo.envs.jit import Array

LANES = 8


def encode_eight(numbers: Array, first: int, codes: Array, start: int, unit: float) -> None:
    """From the int8 `numbers[first:]` to the float32 `codes[start:]`."""
    part = codes[start : start + LANES]
    part[:] = (numbers[first : first + len(part)] + 1) * unit


def decode_eight(numbers: Array, first: int, codes: Array, start: int, unit: float) -> None:
    """The other way."""
    part = codes[start : start + LANES]
    numbers[first : first + len(part)] = part / unit - 1


_BYTES, _WORDS = (ir.VectorType(ir.IntType(bits), LANES) for bits in (8, 32))
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


def _emit_encode(builder: Any, numbers: Any, codes: Any, units: Any) -> None:
    floats = builder.sitofp(builder.load(numbers, align=1, typ=_BYTES), _FLOATS)
    builder.store(builder.fadd(builder.fmul(floats, units), units), codes, align=4)


def _emit_decode(builder: Any, numbers: Any, codes: Any, units: Any) -> None:
    words = builder.fptosi(builder.fdiv(builder.load(codes, align=4, typ=_FLOATS), units), _WORDS)
    builder.store(builder.trunc(builder.sub(words, _WORDS(1)), _BYTES), numbers, align=1)


def _compile_as(function: Any, emit: Any) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def address(place: int, kind: Any) -> Any:
            array = context.make_array(signature.args[place])(context, builder, values[place])
            return builder.bitcast(builder.gep(array.data, [values[place + 1]]), kind.as_pointer())

        units = _FLOATS(ir.Undefined)
        for lane in range(LANES):
            units = builder.insert_element(units, values[4], ir.IntType(32)(lane))
        emit(builder, address(0, _BYTES), address(2, _FLOATS), units)
        return context.get_dummy_value()

    def typer(context: Any, numbers: Any, first: Any, codes: Any, start: Any, unit: Any) -> Any:
        if (numbers.dtype, codes.dtype) != (types.int8, types.float32):
            return None
        return types.none(numbers, types.intp, codes, types.intp, types.float32), lower

    instructions = intrinsic(typer)
    overload(function, strict=False)(
        lambda a, b, c, d, e: lambda a, b, c, d, e: instructions(a, b, c, d, e)
    )


_compile_as(encode_eight, _emit_encode)
_compile_as(decode_eight, _emit_decode)
