"""The sowing search, on top of any agent."""

from functools import partial

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.compile.bits import has_bit
from pokerzoo.envs.compile.jit import entry
from pokerzoo.envs.compile.memory import scratch_space
from pokerzoo.envs.cow_poke.analysis.odds import ODDS, work_out_odds
from pokerzoo.envs.cow_poke.analysis.reach import REACH
from pokerzoo.envs.cow_poke.analysis.sowing_search import (
    DEEPEST,
    DEPTH,
    SEARCH,
    keeps_turn,
    search_sowings,
)
from pokerzoo.envs.cow_poke.observation.public_state import rebuild
from pokerzoo.envs.cow_poke.rules.state import NUM_PILES, TABLE
from pokerzoo.envs.cow_poke_v0 import GAME
from pokerzoo.training.agents.base import Agent, Turns

_RAW, _RAW_SIZE = GAME.layout.raw_dtype, GAME.layout.raw_size


class SowingSearch(Agent):
    """Plays as `agent` does, but sows by search when alone or on the clock."""

    def __init__(self, agent: Agent, seed: int | None = 0, depth: int = DEPTH):
        super().__init__(agent.spec, seed)
        self.agent, self.reads_features = agent, agent.reads_features
        self.depth = whole_number("depth", depth, 1, DEEPEST)
        self.name, self.id = f"{agent.name} with the sowing search", f"sowing-search {agent.id}"

    def probabilities(self, turns: Turns) -> Array:
        chosen = np.zeros(turns["action_mask"].shape)
        self.threads.run(partial(choose_sowings, depth=self.depth), turns["observation"], chosen)
        if (others := ~chosen.any(axis=1)).any():
            chosen[others] = self.agent.probabilities({key: turns[key][others] for key in turns})
        return np.asarray(chosen / chosen.sum(axis=1, keepdims=True))


def choose_sowings(observations: Array, chosen: Array, depth: int = DEPTH) -> None:
    """Put a 1 in `chosen` for each best pile, in the rows of a sower who keeps the turn."""
    scratch = (scratch_space(dtype) for dtype in (TABLE, ODDS, REACH, SEARCH))
    _choose_sowings(observations, chosen, depth, *scratch)


@entry
def _choose_sowings(
    observations: Array,
    chosen: Array,
    depth: int,
    tables: Array,
    odds: Array,
    reach: Array,
    search: Array,
) -> None:
    table = tables[0]
    for i in range(len(observations)):
        hole, in_piles = rebuild(observations[i, :_RAW_SIZE].view(_RAW)[0], table)
        if keeps_turn(table):
            work_out_odds(table, odds[0], hole, in_piles)
            search_sowings(table, odds[0], reach[0], search[0], depth)
            for pile in range(NUM_PILES):
                chosen[i, pile] = has_bit(search[0].chosen, pile)
