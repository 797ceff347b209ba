"""Turning eight small numbers into the codes of an observation at once, and back.

A code is `(number + 1) * unit`. All eight must lie within both arrays: see `Block.spills_into`.
"""

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.jit import unchecked

LANES = 8


@unchecked
def encode_eight(numbers: Array, first: int, codes: Array, start: int, unit: float) -> None:
    """From the int8 `numbers[first:]` to the float32 `codes[start:]`."""
    for lane in range(LANES):
        codes[start + lane] = (int(numbers[first + lane]) + 1) * unit


@unchecked
def decode_eight(numbers: Array, first: int, codes: Array, start: int, unit: float) -> None:
    """The other way. The slack of a block may hold codes that no int8 can."""
    for lane in range(LANES):
        numbers[first + lane] = min(int(codes[start + lane] / unit) - 1, 127)
