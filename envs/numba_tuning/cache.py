"""The cache of compiled loops on disk."""

import hashlib
import types
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class DeepCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache misses a change in a kernel or constant from another file."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it needs for compiling: half of a warm start."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        digest = hashlib.sha256(b"".join(_ingredients(self._py_func, set())))
        return signature, codegen.magic_tuple(), digest.hexdigest(), numba.config.BOUNDSCHECK


def _ingredients(value: object, visited: set[object]) -> Iterator[bytes]:
    """Yield the code and the constants that `value` reaches by name."""
    if isinstance(value, types.FunctionType):
        if value in visited:
            return
        visited.add(value)
        code = value.__code__
        yield code.co_code + repr((code.co_consts, code.co_names, value.__defaults__)).encode()
        for name in code.co_names:
            yield from _ingredients(value.__globals__.get(name), visited)
        for cell in value.__closure__ or ():
            yield from _ingredients(cell.cell_contents, visited)
    elif isinstance(value, np.ndarray):
        yield value.tobytes()
    elif isinstance(value, int | float | tuple | np.generic | np.dtype):
        yield repr(value).encode()
