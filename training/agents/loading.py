"""From a name to an agent."""

import importlib
import os
import re
from pathlib import Path
from typing import Any

from pokerzoo import models
from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import shown, unknown_name, whole_number
from pokerzoo.envs.extras import require
from pokerzoo.training.agents.base import Agent
from pokerzoo.training.agents.bots import bots_for
from pokerzoo.training.agents.users import SB3_ONE_LINER, UserAgent
from pokerzoo.training.storage.settings import parse_settings

PRETRAINED = "pretrained"
_BUILTIN = re.compile(r"(?P<name>[a-z]+)(-v(?P<version>[0-9]{1,6}))?(:(?P<settings>.*=.*))?")
_FACTORY = re.compile(r"(?P<module>\w+(\.\w+)*):(?P<attribute>\w+)")


def load_agent(agent: Any, env: Any, seed: int | None = 0) -> Agent:
    """The agent for `env`, which is any of our environments or a `GameSpec`.

    A name is tried as a built-in (`greedy`, `search:samples=300`, `pretrained`), then as a
    checkpoint or run folder, then as `package.module:factory`. Anything else is the user's own
    policy: a function of `(observations, masks)`, or an object with `act`.
    """
    spec = spec_of(env)
    if isinstance(agent, Agent):
        if agent.spec.game is not spec.game:
            raise ValueError(f"{agent.name} plays {agent.spec.game.id}, not {spec.game.id}")
        return agent
    if not isinstance(agent, str | os.PathLike):
        name = getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__)
        return UserAgent(agent, spec, seed, str(name))
    loaded = _builtin(agent, spec, seed) if isinstance(agent, str) else None
    loaded = loaded or _from_disk(str(agent), spec, seed) or _from_factory(str(agent), spec, seed)
    if loaded is None:
        if re.search(r"[/\\]|\.safetensors$", str(agent)):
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
    return [*bots_for(spec.game), *([PRETRAINED] if models.shipped_for(spec.game.id) else [])]


def _builtin(text: str, spec: GameSpec, seed: int | None) -> Agent | None:
    match = _BUILTIN.fullmatch(text.strip().lower())
    if not match or match["name"] not in builtin_names(spec):
        return None
    name, version = match["name"], int(match["version"]) if match["version"] else None
    given = parse_settings(match["settings"].split(",") if match["settings"] else [])
    if name == PRETRAINED:
        _checked_settings(name, given, {})
        require("train", "the agent pretrained")
        from pokerzoo.training.agents.pretrained import load_pretrained

        return load_pretrained(spec, seed, version)

    versions = bots_for(spec.game)[name]
    version = len(versions) - 1 if version is None else version
    if version >= len(versions):
        raise ValueError(f"{name}-v{version} is newer than this pokerzoo: upgrade it")
    settings = _checked_settings(name, given, versions[version].settings)
    agent = versions[version](spec, seed, **settings)
    agent.id = f"{name}-v{version}:{','.join(f'{k}={v}' for k, v in settings.items())}".rstrip(":")
    return agent


def _checked_settings(
    name: str, given: dict[str, Any], known: dict[str, tuple[int, int, int]]
) -> dict[str, int]:
    for key in given.keys() - known.keys():
        raise ValueError(unknown_name(f"setting of {name}", key, known))
    return {
        key: whole_number(f"{name}'s {key}", given.get(key, default), least, most)
        for key, (default, least, most) in known.items()
    }


def _from_disk(text: str, spec: GameSpec, seed: int | None) -> Agent | None:
    if text.lower().endswith(".zip"):
        raise ValueError(
            f"{text}: loading an SB3 .zip runs pickled code, so we leave that to you. "
            f"In Python: {SB3_ONE_LINER}"
        )
    if not os.path.exists(os.path.expanduser(text)):  # noqa: PTH110, PTH111 (Path raises on odd names)
        return None
    require("train", "loading a checkpoint")
    from pokerzoo.training.agents.pretrained import load_neural

    return load_neural(Path(text).expanduser(), spec, seed)


def _from_factory(text: str, spec: GameSpec, seed: int | None) -> Agent | None:
    match = _FACTORY.fullmatch(text)
    if not match:
        return None
    try:
        policy = getattr(importlib.import_module(match["module"]), match["attribute"])(spec, seed)
    except Exception as error:
        raise ValueError(f"{text} raised {type(error).__name__}: {error}") from error
    return (
        load_agent(policy, spec)
        if isinstance(policy, Agent)
        else UserAgent(policy, spec, seed, text)
    )
