"""Cow Poke's lone sowings in rollouts, for agents that leave them to the sowing search.

A holding meets the same piles after every line of betting, so its way to a capture is found once.
"""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.jit import entry
from pokerzoo.envs.cow_poke.rules.hand import hole_cards_of, up_cards_of
from pokerzoo.envs.engine.chance import derive
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.training.agents.cow_poke.sowing import sowings_to_capture


class LoneSowings:
    """A cache for the rollouts of one search, whose hands have at most one sower left."""

    def __init__(self) -> None:
        self._known: dict[int, Array] = {}

    def are_due(self, tables: Array, rows: Array) -> Array:
        """Return which of the rows are sowing."""
        return np.asarray(tables["sowing"][rows] != 0)

    def moves(self, tables: TableBatch, rows: Array, hands: Array) -> Array:
        """Return the piles that each sower will sow, as [rows, sowings] padded with -1."""
        keys = hands.copy()
        _hash_positions(tables.array, rows, keys)
        keys, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        new = np.array([key not in self._known for key in keys.tolist()])
        observations, _ = tables.observe(rows[firsts[new]], features=False)
        found = sowings_to_capture(tables.spec, observations, tables.threads)
        self._known.update(zip(keys[new].tolist(), found, strict=True))
        return np.array([self._known[key] for key in keys.tolist()], np.int64)[groups]


@entry
def _hash_positions(tables: Array, rows: Array, keys: Array) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        key = derive(derive(keys[i], table.pile_sizes), table.live)
        key = derive(key, hole_cards_of(table, table.player))
        keys[i] = derive(key, up_cards_of(table, table.player))
