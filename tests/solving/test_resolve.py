"""The agent `resolve`."""

import pickle
from itertools import islice

import numpy as np
import pytest
from network_help import scrambled

from pokerzoo.envs import Position, game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.agents.resolve import Resolver
from pokerzoo.training.arena import evaluate
from pokerzoo.training.solving import Endgame, boards_of
from pokerzoo.training.solving.resolving import TOLERANCE

SMALL = game_spec("cow_endgame_small")


@pytest.fixture(scope="module")
def small():
    return Endgame(SMALL)


def test_safe_resolving_improves_an_agent_on_every_board():
    spec = game_spec("cow_poke_late")
    agents = [load_agent(name, spec) for name in ("greedy", "resolve:agent=greedy,after=3")]
    for endgame in map(Endgame, islice(boards_of(spec, 1), 2)):
        before, after = (endgame.best_response(agent).exploitability for agent in agents)
        assert after < 0.9 * before


@pytest.mark.parametrize("after", [3, 4])
def test_safe_resolving_does_not_spoil_an_equilibrium_as_unsafe_resolving_does(small, after):
    equilibrium = small.equilibrium()
    safe, unsafe = (
        small.best_response(Resolver(equilibrium.agent, after, safe)).exploitability
        for safe in (True, False)
    )
    assert safe <= equilibrium.exploitability + TOLERANCE < unsafe


def test_from_the_start_of_an_endgame_it_is_an_equilibrium(small):
    assert small.best_response("resolve:agent=random,after=2,safe=false").exploitability < 0.02


@pytest.mark.parametrize("kind", ["mixture", "memory"])
def test_it_is_safe_on_an_agent_with_memory(small, kind):
    agent = {"greedy": 1, "maniac": 1}
    agent = agent if kind == "mixture" else NeuralAgent(scrambled(SMALL, "counting"), SMALL)
    agent = load_agent(agent, SMALL)
    response = small.best_response(resolver := Resolver(agent))
    assert response.exploitability < small.best_response(agent).exploitability
    low, high = evaluate(SMALL, [response.agent, resolver], deals=1_500).results[0].ci95
    assert low < response.exploitability < high


@pytest.mark.parametrize(
    "options", [{}, {"lone_sower": "clock", "hands": 2, "stack": [9, 30], "limit": "pot"}]
)
def test_it_plays_the_agent_until_the_rest_is_small(options):
    spec = game_spec("cow_poke", **options)
    agent, resolver = load_agent("caller", spec), load_agent("resolve:agent=caller", spec)
    position, departures = Position(spec, seed=2), set()
    while not position.done:
        turn = position.turn()
        if not np.array_equal(resolver.action_probs(turn), agent.action_probs(turn)):
            departures.add(int(position.table.round))
        position.step(agent.act(turn))
    assert departures == ({3, 4} if options else {4})  # a free lone sower has too many ways


def test_it_has_a_versioned_id_and_pickles():
    agent = load_agent("resolve:agent=greedy,safe=false", SMALL)
    assert agent.id == "resolve-v0:agent=(greedy-v0),after=3,safe=false"
    twin = pickle.loads(pickle.dumps(agent))
    first, second = (evaluate(SMALL, [each, "random"], deals=20).payoffs for each in (agent, twin))
    assert (first == second).all()


@pytest.mark.parametrize(
    ("name", "spec", "cause"),
    [
        ("resolve:agent=random,after=5", SMALL, "after must be"),
        ("resolve:agent=random,safe=maybe", SMALL, "safe must be"),
        ("resolve:agent=random", game_spec("cow_poke", num_players=3), "two players"),
    ],
)
def test_a_mistake_is_refused(name, spec, cause):
    with pytest.raises(ValueError, match=cause):
        load_agent(name, spec)
