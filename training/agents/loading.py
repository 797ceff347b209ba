"""From a name to an agent."""

import importlib
import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from pokerzoo import models
from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import shown, unknown_name, whole_number
from pokerzoo.envs.extras import require
from pokerzoo.training.agents import tabular
from pokerzoo.training.agents.base import Agent
from pokerzoo.training.agents.bots import bots_for
from pokerzoo.training.agents.mixture import Mixture
from pokerzoo.training.agents.names import (
    file_hashes,
    split_settings,
    unbracketed,
    with_settings,
)
from pokerzoo.training.agents.planning import Planner
from pokerzoo.training.agents.users import SB3_ONE_LINER, UserAgent
from pokerzoo.training.storage.settings import parse_settings, parse_value

PRETRAINED, PLAN = "pretrained", "plan"
_PLAN_SETTINGS = ("agent", "model", "samples", "caution")
_SETTINGS = r"(:(?P<settings>.*=.*))?"
_BUILTIN = re.compile(r"(?P<name>[a-zA-Z]+)(-[vV](?P<version>[0-9]{1,6}))?" + _SETTINGS)
_FACTORY = re.compile(r"(?P<module>\w+(\.\w+)*):(?P<attribute>\w+)" + _SETTINGS)
_MIXTURE = re.compile(r"mixture:(?P<settings>.*=.*)", re.IGNORECASE)


def load_agent(agent: Any, env: Any, seed: int | None = 0) -> Agent:
    """The agent for `env`, which is any of our environments or a `GameSpec`.

    A name is tried as a built-in (`greedy`, `search:samples=300`, `pretrained`), then as a
    checkpoint or run folder, then as `package.module:factory:setting=value`. A dict of agents and
    their weights is a mixture. Anything else is the user's own policy: a function of
    `(observations, masks)`, or an object with `act`.
    """
    spec = spec_of(env)
    if isinstance(agent, Agent):
        if agent.spec.game is not spec.game:
            raise ValueError(f"{agent.name} plays {agent.spec.game.id}, not {spec.game.id}")
        return agent
    if isinstance(agent, Mapping):
        return _mixture(agent.keys(), agent.values(), spec, seed)
    if not isinstance(agent, str | os.PathLike):
        name = getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__)
        return UserAgent(agent, spec, seed, str(name))
    loaded = _builtin(agent, spec, seed) if isinstance(agent, str) else None
    loaded = loaded or _from_disk(str(agent), spec, seed) or _from_factory(str(agent), spec, seed)
    if loaded is None:
        if re.search(r"[/\\]|\.(safetensors|npz)$", str(agent)):
            raise ValueError(f"{agent}: no such checkpoint or run folder")
        raise ValueError(
            unknown_name(f"agent for {spec.name}", agent, builtin_names(spec))
            + ", a checkpoint, a run folder or package.module:factory"
        )
    loaded.name = str(agent)
    return loaded


def spec_of(env: Any) -> GameSpec:
    spec = getattr(getattr(env, "unwrapped", env), "game_spec", env)
    if not isinstance(spec, GameSpec):
        raise ValueError(f"expected an environment of pokerzoo or a GameSpec, not {shown(env)}")
    return spec


def builtin_names(spec: GameSpec) -> list[str]:
    return [*bots_for(spec.game), *([PRETRAINED] if shipped_names(spec) else []), PLAN]


def shipped_names(spec: GameSpec) -> list[str]:
    """Every version of `pretrained`, oldest first."""
    versions = {int(file.stem.rpartition("-v")[2]) for file in models.shipped_for(spec.game.id)}
    return [f"{PRETRAINED}-v{version}" for version in sorted(versions)]


