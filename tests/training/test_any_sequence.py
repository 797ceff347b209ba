"""Any sequence serves where a list does, as Hydra's `ListConfig` must."""

from collections import UserDict, UserList, deque

import gymnasium
import numpy as np
import pytest
from release.files import BOARDS

from pokerzoo.envs import cow_poke_v0, game_spec, israeli_poker_v0
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import evaluate, league
from pokerzoo.training.selfplay import SeatVecEnv

GAME, BOTS = "pokerzoo/CowPoke-v0", ["greedy", "random"]


def names(agents):
    return [agent.name for agent in agents]


def swapped(kind):
    env = gymnasium.make(GAME).unwrapped
    env.opponents = kind(BOTS)
    return names(env.opponents)


def stacked_decks(kind):
    envs = SeatVecEnv("cow_poke", 2, seed=0)
    envs.set_options(kind([{"deck": kind(["As", "Ks"])}, {"dealer": 0}]))
    return envs.reset().tolist()


def acting(kind):
    turns = [israeli_poker_v0.position(seed).turn() for seed in range(3)]
    return load_agent("greedy", game_spec("israeli_poker")).act(kind(turns)).tolist()


def from_start(kind):
    start = {"deck": kind(["As", "?"]), "actions": kind([12]), "options": {"stack": kind([9, 8])}}
    return game_spec("cow_poke", start=UserDict(start)).option_values()


CALLS = {
    "stack": lambda kind: game_spec("cow_poke", stack=kind([30, 45])),
    "start": from_start,
    "boards": lambda kind: game_spec(
        "israeli_poker", start={"boards": kind([kind(board) for board in BOARDS])}
    ),
    "batch": lambda kind: stepped(kind),
    "opponent": lambda kind: names(gymnasium.make(GAME, opponent=kind(BOTS)).unwrapped.opponents),
    "vector": lambda kind: names(gymnasium.make_vec(GAME, 2, opponent=kind(BOTS)).opponents),
    "seeds": lambda kind: gymnasium.make_vec(GAME, 2).reset(seed=kind([3, 4]))[0].tolist(),
    "swapped": swapped,
    "sb3": lambda kind: names(SeatVecEnv("cow_poke", 2, kind(BOTS)).opponents),
    "set_options": stacked_decks,
    "act": acting,
    "evaluate": lambda kind: evaluate("cow_poke", kind(BOTS), deals=4).to_dict(),
    "league": lambda kind: league("cow_poke", kind(BOTS), deals=4).to_dict(),
}


def stepped(kind):
    env = cow_poke_v0.batch_env(2, seed=0)
    env.reset()
    return env.step(kind([11, 12])).observation.tolist()


@pytest.mark.parametrize("kind", [UserList, deque, np.array])
@pytest.mark.parametrize("call", CALLS)
def test_it_gives_what_a_list_gives(call, kind):
    assert CALLS[call](kind) == CALLS[call](list)
