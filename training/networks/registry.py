"""Making a network from its name and keywords."""

import inspect
from collections.abc import Callable
from typing import Any, cast

from torch import nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import shown, unknown_name
from pokerzoo.training.networks.named_classes import Kind, NamedClasses
from pokerzoo.training.networks.protocol import Needs, Network, spec_reading

_KINDS = NamedClasses("network", "architecture", nn.Module)


def register_network(name: str) -> Callable[[Kind], Kind]:
    """Let configs and checkpoints name this class, which is made as `cls(spec, **keywords)`."""
    return _KINDS.registering(name)


def known_architecture(name: Any) -> str:
    return _KINDS.known(name)


def network_class(name: str) -> type[nn.Module]:
    kind: type[nn.Module] = _KINDS[_KINDS.known(name)]
    return kind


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