def _builtin(text: str, spec: GameSpec, seed: int | None) -> Agent | None:
    if match := _MIXTURE.fullmatch(text.strip()):
        shares = [each.rpartition("=") for each in split_settings(match["settings"])]
        members = [unbracketed(member) for member, _, _ in shares]
        return _mixture(members, [parse_value(weight) for _, _, weight in shares], spec, seed)
    match = _BUILTIN.fullmatch(text.strip())
    if not match or match["name"].lower() not in builtin_names(spec):
        return None
    name, version = match["name"].lower(), int(match["version"]) if match["version"] else None
    settings = parse_settings(split_settings(match["settings"]), texts=("agent", "model"))
    given = {key.lower(): value for key, value in settings.items()}
    if name == PLAN:
        _check_version(name, version, 0)
        return _planner(given, spec, seed)
    if name == PRETRAINED:
        _check_keys(name, given, ())
        require("train", "the agent pretrained")
        from pokerzoo.training.agents.pretrained import load_pretrained

        return load_pretrained(spec, seed, version)

    versions = bots_for(spec.game)[name]
    _check_version(name, version, len(versions) - 1)
    version = len(versions) - 1 if version is None else version
    settings = _checked_settings(name, given, versions[version].settings)
    agent = versions[version](spec, seed, **settings)
    agent.id = with_settings(f"{name}-v{version}", settings)
    return agent


def _check_version(name: str, version: int | None, newest: int) -> None:
    if version is not None and version > newest:
        raise ValueError(f"{name}-v{version} is newer than this pokerzoo: upgrade it")


def _planner(given: dict[str, Any], spec: GameSpec, seed: int | None) -> Planner:
    _check_keys(PLAN, given, _PLAN_SETTINGS)
    settings = {"agent": PRETRAINED if shipped_names(spec) else "random", **given}
    for key in settings.keys() & {"agent", "model"}:
        settings[key] = load_agent(unbracketed(str(settings[key])), spec)
    return Planner(**settings, seed=seed)


def _mixture(
    members: Iterable[Any], weights: Iterable[Any], spec: GameSpec, seed: int | None
) -> Mixture:
    return Mixture([load_agent(member, spec) for member in members], list(weights), spec, seed)


def _check_keys(name: str, given: dict[str, Any], known: Collection[str]) -> None:
    for key in given.keys() - known:
        raise ValueError(unknown_name(f"setting of {name}", key, known))


def _checked_settings(
    name: str, given: dict[str, Any], known: dict[str, tuple[int, int, int]]
) -> dict[str, int]:
    _check_keys(name, given, known)
    return {
        key: whole_number(f"{name}'s {key}", given.get(key, default), least, most)
        for key, (default, least, most) in known.items()
    }


def _from_disk(text: str, spec: GameSpec, seed: int | None) -> Agent | None:
    if text.lower().endswith(".zip") and not _FACTORY.fullmatch(text):
        raise ValueError(
            f"{text}: loading an SB3 .zip runs pickled code, so we leave that to you. "
            f"In Python: {SB3_ONE_LINER}"
        )
    if not os.path.exists(os.path.expanduser(text)):  # noqa: PTH110, PTH111 (Path raises on odd names)
        return None
    if text.lower().endswith(tabular.SUFFIX):
        return tabular.load_tabular(Path(text).expanduser(), spec, seed)
    require("train", "loading a checkpoint")
    from pokerzoo.training.agents.pretrained import load_neural

    return load_neural(Path(text).expanduser(), spec, seed)


def _from_factory(text: str, spec: GameSpec, seed: int | None) -> Agent | None:
    match = _FACTORY.fullmatch(text)
    if not match:
        return None
    settings = parse_settings(split_settings(match["settings"]))
    try:
        factory = getattr(importlib.import_module(match["module"]), match["attribute"])
        policy = factory(spec, seed, **settings)
    except Exception as error:
        raise ValueError(f"{text} raised {type(error).__name__}: {error}") from error
    if not isinstance(policy, Agent):
        policy = UserAgent(policy, spec, seed, text)
    if settings or policy.id == Agent.id:
        policy.id = " ".join([text, *file_hashes(settings)])
    return load_agent(policy, spec)
