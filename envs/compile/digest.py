"""A name for a loop's machine code. Numba's own misses a change in another file."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import llvmlite
import numba
import numpy as np

_SOURCES = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
_COMPILER = numba.__version__, llvmlite.__version__, np.__version__, numba.config.BOUNDSCHECK


def digest_of(loop: Callable[..., Any], *settings: object) -> str:
    parts = [*_SOURCES, repr((_COMPILER, settings)).encode(), *_ingredients(loop, set())]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:24]


def _ingredients(value: object, visited: set[object]) -> Iterator[bytes]:
    """Yield the code and the constants that `value` reaches by name."""
    parts: list[object] = []
    if isinstance(value, FunctionType) and value not in visited:
        visited.add(value)
        parts = [value.__code__, value.__defaults__, hasattr(value, "always_inline")]
        parts.append(value.__module__)  # which a cached loop imports when it is loaded
        parts += [value.__globals__.get(name) for name in value.__code__.co_names]
        parts += [cell.cell_contents for cell in value.__closure__ or ()]
    elif isinstance(value, CodeType):
        parts = [value.co_code, value.co_consts, value.co_names]
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape)).encode() + value.tobytes()
    elif isinstance(value, tuple | type):  # a named tuple's fields are compiled in, by position
        parts = [getattr(value, "_fields", None), *(value if isinstance(value, tuple) else ())]
    elif isinstance(value, int | float | str | bytes | np.generic | np.dtype):
        yield repr(value).encode()
    for part in parts:
        yield from _ingredients(part, visited)
