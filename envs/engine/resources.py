"""Threads and memory for big batches. Neither is carried into a copy or a forked process."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_number

MAX_THREADS = 256
_ROWS_WORTH_A_THREAD = 128
_BRIEF_ROWS_WORTH_A_THREAD = 4096  # waking one takes as long as a thousand raw steps
_NUMBERS_WORTH_RECYCLING = 2**15


class Threads:
    """Runs a function on slices of arrays. Numba's own thread pool would not survive a fork."""

    def __init__(self, count: int):
        self.count = whole_number("num_threads", count, 1, MAX_THREADS)
        self._pool: ThreadPoolExecutor | None = None
        self._owner = 0

    def run(
        self,
        function: Callable[..., None],
        *arrays: Array,
        brief: bool = False,
        head_start: int = 0,
    ) -> None:
        """Call `function` on slices of the arrays. `brief` work is split only in very big batches.

        The calling thread takes `head_start` rows more than each of the others.
        """
        rows = len(arrays[0])
        worth = _BRIEF_ROWS_WORTH_A_THREAD if brief else _ROWS_WORTH_A_THREAD
        parts = min(self.count, rows // worth)
        if parts <= 1:
            function(*arrays)
            return
        ends = [head_start + (rows - head_start) * part // parts for part in range(1, parts + 1)]
        first, *others = [[array[a:b] for array in arrays] for a, b in pairwise([0, *ends])]
        pending = [self._workers().submit(function, *part) for part in others]
        try:
            function(*first)
        finally:
            wait(pending)
        for future in pending:
            future.result()

    def map(self, function: Callable[..., Any], *tasks: Sequence[Any]) -> Iterator[Any]:
        """Like the built-in `map`, for tasks that each take far longer than waking a thread."""
        alone = min(self.count, len(tasks[0])) <= 1
        return map(function, *tasks) if alone else self._workers().map(function, *tasks)

    def _workers(self) -> ThreadPoolExecutor:
        if self._pool is None or self._owner != os.getpid():
            self._pool, self._owner = ThreadPoolExecutor(self.count), os.getpid()
        return self._pool

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, (self.count,)


class Recycler:
    """Hands an array out again once nobody holds it or a view of it.

    Fresh memory costs a page fault for every 4 kB, which is dearer than filling it.
    """

    def __init__(self) -> None:
        # A caller still holds the last, and planes are made from a third.
        self._arrays = [np.empty(0, np.uint8) for _ in range(3)]
        self._unheld = self._references(0)

    def _references(self, index: int) -> int:
        return sys.getrefcount(self._arrays[index])

    def empty(self, shape: tuple[int, int], dtype: type[np.generic] = np.float32) -> Array:
        if shape[0] * shape[1] >= _NUMBERS_WORTH_RECYCLING:
            size = shape[0] * shape[1] * np.dtype(dtype).itemsize
            for index in range(len(self._arrays)):
                if self._references(index) == self._unheld:
                    if self._arrays[index].size < size:
                        self._arrays[index] = np.empty(size, np.uint8)
                    return np.ndarray(shape, dtype, self._arrays[index])
        return np.empty(shape, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, ()
