"""The best hand that a last capture could make, found without trying every pair."""

from pokerzoo.envs.compile.bits import bit, count_bits, highest_bit
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.poker.cards import longest_suit, ranks_held, ranks_in_suit
from pokerzoo.envs.poker.outlook import make_grade
from pokerzoo.envs.poker.ranking import (
    FLUSH,
    FOUR_OF_A_KIND,
    FULL_HOUSE,
    STRAIGHT,
    STRAIGHT_FLUSH,
    STRAIGHTS,
    THREE_OF_A_KIND,
    TWO_PAIR,
)

_FIVE = 3  # the rank that tops the lowest straight
_NO_RANK = -1


@kernel
def best_finish(hand: int, in_piles: int) -> int:
    """Return the grade, without kickers, of four cards with the best two cards of the piles.

    Below three of a kind it may fall short: the piles seldom offer so little.
    """
    pool = hand | in_piles
    suit, suited = longest_suit(hand)
    flush = ranks_in_suit(pool, suit) if suited >= 3 else 0
    top = _straight_top(ranks_in_suit(hand, suit), flush)
    if top != _NO_RANK:
        return make_grade(STRAIGHT_FLUSH, top, _NO_RANK)
    fours = ranks_held(hand, 2) & ranks_held(pool, 4)
    if fours:
        return make_grade(FOUR_OF_A_KIND, highest_bit(fours), _NO_RANK)
    ranks = ranks_held(hand, 1)
    trips, pairs = ranks & ranks_held(pool, 3), ranks_held(pool, 2)
    full_house = _full_house(hand, trips, pairs)
    if full_house:
        return full_house
    if count_bits(flush) >= 5:
        return _graded(FLUSH, flush)
    top = _straight_top(ranks, ranks_held(pool, 1))
    if top != _NO_RANK:
        return make_grade(STRAIGHT, top, _NO_RANK)
    if trips:
        return make_grade(THREE_OF_A_KIND, highest_bit(trips), _NO_RANK)
    return _graded(TWO_PAIR, ranks & pairs) if count_bits(ranks & pairs) >= 2 else 0


@kernel
def _graded(category: int, ranks: int) -> int:
    first = highest_bit(ranks)
    return make_grade(category, first, highest_bit(ranks ^ bit(first)))


@kernel
def _straight_top(held: int, pool: int) -> int:
    """Return the top rank of the best straight in `pool` of which `held` lacks at most two."""
    line = pool << 1 | pool >> 12  # the ace also lies below the deuce
    lows = line & line >> 1 & line >> 2 & line >> 3 & line >> 4
    while lows:
        low = highest_bit(lows)
        if count_bits(held & int(STRAIGHTS[low])) >= 3:
            return low + _FIVE
        lows ^= bit(low)
    return _NO_RANK


@kernel
def _full_house(hand: int, trips: int, pairs: int) -> int:
    """Return the grade of the best full house that two more cards can make, or 0."""
    once, twice, thrice = ranks_held(hand, 1), ranks_held(hand, 2), ranks_held(hand, 3)
    while trips and twice:
        rank = bit(highest_bit(trips))
        over = (pairs if rank & thrice else pairs & once if rank & twice else twice) & ~rank
        if over:
            return make_grade(FULL_HOUSE, highest_bit(rank), highest_bit(over))
        trips ^= rank
    return 0
