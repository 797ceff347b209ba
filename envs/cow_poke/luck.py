"""A control variate for Cow Poke, of the same family as AIVAT.

At each move we value every position that could follow, by a heuristic that sees all the cards.
A seat's *luck* is the value of the position that did follow, less the mean value under the
agent's probabilities and the clock's draw. Whatever the heuristic, luck has mean zero.
"""

import numpy as np

from pokerzoo.envs.bits import count_bits, has_bit, lowest_bit
from pokerzoo.envs.chance import derive
from pokerzoo.envs.cow_poke.betting import owed, pot_size
from pokerzoo.envs.cow_poke.guesses import (
    GUESS,
    captures_left,
    draw_offers,
    finish_hands,
    share_won,
)
from pokerzoo.envs.cow_poke.prospects import capture_of, promise
from pokerzoo.envs.cow_poke.rules import hole_cards_of, on_the_clock, play, sowers_at, up_cards_of
from pokerzoo.envs.cow_poke.sowing import captured_cards, capturing_piles, sow
from pokerzoo.envs.cow_poke.state import HOLE_CARDS, NUM_PILES, PILE_CARDS, TABLE
from pokerzoo.envs.jit import Array, Record, entry, kernel, record_dtype
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.outlook import list_cards
from pokerzoo.envs.table import MAX_PLAYERS, NOBODY

# A value has several terms, whose weights the evaluation fits.
_CHIPS, _BETS_TO_COME, _TEMPTED_CHIPS, _TEMPTED_BETS, _CALLS_DUE, _FOLDED = range(6)
NUM_TERMS = 6
_GUESSES = 24
_RARE = 0.002  # actions less likely than this are all valued as the likeliest
_TEMPTING = 0.9  # the gain in promise for which a player stops waiting

_SCRATCH = record_dtype(
    [
        ("singles", np.int64, (PILE_CARDS,)),
        ("shares", np.float64, (MAX_PLAYERS,)),
        ("shares_of", np.int64),  # a digest of the position that `shares` belongs to
    ]
)


def add_luck(tables: Array, rows: Array, actions: Array, probabilities: Array, luck: Array) -> None:
    """Add to `luck` [table, seat, term] that of the moves about to be made."""
    scratch = np.zeros(1, TABLE), np.zeros(1, GUESS), np.zeros(2, _SCRATCH)
    _add_luck(tables, rows, actions, probabilities, *scratch, luck)


@entry
def _add_luck(
    tables: Array,
    rows: Array,
    actions: Array,
    probabilities: Array,
    trials: Array,
    guesses: Array,
    scratch: Array,
    luck: Array,
) -> None:
    for i in range(len(rows)):
        row, trial, likeliest = rows[i], trials[0], probabilities[i].argmax()
        taken = actions[i] if probabilities[i, actions[i]] >= _RARE else likeliest
        rare = 0.0
        for probability in probabilities[i]:
            rare += probability * (probability < _RARE)
        for action in range(probabilities.shape[1]):
            if probabilities[i, action] < _RARE:
                continue
            probability = probabilities[i, action] + rare * (action == likeliest)
            _try(tables, row, action, NOBODY, trials)
            drawn, candidates = int(trial.drawn), int(trial.draw_candidates)
            if drawn == NOBODY:
                drawn, candidates = 0, 1
            for seat in range(MAX_PLAYERS):
                happens = action == taken and seat == drawn
                weight = happens - probability / count_bits(candidates)
                if has_bit(candidates, seat) and weight != 0:
                    if candidates != 1:
                        _try(tables, row, action, seat, trials)
                    _add_value(trial, weight, guesses[0], scratch, luck[row])


@kernel
def _try(tables: Array, row: int, action: int, draw: int, trials: Array) -> None:
    trials[0] = tables[row]
    trial = trials[0]
    trial.drawn, trial.scripted_draw = NOBODY, draw
    trial.moves += 1
    play(trial, action)


