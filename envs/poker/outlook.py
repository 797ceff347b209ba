"""What an unfinished hand has and what it may become: the stuff of features and heuristics."""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import bit, count_bits, highest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.poker.cards import ACE, ALL_RANKS
from pokerzoo.envs.poker.ranking import (
    FIVE_OF_A_KIND,
    STRAIGHTS,
    category_of,
    kickers_of,
    main_ranks_of,
)


def _straight_tables() -> tuple[Array, Array]:
    rank_sets = np.arange(ALL_RANKS + 1)[:, None]
    sizes = ((rank_sets >> np.arange(ACE + 1)) & 1).sum(axis=1)
    held = sizes[rank_sets & STRAIGHTS]
    most = held.max(axis=1, keepdims=True)
    wanted = np.bitwise_or.reduce(np.where(held == most, STRAIGHTS & ~rank_sets, 0), axis=1)
    return most[:, 0].astype(np.int8), wanted.astype(np.int16)


_STRAIGHT_LENGTH, _STRAIGHT_WANTS = _straight_tables()
_LEADS = ACE + 2  # a leading rank counts from 1, and 0 is none
_FRACTIONS = np.arange(_LEADS**2) * (1 / _LEADS**2)
_STRENGTHS = np.add.outer(np.arange(FIVE_OF_A_KIND + 1), _FRACTIONS).ravel()  # by grade


@kernel
def straight_length(ranks: int) -> int:
    """The most of these ranks that fit in one straight."""
    return int(_STRAIGHT_LENGTH[ranks])


@kernel
def straight_wants(ranks: int) -> int:
    """The ranks that would add one to `straight_length`."""
    return int(_STRAIGHT_WANTS[ranks])


@inlined
def leading_ranks(value: int) -> tuple[int, int]:
    """The two ranks that count most in a hand's value; -1 where there is none."""
    main, kickers = main_ranks_of(value), kickers_of(value)
    deciding = main if main else kickers
    first = highest_bit(deciding)
    rest = main if count_bits(main) > 1 else kickers
    return first, highest_bit(rest & ~(bit(first + 1) >> 1))


@inlined
def make_grade(category: int, first: int, second: int) -> int:
    """A *grade* is a value cut down to its category and leading ranks, and sorts like it."""
    return (category * _LEADS + first + 1) * _LEADS + second + 1


@inlined
def grade_parts(grade: int) -> tuple[int, int, int]:
    return grade // _LEADS**2, grade // _LEADS % _LEADS - 1, grade % _LEADS - 1


@kernel
def grade_of_value(value: int) -> int:
    first, second = leading_ranks(value)
    return make_grade(category_of(value), first, second)


@inlined
def strength(grade: int) -> float:
    """A grade on an even scale: its category, plus a fraction for its leading ranks."""
    return float(_STRENGTHS[grade])
