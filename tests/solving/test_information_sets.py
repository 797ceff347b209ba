"""Each information set's inputs, reach and values. A slow test checks them by a plain walk."""

import numpy as np
import pytest

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.solving import Endgame


@pytest.mark.parametrize("game", ["cow_endgame_tiny", "israeli_endgame_tiny"])
def test_an_equilibrium_regrets_no_move_and_random_play_does(game):
    endgame = Endgame(game_spec(game))
    equilibrium = endgame.equilibrium()

    def regret(agent):
        sets = endgame.action_values(agent)
        best = np.where(sets.legal, sets.values, -np.inf).max(axis=1)
        return sets.reach @ (best - (sets.probabilities * sets.values).sum(axis=1))

    assert regret(equilibrium.agent) < 0.01 < 0.5 < regret("random")


def test_against_a_best_response_the_rewards_are_the_exploitability():
    endgame = Endgame(game_spec("cow_endgame_small"))
    agent = load_agent("greedy", endgame.spec)
    sets = endgame.action_values(agent, against="best_response")
    assert sets.rewards[::-1] == pytest.approx(-np.array(endgame.best_response(agent).by_seat))
    assert 2 * len(sets) == endgame.information_sets
    rows = np.random.default_rng(0).choice(len(sets), 200)
    turns = sets.turns(rows)
    assert (agent.action_probs(turns) == sets.probabilities[rows]).all()
    assert (turns["seat"] == sets.seats[rows]).all()
    assert (turns["action_mask"] == sets.legal[rows]).all()


def test_the_turns_of_many_sets_are_those_of_each_in_any_order():
    endgame = Endgame(game_spec("cow_endgame_small"))
    agent = endgame.equilibrium(tolerance=0.1).agent  # it reads the history
    sets = endgame.action_values(agent)
    rows = np.random.default_rng(0).choice(len(sets), 10_000)
    turns = sets.turns(rows)
    assert agent.action_probs(turns) == pytest.approx(sets.probabilities[rows], abs=1e-6)
    assert (turns["observation"][-1] == sets.turns(rows[-1])["observation"][0]).all()


def test_an_agent_whose_inputs_do_not_decide_its_policy_is_refused():
    with pytest.raises(ValueError, match="keeps memory"):
        Endgame(game_spec("cow_endgame_tiny")).action_values({"random": 1, "greedy": 1})
