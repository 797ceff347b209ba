"""Storing the learner's decisions until their rewards are known."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.history import padded
from pokerzoo.envs.engine.resources import Recycler
from pokerzoo.training.selfplay.algorithm import END, OPEN


class Buffer:
    """Stores decisions. One is open until its seat decides again or its episode ends.

    Open decisions are kept for the next rollout, so none is lost and none needs a second pass. So
    are the later decisions at their tables, which "next_move" leads to, although those that were
    learned from are spent, and are not learned from again.
    """

    def __init__(self, size: int, num_tables: int, num_seats: int):
        self.size = size
        self._capacity = self._room_for_fresh = size + num_tables * (num_seats + 1)
        self._open = np.full((num_tables, num_seats), END)  # each seat's open row, if it has one
        self._latest = np.full(num_tables, END)  # each table's last row, if it is still here
        self._spent = np.empty(0, np.int64)
        self._arrays: dict[str, Array] = {}
        self._count, self._recycler = 0, Recycler()

    def is_full(self) -> bool:
        return self._count - len(self._spent) - int(np.count_nonzero(self._open >= 0)) >= self.size

    def add(self, tables: Array, seats: Array, arrays: Mapping[str, Array]) -> None:
        """Store new decisions, and link each seat's and each table's previous one to them."""
        rows, unknown = self._count + np.arange(len(tables)), np.full(len(tables), OPEN)
        blank = {"reward": np.zeros(len(rows), np.float32), "next": unknown, "next_move": unknown}
        self._append({**arrays, "table": tables, "seat": seats, **blank})
        self.link(tables, seats, rows)
        self.link_tables(tables, rows)

    def link(self, tables: Array, seats: Array, next_rows: Array) -> None:
        """Close these seats' open decisions, with `next_rows` as their "next"."""
        self.amend(tables, seats, {"next": next_rows})
        self._open[tables, seats] = next_rows

    def link_tables(self, tables: Array, next_rows: Array) -> None:
        """Give the last decisions at these tables `next_rows` as their "next_move"."""
        rows = self._latest[tables]
        if (decided := rows >= 0).any():
            self._arrays["next_move"][rows[decided]] = next_rows[decided]
        self._latest[tables] = next_rows

    def pay(self, tables: Array, seats: Array, rewards: Array) -> None:
        """Add rewards to these seats' open decisions."""
        rows = self._open[tables, seats]
        if (decided := rows >= 0).any():
            self._arrays["reward"][rows[decided]] += rewards[decided]

    def amend(self, tables: Array, seats: Array, arrays: Mapping[str, Array]) -> None:
        """Overwrite arrays at these seats' open decisions."""
        rows = self._open[tables, seats]
        if (decided := rows >= 0).any():
            for name, array in arrays.items():
                if name not in self._arrays:
                    raise ValueError(f"the algorithm reviews {name!r}, which its act did not store")
                self._arrays[name][rows[decided]] = array[decided]

    def take(self) -> tuple[dict[str, Array], Array]:
        """Return all rows, and the indices of the first `size` that are closed and not spent."""
        arrays = {name: array[: self._count] for name, array in self._arrays.items()}
        is_fresh = np.ones(self._count, np.bool_)
        is_fresh[self._spent] = False
        ready = np.flatnonzero(is_fresh & (arrays["next"] != OPEN))[: self.size]
        is_fresh[ready] = False
        first_fresh = np.full(len(self._latest), self._count)
        np.minimum.at(first_fresh, arrays["table"][is_fresh], np.flatnonzero(is_fresh))
        staying = np.flatnonzero(np.arange(self._count) >= first_fresh[arrays["table"]])
        self._latest[first_fresh == self._count] = END
        self._spent = np.flatnonzero(~is_fresh[staying])
        self._capacity = max(self._capacity, self._room_for_fresh + len(self._spent))
        kept = {name: array[staying] for name, array in arrays.items()}
        if "history" in kept:  # or one long hand would lengthen every later rollout
            kept["history"] = kept["history"][:, kept["history"].any(axis=(0, 2))]
        for rows in (kept["next"], kept["next_move"], self._open, self._latest):
            rows[rows >= 0] = staying.searchsorted(rows[rows >= 0])
        self._arrays, self._count = {}, 0
        self._append(kept)
        return arrays, ready

    def _append(self, arrays: Mapping[str, Array]) -> None:
        if self._arrays and (odd := sorted(arrays.keys() ^ self._arrays.keys())):
            raise ValueError(f"the algorithm's act must return {odd[0]!r} always or never")
        rows = slice(self._count, self._count + len(arrays["next"]))
        for name, array in arrays.items():
            if name not in self._arrays:
                empty: Any = self._recycler.empty if name == "observation" else np.empty
                self._arrays[name] = empty((self._capacity, *array.shape[1:]), array.dtype)
            if name == "history":  # as long as the longest hand so far
                self._arrays[name] = padded(self._arrays[name], array.shape[1])
                array = padded(array, self._arrays[name].shape[1])
            self._arrays[name][rows] = array
        self._count = rows.stop
