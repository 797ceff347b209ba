from itertools import combinations, combinations_with_replacement

import numpy as np
import pytest
from phevaluator import evaluate_cards
from reference_games.ranking import CATEGORIES, PACK, RANKS, best_hand

from pokerzoo.envs.poker import (
    best_five,
    hand_category,
    hand_name,
    hand_value,
    hand_values,
    parse_cards,
)
from pokerzoo.envs.poker.hands import hand_beats

# From high card up to five of a kind.
FIVE_CARDS = [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40, 0]
DEUCES_WILD = [799680, 1225008, 95040, 355080, 62232, 14472, 12672, 31552, 2552, 672]
SIX_CARDS = [6612900, 9730740, 2532816, 732160, 361620, 205792, 165984, 14664, 1844, 0]


def with_a_higher_card(hands):
    """Yield, for each card, the hands that lie wholly below it, with that card added."""
    for card in range(52):
        lower = hands[: np.searchsorted(hands[:, -1], card)]
        yield np.column_stack([lower, np.full(len(lower), card, np.int8)])


@pytest.fixture(scope="module")
def five_card_hands():
    hands = np.arange(52, dtype=np.int8)[:, None]
    for _ in range(4):
        hands = np.concatenate(list(with_a_higher_card(hands)))
    return hands


def category_counts(batches, wild_ranks=""):
    counts = dict.fromkeys(CATEGORIES, 0)
    for hands in batches:
        values, times = np.unique(hand_values(hands, wild_ranks), return_counts=True)
        for value, count in zip(values.tolist(), times.tolist(), strict=True):
            counts[hand_category(value)] += count
    return list(counts.values())


def random_hands(pack, size, count):
    random = np.random.default_rng(size)
    return [[pack[card] for card in random.permutation(len(pack))[:size]] for _ in range(count)]


def values_of(hands, wild_ranks=""):
    numbers = [[PACK.index(card) for card in hand] for hand in hands]
    return hand_values(np.array(numbers, np.int8), wild_ranks).tolist()


def assert_same_order(ours, theirs):
    pairs = sorted(set(zip(ours, theirs, strict=True)))
    assert len(pairs) == len(set(ours)) == len(set(theirs)), "the ties differ"
    assert [their for _, their in pairs] == sorted(set(theirs))


def every_kind_of_hand(size, ranks, wilds=()):
    """Each multiset of ranks, in mixed suits and, if it can be, in one."""
    for chosen in combinations_with_replacement(ranks, size):
        if all(chosen.count(rank) <= 4 for rank in chosen):
            yield [rank + "cdhs"[place % 4] for place, rank in enumerate(chosen)] + list(wilds)
    for chosen in combinations(ranks, size):
        yield [rank + "h" for rank in chosen] + list(wilds)


def test_category_counts_of_five_cards(five_card_hands):
    assert category_counts([five_card_hands]) == FIVE_CARDS


def test_category_counts_with_deuces_wild(five_card_hands):
    assert category_counts([five_card_hands], "2") == DEUCES_WILD


def test_category_counts_of_the_best_five_of_six(five_card_hands):
    assert category_counts(with_a_higher_card(five_card_hands)) == SIX_CARDS


def test_all_7462_five_card_hands_are_ordered_as_phevaluator_orders_them():
    hands = list(every_kind_of_hand(5, RANKS))
    assert len(set(values_of(hands))) == 7462
    assert_same_order(values_of(hands), [-evaluate_cards(*hand) for hand in hands])


def test_six_card_hands_are_ordered_as_phevaluator_orders_them():
    two_suits = [card for card in PACK if card[1] in "hs"]
    hands = [*every_kind_of_hand(6, RANKS), *random_hands(two_suits, 6, 10_000)]
    assert_same_order(values_of(hands), [-evaluate_cards(*hand) for hand in hands])


@pytest.mark.parametrize("wild_ranks", ["2", "8A"])
def test_every_kind_of_wild_five_card_hand_matches_substitution(wild_ranks):
    wilds = [card for card in PACK if card[0] in wild_ranks][:5]
    ranks = [rank for rank in RANKS if rank not in wild_ranks]
    hands = [
        hand
        for count in range(len(wilds) + 1)
        for hand in every_kind_of_hand(5 - count, ranks, wilds[:count])
    ]
    assert_same_order(values_of(hands, wild_ranks), [best_hand(h, wild_ranks) for h in hands])


@pytest.mark.parametrize("wild_ranks", ["2", "2J", "59KA"])
def test_wild_six_card_hands_match_substitution(wild_ranks):
    rich = [card for card in PACK if card[0] in wild_ranks or card[1] in "hs"]
    hands = random_hands(PACK, 6, 1500) + random_hands(rich, 6, 1500)
    values, expected = values_of(hands, wild_ranks), [best_hand(h, wild_ranks) for h in hands]
    assert_same_order(values, expected)
    assert list(map(hand_category, values)) == [CATEGORIES[category] for category, _ in expected]


@pytest.mark.parametrize("size", range(1, 8))
def test_one_hand_at_a_time_has_the_same_value_as_in_an_array(size):
    hands = random_hands(PACK, size, 300)
    assert [hand_value(hand, "2J") for hand in hands] == values_of(hands, "2J")


