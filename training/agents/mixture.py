"""A weighted mixture of agents, which is itself an agent."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import is_number, shown
from pokerzoo.training.agents.base import Agent, Seed, Turns, ask, some_of
from pokerzoo.training.agents.memory import rows_of, seats_of, with_room_for

_UNDRAWN = -1


class Mixture(Agent):
    """An agent that draws one of `members` for each seat and episode, and plays as it does."""

    keeps_memory = True

    def __init__(
        self, members: Sequence[Agent], weights: Sequence[Any], spec: GameSpec, seed: Seed
    ):
        in_range = all(is_number(weight) and 0 <= weight < math.inf for weight in weights)
        if not (in_range and sum(weights) > 0):
            raise ValueError(
                f"a mixture's weights must be numbers of 0 or more, not all 0: {shown(weights)}"
            )
        self.members = list(members)
        self.weights = np.array(weights, np.float64) / sum(weights)
        self.reads_history = any(member.reads_history for member in members)
        self.ignores_hole_order = all(member.ignores_hole_order for member in members)
        self._drawn = np.full((0, 0), _UNDRAWN)  # by table and seat
        super().__init__(spec, seed)
        shares = list(zip(members, self.weights, strict=True))
        self.name = "mixture:" + ",".join(f"({each.name})={share:g}" for each, share in shares)
        self.id = "mixture:" + ",".join(f"({each.id})={share}" for each, share in shares)

    def probabilities(self, turns: Turns) -> Array:
        """Return the policy of the member that was drawn for each row's episode."""
        playing = self._drawn_members(turns)
        probabilities = np.zeros(turns["action_mask"].shape)
        for number in np.unique(playing):
            member, rows = self.members[number], playing == number
            member.threads = self.threads
            probabilities[rows] = ask(member, some_of(turns, rows))
        return probabilities

    def components(self) -> list[tuple[float, Agent]]:
        return [
            (weight * share, component)
            for weight, member in zip(self.weights, self.members, strict=True)
            for share, component in member.components()
        ]

    def for_table(self, spec: GameSpec) -> Agent:
        for member in self.members:
            member.for_table(spec)
        return super().for_table(spec)

    def reset(self, tables: Any = None) -> None:
        self._drawn[rows_of(self._drawn, tables)] = _UNDRAWN
        for member in self.members:
            member.reset(tables)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._drawn[:] = _UNDRAWN
        for member in self.members:
            member.reseed(int(self.random.integers(2**63)))

    def _parts(self) -> Sequence[Agent]:
        return self.members

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"drawn": self._drawn}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._drawn = state["drawn"].copy()  # a pickle may lend memory that is read-only

    def _drawn_members(self, turns: Turns) -> Array:
        tables, seats = seats_of(turns)
        self._drawn = with_room_for(self._drawn, tables, seats, _UNDRAWN)
        new = self._drawn[tables, seats] == _UNDRAWN
        draws = self.random.choice(len(self.members), new.sum(), p=self.weights)
        self._drawn[tables[new], seats[new]] = draws
        return np.asarray(self._drawn[tables, seats])
