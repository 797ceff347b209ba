"""The ways in which a racer can finish: a few sets of cards, which everyone can work out."""

import numpy as np

from pokerzoo.envs.arrays import Record, record_dtype
from pokerzoo.envs.compile.bits import count_bits, lowest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.cow_poke.rules.sowing import captures, shortest_ways_to_capture
from pokerzoo.envs.poker.ranking import value_of
from pokerzoo.training.frozen.cow_poke.reach import MAX_DEPTH, REACH, put_back, try_sowing
from pokerzoo.training.frozen.cow_poke.sampled_showdowns import capture_of, captures_left

_MOST_FINISHES = 256  # more are left out

FINISHES = record_dtype(
    [
        ("cards", np.int64, (_MOST_FINISHES,)),  # the cards that each adds to the racer's hand
        ("count", np.int64),
        ("path", REACH),
        ("taken", np.int64, (MAX_DEPTH,)),  # by depth: the cards captured so far
    ]
)


@kernel
def find_finishes(table: Record, racer: int, firsts: int, finishes: Record) -> None:
    """List the finishes that begin with a pile in the bit set `firsts`."""
    path, wanted = finishes.path, 2 * captures_left(table, racer)
    finishes.count = finishes.taken[0] = depth = 0
    path.sizes[0], path.untried[0] = table.pile_sizes, firsts
    while depth > 0 or path.untried[0]:
        sizes, untried, taken = path.sizes[depth], path.untried[depth], finishes.taken[depth]
        if not untried:
            depth -= 1
            put_back(table, path, depth)
            continue
        pile, path.untried[depth] = lowest_bit(untried), untried & (untried - 1)
        if captures(sizes, pile):
            taken |= capture_of(table, sizes, pile)
        if count_bits(taken) >= wanted:
            _note(finishes, taken)
            continue
        after = try_sowing(table, path, depth, sizes, pile)
        depth += 1
        path.sizes[depth], path.untried[depth] = after, shortest_ways_to_capture(after)
        finishes.taken[depth] = taken


@inlined
def best_finished(finishes: Record, cards: int) -> int:
    """Return the racer's cards with the pair that it can reach and that makes the best hand."""
    best, best_value = cards, -1
    for number in range(finishes.count):
        finished = cards | int(finishes.cards[number])
        value = value_of(finished)
        if value > best_value:
            best, best_value = finished, value
    return best


@inlined
def _note(finishes: Record, cards: int) -> None:
    for number in range(finishes.count):
        if finishes.cards[number] == cards:
            return
    if finishes.count < _MOST_FINISHES:
        finishes.cards[finishes.count] = cards
        finishes.count += 1
