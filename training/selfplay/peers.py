"""A few processes that work in lockstep, and pool their results over private sockets.

`multiprocessing` would run the user's script again in each, and `torch.distributed` opens ports and
is slower (see docs/architecture.md).
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

import cloudpickle

from pokerzoo.training.networks.protocol import failure

Value = TypeVar("Value")

_IS_FOLLOWER = "POKERZOO_FOLLOWER"
_FAILED = "failed"
# A process that sleeps is often woken on its peer's core, and the two then take turns.
_SECONDS_SPINNING = 0.1


class Peers:
    """Rank 0 leads, and has a link to each follower. A follower has only its link to the leader."""

    def __init__(self, rank: int, count: int, links: Sequence[Connection]):
        self.rank, self.count, self._links = rank, count, links

    def all_reduce(self, topic: str, own: Value, combine: Callable[[list[Value]], Value]) -> Value:
        """All call this with the same topic, and get their values combined, in order of rank."""
        if self.rank:
            _send(self._links[0], topic, own)
            result: Value = _receive(self._links[0], topic)
            return result
        result = combine([own, *(_receive(link, topic) for link in self._links)])
        for link in self._links:
            _send(link, topic, result)
        return result


@contextmanager
def leading(count: int, job: Callable[[Peers], None]) -> Iterator[Peers]:
    """While this lasts, `count - 1` followers run `job`. Their faults raise ChildProcessError."""
    if _IS_FOLLOWER in os.environ:  # or each follower would start another, without end
        raise RuntimeError('a module trains on import: put that under `if __name__ == "__main__"`')
    with ExitStack() as stack:
        links = [stack.enter_context(_follower()) for _ in range(1, count)]
        for rank, link in enumerate(links, 1):
            _send(link, "job", (job, rank, count))
        yield Peers(0, count, links)


@contextmanager
def _follower() -> Iterator[Connection]:
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-Wignore", "-c", f"import {__name__} as p; p._follow()"],
            stdin=theirs.fileno(),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), _IS_FOLLOWER: "1"},
            start_new_session=True,  # Ctrl-C is the leader's to answer
        )
    with process, ours:
        try:
            yield ours
        finally:
            process.kill()


def _follow() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the leader needs it to end the update and save
    link = Connection(sys.stdin.fileno())
    try:
        job, rank, count = _receive(link, "job")
        job(Peers(rank, count, [link]))
    except Exception as error:
        _send(link, _FAILED, failure(error))


def _send(link: Connection, topic: str, value: Any) -> None:
    try:
        message = cloudpickle.dumps((topic, value))
    except Exception as error:
        raise ChildProcessError(f"sending its {topic} to a process {failure(error)}") from error
    with suppress(ConnectionError):  # the next message, or the lack of one, says why
        link.send_bytes(message)


def _receive(link: Connection, topic: str) -> Any:
    spin_until = time.monotonic() + _SECONDS_SPINNING
    while not link.poll() and time.monotonic() < spin_until:
        os.sched_yield()
    try:
        theirs, value = link.recv()
    except (EOFError, ConnectionError):
        raise ChildProcessError("another training process was stopped, or crashed") from None
    if theirs == _FAILED:
        raise ChildProcessError(f"another training process {value}")
    if theirs != topic:
        raise ChildProcessError(f"the processes are out of step: {topic} here, {theirs} in another")
    return value
