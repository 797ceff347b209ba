"""An agent pickles as its name, settings and state."""

import copy
import pickle
import re

import numpy as np
import pytest
import torch
from training_help import first_legal, mid_game

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks import make_network

BOTH = ["random", "greedy", "search:samples=4", "pretrained-v0", "pretrained-v1", first_legal]
AGENTS = [
    *((game, agent) for game in (cow_poke_v0, israeli_poker_v0) for agent in BOTH),
    *((cow_poke_v0, agent) for agent in ("caller", "maniac", "search-v0:samples=4")),
    (cow_poke_v0, "plan:agent=greedy,samples=2"),
    (cow_poke_v0, "resolve:agent=greedy,after=4"),
    (cow_poke_v0, "mixture:random=1,(search:samples=4)=2,pretrained-v0=1"),
]


class Counting(NeuralAgent):
    def __init__(self, network, spec):
        super().__init__(network, spec)
        self.count = 7


@pytest.mark.parametrize(("game", "name"), AGENTS)
def test_it_plays_on_the_same_and_names_no_class_of_an_agent(game, name):
    env, _ = mid_game(game, tables=8, history=True)
    agent = load_agent(name, env, seed=5)
    agent.act(env.turn())
    stored = pickle.dumps(agent)
    assert set(re.findall(rb"pokerzoo\.training[\w.]+", stored)) == {
        b"pokerzoo.training.agents.pickling"
    }
    twins = pickle.loads(stored), copy.deepcopy(agent)
    for _ in range(5):
        actions = agent.act(env.turn())
        for twin in twins:
            assert twin.act(env.turn()).tolist() == actions.tolist()
        env.step(actions)
    for twin in twins:
        assert (twin.name, twin.id, twin.trained_at) == (agent.name, agent.id, agent.trained_at)


@pytest.mark.parametrize("architecture", ["slots", "mlp", "cards", "history"])
def test_a_network_keeps_its_weights_and_leaves_torchs_generator_alone(architecture):
    env, _ = mid_game(cow_poke_v0, tables=4, history=True, encoding="planes")
    network = make_network(env.game_spec, architecture).requires_grad_(False)
    agent, before = NeuralAgent(network, env.game_spec, reward_scale=0.5), torch.get_rng_state()
    twin = pickle.loads(pickle.dumps(agent))
    assert torch.get_rng_state().equal(before)
    assert np.array_equal(twin.value(env.turn()), agent.value(env.turn()))
    assert not any(weights.requires_grad for weights in twin.network.parameters())


def test_a_users_subclass_keeps_its_attributes():
    spec = cow_poke_v0.GAME.spec()
    twin = pickle.loads(pickle.dumps(Counting(make_network(spec), spec)))
    assert (type(twin), twin.count) == (Counting, 7)
