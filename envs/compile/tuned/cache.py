"""Compiled loops on disk. Whatever is wrong with a file, it is only a miss."""

import contextlib
import hashlib
import pickle
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from pokerzoo.envs.compile.digest import digest_of


class LoopCache(FunctionCache):  # type: ignore[misc]
    """A file for each digest. Numba's index of files can go wrong when two processes write it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # Numba would load all of its compiler: half of a warm start
        path = self._path(signature, context.codegen())
        with contextlib.suppress(OSError):
            checksum, _, code = path.read_bytes().partition(b" ")
            if checksum == _checksum(code):
                return self._impl.rebuild(context, pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._impl.check_cachable(compiled):
            code = dumps(self._impl.reduce(compiled))
            with contextlib.suppress(OSError):
                self._path(signature, compiled.codegen).write_bytes(_checksum(code) + b" " + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        digest = digest_of(self._py_func, signature, codegen.magic_tuple())
        return Path(self.cache_path, f"{self._py_func.__name__}-{digest}.nbc")


def _checksum(code: bytes) -> bytes:
    return hashlib.sha256(code).hexdigest().encode()
