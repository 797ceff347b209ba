"""`plan`'s values of moves, against real play-outs and against the solver."""

import dataclasses

import numpy as np
import pytest

from pokerzoo.envs import game_spec
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.engine.turns import turns_by_policy
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.planning import Planner
from pokerzoo.training.solving import Endgame

pytestmark = pytest.mark.filterwarnings("ignore:.* was trained with")


def turn_of(position):
    seat = position.player
    return {**position.observe(seat), "history": position.history_tokens(seat)}


def played_out(spec, agent, rival, action, episodes):
    """The rewards of the seat that makes `action` at the start, in real episodes."""
    tables = TableBatch(spec, episodes)
    tables.seed_all(1)
    tables.keep_history()
    tables.restart(tables.rows)
    seat, rows, actions = tables.array["player"][0], tables.rows, np.full(episodes, action)
    rewards = np.zeros(episodes)
    while len(rows):
        outcome = tables.play(rows, actions, deal_on=False)
        rewards[rows] += outcome.rewards[:, seat]
        rows = rows[~outcome.hand_done]
        actions, movers = np.zeros_like(rows), tables.array["player"][rows] != seat
        for player, indices, turns in turns_by_policy(tables, rows, movers, [agent, rival]):
            actions[indices] = player(turns)
    return rewards


def a_start(spec, player, is_wanted):
    """The first such position, with the mover's cards named and the others' left to chance."""
    agent = load_agent(player, spec)
    for seed in range(100):
        position = Position(spec, seed)
        while not position.done:
            seen = spec.layout.decode(turn_of(position)["observation"][None])
            if len(position.legal_actions()) > 1 and is_wanted({k: v[0] for k, v in seen.items()}):
                table, start = position.table, position.as_start(public=False)
                known = int(table.public | table.private[position.player])
                cards = enumerate(start.deck.split())
                deck = " ".join(card if known >> place & 1 else "?" for place, card in cards)
                return spec.replace(start=dataclasses.replace(start, deck=deck, origin=None))
            position.step(agent.act(turn_of(position)))
    raise AssertionError("no such position")


def has_choice(position, seat):
    return position.player == seat and len(position.legal_actions()) > 1


def sowing(quiet_sows, captures):
    return lambda seen: (
        seen["sowing"] and seen["quiet_sows"] == quiet_sows and seen["round"] == captures
    )


def placed(cards):
    return lambda seen: np.count_nonzero(seen["placements"]) == cards


COW, ISRAELI = game_spec("cow_poke"), game_spec("israeli_poker")
THREE = COW.replace(num_players=3, max_quiet_sows=4)


@pytest.mark.parametrize(
    ("spec", "is_wanted"),
    [
        (COW, sowing(2, captures=3)),
        (COW, sowing(17, captures=2)),
        (COW.replace(max_quiet_sows=60), sowing(1, captures=2)),
        (THREE, sowing(1, captures=3)),
        (THREE, lambda seen: not seen["sowing"] and seen["round"] == 4),
        (ISRAELI, placed(24)),
        (ISRAELI, placed(43)),
    ],
    ids=["early", "late", "long clock", "three sow", "three bet", "third row", "last row"],
)
def test_values_are_those_of_real_play_outs(spec, is_wanted):
    spec = a_start(spec, "pretrained", is_wanted)
    position = Position(spec, seed=0)
    agent, rival = load_agent("pretrained-v0", spec), load_agent("greedy", spec)
    values = Planner(agent, rival, samples=300).action_values(turn_of(position))
    for action in position.legal_actions():
        rewards = played_out(spec, agent, rival, action, 300)
        error = np.hypot(values.errors[action], rewards.std() / np.sqrt(300))
        assert abs(values.means[action] - rewards.mean()) <= 3.5 * error
        assert values.errors[action] < 0.1 * spec.options.max_loss()


@pytest.mark.parametrize("game", ["cow_endgame_tiny", "israeli_endgame_tiny"])
def test_an_equilibriums_moves_lose_nothing_and_their_values_add_up_to_the_solvers(game):
    """At each seat's first choice, where the second mover's values rest on its beliefs."""
    spec = game_spec(game)
    equilibrium = Endgame(spec).equilibrium(0.001)
    agent, planner = equilibrium.agent, Planner(equilibrium.agent)
    for seat, value in enumerate([equilibrium.value, -equilibrium.value]):
        estimates = []
        for seed in range(150):
            position, reward = Position(spec, seed), 0
            while not (position.done or has_choice(position, seat)):
                reward = position.step(agent.act(turn_of(position)))[seat]
            if not position.done:
                policy = agent.action_probs(turn_of(position))
                means, _, loss_errors = planner.action_values(turn_of(position))
                reward, played = np.nansum(policy * means), policy > 0.2
                assert (np.nanmax(means) - means <= 4 * loss_errors + 0.05)[played].all()
            estimates.append(reward)
        assert abs(np.mean(estimates) - value) <= 3.5 * np.std(estimates) / np.sqrt(150)
