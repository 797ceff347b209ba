"""Reaching records quickly. A batch of them outgrows the processor's nearest caches."""

import threading
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.jit import unchecked

_of_this_thread = threading.local()


def scratch_space(dtype: np.dtype[Any], count: int = 1) -> Array:
    """Records for the calling thread's kernels. NumPy is slow to make new ones."""
    spaces: dict[Any, Array] = vars(_of_this_thread)
    if (dtype, count) not in spaces:
        spaces[dtype, count] = np.zeros(count, dtype)
    return spaces[dtype, count]


@unchecked
def prefetch(record: Record) -> None:
    """Ask for a record before it is needed."""


@unchecked
def record_at(rows: Array, row: int, start: int, stop: int, dtype: np.dtype[Any]) -> Record:
    return rows[row, start:stop].view(dtype)[0]
