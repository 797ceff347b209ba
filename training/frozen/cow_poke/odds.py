"""The hands that the players may hold, once everyone has finished capturing.

A player is taken to finish in one of two ways: *forced*, with the better of two chance pairs, or
*free*, with the best pair in the piles, as befits whoever sows last and alone. In the race nobody
is free, and the few ways in which a lone sower can finish are known to all.
"""

from itertools import combinations

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import has_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.cow_poke.observation.hand_strength import promise_of, unseen_cards
from pokerzoo.envs.cow_poke.observation.raw import ME
from pokerzoo.envs.cow_poke.rules.hand import racer_at, sowers_at, up_cards_of
from pokerzoo.envs.cow_poke.rules.sowing import shortest_ways_to_capture
from pokerzoo.envs.cow_poke.rules.state import HOLE_CARDS, PILE_CARDS, UP_CARDS
from pokerzoo.envs.engine.chance import derive, shuffle_front
from pokerzoo.envs.engine.table import MAX_PLAYERS, NOBODY
from pokerzoo.envs.poker.cards import ACE, NUM_CARDS, lowest_card
from pokerzoo.envs.poker.outlook import make_grade
from pokerzoo.envs.poker.ranking import FIVE_OF_A_KIND
from pokerzoo.envs.poker.tally import Tally, grade_of, tally_of, with_pair
from pokerzoo.training.frozen.cow_poke.best_finish import best_finish
from pokerzoo.training.frozen.cow_poke.likelihoods import likelihood_if_free, likelihood_in_race
from pokerzoo.training.frozen.cow_poke.racing import FINISHES, best_finished, find_finishes
from pokerzoo.training.frozen.cow_poke.sampled_showdowns import captures_left

FULL_HAND = HOLE_CARDS + UP_CARDS
FORCED, FREE = range(2)
FIRST, LAST = range(2)  # I finish while a rival still sows, or after all of them

_UNSEEN = NUM_CARDS - HOLE_CARDS - PILE_CARDS
SECOND_RANKS = ACE + 2  # grades that share a category and a first rank make one *level*
LEVELS = make_grade(FIVE_OF_A_KIND, -1, -1) // SECOND_RANKS
_OFFERED = 64  # room for the pile cards, round and round


