"""Checks on values from outside. Kernels check nothing, so everything passes here first."""

import difflib
import math
import numbers
import reprlib
import secrets
from collections.abc import Iterable, Sequence
from typing import Any, TypeGuard

import numpy as np

from pokerzoo.envs.arrays import Array

MAX_SEED = 2**64 - 1


def shown(value: object) -> str:
    """A value as an error message quotes it: on one line, and short."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value.bit_length() > 128:  # Python may refuse to print it
        return f"a number of {value.bit_length():,} bits"
    quoter = reprlib.Repr()
    quoter.maxstring = 80
    return " ".join(quoter.repr(value).splitlines())


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def is_sequence(value: object) -> TypeGuard[Sequence[Any]]:
    """Tell whether a value serves as a list, as a tuple, an array or Hydra's `ListConfig` does."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray)


def as_list(value: Any) -> list[Any]:
    """Return the items of a sequence, or else a list of this one value."""
    return list(value) if is_sequence(value) else [value]


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """`value` as an int; NumPy integers and floats such as 1e6 count, booleans do not."""
    if not (is_number(value) and low <= value <= high and value == int(value)):
        raise ValueError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}"
        )
    return int(value)


def checked_seed(seed: int | None) -> int:
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def positive_number(name: str, value: Any) -> float:
    if not (is_number(value) and 0 < value < math.inf):
        raise ValueError(f"{name} must be a number above 0, not {shown(value)}")
    return float(value)


def whole_numbers(name: str, values: Any, count: int, low: int, high: int) -> Array:
    """`values` as a new array of `count` integers."""
    array = integer_array(name, values, count)
    outside = np.flatnonzero((array < low) | (array > high))
    if len(outside):
        whole_number(f"{name}[{outside[0]}]", array[outside[0]], low, high)
    return array.astype(np.int64)


def integer_array(name: str, values: Any, count: int) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:  # rows of different lengths
        raise ValueError(f"{name} must have shape ({count},), not {shown(values)}") from None
    if array.shape != (count,):
        raise ValueError(f"{name} must have shape ({count},), one a table, not {array.shape}")
    if array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers, not {array.dtype}")
    return array


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


def one_of(what: str, value: Any, names: Iterable[str]) -> str:
    """The name that `value` spells, in any case and with `-` for `_`."""
    names = list(names)
    if isinstance(value, str):
        if value in names:
            return str(value)
        for name in names:
            if _normalised(name) == _normalised(value):
                return name
    raise ValueError(unknown_name(what, value, names))


def _normalised(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def unknown_name(what: str, value: object, names: Iterable[str]) -> str:
    """The message for a name that is not among `names`, with the nearest that is."""
    names = list(names)
    nearest = difflib.get_close_matches(str(value)[:80].lower(), names, n=1)
    hint = f"did you mean {nearest[0]!r}? " if nearest else ""
    return f"unknown {what} {shown(value)}: {hint}choose from {', '.join(names) or 'none'}"
