"""What a recurrent network carries from one of a seat's turns to its next."""

from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_numbers
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.envs.engine.table_batch import MAX_TABLES
from pokerzoo.training.agents.base import Turns


class Memory:
    """A vector for each table and seat, so that no seat learns what another has seen."""

    def __init__(self, size: int):
        self._vectors = np.zeros((0, 0, size), np.float32)

    def recall(self, turns: Turns) -> Array:
        places = self._places(turns)
        return np.asarray(self._vectors[places])

    def keep(self, turns: Turns, vectors: Array) -> None:
        """Forced moves leave no trace: training and `evaluate` never ask for them."""
        tables, seats = self._places(turns)
        chosen = np.count_nonzero(turns["action_mask"], axis=1) > 1
        self._vectors[tables[chosen], seats[chosen]] = vectors[chosen]

    def forget(self, tables: Any = None) -> None:
        tables = np.arange(len(self._vectors)) if tables is None else np.atleast_1d(tables)
        tables = np.flatnonzero(tables) if tables.dtype == bool else tables.astype(np.int64)
        self._vectors[tables[tables < len(self._vectors)]] = 0

    def _places(self, turns: Turns) -> tuple[Array, Array]:
        """The tables and seats of these turns, with room made for any new ones."""
        count = len(turns["action_mask"])
        tables = whole_numbers("table", turns["table"], count, 0, MAX_TABLES - 1)
        seats = turns.get("seat", np.zeros(count, np.int64))
        seats = whole_numbers("seat", seats, count, 0, MAX_PLAYERS - 1)
        needed = [tables.max(initial=0) + 1, seats.max(initial=0) + 1, 0]
        lacking = np.subtract(needed, self._vectors.shape).clip(min=0)
        if lacking.any():
            self._vectors = np.pad(self._vectors, [(0, more) for more in lacking])
        return tables, seats
