"""Operations on 64-bit integers: single instructions when compiled, the same results when not."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from pokerzoo.envs.compile.jit import kernel


def count_bits(bits: int) -> int:
    return int(bits).bit_count()


def highest_bit(bits: int) -> int:
    """The index of the highest set bit, or -1 if there is none."""
    return int(bits).bit_length() - 1


def lowest_bit(bits: int) -> int:
    """Of a number that has one."""
    return highest_bit(bits & -bits)


def wrapping_multiply(left: int, right: int) -> int:
    return (int(left) * int(right) + 2**63) % 2**64 - 2**63


def _instruction(emit: Callable[[Any, Any], Any]) -> Any:
    def typer(context: Any, bits: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, args: emit(builder, args[0])

    return intrinsic(typer)


_population = _instruction(lambda builder, bits: builder.ctpop(bits))
_leading_zeros = _instruction(lambda builder, bits: builder.ctlz(bits, ir.IntType(1)(0)))
_trailing_zeros = _instruction(lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))
overload(lowest_bit, strict=False)(lambda bits: lambda bits: _trailing_zeros(bits))
overload(count_bits, strict=False)(lambda bits: lambda bits: _population(bits))
overload(highest_bit, strict=False)(lambda bits: lambda bits: 63 - _leading_zeros(bits))
overload(wrapping_multiply, strict=False)(lambda left, right: lambda left, right: left * right)


@kernel
def bit(index: int) -> int:
    return 1 << int(index)  # int(): an interpreted int8 would shift to zero


@kernel
def has_bit(bits: int, index: int) -> bool:
    return (int(bits) >> int(index)) & 1 == 1


@kernel
def nth_bit(bits: int, n: int) -> int:
    """The index of the set bit that has `n` set bits below it."""
    for _ in range(n):
        bits &= bits - 1
    return lowest_bit(bits)


def bit_indices(bits: int) -> list[int]:
    bits = int(bits)
    return [index for index in range(bits.bit_length()) if bits >> index & 1]
