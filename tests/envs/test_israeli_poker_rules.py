import pytest
from env_kit.cards import columns_of, deck_with, names
from reference_games.ranking import PACK

from pokerzoo.envs import israeli_poker_v0

LEFT_TO_RIGHT = [column for _ in range(4) for column in range(5) for _ in range(2)]

# Each board lists the columns as (the non-dealer's, the dealer's), first card first.
WORKED_EXAMPLE = [
    ("7c 7d 2c 9s 7s", "2s Qd Td 4d Qs"),
    ("6s 6h 9c Ac 4s", "8c 6d Th Tc 2d"),
    ("As 7h Kh Ks Jh", "Ah Ad 5d 5c 5s"),
    ("2h Kd 9h 3s Jc", "8d Jd 9d Ts 4c"),
    ("Qh 4h 8h 3h 5h", "Kc Qc 3c 6c 3d"),
]
SWEEP = [
    ("Ac Ad Ah As 2c", "3c 4d 5h 8s 9c"),
    ("Kc Kd Kh Ks 2d", "3d 4h 5s 8c 9d"),
    ("Qc Qd Qh Qs 2h", "3h 4s 5c 8d 9h"),
    ("Jc Jd Jh Js 2s", "3s 4c 5d 8h 9s"),
    ("Tc Td Th Ts 6c", "6d 6h 7c 7d 7h"),
]
FOUR_AND_A_TIE = [*SWEEP[:4], ("Tc Td 6c 6d 7c", "Th Ts 6h 6s 7d")]
TWO_EACH_AND_A_TIE = [SWEEP[0][::-1], SWEEP[1][::-1], *FOUR_AND_A_TIE[2:]]


def started(deck=PACK, moves=0, dealer=None, **options):
    env = israeli_poker_v0.env(features=False, **options)
    env.reset(seed=0, options={"deck": deck, "dealer": dealer})
    for column in LEFT_TO_RIGHT[:moves]:
        env.step(column)
    return env


def deck_for(board):
    cards = [hand.split()[row] for row in range(5) for column in board for hand in column]
    return deck_with(dict(enumerate(cards)))


def rewards(board, **options):
    return list(started(deck_for(board), 40, **options).rewards.values())


def view(env, seat):
    return israeli_poker_v0.decode(env.observe(f"player_{seat}")["observation"])


def legal(env):
    return env.observe(env.agent_selection)["action_mask"].nonzero()[0].tolist()


def test_default_options():
    assert started().game_spec.option_values() == {
        "wild_ranks": "2",
        "hidden_row": 5,
        "scoring": "points",
        "sweep_multiplier": 2,
        "hands": 1,
    }


def test_the_worked_example():
    env = started(deck_for(WORKED_EXAMPLE), 40)
    assert env.rewards == {"player_0": 1, "player_1": -1}
    for side in range(2):
        assert columns_of(view(env, 0), side) == [column[side].split() for column in WORKED_EXAMPLE]


@pytest.mark.parametrize("dealer", [0, 1])
def test_ruling_the_deal_alternates_non_dealer_first_column_zero_first(dealer):
    blocks = view(started(dealer=dealer), 1 - dealer)
    assert columns_of(blocks, 0) == [[card] for card in PACK[0:10:2]]
    assert columns_of(blocks, 1) == [[card] for card in PACK[1:10:2]]


@pytest.mark.parametrize("dealer", [0, 1])
def test_the_non_dealer_starts_and_turns_alternate(dealer):
    movers = [started(moves=moves, dealer=dealer).agent_selection for moves in range(12)]
    assert movers == [f"player_{1 - dealer}", f"player_{dealer}"] * 6


def test_an_action_puts_the_top_card_in_that_column_of_your_own():
    env = started()
    env.step(3)
    assert columns_of(view(env, 0), 0)[3] == [PACK[6], PACK[10]]
    assert columns_of(view(env, 0), 1)[3] == [PACK[7]]


