"""Copies carry the game with them, and no view shows a hidden card."""

import copy
import pickle

import numpy as np
import pytest
from env_kit.cards import deck_of
from env_kit.random_play import random_actions, random_steps, random_turns

COPIERS = pytest.mark.parametrize(
    "duplicate",
    [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))],
    ids=["deep", "pickle"],
)


def rest_of(env):
    """Play out this episode and start the next."""
    views = [env.last() for _ in random_turns(env, seed=1)], env.history("player_0")
    env.reset()
    return views, env.state()


@COPIERS
def test_an_aec_copy_made_mid_hand_continues_identically_and_independently(variant, duplicate):
    module, options = variant
    env = module.env(**options)
    env.reset(seed=0)
    for _ in zip(range(8), random_turns(env), strict=False):
        pass
    twin, before = duplicate(env), (env.state(), env.history("player_0"))
    twins_game = rest_of(twin)
    np.testing.assert_equal((env.state(), env.history("player_0")), before)
    np.testing.assert_equal(rest_of(env), twins_game)
    assert len(twins_game[0][0]) > 1


@COPIERS
def test_a_parallel_copy_made_mid_hand_continues_identically(module, duplicate):
    env = module.parallel_env()
    observations, _ = env.reset(seed=0)
    for _ in range(6):
        actions = {agent: view["action_mask"].argmax() for agent, view in observations.items()}
        twins_result, result = duplicate(env).step(actions), env.step(actions)
        np.testing.assert_equal(twins_result, result)
        observations = result[0]


@COPIERS
def test_a_batch_copy_made_mid_hand_continues_identically_and_independently(module, duplicate):
    batch, random = module.batch_env(300, seed=0, num_threads=2), np.random.default_rng(0)
    *_, step = random_steps(batch, 35)
    twin = duplicate(batch)
    for _ in range(10):
        actions = random_actions(step.action_mask, random)
        twins_step, step = twin.step(actions), batch.step(actions)
        assert all(map(np.array_equal, twins_step, step))


def test_a_copy_of_a_position_continues_identically_and_independently(variant):
    module, options = variant
    position, random = module.position(0, **options), np.random.default_rng(0)
    while not position.done:
        twin, before = position.copy(), position.history(0)
        action = random_actions(position.observe(position.player)["action_mask"], random)
        rewards = twin.step(action)
        assert position.history(0) == before
        assert position.step(action) == rewards
        assert position.history(0) == twin.history(0)
        assert np.array_equal(position.state(), twin.state())


@pytest.mark.parametrize("seed", range(2))
def test_a_redeal_changes_nothing_that_the_seat_can_see_in_any_phase(variant, seed):
    module, options = variant
    env = module.env(**options)
    env.reset(seed=seed)
    for move, _ in enumerate(random_turns(env, seed)):
        position = env.position
        for seat in {position.player, move % env.max_num_agents}:
            guess = position.redeal(seat, seed=move)
            for name, array in position.observe(seat).items():
                assert np.array_equal(guess.observe(seat)[name], array)
            assert guess.history(seat) == position.history(seat)
            assert (guess.player, guess.done) == (position.player, position.done)


def test_a_redeal_moves_exactly_the_cards_that_the_history_does_not_show(module):
    env = module.env()
    env.reset(seed=0)
    for move, _ in enumerate(random_turns(env)):
        if move % 5 == 0:
            deck = deck_of(env.state())
            guesses = [deck_of(env.position.redeal(1, seed).state()) for seed in range(12)]
            fixed = {at for at in range(52) if all(guess[at] == deck[at] for guess in guesses)}
            assert fixed == {entry[1] for entry in env.history("player_1") if entry[0] == "card"}
            assert all(sorted(guess) == sorted(deck) for guess in guesses)


def test_a_game_replayed_with_other_hidden_cards_looks_the_same_to_the_seat(variant):
    """Unlike a redeal this starts from scratch, so it finds leaks that are stored in the table."""
    module, options = variant
    options = options | {"hands": 1}
    env, twin = module.env(**options), module.env(**options)
    env.reset(seed=0)
    for move, _ in enumerate(random_turns(env)):
        seat = move % env.max_num_agents
        agent = env.possible_agents[seat]
        twin.reset(seed=0, options={"deck": deck_of(env.position.redeal(seat, move).state())})
        for entry in env.history(agent):
            if entry[0] == "move":
                twin.step(entry[2])
        np.testing.assert_equal(twin.observe(agent), env.observe(agent))
        assert twin.history(agent) == env.history(agent)
        assert (twin.infos, twin.rewards) == (env.infos, env.rewards)


def test_a_redeal_does_not_know_the_decks_to_come(module):
    position = module.position(0)
    guess = position.redeal(0, seed=0)
    position.restart()
    guess.restart()
    assert deck_of(guess.state()) != deck_of(position.state())


def test_a_redeal_depends_only_on_what_the_seat_knows_and_its_seed(module):
    position = module.position(0)
    lookalike = position.redeal(1, seed=1)
    assert np.array_equal(position.redeal(1, seed=2).state(), lookalike.redeal(1, seed=2).state())


@COPIERS
def test_clones_of_an_unseeded_environment_share_only_the_episode_in_progress(variant, duplicate):
    module, options = variant
    env = module.env(**options)
    env.reset()
    episodes, next_states = zip(*map(rest_of, [duplicate(env), duplicate(env), env]), strict=True)
    np.testing.assert_equal(episodes[:2], episodes[1:])
    assert len({state.tobytes() for state in next_states}) == 3


@COPIERS
def test_clones_of_an_unseeded_batch_share_only_the_episodes_in_progress(variant, duplicate):
    module, options = variant
    batch, random = module.batch_env(1, **options), np.random.default_rng(0)
    step, twins = batch.reset(), [duplicate(batch), duplicate(batch)]
    while not step.done[0]:
        assert all(np.array_equal(twin.state(), batch.state()) for twin in twins)
        actions = random_actions(step.action_mask, random)
        step, *_ = [each.step(actions) for each in (batch, *twins)]
    assert len({each.state().tobytes() for each in (batch, *twins)}) == 3
    batch.reset(seeds=[1])
    twin = duplicate(batch)
    assert np.array_equal(twin.reset().observation, batch.reset().observation)
