"""Ctrl-C, SIGTERM and a closed terminal all stop a command in one way, which cleans up."""

import _thread
import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_SECONDS_TO_RETRY = 0.05


@contextlib.contextmanager
def stoppable() -> Iterator[list[int]]:
    """Each signal raises `KeyboardInterrupt`. Yields the list of those that have come."""
    received: list[int] = []

    def stop(number: int, _: Any) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def retry(lost: Any) -> None:
        """Python drops an exception raised in a finaliser or in one of the compiler's callbacks."""
        if lost.exc_type is KeyboardInterrupt and received:
            threading.Timer(_SECONDS_TO_RETRY, _thread.interrupt_main, received[-1:]).start()
        else:
            usual_hook(lost)

    with contextlib.ExitStack() as restore:
        for number in _SIGNALS if threading.current_thread() is threading.main_thread() else []:
            if signal.getsignal(number) not in (signal.SIG_IGN, None):  # nohup ignores SIGHUP
                restore.callback(signal.signal, number, signal.signal(number, stop))
        usual_hook, sys.unraisablehook = sys.unraisablehook, retry
        restore.callback(setattr, sys, "unraisablehook", usual_hook)
        yield received
