"""The tally, a short cut for features and bots, agrees with the ranking."""

from collections import Counter
from itertools import combinations_with_replacement

import numpy as np

from pokerzoo.envs.poker.cards import as_set, most_suited
from pokerzoo.envs.poker.outlook import grade_of_value, grade_parts, leading_ranks
from pokerzoo.envs.poker.ranking import STRAIGHT_FLUSH, category_of, value_of
from pokerzoo.envs.poker.tally import grade_of, suited, tally_of, with_card


def checked_category(cards):
    hand = tally_of(0)
    for card in cards:
        hand = with_card(hand, card)
    value = value_of(sum(map(as_set, cards)))
    assert hand == tally_of(sum(map(as_set, cards)))
    assert suited(hand) == most_suited(hand.cards)
    assert grade_parts(grade_of(hand)) == (category_of(value), *leading_ranks(value))
    return category_of(value)


def test_every_pattern_of_up_to_six_ranks():
    met = {
        checked_category([4 * rank + place % 4 for place, rank in enumerate(ranks)])
        for size in range(7)
        for ranks in combinations_with_replacement(range(13), size)
        if max(Counter(ranks).values(), default=0) <= 4
    }
    assert len(met) == 7  # all but the two kinds of flush


def test_hands_of_two_suits():
    generator = np.random.default_rng(0)
    pack = [4 * rank + suit for rank in (0, 1, 2, 3, 4, 5, 12) for suit in (0, 3)]
    met = {checked_category(generator.permutation(pack)[:6].tolist()) for _ in range(2000)}
    assert STRAIGHT_FLUSH in met


def test_grades_sort_like_values():
    generator = np.random.default_rng(0)
    hands = (generator.permutation(52)[:6].tolist() for _ in range(2000))
    values = sorted(value_of(sum(map(as_set, hand))) for hand in hands)
    grades = [grade_of_value(value) for value in values]
    assert grades == sorted(grades)
