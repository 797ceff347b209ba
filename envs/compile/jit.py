"""The decorators that compile the engine."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from pokerzoo.envs.compile import stock

Function = TypeVar("Function", bound=Callable[..., Any])

TUNED_FOR = ("0.68.1",)  # the tuning leans on Numba's internals, which any release may move
IS_TUNED = numba.__version__ in TUNED_FOR
if IS_TUNED:
    from pokerzoo.envs.compile.tuned import compilers, intrinsics
else:
    _NOTICE = "pokerzoo is tuned for Numba %s; with %s it plays the same games, but more slowly."
    logging.getLogger(__name__).warning(_NOTICE, TUNED_FOR[-1], numba.__version__)


def kernel(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    options = compilers.KERNEL_OPTIONS if IS_TUNED else {}
    return cast(Function, register_jitable(error_model="numpy", **options)(function))


def inlined(function: Function) -> Function:
    """A kernel that is copied into each caller, to be specialised for its arguments."""
    function.always_inline = True  # type: ignore[attr-defined]
    return kernel(function)


def unchecked(function: Function) -> Function:
    """A kernel that the intrinsic of its name replaces, unless bounds are being checked."""
    if not IS_TUNED or numba.config.BOUNDSCHECK:
        return kernel(function)
    intrinsics.stand_in_for(function)
    return function


def entry(function: Function) -> Function:
    """Compile a loop that Python calls. It releases the GIL, and is cached on disk."""
    if numba.config.DISABLE_JIT:
        return function
    compile_loop = compilers.compile_loop if IS_TUNED else stock.Loop
    return cast(Function, compile_loop(function, nogil=True, error_model="numpy"))


def vectorised(function: Function) -> Function:
    """Like `entry`, for long loops over floats, which gain from SIMD. It may allocate."""
    if numba.config.DISABLE_JIT:
        return function
    return cast(Function, stock.Loop(function, nogil=True, error_model="numpy"))


def named(name: str) -> Callable[[Function], Function]:
    """Name a function made by a factory, since compiled symbols and cache files go by name."""

    def rename(function: Function) -> Function:
        function.__name__ = function.__qualname__ = name
        return function

    return rename
