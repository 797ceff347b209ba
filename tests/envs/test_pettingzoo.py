"""PettingZoo's own checks, and what libraries built on it rely on."""

import numpy as np
import pettingzoo
import pettingzoo.test as conformance
import pytest
from env_kit.random_play import random_actions, random_turns

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0

# PettingZoo advises against dict observations, which its own masked games are excused from.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation is not a NumPy array", "ignore:Observation space for each agent probably"
)
ignores_masks = pytest.mark.filterwarnings("ignore:.*Illegal actions become random legal ones")


def test_api(variant):
    module, options = variant
    conformance.api_test(module.env(**options), num_cycles=200)


def test_seed(variant):
    module, options = variant
    conformance.seed_test(lambda: module.env(**options), num_cycles=100)


@ignores_masks
def test_state(variant):
    module, options = variant
    options = options | {"on_illegal": "random"}
    conformance.state_test(module.env(**options), module.parallel_env(**options), num_cycles=50)


def test_parallel_api(variant):
    module, options = variant
    conformance.parallel_api_test(module.parallel_env(**options), num_cycles=200)


@ignores_masks
def test_parallel_seed(variant):
    module, options = variant
    conformance.parallel_seed_test(lambda: module.parallel_env(on_illegal="random", **options))


@pytest.mark.parametrize(
    ("api", "kind"), [("aec", pettingzoo.AECEnv), ("parallel", pettingzoo.ParallelEnv)]
)
def test_make(module, api, kind):
    env = pettingzoo.make(api, f"pokerzoo/{module.GAME.name}-v0", hands=3)
    assert isinstance(env, kind)
    assert env.unwrapped.game_spec == module.GAME.spec(hands=3)


def test_last_gives_each_seat_all_that_it_won_including_on_the_moves_of_others(variant):
    module, options = variant
    env, random = module.env(**options), np.random.default_rng(0)
    env.reset(seed=0)
    collected = dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        collected[agent] += reward
        assert not truncated
        env.step(None if terminated else random_actions(observation["action_mask"], random))
    paid = [entry[1] for entry in env.history("player_0") if entry[0] == "rewards"]
    assert list(collected.values()) == np.sum(paid, axis=0).tolist()
    assert np.any(paid)


def test_seats_end_together_and_infos_are_numeric_with_fixed_keys(variant):
    module, options = variant
    env = module.env(**options)
    env.reset(seed=0)
    for _ in random_turns(env):
        assert env.agents == env.possible_agents
        assert len(set(env.terminations.values())) == 1
        assert env.infos == {agent: {"illegal": 0} for agent in env.agents}


def test_a_seat_off_turn_has_a_valid_observation_and_an_empty_mask(variant):
    module, options = variant
    env = module.env(**options)
    env.reset(seed=0)
    for _ in random_turns(env):
        for agent in set(env.agents) - {env.agent_selection}:
            assert env.observation_space(agent).contains(env.observe(agent))
            assert not env.observe(agent)["action_mask"].any()


def test_unknown_reset_options_sampled_actions_and_numpy_integers_are_accepted(module):
    env = module.env(hands=np.int8(2))
    env.reset(seed=np.uint32(1), options={"whatever": 1, "dealer": np.int64(0)})
    for convert in (np.int8, np.uint64, np.array, lambda action: np.array([action])):
        agent = env.agent_selection
        action = env.action_space(agent).sample(env.observe(agent)["action_mask"])
        env.step(convert(action))
        assert ("move", int(agent[-1]), action) in env.history(agent)[-33:]


def test_on_illegal_random_plays_a_legal_move_flags_it_and_warns_once():
    env = israeli_poker_v0.env(on_illegal="random")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="illegal") as warnings:
        env.step(99), env.step(99), env.step(99)
    assert len(warnings) == 1
    env.step(env.observe("player_1")["action_mask"].argmax())
    assert env.infos == {"player_0": {"illegal": 1}, "player_1": {"illegal": 0}}


def test_the_parallel_game_is_the_aec_game_and_ignores_seats_off_turn(variant):
    module, options = variant
    aec, parallel = module.env(**options), module.parallel_env(**options)
    aec.reset(seed=3)
    observations, infos = parallel.reset(seed=3)
    random = np.random.default_rng(0)
    while parallel.agents:
        mover = aec.agent_selection
        np.testing.assert_equal(observations[mover], aec.observe(mover))
        for agent in parallel.agents:
            assert infos[agent] == {"illegal": 0, "to_move": agent == mover}
            assert agent == mover or observations[agent]["action_mask"].nonzero()[0].tolist() == [0]
        action = random_actions(observations[mover]["action_mask"], random)
        aec.step(action)
        actions = dict.fromkeys(parallel.agents, 99) | {mover: action}
        observations, rewards, terminations, _, infos = parallel.step(actions)
        assert (rewards, terminations) == (aec.rewards, aec.terminations)
    assert parallel.history("player_1") == aec.history("player_1")


def test_history_lists_all_that_a_seat_has_seen():
    env = cow_poke_v0.env(hands=2)
    env.reset(seed=0, options={"deck": range(52), "dealer": 1})
    env.step(12)
    env.step(10)
    history = env.history("player_0")
    assert history[:7] == (
        ("deal", 1),
        ("card", 0, "2c"),
        ("card", 2, "2h"),
        ("move", 1, 12),
        ("move", 0, 10),
        ("rewards", (-1, 1)),
        ("deal", 0),
    )
    assert len({history, env.history("player_1")}) == 2


def test_in_a_match_the_last_showdown_is_in_the_history_and_not_the_observation():
    env = israeli_poker_v0.env(hands=2)
    env.reset(seed=0, options={"deck": range(52), "dealer": 1})
    for _ in range(40):
        env.step(env.observe(env.agent_selection)["action_mask"].argmax())
    assert ("card", 49, "Ad") in env.history("player_0")
    board = israeli_poker_v0.decode(env.observe("player_0")["observation"])["board"]
    assert np.count_nonzero(board) == 10


def test_each_seat_has_spaces_of_its_own_to_seed(module):
    env = module.env()
    assert env.action_space("player_0") is not env.action_space("player_1")
    assert env.observation_space("player_0") is not env.observation_space("player_1")
