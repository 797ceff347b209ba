"""Shuffles, dealers and seeds."""

import numpy as np
import pytest
from env_kit.cards import deck_of

from pokerzoo.envs import cow_poke_v0


def decks(batch):
    return (batch.state()[:, -52:] * 64).astype(int) - 1


def test_every_card_is_equally_likely_in_every_place():
    batch = cow_poke_v0.batch_env(5200, seed=0, features=False)
    batch.reset()
    counts = np.array([np.bincount(place, minlength=52) for place in decks(batch).T])
    chi_square, freedom = ((counts - 100) ** 2 / 100).sum(), 51 * 52
    assert abs(chi_square - freedom) < 4 * (2 * freedom) ** 0.5


def test_nearby_seeds_tables_and_episodes_share_no_deck(module):
    dealt = []
    for seed in range(5):
        batch = module.batch_env(20, seed)
        for _ in range(5):
            batch.reset()
            dealt += decks(batch).tolist()
    assert len(np.unique(dealt, axis=0)) == 500


def test_without_a_seed_games_differ(module):
    envs = [module.env() for _ in range(2)]
    for env in envs:
        env.reset()
    assert deck_of(envs[0].state()) != deck_of(envs[1].state())


def test_numpys_global_generator_is_left_alone(module):
    before = np.random.get_state()
    module.env().reset(seed=1)
    module.batch_env(2).reset()
    np.testing.assert_equal(np.random.get_state(), before)


@pytest.mark.parametrize("players", [2, 6])
def test_ruling_the_last_seat_deals_a_one_hand_episode(players):
    step = cow_poke_v0.batch_env(50, seed=0, num_players=players).reset()
    assert set(step.player) == {players - 1}


def test_ruling_each_seat_is_equally_likely_to_deal_first_in_a_match():
    step = cow_poke_v0.batch_env(3000, seed=0, num_players=6, hands=2, features=False).reset()
    assert np.abs(np.bincount(step.player, minlength=6) - 500).max() < 80