def _holdings() -> Array:
    """List every pair of places in `hidden`. Those with one of my cards come last.

    Each run of twenty pairs uses every unseen card equally often.
    """
    unseen = [(n % _UNSEEN, (n + 1 + n // _UNSEEN) % _UNSEEN) for n in range(RIVAL_HOLDINGS)]
    pairs = combinations(range(_UNSEEN + HOLE_CARDS), 2)
    return np.array(unseen + [pair for pair in pairs if pair[1] >= _UNSEEN], np.int8)


RIVAL_HOLDINGS = _UNSEEN * (_UNSEEN - 1) // 2
_HOLDINGS = _holdings()
MY_HOLDINGS = len(_HOLDINGS)  # as a rival must reckon them

ODDS = record_dtype(
    [
        ("held", np.int64),  # my cards
        ("mine", np.int64),  # the same; if I am the racer, with my best finish
        ("racer", np.int64),  # see `racer_at`
        ("finishes", FINISHES),
        ("in_piles", np.int64),
        ("hidden", np.int8, (_UNSEEN + HOLE_CARDS,)),  # the unseen cards, shuffled, then my own
        ("offered", np.int8, (_OFFERED,)),
        ("samples", np.int64),  # holdings tried for a rival who still sows
        ("best_rival", np.int64),  # the highest grade that one of those made
        ("freedom", np.float64),  # how surely the clock lets a lone sower find the best pair
        ("last_share", np.float64),  # my chance of sowing last, with one capture to make
        ("below", np.float32, (MAX_PLAYERS, 2, LEVELS + 1)),  # by seat, way and level
        ("winning", np.float32, (2, LEVELS + 1)),  # FIRST and LAST: the same, of all rivals
    ]
)


@kernel
def work_out_odds(table: Record, odds: Record, hole: int, in_piles: int) -> None:
    """Fill `odds` for a table whose piles are laid. The order of the cards changes no sample."""
    odds.mine = odds.held = hole | up_cards_of(table, ME)
    odds.in_piles, odds.best_rival, odds.racer = in_piles, 0, racer_at(table)
    if odds.racer != NOBODY:
        find_finishes(table, odds.racer, shortest_ways_to_capture(table.pile_sizes), odds.finishes)
    if odds.racer == ME:
        odds.mine = best_finished(odds.finishes, odds.held)
    odds.samples = _UNSEEN * (2 if table.num_players == 2 else 1)
    odds.freedom = 0 if table.race else table.max_quiet_sows / (table.max_quiet_sows + 2)
    _list_cards(table, odds, hole)
    rival_needs = 0
    for seat in range(1, table.num_players):
        rival_needs += _need(table, seat)
    odds.last_share = 1 / (1 + rival_needs)

    for level in range(LEVELS + 1):
        odds.winning[FIRST, level] = odds.winning[LAST, level] = 1
    for seat in range(1, table.num_players):
        if has_bit(table.live, seat):
            spread_hands(table, odds, seat)
            free = np.float32(odds.freedom * _need(table, seat) / max(rival_needs, 1))
            for level in range(LEVELS + 1):
                forced = odds.below[seat, FORCED, level]
                odds.winning[FIRST, level] *= forced + free * (
                    odds.below[seat, FREE, level] - forced
                )
                odds.winning[LAST, level] *= forced


@kernel
def _need(table: Record, seat: int) -> int:
    """Return the seat's weight for sowing last: 3 with two captures left, and 1 with one."""
    return (2 * captures_left(table, seat) - 1) * has_bit(sowers_at(table), seat)


@kernel
def _list_cards(table: Record, odds: Record, hole: int) -> None:
    key = derive(hole, odds.in_piles)
    _write_cards(unseen_cards(table, hole | odds.in_piles), odds.hidden, 0)
    shuffle_front(odds.hidden, _UNSEEN, _UNSEEN, key)
    _write_cards(hole, odds.hidden, _UNSEEN)
    count = _write_cards(odds.in_piles, odds.offered, 0)
    shuffle_front(odds.offered, count, count, derive(key, NUM_CARDS))
    for place in range(count, _OFFERED):
        odds.offered[place] = odds.offered[place - count]


@kernel
def _write_cards(cards: int, places: Array, place: int) -> int:
    while cards:
        places[place] = lowest_card(cards)
        cards &= cards - 1
        place += 1
    return place


@inlined
def holding(odds: Record, number: int) -> tuple[int, int]:
    return int(odds.hidden[_HOLDINGS[number, 0]]), int(odds.hidden[_HOLDINGS[number, 1]])


@inlined
def with_offer(odds: Record, hand: Tally, place: int) -> Tally:
    return with_pair(hand, (int(odds.offered[place]), int(odds.offered[place + 1])))


@kernel
def spread_hands(table: Record, odds: Record, seat: int) -> None:
    """Fill `odds.below[seat]` with the share of the seat's likely final hands under each level."""
    below = odds.below[seat]
    for level in range(LEVELS + 1):
        below[FORCED, level] = below[FREE, level] = 0
    shown, total = tally_of(up_cards_of(table, seat)), 0.0
    holdings = MY_HOLDINGS if seat == ME else RIVAL_HOLDINGS
    races = seat == odds.racer
    for number in range(holdings if races or shown.size == UP_CARDS else odds.samples):
        hole = holding(odds, number)
        hand = with_pair(shown, hole)
        weight = likelihood_in_race(table, seat, hole) if table.race else 1.0
        if hand.size == FULL_HAND:
            forced = free = grade_of(hand)
            if not table.race:
                weight = likelihood_if_free(table, seat, hand.cards, forced, odds.in_piles)
        else:
            hand = tally_of(best_finished(odds.finishes, hand.cards)) if races else hand
            forced, free = _finishes(odds, hand, number)
            odds.best_rival = max(odds.best_rival, free if seat != ME else 0)
        below[FORCED, forced // SECOND_RANKS + 1] += weight
        below[FREE, free // SECOND_RANKS + 1] += weight
        total += weight
    forced_below = free_below = np.float32(0)
    each = np.float32(1 / total)
    for level in range(LEVELS + 1):
        forced_below += below[FORCED, level]
        free_below += below[FREE, level]
        below[FORCED, level], below[FREE, level] = forced_below * each, free_below * each


@kernel
def _finishes(odds: Record, hand: Tally, place: int) -> tuple[int, int]:
    """Return the hand's final grade if it is forced to capture, and if it is free to choose."""
    if hand.size == FULL_HAND:
        return grade_of(hand), grade_of(hand)
    if hand.size == HOLE_CARDS:
        one, other = with_offer(odds, hand, place + 4), with_offer(odds, hand, place + 6)
        hand = one if promise_of(one) > promise_of(other) else other
    forced = grade_of(with_offer(odds, hand, place))
    forced = max(forced, grade_of(with_offer(odds, hand, place + 2)))
    return forced, max(forced, best_finish(hand.cards, odds.in_piles))
