"""Evaluation with common random numbers, which removes the luck that the agents share."""

from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.loops import derive_keys
from pokerzoo.training.agents import Agent
from pokerzoo.training.agents.base import Turns, sample_actions
from pokerzoo.training.arena.evaluation import Evaluation, evaluate


def evaluate_paired(
    spec: GameSpec, agents: list[Agent], *, deals: int, seed: int, **more: Any
) -> Evaluation:
    """Run `evaluate`, but sample a seat's nth choice in a deal with one number, whoever sits there.

    Each agent's policy is unchanged. An agent against itself then scores exactly 0 on every deal,
    and one that seldom differs from its opponent can be measured with few deals.
    """
    sharing = [_CommonRandomNumbers(agent, seed) for agent in agents]
    return evaluate(spec, sharing, deals=deals, seed=seed, **more)


class _CommonRandomNumbers(Agent):
    """Assumes that a block's tables are its deals in order, each repeated once per seat."""

    def __init__(self, agent: Agent, seed: int):
        self.agent, self.name, self.id = agent, agent.name, agent.id
        self.reads, self.reads_history = agent.reads, agent.reads_history
        self.slow_turns = agent.slow_turns
        self._blocks = np.random.default_rng(seed)
        super().__init__(agent.spec)

    def reset(self, tables: Any = None) -> None:
        self.agent.threads = self.threads
        self.agent.reset(tables)
        self._key = self._blocks.integers(2**63)
        self._choices = np.zeros((len(tables), self.spec.num_players), np.int64)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self.agent.reseed(seed)

    def _parts(self) -> list[Agent]:
        return [self.agent]

    def probabilities(self, turns: Turns) -> Array:
        tables, seats, count = turns["table"], turns["seat"], self.spec.num_players
        self._choices[tables, seats] += 1
        labels = self._choices[tables, seats] << 32 | tables // count * count + seats
        keys = np.empty(len(tables), np.int64)
        derive_keys(np.full(len(tables), self._key), labels, keys)
        actions = sample_actions(self.agent.probabilities(turns), (keys & 2**48 - 1) / 2**48)
        return np.asarray(np.eye(self.spec.num_actions)[actions])
