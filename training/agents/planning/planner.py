"""The agent `plan`: another agent's policy, improved by rollouts."""

import copy
import math
from functools import cached_property
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import is_number, shown, whole_number
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.agents.base import Agent, Turns, ask, some_of
from pokerzoo.training.agents.planning.games import GameKnowledge, knowledge_of
from pokerzoo.training.agents.planning.rollouts import Players
from pokerzoo.training.agents.planning.search import FEW_SAMPLES, KeptBeliefs, Search
from pokerzoo.training.agents.planning.values import ActionValues, cautious_step

SAMPLES, MAX_SAMPLES = 200, 10_000
_WORLDS_PER_BATCH = 16_384  # a table takes 1 kB, and there is one for each world and move
_FEW_WORLDS = 4_096  # not worth splitting


class Planner(Agent):
    """The agent `plan`, which improves another agent's policy by search.

    It infers the opponents' cards from their moves, plays out each legal move on samples of the
    hidden cards, and shifts probability toward the moves that did better.

    Args:
        agent: The policy to improve. It also plays this seat's later moves in the rollouts.
        model: How the opponents are assumed to play. The default is `agent`.
        samples: The number of samples of the hidden cards for each decision, up to 10,000.
        caution: How close to stay to the policy of `agent`, from 0 to 1,000. Use 0 to win the most
            from an opponent who really plays as `model` does.
        seed: The seed for all sampling, or None for a random one.
    """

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
        self.spec = agent.spec
        self._agent = self._knowledge.with_own_search(agent)
        self.sketch = self._knowledge.with_own_search(_sketch_of(agent))
        self._players = Players(self.sketch, _sketch_of(model))
        self.reads_history = self._knowledge.needs_history or agent.reads_history
        self.keeps_memory = agent.keeps_memory
        self.name = f"plan on {agent.name}"
        parts = f"agent=({agent.id}),model=({model.id})"
        self.id = f"plan-v0:{parts},samples={self.samples},caution={caution:g}"
        super().__init__(agent.spec, seed)

    @property
    def _knowledge(self) -> GameKnowledge:
        return knowledge_of(self.spec.game)

    @cached_property
    def _kept(self) -> KeptBeliefs:
        return KeptBeliefs()

    def probabilities(self, turns: Turns) -> Array:
        """Return the improved policy for a batch of turns, as `Agent.probabilities` does."""
        self._agent.threads = self.threads
        policy, masks = np.array(ask(self._agent, turns), np.float64), turns["action_mask"]
        caution = self.caution * self._knowledge.caution
        searches = self._searches(turns, self._searched(turns["observation"], masks), self._players)
        caches = [self._kept.lend(search.seats) for _, search in searches]
        found = self._threads_for(len(searches)).map(
            lambda batch, kept: batch[1].losses(self.samples, kept), searches, caches
        )
        for (rows, _), kept, losses in zip(searches, caches, found, strict=True):
            policy[rows] = cautious_step(policy[rows], losses, masks[rows], caution)
            self._kept.take_back(kept)
        return policy

    def slow_turns(self, observations: Array, masks: Array) -> Array:
        """Return which turns are searched with many samples, as `Agent.slow_turns` does."""
        return self._searched(observations, masks) & (self.samples >= FEW_SAMPLES)

    def action_values(self, observation: Any) -> ActionValues:
        """Estimate each move's expected reward for the hand, at any turn.

        After the move, the rollouts have `agent` play on against `model` until the hand ends.

        Args:
            observation: One turn or a batch of turns, as for `act`.

        Returns:
            The estimates and their standard errors.
        """
        turns, single = self._as_turns(observation)
        masks = turns["action_mask"] == 1
        if single and not masks.any():
            raise ValueError(f"{self.name} was asked off turn: its action mask is all zero")
        reward_range = self.spec.num_players * self.spec.options.max_loss()
        values = np.full((3, *masks.shape), np.nan)
        players = self._players._replace(me=self._knowledge.without_own_search(self.sketch))
        players.me.threads = players.rivals.threads = self.threads
        for rows, search in self._searches(turns, masks.any(axis=1), players):
            returns = search.returns(self.samples)
            values[:, rows] = ActionValues.of(returns, masks[rows], reward_range)
        return ActionValues(*(values[:, 0] if single else values))

    def components(self) -> list[tuple[float, Agent]]:
        """Return a `Planner` for each member of `agent`, with that member's probability."""
        members = self._knowledge.without_own_search(self._agent).components()
        if len(members) == 1:
            return [(1.0, self)]
        settings = self._players.rivals, self.samples, self.caution
        return [(chance, Planner(member, *settings)) for chance, member in members]

    def reset(self, tables: Any = None) -> None:
        """Pass the start of new episodes on to `agent`, as for `Agent.reset`."""
        self._agent.reset(tables)

    def reseed(self, seed: int | None) -> None:
        """Reseed the search and the agents in it with `seed`, and drop the cached beliefs."""
        super().reseed(seed)
        self._kept = KeptBeliefs()
        for agent in self._agent, self._players.me, self._players.rivals:
            agent.reseed(int(self.random.integers(2**63)))

    def _searched(self, observations: Array, masks: Array) -> Array:
        late = self._knowledge.is_searched(self.spec.layout.decode(observations), masks)
        return np.asarray(late & (masks.sum(axis=1) > 1))

    def _searches(
        self, turns: Turns, wanted: Array, players: Players
    ) -> list[tuple[Array, Search]]:
        """Split the wanted rows into batches, each with its search. Threads do not affect how."""
        rows = np.flatnonzero(wanted)
        worlds, batches, randoms = len(rows) * self.samples, [rows], [self.random]
        if worlds > _FEW_WORLDS:
            batches = np.array_split(rows, 2 * math.ceil(worlds / (2 * _WORLDS_PER_BATCH)))
            randoms = [np.random.default_rng(self.random.integers(2**63)) for _ in batches]
        return [
            (batch, Search(self.spec, some_of(turns, batch), players, random))
            for batch, random in zip(batches, randoms, strict=True)
            if len(batch)
        ]

    def _threads_for(self, searches: int) -> Threads:
        """Return the threads that run whole searches. If they cannot, the players get them."""
        me, rivals, _ = self._players
        at_once = searches > 1 and me.is_thread_safe() and rivals.is_thread_safe()
        me.threads = rivals.threads = Threads(1) if at_once else self.threads
        return self.threads if at_once else Threads(1)


def _sketch_of(agent: Agent) -> Agent:
    """Return the agent that stands in for `agent` in rollouts: its faster `sketch`, if any.

    An agent with memory is copied, so that rollouts do not change the original's memory.
    """
    sketch: Agent = getattr(agent, "sketch", agent)
    return copy.deepcopy(sketch) if sketch.keeps_memory else sketch
