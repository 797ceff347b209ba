"""Seeded random play under random and extreme options."""

import numpy as np
import pytest
from env_kit.invariants import Invariants
from env_kit.processes import run_python
from env_kit.random_play import (
    EXTREME_OPTIONS,
    MODULES,
    random_actions,
    random_options,
    random_steps,
    random_turns,
)

_RANDOM = np.random.default_rng(0)
SETTINGS = [
    pytest.param(MODULES[game], options, id=f"{game}-{number}")
    for game, count in [("cow_poke", 20), ("israeli_poker", 5)]
    for number, options in enumerate(
        EXTREME_OPTIONS[game] + [random_options(game, _RANDOM) for _ in range(count)]
    )
]


@pytest.mark.parametrize(("module", "options"), SETTINGS)
def test_invariants_hold_and_hands_end(module, options):
    batch = module.batch_env(16, seed=0, **options)
    invariants, random = Invariants(batch), np.random.default_rng(1)
    for move, step in enumerate(random_steps(batch, 3000)):
        invariants.check(step)
        if move % 3 == 0:
            invariants.check_views(step, random.integers(batch.num_players, size=16))
        if move > 80 and invariants.hands_played >= 16:
            break
    assert invariants.hands_played >= 16


@pytest.mark.parametrize(("module", "options"), SETTINGS)
def test_the_last_observations_and_state_are_inside_their_spaces(module, options):
    env = module.env(**options | {"hands": min(options.get("hands", 1), 2)})
    for seed in range(2):
        env.reset(seed=seed)
        for _ in random_turns(env, seed):
            pass
        assert env.state_space.contains(env.state())
        for agent in env.agents:
            observation = env.observe(agent)
            assert env.observation_space(agent).contains(observation)
            assert not observation["action_mask"].any()
            env.game_spec.check_observations(observation["observation"][None])


def test_raising_at_every_turn_stays_inside_the_space():
    env = MODULES["cow_poke"].env(num_players=6, bet=1, max_bets=30, stack=10**6)
    env.reset(seed=0)
    random = np.random.default_rng(0)
    while not any(env.terminations.values()):
        observation = env.observe(env.agent_selection)
        assert env.observation_space(env.agent_selection).contains(observation)
        mask = observation["action_mask"]
        env.step(12 if mask[12] else 11 if mask[11] else random_actions(mask, random))
    assert min(env.rewards.values()) == -(1 + 13 * 30)


def test_the_soak_script_passes():
    result = run_python("scripts/soak.py", "--steps", 1)
    assert result.returncode == 0, result.stderr
    assert "Every invariant held" in result.stdout
