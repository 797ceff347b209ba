"""The layout and the raw part. The reference games check the cards and the chips."""

import numpy as np
import pytest
from env_kit.cards import deck_of, names
from env_kit.cow_poke_table import CowPokeTable
from env_kit.fingerprint import fingerprints
from env_kit.random_play import random_steps
from reference_games.cow_poke import CALL, FOLD, POT, RAISE
from reference_games.ranking import PACK

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.cow_poke.rules.sowing import cards_on

# Trained networks and published results rest on these. A change calls for a new version of the
# game, not for new hashes.
PINNED = {
    "cow_poke": {
        "play": "1ef6aba92d833c2f",
        "raw": "e4c48caf292394bf",
        "features": "182ded17de25c51f",
    },
    "israeli_poker": {
        "play": "429f01c0ef0f54ff",
        "raw": "1c961c456427fab7",
        "features": "eecc036a86179803",
    },
}


def values(blocks, expected):
    return {name: blocks[name].tolist() for name in expected}


@pytest.mark.parametrize("game", PINNED)
def test_version_zero_is_pinned(game):
    assert fingerprints(game, tables=16, steps=150) == PINNED[game]


def test_the_space_does_not_depend_on_the_number_of_players():
    first, *others = (cow_poke_v0.GAME.spec(num_players=n).observation_space for n in range(2, 7))
    assert all(space == first for space in others)


def test_features_are_a_pure_function_of_the_raw_part(variant):
    module, options = variant
    full, raw = (module.batch_env(8, 0, features=on, **options) for on in (True, False))
    fulls, raws = (
        np.concatenate([step.observation for step in random_steps(batch, 100)])
        for batch in (full, raw)
    )
    assert np.array_equal(fulls[:, : module.GAME.layout.raw_size], raws)
    order = np.random.default_rng(0).permutation(len(raws))  # nothing may pass from row to row
    assert np.array_equal(raw.game_spec.with_features(raws[order]), fulls[order])


def test_raw_blocks_decode_to_whole_numbers_and_cover_the_observation(variant):
    module, options = variant
    *_, step = random_steps(module.batch_env(8, 0, features=False, **options), 30)
    blocks = module.decode(step.observation)
    numbers = np.column_stack([block.reshape(8, -1) for block in blocks.values()])
    assert numbers.shape == step.observation.shape
    assert np.array_equal(numbers, numbers.round())


def test_decode_refuses_another_width(module):
    with pytest.raises(ValueError, match=r"an observation has \d+ numbers"):
        module.decode(np.zeros(7))


@pytest.mark.parametrize(
    "spoil",
    [np.zeros_like, np.ones_like, np.negative, lambda row: row / 2, lambda row: row * np.nan],
)
def test_an_observation_that_no_game_gives_is_refused(module, spoil):
    batch = module.batch_env(3, 0, features=False)
    observations = batch.reset().observation
    observations[2] = spoil(observations[2])
    with pytest.raises(ValueError, match="observation 2 is not one"):
        batch.game_spec.with_features(observations)


def test_the_state_is_seat_zeros_view_with_no_card_hidden_and_then_the_deck():
    table = CowPokeTable(num_players=3).play(RAISE, CALL, FOLD)
    blocks, view = cow_poke_v0.decode(table.env.state()[:-52]), table.view(0)
    assert names(blocks.pop("hole_cards")[1]) == [PACK[1], PACK[4]]
    assert values(blocks, blocks) == values(view, blocks)
    assert deck_of(table.env.state()) == PACK


