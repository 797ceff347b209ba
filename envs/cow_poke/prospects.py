"""Rough judgements of Cow Poke hands and captures, for features and bots."""

import numpy as np

from pokerzoo.envs.bits import count_bits, lowest_bit
from pokerzoo.envs.cow_poke.rules import up_cards_of
from pokerzoo.envs.cow_poke.sowing import captured_cards
from pokerzoo.envs.cow_poke.state import HOLE_CARDS, UP_CARDS
from pokerzoo.envs.jit import Record, inlined, kernel
from pokerzoo.envs.poker.cards import ALL_CARDS, as_set, most_suited, ranks_held
from pokerzoo.envs.poker.outlook import plain_strength, straight_length, strength
from pokerzoo.envs.poker.ranking import value_of
from pokerzoo.envs.table import seats_at

# What a draw of each length is worth, in categories. Players choose their cards, so a draw that
# lacks one card usually gets it.
_FLUSH_DRAW = np.array([0.0, 0.0, 0.1, 0.7, 3.5, 0.0])
_STRAIGHT_DRAW = np.array([0.0, 0.0, 0.05, 0.3, 2.0, 0.0])


@inlined
def promise(cards: int) -> float:
    """The `strength` of the cards, plus their draws if the hand is unfinished."""
    ranks, pairs = ranks_held(cards, 1), ranks_held(cards, 2)
    suited, connected = most_suited(cards), straight_length(ranks)
    if ranks_held(cards, 3) or max(suited, connected) >= 5:
        made = strength(value_of(cards))
    else:
        made = plain_strength(ranks, pairs)
    if count_bits(cards) >= HOLE_CARDS + UP_CARDS:
        return made
    return float(made + _FLUSH_DRAW[suited] + _STRAIGHT_DRAW[connected])


@kernel
def capture_of(table: Record, sizes: int, pile: int) -> int:
    """The card set that a capturing sowing takes."""
    waiting, last = captured_cards(table, sizes, pile)
    return as_set(waiting) | as_set(last)


@inlined
def best_promises(
    table: Record, sizes: int, capturing: int, hands: tuple[int, int]
) -> tuple[float, float]:
    """The most that one of the `capturing` piles makes of each hand; 0 for a hand of -1."""
    first = second = 0.0
    while capturing:
        taken = capture_of(table, sizes, lowest_bit(capturing))
        if hands[0] >= 0:
            first = max(first, promise(hands[0] | taken))
        if hands[1] >= 0:
            second = max(second, promise(hands[1] | taken))
        capturing &= capturing - 1
    return first, second


@kernel
def unseen_cards(table: Record, known: int) -> int:
    """The cards that are neither face up before a player nor among `known`."""
    for seat in seats_at(table):
        known |= up_cards_of(table, seat)
    return ALL_CARDS & ~known
