"""How two facing columns would compare, if either or both got one more of the unseen cards."""

import math

import numpy as np

from pokerzoo.envs.arrays import Record, record_dtype
from pokerzoo.envs.compile.bits import bit, count_bits
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.israeli_poker.rules.state import NUM_ROWS
from pokerzoo.envs.poker.cards import ACE, ALL_RANKS, cards_of_ranks, longest_suit
from pokerzoo.envs.poker.ranking import value_with_wilds

_MOST_KINDS = 2 * (ACE + 1)  # each rank, in the suit of a flush draw and out of it

DRAWS = record_dtype(
    [
        ("now", np.int64),  # the column's value as it stands
        ("kinds", np.int64),  # the number of kinds of card that affect it differently
        ("values", np.int64, (_MOST_KINDS,)),  # with a card of each kind
        ("chances", np.float64, (_MOST_KINDS,)),
    ]
)


@kernel
def list_draws(draws: Record, cards: int, unseen: int, wild_ranks: int) -> None:
    """Fill `draws` with the column's value after each kind of next card, and its probability."""
    draws.now, draws.kinds = value_with_wilds(cards, wild_ranks), 0
    if count_bits(cards) == NUM_ROWS:
        draws.kinds, draws.values[0], draws.chances[0] = 1, draws.now, 1
        return
    flush_cards = _flush_cards(cards, wild_ranks)
    for rank in range(ACE + 1):
        of_rank = unseen & cards_of_ranks(bit(rank))
        for kind in (of_rank & flush_cards, of_rank & ~flush_cards):
            if kind:
                draws.values[draws.kinds] = value_with_wilds(cards | (kind & -kind), wild_ranks)
                draws.chances[draws.kinds] = count_bits(kind) / count_bits(unseen)
                draws.kinds += 1


@kernel
def _flush_cards(cards: int, wild_ranks: int) -> int:
    """Return the cards of the suit that would complete a flush, or 0."""
    naturals = cards & ~cards_of_ranks(wild_ranks)
    suit, suited = longest_suit(naturals)
    is_draw = suited == count_bits(naturals) and count_bits(cards) == NUM_ROWS - 1
    return ALL_RANKS << 16 * suit if is_draw else 0


@inlined
def _lead_over(value: int, rival: Record) -> float:
    """Return the chance of being ahead after the opponent draws, minus that of being behind."""
    lead = 0.0
    for kind in range(rival.kinds):
        other = rival.values[kind]
        lead += rival.chances[kind] * (int(value > other) - int(value < other))
    return lead


@kernel
def race(own: Record, rival: Record) -> tuple[float, float, float, float]:
    """Return the lead if only the opponent draws, then its mean, spread and maximum if both do."""
    mean, square, most = 0.0, 0.0, -1.0
    for kind in range(own.kinds):
        lead = _lead_over(own.values[kind], rival)
        mean += own.chances[kind] * lead
        square += own.chances[kind] * lead * lead
        most = max(most, lead)
    return _lead_over(own.now, rival), mean, math.sqrt(max(square - mean * mean, 0)), most
