"""Users' classes by name. A name is only ever looked up: it never leads to an import."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from pokerzoo.envs.checks import one_of, shown

Kind = TypeVar("Kind", bound=type)


class NamedClasses(dict[str, Any]):
    """The subclasses of `base` that `register_{noun}` was given, for the config's `key` to name."""

    def __init__(self, noun: str, key: str, base: type):
        self.noun, self.key, self.base = noun, key, base

    def registering(self, name: str) -> Callable[[Kind], Kind]:
        if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+", name)):
            raise ValueError(f'register_{self.noun} takes a name, like "mine", not {shown(name)}')
        name = name.lower().replace("-", "_")

        def register(kind: Kind) -> Kind:
            if not (isinstance(kind, type) and issubclass(kind, self.base)):
                base = self.base.__name__
                raise ValueError(f"the {self.noun} {name!r} must be a subclass of {base}")
            old = self.get(name, kind)
            if not _is_defined_again(old, kind):
                raise ValueError(f"the name {name!r} is taken by {old.__module__}.{old.__name__}")
            self[name] = kind
            return kind

        return register

    def known(self, name: Any) -> str:
        try:
            return one_of(self.key, name, self)
        except ValueError as error:
            raise ValueError(f"{error}, or --import the module that registers it") from None


def _is_defined_again(old: type, new: type) -> bool:
    """As when a notebook's cell is run twice, or a script is also imported."""
    modules = {old.__module__, new.__module__} - {"__main__"}
    return old.__qualname__ == new.__qualname__ and len(modules) <= 1