def test_cow_poke_is_seen_from_the_observers_seat():
    table = CowPokeTable(num_players=3, dealer=2, limit="pot", stack=[50, 60, 70], ante=3, hands=4)
    table.play(RAISE, CALL, CALL, 0, 9, 7, CALL, POT)
    expected = {
        "stacks": [55, 65, 30, 0, 0, 0],
        "committed": [5, 5, 20, 0, 0, 0],
        "acted": [0, 1, 1, 0, 0, 0],
        "to_move": 1,
        "dealer": 1,
        "opener": 1,
        "sowing": 0,
        "round": 1,
        "current_bet": 15,
        "full_raise": 15,
        "full_bets": 1,
        "quiet_sows": 0,
        "hands_left": 3,
        "num_players": 3,
        "limit": 1,
        "ante": 3,
        "bet": 2,
        "max_bets": 4,
        "max_quiet_sows": 20,
        "sow_from_top": 1,
        "sowers": [2, 1, 3, 0, 0, 0, 0, 0],
        "sown_piles": [8, 10, 1, 0, 0, 0, 0, 0],
        "last_raisers": [2, 3] + [0] * 11,
        "wagers": [[2, 2, 2, 0, 0, 0], [0, 0, 15, 0, 0, 0]] + [[0] * 6] * 11,
    }
    assert values(table.view(1), expected) == expected


def test_cow_poke_keeps_the_latest_eight_sowings():
    table = CowPokeTable().check_round().stall(11)
    sown = [entry[2] + 1 for entry in table.env.history("player_0")[-8:]]
    assert (table.view()["sown_piles"].tolist(), table.view()["quiet_sows"]) == (sown[::-1], 11)


def test_nothing_of_the_last_hand_lingers_in_the_next(variant):
    module, options = variant
    options = options | {"hands": 1}
    played, fresh = module.batch_env(8, 0, **options), module.batch_env(8, 0, **options)
    for _ in random_steps(played, 120):
        pass
    steps = [batch.reset(seeds=range(8)) for batch in (played, fresh)]
    for _ in range(40):
        assert np.array_equal(steps[0].observation, steps[1].observation)
        steps = [batch.step(steps[0].action_mask.argmax(axis=1)) for batch in (played, fresh)]


def test_israeli_poker_is_seen_from_the_observers_seat():
    position = israeli_poker_v0.position(
        0, dealer=1, wild_ranks="2J", hidden_row=4, scoring="majority", sweep_multiplier=3, hands=2
    )
    for column in (4, 2, 0):
        position.step(column)
    expected = {
        "placements": [[1, 2, 3, 4, 5, 3] + [0] * 19, [1, 2, 3, 4, 5, 5, 1] + [0] * 18],
        "my_turn": 1,
        "dealing": 1,
        "hands_left": 1,
        "wild_ranks": [rank in "2J" for rank in "23456789TJQKA"],
        "hidden_row": 4,
        "majority": 1,
        "sweep_multiplier": 3,
    }
    assert values(israeli_poker_v0.decode(position.observe(1)["observation"]), expected) == expected


@pytest.mark.parametrize(
    "sizes", [(30,), (0, 9, 21), (8, 8, 8, 6), (1, 17, 0, 2), (0,) * 9 + (24,)]
)
def test_tall_piles_are_observed_and_recalled_whole_and_spill_into_no_other_block(sizes):
    position = cow_poke_v0.position(seed=0)
    position.step(CALL)
    position.step(CALL)
    usual, table = position.observe(0)["observation"], position.table
    cards = table.piles[:, :3].flatten()[: sum(sizes)]
    piles = np.split(cards, np.cumsum(sizes)[:-1])
    table.piles[:], table.pile_sizes = 51, sum(map(cards_on, range(10), sizes))
    for number, pile in enumerate(piles):
        table.piles[number, : len(pile)] = pile

    observation, offsets = position.observe(0)["observation"], cow_poke_v0.GAME.layout.offsets
    blocks, later = (
        cow_poke_v0.decode(observation),
        slice(offsets["stacks"].start, offsets["wagers"].stop),
    )
    assert blocks["pile_cards"].tolist() == [*(cards + 1), *[0] * (30 - len(cards))]
    assert np.array_equal(observation[later], usual[later])
    scratch = np.zeros(1, cow_poke_v0.GAME.scratch_dtype)
    cow_poke_v0.GAME.loops.add_features(observation[None], scratch)
    assert all(np.array_equal(scratch["piles"][0, n, : len(p)], p) for n, p in enumerate(piles))
