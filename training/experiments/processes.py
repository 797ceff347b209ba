"""Running tasks in worker processes on this machine. A task that is killed is tried again.

A `ProcessPoolExecutor` would fail all its tasks when one worker dies, and cannot stop them early.
"""

import multiprocessing
import signal
import sys
import time
import traceback
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

RETRIES = 3
Report = Callable[[Any], None]
Task = Callable[[int, Report], None]  # given its worker's number, and a way to report progress
_SECONDS_TO_STOP = 25  # a scheduler usually allows 30
_MOST_WAITED, _SECONDS_TO_WAIT = 60, 0.05  # Windows cannot wait on 64 things at once


def run_tasks(
    tasks: Mapping[str, Task],
    jobs: int,
    progress: Callable[[str, Any], None],
    retrying: Callable[[str], None],
) -> dict[str, str]:
    """Run the tasks in order, `jobs` at a time. Returns the cause of each failure, by task."""
    waiting, deaths, errors = deque(tasks), Counter[str](), {}
    busy: dict[Any, tuple[_Worker, str]] = {}
    with _workers(jobs) as idle:
        while waiting or busy:
            while waiting and idle:
                worker, name = idle.pop(), waiting.popleft()
                busy[worker.start(tasks[name])] = worker, name
            for link in _ready(list(busy)):
                worker, name = busy[link]
                kind, content = worker.receive()
                if kind == "progress":
                    progress(name, content)
                elif kind == "warning":
                    warnings.warn(content, stacklevel=1)
                else:
                    idle.append(busy.pop(link)[0])
                    deaths[name] += kind == "killed"
                    if kind == "killed" and deaths[name] <= RETRIES:
                        retrying(name)
                        waiting.appendleft(name)
                    elif kind != "done":
                        errors[name] = content
    return errors


def failure_of(work: Callable[[], object]) -> str | None:
    """Do the work, and return the cause if it fails. What looks like a bug shows its traceback."""
    try:
        work()
    except (ValueError, OSError, ImportError) as error:
        return str(error) or type(error).__name__
    except Exception as error:
        traceback.print_exc()
        return f"{type(error).__name__}: {error}"
    return None


def _ready(links: list[Any]) -> list[Any]:
    batches = [links[start : start + _MOST_WAITED] for start in range(0, len(links), _MOST_WAITED)]
    return [link for batch in batches for link in wait(batch, _SECONDS_TO_WAIT / len(batches))]


@contextmanager
def _workers(count: int) -> Iterator[list["_Worker"]]:
    workers = [_Worker(number) for number in range(count)]
    try:
        yield workers.copy()
    finally:
        _stop(workers)


def _stop(workers: list["_Worker"]) -> None:
    """Terminate the workers, which lets them save. Then kill them, or at once on another Ctrl-C."""
    running = [worker for worker in workers if worker.process]
    deadline = time.monotonic() + _SECONDS_TO_STOP
    try:
        for worker in running:
            worker.process.terminate()
        for worker in running:
            worker.process.join(max(deadline - time.monotonic(), 0))
    finally:
        for worker in running:
            worker.process.kill()
            worker.link.close()
            worker.process = None


class _Worker:
    """A process that runs one task after another, and is restarted if it dies."""

    def __init__(self, number: int):
        self._number = number
        self.process: Any = None

    def start(self, task: Task) -> Any:
        if self.process is None:
            context = multiprocessing.get_context("spawn")  # a fork would inherit torch's threads
            self.link, theirs = context.Pipe()
            with theirs:
                process = context.Process(target=_serve, args=(self._number, theirs))
                process.start()
                self.process = process
        with suppress(ConnectionError):  # `receive` will find it dead
            self.link.send(task)
        return self.link

    def receive(self) -> tuple[str, Any]:
        with suppress(EOFError, ConnectionError):
            return self.link.recv()  # type: ignore[no-any-return]
        self.process.join()
        status = self.process.exitcode
        _stop([self])
        return "failed" if status in (0, 1) else "killed", f"its process ended with status {status}"


def _serve(number: int, link: Connection) -> None:
    """Run tasks until the parent is gone. SIGTERM raises, so that partial files are removed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    warnings.showwarning = lambda message, *_, **__: link.send(("warning", str(message)))
    try:
        while True:
            task = link.recv()
            cause = failure_of(partial(task, number, lambda news: link.send(("progress", news))))
            link.send(("failed" if cause else "done", cause))
    except (EOFError, ConnectionError):
        return
    finally:
        # Once the process is exiting, raising would only print a traceback.
        signal.signal(signal.SIGTERM, lambda *_: None)