LADDER = {
    "jack high": "8d Jd 9d Ts 4c",
    "pair of sixes": "6s 6h 9c Ac 4s",
    "two pair, kings and threes": "3s 3h Kc Kd 4s",
    "three queens": "2s Qd Td 4d Qs",
    "straight to the seven": "7s 6h 3c 4d 5s",
    "queen-high flush": "Qh 4h 8h 3h 5h",
    "full house, threes over aces": "Ah Ad 3d 3c 3s",
    "four sevens": "7c 7d 2c 9s 7s",
    "straight flush to the ace": "As Ks Qs Js Ts",
    "five threes": "3s 3h 3c 3d 2s",
}


def test_categories_rank_from_high_card_to_five_of_a_kind():
    values = [hand_value(cards, "2") for cards in LADDER.values()]
    assert values == sorted(values)
    assert list(map(hand_category, values)) == CATEGORIES
    assert list(map(hand_name, values)) == list(LADDER)


def test_the_ace_plays_high_or_low_but_not_round_the_corner():
    assert hand_value("As 2h 3c 4d 5s") < hand_value("6s 2h 3c 4d 5s")
    assert hand_value("As Kh Qc Jd Ts") > hand_value("9s Kh Qc Jd Ts")
    assert hand_category(hand_value("Qs Kh Ac 2d 3s")) == "high card"


def test_suits_never_break_a_tie():
    assert hand_value("As Ks 9s 5s 3s") == hand_value("Ac Kc 9c 5c 3c")


def test_the_sixth_card_is_no_kicker():
    assert hand_value("As Ah Kc Qd 9s 8h") == hand_value("Ac Ad Kh Qs 9d 3h")


def test_no_card_is_wild_unless_named():
    assert hand_category(hand_value("2s 2h Kc Kd 9s")) == "two pair"


def test_ruling_a_flush_cannot_hold_one_rank_twice():
    assert hand_value("Ah 2c 9h 5h 3h", "2") == hand_value("As Ks 9s 5s 3s")


def test_ruling_a_hand_made_with_wilds_ties_with_the_natural_hand():
    assert hand_value("Ks 2c 2d 9h 5s", "2") == hand_value("Kh Kc Kd 9s 5h", "2")


def test_seven_card_hands_are_ordered_as_phevaluator_orders_them():
    two_suits = [card for card in PACK if card[1] in "hs"]
    few_ranks = [card for card in PACK if card[0] in "A2345"]
    hands = [hand for pack in (PACK, two_suits, few_ranks) for hand in random_hands(pack, 7, 3000)]
    assert_same_order(values_of(hands), [-evaluate_cards(*hand) for hand in hands])


def test_fewer_than_five_cards_count_as_what_they_make():
    ladder = {
        "Ks": "king high",
        "2c": "ace high",
        "As Ks Qs Js": "ace high",
        "7h 2c": "pair of sevens",
        "3s 3h 4c 4d": "two pair, fours and threes",
        "2s 2h 2c": "three aces",
        "5s 5h 2c 2d": "four fives",
    }
    values = [hand_value(cards, "2") for cards in ladder]
    assert values == sorted(set(values))
    assert list(map(hand_name, values)) == list(ladder.values())


@pytest.mark.parametrize("size", [1, 4, 6, 7])
def test_the_best_five_are_worth_as_much_as_the_whole_hand(size):
    for hand in random_hands(PACK, size, 100):
        best = best_five(hand, "2J")
        assert len(best) == min(size, 5)
        assert set(best) <= set(parse_cards(hand))
        assert hand_value(best, "2J") == hand_value(hand, "2J")


@pytest.mark.parametrize(
    "best", ["3s 3h 3d As Ah", "6s 5h 4d 3c 2s", "5h 4d 3c 2s As", "As Kh Qd Jc Ts"]
)
def test_the_best_five_are_in_the_order_that_people_say_them(best):
    assert best_five(sorted(parse_cards(best))) == parse_cards(best)


@pytest.mark.parametrize(
    ("better", "worse", "ending"),
    [
        ("9s 9h As 4d 3c", "9c 9d Ks Qd Jc", "pair of nines on the kicker, ace to king"),
        ("Ks 9s 7s 5s 3s", "Kh 9h 7h 5h 2h", "king-high flush on the kicker, three to deuce"),
        ("9s 9h As 4d 3c", "8c 8d Ks Qd Jc", "pair of nines beats pair of eights"),
    ],
)
def test_the_deciding_kicker_is_named(better, worse, ending):
    assert hand_beats(hand_value(better), hand_value(worse)).endswith(ending)


@pytest.mark.parametrize("rank", [hand_value, best_five])
@pytest.mark.parametrize("cards", ["As Ks Qs Js Ts 9s 8s 7s", ""])
def test_a_hand_has_one_to_seven_cards(rank, cards):
    with pytest.raises(ValueError, match="one to seven cards"):
        rank(cards)


@pytest.mark.parametrize("row", [[0, 1, 2, 3, 3], [0, 1, 2, 3, 52], [0, 1, 2, 3, -60]])
def test_an_array_with_a_row_that_is_no_hand_is_refused(row):
    with pytest.raises(ValueError, match=r"hands\[1\]"):
        hand_values(np.array([parse_cards("As Ks Qs Js Ts"), row], np.int8))


@pytest.mark.parametrize("hands", [[0, 1, 2, 3, 4], [[0.0, 1, 2, 3, 4]], [["As"] * 5]])
def test_hand_values_wants_rows_of_integers(hands):
    with pytest.raises(ValueError, match="2-D array of integers"):
        hand_values(hands)
