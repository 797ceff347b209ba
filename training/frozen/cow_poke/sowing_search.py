"""The search of the sowings: as the racer, alone, on the clock, and among rivals."""

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit, lowest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.compile.memory import scratch_space
from pokerzoo.envs.cow_poke.observation.raw import ME
from pokerzoo.envs.cow_poke.rules.hand import on_the_clock, sower_left_of, sowers_at, up_cards_of
from pokerzoo.envs.cow_poke.rules.sowing import (
    captured_cards,
    captures,
    capturing_piles,
    filled_piles,
    shortest_ways_to_capture,
    sizes_after,
    sow,
)
from pokerzoo.envs.cow_poke.rules.state import NUM_PILES, TABLE, UP_CARDS
from pokerzoo.envs.engine.layout import EMPTY
from pokerzoo.envs.poker.cards import NUM_CARDS, as_set
from pokerzoo.envs.poker.outlook import make_grade
from pokerzoo.envs.poker.ranking import FLUSH, value_of
from pokerzoo.envs.poker.tally import grade_of, tally_of, with_pair
from pokerzoo.training.frozen.cow_poke.best_finish import best_finish
from pokerzoo.training.frozen.cow_poke.chances import chance_now, chance_with
from pokerzoo.training.frozen.cow_poke.odds import FULL_HAND, ODDS, holding, work_out_odds
from pokerzoo.training.frozen.cow_poke.racing import best_finished, find_finishes
from pokerzoo.training.frozen.cow_poke.reach import (
    MAX_DEPTH,
    REACH,
    find_pairs,
    pair_found,
    put_back,
    try_sowing,
)
from pokerzoo.training.frozen.cow_poke.sampled_showdowns import captures_left

_PATIENCE = 24  # sowings alone, after which the search sets itself on the clock
DEPTH, DEEPEST = 6, 7  # each sowing more costs up to seven times as much
_GOOD_ENOUGH = 0.004  # less than one of a rival's 190 holdings
_STRONG = make_grade(FLUSH, -1, -1)

SEARCH = record_dtype(
    [
        ("chances", np.float32, (NUM_PILES,)),  # of winning, after each sowing
        ("chosen", np.int64),  # for a sower who keeps the turn: a bit for each best pile
        # Among rivals, what a sowing that does not capture leads to:
        ("prospects", np.float32, (NUM_PILES,)),  # the chance that my next turn will add
        ("threats", np.float32, (NUM_PILES,)),  # that the next sower can beat my best hand at once
        ("pair_chances", np.float32, (NUM_CARDS, NUM_CARDS)),  # of winning, with each pair
        ("cached", np.int64, (NUM_CARDS,)),  # by card: a bit for each partner in `pair_chances`
        ("odds_after", ODDS),  # of a capture that leaves a racer
    ]
)


def search_scratch(race: bool) -> list[Array]:
    """Return this thread's table, odds, reach and search, set for the race or the free rule."""
    scratch = [scratch_space(dtype) for dtype in (TABLE, ODDS, REACH, SEARCH)]
    scratch[0]["race"] = race
    return scratch


@kernel
def keeps_turn(table: Record) -> bool:
    """Will the seat to move sow until it captures?"""
    return on_the_clock(table) or bool(table.sowing and sowers_at(table) == bit(ME))


@kernel
def search_sowings(table: Record, odds: Record, reach: Record, search: Record, depth: int) -> None:
    """Fill `search`, for a sower whose odds have been worked out."""
    for card in range(NUM_CARDS):
        search.cached[card] = 0
    for pile in range(NUM_PILES):
        search.chances[pile] = search.prospects[pile] = search.threats[pile] = 0
    search.chosen = 0
    if odds.racer == ME:
        search.chosen = _racers_best_piles(table, odds)
    elif keeps_turn(table):
        free = min(table.max_quiet_sows, _PATIENCE) - table.quiet_sows
        _search_alone(table, odds, reach, search, max(free, 0), depth)
    else:
        _search_among_rivals(table, odds, reach, search)


@kernel
def _racers_best_piles(table: Record, odds: Record) -> int:
    """Return a bit for each pile whose sowing leads to the racer's best final hand."""
    piles, chosen, best = shortest_ways_to_capture(table.pile_sizes), 0, -1
    for pile in range(NUM_PILES):
        if has_bit(piles, pile):
            find_finishes(table, ME, bit(pile), odds.finishes)
            value = value_of(best_finished(odds.finishes, odds.held))
            if value > best:
                best, chosen = value, 0
            chosen |= int(value == best) << pile
    return chosen


@inlined
def _chance_with_pair(odds: Record, search: Record, pair: tuple[int, int]) -> float:
    low, high = min(pair[0], pair[1]), max(pair[0], pair[1])
    if not has_bit(search.cached[low], high):
        search.cached[low] |= bit(high)
        search.pair_chances[low, high] = chance_with(odds, with_pair(tally_of(odds.held), pair))
    return float(search.pair_chances[low, high])


@kernel
def _best_found(odds: Record, reach: Record, search: Record) -> float:
    best = 0.0
    for found in range(reach.count):
        best = max(best, _chance_with_pair(odds, search, pair_found(reach, found)))
    return best


