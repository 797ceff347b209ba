"""Loading an agent from a name, a dict of weights or a user's policy."""

import hashlib
import importlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import shown, unknown_name
from pokerzoo.envs.extras import require
from pokerzoo.training.agents import tabular
from pokerzoo.training.agents.base import Agent
from pokerzoo.training.agents.bots import bots_for
from pokerzoo.training.agents.mixture import Mixture
from pokerzoo.training.agents.names import (
    PLAN,
    PLAN_AGENTS,
    PRETRAINED,
    RESOLVE,
    BuiltinName,
    FactoryName,
    MixtureName,
    builtin_names,
    parse_name,
    shipped_names,
)
from pokerzoo.training.agents.planning import Planner
from pokerzoo.training.agents.users import SB3_ONE_LINER, UserAgent

__all__ = ["PRETRAINED", "from_openspiel", "load_agent", "shipped_names", "spec_of"]


def load_agent(agent: Any, env: Any, seed: int | None = 0) -> Agent:
    """Load an agent for a game.

    A name is tried as a built-in agent (`greedy`, `search:samples=300`, `pretrained`), then as a
    file or run folder, and then as `package.module:factory:setting=value`.

    Args:
        agent: A name, a path, an `Agent`, a dict from agents to their weights in a mixture, or your
            own policy. A policy is a function of `(observations, masks)` or an object with a method
            `act(turns)`, and returns a batch of actions or of probabilities.
        env: Any environment of pokerzoo, or a `GameSpec`.
        seed: The seed for sampling actions, or None for a random one. An `Agent` that is passed in
            keeps its own generator.

    Returns:
        The agent.

    Raises:
        ValueError: If the name is unknown, the file is damaged, or the agent cannot play this game.
    """
    spec = spec_of(env).for_agents()
    if hasattr(agent, "for_table"):  # an agent already
        return cast(Agent, agent.for_table(spec))
    if isinstance(agent, Mapping):
        return _mixture(agent.keys(), agent.values(), spec, seed)
    if not isinstance(agent, str | os.PathLike):
        name = getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__)
        return UserAgent(agent, spec, seed, str(name))

    match parse_name(agent, spec):
        case BuiltinName() as builtin:
            loaded = _builtin(builtin, spec, seed)
        case MixtureName(members, weights):
            loaded = _mixture(members, weights, spec, seed)
        case FactoryName() as factory:
            loaded = _from_factory(str(agent), factory, spec, seed)
        case path:
            loaded = _from_disk(str(agent), path, spec, seed)
    loaded.name = str(agent)
    return loaded


def from_openspiel(policy: Any, game: Any = None) -> Any:
    """Wrap a policy of OpenSpiel as an agent. This needs the extra `openspiel`.

    At each turn the policy is shown a state that is rebuilt from the seat's history, with
    stand-ins for the hidden cards. Seats are renumbered so that the dealer is OpenSpiel's.

    Args:
        policy: An object with a method `action_probabilities(state)`, such as
            `solver.average_policy()`, a `DeepCFRSolver` or ESCHER's `Agent`. It may answer with a
            dict or an array, which is renormalised over the legal actions.
        game: The OpenSpiel game that it plays, with `hands=1`. The default is `policy.game`, or, if
            it has none, the game that the result is later loaded for.

    Returns:
        An agent to pass to `load_agent` or `evaluate`.
    """
    require("openspiel", "from_openspiel")
    from pokerzoo.training.agents.openspiel import OpenSpielAgent, PolicyWithoutGame

    if not hasattr(policy, "action_probabilities"):
        raise ValueError(
            f"expected a policy, such as solver.average_policy(), not {type(policy).__name__}"
        )
    game = getattr(policy, "game", None) if game is None else game
    return PolicyWithoutGame(policy) if game is None else OpenSpielAgent(policy, game)


def spec_of(env: Any) -> GameSpec:
    """Return the `GameSpec` of an environment. A `GameSpec` is returned as it is."""
    spec = getattr(getattr(env, "unwrapped", env), "game_spec", env)
    if not isinstance(spec, GameSpec):
        raise ValueError(f"expected an environment of pokerzoo or a GameSpec, not {shown(env)}")
    return spec


def _builtin(builtin: BuiltinName, spec: GameSpec, seed: int | None) -> Agent:
    name, version, settings = builtin
    agents = {key: load_agent(settings[key], spec) for key in PLAN_AGENTS if key in settings}
    keywords: dict[str, Any] = settings | agents
    if name == PLAN:
        return Planner(**keywords, seed=seed)
    if name == RESOLVE:
        from pokerzoo.training.agents.resolve import Resolver  # the solver imports agents

        return Resolver(**keywords, seed=seed)
    if name == PRETRAINED:
        require("train", "the agent pretrained")
        from pokerzoo.training.agents.pretrained import load_pretrained

        return load_pretrained(spec, seed, version)
    agent = bots_for(spec.game)[name][version](spec, seed, **settings)
    agent.id = str(builtin)
    return agent


def _mixture(
    members: Iterable[Any], weights: Iterable[Any], spec: GameSpec, seed: int | None
) -> Mixture:
    return Mixture([load_agent(member, spec) for member in members], list(weights), spec, seed)


def _from_disk(name: str, path: Path, spec: GameSpec, seed: int | None) -> Agent:
    if path.suffix.lower() == ".zip":
        raise ValueError(
            f"{name}: loading an SB3 .zip runs pickled code, so we leave that to you. "
            f"In Python: {SB3_ONE_LINER}"
        )
    if not (name and os.path.exists(path)):  # noqa: PTH110 (Path raises on odd names)
        if re.search(r"[/\\]|\.(safetensors|npz)$", name):
            raise ValueError(f"{name}: no such checkpoint or run folder")
        raise ValueError(
            unknown_name(f"agent for {spec.name}", name, builtin_names(spec))
            + ", a checkpoint, a run folder or package.module:factory"
        )
    if path.suffix.lower() == tabular.SUFFIX:
        return tabular.load_tabular(path, spec, seed)
    require("train", "loading a checkpoint")
    from pokerzoo.training.agents.pretrained import load_neural

    return load_neural(path, spec, seed)


def _from_factory(name: str, factory: FactoryName, spec: GameSpec, seed: int | None) -> Agent:
    module, attribute, settings = factory
    try:
        policy = getattr(importlib.import_module(module), attribute)(spec, seed, **settings)
    except Exception as error:
        raise ValueError(f"{name} raised {type(error).__name__}: {error}") from error
    if not isinstance(policy, Agent):
        policy = UserAgent(policy, spec, seed, name)
    if settings or policy.id == Agent.id:
        policy.id = " ".join([name, *_file_hashes(settings)])
    return load_agent(policy, spec)


def _file_hashes(value: Any) -> Iterator[str]:
    """Yield the hash of each file that a setting's value names."""
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _file_hashes(each)
    elif isinstance(value, str) and os.path.isfile(os.path.expanduser(value)):  # noqa: PTH111, PTH113 (Path raises on odd names)
        with Path(value).expanduser().open("rb") as file:
            yield f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