@kernel
def _add_value(table: Record, weight: float, guess: Record, scratch: Array, luck: Array) -> None:
    """Uses up `table`."""
    if table.hand_over:
        for seat in range(table.num_players):
            luck[seat, _CHIPS] += weight * table.rewards[seat]
            luck[seat, _TEMPTED_CHIPS] += weight * table.rewards[seat]
            luck[seat, _FOLDED] += weight * table.rewards[seat] * (count_bits(table.live) == 1)
        return
    rounds_left = 1
    for seat in range(table.num_players):
        rounds_left += captures_left(table, seat) * has_bit(table.live, seat)

    if on_the_clock(table):
        _take_best_capture(table, -np.inf)
    _find_shares(table, guess, scratch[0])
    _add_stakes(table, weight, scratch[0].shares, rounds_left, _CHIPS, luck)
    shares = scratch[0].shares
    if table.sowing and _take_best_capture(table, _TEMPTING):
        _find_shares(table, guess, scratch[1])
        shares = scratch[1].shares
    _add_stakes(table, weight, shares, rounds_left, _TEMPTED_CHIPS, luck)


@kernel
def _add_stakes(
    table: Record, weight: float, shares: Array, rounds_left: int, term: int, luck: Array
) -> None:
    live, calls = count_bits(table.live), 0
    for seat in range(table.num_players):
        calls += _call_due(table, seat)
    for seat in range(table.num_players):
        share, fair = shares[seat], has_bit(table.live, seat) / live
        luck[seat, term] += weight * (share * pot_size(table) - table.committed[seat])
        luck[seat, term + 1] += weight * (share - fair) * live * table.bet * rounds_left
        luck[seat, _CALLS_DUE] += weight * (share * calls - _call_due(table, seat))


@kernel
def _call_due(table: Record, seat: int) -> int:
    return min(owed(table, seat), int(table.stack[seat])) * has_bit(table.live, seat)


@kernel
def _take_best_capture(table: Record, least_gain: float) -> bool:
    """Give the player to move the best capture in reach, if it gains enough; skip the betting."""
    seat, sizes = table.player, table.pile_sizes
    cards = hole_cards_of(table, seat) | up_cards_of(table, seat)
    best_pile, best = NOBODY, promise(cards) + least_gain
    on_offer = capturing_piles(sizes)
    while on_offer:
        pile = lowest_bit(on_offer)
        if promise(cards | capture_of(table, sizes, pile)) > best:
            best_pile, best = pile, promise(cards | capture_of(table, sizes, pile))
        on_offer &= on_offer - 1
    if best_pile == NOBODY:
        return False
    for card in captured_cards(table, sizes, best_pile):
        table.up_cards[seat, table.up_count[seat]] = card
        table.up_count[seat] += 1
    table.pile_sizes, table.sowing = sow(table, sizes, best_pile), False
    return True


@kernel
def _find_shares(table: Record, guess: Record, scratch: Record) -> None:
    """Each seat's chance of winning. It depends on who holds what, so most moves share it."""
    digest = derive(derive(table.key, table.deals), table.live)
    for seat in range(table.num_players):
        guess.cards[seat] = hole_cards_of(table, seat) | up_cards_of(table, seat)
        digest = derive(digest, guess.cards[seat])
    if digest == scratch.shares_of:
        return
    scratch.shares_of = digest

    in_piles, first = 0, HOLE_CARDS * table.num_players + NUM_PILES
    for place in range(first, first + PILE_CARDS):
        in_piles |= as_set(table.deck[place])
    for seat in range(table.num_players):
        in_piles &= ~guess.cards[seat]
        scratch.shares[seat] = 0
    count = list_cards(in_piles, scratch.singles)
    for sample in range(_GUESSES):
        draw_offers(guess, scratch.singles, count, derive(0, sample))
        finish_hands(table, guess, sowers_at(table), table.max_quiet_sows)
        for seat in range(table.num_players):
            scratch.shares[seat] += share_won(table, guess, seat) / _GUESSES
