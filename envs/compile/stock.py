"""Loops for any Numba, through its public interface alone."""

import pickle
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numba

from pokerzoo.envs.compile.digest import digest_of


class Loop:
    def __init__(self, function: Callable[..., Any], **options: Any):
        self._function, self._options = function, options

    @cached_property
    def compiled(self) -> Any:
        self._function.__qualname__ += f"_{digest_of(self._function)}"  # cache files go by name
        try:
            return numba.njit(self._function, cache=True, **self._options)
        except RuntimeError:  # nowhere to write
            return numba.njit(self._function, **self._options)

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self.compiled(*arguments)
        except (EOFError, pickle.UnpicklingError):  # the cache is damaged; this empties it
            self.compiled.recompile()
        except OSError:  # it can be neither read nor written
            self.compiled = numba.njit(self._function, **self._options)
        return self.compiled(*arguments)
