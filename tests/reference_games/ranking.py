"""Poker hands as tuples that compare as the hands do."""

from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement

RANKS = "23456789TJQKA"
PACK = [rank + suit for rank in RANKS for suit in "cdhs"]
CATEGORIES = [
    "high card",
    "pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
    "five of a kind",
]
_BY_SHAPE = {
    (1, 1, 1, 1, 1): "high card",
    (2, 1, 1, 1): "pair",
    (2, 2, 1): "two pair",
    (3, 1, 1): "three of a kind",
    (3, 2): "full house",
    (4, 1): "four of a kind",
    (5,): "five of a kind",
}


def best_hand(cards, wild_ranks=""):
    """`(category, ranks that break ties)` of the best five cards."""
    hands = []
    for five in combinations(cards, 5):
        naturals = [card for card in five if card[0] not in wild_ranks]
        ranks = tuple(sorted(RANKS.index(card[0]) for card in naturals))
        hands.append(_best_substitution(ranks, len({card[1] for card in naturals}) <= 1))
    return max(hands)


@cache
def _best_substitution(ranks, one_suit):
    """Try every rank for every wild. A wild loses nothing by taking the others' suit."""
    stand_ins = combinations_with_replacement(range(13), 5 - len(ranks))
    return max(_five_cards(tuple(sorted(ranks + extra)), one_suit) for extra in stand_ins)


@cache
def _five_cards(ranks, one_suit):
    groups = sorted(((count, rank) for rank, count in Counter(ranks).items()), reverse=True)
    shape, order = zip(*groups, strict=True)
    category = _BY_SHAPE[shape]
    if category == "high card":  # only five different ranks can be a flush
        if order == (12, 3, 2, 1, 0):
            order = (3, 2, 1, 0, -1)
        if order[0] - order[4] == 4:
            category = "straight flush" if one_suit else "straight"
        elif one_suit:
            category = "flush"
    return CATEGORIES.index(category), order
