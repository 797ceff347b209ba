"""Features mean what their blocks say."""

import math
from itertools import combinations

import numpy as np
from env_kit.cards import deck_with, names, piles_of
from env_kit.random_play import random_steps
from pytest import approx  # noqa: PT013
from reference_games.cow_poke import CALL, RAISE, sown
from reference_games.ranking import CATEGORIES, PACK, best_hand

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.cow_poke.rules.sowing import cards_on, filled_piles

MINE, WITH_CARD, THEIRS = range(3)


def view(module, cards_by_place, moves=(), **options):
    """What the player to move sees after the moves."""
    position = module.position(0, deck=deck_with(cards_by_place), **options)
    for move in moves:
        position.step(move)
    return module.decode(position.observe(position.player)["observation"])


def strength(category, first, second):
    """Ranks count from 1 for a deuce to 13 for an ace."""
    return CATEGORIES.index(category) + (14 * first + second) / 196


def cow_poke_scene(*moves):
    """Seat 0 holds `Ah Kh`, and sowing pile 7 after 0 and 9 captures `Ad` and `Qh`."""
    return view(cow_poke_v0, {0: "Ah", 2: "Kh", 43: "Ad", 21: "Qh"}, [CALL, CALL, 0, 9, *moves])


def test_cow_poke_pile_features_agree_with_sowing_in_the_reference():
    finished_hands = 0
    for sow_from in ("top", "bottom"):
        batch = cow_poke_v0.batch_env(3, seed=0, sow_from=sow_from)
        for step in random_steps(batch, 60):
            for blocks in map(cow_poke_v0.decode, step.observation):
                piles = piles_of(blocks) if blocks["sowing"] else []
                mine = names([*blocks["hole_cards"][0], *blocks["up_cards"][0]])
                for pile in (pile for pile, cards in enumerate(piles) if cards):
                    after, taken = sown(piles, pile, sow_from)
                    offers = sum(bool(after[i] and sown(after, i)[1]) for i in range(10))
                    matches = sum(card[0] == piles[pile][0][0] for card in mine)
                    assert blocks["size"][pile] == len(piles[pile]) / 8
                    assert blocks["useful_bottom"][pile] == matches / 2
                    assert blocks["captures"][pile] == bool(taken) == (blocks["makes"][pile] > 0)
                    assert blocks["leaves"][pile] == offers / 4
                    assert blocks["leaves_nothing"][pile] == (offers == 0)
                    if len(mine + taken) == 6:
                        assert int(4 * blocks["makes"][pile]) == best_hand(mine + taken)[0]
                        assert blocks["promises"][pile] == blocks["makes"][pile]
                        finished_hands += 1
    assert finished_hands > 20


def test_filled_piles_finds_every_pattern_of_piles():
    for pattern in range(2**10):
        for size in (1, 2, 16, 30):
            sizes = sum(cards_on(pile, size) for pile in range(10) if pattern >> pile & 1)
            assert filled_piles(sizes) == pattern


def test_cow_poke_strength_and_promise_of_a_capture():
    blocks = cow_poke_scene()
    aces, ace_queen = strength("pair", 13, 12), strength("high card", 13, 11)
    assert blocks["captures"].nonzero()[0].tolist() == [7]
    assert 4 * blocks["makes"][7] == approx(aces)
    assert 4 * blocks["promises"][7] == approx(aces + 0.7 + 0.3)  # three suited, three connected
    assert 4 * blocks["shows"][7] == 4 * blocks["denies"][7] == approx(ace_queen + 0.05)


def test_cow_poke_hand_features():
    blocks = cow_poke_scene(7)
    assert blocks["category"].tolist() == [[1, 0, 0, 0, 0, 0], [0] * 6, [0] * 6]
    assert 13 * blocks["first_rank"] == approx([13, 13, 0])
    assert 13 * blocks["second_rank"] == approx([12, 11, 0])
    assert (4 * blocks["suited"]).tolist() == [3, 1, 0]
    assert (4 * blocks["connected"]).tolist() == [3, 2, 0]
    assert blocks["captures_made"].tolist() == [0.5, 0, 0]
    in_piles = names(blocks["pile_cards"])
    outs = [
        sum(bool(set(card) & set(want)) for card in in_piles) for want in ("KQ", "A", "h", "JT")
    ]
    assert (8 * blocks["outs"][0]).tolist() == outs


