"""The agent `plan`: another agent's policy, moved toward what rollouts favour."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import is_number, shown, whole_number
from pokerzoo.training.agents.base import Agent, Turns
from pokerzoo.training.agents.delegating import ask, some_of
from pokerzoo.training.agents.planning.asking import sketch_of
from pokerzoo.training.agents.planning.guides import guide_for
from pokerzoo.training.agents.planning.rollouts import Players
from pokerzoo.training.agents.planning.search import Search
from pokerzoo.training.agents.planning.step import Losses, cautious_step, moments

SAMPLES, MAX_SAMPLES = 200, 10_000
_WORLDS_A_BATCH = 32_768  # a table takes 1 kB, and there is one for each world and move


class ActionValues(NamedTuple):
    """Each is [A], or [B, A] for a batch, and NaN for an illegal move."""

    means: Array  # the hand's expected reward, if the agent makes this move and then plays on
    errors: Array  # their standard errors
    loss_errors: Array  # those of the gap to the best move: smaller, as all share their samples


class Planner(Agent):
    """`model` is how the others are taken to play; by default as `agent` does."""

    def __init__(
        self,
        agent: Agent,
        model: Agent | None = None,
        samples: int = SAMPLES,
        caution: float = 1,
        seed: int | None = 0,
    ):
        if not (is_number(caution) and 0 <= caution <= 1000):
            raise ValueError(f"plan's caution must be from 0 to 1,000, not {shown(caution)}")
        self.samples = whole_number("plan's samples", samples, 1, MAX_SAMPLES)
        self.caution, model = caution, model or agent
        self._guide, own = guide_for(agent.spec.game), sketch_of(agent)
        self._agent, self.sketch = self._guide.equipped(agent), self._guide.equipped(own)
        critic = own if hasattr(own, "value") else None
        self._players = Players(self.sketch, sketch_of(model), critic)
        self.reads_history = self._guide.needs_history or agent.reads_history
        self.can_do_without_history = not agent.reads_history
        self.keeps_memory = agent.keeps_memory
        self.name = f"plan on {agent.name}"
        parts = f"agent=({agent.id}),model=({model.id})"
        self.id = f"plan-v0:{parts},samples={self.samples},caution={caution:g}"
        super().__init__(agent.spec, seed)

    def probabilities(self, turns: Turns) -> Array:
        self._agent.threads = self.threads
        policy, masks = np.array(ask(self._agent, turns), np.float64), turns["action_mask"]
        if self._guide.needs_history and "history" not in turns:
            warnings.warn('plan was given no "history", so it bets as its agent does', stacklevel=4)
            return policy
        late = self._guide.is_late(self.spec.layout.decode(turns["observation"]), masks)
        caution = self.caution * self._guide.caution
        for rows, search in self._searches(turns, late & (masks.sum(axis=1) > 1)):
            policy[rows] = cautious_step(policy[rows], search.losses(), masks[rows], caution)
        return policy

    def action_values(self, observation: Any) -> ActionValues:
        """What each move is worth by rollouts, at any turn. It takes what `act` takes."""
        turns, single = self._as_turns(observation)
        masks = turns["action_mask"] == 1
        if single and not masks.any():
            raise ValueError(f"{self.name} was asked off turn: its action mask is all zero")
        if self._guide.needs_history and "history" not in turns:
            raise ValueError('plan needs the "history" of the hand, from history_tokens')
        values = np.zeros((3, *masks.shape))
        for rows, search in self._searches(turns, masks.any(axis=1)):
            returns = search.returns()
            means, spreads, _ = moments(returns)
            values[:, rows] = means, spreads, Losses.of(returns, masks[rows]).spreads
        values[1:] /= np.sqrt(self.samples)
        values[:, ~masks] = np.nan
        return ActionValues(*(values[:, 0] if single else values))

    def reset(self, tables: Any = None) -> None:
        self._agent.reset(tables)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        for agent in self._agent, self._players.me, self._players.rivals:
            agent.reseed(int(self.random.integers(2**63)))

    def _searches(self, turns: Turns, wanted: Array) -> Iterator[tuple[Array, Search]]:
        """The wanted rows a batch at a time, each with its search."""
        for agent in filter(None, self._players):
            agent.threads = self.threads
        rows, size = np.flatnonzero(wanted), max(_WORLDS_A_BATCH // self.samples, 1)
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            asked = some_of(turns, batch)
            yield batch, Search(self.spec, asked, self._players, self.samples, self.random)
