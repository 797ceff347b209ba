"""Ranking and naming hands from Python."""

from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import bit_indices, count_bits
from pokerzoo.envs.compile.jit import entry
from pokerzoo.envs.poker.cards import NUM_CARDS, Cards, as_set, parse_cards, parse_ranks
from pokerzoo.envs.poker.ranking import category_of, kickers_of, main_ranks_of, value_with_wilds

_WORDING = {
    "high card": "{rank} high",
    "pair": "pair of {ranks}",
    "two pair": "two pair, {ranks} and {second}",
    "three of a kind": "three {ranks}",
    "straight": "straight to the {rank}",
    "flush": "{rank}-high flush",
    "full house": "full house, {ranks} over {second}",
    "four of a kind": "four {ranks}",
    "straight flush": "straight flush to the {rank}",
    "five of a kind": "five {ranks}",
}
CATEGORIES = tuple(_WORDING)
_RANK_WORDS = "deuce three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905


def hand_value(cards: Cards, wild_ranks: str = "") -> int:
    """The value of five or six cards: higher is better, and equal is a tie.

    >>> hand_value("Ah 2c 9h 5h 3h", wild_ranks="2") == hand_value("As Ks 9s 5s 3s")
    True
    """
    hand = parse_cards(cards)
    _check_size(len(hand))
    return value_with_wilds(sum(map(as_set, hand)), parse_ranks("wild_ranks", wild_ranks))


def hand_values(hands: Any, wild_ranks: str = "") -> Array:
    """`hand_value` of each row of an integer array of cards, of shape [N, 5] or [N, 6]."""
    hands = np.asarray(hands)
    if hands.ndim != 2 or hands.dtype.kind not in "iu":
        raise ValueError(f"hands must be a 2-D array of integers, not {hands.dtype} {hands.shape}")
    _check_size(hands.shape[1])
    values = np.empty(len(hands), np.int32)
    bad_row = _rank_rows(hands, parse_ranks("wild_ranks", wild_ranks), values)
    if bad_row >= 0:
        raise ValueError(
            f"hands[{bad_row}] is {hands[bad_row].tolist()}, not distinct cards from 0 to 51"
        )
    return values


def hand_category(value: int) -> str:
    """
    >>> hand_category(hand_value("Ah Ad 5d 5c 5s"))
    'full house'
    """
    return CATEGORIES[category_of(int(value))]


def hand_name(value: int) -> str:
    """
    >>> hand_name(hand_value("Ah Ad 5d 5c 5s"))
    'full house, fives over aces'
    """
    ranks = bit_indices(main_ranks_of(value))[::-1] + bit_indices(kickers_of(value))[::-1]
    words = [_RANK_WORDS[rank] for rank in ranks]
    plurals = [word + ("es" if word == "six" else "s") for word in words * 2]
    return _WORDING[hand_category(value)].format(rank=words[0], ranks=plurals[0], second=plurals[1])


def _check_size(size: int) -> None:
    if size not in (5, 6):
        raise ValueError(f"a hand has five or six cards, not {size}")


@entry
def _rank_rows(hands: Array, wild_ranks: int, values: Array) -> int:
    """Fill `values`; return the first row that is no hand, or -1."""
    for row in range(len(hands)):
        cards, in_range = 0, True
        for place in range(hands.shape[1]):
            card = hands[row, place]
            in_range &= (card >= 0) & (card < NUM_CARDS)
            cards |= as_set(card & 63)
        if not in_range or count_bits(cards) != hands.shape[1]:
            return row
        values[row] = value_with_wilds(cards, wild_ranks)
    return -1
