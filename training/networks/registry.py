"""Networks by name. A name is only ever looked up: it never leads to an import."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

from torch import nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import one_of, shown, unknown_name
from pokerzoo.training.networks.protocol import Needs, Network, spec_reading

_Kind = TypeVar("_Kind", bound=type[nn.Module])
_KINDS: dict[str, type[nn.Module]] = {}


def register_network(name: str) -> Callable[[_Kind], _Kind]:
    """Let configs and checkpoints name this class, which is made as `cls(spec, **keywords)`."""
    if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+", name)):
        raise ValueError(f'register_network takes a name, such as "mine", not {shown(name)}')
    name = name.lower().replace("-", "_")

    def register(kind: _Kind) -> _Kind:
        if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
            raise ValueError(f"the network {name!r} must be a subclass of torch.nn.Module")
        taken = _KINDS.get(name, kind)
        if taken.__qualname__ != kind.__qualname__:  # a notebook may define its class again
            raise ValueError(f"the name {name!r} is taken by {taken.__module__}.{taken.__name__}")
        _KINDS[name] = kind
        return kind

    return register


def known_architecture(name: Any) -> str:
    try:
        return one_of("architecture", name, _KINDS)
    except ValueError as error:
        raise ValueError(f"{error}, or --import the module that registers it") from None


def architecture_of(network: nn.Module) -> str:
    for name, kind in _KINDS.items():
        if type(network) is kind:
            return name
    raise ValueError(f"{type(network).__name__} has no name: give its class @register_network")


def full_design(architecture: str = "slots", **keywords: Any) -> dict[str, Any]:
    """The name and the keywords, checked, with the defaults that a file can hold filled in."""
    name = known_architecture(architecture)
    parameters = list(inspect.signature(_KINDS[name]).parameters.values())[1:]
    named = {
        each.name: each.default
        for each in parameters
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    for key, value in keywords.items():
        if key not in named and not takes_any:
            raise ValueError(unknown_name(f"keyword of the network {name!r}", key, named))
        if value is not None and not _is_plain(value):
            raise ValueError(f"a checkpoint cannot hold the keyword {key} = {shown(value)}")
    defaults = {key: value for key, value in named.items() if _is_plain(value)}
    return {"architecture": name, **defaults, **keywords}


def make_network(spec: GameSpec, /, architecture: str = "slots", **keywords: Any) -> Network:
    """The class is given a spec whose observations are those that it `reads`."""
    design = full_design(architecture, **keywords)
    kind = _KINDS[design["architecture"]]
    try:
        spec = spec_reading(spec, getattr(kind, "reads", None))
        network = cast(Network, kind(spec, **keywords))
    except Exception as error:
        raise ValueError(f"the network {design['architecture']!r} {failure(error)}") from error
    network.design = design
    network.reads = Needs.of(network, spec).reads
    return network


def failure(error: Exception) -> str:
    return f"raised {type(error).__name__}: {' '.join(str(error).split())}"


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_plain(each) for key, each in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return isinstance(value, str | int | float)
