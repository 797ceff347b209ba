"""The sowing search, on top of any agent."""

import math
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.compile.bits import has_bit
from pokerzoo.envs.compile.jit import entry, kernel
from pokerzoo.envs.compile.memory import record_at
from pokerzoo.envs.cow_poke.observation.public_state import rebuild
from pokerzoo.envs.cow_poke.rules.sowing import capturing_piles, filled_piles
from pokerzoo.envs.cow_poke.rules.state import NUM_PILES, is_race
from pokerzoo.envs.cow_poke_v0 import GAME
from pokerzoo.envs.engine.chance import derive, pick_bit
from pokerzoo.training.agents.base import Agent, Turns, ask, some_of
from pokerzoo.training.frozen.cow_poke.odds import work_out_odds
from pokerzoo.training.frozen.cow_poke.sowing_search import (
    DEEPEST,
    DEPTH,
    keeps_turn,
    search_scratch,
    search_sowings,
)

_RAW, _RAW_SIZE = GAME.layout.raw_dtype, GAME.layout.raw_size
_TEMPERATURE = 0.025  # of the softmax over the waiting moves' chances of winning


class SowingSearch(Agent):
    """Plays as `agent` does, but sows by search when it is alone or on the clock.

    While opponents also sow, the agent decides whether to wait (to sow without capturing), and the
    search reweights its waiting moves.
    """

    def __init__(self, agent: Agent, seed: int | None = 0, depth: int = DEPTH):
        self.agent = agent
        self.reads_history, self.keeps_memory = agent.reads_history, agent.keeps_memory
        super().__init__(agent.spec, seed)
        self.depth = whole_number("depth", depth, 1, DEEPEST)
        self.name, self.id = f"{agent.name} with the sowing search", f"sowing-search {agent.id}"

    def probabilities(self, turns: Turns) -> Array:
        chosen, weights = np.zeros((2, *turns["action_mask"].shape))
        self.threads.run(self._search, turns["observation"], chosen, weights)
        others = chosen.sum(axis=1) == 0
        asked = others | self.keeps_memory  # an agent with memory must see every turn
        if asked.any():
            self.agent.threads = self.threads
            chosen[others] = ask(self.agent, some_of(turns, asked))[others[asked]]
        return _reweighted(chosen, weights)

    def is_thread_safe(self) -> bool:
        return self.agent.is_thread_safe()

    def reset(self, tables: Any = None) -> None:
        self.agent.reset(tables)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self.agent.reseed(int(self.random.integers(2**63)))

    def _search(self, observations: Array, chosen: Array, weights: Array) -> None:
        scratch = search_scratch(race=is_race(self.spec.options))
        _search_all(observations, chosen, weights, self.depth, *scratch)


def _reweighted(policy: Array, weights: Array) -> Array:
    """Redistribute the probability of the moves that have weights, and keep their total."""
    weighted = policy * weights
    share, total = (each.sum(axis=1, keepdims=True) for each in (policy * (weights > 0), weighted))
    return np.asarray(np.divide(weighted * share, total, out=policy, where=weighted > 0))


@entry
def _search_all(
    observations: Array,
    chosen: Array,
    weights: Array,
    depth: int,
    tables: Array,
    odds: Array,
    reach: Array,
    search: Array,
) -> None:
    """Fill `chosen` with a 1 for a sower who keeps the turn, or else `weights` for its waits."""
    table = tables[0]
    for i in range(len(observations)):
        hole, in_piles = rebuild(record_at(observations, i, 0, _RAW_SIZE, _RAW), table)
        if not table.sowing:
            continue
        work_out_odds(table, odds[0], hole, in_piles)
        search_sowings(table, odds[0], reach[0], search[0], depth)
        if keeps_turn(table):
            chosen[i, _chosen_pile(table, search[0])] = 1
            continue
        waits = filled_piles(table.pile_sizes) & ~capturing_piles(table.pile_sizes)
        for pile in range(NUM_PILES):
            weights[i, pile] = has_bit(waits, pile) * math.exp(
                search[0].chances[pile] / _TEMPERATURE
            )


@kernel
def _chosen_pile(table: Record, search: Record) -> int:
    """Break ties by a hash of the piles, so that rollouts predict the sowings that will be made."""
    return pick_bit(derive(table.pile_sizes, table.quiet_sows), search.chosen)
