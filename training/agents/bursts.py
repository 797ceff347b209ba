"""Long searches in short calls, since a kernel hears no Ctrl-C."""

import threading
from collections.abc import Callable

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.resources import Threads

_SAMPLES_A_BURST = 100_000


def run_in_bursts(
    threads: Threads, search: Callable[..., None], samples: int, *arrays: Array
) -> None:
    """`threads.run`, for a `search` that takes that many `samples` for each row on its own."""
    rows, stopped = max(_SAMPLES_A_BURST // samples, 1), threading.Event()

    def run_part(*parts: Array) -> None:
        try:
            for start in range(0, len(parts[0]), rows):
                if not stopped.is_set():
                    search(*(part[start : start + rows] for part in parts))
        except BaseException:
            stopped.set()  # `threads` waits for the other parts before it passes this on
            raise

    try:
        threads.run(run_part, *arrays)
    finally:
        stopped.set()
