"""Keeping each decision until its reward and its sequel are known."""

from collections.abc import Mapping

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.training.selfplay.rollout import END, OPEN

_NONE = -1


class Ledger:
    """A decision is complete once its seat decides again or leaves. Until then it is open.

    Open decisions wait for the next rollout, so none is lost and none needs a second pass.
    """

    def __init__(self, size: int, num_tables: int, num_seats: int):
        self.size = size
        self._capacity = size + num_tables * (num_seats + 1)
        self._open = np.full((num_tables, num_seats), _NONE)
        self._arrays: dict[str, Array] = {}
        self._count = 0

    def is_full(self) -> bool:
        return self._count - int(np.count_nonzero(self._open != _NONE)) >= self.size

    def add(self, tables: Array, seats: Array, notes: Mapping[str, Array]) -> None:
        rows = self._count + np.arange(len(tables))
        blank = {"reward": np.zeros(len(rows), np.float32), "next": np.full(len(rows), OPEN)}
        self._append({**notes, "table": tables, "seat": seats, **blank})
        self._complete(tables, seats, rows)
        self._open[tables, seats] = rows

    def pay(self, tables: Array, seats: Array, rewards: Array) -> None:
        rows = self._open[tables, seats]
        if (decided := rows != _NONE).any():
            self._arrays["reward"][rows[decided]] += rewards[decided]

    def amend(self, tables: Array, seats: Array, notes: Mapping[str, Array]) -> None:
        rows = self._open[tables, seats]
        if (decided := rows != _NONE).any():
            for name, array in notes.items():
                if name not in self._arrays:
                    raise ValueError(f"the algorithm reviews {name!r}, which its act did not note")
                self._arrays[name][rows[decided]] = array[decided]

    def leave(self, tables: Array, seats: Array) -> None:
        self._complete(tables, seats, np.full(len(tables), END))
        self._open[tables, seats] = _NONE

    def take(self) -> tuple[dict[str, Array], Array]:
        """All rows, and the numbers of the first `size` complete ones. The others stay."""
        arrays = {name: array[: self._count] for name, array in self._arrays.items()}
        ready = np.flatnonzero(arrays["next"] != OPEN)[: self.size]
        staying = np.delete(np.arange(self._count), ready)
        kept = {name: array[staying] for name, array in arrays.items()}
        if "history" in kept:  # or one long hand would lengthen every later rollout
            kept["history"] = kept["history"][:, kept["history"].any(axis=(0, 2))]
        for rows in (kept["next"], self._open):
            rows[rows >= 0] = staying.searchsorted(rows[rows >= 0])
        self._arrays, self._count = {}, 0
        self._append(kept)
        return arrays, ready

    def _complete(self, tables: Array, seats: Array, sequels: Array) -> None:
        rows = self._open[tables, seats]
        if (decided := rows != _NONE).any():
            self._arrays["next"][rows[decided]] = sequels[decided]

    def _append(self, arrays: Mapping[str, Array]) -> None:
        rows = slice(self._count, self._count + len(arrays["next"]))
        for name, array in arrays.items():
            if name not in self._arrays:
                self._arrays[name] = np.empty((self._capacity, *array.shape[1:]), array.dtype)
            if name == "history":  # as long as the longest hand so far
                self._arrays[name] = _padded(self._arrays[name], array.shape[1])
                self._arrays[name][rows] = _padded(array, self._arrays[name].shape[1])
            else:
                self._arrays[name][rows] = array
        self._count = rows.stop


def _padded(histories: Array, length: int) -> Array:
    lacking = length - histories.shape[1]
    return np.pad(histories, [(0, 0), (0, lacking), (0, 0)]) if lacking > 0 else histories
