"""Holding back the signals that stop a process, so that a run can be saved first."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def held_signals() -> Iterator[list[int]]:
    """Yield the list of the stops that have come. They take their usual effect afterwards.

    A second Ctrl-C takes effect at once. Only the main thread can hold signals.
    """
    held: list[int] = []
    usual: dict[int, Any] = {}

    def release() -> None:
        while usual:
            signal.signal(*usual.popitem())
        numbers, held[:] = dict.fromkeys(held), []
        for number in numbers:
            signal.raise_signal(number)

    def hold(number: int, _: Any) -> None:
        held.append(number)
        if held.count(signal.SIGINT) > 1:
            release()

    try:
        for number in _STOPS if threading.current_thread() is threading.main_thread() else []:
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                usual[number] = signal.signal(number, hold)
        yield held
    finally:
        release()
