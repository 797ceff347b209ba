"""A control variate for Cow Poke, of the same family as AIVAT.

At each move we value every position that could follow, by a heuristic that sees all the cards.
A seat's *luck* is the value of the position that did follow, less the mean value under the
agent's probabilities and the clock's draw. Whatever the heuristic, luck has mean zero.
"""

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit, lowest_bit
from pokerzoo.envs.compile.jit import entry, kernel
from pokerzoo.envs.cow_poke.observation.hand_strength import promise
from pokerzoo.envs.cow_poke.rules.betting import owed, pot_size
from pokerzoo.envs.cow_poke.rules.hand import (
    hole_cards_of,
    on_the_clock,
    play,
    sowers_at,
    up_cards_of,
)
from pokerzoo.envs.cow_poke.rules.sowing import (
    captured_cards,
    captures,
    capturing_piles,
    size_of,
    sow,
)
from pokerzoo.envs.cow_poke.rules.state import HOLE_CARDS, NUM_PILES, PILE_CARDS, TABLE
from pokerzoo.envs.engine.chance import derive
from pokerzoo.envs.engine.table import MAX_PLAYERS, NOBODY, seats_at
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.training.frozen.card_sets import list_cards
from pokerzoo.training.frozen.cow_poke.sampled_showdowns import (
    FREE_CHOICE,
    GUESS,
    capture_of,
    captures_left,
    draw_offers,
    finish_hands,
    share_won,
)

# A value has several terms, whose weights the evaluation fits.
# Each outlook has two: the chips that it expects of the pot, and of the bets to come.
_AS_IT_STANDS, _IF_TEMPTED, _CALLS_DUE, _FOLDED = 0, 2, 4, 5
NUM_TERMS = 6
_GUESSES = 48
_RARE = 0.002  # actions less likely than this are all valued as the likeliest
_TEMPTING = 0.9  # the gain in promise for which a player may stop waiting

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
    """Add the position's value to `luck`, with this weight. It leaves `table` changed."""
    if table.hand_over:
        for seat in seats_at(table):
            for outlook in (_AS_IT_STANDS, _IF_TEMPTED):
                luck[seat, outlook] += weight * table.rewards[seat]
            luck[seat, _FOLDED] += weight * table.rewards[seat] * (count_bits(table.live) == 1)
        return
    rounds_left = 1
    for seat in seats_at(table):
        rounds_left += captures_left(table, seat) * has_bit(table.live, seat)

    if on_the_clock(table):
        _take_best_capture(table, -np.inf)
    _find_shares(table, guess, scratch[0])
    _add_stakes(table, weight, scratch[0].shares, rounds_left, _AS_IT_STANDS, luck)
    takes = False
    if table.sowing and _take_best_capture(table, _TEMPTING):
        _find_shares(table, guess, scratch[1])
        takes = scratch[1].shares[table.player] >= scratch[0].shares[table.player]
    _add_stakes(table, weight, scratch[int(takes)].shares, rounds_left, _IF_TEMPTED, luck)


@kernel
def _add_stakes(
    table: Record, weight: float, shares: Array, rounds_left: int, term: int, luck: Array
) -> None:
    live, calls = count_bits(table.live), 0
    for seat in seats_at(table):
        calls += _call_due(table, seat)
    for seat in seats_at(table):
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
    best, first = _best_capture(table, sizes, cards)
    second = NOBODY
    if (first == NOBODY) if on_the_clock(table) else (sowers_at(table) == bit(seat)):
        for pile in range(NUM_PILES):  # the player keeps the turn, so can reach further
            if size_of(sizes, pile) and not captures(sizes, pile):
                reached, capturing = _best_capture(table, sow(table, sizes, pile), cards)
                if reached > best:
                    best, first, second = reached, pile, capturing
    if first == NOBODY or best < promise(cards) + least_gain:
        return False
    if second != NOBODY:
        sizes, first = sow(table, sizes, first), second
    for card in captured_cards(table, sizes, first):
        table.up_cards[seat, table.up_count[seat]] = card
        table.up_count[seat] += 1
    table.pile_sizes, table.sowing = sow(table, sizes, first), False
    return True


@kernel
def _best_capture(table: Record, sizes: int, cards: int) -> tuple[float, int]:
    best, best_pile, on_offer = -1.0, NOBODY, capturing_piles(sizes)
    while on_offer:
        pile = lowest_bit(on_offer)
        reached = promise(cards | capture_of(table, sizes, pile))
        if reached > best:
            best, best_pile = reached, pile
        on_offer &= on_offer - 1
    return best, best_pile


@kernel
def _find_shares(table: Record, guess: Record, scratch: Record) -> None:
    """Estimate each seat's chance of winning. It is cached, as most moves change no hand."""
    sows_left = table.max_quiet_sows - table.quiet_sows * table.sowing
    sows_left = min(sows_left, 2 * FREE_CHOICE) // 4 * 4  # coarse, so that it seldom changes
    digest = derive(derive(sows_left, table.deals), table.live) ^ int(table.key)
    for seat in seats_at(table):
        guess.cards[seat] = hole_cards_of(table, seat) | up_cards_of(table, seat)
        digest = derive(digest, guess.cards[seat])
    if digest == scratch.shares_of:
        return
    scratch.shares_of = digest

    in_piles, first = 0, HOLE_CARDS * table.num_players + NUM_PILES
    for place in range(first, first + PILE_CARDS):
        in_piles |= as_set(table.deck[place])
    for seat in seats_at(table):
        in_piles &= ~guess.cards[seat]
        scratch.shares[seat] = 0
    count = list_cards(in_piles, scratch.singles)
    for sample in range(_GUESSES):
        draw_offers(guess, scratch.singles, count, derive(0, sample))
        finish_hands(table, guess, sowers_at(table), sows_left)
        for seat in seats_at(table):
            scratch.shares[seat] += share_won(table, guess, seat) / _GUESSES
