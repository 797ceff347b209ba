"""An opponent keeps its memory by the number of the table, and every environment counts from 0.

So no two environments may play the same one. The latest to be given it has the object itself, and
any other goes on with a copy, as a subprocess would.
"""

import io
import pickle
import sys
from collections.abc import Iterator, Sequence
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, Protocol
from weakref import WeakSet

from pokerzoo.envs.engine.turns import Policy


class Host(Protocol):
    opponents: list[Policy]

    def go_on_with(self, copies: dict[int, Policy]) -> None: ...


_HOSTS: WeakSet[Host] = WeakSet()


def take_over(host: Host, opponents: Sequence[Policy]) -> None:
    """Leave every other environment with copies of those that share a memory with `opponents`."""
    if not (taken := set(_memories(opponents))):
        return
    for other in [each for each in _HOSTS if each is not host]:
        if shared := [each for each in other.opponents if not taken.isdisjoint(_memories(each))]:
            other.go_on_with(dict(zip(map(id, shared), _copied(shared), strict=True)))
    register(host)


def register(host: Host) -> None:
    _HOSTS.add(host)


def _memories(part: Any) -> Iterator[int]:
    """Yield the id of each agent, nested agent or user's object with `reset` that keeps memory."""
    if isinstance(part, list | tuple):
        for each in part:
            yield from _memories(each)
    elif getattr(part, "keeps_memory", hasattr(part, "reset")):
        yield id(part)
        if hasattr(part, "keeps_memory"):
            yield from _memories(list(vars(part).values()))


def _copied(opponents: list[Policy]) -> list[Policy]:
    """Copy deeply, but share torch's parameters, so that the copies follow their training."""
    weights = [sys.modules["torch"].nn.Parameter] if "torch" in sys.modules else []
    shared_types = type, FunctionType, BuiltinFunctionType, ModuleType, *weights
    shared: dict[int, Any] = {}

    class Writer(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            if not isinstance(part, shared_types):
                return None
            shared[id(part)] = part
            return id(part)

    class Reader(pickle.Unpickler):
        def persistent_load(self, key: int) -> Any:
            return shared[key]

    file = io.BytesIO()
    try:
        Writer(file).dump(opponents)
        if not shared.keys().isdisjoint(_memories(opponents)):
            raise TypeError("it is a function or a class")
    except (TypeError, RuntimeError, pickle.PicklingError) as error:
        names = ", ".join(getattr(each, "name", "an opponent") for each in opponents)
        raise ValueError(
            f"{names} keeps memory and plays in another environment, but cannot be copied "
            f"({error}): make one for each environment"
        ) from error
    return list(Reader(io.BytesIO(file.getvalue())).load())
