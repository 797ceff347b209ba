"""The agent `plan`: another agent's policy, improved by rollouts."""

import copy
import math
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import flag, is_number, shown, whole_number
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.agents.base import Agent, Seed, Turns, ask, some_of
from pokerzoo.training.agents.planning.games import knowledge_of
from pokerzoo.training.agents.planning.rollouts import Players
from pokerzoo.training.agents.planning.search import TRUSTING, WARY, Kept, Search
from pokerzoo.training.agents.planning.values import ActionValues, Losses, cautious_step
from pokerzoo.training.ranges.bayes import ROUGH
from pokerzoo.training.ranges.replay import needs_history

SAMPLES, MAX_SAMPLES = 200, 10_000
_WORLDS_PER_BATCH = 32_768  # a table takes 1 kB, and there is one for each world and move
_FEW_WORLDS = 4_096  # not worth splitting
_FEW_SAMPLES = 64  # not worth holding turns back for a larger batch
_HOLDINGS_KEPT = 2**19  # of about 100 bytes each


class Planner(Agent):
    """The agent `plan`, which improves another agent's policy by search.

    1. It works out the ranges that `model` gives the opponents. It also infers how often each
       departs from the model, so inexplicable play leaves all cards equally likely.
    2. It plays every legal move out on the same deals with the same random numbers. Each gets 24
       deals, and those that may still be best get three times as many, again and again.
    3. It multiplies each of the agent's probabilities by `exp(-loss / temperature)`, where the loss
       is the gap to the best move. More samples lower the temperature, to a floor set by `caution`.

    In rollouts, an agent with memory meets each turn with a blank one, a free lone sower is taken
    to ignore the betting, and an agent's `sketch` plays for it. In Cow Poke, a turn must include
    the history.

    A thorough search goes on to 5 times `samples` deals, or until the agents would be asked more
    than 20 times `samples` questions. In a rollout it also chooses its own later bets and forced
    captures, wherever 16 deals have come the same way.

    Args:
        agent: The policy to improve. It also plays this seat's later moves in the rollouts.
        model: How the opponents are assumed to play. The default is `agent`.
        samples: The number of samples of the hidden cards for each decision, up to 10,000.
        caution: How close to stay to the policy of `agent`, from 0 to 1,000. Use 0 to win the most
            from an opponent who really plays as `model` does.
        seed: The seed for all sampling, or None for a random one.
        thorough: Search to win the most, at several times the cost. In Cow Poke's race it then
            searches the early bets and the captures too, and responds exactly near the end.
    """

    def __init__(
        self,
        agent: Agent,
        model: Agent | None = None,
        samples: int = SAMPLES,
        caution: float = 1,
        seed: Seed = 0,
        thorough: bool = False,
    ):
        if not (is_number(caution) and 0 <= caution <= 1000):
            raise ValueError(f"plan's caution must be from 0 to 1,000, not {shown(caution)}")
        self.samples = whole_number("plan's samples", samples, 1, MAX_SAMPLES)
        self.agent, self.model, self.caution = agent, model or agent, caution
        self.thorough = flag("plan's thorough", thorough)
        self._knowledge = knowledge_of(agent.spec)
        self._prior, me = self._knowledge.with_own_search(agent), _stand_in(agent)
        self._players = Players(me, self._knowledge.with_own_search(me), _stand_in(self.model))
        self._kept: dict[tuple[int, int], Kept] = {}  # by table and seat
        self.reads_history = needs_history(agent.spec) or agent.reads_history
        self.keeps_memory = agent.keeps_memory
        self.name = f"plan on {agent.name}"
        self.id = f"plan-v1:agent=({agent.id}),model=({self.model.id}),samples={self.samples}"
        self.id += f",caution={caution:g}" + (",thorough=true" if thorough else "")
        super().__init__(agent.spec, seed)

    @property  # type: ignore[misc]
    def sketch(self) -> Agent:
        """What stands in for this agent in another's rollouts: its policy before the search."""
        return self._players.me_searching

    def probabilities(self, turns: Turns) -> Array:
        """Return the improved policy for a batch of turns, as `Agent.probabilities` does."""
        self._prior.threads = self.threads
        policy, masks = np.array(ask(self._prior, turns), np.float64), turns["action_mask"]
        seats = list(
            zip(turns["table"].tolist(), turns.get("seat", 0 * masks[:, 0]).tolist(), strict=True)
        )
        noise = ROUGH if _is_sketched(self.model) else WARY if self.caution else TRUSTING

        def search(rows: Array, random: np.random.Generator) -> tuple[Losses, list[Kept]]:
            search = Search(self.spec, some_of(turns, rows), self._players, random)
            earlier = [self._kept.get(seats[row]) for row in rows]
            kept = search.infer(self.samples, noise, earlier, self._knowledge.likelihoods)
            return search.losses(self.samples, policy[rows], self.thorough), kept

        batches, randoms = self._batches(self._searched(turns["observation"], masks))
        found = list(self._threads_for(len(batches)).map(search, batches, randoms))
        caution = self.caution * self._knowledge.caution
        for rows, (losses, kept) in zip(batches, found, strict=True):
            policy[rows] = cautious_step(policy[rows], losses, masks[rows], caution)
            for row, ranges in zip(rows, kept, strict=True):
                self._keep(seats[row], ranges)
        return policy

    def slow_turns(self, observations: Array, masks: Array) -> Array:
        """Return which turns are searched with many samples, as `Agent.slow_turns` does."""
        return self._searched(observations, masks) & (self.samples >= _FEW_SAMPLES)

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
        noise = ROUGH if _is_sketched(self.model) else TRUSTING
        self._threads_for(searches=1)
        for rows, random in zip(*self._batches(masks.any(axis=1)), strict=True):
            search = Search(self.spec, some_of(turns, rows), self._players, random)
            search.infer(max(self.samples, SAMPLES), noise, [None] * len(rows))
            values[:, rows] = search.action_values(self.samples, reward_range)
        return ActionValues(*(values[:, 0] if single else values))

    def components(self) -> list[tuple[float, Agent]]:
        """Return a `Planner` for each member of `agent`, with that member's probability."""
        members = self.agent.components()
        if len(members) == 1:
            return [(1.0, self)]
        settings = self.model, self.samples, self.caution, 0, self.thorough
        return [(chance, Planner(member, *settings)) for chance, member in members]

    def reset(self, tables: Any = None) -> None:
        """Pass the start of new episodes on to `agent`, as for `Agent.reset`."""
        self._prior.reset(tables)

    def reseed(self, seed: int | None) -> None:
        """Reseed the search and the agents in it with `seed`, and drop the ranges that it kept."""
        super().reseed(seed)
        self._kept = {}
        for agent in self._prior, *self._players:
            agent.reseed(int(self.random.integers(2**63)))

    def _parts(self) -> tuple[Agent, Agent]:
        return self.agent, self.model

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"generators": [agent.random for agent in self._players]}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        for agent, random in zip(self._players, state["generators"], strict=True):
            agent.random = random

    def _searched(self, observations: Array, masks: Array) -> Array:
        rule = self._knowledge.is_within_reach if self.thorough else self._knowledge.is_late
        searched = rule(self.spec.layout.decode(observations), masks)
        return np.asarray(searched & (masks.sum(axis=1) > 1))

    def _batches(self, wanted: Array) -> tuple[list[Array], list[np.random.Generator]]:
        """Split the wanted rows into batches, each with its generator, whatever the threads."""
        rows = np.flatnonzero(wanted)
        worlds = len(rows) * self.samples
        count = 2 * math.ceil(worlds / (2 * _WORLDS_PER_BATCH)) if worlds > _FEW_WORLDS else 1
        batches = [batch for batch in np.array_split(rows, count) if len(batch)]
        return batches, [np.random.default_rng(self.random.integers(2**63)) for _ in batches]

    def _threads_for(self, searches: int) -> Threads:
        """Return the threads that run whole searches. If they cannot, the players get them."""
        at_once = searches > 1 and all(agent.is_thread_safe() for agent in self._players)
        for agent in self._players:
            agent.threads = Threads(1) if at_once else self.threads
        return self.threads if at_once else Threads(1)

    def _keep(self, seat: tuple[int, int], kept: Kept) -> None:
        self._kept.pop(seat, None)
        self._kept[seat] = kept
        while len(self._kept) * sum(len(reach.decks) for reach in kept.ranges) > _HOLDINGS_KEPT:
            del self._kept[next(iter(self._kept))]


def _is_sketched(model: Agent) -> bool:
    """Tell whether a model, or a member of it, has a sketch, whose answers are only rough."""
    return any(member.sketch is not member for _, member in model.components())


def _stand_in(agent: Agent) -> Agent:
    """Return the agent's sketch. One with memory is copied, so that rollouts leave no trace."""
    sketch = agent.sketch
    return copy.deepcopy(sketch) if sketch.keeps_memory else sketch
