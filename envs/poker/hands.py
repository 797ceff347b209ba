"""Ranking and naming hands from Python."""

from itertools import combinations
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import bit_indices, count_bits, has_bit
from pokerzoo.envs.compile.jit import entry, inlined
from pokerzoo.envs.poker.cards import (
    ACE,
    NUM_CARDS,
    RANKS,
    Cards,
    as_set,
    parse_cards,
    parse_ranks,
    rank_of,
)
from pokerzoo.envs.poker.ranking import (
    STRAIGHT,
    STRAIGHT_FLUSH,
    category_of,
    kickers_of,
    main_ranks_of,
    value_with_wilds,
)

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
    """Rank a poker hand.

    Args:
        cards: One to seven cards, as `parse_cards` takes them. More than five play as their best
            five, and fewer count as what they make.
        wild_ranks: The ranks that are wild, such as `"2"` or `"2J"`.

    Returns:
        A number that is higher for a better hand, and equal for a tie.

    Example:
        >>> hand_value("Ah 2c 9h 5h 3h", wild_ranks="2") == hand_value("As Ks 9s 5s 3s")
        True
    """
    hand = parse_cards(cards)
    _check_size(len(hand))
    return _best_value(sum(map(as_set, hand)), parse_ranks("wild_ranks", wild_ranks))


def best_five(cards: Cards, wild_ranks: str = "") -> list[int]:
    """Pick the cards that make the best hand.

    Args:
        cards: One to seven cards, as `parse_cards` takes them.
        wild_ranks: The ranks that are wild, such as `"2"` or `"2J"`.

    Returns:
        The numbers of at most five cards, with the most important first and wild cards last.

    Example:
        >>> from pokerzoo.envs.poker import card_name
        >>> [card_name(card) for card in best_five("4d Ks 9h 2c 9s 7d Ah")]
        ['9s', '9h', 'Ah', 'Ks', '7d']
    """
    hand, wilds = parse_cards(cards), parse_ranks("wild_ranks", wild_ranks)
    _check_size(len(hand))
    best = max(
        combinations(hand, min(len(hand), 5)),
        key=lambda five: value_with_wilds(sum(map(as_set, five)), wilds),
    )
    value, ranks = hand_value(best, wild_ranks), [rank_of(card) for card in best]
    is_straight = category_of(value) in (STRAIGHT, STRAIGHT_FLUSH)
    ace_is_low = is_straight and not has_bit(main_ranks_of(value), ACE)

    def weight(card: int) -> tuple[bool, bool, int, int]:
        rank = rank_of(card)
        return not has_bit(wilds, rank), not (ace_is_low and rank == ACE), ranks.count(rank), card

    return sorted(best, key=weight, reverse=True)


def hand_values(hands: Any, wild_ranks: str = "") -> Array:
    """Rank many poker hands at once.

    Args:
        hands: An integer array of card numbers, with one hand of one to seven cards per row.
        wild_ranks: The ranks that are wild, such as `"2"` or `"2J"`.

    Returns:
        The `hand_value` of each row.
    """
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
    """Name the category of a hand.

    Args:
        value: A result of `hand_value`.

    Returns:
        One of ten names, from `"high card"` to `"five of a kind"`.

    Example:
        >>> hand_category(hand_value("Ah Ad 5d 5c 5s"))
        'full house'
    """
    return CATEGORIES[category_of(int(value))]


def hand_name(value: int) -> str:
    """Describe a hand as a player would.

    Args:
        value: A result of `hand_value`.

    Returns:
        Its category with its leading ranks.

    Example:
        >>> hand_name(hand_value("Ah Ad 5d 5c 5s"))
        'full house, fives over aces'
    """
    ranks = bit_indices(main_ranks_of(value))[::-1] + bit_indices(kickers_of(value))[::-1]
    words = [_RANK_WORDS[rank] for rank in ranks]
    plurals = [plural(rank) for rank in ranks * 2]
    return _WORDING[hand_category(value)].format(rank=words[0], ranks=plurals[0], second=plurals[1])


def plural(rank: int) -> str:
    """
    >>> plural(4), plural(ACE)
    ('sixes', 'aces')
    """
    word = _RANK_WORDS[rank]
    return word + ("es" if word == "six" else "s")


def hand_beats(value: int, beaten: int) -> str:
    """How one hand beats another, with the card that decides where their names do not.

    >>> hand_beats(hand_value("9s 9h Ah Ks 7d"), hand_value("9c 9d Ad Qs Jd"))
    'pair of nines beats pair of nines on the kicker, king to queen'
    """
    names = hand_name(value), hand_name(beaten)
    if names[0] != names[1]:
        return " beats ".join(names)
    higher, lower = (
        _RANK_WORDS[(own & ~other).bit_length() % len(RANKS) - 1]
        for own, other in ((value, beaten), (beaten, value))
    )
    return f"{' beats '.join(names)} on the kicker, {higher} to {lower}"


def _check_size(size: int) -> None:
    if not 1 <= size <= 7:
        raise ValueError(f"a hand has one to seven cards, not {size}")


@inlined
def _best_value(cards: int, wild_ranks: int) -> int:
    """Return the value of up to seven cards. The kernel takes six, so each is left out in turn."""
    if count_bits(cards) < 7:
        return value_with_wilds(cards, wild_ranks)
    best, untried = 0, cards
    while untried:
        best = max(best, value_with_wilds(cards ^ (untried & -untried), wild_ranks))
        untried &= untried - 1
    return best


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
        values[row] = _best_value(cards, wild_ranks)
    return -1