def test_a_row_must_be_finished_before_the_next():
    assert legal(started(moves=4)) == [2, 3, 4]
    assert legal(started(moves=10)) == [0, 1, 2, 3, 4]


def test_ruling_the_last_card_of_a_row_is_a_step_so_a_hand_is_forty():
    env = started(moves=39)
    assert (legal(env), any(env.terminations.values())) == ([4], False)
    env.step(4)
    assert all(env.terminations.values())


def test_ruling_you_see_a_card_before_placing_it_and_your_opponent_only_afterwards():
    env = started()
    assert [names([view(env, seat)["card"]]) for seat in (0, 1)] == [[PACK[10]], ["??"]]
    env.step(2)
    assert columns_of(view(env, 1), 1)[2][1] == PACK[10]


@pytest.mark.parametrize("row", [5, 4])
def test_ruling_you_know_your_face_down_cards_and_your_opponent_only_where_they_lie(row):
    env = started(moves=10 * (row - 2), hidden_row=row)
    env.step(3)
    own, opposite = columns_of(view(env, 0), 0), columns_of(view(env, 1), 1)
    assert [column[row - 1 :] for column in own] == [[], [], [], [PACK[10 * (row - 1)]], []]
    assert [column[row - 1 :] for column in opposite] == [[], [], [], ["??"], []]


@pytest.mark.parametrize(
    ("hidden_row", "column"),
    [(5, [0, 10, 20, 30, None]), (4, [0, 10, 20, None, 40]), (0, [0, 10, 20, 30, 40])],
)
def test_the_hidden_row_stays_face_down_until_the_showdown(hidden_row, column):
    env = started(moves=39, hidden_row=hidden_row)
    assert columns_of(view(env, 1), 1)[0] == ["??" if at is None else PACK[at] for at in column]
    env.step(4)
    assert columns_of(view(env, 1), 1)[0] == PACK[0:50:10]


def test_two_cards_stay_unseen():
    history = started(moves=40).history("player_0")
    assert {entry[2] for entry in history if entry[0] == "card"} == set(PACK[:50])


def test_the_reward_is_columns_won_minus_columns_lost():
    assert rewards([SWEEP[0][::-1], *SWEEP[1:]]) == [3, -3]


def test_winning_all_five_columns_doubles_the_reward():
    assert rewards(SWEEP) == [10, -10]
    assert rewards(SWEEP, dealer=0) == [-10, 10]


def test_ruling_a_tied_column_scores_for_nobody_and_spoils_a_sweep():
    assert rewards(FOUR_AND_A_TIE) == [4, -4]


def test_wild_ranks_decide_columns():
    assert rewards(WORKED_EXAMPLE, wild_ranks="23") == [-1, 1]  # the flush now meets a higher one


def test_ruling_a_wild_may_stand_for_a_card_lying_elsewhere():
    kings_with_a_wild = ("Ks Kh 2c 4d 5h", "Qc Qd Qh 4h 5s")
    board = [
        kings_with_a_wild,
        ("Kc Kd 3c 3d 3h", "6c 7d 8h Ts Jc"),
        ("Ac Ad Ah As 2d", "6d 7h 8s Tc Jd"),
        ("9c 9d 9h 9s 2h", "6h 7s 8c Td Jh"),
        ("4c 4s 5c 5d 2s", "6s 7c 8d Th Js"),
    ]
    assert rewards(board) == [10, -10]
    assert rewards(board, wild_ranks="") == [3, -3]


def test_majority_scoring_pays_one_or_nothing():
    assert rewards(FOUR_AND_A_TIE, scoring="majority") == [1, -1]
    assert rewards(TWO_EACH_AND_A_TIE, scoring="majority") == [0, 0]


@pytest.mark.parametrize(("scoring", "reward"), [("points", 15), ("majority", 3)])
def test_the_sweep_multiplier_applies_under_either_scoring(scoring, reward):
    assert rewards(SWEEP, scoring=scoring, sweep_multiplier=3) == [reward, -reward]
