"""The look-ahead of Cow Poke's `search` bots. Each is seat 0 of the table that it rebuilds."""

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit, lowest_bit
from pokerzoo.envs.compile.jit import entry, kernel
from pokerzoo.envs.compile.memory import record_at, scratch_space
from pokerzoo.envs.cow_poke.observation.hand_strength import promise, unseen_cards
from pokerzoo.envs.cow_poke.observation.public_state import rebuild
from pokerzoo.envs.cow_poke.observation.raw import ME
from pokerzoo.envs.cow_poke.rules.hand import (
    on_the_clock,
    racer_at,
    sower_left_of,
    sowers_at,
    up_cards_of,
)
from pokerzoo.envs.cow_poke.rules.sowing import (
    captures,
    capturing_piles,
    shortest_ways_to_capture,
    sow,
)
from pokerzoo.envs.cow_poke.rules.state import CALL, NUM_PILES, PILE_CARDS, TABLE
from pokerzoo.envs.cow_poke_v0 import GAME
from pokerzoo.envs.engine.chance import derive, shuffle_front
from pokerzoo.envs.engine.table import NOBODY, seats_at
from pokerzoo.envs.poker.cards import NUM_CARDS
from pokerzoo.envs.poker.ranking import value_of
from pokerzoo.training.frozen.card_sets import list_cards
from pokerzoo.training.frozen.cow_poke.racing import FINISHES, best_finished, find_finishes
from pokerzoo.training.frozen.cow_poke.sampled_showdowns import (
    GUESS,
    capture_of,
    captures_left,
    choice_for,
    draw_offers,
    finish_hands,
    finished_value,
    share_won,
)

_RAW, _RAW_SIZE = GAME.layout.raw_dtype, GAME.layout.raw_size
_SOWING_DIVISOR = 8  # a sowing compares a dozen captures, so it uses fewer samples
_TIE_BREAK = 0.004  # the bonus to the chance of winning for each category of `promise`


def find_chances(
    samples: int, race: bool, observations: Array, masks: Array, keys: Array, chances: Array
) -> None:
    """Fill `chances` with the chance of winning after each sowing, and at CALL the present one."""
    singles = np.zeros((2, NUM_CARDS), np.int64)
    tables = np.zeros(1, TABLE)
    tables["race"] = race
    scratch = tables, scratch_space(FINISHES), np.zeros(samples, GUESS), singles
    _find_chances(observations, masks, keys, *scratch, chances)


