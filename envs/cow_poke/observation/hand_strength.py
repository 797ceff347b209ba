"""Rough judgements of Cow Poke hands and captures, for features and bots."""

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import has_bit, lowest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.cow_poke.rules.hand import up_cards_of
from pokerzoo.envs.cow_poke.rules.sowing import captured_cards
from pokerzoo.envs.cow_poke.rules.state import HOLE_CARDS, PILE_CARDS, UP_CARDS
from pokerzoo.envs.engine.table import seats_at
from pokerzoo.envs.poker.cards import ALL_CARDS, NUM_CARDS, lowest_card
from pokerzoo.envs.poker.outlook import strength
from pokerzoo.envs.poker.ranking import value_of
from pokerzoo.envs.poker.tally import (
    Tally,
    connected,
    grade_of,
    suited,
    tally_of,
    with_card,
    with_pair,
)

# What a draw of each length is worth, in categories. Players choose their cards, so a draw that
# lacks one card usually gets it.
_FLUSH_DRAW = np.array([0.0, 0.0, 0.1, 0.7, 3.5, 0.0])
_STRAIGHT_DRAW = np.array([0.0, 0.0, 0.05, 0.3, 2.0, 0.0])

_UNSEEN = NUM_CARDS - HOLE_CARDS - PILE_CARDS  # once the piles are laid
_TRIES = np.arange(2 * _UNSEEN).reshape(2, _UNSEEN)
_PARTNERS = (_TRIES + 1 + _TRIES % 9) % _UNSEEN  # two for each unseen card, from 1 to 9 further on


@inlined
def promise_of(hand: Tally) -> float:
    """The `strength` of the hand, plus its draws if it is unfinished."""
    made = strength(grade_of(hand))
    if hand.size >= HOLE_CARDS + UP_CARDS:
        return made
    return float(made + _FLUSH_DRAW[suited(hand)] + _STRAIGHT_DRAW[connected(hand)])


@kernel
def promise(cards: int) -> float:
    return promise_of(tally_of(cards))


@inlined
def best_promises(
    table: Record, sizes: int, capturing: int, hands: tuple[Tally, Tally]
) -> tuple[float, float]:
    """Return, for each of two hands, the highest promise that a `capturing` pile gives it."""
    first = second = 0.0
    while capturing:
        taken = captured_cards(table, sizes, lowest_bit(capturing))
        first = max(first, promise_of(with_pair(hands[0], taken)))
        second = max(second, promise_of(with_pair(hands[1], taken)))
        capturing &= capturing - 1
    return first, second


@kernel
def unseen_cards(table: Record, known: int) -> int:
    """The cards that are neither face up before a player nor among `known`."""
    for seat in seats_at(table):
        known |= up_cards_of(table, seat)
    return ALL_CARDS & ~known


@kernel
def chance_ahead(table: Record, mine: Tally, unseen: int) -> float:
    """Estimate the chance that seat 0 is ahead of every live rival. It overwrites `table.deck`."""
    for place in range(_UNSEEN):
        table.deck[place] = lowest_card(unseen)
        unseen &= unseen - 1
    chance, share, last_shown = 1.0, 1.0, -1
    for seat in range(1, table.num_players):
        if has_bit(table.live, seat) and chance > 0:
            shown = up_cards_of(table, seat)
            if shown != last_shown:  # rivals who show nothing are alike
                share, last_shown = _share_beaten(mine, tally_of(shown), table.deck), shown
            chance *= share
    return chance


@inlined
def _share_beaten(mine: Tally, shown: Tally, unseen: Array) -> float:
    """Return the share of a rival's holdings that I beat, among an even sample of them."""
    my_grade, my_value, beaten = grade_of(mine), value_of(mine.cards), 0
    for first in range(_UNSEEN):
        half = with_card(shown, unseen[first])
        for partner in range(len(_PARTNERS)):
            rival = with_card(half, unseen[_PARTNERS[partner, first]])
            grade = grade_of(rival)
            if grade == my_grade:
                beaten += int(value_of(rival.cards) < my_value)
            else:
                beaten += int(grade < my_grade)
    return beaten / _PARTNERS.size
