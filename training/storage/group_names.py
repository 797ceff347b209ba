"""Naming groups of runs: by the folder that one has to itself, or else by what sets it apart."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pokerzoo.training.storage.run_status import IMPLIED, MACHINE_KEYS, Run, Settings
from pokerzoo.training.storage.settings import split_at_commas

_FAMILY_KEYS = "game", "algorithm", "architecture"  # many other settings follow from these
_NUMBERED = re.compile(r"(?:seed|run|job|task|trial|version|exp|out(?:put)?|[\d_.=-])+", re.I)
_CUT_SHORT = re.compile(r"[^,]*,.{119,}-[0-9a-f]{8}")  # by a sweep, for the disk's sake


def names_of(groups: Sequence[Sequence[Run]], roots: Sequence[Path]) -> list[str]:
    """Give each group a name of its own. `roots` are the folders in which they were found."""
    given = {_absolute(root): root for root in roots}
    places = [[_absolute(run.path) for run in group] for group in groups]
    top = Path(os.path.commonpath([*given]))
    tenants: dict[Path, list[int]] = {}
    for number, paths in enumerate(places):
        for folder in {folder for path in paths for folder in (path, *path.parents)}:
            tenants.setdefault(folder, []).append(number)

    def label(folder: Path) -> str:
        if len(given) == 1 and folder != top:
            return folder.relative_to(top).as_posix()
        root = next((each for each in (folder, *folder.parents) if each in given), None)
        if root:
            return (given[root] / folder.relative_to(root)).as_posix()
        return Path(folder if roots[0].is_absolute() else os.path.relpath(folder)).as_posix()

    own = [Path(os.path.commonpath(paths)) for paths in places]
    homes = [_worded_folder(folder, top) for folder in own]
    differences = {
        home: dict(zip(tenants[home], apart([groups[n][0] for n in tenants[home]]), strict=True))
        for home in set(homes)
    }
    names = []
    for number, (group, home) in enumerate(zip(groups, homes, strict=True)):
        if settings := differences[home][number]:
            names.append(settings if home == top else f"{label(home)},{settings}")
        else:
            is_clear = len(tenants[home]) == 1 and own[number] not in given
            names.append(as_typed(label(home if is_clear else own[number]), group[0].settings))
    counts = Counter(names)
    return [
        name if counts[name] == 1 else label(paths[0])
        for name, paths in zip(names, places, strict=True)
    ]


def apart(runs: Sequence[Run]) -> list[str]:
    """Describe each run by the settings that set it apart from the others, as `--set` takes them.

    Runs of different algorithms, games or networks differ in much that follows from that, so other
    settings are compared only among runs that agree in those.
    """
    readable = [run for run in runs if run.settings]
    families: dict[str, list[Run]] = {}
    for run in readable:
        families.setdefault(repr([run.recipe.get(key) for key in _FAMILY_KEYS]), []).append(run)
    leading = [key for key in _FAMILY_KEYS if key in _differing([run.recipe for run in readable])]
    texts = {}
    for family in families.values():
        known = [run.recipe for run in family]
        if len({repr(recipe) for recipe in known}) < len(family):  # then something else differs
            known = [_circumstances(run) | run.recipe for run in family]
        keys = [*leading, *_differing(known)]
        for run, settings in zip(family, known, strict=True):
            texts[run] = ",".join(f"{key}={as_text(settings.get(key, 'default'))}" for key in keys)
    return [texts.get(run, "") for run in runs]


def _circumstances(run: Run) -> Settings:
    machine = {key: run.settings.get(key, IMPLIED.get(key)) for key in MACHINE_KEYS}
    return machine | {name: each[:15] for name, each in run.rivals.items()}


def _differing(settings: list[Settings]) -> list[str]:
    keys = {key: None for each in settings for key in each}
    return [key for key in keys if any(each.get(key) != settings[0].get(key) for each in settings)]


def as_text(value: Any) -> str:
    """Spell a value as one types it: a constant schedule, or a list of one, without brackets."""
    if isinstance(value, list):
        is_constant = len(value) == 2 and value[0] == value[1] and not isinstance(value[0], dict)
        if is_constant or (len(value) == 1 and isinstance(value[0], str)):
            return as_text(value[0])
        return f"[{','.join(map(as_text, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}={as_text(each)}' for key, each in value.items())}}}"
    return str(value).lower() if isinstance(value, bool) else str(value) or '""'


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)


def _worded_folder(folder: Path, top: Path) -> Path:
    """Go up from folders whose names tell nothing, such as a launcher's numbers."""
    while folder != top and (_NUMBERED.fullmatch(folder.name) or _CUT_SHORT.fullmatch(folder.name)):
        folder = folder.parent
    return folder


def as_typed(name: str, settings: Settings) -> str:
    """Restore a grid's values, which a sweep's folder has escaped and without their spaces."""
    if not re.search(r",[^/]*=", name):
        return name
    words = []
    for word in split_at_commas(name):
        key, equals, value = unquote(word).partition("=")
        typed = as_text(settings.get(key, value))
        words.append(
            key + equals + (typed if equals and typed.replace(" ", "") == value else value)
        )
    return ",".join(words)
