"""The rulings on betting and pots. The last seat deals, and so opens the first round."""

import pytest
from env_kit.cow_poke_table import CowPokeTable, showdown
from reference_games.cow_poke import ALL_IN, CALL, FOLD, HALF_POT, POT, RAISE

ACES, KINGS, QUEENS = "Ac Ad 3c 5d 7h 9s", "Kc Kd 3d 5h 7s 9c", "Qc Qd 3h 5s 7c 9d"
OTHER_ACES = "Ah As 3s 5c 7d 9h"


def current_bet(table):
    return table.view()["current_bet"]


def test_a_round_goes_clockwise_until_everyone_has_acted_and_matched_the_bet():
    table = CowPokeTable(num_players=3)
    assert table.movers(CALL, CALL, RAISE, CALL, CALL) == [2, 0, 1, 2, 0]
    assert table.sowing


def test_a_round_passes_over_folded_and_all_in_players():
    table = CowPokeTable(num_players=4, stack=[50, 3, 50, 50])
    assert table.movers(RAISE, FOLD, CALL, RAISE, RAISE, CALL) == [3, 0, 1, 2, 3, 2]
    assert table.sowing


def test_a_player_who_owes_nothing_does_not_act_when_no_rival_has_chips():
    table = CowPokeTable(stack=[1, 50])
    assert table.sowing
    assert table.capture().sowing


def test_a_player_who_owes_acts_though_no_rival_has_chips_but_cannot_raise():
    assert CowPokeTable(stack=[50, 3]).play(RAISE).legal == [FOLD, CALL]


def test_a_player_who_cannot_cover_the_ante_or_a_call_is_all_in_for_less():
    table = CowPokeTable(num_players=4, ante=5, bet=4, stack=[3, 7, 50, 50]).play(RAISE, CALL, CALL)
    assert table.chips("committed") == [3, 7, 9, 9]
    assert table.chips("live") == [1, 1, 1, 1]


def test_antes_are_no_bet_so_there_is_nothing_to_fold_to():
    table = CowPokeTable(ante=5)
    assert table.legal == [CALL, RAISE]
    assert table.play(RAISE).legal == [FOLD, CALL, RAISE]


def test_under_a_fixed_limit_every_raise_is_the_bet():
    table = CowPokeTable(bet=3, ante=20)
    assert [current_bet(table.play(RAISE)) for _ in range(3)] == [3, 6, 9]
    assert table.legal == [FOLD, CALL, RAISE]


def test_the_cap_holds_heads_up_and_starts_anew_each_round():
    table = CowPokeTable(max_bets=2).play(RAISE, RAISE)
    assert table.legal == [FOLD, CALL]
    assert table.play(CALL).capture().play(RAISE).legal == [FOLD, CALL, RAISE]


@pytest.mark.parametrize("limit", ["pot", "no_limit"])
def test_only_a_fixed_limit_has_a_cap(limit):
    assert RAISE in CowPokeTable(limit=limit, max_bets=1).play(RAISE, RAISE).legal


def test_a_short_all_in_never_counts_towards_the_cap():
    table = CowPokeTable(num_players=3, bet=4, max_bets=1, stack=[50, 50, 4]).play(RAISE)
    assert current_bet(table) == 3
    assert current_bet(table.play(RAISE)) == 7
    assert table.legal == [FOLD, CALL]


def test_a_full_raise_is_the_largest_increase_of_the_round_and_then_the_bet_again():
    table = CowPokeTable(limit="no_limit", ante=5).play(POT)
    assert [current_bet(table), current_bet(table.play(RAISE))] == [10, 20]
    assert current_bet(table.play(CALL).capture().play(RAISE)) == 2


def test_a_short_all_in_does_not_lower_the_full_raise():
    table = CowPokeTable(num_players=4, limit="no_limit", bet=10, stack=[14, 99, 99, 99])
    assert [current_bet(table.play(RAISE)) for _ in range(3)] == [10, 13, 23]


def test_a_full_raise_may_exceed_a_pot_limit():
    table = CowPokeTable(limit="pot", bet=10)
    assert table.legal == [CALL, RAISE]
    assert current_bet(table.play(RAISE)) == 10


@pytest.mark.parametrize(("action", "raised_to"), [(HALF_POT, 2 + 6), (POT, 2 + 13), (ALL_IN, 197)])
def test_raises_are_sized_by_the_pot_after_calling_and_rounded_down(action, raised_to):
    table = CowPokeTable(num_players=3, limit="no_limit", ante=3).play(RAISE, action)
    assert current_bet(table) == raised_to


def test_the_pot_after_calling_includes_side_pots():
    table = CowPokeTable(num_players=3, limit="pot", ante=5, stack=[2, 99, 99])
    assert current_bet(table.play(POT)) == 12


