"""A built-in agent pickles as its name, its settings and its state, and never as its attributes.

So its class may be moved and rearranged freely. For stored pickles to open, these must stay as they
are: the two functions that they call, the names in `_CLASSES`, and the keys of settings and states.
"""

import inspect
import pkgutil
from dataclasses import dataclass, replace
from typing import Any

from pokerzoo.envs import GameSpec
from pokerzoo.envs.engine.game import FORMS

_CLASSES = {
    "random-v0": "base:RandomAgent",
    "cow_poke/caller-v0": "heuristics:Caller",
    "cow_poke/greedy-v0": "heuristics:CowPokeGreedy",
    "cow_poke/maniac-v0": "heuristics:Maniac",
    "cow_poke/search-v0": "search_bots:CowPokeSearch",
    "cow_poke/search-v1": "search_bots:CowPokeSearchV1",
    "israeli_poker/greedy-v0": "heuristics:IsraeliPokerGreedy",
    "israeli_poker/search-v0": "search_bots:IsraeliPokerSearch",
    "mixture": "mixture:Mixture",
    "network": "neural:NeuralAgent",
    "openspiel": "openspiel:OpenSpielAgent",
    "plan": "planning:Planner",
    "policy": "users:UserAgent",
    "resolve": "resolve:Resolver",
    "table": "tabular:TabularAgent",
}
_NAMES = {place.partition(":")[2]: name for name, place in _CLASSES.items()}


def pickled_form(agent: Any) -> tuple[Any, ...] | None:
    """Return what `__reduce__` should, or None for a user's class, which pickles as any does.

    The settings are the constructor's keywords, read from the attributes of the same names.
    """
    if not (_is_built_in(agent) and type(agent).__name__ in _NAMES):
        return None
    keywords = [key for key in inspect.signature(type(agent)).parameters if key != "seed"]
    settings = {key: getattr(agent, key) for key in keywords}
    if _is_built_in(network := settings.get("network")) and hasattr(network, "design"):
        settings["network"] = _PickledNetwork(network, agent.spec)
    return restored_agent, (_NAMES[type(agent).__name__], settings, agent._state())


def restored_agent(name: str, settings: dict[str, Any], state: dict[str, Any]) -> Any:
    make = pkgutil.resolve_name(f"pokerzoo.training.agents.{_CLASSES[name]}")
    agent = make(**settings, seed=state["random"])
    agent._restore(state)
    return agent


@dataclass(frozen=True)
class _PickledNetwork:
    """Pickles a built-in network as a checkpoint stores it: its design and its weights."""

    network: Any
    spec: GameSpec

    def __reduce__(self) -> tuple[Any, ...]:
        network = self.network
        weights = dict(network.state_dict(keep_vars=True))
        spec = replace(self.spec, **FORMS[network.reads])
        return restored_network, (spec, network.design, weights, network.training)


def restored_network(
    spec: GameSpec, design: dict[str, Any], weights: dict[str, Any], training: bool
) -> Any:
    """Rebuild a network around these very tensors, so that a copy can share the original's."""
    import torch

    from pokerzoo.training.networks import make_network

    with torch.random.fork_rng(devices=[]):  # loading leaves the user's generator alone
        network = make_network(spec, **design)
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(weights[name].requires_grad)
    network.load_state_dict(weights, assign=True)
    return network.to(next(network.parameters()).device).train(training)


def _is_built_in(thing: object) -> bool:
    return type(thing).__module__.startswith("pokerzoo.")
