"""Tasks for worker processes, which cannot import a test module."""

import atexit
import os
import signal
import sys
import warnings
from pathlib import Path


def misbehave(how, worker, report):
    report(how)
    if how == "killed once" and not Path(how).exists():
        Path(how).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "refused":
        raise ValueError("no")
    if how == "buggy":
        raise KeyError("oops")
    if how == "crashes":
        sys.exit(1)
    warnings.warn("careful", stacklevel=1)


def be_terminated_while_exiting(worker, report):
    atexit.register(print, "cleaned up", flush=True)
    atexit.register(signal.raise_signal, signal.SIGTERM)
