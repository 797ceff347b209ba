"""The value of a poker hand of up to six cards.

A value packs the category, then the ranks that make it, then the ranks that break ties, so
that a better hand is a larger integer.
"""

import numpy as np

from pokerzoo.envs.compile.bits import bit, count_bits, highest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.poker.cards import (
    ACE,
    ALL_RANKS,
    cards_of_ranks,
    most_suited,
    ranks_held,
    ranks_in_suit,
)

(
    HIGH_CARD,
    PAIR,
    TWO_PAIR,
    THREE_OF_A_KIND,
    STRAIGHT,
    FLUSH,
    FULL_HOUSE,
    FOUR_OF_A_KIND,
    STRAIGHT_FLUSH,
    FIVE_OF_A_KIND,
) = range(10)

_WHEEL = 0b1_0000_0000_1111
STRAIGHTS = np.array([_WHEEL] + [0b11111 << low for low in range(9)])  # topped by 5, 6, … ace
_FIVE = 3


@kernel
def _pack(category: int, main_ranks: int, kickers: int) -> int:
    return category << 26 | main_ranks << 13 | kickers


@kernel
def category_of(value: int) -> int:
    return value >> 26


@kernel
def main_ranks_of(value: int) -> int:
    return (value >> 13) & ALL_RANKS


@kernel
def kickers_of(value: int) -> int:
    return value & ALL_RANKS


@kernel
def _best(ranks: int, count: int) -> int:
    while count_bits(ranks) > count:
        ranks &= ranks - 1
    return ranks


@kernel
def _trimmed(ranks: int, count: int) -> int:
    """Keep the best `count` ranks, without a branch. At most one rank may be left over."""
    return ranks & (ranks - int(count_bits(ranks) > count))


@kernel
def _top(ranks: int) -> int:
    return bit(highest_bit(ranks) + 1) >> 1


@inlined
def _straight_top(ranks: int, wilds: int) -> int:
    """The top rank of the best straight, as a rank set; empty if there is no straight."""
    if wilds == 0:
        line = ranks << 1 | ranks >> 12  # the ace also lies below the deuce
        return _top(line & line >> 1 & line >> 2 & line >> 3 & line >> 4) << _FIVE
    if count_bits(ranks) + wilds >= 5:
        for low in range(len(STRAIGHTS) - 1, -1, -1):
            if count_bits(ranks & int(STRAIGHTS[low])) + wilds >= 5:
                return bit(low + _FIVE)
    return 0


@kernel
def _suited_value(cards: int, wilds: int) -> int:
    """The best flush or straight flush."""
    best = 0
    for suit in range(4):
        ranks = ranks_in_suit(cards, suit)
        if count_bits(ranks) + wilds >= 5:
            top = _straight_top(ranks, wilds)
            flush = _best(ranks | _best(ALL_RANKS & ~ranks, wilds), 5)
            best = max(best, _pack(STRAIGHT_FLUSH, top, 0) if top else _pack(FLUSH, flush, 0))
    return best


@inlined
def _matched_value(cards: int, wilds: int) -> int:
    """The best hand made of equal ranks."""
    ranks, pairs = ranks_held(cards, 1), ranks_held(cards, 2)
    trips = _top(ranks_held(cards, 3 - wilds))
    if trips:
        fives, fours = _top(ranks_held(cards, 5 - wilds)), _top(ranks_held(cards, 4 - wilds))
        if fives:
            return _pack(FIVE_OF_A_KIND, fives, 0)
        if fours:
            return _pack(FOUR_OF_A_KIND, fours, _top(ranks & ~fours))
        if pairs & ~trips:
            return _pack(FULL_HOUSE, trips, _top(pairs & ~trips))
        return _pack(THREE_OF_A_KIND, trips, _trimmed(ranks & ~trips, 2))
    if wilds:
        pairs = _top(ranks_held(cards, 2 - wilds))
        ranks = ranks if cards or pairs else bit(ACE)  # a wild card on its own
    # Two pair, a pair and high card differ only in a count, which spares the processor a guess.
    pairs = _trimmed(pairs, 2)
    category = count_bits(pairs)
    return _pack(category, pairs, _trimmed(ranks & ~pairs, 5 - 2 * category))


@inlined
def _value(cards: int, wilds: int) -> int:
    """The value of these natural cards together with that many wilds."""
    value = _matched_value(cards, wilds)
    if count_bits(cards) + wilds < 5:
        return value
    top = _straight_top(ranks_held(cards, 1), wilds)
    if top:
        value = max(value, _pack(STRAIGHT, top, 0))
    if most_suited(cards) + wilds >= 5:
        value = max(value, _suited_value(cards, wilds))
    return value


@kernel
def value_of(cards: int) -> int:
    """The value of a card set without wilds. Fewer than five cards count as what they make."""
    return _value(cards, 0)


@kernel
def _wild_value(cards: int, wilds: int) -> int:
    return _value(cards, wilds)


@inlined
def value_with_wilds(cards: int, wild_ranks: int) -> int:
    wilds = cards & cards_of_ranks(wild_ranks)
    return _wild_value(cards ^ wilds, count_bits(wilds)) if wilds else value_of(cards)
