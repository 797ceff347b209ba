"""The games in play, as an algorithm's hooks see them."""

import copy

import numpy as np

from pokerzoo.envs.api.batch import Observation, Seats
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_numbers
from pokerzoo.envs.engine.table_batch import TableBatch


class Tables:
    """A copy of all the games in play, hidden cards included. It is read as a `BatchEnv` is.

    Its arrays have a row for every table, so index them by `turns["table"]`.

    Attributes:
        num_envs: The number of tables.
    """

    def __init__(self, batch: TableBatch):
        self.batch, self.num_envs = copy.copy(batch), len(batch.rows)

    def observe(self, seats: Seats) -> Observation:
        """Observe each table from a chosen seat.

        Args:
            seats: One seat for all the tables, or a seat for each.

        Returns:
            Those seats' observations and action masks.
        """
        return Observation(*self.batch.observe(self.batch.rows, self._seats(seats)))

    def state(self, seats: Seats = 0) -> Array:
        """Show each table with no card hidden, for a centralised critic.

        Args:
            seats: One seat for all the tables, or a seat for each.

        Returns:
            For each table, that seat's raw observation with every card face up, and then the deck.
        """
        return self.batch.states(self.batch.rows, self._seats(seats))

    def _seats(self, given: Seats) -> Array:
        sizes = self.batch.array["num_players"]
        given = np.full(self.num_envs, given) if np.ndim(given) == 0 else given
        seats = whole_numbers("seats", given, self.num_envs, 0, int(sizes.max()) - 1)
        if len(lacking := np.flatnonzero(seats >= sizes)):
            raise ValueError(f"table {lacking[0]} has no seat {seats[lacking[0]]}")
        return seats
