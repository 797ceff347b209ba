"""Randomness as a hash of what it is for, so that no draw depends on any other."""

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import count_bits, nth_bit, wrapping_multiply
from pokerzoo.envs.compile.jit import kernel

# The constants of SplitMix64, as signed integers.
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
_FIRST_MIX = 0xBF58476D1CE4E5B9 - 2**64
_SECOND_MIX = 0x94D049BB133111EB - 2**64


@kernel
def _top_bits(bits: int, count: int) -> int:
    return (bits >> (64 - count)) & ((1 << count) - 1)


@kernel
def derive(key: int, label: int) -> int:
    """A new key, unrelated to `key` and to the keys of other labels."""
    bits = int(key) ^ wrapping_multiply(int(label) + 1, _GOLDEN)
    bits = wrapping_multiply(bits ^ _top_bits(bits, 34), _FIRST_MIX)
    bits = wrapping_multiply(bits ^ _top_bits(bits, 37), _SECOND_MIX)
    return bits ^ _top_bits(bits, 33)


@kernel
def below(key: int, count: int) -> int:
    """One of 0 … count - 1, each equally likely."""
    return (_top_bits(key, 48) * int(count)) >> 48


@kernel
def pick_bit(key: int, bits: int) -> int:
    """The index of one of the set bits, each equally likely."""
    return nth_bit(bits, below(key, count_bits(bits)))


@kernel
def shuffle_front(items: Array, size: int, count: int, key: int) -> None:
    """Move `count` random items of the first `size` to the front, in random order."""
    for place in range(count):
        other = place + below(derive(key, place), size - place)
        items[place], items[other] = items[other], items[place]
