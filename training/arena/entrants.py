"""The entrants of a league: agents, groups of runs, or the checkpoints of one run."""

import os
import posixpath
import warnings
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import is_sequence
from pokerzoo.training.agents import Agent, builtin_names, load_agent
from pokerzoo.training.storage.groups import find_groups, runs_under
from pokerzoo.training.storage.run_status import FINISHED, read_run
from pokerzoo.training.storage.runs import checkpoints_of, is_run

MAX_MEMBERS = 64
Groups = list[tuple[str | None, list[Any]]]  # each has a name, if one was given, and its agents


class Entrant(NamedTuple):
    """One agent, or a group that is rated as one."""

    name: str
    members: list[Agent]
    identity: Hashable  # the same for copies of one entrant


def load_entrants(
    agents: Sequence[Any] | Mapping[str, Any], spec: GameSpec, seed: int
) -> list[Entrant]:
    """Load the `agents` that `league` was given."""
    if folder := sole_folder(agents, spec):
        groups = _parts_of(folder, spec)
    else:
        groups = [group for name, agent in _named(agents) for group in _entered(name, agent, spec)]
    sizes = [len(group) for _, group in groups]
    if len(groups) < 2 or min(sizes) == 0 or sum(sizes) > MAX_MEMBERS:
        raise ValueError(
            f"a league takes 2 to {MAX_MEMBERS} agents, or a run with that many checkpoints; "
            f"this is {sum(sizes)} in {len(groups)} entries"
        )
    return [_load_entrant(name, group, spec, seed) for name, group in groups]


def sole_folder(agents: Sequence[Any] | Mapping[str, Any], spec: GameSpec) -> Path | None:
    """Return the folder that a league was given alone, which then stands for its contents."""
    named = _named(agents)
    return _folder_of(named[0][1], spec) if len(named) == 1 else None


def groups_of(agent: Any, spec: GameSpec, name: str | None = None) -> dict[str, list[Path]]:
    """Return the finished runs of each group in the folder that `agent` names, by the group's name.

    The result is empty if `agent` is one run, or is no folder. Each run that does not count is
    left out with a warning. `name` replaces the folder's path in the groups' names.
    """
    if not (folder := _folder_of(agent, spec)):
        return {}
    if is_run(folder) and any(map(is_run, folder.glob("seed_*"))):
        raise ValueError(
            f"{folder} is both a run and a group of runs: move its seed_* folders to another folder"
        )
    if is_run(folder) or not runs_under(folder):
        return {}
    name, found = str(agent) if name is None else name, find_groups([folder])
    remarks = [remark for group in found for remark in group.remarks()]
    if not any(group.finished for group in found):
        raise ValueError(f"{agent} has no finished run: {remarks[0]}")
    for remark in remarks:
        warnings.warn(f"{remark}, so it is left out", stacklevel=3)
    groups = {}
    for group in found:
        title = name if len(found) == 1 else posixpath.join(name, group.name)
        if len(group.finished) < len(group.runs):
            title += f" ({len(group.runs) - len(group.finished)} left out)"
        groups[title] = [run.path for run in group.finished]
    return {title: runs for title, runs in groups.items() if runs}


def runs_of_group(agent: Any, spec: GameSpec) -> list[Path]:
    """List the finished runs in the folder that `agent` names, if any. It must hold one group."""
    groups = groups_of(agent, spec)
    if len(groups) > 1:
        raise ValueError(f"{agent} holds several groups of runs, so name one: {'; '.join(groups)}")
    return next(iter(groups.values()), [])


def _named(agents: Sequence[Any] | Mapping[str, Any]) -> list[tuple[str | None, Any]]:
    if isinstance(agents, Mapping):
        return list(agents.items())
    return [(None, agent) for agent in ([agents] if _is_name(agents) else agents)]


def _entered(name: str | None, agent: Any, spec: GameSpec) -> Groups:
    """Return the entrants that one of a league's `agents` stands for."""
    if not is_sequence(agent):
        return [*groups_of(agent, spec, name).items()] or [(name, [agent])]
    folders = [_folder_of(each, spec) for each in agent]
    runs = [folder for folder in folders if folder and is_run(folder)]
    if not runs or len(runs) < len(agent):
        return [(name, list(agent))]
    found = find_groups(runs)
    if len(found) > 1:
        kinds = "; ".join(group.name for group in found)
        warnings.warn(
            f"these runs of one entrant are not seeds of one recipe: {kinds}", stacklevel=4
        )
    return [(name, [run.path for group in found for run in group.runs])]


def _load_entrant(name: str | None, given: list[Any], spec: GameSpec, seed: int) -> Entrant:
    members = [load_agent(each, spec, seed) for each in given]
    name = name or " + ".join(member.name for member in members)
    folders = [_folder_of(each, spec) for each in given]
    statuses = {read_run(folder).status for folder in folders if folder and is_run(folder)}
    if marks := sorted(statuses - {FINISHED}):
        name += f" ({', '.join(marks)})"
    # The id of a user's own object is only its name, which others may share.
    ids = [one.id if _is_name(each) else id(each) for each, one in zip(given, members, strict=True)]
    return Entrant(name, members, tuple(ids))


def _parts_of(folder: Path, spec: GameSpec) -> Groups:
    """List a run's checkpoints, a group's runs, or a sweep's groups."""
    groups = groups_of(folder, spec, name="")
    if len(groups) > 1:
        return [*groups.items()]
    if runs := next(iter(groups.values()), []):
        return [(run.relative_to(folder).as_posix(), [run]) for run in runs]
    return [(_short_name(path), [path]) for path in checkpoints_of(folder)]


def _is_name(agent: Any) -> bool:
    return isinstance(agent, str | os.PathLike)


def _folder_of(agent: Any, spec: GameSpec) -> Path | None:
    if not _is_name(agent) or agent in builtin_names(spec):
        return None
    path = os.path.expanduser(agent)  # noqa: PTH111 (Path raises on odd names)
    return Path(path) if os.path.isdir(path) else None  # noqa: PTH112


def _short_name(checkpoint: Path) -> str:
    steps = checkpoint.stem.removeprefix("step_")
    return f"{int(steps):,} steps" if steps.isdecimal() else checkpoint.name
