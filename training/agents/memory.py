"""The state that an agent carries from one of a seat's turns to the next."""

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
        """Store the vectors, except at forced moves, which training and `evaluate` skip."""
        tables, seats = self._places(turns)
        chosen = np.count_nonzero(turns["action_mask"], axis=1) > 1
        self._vectors[tables[chosen], seats[chosen]] = vectors[chosen]

    def forget(self, tables: Any = None) -> None:
        self._vectors[rows_of(self._vectors, tables)] = 0

    def saved(self) -> Array:
        return self._vectors

    def load(self, saved: Array) -> None:
        self._vectors = saved.copy()  # a pickle may lend memory that is read-only

    def _places(self, turns: Turns) -> tuple[Array, Array]:
        tables, seats = seats_of(turns)
        self._vectors = with_room_for(self._vectors, tables, seats, 0)
        return tables, seats


def seats_of(turns: Turns) -> tuple[Array, Array]:
    """Return the table and the seat of each turn, after checking them."""
    count = len(turns["action_mask"])
    tables = whole_numbers("table", turns["table"], count, 0, MAX_TABLES - 1)
    seats = turns.get("seat", np.zeros(count, np.int64))
    return tables, whole_numbers("seat", seats, count, 0, MAX_PLAYERS - 1)


def with_room_for(kept: Array, tables: Array, seats: Array, blank: float) -> Array:
    """Pad an array indexed by table and seat with `blank`, so that it covers these."""
    needed = tables.max(initial=0) + 1, seats.max(initial=0) + 1, *kept.shape[2:]
    padding = [(0, max(more, 0)) for more in np.subtract(needed, kept.shape)]
    return np.pad(kept, padding, constant_values=blank) if np.any(padding) else kept


def rows_of(kept: Array, tables: Any) -> Array:
    """Return the rows that `reset(tables)` selects: an index, indices, a mask, or None for all."""
    rows = np.arange(len(kept)) if tables is None else np.atleast_1d(tables)
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
    return np.asarray(rows[rows < len(kept)])
