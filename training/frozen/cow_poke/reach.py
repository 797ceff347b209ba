"""Which pairs a sower who keeps the turn can capture."""

import math

import numpy as np

from pokerzoo.envs.arrays import Record, record_dtype
from pokerzoo.envs.compile.bits import bit, has_bit, lowest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.cow_poke.rules.sowing import (
    captured_cards,
    captures,
    capturing_piles,
    filled_piles,
    landing_pile,
    shortest_ways_to_capture,
    size_of,
    sizes_after,
    sow,
)
from pokerzoo.envs.cow_poke.rules.state import NUM_PILES, PILE_CARDS
from pokerzoo.envs.poker.cards import NUM_CARDS

MAX_DEPTH = 12

REACH = record_dtype(
    [
        ("sizes", np.int64, (MAX_DEPTH,)),  # by depth, as are the next four
        ("untried", np.int64, (MAX_DEPTH,)),
        ("sown", np.int64, (MAX_DEPTH,)),
        ("lifted", np.int8, (MAX_DEPTH, PILE_CARDS)),
        ("landed_on", np.int8, (MAX_DEPTH,)),  # the bottom card of the last pile sown into
        ("partners", np.int64, (NUM_CARDS,)),  # by card: a bit for each higher one found with it
        ("pairs", np.int8, (math.comb(PILE_CARDS, 2), 2)),
        ("count", np.int64),
        ("goals", np.int64, (NUM_CARDS,)),  # by card: a bit for each that makes a goal with it
        ("pile_cards", np.int64, (NUM_PILES, 2)),  # scratch: a pile's cards, and their `goals`
    ]
)


@kernel
def find_pairs(
    table: Record, reach: Record, firsts: int, free: int, deepest: int, goals_only: bool = False
) -> None:
    """List in `reach.pairs` what can be captured by beginning with a pile in the bit set `firsts`.

    The clock binds after `free` sowings. Until then the search goes `deepest` sowings at most.
    With `goals_only`, it may miss any pair but the `goals` that take just that many.
    """
    for card in range(NUM_CARDS):
        reach.partners[card] = 0
    reach.count = depth = 0
    reach.sizes[0], reach.untried[0] = table.pile_sizes, firsts
    while depth > 0 or reach.untried[0]:
        sizes, untried = reach.sizes[depth], reach.untried[depth]
        if not untried:
            depth -= 1
            put_back(table, reach, depth)
            continue
        pile, reach.untried[depth] = lowest_bit(untried), untried & (untried - 1)
        if captures(sizes, pile):
            _note(reach, captured_cards(table, sizes, pile))
            continue
        onward = _worth_trying(sizes_after(sizes, pile), depth + 1, free, deepest)
        if onward:
            after = try_sowing(table, reach, depth, sizes, pile)
            depth += 1
            if goals_only and depth + 2 == deepest:
                onward &= _two_from_a_goal(table, reach, after)
            reach.sizes[depth], reach.untried[depth] = after, onward


@inlined
def pair_found(reach: Record, number: int) -> tuple[int, int]:
    return int(reach.pairs[number, 0]), int(reach.pairs[number, 1])


@inlined
def try_sowing(table: Record, reach: Record, depth: int, sizes: int, pile: int) -> int:
    """Sow, and keep the cards that may be lifted or captured: later sowings overwrite them."""
    reach.sizes[depth], reach.sown[depth] = sizes, pile
    reach.landed_on[depth] = table.piles[landing_pile(sizes, pile), 0]
    for height in range(size_of(sizes, pile)):
        reach.lifted[depth, height] = table.piles[pile, height]
    return sow(table, sizes, pile)


@inlined
def put_back(table: Record, reach: Record, depth: int) -> None:
    sizes, pile = reach.sizes[depth], reach.sown[depth]
    table.piles[landing_pile(sizes, pile), 0] = reach.landed_on[depth]
    for height in range(size_of(sizes, pile)):
        table.piles[pile, height] = reach.lifted[depth, height]


@inlined
def _worth_trying(sizes: int, made: int, free: int, deepest: int) -> int:
    if made >= free and deepest > free:
        return shortest_ways_to_capture(sizes)
    if made + 1 < deepest:
        return filled_piles(sizes)
    return capturing_piles(sizes) if made < deepest else 0


@inlined
def _two_from_a_goal(table: Record, reach: Record, sizes: int) -> int:
    """Return the piles whose sowing might put a goal on offer, which spares most of the search.

    A capture takes a card that lies alone, and one that its pile drops last. So each of the two
    must lie like that already, or be in the pile that is sown first.
    """
    dropped_last = goals_of_singles = 0
    for pile in range(NUM_PILES):
        size, cards, goals = size_of(sizes, pile), 0, 0
        if size >= NUM_PILES - 1:  # it may come to lap the board, and capture two of its own
            return filled_piles(sizes)
        for height in range(size):
            cards |= bit(table.piles[pile, height])
            goals |= reach.goals[table.piles[pile, height]]
        reach.pile_cards[pile, 0], reach.pile_cards[pile, 1] = cards, goals
        if size:
            dropped_last |= bit(table.piles[pile, 0 if table.sow_from_top else size - 1])
        goals_of_singles |= goals * (size == 1)
    piles = 0
    for pile in range(NUM_PILES):
        cards, goals = reach.pile_cards[pile, 0], reach.pile_cards[pile, 1]
        piles |= int((goals_of_singles | goals) & (dropped_last | cards) != 0) << pile
    return piles


@inlined
def _note(reach: Record, pair: tuple[int, int]) -> None:
    low, high = min(pair[0], pair[1]), max(pair[0], pair[1])
    if not has_bit(reach.partners[low], high):
        reach.partners[low] |= bit(high)
        reach.pairs[reach.count, 0], reach.pairs[reach.count, 1] = low, high
        reach.count += 1
