"""One thread at a time. Kernels release the GIL, and would crash on a table in mid-change."""

import copy
from threading import RLock
from typing import Any, Self

from pokerzoo.migrations import Migrating


class Guarded(Migrating):
    """Has a `_lock` to hold while reading or stepping. Copies and pickles get one of their own."""

    _lock: RLock

    def __new__(cls, *_: Any, **__: Any) -> Self:
        self = super().__new__(cls)
        self._lock = RLock()
        return self

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:  # the attributes are read later, when another thread may have moved
            return {name: copy.copy(part) for name, part in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({**state, "_lock": RLock()})
