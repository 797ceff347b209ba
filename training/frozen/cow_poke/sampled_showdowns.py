"""Guesses at how a hand will end, for sampling agents and the control variate.

Sowings are not played out. Instead a player takes, for each capture still to make, the best of
a few random pairs of pile cards: the more choice a player will have, the more pairs.
"""

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.cow_poke.observation.hand_strength import promise
from pokerzoo.envs.cow_poke.rules.sowing import captured_cards
from pokerzoo.envs.cow_poke.rules.state import UP_CARDS
from pokerzoo.envs.engine.chance import below, derive
from pokerzoo.envs.engine.table import MAX_PLAYERS, seats_at
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.ranking import value_of

_OFFERS = 16
NO_CHOICE, SOME_CHOICE, FREE_CHOICE = 1, 3, 10  # pairs tried: forced, contested, sowing alone

GUESS = record_dtype(
    [
        ("cards", np.int64, (MAX_PLAYERS,)),  # hole cards, known or guessed, and face-up cards
        ("values", np.int64, (MAX_PLAYERS,)),  # of the finished hands; 0 for a folded seat
        ("offers", np.int64, (_OFFERS,)),
    ]
)


@kernel
def draw_offers(guess: Record, singles: Array, count: int, key: int) -> None:
    """Draw pairs from the first `count` of `singles`."""
    for offer in range(_OFFERS):
        bits = derive(key, offer)
        first, second = below(bits, count), below((bits & 0x7FFF_FFFF) << 32, count - 1)
        guess.offers[offer] = singles[first] | singles[second + int(second >= first)]


@kernel
def choice_for(table: Record, sowers: int, seat: int, sows_left: int) -> int:
    """How many pairs `seat` may pick from. A free lone sower can go looking for the best."""
    alone = NO_CHOICE if table.race else FREE_CHOICE
    most = alone if sowers == bit(seat) else SOME_CHOICE
    return min(most, NO_CHOICE + (sows_left + 1) // 2)


@kernel
def finished_value(guess: Record, seat: int, cards: int, captures: int, choice: int) -> int:
    """The value of `cards` after that many more captures."""
    offer = 5 * seat
    if captures == 2:
        best, best_promise = cards, -1.0
        for _ in range(min(choice, SOME_CHOICE)):
            offer += 1
            hand = cards | int(guess.offers[offer % _OFFERS])
            if promise(hand) > best_promise:
                best, best_promise = hand, promise(hand)
        cards = best
    if captures == 0:
        return value_of(cards)
    value = 0
    for tried in range(choice):
        value = max(value, value_of(cards | int(guess.offers[(5 * seat + 4 + tried) % _OFFERS])))
    return value


@kernel
def capture_of(table: Record, sizes: int, pile: int) -> int:
    """The card set that a capturing sowing takes."""
    waiting, last = captured_cards(table, sizes, pile)
    return as_set(waiting) | as_set(last)


@kernel
def captures_left(table: Record, seat: int) -> int:
    return (UP_CARDS - int(table.up_count[seat])) // 2


@kernel
def finish_hands(table: Record, guess: Record, sowers: int, sows_left: int) -> None:
    for seat in seats_at(table):
        guess.values[seat] = 0
        if has_bit(table.live, seat):
            choice = choice_for(table, sowers, seat, sows_left)
            captures = captures_left(table, seat)
            guess.values[seat] = finished_value(guess, seat, guess.cards[seat], captures, choice)


@kernel
def share_won(table: Record, guess: Record, seat: int) -> float:
    best, winners = 0, 0
    for other in seats_at(table):
        if guess.values[other] > best:
            best, winners = int(guess.values[other]), 0
        winners |= int(guess.values[other] == best) << other
    return has_bit(winners, seat) / count_bits(winners)