def test_raising_needs_more_chips_than_the_call():
    assert CowPokeTable(stack=[3, 50]).play(RAISE).legal == [FOLD, CALL]
    assert CowPokeTable(stack=[4, 50]).play(RAISE).legal == [FOLD, CALL, RAISE]


def test_raising_needs_a_rival_who_could_put_in_more_than_the_bet():
    def legal(third_stack):
        return CowPokeTable(num_players=3, stack=[50, third_stack, 3]).play(RAISE).legal

    assert (legal(3), legal(4)) == ([FOLD, CALL], [FOLD, CALL, RAISE])


@pytest.mark.parametrize("limit", ["fixed", "pot", "no_limit"])
def test_a_short_all_in_does_not_reopen_the_betting(limit):
    table = CowPokeTable(num_players=3, limit=limit, bet=10, stack=[20, 99, 99]).play(RAISE, RAISE)
    assert RAISE in table.legal  # this player has yet to act
    assert table.play(CALL).legal == [FOLD, CALL]


def test_checking_is_acting():
    table = CowPokeTable(num_players=3, bet=10, stack=[5, 99, 99]).play(CALL, RAISE, CALL)
    assert (table.player, table.legal) == (2, [FOLD, CALL])


@pytest.mark.parametrize(("second_stack", "reopened"), [(20, False), (21, True)])
def test_short_all_ins_reopen_the_betting_when_together_they_reach_a_full_raise(
    second_stack, reopened
):
    table = CowPokeTable(num_players=4, bet=10, stack=[16, second_stack, 99, 99])
    table.play(RAISE, RAISE, RAISE, CALL)
    assert (table.player, RAISE in table.legal) == (3, reopened)


@pytest.mark.parametrize(
    ("ante", "behind", "raises"),
    [
        (1, 50, [RAISE, ALL_IN]),  # the pot is no more than the bet
        (2, 50, [RAISE, POT, ALL_IN]),  # half of it is no more
        (3, 50, [RAISE, HALF_POT, POT, ALL_IN]),
        (3, 6, [RAISE, HALF_POT, ALL_IN]),  # a pot raise would leave no chips
        (3, 3, [RAISE, ALL_IN]),  # nor would half of it
        (3, 2, [RAISE]),  # a full raise is all-in
    ],
)
def test_no_two_legal_raises_mean_the_same(ante, behind, raises):
    assert CowPokeTable(limit="no_limit", ante=ante, stack=ante + behind).legal == [CALL, *raises]


def test_under_a_pot_limit_all_in_is_at_most_the_pot():
    assert CowPokeTable(limit="pot", ante=3, stack=9).legal == [CALL, RAISE, HALF_POT, ALL_IN]
    assert CowPokeTable(limit="pot", ante=3, stack=10).legal == [CALL, RAISE, HALF_POT, POT]


def test_an_uncalled_bet_goes_back():
    table = showdown([ACES, KINGS], [ALL_IN, CALL], limit="no_limit", stack=[10, 90])
    assert (table.rewards, table.chips("stacks")) == ([10, -10], [20, 80])


def test_there_is_one_pot_for_each_total_put_in():
    table = showdown([ACES, KINGS, QUEENS], [ALL_IN], limit="no_limit", stack=[10, 25, 40])
    assert table.rewards == [30 - 10, 30 - 25, -25]


def test_folded_chips_stay_in_the_pots_that_they_reach():
    opening = [RAISE, CALL, CALL, RAISE, CALL, FOLD]
    table = showdown([ACES, "", KINGS, QUEENS], opening, bet=10, stack=[5, 99, 99, 99])
    assert table.rewards == [20 - 5, -11, 6 + 16 + 16 - 21, -21]


def test_a_tie_splits_the_pot():
    assert showdown([ACES, KINGS, OTHER_ACES], [], ante=4).rewards == [2, -4, 2]


@pytest.mark.parametrize(("dealer", "rewards"), [(0, [0, -1, 1]), (1, [0, -1, 1]), (2, [1, -1, 0])])
def test_the_odd_chip_goes_to_the_first_winner_left_of_the_dealer(dealer, rewards):
    assert showdown([ACES, KINGS, OTHER_ACES], [], dealer=dealer).rewards == rewards


def test_odd_chips_go_one_each():
    straights = ["Ac Kd Qh Js Tc 2c", "Ad Kh Qs Jc Td 2d", "Ah Ks Qc Jd Th 2h"]
    losers = ["3c 3d 5h 6s 8c 9c", "4c 4d 5s 6h 8d 9d"]
    assert showdown(straights + losers, [], dealer=0).rewards == [0, 1, 1, -1, -1]


def test_without_antes_or_bets_nothing_is_won():
    assert showdown([ACES, KINGS], [], ante=0).rewards == [0, 0]
