"""The sowing search, on top of any agent."""

from functools import partial
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_number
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
from pokerzoo.envs.cow_poke.rules.state import TABLE
from pokerzoo.envs.cow_poke_v0 import GAME
from pokerzoo.envs.engine.chance import derive, pick_bit
from pokerzoo.training.agents.base import Agent, Turns
from pokerzoo.training.agents.delegating import ask, some_of

_RAW, _RAW_SIZE = GAME.layout.raw_dtype, GAME.layout.raw_size


class SowingSearch(Agent):
    """Plays as `agent` does, but sows by search when alone or on the clock."""

    def __init__(self, agent: Agent, seed: int | None = 0, depth: int = DEPTH):
        self.agent = agent
        self.reads_history, self.keeps_memory = agent.reads_history, agent.keeps_memory
        super().__init__(agent.spec, seed)
        self.depth = whole_number("depth", depth, 1, DEEPEST)
        self.name, self.id = f"{agent.name} with the sowing search", f"sowing-search {agent.id}"

    def probabilities(self, turns: Turns) -> Array:
        chosen = np.zeros(turns["action_mask"].shape)
        self.threads.run(partial(choose_sowings, depth=self.depth), turns["observation"], chosen)
        others = chosen.sum(axis=1) == 0
        asked = others | self.keeps_memory  # a memory must meet every turn
        if asked.any():
            self.agent.threads = self.threads
            chosen[others] = ask(self.agent, some_of(turns, asked))[others[asked]]
        return chosen

    def reset(self, tables: Any = None) -> None:
        self.agent.reset(tables)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self.agent.reseed(int(self.random.integers(2**63)))


def choose_sowings(observations: Array, chosen: Array, depth: int = DEPTH) -> None:
    """Put a 1 in `chosen` at a best pile, in the rows of a sower who keeps the turn.

    The piles settle ties, so that rollouts foresee the very sowings that will be made.
    """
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
            chosen[i, pick_bit(derive(table.pile_sizes, table.quiet_sows), search[0].chosen)] = 1
