import threading

import numpy as np
import pytest
import torch
from network_help import Plain, scrambled
from training_help import mid_game

from pokerzoo.envs import cow_poke_v0, game_spec, israeli_poker_v0
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.networks import run_network

COW_POKE, ISRAELI_POKER = game_spec("cow_poke"), game_spec("israeli_poker")


def agent_with(architecture, spec):
    return NeuralAgent(scrambled(spec, architecture), spec)


def turns_of(step, **more):
    return {"observation": step.observation, "action_mask": step.action_mask, **more}


@pytest.mark.parametrize("architecture", ["slots", "cards", "counting", "preparing"])
def test_a_learner_gets_the_same_policy_again_from_the_inputs(architecture, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    agent, (_, step) = agent_with(architecture, COW_POKE), mid_game(cow_poke_v0, tables=300)
    turns = turns_of(step, table=np.arange(300), seat=step.player)
    agent.decide(turns)
    alone = agent.decide(turns, remember=False)
    agent.threads = Threads(2)
    inputs, probabilities, values = agent.decide(turns)
    again = run_network(agent.network, inputs)
    assert again.log_probabilities.exp().numpy() == pytest.approx(probabilities, abs=1e-4)
    assert again.values.numpy() == pytest.approx(values, abs=1e-4)
    assert alone.probabilities == pytest.approx(probabilities, abs=1e-4)


@pytest.mark.parametrize("declared", [{}, {"thread_safe": True}])
def test_only_a_network_that_allows_it_is_called_from_other_threads(declared, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    callers = {"prepare": set(), "forward": set()}

    class Noting(Plain):
        def prepare(self, observations, masks):
            callers["prepare"].add(threading.get_ident())
            return observations

        def forward(self, observations, masks):
            callers["forward"].add(threading.get_ident())
            return super().forward(observations, masks)

    network = Noting(COW_POKE)
    vars(network).update(declared)
    agent = NeuralAgent(network, COW_POKE)
    evaluate(COW_POKE, [agent, "caller"], deals=300, num_threads=2)
    assert [len(threads) > 1 for threads in callers.values()] == [bool(declared)] * 2
    assert agent.is_thread_safe() == bool(declared)


def test_a_network_gets_what_it_prepared():
    _, step = mid_game(cow_poke_v0)
    inputs = agent_with("preparing", COW_POKE).decide(turns_of(step)).inputs
    assert (inputs["observation"] == 1 - step.observation).all()


def test_an_agent_says_whether_it_keeps_memory():
    assert agent_with("counting", COW_POKE).keeps_memory
    assert not agent_with("plain", COW_POKE).keeps_memory
    assert not load_agent("greedy", COW_POKE).keeps_memory


def test_memory_is_by_table_and_seat_and_ends_with_a_reset():
    agent, (_, step) = agent_with("counting", ISRAELI_POKER), mid_game(israeli_poker_v0, 3, 0)
    first, second = (turns_of(step, table=[0, 5, 9], seat=[seat] * 3) for seat in (0, 1))
    for turns in (first, first, second):
        agent.act(turns)
    agent.reset([5, 700])
    assert agent.value(first).tolist() == [2, 0, 2]
    assert agent.value(second).tolist() == [1, 0, 1]
    agent.reset(np.arange(10) == 9)
    assert agent.value(first).tolist() == [2, 0, 0]
    agent.reset()
    assert not agent.value(first).any()
    with pytest.raises(ValueError, match=r"table\[0\] must be"):
        agent.act(turns_of(step, table=[-1, 0, 1]))


def test_memory_meets_the_same_turns_in_a_loop_of_ones_own_as_in_evaluate():
    agent, met = agent_with("counting", ISRAELI_POKER), []
    env = israeli_poker_v0.batch_env(1, seed=0)
    step = env.reset()
    for _ in range(38):
        step = env.step(agent.act(step))
    assert agent.value(step).tolist() == [16]  # of 19 moves so far, three were forced

    agent.network.register_forward_hook(lambda _, i, outputs: met.extend(outputs[1].tolist()))
    evaluate(ISRAELI_POKER, [agent, agent], deals=2)
    assert sorted(met) == sorted(list(range(16)) * 8)


def test_nan_in_play_stops_the_match_and_names_the_network():
    agent = agent_with("plain", COW_POKE)
    agent.network.temperature = np.nan
    with pytest.raises(ValueError, match="'plain' gave NaN"):
        evaluate(COW_POKE, [agent, "random"], deals=2)


def test_a_history_reaches_the_network_singly_in_a_list_or_in_a_batch():
    env, step = mid_game(cow_poke_v0, tables=8, history=True)
    agent, histories = agent_with("listening", COW_POKE), env.history_tokens()
    wanted = agent.action_probs(turns_of(step, history=histories))
    singles = [
        {"observation": observation, "action_mask": mask, "history": tokens[tokens[:, 0] > 0]}
        for observation, mask, tokens in zip(*turns_of(step).values(), histories, strict=True)
    ]
    assert len({len(each["history"]) for each in singles}) > 1
    assert agent.action_probs(singles) == pytest.approx(wanted, abs=1e-5)
    assert agent.action_probs(singles[3]) == pytest.approx(wanted[3], abs=1e-5)
    assert agent.action_probs(turns_of(step, history=0 * histories)) != pytest.approx(wanted)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({}, "reads the history"),
        ({"history": None}, "needs a history of shape"),
        ({"history": np.zeros((3, 9, 5))}, "needs a history of shape"),
        ({"history": np.full((2, 9, 5), 300)}, "does not give"),
    ],
)
def test_a_missing_or_impossible_history_is_refused(more, cause):
    _, step = mid_game(cow_poke_v0, tables=2)
    with pytest.raises(ValueError, match=cause):
        agent_with("listening", COW_POKE).act(turns_of(step, **more))


def test_every_agent_takes_planes_and_a_users_policy_gets_them_as_they_are():
    (_, codes), (env, planes) = mid_game(cow_poke_v0), mid_game(cow_poke_v0, encoding="planes")
    for agent in (load_agent("greedy", env), agent_with("slots", env.game_spec)):
        assert (agent.action_probs(planes) == agent.action_probs(codes)).all()

    def own(observations, masks):
        assert (observations == planes.observation).all()
        return masks.argmax(axis=1)

    load_agent(own, env).act(planes)
