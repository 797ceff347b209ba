"""The parser of agents' names. It loads nothing."""

import os
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pokerzoo import models
from pokerzoo.envs import GameSpec, cow_poke_v0
from pokerzoo.envs.checks import unknown_name, whole_number
from pokerzoo.training.agents.bots import bots_for
from pokerzoo.training.frozen.fingerprint import without_code
from pokerzoo.training.storage.settings import parse_settings, parse_value, split_at_commas

PRETRAINED, PLAN, RESOLVE = "pretrained", "plan", "resolve"
PLAN_AGENTS = ("agent", "model")  # the settings that name other agents
# The methods that improve another agent, with their versions and settings. Only the newest version
# of each is kept, and an older one's name stands for it.
_METHODS = {
    PLAN: (1, (*PLAN_AGENTS, "samples", "caution", "thorough")),
    RESOLVE: (0, ("agent", "after", "safe")),
}

_SETTINGS = r"(:(?P<settings>.*=.*))?"
_BUILTIN = re.compile(r"(?P<name>[a-zA-Z]+)([-_][vV](?P<version>[0-9]{1,6}))?" + _SETTINGS)
_FACTORY = re.compile(r"(?P<module>\w+(\.\w+)*):(?P<attribute>\w+)" + _SETTINGS)
_MIXTURE = re.compile(r"mixture:(?P<settings>.*=.*)", re.IGNORECASE)


class BuiltinName(NamedTuple):
    """A built-in agent, with its default version and settings filled in. `str` gives its name."""

    name: str
    version: int
    settings: dict[str, Any]

    def __str__(self) -> str:
        settings = ",".join(
            f"{key}={_bracketed(value) if key in PLAN_AGENTS else value}"
            for key, value in self.settings.items()
        )
        return f"{self.name}-v{self.version}" + (f":{settings}" if settings else "")


class MixtureName(NamedTuple):
    members: list[str]
    weights: list[Any]

    def __str__(self) -> str:
        shares = zip(map(_bracketed, self.members), self.weights, strict=True)
        return "mixture:" + ",".join(f"{member}={weight}" for member, weight in shares)


class FactoryName(NamedTuple):
    module: str
    attribute: str
    settings: dict[str, Any]


ParsedName = BuiltinName | MixtureName | FactoryName | Path


def parse_name(name: str | os.PathLike[str], spec: GameSpec) -> ParsedName:
    """Parse a name as a mixture or a built-in agent, else as a path, else as a factory.

    A name that is none of these is returned as a path that does not exist.
    """
    if not isinstance(name, str):
        return _expanded(name)
    if match := _MIXTURE.fullmatch(name.strip()):
        shares = [each.rpartition("=") for each in split_settings(match["settings"])]
        members = [unbracketed(member) for member, _, _ in shares]
        return MixtureName(members, [parse_value(weight) for _, _, weight in shares])
    match = _BUILTIN.fullmatch(name.strip())
    if match and match["name"].lower() in (*builtin_names(spec), *_METHODS):
        return _builtin(match["name"].lower(), match["version"], match["settings"], spec)
    match = _FACTORY.fullmatch(name)
    if match and not os.path.exists(name):  # noqa: PTH110 (Path raises on odd names)
        settings = parse_settings(split_settings(match["settings"]))
        return FactoryName(match["module"], match["attribute"], settings)
    return _expanded(name)


def parts_of(name: str | os.PathLike[str], spec: GameSpec) -> Iterator[ParsedName]:
    """Yield the parsed name, and then every agent that is nested in it."""
    parsed = parse_name(name, spec)
    yield parsed
    if isinstance(parsed, MixtureName):
        for member in parsed.members:
            yield from parts_of(member, spec)
    elif isinstance(parsed, BuiltinName):
        for key in filter(parsed.settings.__contains__, PLAN_AGENTS):
            yield from parts_of(parsed.settings[key], spec)


def pinned_name(
    name: str | os.PathLike[str],
    spec: GameSpec,
    replace_path: Callable[[Path], str | os.PathLike[str]] = Path,
) -> str:
    """Add the version to every built-in agent in a name, so that later releases read it alike.

    Each file or folder in it becomes `replace_path(path)`. A factory's name stays as it is.

    >>> from pokerzoo.envs import game_spec
    >>> pinned_name("mixture:search=1,runs/a=2", game_spec("cow_poke"), lambda path: path.name)
    'mixture:(search-v1:samples=300)=1,(a)=2'
    """
    parsed = parse_name(name, spec)
    if isinstance(parsed, FactoryName):
        return str(name)
    if isinstance(parsed, Path):
        path = os.fspath(replace_path(parsed))
        return path if isinstance(parse_name(path, spec), Path) else f"./{path}"
    if isinstance(parsed, MixtureName):
        members = [pinned_name(member, spec, replace_path) for member in parsed.members]
        return str(parsed._replace(members=members))
    settings = {
        key: pinned_name(value, spec, replace_path) if key in PLAN_AGENTS else value
        for key, value in parsed.settings.items()
    }
    return str(parsed._replace(settings=settings))


