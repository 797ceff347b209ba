"""OpenSpiel's policies as our agents."""

import pickle
from types import SimpleNamespace

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import outcome_sampling_mccfr as mccfr
from open_spiel.python.algorithms.generate_playthrough import playthrough
from open_spiel.python.pytorch import deep_cfr, escher

from pokerzoo.envs import Position, game_spec
from pokerzoo.envs.openspiel import load_game
from pokerzoo.training.agents import from_openspiel, load_agent
from pokerzoo.training.arena import evaluate

FOLD = 10


class Listening(policy.UniformRandomPolicy):
    def action_probabilities(self, state, player_id=None):
        self.heard = state.information_state_string()
        return super().action_probabilities(state)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cow_poke", {"num_players": 3, "max_quiet_sows": 1}),
        ("israeli_poker", {}),
        ("cow_endgame_small", {}),
        ("israeli_endgame_tiny", {}),
    ],
)
def test_the_policy_is_shown_the_movers_information_state(name, options):
    game, random = load_game(name, **options), np.random.default_rng(0)
    agent = from_openspiel(listening := Listening(game))
    for _ in range(4):
        state = game.new_initial_state()
        while not state.is_terminal():
            legal = state.legal_actions()
            if not state.is_chance_node() and len(legal) > 1:
                position, seat = state.node.position, state.current_player()
                agent.act({**position.observe(seat), "history": position.history_tokens(seat)})
                assert listening.heard == state.information_state_string()
                legal = [action for action in legal if action != FOLD]
            state.apply_action(random.choice(legal))


def deep_cfr_policy(game):
    sizes = {"policy_network_layers": (8,), "advantage_network_layers": (8,), "memory_capacity": 50}
    sizes |= {"batch_size_advantage": 2, "batch_size_strategy": 2}  # or it reads unwritten rows
    solver = deep_cfr.DeepCFRSolver(game, num_iterations=1, num_traversals=8, **sizes)
    solver.solve()
    return solver


def escher_policy(game):
    config, training = escher.Config(), escher.TrainConfig(game)
    for name in vars(config):
        if name.endswith(("traversals", "capacity", "batch_size", "batch_steps")):
            setattr(config, name, 8)
    training.iterations, training.games_vs_random = 1, 2
    escher.train(training, agent := escher.Agent(game, config))
    return agent


@pytest.mark.parametrize("train", [deep_cfr_policy, escher_policy])
def test_neural_policies_play_as_they_do_in_openspiel(train):
    game, random = load_game("cow_endgame_tiny"), np.random.default_rng(0)
    trained, compared = train(game), 0
    agent = load_agent(from_openspiel(trained), game.game_spec)
    while compared < 10:
        state = game.new_initial_state()
        while not state.is_terminal():
            legal = state.legal_actions()
            if not state.is_chance_node():
                own = np.array([trained.action_probabilities(state)[action] for action in legal])
                played = agent.action_probs(state.node.position.turn())
                assert played[legal] == pytest.approx(own / own.sum(), abs=1e-6)
                compared += len(legal) > 1
            state.apply_action(random.choice(legal))
    assert evaluate("cow_endgame_tiny", [from_openspiel(trained), "random"], deals=4).deals == 4


@pytest.mark.parametrize(
    ("answer", "cause"), [([0.5, 0.5], "neither a dict"), ({11: np.nan}, "nan"), ({11: -1}, "-1")]
)
def test_an_answer_that_is_no_policy_is_refused(answer, cause):
    broken = SimpleNamespace(action_probabilities=lambda state: answer)
    with pytest.raises(ValueError, match=cause):
        evaluate("cow_endgame_tiny", [from_openspiel(broken), "random"], deals=2)


def test_the_agent_pickles():
    agent = from_openspiel(policy.UniformRandomPolicy(load_game("cow_endgame_tiny")))
    turn = Position(agent.spec, seed=0).turn()
    twin = pickle.loads(pickle.dumps(agent))
    assert [twin.act(turn) for _ in range(20)] == [agent.act(turn) for _ in range(20)]


def test_a_start_sets_the_number_of_seats():
    start = Position(game_spec("cow_poke", num_players=3), seed=0).as_start(public=True)
    assert load_game("cow_poke", start=start).num_players() == 3


def test_seats_are_counted_from_the_dealer():
    spec = game_spec("cow_poke", num_players=3, max_quiet_sows=0)
    listening, heard = Listening(load_game("cow_poke", **spec.option_values())), set()
    for dealer in range(3):
        position = Position(spec, seed=0, deck="2c 3c 4c 5c 6c 7c", dealer=dealer)
        position.step(12)
        seat = position.player
        turn = {**position.observe(seat), "history": position.history_tokens(seat)}
        from_openspiel(listening).act(turn)
        heard.add(listening.heard)
    assert len(heard) == 1


def test_what_it_cannot_play_is_refused():
    uniform = policy.UniformRandomPolicy
    agent = from_openspiel(uniform(load_game("cow_endgame_tiny")))
    for given in (agent, {agent: 1}):
        with pytest.raises(ValueError, match="the game, options and start must match"):
            load_agent(given, game_spec("cow_endgame_small"))
    with pytest.raises(ValueError, match="not a game of pokerzoo"):
        from_openspiel(uniform(pyspiel.load_game("kuhn_poker")))
    with pytest.raises(ValueError, match="use hands=1"):
        from_openspiel(uniform(load_game("cow_poke", hands=2)))
    with pytest.raises(ValueError, match=r"solver.average_policy\(\), not OutcomeSamplingSolver"):
        from_openspiel(mccfr.OutcomeSamplingSolver(load_game("cow_endgame_tiny")))


@pytest.mark.parametrize("name", ["cow_poke", "israeli_endgame_tiny"])
def test_the_playthrough_writer_plays_a_hand_to_its_end(name):
    text = playthrough(f"pokerzoo_{name}", None, seed=0)
    assert "InformationStateString(0)" in text
    assert "IsTerminal() = True" in text
