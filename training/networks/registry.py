"""Registering classes by name, and making a network from its name and keywords."""

import copy
import inspect
import os
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numpy as np
import torch
from torch import nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import is_sequence, one_of, shown, unknown_name
from pokerzoo.training.networks.protocol import Needs, Network, failure, spec_reading
from pokerzoo.training.networks.running import run_network
from pokerzoo.training.networks.trial import sample_inputs

Class = TypeVar("Class", bound=type)


class Registry(dict[str, Any]):
    """The classes that the config's `key` can name. A name never leads to an import.

    Each is called with `positional` arguments from pokerzoo, and then the user's keywords.
    """

    def __init__(self, noun: str, key: str, positional: int):
        self.noun, self.key, self.positional = noun, key, positional

    def decorator(self, name: str, base: type) -> Callable[[Class], Class]:
        """Return a decorator that registers a subclass of `base` under `name`."""
        if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+", name)):
            raise ValueError(f'register_{self.noun} takes a name, like "mine", not {shown(name)}')
        name = name.lower().replace("-", "_")

        def register(cls: Class) -> Class:
            if not (isinstance(cls, type) and issubclass(cls, base)):
                raise ValueError(f"the {self.noun} {name!r} must be a subclass of {base.__name__}")
            old = self.get(name, cls)
            if not _is_defined_again(old, cls):
                raise ValueError(f"the name {name!r} is taken by {old.__module__}.{old.__name__}")
            self[name] = cls
            return cls

        return register

    def known(self, name: Any) -> str:
        """Return the name as it was registered, or raise `ValueError`."""
        try:
            return one_of(self.key, name, self)
        except ValueError as error:
            raise ValueError(f"{error}, or --import the module that registers it") from None

    def keywords(self, name: str) -> dict[str, Any]:
        """Return the keywords of the class's constructor, with their defaults."""
        signature = inspect.signature(self[self.known(name)])
        parameters = list(signature.parameters.values())[self.positional :]
        kinds = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
        return {each.name: each.default for each in parameters if each.kind in kinds}

    def check_keywords(self, name: str, given: Mapping[str, Any]) -> None:
        known = self.keywords(name)
        takes_any = inspect.getfullargspec(self[name]).varkw
        if not takes_any and (unknown := sorted(given.keys() - known)):
            what = f"keyword of the {self.noun} {name!r}"
            raise ValueError(unknown_name(what, unknown[0], known))

    def make(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return self[name](*arguments, **copy.deepcopy(keywords))
        except Exception as error:
            raise ValueError(f"the {self.noun} {name!r} {failure(error)}") from error


NETWORKS = Registry("network", "architecture", positional=1)


def register_network(name: str) -> Callable[[Class], Class]:
    """Register a network's class, so that configs and checkpoints can name it.

    The class must be a `torch.nn.Module`, and is made as `cls(spec, **keywords)`. Its
    `forward(observations, masks)` returns logits of shape `[B, A]` and values of shape `[B]`, for B
    turns and A actions.

    Args:
        name: The name to give as a config's `architecture`.

    Returns:
        A class decorator.

    Raises:
        ValueError: If the name is malformed. The decorator raises it if another class has the name.
    """
    return NETWORKS.decorator(name, nn.Module)


def architecture_of(network: nn.Module) -> str:
    """Return the name under which the network's class is registered."""
    for name, cls in NETWORKS.items():
        if type(network) is cls:
            return name
    raise ValueError(f"{type(network).__name__} has no name: give its class @register_network")


def full_design(architecture: str = "slots", **keywords: Any) -> dict[str, Any]:
    """Check a network's name and keywords, and add the defaults that a checkpoint can store."""
    name = NETWORKS.known(architecture)
    NETWORKS.check_keywords(name, keywords)
    keywords = as_plain(keywords)
    for key, value in keywords.items():
        if value is not None and not _is_plain(value):
            raise ValueError(f"a checkpoint cannot hold the keyword {key} = {shown(value)}")
    defaults = {key: value for key, value in NETWORKS.keywords(name).items() if _is_plain(value)}
    return {"architecture": name, **as_plain(defaults), **keywords}


def make_network(spec: GameSpec, /, architecture: str = "slots", **keywords: Any) -> Network:
    """Make a registered network with new weights.

    Args:
        spec: The game and its options. If the class sets `reads`, its constructor gets a copy with
            that form of observation.
        architecture: The name of a built-in network, or of one from `register_network`.
        **keywords: The keywords of its constructor: numbers, text, booleans, or lists and dicts of
            those.

    Returns:
        The network. Its attribute `design` holds the architecture and the keywords.
    """
    design = full_design(architecture, **keywords)
    name = design["architecture"]
    spec = spec_reading(spec, getattr(NETWORKS[name], "reads", None))
    network = cast(Network, NETWORKS.make(name, spec, **keywords))
    network.design = design
    network.reads = Needs.of(network, spec).reads
    if any(map(nn.parameter.is_lazy, network.state_dict().values())):
        with torch.no_grad():  # lazy layers take their sizes from the first batch
            run_network(network.eval(), sample_inputs(network, spec))
        network.train()
    return network


def _is_defined_again(old: type, new: type) -> bool:
    """Detect the same class again, as from a notebook's cell or a script that is also imported."""
    modules = {old.__module__, new.__module__} - {"__main__"}
    return old.__qualname__ == new.__qualname__ and len(modules) <= 1


def as_plain(value: Any) -> Any:
    """Copy a value into the types of TOML and JSON, converting NumPy values, paths and tuples."""
    if isinstance(value, Mapping):
        return {as_plain(key): as_plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if is_sequence(value):
        return [as_plain(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_plain(each) for key, each in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return isinstance(value, str | int | float)