def updated_id(agent_id: str) -> str:
    """Return an id as it is compared across releases: with today's `plan` and `resolve`.

    >>> updated_id("plan-v0:agent=(greedy-v0)")
    'plan-v1:agent=(greedy-v0)'
    """
    for name, (newest, _) in _METHODS.items():
        for older in range(newest):
            agent_id = agent_id.replace(f"{name}-v{older}:", f"{name}-v{newest}:")
    return without_code(agent_id)


def builtin_names(spec: GameSpec) -> list[str]:
    """List the built-in agents of a game.

    Args:
        spec: The game and its options.

    Returns:
        Their names, without versions.
    """
    pretrained = [PRETRAINED] if shipped_names(spec) else []
    resolve = [RESOLVE] if spec.game is cow_poke_v0.GAME and spec.num_players == 2 else []
    return [*bots_for(spec.game), *pretrained, PLAN, *resolve]


def shipped_names(spec: GameSpec) -> list[str]:
    """List the versions of `pretrained`, oldest first, up to the default one for `spec`."""
    table = spec.game.id, spec.option_values()
    versions, newest = sorted(models.versions_for(*table)), models.newest_for(*table)
    return [f"{PRETRAINED}-v{version}" for version in versions if version <= newest]


def split_settings(text: str) -> list[str]:
    """Split at the commas between settings, but not at those in brackets, quotes or a value.

    >>> split_settings("agent=(search:samples=9,a=1),sizes=64,64,path=a,b.pt")
    ['agent=(search:samples=9,a=1)', 'sizes=64,64', 'path=a,b.pt']
    """
    settings: list[str] = []
    for piece in split_at_commas(text) if text else ():
        if settings and "=" not in piece:
            settings[-1] += f",{piece}"
        else:
            settings.append(piece)
    return settings


def unbracketed(name: str) -> str:
    """Strip the brackets or quotes from a name that is nested in another agent's name."""
    name = name.strip()
    for opening, closing in (('"', '"'), ("'", "'"), ("(", ")")):
        if name.startswith(opening) and name.endswith(closing):
            name = name[1:-1]
    return name


def _bracketed(name: str) -> str:
    """Put a name in brackets, or in quotes if it has a stray bracket or apostrophe."""
    twice = [f"a=({name})"] * 2
    return f"({name})" if split_settings(",".join(twice)) == twice else f'"{name}"'


def _expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises on odd names)


def _builtin(name: str, version: str | None, text: str, spec: GameSpec) -> BuiltinName:
    given: dict[str, Any] = {}
    for setting in split_settings(text):
        key, _, value = setting.partition("=")
        key = key.strip().lower()
        given[key] = unbracketed(value) if key in PLAN_AGENTS else parse_value(value)

    if name in _METHODS:
        newest, known = _METHODS[name]
        _check_keys(name, given, known)
        if (older := _version(name, version, newest)) < newest:
            gone = f"{name}-v{older} is gone, so {name}-v{newest} plays in its place"
            warnings.warn(gone, stacklevel=2)
        settings = {"agent": PRETRAINED if shipped_names(spec) else "random", **given}
        return BuiltinName(name, newest, settings)
    if name == PRETRAINED:
        _check_keys(name, given, ())
        newest = models.newest_for(spec.game.id, spec.option_values())
        return BuiltinName(name, int(version or newest), {})

    bots = bots_for(spec.game)[name]
    number = _version(name, version, len(bots) - 1)
    _check_keys(name, given, bots[number].settings)
    settings = {
        key: whole_number(f"{name}'s {key}", given.get(key, default), least, most)
        for key, (default, least, most) in bots[number].settings.items()
    }
    return BuiltinName(name, number, settings)


def _version(name: str, given: str | None, newest: int) -> int:
    version = newest if given is None else int(given)
    if version > newest:
        raise ValueError(f"{name}-v{version} is newer than this pokerzoo: upgrade it")
    return version


def _check_keys(name: str, given: dict[str, Any], known: Collection[str]) -> None:
    if unknown := sorted(given.keys() - known):
        raise ValueError(unknown_name(f"setting of {name}", unknown[0], known))