@kernel
def _set_goals(odds: Record, reach: Record, search: Record) -> float:
    """Mark as goals the pairs nearly as good as the best, and return the chance that they reach."""
    best, cards = 0.0, odds.offered
    for first in range(count_bits(odds.in_piles)):
        reach.goals[cards[first]] = 0
        for second in range(first):
            pair = int(cards[first]), int(cards[second])
            best = max(best, _chance_with_pair(odds, search, pair))
    goal = best - _GOOD_ENOUGH
    for first in range(count_bits(odds.in_piles)):
        for second in range(first):
            pair = int(cards[first]), int(cards[second])
            if _chance_with_pair(odds, search, pair) >= goal:
                reach.goals[pair[0]] |= bit(pair[1])
                reach.goals[pair[1]] |= bit(pair[0])
    return goal


@kernel
def _search_alone(
    table: Record, odds: Record, reach: Record, search: Record, free: int, depth: int
) -> None:
    """Deepen until the best pair is in reach. If it is not, wander while the clock allows.

    Within `depth` sowings of the clock, every way is searched to its end.
    """
    sizes = table.pile_sizes
    piles = filled_piles(sizes) if free else shortest_ways_to_capture(sizes)
    goal = _set_goals(odds, reach, search) if free else np.inf
    looks = min(free, depth)
    for look in range(1, looks + 1 + int(free <= depth)):
        best, search.chosen = -1.0, 0
        for pile in range(NUM_PILES):
            if has_bit(piles, pile) and (best < goal or look <= looks):
                deepest = look if look <= looks else MAX_DEPTH
                find_pairs(table, reach, bit(pile), free, deepest, look <= looks)
                chance = search.chances[pile] = _best_found(odds, reach, search)
                if chance > best:
                    best, search.chosen = chance, 0
                search.chosen |= int(chance == best) << pile
        if best >= goal:
            return
    if free > depth:
        search.chosen = (piles & ~capturing_piles(sizes)) or search.chosen


@kernel
def _search_among_rivals(table: Record, odds: Record, reach: Record, search: Record) -> None:
    """Look three sowings ahead. Rivals cannot see my cards, so their waits are equally likely."""
    sizes, waiting, sowers = table.pile_sizes, chance_now(odds), count_bits(sowers_at(table))
    sows_left = table.max_quiet_sows - table.quiet_sows
    for pile in range(NUM_PILES):
        if not has_bit(filled_piles(sizes), pile):
            continue
        if captures(sizes, pile):
            search.chances[pile] = (
                _chance_against_racer(table, odds, reach, search, pile)
                if table.race and sowers == 2 and captures_left(table, ME) == 1
                else _chance_with_pair(odds, search, captured_cards(table, sizes, pile))
            )
            continue
        find_pairs(table, reach, bit(pile), sows_left, 2)
        threat, prospect = _threat(table, odds, reach), 0.0
        if sows_left == 1:  # the clock will pick any of us
            prospect, threat = (
                (_best_found(odds, reach, search) - waiting) / sowers,
                threat / sowers,
            )
        elif sowers == 2:
            after = try_sowing(table, reach, 0, sizes, pile)
            prospect = _gain_after_replies(table, odds, search, after, waiting)
            put_back(table, reach, 0)
        search.prospects[pile], search.threats[pile] = prospect, threat
        search.chances[pile] = (waiting + prospect) * (1 - threat)


@kernel
def _chance_against_racer(
    table: Record, odds: Record, reach: Record, search: Record, pile: int
) -> float:
    """Return my chance after my last capture, which also limits how the last sower can finish."""
    sizes, hole = table.pile_sizes, odds.held & ~up_cards_of(table, ME)
    first, second = captured_cards(table, sizes, pile)
    table.up_cards[ME, UP_CARDS - 2], table.up_cards[ME, UP_CARDS - 1] = first, second
    table.up_count[ME], table.pile_sizes = UP_CARDS, try_sowing(table, reach, 0, sizes, pile)
    work_out_odds(table, search.odds_after, hole, odds.in_piles ^ as_set(first) ^ as_set(second))
    put_back(table, reach, 0)
    table.up_cards[ME, UP_CARDS - 2] = table.up_cards[ME, UP_CARDS - 1] = EMPTY
    table.up_count[ME], table.pile_sizes = UP_CARDS - 2, sizes
    return chance_now(search.odds_after)


@kernel
def _threat(table: Record, odds: Record, reach: Record) -> float:
    """Return the share of the next sower's holdings that a pair on offer would make too strong."""
    rival = sower_left_of(table, ME)
    if captures_left(table, rival) > 1:
        return 0.0
    near_the_end = count_bits(odds.mine) + 2 == FULL_HAND
    bar = best_finish(odds.mine, odds.in_piles) if near_the_end else _STRONG
    shown, winners = tally_of(up_cards_of(table, rival)), 0
    for found in range(reach.count):
        taken = with_pair(shown, pair_found(reach, found))
        for number in range(odds.samples):
            winners |= int(grade_of(with_pair(taken, holding(odds, number))) > bar) << number
    return float(count_bits(winners) / odds.samples)


@kernel
def _gain_after_replies(
    table: Record, odds: Record, search: Record, sizes: int, waiting: float
) -> float:
    replies = filled_piles(sizes) & ~capturing_piles(sizes)
    count, gain = max(count_bits(replies), 1), 0.0
    while replies:
        reply, replies = lowest_bit(replies), replies & (replies - 1)
        on_offer = capturing_piles(sizes_after(sizes, reply))
        if on_offer:
            after, best = sow(table, sizes, reply), waiting
            while on_offer:
                pair = captured_cards(table, after, lowest_bit(on_offer))
                best, on_offer = (
                    max(best, _chance_with_pair(odds, search, pair)),
                    on_offer & (on_offer - 1),
                )
            gain += best - waiting
    return gain / count
