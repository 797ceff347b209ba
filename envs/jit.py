"""The decorators that compile the engine."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from pokerzoo.envs.numba_tuning.cache import DeepCache
from pokerzoo.envs.numba_tuning.compilers import EntryCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array; its fields are declared by its dtype
Array = np.ndarray[Any, Any]

# Without reference counts kernels run faster and compile sooner, but they cannot allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    return cast(Function, register_jitable(pipeline_class=KernelCompiler, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A kernel that is copied into each caller, to be specialised for its arguments."""
    function.always_inline = True  # type: ignore[attr-defined]
    return kernel(function)


def entry(function: Function) -> Function:
    """Compile a loop that Python calls. It releases the GIL, and is cached on disk."""
    options = {"nogil": True, "no_cfunc_wrapper": True, "pipeline_class": EntryCompiler}
    compiled = numba.njit(**options, **_OPTIONS)(function)
    if compiled is not function:  # NUMBA_DISABLE_JIT=1 hands the function back
        with contextlib.suppress(RuntimeError):  # nowhere to write: compile on every start
            compiled._cache = DeepCache(function)
    return cast(Function, compiled)


def named(name: str) -> Callable[[Function], Function]:
    """Name a function made by a factory, since compiled symbols and cache files go by name."""

    def rename(function: Function) -> Function:
        function.__name__ = function.__qualname__ = name
        return function

    return rename


class _Fields(np.record):  # type: ignore[misc]
    """`np.record` lets its own attributes, such as `round` and `size`, hide fields."""

    def __getattribute__(self, name: str) -> Any:
        fields = np.void.__getattribute__(self, "dtype").fields
        return self[name] if name in fields else super().__getattribute__(name)


def record_dtype(fields: list[Any]) -> np.dtype[Any]:
    """A structured dtype whose fields read as attributes, compiled or not."""
    return np.dtype((_Fields, np.dtype(fields, align=True)))
