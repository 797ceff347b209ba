"""Sowing and capturing.

The ten pile sizes are packed into one integer, `sizes`, so that looking ahead copies nothing:
sowing adds a number to it, and writes only above the piles' present tops.
"""

from collections.abc import Callable

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.jit import kernel, named
from pokerzoo.envs.cow_poke.rules.state import NUM_PILES, PILE_CARDS

_BITS = 6
_OTHER_PILES = NUM_PILES - 1
_ONE_EACH = sum(1 << _BITS * pile for pile in range(NUM_PILES))
_FIVE_PILES = 2 ** (5 * _BITS) - 1


@kernel
def size_of(sizes: int, pile: int) -> int:
    return int(sizes >> (_BITS * int(pile))) & 31


@kernel
def cards_on(pile: int, count: int) -> int:
    """What `count` cards on `pile` add to `sizes`."""
    return count << (_BITS * int(pile))


def _sowing_lookups() -> tuple[Array, Array]:
    """Tabulate, by pile and number of cards, where the last card lands and how `sizes` changes."""
    landing = np.zeros((NUM_PILES, 32), np.int64)
    change = np.zeros((NUM_PILES, 32), np.int64)
    for pile in range(NUM_PILES):
        landing[pile, 0] = pile
        for dropped in range(PILE_CARDS):
            target = (pile + 1 + dropped % _OTHER_PILES) % NUM_PILES  # never the lifted pile
            landing[pile, dropped + 1] = target
            change[pile, dropped + 1] = (
                change[pile, dropped] + cards_on(target, 1) - cards_on(pile, 1)
            )
    return landing, change


_LANDING, _CHANGE = _sowing_lookups()
# The bits of `sizes` that hold the landing pile, and what they must be for it to end up with two.
_LANDING_FIELD = 31 << _BITS * _LANDING
_SIZE_TO_CAPTURE = (2 - (np.arange(32) + _OTHER_PILES - 1) // _OTHER_PILES) << _BITS * _LANDING


@kernel
def landing_pile(sizes: int, pile: int) -> int:
    return int(_LANDING[pile, size_of(sizes, pile)])


@kernel
def sizes_after(sizes: int, pile: int) -> int:
    """The sizes once the last card has landed, before any capture."""
    return int(sizes + _CHANGE[pile, size_of(sizes, pile)])


@kernel
def captures(sizes: int, pile: int) -> bool:
    """Does the last card land on a pile of exactly one card?"""
    count = size_of(sizes, pile)
    return bool(sizes & _LANDING_FIELD[pile, count] == _SIZE_TO_CAPTURE[pile, count])


@kernel
def sizes_left(sizes: int, pile: int) -> int:
    """The sizes once any captured pair has gone."""
    return sizes_after(sizes, pile) - cards_on(landing_pile(sizes, pile), 2 * captures(sizes, pile))


@kernel
def _card_dropped(table: Record, sizes: int, pile: int, dropped: int) -> int:
    height = size_of(sizes, pile) - 1 - dropped if table.sow_from_top else dropped
    return int(table.piles[pile, height])


@kernel
def captured_cards(table: Record, sizes: int, pile: int) -> tuple[int, int]:
    """What a capturing sowing takes: the card that lay there, and the last one dropped."""
    landing, last = landing_pile(sizes, pile), size_of(sizes, pile) - 1
    if size_of(sizes, landing) == 1:
        waiting = int(table.piles[landing, 0])
    else:
        waiting = _card_dropped(table, sizes, pile, last - _OTHER_PILES)  # a lap earlier
    return waiting, _card_dropped(table, sizes, pile, last)


@kernel
def sow(table: Record, sizes: int, pile: int) -> int:
    """Drop the pile's cards, and return the `sizes_left`."""
    for dropped in range(size_of(sizes, pile)):
        target = _LANDING[pile, dropped + 1]
        height = size_of(sizes + _CHANGE[pile, dropped], target)
        table.piles[target, height] = _card_dropped(table, sizes, pile, dropped)
    return sizes_left(sizes, pile)


@kernel
def filled_piles(sizes: int) -> int:
    """A bit for each pile that is not empty; the functions below answer likewise."""
    carries = (sizes + 31 * _ONE_EACH) >> 5 & _ONE_EACH  # a size above 0 carries into its spare bit
    return _gathered(carries & _FIVE_PILES) | (_gathered(carries >> 5 * _BITS) << 5)


@kernel
def _gathered(carries: int) -> int:
    """Pack the lowest bits of five fields side by side, with one multiplication."""
    return ((int(carries) * 0b1_00001_00001_00001_00001) >> 20) & 31


@kernel
def capturing_piles(sizes: int) -> int:
    piles = 0
    for pile in range(NUM_PILES):
        piles |= int(captures(sizes, pile)) << pile
    return piles


def _one_sowing_before(goal: Callable[[int], int]) -> Callable[[int], int]:
    @kernel
    @named(f"before_{goal.__name__}")
    def leading_piles(sizes: int) -> int:
        piles = 0
        for pile in range(NUM_PILES):
            if size_of(sizes, pile) and goal(sizes_after(sizes, pile)):
                piles |= 1 << pile
        return piles

    return leading_piles


_capturing_in_two = _one_sowing_before(capturing_piles)
_capturing_in_three = _one_sowing_before(_capturing_in_two)
_capturing_in_four = _one_sowing_before(_capturing_in_three)


@kernel
def shortest_ways_to_capture(sizes: int) -> int:
    """The piles that begin a shortest way. Four sowings suffice for any 8, 10, … 30 cards."""
    return (
        capturing_piles(sizes)
        or _capturing_in_two(sizes)
        or _capturing_in_three(sizes)
        or _capturing_in_four(sizes)
    )
