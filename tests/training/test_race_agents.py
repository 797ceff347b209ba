"""Agents that plan under the rule in force, and older ones that do not."""

from itertools import combinations, count, islice

import numpy as np
import pytest
from env_kit.random_play import random_steps

from pokerzoo.envs import cow_poke_v0, game_spec
from pokerzoo.envs.cow_poke.rules.hand import hole_cards_of, on_the_clock, up_cards_of
from pokerzoo.envs.cow_poke.rules.state import CALL
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.ranking import value_of
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.agents.planning.sowing import SowingSearch
from pokerzoo.training.agents.pretrained import checkpoint_named
from pokerzoo.training.arena import evaluate
from pokerzoo.training.frozen.cow_poke.likelihoods import likelihood_in_race
from pokerzoo.training.frozen.cow_poke.network_inputs import INPUTS
from pokerzoo.training.networks import make_network
from pokerzoo.training.networks.checkpoint import save_network

FREE, RACE = game_spec("cow_poke"), game_spec("cow_poke_race")
pytestmark = pytest.mark.filterwarnings("ignore:.* was trained for another table")


def knowing_network(spec):
    network = make_network(spec, "cow_poke_search", knows_rule=True)
    network.load_state_dict(checkpoint_named("pretrained-v1", spec).network.state_dict())
    return network


def policies(make_agent):
    """Under each rule, at the same observations."""
    steps = list(random_steps(cow_poke_v0.batch_env(16, seed=0, lone_sower="clock"), 40))
    return [
        np.concatenate([agent.action_probs(step) for step in steps])
        for agent in map(make_agent, (FREE, RACE))
    ]


@pytest.mark.parametrize("name", ["search-v0:samples=16", "pretrained-v1"])
def test_an_older_agent_plays_alike_under_both_rules(name):
    np.testing.assert_array_equal(*policies(lambda spec: load_agent(name, spec)))


@pytest.mark.parametrize(
    ("older", "make_agent"),
    [
        ("search-v0:samples=16", lambda spec: load_agent("search-v1:samples=16", spec)),
        ("pretrained-v1", lambda spec: NeuralAgent(knowing_network(RACE), spec)),
    ],
)
def test_knowing_the_rule_changes_play_in_the_race_alone(older, make_agent):
    free, race = policies(make_agent)
    np.testing.assert_array_equal(free, policies(lambda spec: load_agent(older, spec))[0])
    assert not np.allclose(free, race, atol=0.1)


def test_plans_sowing_search_knows_the_rule():
    assert not np.allclose(*policies(lambda spec: SowingSearch(load_agent("random", spec))))


def test_search_v1_beats_search_v0_in_the_race():
    agents = "search-v1:samples=100", "search-v0:samples=100"
    assert evaluate(RACE, agents, deals=600).results[0].ci95[0] > 0


def final_values(position, racer, holdings):
    """Of each holding, with the best finish that playing on can give the racer."""
    if position.table.up_count[racer] == 4:
        return [value_of(each | up_cards_of(position.table, racer)) for each in holdings]
    values = []
    for action in [CALL] if position.is_legal(CALL) else position.legal_actions():
        after = position.copy()
        after.step(action)
        values.append(final_values(after, racer, holdings))
    return np.max(values, axis=0)


def with_a_racer(seed):
    position, caller = cow_poke_v0.position(seed, lone_sower="clock"), load_agent("caller", RACE)
    while position.table.up_count.max() < 4:
        position.step(caller.act(position.observe(position.player)))
    return position


def inputs_at(network, position):
    view = [each[None] for each in position.observe(position.player).values()]
    return network.prepare(*view).view(INPUTS)[0, 0]


@pytest.mark.parametrize("shown", [0, 2])
def test_against_a_racer_the_networks_chance_of_winning_is_nearly_exact(shown):
    networks, errors = (knowing_network(RACE), checkpoint_named("pretrained-v1", RACE).network), []
    positions = (each for each in map(with_a_racer, count()) if shown in each.table.up_count[:2])
    for position in islice(positions, 6):
        table, me = position.table, position.player
        mine = value_of(hole_cards_of(table, me) | up_cards_of(table, me))
        unseen = {*range(52)} - {e[2] for e in position.history(me) if e[0] == "card"}
        holdings = [as_set(a) | as_set(b) for a, b in combinations(unseen, 2)]
        weights = [likelihood_in_race(table, 1 - me, each) for each in combinations(unseen, 2)]
        results = np.sign(mine - final_values(position, 1 - me, holdings))
        exact = np.average(results + 1, weights=weights) / 2
        errors.append([abs(inputs_at(each, position)["chance"] - exact) for each in networks])
    knowing, older = np.mean(errors, axis=0)
    assert knowing < 0.06 < older / 2


def test_a_racer_sows_to_the_best_hand_that_it_can_reach():
    agent = SowingSearch(load_agent("caller", RACE))
    for position in map(with_a_racer, range(30)):
        table, racer = position.table, 1 - position.player
        hole = hole_cards_of(table, racer)
        best = final_values(position, racer, [hole])[0]
        while not position.done:
            position.step(agent.act(position.observe(position.player)))
        assert value_of(hole | up_cards_of(table, racer)) == best


def test_a_last_capture_is_valued_as_it_will_be_once_it_is_made():
    network, random, compared = knowing_network(RACE), np.random.default_rng(0), 0
    for seed in range(40):
        position = cow_poke_v0.position(seed, lone_sower="clock")
        while position.table.up_count.max() < 4:
            table, legal = position.table, position.legal_actions()
            if table.sowing and table.up_count[table.player] and not on_the_clock(table):
                before = inputs_at(network, position)
                for pile in np.flatnonzero(before["gain"]):
                    after = position.copy()
                    after.step(pile)
                    expected = before["chance"] + before["gain"][pile] / 4
                    assert inputs_at(network, after)["chance"] == pytest.approx(expected, abs=1e-5)
                    compared += 1
            position.step(CALL if CALL in legal else random.choice(legal))
    assert compared > 100


def test_the_likelihoods_favour_the_cards_that_the_shipped_model_really_holds():
    agent, gains = load_agent("pretrained", RACE), []
    for seed in range(60):
        position = cow_poke_v0.position(seed, lone_sower="clock")
        while not position.done and position.table.up_count.max() < 4:
            position.step(agent.act(position.observe(position.player)))
        table, seat = position.table, int(position.table.up_count.argmax())
        if not position.done:
            unseen = {*range(52)} - {e[2] for e in position.history(1 - seat) if e[0] == "card"}
            weights = {
                as_set(a) | as_set(b): likelihood_in_race(table, seat, (a, b))
                for a, b in combinations(unseen, 2)
            }
            gains.append(np.log(weights[hole_cards_of(table, seat)] / np.mean([*weights.values()])))
    assert len(gains) > 20
    assert np.mean(gains) > 0.25  # nats, over equal weights


def test_an_agent_met_under_the_other_rule_says_so(tmp_path):
    save_network(tmp_path / "race.safetensors", knowing_network(RACE), RACE)
    with pytest.warns(UserWarning, match="lone_sower='clock' \\(here 'free'\\)"):
        load_agent(tmp_path / "race.safetensors", FREE)
    with pytest.warns(UserWarning, match="lone_sower='free' \\(here 'clock'\\)"):
        load_agent("pretrained-v1", RACE)