@entry
def _find_chances(
    observations: Array,
    masks: Array,
    keys: Array,
    tables: Array,
    finishes: Array,
    all_guesses: Array,
    singles: Array,
    chances: Array,
) -> None:
    table = tables[0]
    for i in range(len(observations)):
        hole, in_piles = rebuild(record_at(observations, i, 0, _RAW_SIZE, _RAW), table)
        count = -(-len(all_guesses) // _SOWING_DIVISOR) if table.sowing else len(all_guesses)
        guesses = all_guesses[:count]
        chance_now = _make_guesses(table, hole, in_piles, keys[i], singles, guesses)
        racer = racer_at(table)
        if racer != NOBODY and captures_left(table, racer) == 1:
            chance_now = _finish_racer(table, finishes[0], guesses, racer)
        chances[i, CALL] = chance_now
        for pile in range(NUM_PILES):
            if masks[i, pile] and table.sowing and captures_left(table, ME):
                chances[i, pile] = _chance_after_sowing(table, guesses, pile, chance_now)


@kernel
def _make_guesses(
    table: Record, hole: int, in_piles: int, key: int, singles: Array, guesses: Array
) -> float:
    """Sample the opponents' hole cards and complete every hand. Returns my share of the wins."""
    unseen, sown = singles[0], singles[1]
    unseen_count = list_cards(unseen_cards(table, hole | in_piles), unseen)
    sown_count, hidden = list_cards(in_piles, sown), 2 * (table.num_players - 1)
    if not in_piles:  # the piles will be dealt from unseen cards that no opponent holds
        sown, sown_count = unseen[hidden:], PILE_CARDS
    sowers, sows_left = sowers_at(table), table.max_quiet_sows - table.quiet_sows
    won = 0.0
    for sample in range(len(guesses)):
        guess, sample_key = guesses[sample], derive(key, sample)
        shuffle_front(unseen, unseen_count, hidden, sample_key)
        guess.cards[ME] = hole | up_cards_of(table, ME)
        for seat in range(1, table.num_players):
            guess.cards[seat] = (
                up_cards_of(table, seat) | unseen[2 * seat - 2] | unseen[2 * seat - 1]
            )
        if sowers:
            draw_offers(guess, sown, sown_count, derive(sample_key, NUM_CARDS))
        finish_hands(table, guess, sowers, sows_left)
        won += share_won(table, guess, ME)
    return won / len(guesses)


@kernel
def _finish_racer(table: Record, finishes: Record, guesses: Array, racer: int) -> float:
    """Give the racer the best pair that it can reach. Returns my share of the wins."""
    find_finishes(table, racer, shortest_ways_to_capture(table.pile_sizes), finishes)
    won = 0.0
    for sample in range(len(guesses)):
        guess = guesses[sample]
        guess.values[racer] = value_of(best_finished(finishes, guess.cards[racer]))
        won += share_won(table, guess, ME)
    return won / len(guesses)


@kernel
def _chance_after_sowing(table: Record, guesses: Array, pile: int, chance_now: float) -> float:
    sizes, sowers = table.pile_sizes, sowers_at(table)
    if captures(sizes, pile):
        return _chance_after_capture(table, guesses, ME, capture_of(table, sizes, pile))
    after = sow(table, sizes, pile)
    if on_the_clock(table):
        return _best_capture(table, guesses, ME, after, chance_now, True)
    if table.quiet_sows + 1 < table.max_quiet_sows:
        return _best_capture(table, guesses, sower_left_of(table, ME), after, chance_now, False)
    total = 0.0  # the clock runs out, and any sower may be picked
    for seat in seats_at(table):
        if has_bit(sowers, seat):
            total += _best_capture(table, guesses, seat, after, chance_now, True)
    return total / count_bits(sowers)


@kernel
def _best_capture(
    table: Record, guesses: Array, seat: int, sizes: int, chance_now: float, forced: bool
) -> float:
    """Return my chance of winning after `seat` takes its best capture, or waits."""
    on_offer, sign = capturing_piles(sizes), 1 if seat == ME else -1
    best = -np.inf if forced and on_offer else sign * chance_now
    while on_offer:
        taken = capture_of(table, sizes, lowest_bit(on_offer))
        best = max(best, sign * _chance_after_capture(table, guesses, seat, taken))
        on_offer &= on_offer - 1
    return sign * best


@kernel
def _chance_after_capture(table: Record, guesses: Array, seat: int, taken: int) -> float:
    captures, clock = captures_left(table, seat) - 1, table.max_quiet_sows
    sowers = sowers_at(table) & ~(0 if captures else bit(seat))
    # A last capture may leave one rival to sow alone, and so with a wider choice of cards.
    last = lowest_bit(sowers) if count_bits(sowers) == 1 else seat
    won = 0.0
    for sample in range(len(guesses)):
        guess = guesses[sample]
        own_value, last_value = guess.values[seat], guess.values[last]
        if last != seat:
            guess.values[last] = finished_value(
                guess,
                last,
                guess.cards[last],
                captures_left(table, last),
                choice_for(table, sowers, last, clock),
            )
        guess.values[seat] = finished_value(
            guess, seat, guess.cards[seat] | taken, captures, choice_for(table, sowers, seat, clock)
        )
        won += share_won(table, guess, ME)
        guess.values[seat], guess.values[last] = own_value, last_value
    if seat == ME:  # break ties in favour of the better cards
        cards = guesses[0].cards[ME]
        won += _TIE_BREAK * len(guesses) * (promise(cards | taken) - promise(cards) - 1)
    return won / len(guesses)
