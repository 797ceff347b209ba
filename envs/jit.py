"""The two decorators that compile the engine, and the cache that keeps it compiled."""

import contextlib
import hashlib
import types
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array; its fields are declared by its dtype
Array = np.ndarray[Any, Any]

# Without reference counts kernels run faster and compile sooner, but they cannot allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def entry(function: Function) -> Function:
    """Compile a loop that Python calls. It releases the GIL, and is cached on disk."""
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    if compiled is not function:  # NUMBA_DISABLE_JIT=1 hands the function back
        with contextlib.suppress(RuntimeError):  # nowhere to write: compile on every start
            compiled._cache = _DeepCache(function)
    return cast(Function, compiled)


def named(name: str) -> Callable[[Function], Function]:
    """Name a function made by a factory, since compiled symbols and cache files go by name."""

    def rename(function: Function) -> Function:
        function.__name__ = function.__qualname__ = name
        return function

    return rename


class _DeepCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache misses a change in a kernel or constant from another file."""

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


def record_dtype(fields: list[Any]) -> np.dtype[Any]:
    """A structured dtype whose fields read as attributes, compiled or not."""
    return np.dtype((np.record, np.dtype(fields, align=True)))
