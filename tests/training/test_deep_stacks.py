"""What the network `cow_poke_deep` promises, whatever it has learned."""

import numpy as np
import pytest
from env_kit.random_play import random_steps

from pokerzoo.envs import cow_poke_v0, game_spec
from pokerzoo.envs.cow_poke.rules.state import ALL_IN, CALL, FOLD, HALF_POT, RAISE
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.agents.pretrained import checkpoint_named
from pokerzoo.training.networks import make_network

BIG_BET_V1 = checkpoint_named("pretrained-v1", game_spec("cow_poke", limit="no_limit")).network


def deep_agent(spec):
    network = make_network(spec, "cow_poke_deep")
    network.start_from(BIG_BET_V1)
    return NeuralAgent(network, spec)


@pytest.mark.parametrize("limit", ["pot", "no_limit"])
def test_even_a_network_that_loves_the_least_raise_soon_ends_a_round(limit):
    position = cow_poke_v0.position(0, limit=limit, stack=1_000_000)
    agent, raises = deep_agent(position.game_spec), []
    logits = agent.network.summary_out.bias.data[1:]  # from the fold on; the value comes first
    logits[RAISE - FOLD] += 200
    logits[HALF_POT - FOLD] += 100
    while position.is_legal(CALL) and len(raises) < 40:
        raises.append(agent.act(position.observe(position.player)))
        position.step(raises[-1])
    assert raises[:4] == [RAISE] * 4
    assert raises[4] > RAISE
    assert len(raises) < 40


def policy_in_round(betting_round, stack, love_of_all_in=0):
    position = cow_poke_v0.position(0, limit="no_limit", stack=stack)
    while position.table.round < betting_round:
        position.step(position.legal_actions()[0])
    agent = deep_agent(position.game_spec)
    agent.network.summary_out.bias.data[1 + ALL_IN - FOLD] += love_of_all_in
    return agent.action_probs(position.observe(position.player))


@pytest.mark.parametrize("betting_round", [0, 1])
def test_it_plays_stacks_beyond_its_cap_alike_and_does_not_shove_them(betting_round):
    answers = [policy_in_round(betting_round, stack) for stack in (100_000, 1_000_000)]
    np.testing.assert_allclose(*answers, atol=1e-3)
    assert answers[0][ALL_IN] == 0


@pytest.mark.parametrize(
    ("betting_round", "stack", "shoves"), [(0, 6, 1), (0, 200, 0), (1, 200, 1)]
)
def test_before_the_piles_are_laid_it_shoves_only_a_short_stack(betting_round, stack, shoves):
    assert policy_in_round(betting_round, stack, love_of_all_in=200)[ALL_IN] == shoves


def test_at_an_ordinary_table_it_plays_as_the_network_that_it_starts_from():
    batch = cow_poke_v0.batch_env(16, seed=0, limit="no_limit")
    deep, plain = deep_agent(batch.game_spec), NeuralAgent(BIG_BET_V1, batch.game_spec)
    for step in random_steps(batch, 30):
        blocks = cow_poke_v0.decode(step.observation)
        rows = (blocks["full_bets"] < 4) & blocks["pile_sizes"].any(axis=1)
        chances = [agent.action_probs(step)[rows] for agent in (deep, plain)]
        np.testing.assert_allclose(*chances, atol=1e-5)