def test_cow_poke_ahead_estimates_the_share_of_the_rivals_holdings_that_are_beaten():
    errors = []
    for step in random_steps(cow_poke_v0.batch_env(8, seed=0, max_quiet_sows=0), 100):
        blocks = cow_poke_v0.decode(step.observation)
        for table in np.flatnonzero((blocks["round"] == 4) & ~blocks["acted"].any(axis=1)):
            mine, theirs = (names(cards) for cards in blocks["up_cards"][table, :2])
            mine += names(blocks["hole_cards"][table, 0])
            unseen = set(PACK) - {*mine, *theirs, *names(blocks["pile_cards"][table])}
            rivals = [best_hand([*theirs, *hole]) for hole in combinations(unseen, 2)]
            exact = sum(map(best_hand(mine).__gt__, rivals)) / len(rivals)
            errors.append(abs(blocks["ahead"][table] - exact))
    assert len(errors) >= 15
    assert np.mean(errors) < 0.03


def test_cow_poke_betting_features():
    blocks = cow_poke_scene(7, RAISE, RAISE)
    pot, call, stakes = 8, 2, 195
    assert 4 * blocks["chips"] == approx([math.log(1 + n / 2) for n in (pot, call, stakes)])
    assert blocks["pot_odds"] == approx(call / (pot + call))
    assert blocks["raises"] == 2 / 4
    assert blocks["aggression"].tolist() == [[0, 0, 0], [1, 0, 0]]
    assert blocks["limit_type"].tolist() == [1, 0, 0]


def test_cow_poke_turn_features():
    def after(*moves):
        return view(
            cow_poke_v0, {}, [CALL, RAISE, 10, CALL, *moves], num_players=3, max_quiet_sows=2
        )

    assert view(cow_poke_v0, {})["phase"].tolist() == [1, 0, 0, 0]
    assert after()["phase"].tolist() == [0, 1, 0, 0]
    assert after(0, 1)["phase"].tolist() == [0, 1, 1, 0]
    assert after()["clock"] == approx([2 / 20, 0, 1])
    assert after(0)["clock"] == approx([1 / 20, 1, 0])
    assert 5 * after()["crowd"] == approx([2, 1, 1])
    assert view(cow_poke_v0, {}, [CALL], num_players=3)["position"] == approx([1 / 2, 1 / 5])


def test_israeli_poker_column_features():
    cards = "Kh Ac 2c 9d 5h 5s 7d 3c Qs Jc Kd".split()  # noqa: SIM905
    blocks = view(israeli_poker_v0, dict(enumerate(cards)))
    per_out = 4 / 41
    assert blocks["pair"].tolist() == [[0] * 5, [1, 1, 0, 0, 0], [0] * 5]
    assert (4 * blocks["missing"][:, 0]).tolist() == [4, 3, 4]
    assert (2 * blocks["wilds"][MINE]).tolist() == [0, 1, 0, 0, 0]
    assert 13 * blocks["first_rank"][:, 2] == approx([4, 12, 4])
    assert blocks["pair_outs"][:, 0] == approx(np.array([2, 0, 3]) * per_out)
    assert blocks["set_outs"][:, 0] == approx(np.array([0, 2, 0]) * per_out)
    assert blocks["high_outs"][:, 3] == approx(np.array([3, 5, 0]) * per_out)
    assert blocks["flush_outs"][WITH_CARD] == approx(np.array([0, 9, 0, 9, 0]) * per_out)
    assert blocks["straight_outs"][WITH_CARD, 2:] == approx(np.array([0, 0, 13]) * per_out)
    assert blocks["lead"].tolist() == [[-1, 1, 0, 1, 1], [1] * 5]  # a lone wild is an ace
    assert blocks["rank_lead"][:, 0].tolist() == [-1, -1]
    assert blocks["threats"] == approx(np.array([3, 0, 0, 0, 0]) * per_out)
    assert (blocks["unseen_wilds"], blocks["card_is_wild"]) == (approx(3 * per_out), 0)


def test_israeli_poker_open_columns_are_the_mask_and_finished_columns_have_their_category():
    flags = {"pair": 1, "two_pair": 2, "trips": 3, "straight": 4, "full_house": 6}
    for move, step in enumerate(random_steps(israeli_poker_v0.batch_env(20, seed=0), 39)):
        blocks = israeli_poker_v0.decode(step.observation)
        assert np.array_equal(blocks["open"], step.action_mask)
        assert 5 * blocks["choices"] == approx(step.action_mask.sum(axis=1))
        assert (blocks["row"] == np.eye(4)[move // 10]).all()
        assert (blocks["moves_second"] == move % 2).all()
    for table, column in np.argwhere(step.action_mask == 0):
        category = best_hand(names(blocks["board"][table, 0, column::5]), "2")[0]
        for name, least in flags.items():
            assert blocks[name][table, MINE, column] == (category >= least)


def test_israeli_poker_face_down_tells_how_wide_the_choice_was():
    three_rows = [column for _ in range(3) for column in range(5) for _ in range(2)]
    blocks = view(israeli_poker_v0, {}, [*three_rows, 3, 0, 1])
    assert 5 * blocks["face_down"] == approx([0, 4, 0, 5, 0])
    assert (4 * blocks["missing"][THEIRS]).tolist() == [1] * 5
