"""A hand without wilds as counts of its ranks and suits: the quick way to try cards on it."""

from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import bit, count_bits, highest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.poker.cards import (
    ALL_RANKS,
    NUM_CARDS,
    RANKS,
    as_set,
    rank_of,
    ranks_held,
    ranks_in_suit,
)
from pokerzoo.envs.poker.outlook import grade_of_value, make_grade, straight_length
from pokerzoo.envs.poker.ranking import (
    FOUR_OF_A_KIND,
    FULL_HOUSE,
    HIGH_CARD,
    PAIR,
    THREE_OF_A_KIND,
    TWO_PAIR,
    value_of,
)

_RUNG = len(RANKS)
_SUIT_BITS = 3


class Tally(NamedTuple):
    cards: int
    size: int
    ladder: int  # four rank sets, or rungs: the ranks held at least once, twice, and so on
    suits: int  # the count of each suit, which is 7 at most


def _grades_by_groups() -> Array:
    """Tabulate grades by the two best groups of equal ranks, each as 1 + its top ladder bit."""
    groups = [(0, -1)] + [(size, rank) for size in range(1, 5) for rank in range(_RUNG)]
    alone = HIGH_CARD, HIGH_CARD, PAIR, THREE_OF_A_KIND, FOUR_OF_A_KIND
    over_a_pair = HIGH_CARD, HIGH_CARD, TWO_PAIR, FULL_HOUSE, FOUR_OF_A_KIND
    grades = np.zeros((64, 64), np.int16)
    for best, (size, first) in enumerate(groups):
        for other, (other_size, second) in enumerate(groups):
            category = over_a_pair[size] if other_size >= 2 else alone[size]
            grades[best, other] = make_grade(category, first, second)
    return grades


def _most_of_a_suit() -> Array:
    suits = np.arange(2 ** (4 * _SUIT_BITS))
    return np.array(np.max([suits >> _SUIT_BITS * suit & 7 for suit in range(4)], axis=0), np.int8)


_GRADES, _MOST_OF_A_SUIT = _grades_by_groups(), _most_of_a_suit()
_DEUCES = sum(bit(_RUNG * rung) for rung in range(4))
# By card: its set, its rank on every rung, and one of its suit.
_SETS = np.array([as_set(card) for card in range(NUM_CARDS)])
_ON_EVERY_RUNG = np.array([_DEUCES << rank_of(card) for card in range(NUM_CARDS)])
_ONE_OF_SUIT = np.array([bit(_SUIT_BITS * (card & 3)) for card in range(NUM_CARDS)])


@inlined
def tally_of(cards: int) -> Tally:
    ladder = suits = 0
    for rung in range(4):
        ladder |= ranks_held(cards, rung + 1) << _RUNG * rung
    for suit in range(4):
        suits += count_bits(ranks_in_suit(cards, suit)) << _SUIT_BITS * suit
    return Tally(cards, count_bits(cards), ladder, suits)


@inlined
def with_card(hand: Tally, card: int) -> Tally:
    climbed = (hand.ladder << _RUNG | ALL_RANKS) & int(_ON_EVERY_RUNG[card])
    suits = hand.suits + int(_ONE_OF_SUIT[card])
    return Tally(hand.cards | int(_SETS[card]), hand.size + 1, hand.ladder | climbed, suits)


@inlined
def with_pair(hand: Tally, cards: tuple[int, int]) -> Tally:
    return with_card(with_card(hand, cards[0]), cards[1])


@inlined
def ranks_of(hand: Tally, times: int) -> int:
    """The ranks that the hand holds at least that many times."""
    return hand.ladder >> _RUNG * (times - 1) & ALL_RANKS


@inlined
def suited(hand: Tally) -> int:
    """The most cards of one suit."""
    return int(_MOST_OF_A_SUIT[hand.suits])


@inlined
def connected(hand: Tally) -> int:
    """The most cards of one straight."""
    return straight_length(ranks_of(hand, 1))


@inlined
def grade_of(hand: Tally) -> int:
    """The hand's grade. Short of a straight or a flush, its two best groups decide it."""
    if hand.size >= 5 and max(suited(hand), connected(hand)) >= 5:
        return _ranked_grade(hand.cards)
    groups = 2 * (hand.ladder ^ hand.ladder >> _RUNG)  # each rank on its top rung alone
    best = highest_bit(groups | 1)
    return int(_GRADES[best, highest_bit(groups ^ bit(best) | 1)])


@kernel
def _ranked_grade(cards: int) -> int:
    return grade_of_value(value_of(cards))
