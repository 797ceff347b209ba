"""The loop in which policies play a batch of tables: in a match, in training and in a `step`."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import Outcome, TableBatch
from pokerzoo.envs.engine.turns import checked_actions, forced_actions, turns_by_policy


class PlayLoop(ABC):
    """Plays tables until a subclass says to stop. No policy is asked for a forced move."""

    tables: TableBatch

    def play_on(self, rows: Array, lineup: Array, policies: list[Any]) -> None:
        """Play on at these tables. `lineup[table, seat]` is the index of that seat's policy."""
        tables = self.tables
        while len(rows := self.still_playing(rows)):
            actions = forced_actions(tables, rows)
            movers = np.where(actions == NOBODY, lineup[rows, tables.array["player"][rows]], NOBODY)
            for policy, indices, turns in turns_by_policy(tables, rows, movers, policies):
                actions[indices] = checked_actions(policy, turns, self.ask(policy, turns))
            self.move(rows, actions)

    def move(self, rows: Array, actions: Array) -> Outcome:
        """Play legal actions, and deal the next hand wherever an episode has one."""
        outcome = self.tables.play(rows, actions, deal_on=False)
        self.on_move(rows, actions, outcome)
        if outcome.hand_done.any():
            self.tables.deal(rows[outcome.hand_done & ~outcome.done])
        return outcome

    def ask(self, policy: Any, turns: dict[str, Array]) -> Any:
        return policy(turns)

    @abstractmethod
    def still_playing(self, rows: Array) -> Array:
        """The tables at which to play the next move, given those that played the last."""

    @abstractmethod
    def on_move(self, rows: Array, actions: Array, outcome: Outcome) -> None:
        """Called after each move, while the hands that it ended are still on their tables."""
