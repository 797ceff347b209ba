"""Who is in a league: agents, groups of runs, or the checkpoints of one run."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pokerzoo.envs import GameSpec
from pokerzoo.training.agents import Agent, builtin_names, load_agent
from pokerzoo.training.storage.runs import checkpoints_of, is_run, runs_in

MAX_MEMBERS = 64


def load_entrants(
    agents: Sequence[Any] | Mapping[str, Any], spec: GameSpec, seed: int
) -> list[tuple[str, list[Agent]]]:
    def folder_of(agent: Any) -> Path | None:
        is_path = isinstance(agent, str | os.PathLike) and agent not in builtin_names(spec)
        return Path(agent).expanduser() if is_path and os.path.isdir(agent) else None  # noqa: PTH112

    given = [agents] if isinstance(agents, str | os.PathLike) else agents
    named: list[tuple[str | None, Any]] = (
        list(given.items()) if isinstance(given, Mapping) else [(None, agent) for agent in given]
    )
    if len(named) == 1 and (folder := folder_of(named[0][1])):
        parts = checkpoints_of(folder) if is_run(folder) else runs_in(folder)
        named = [(_short_name(part), part) for part in parts]

    groups = []
    for name, agent in named:
        folder = folder_of(agent)
        if folder and runs_in(folder):
            name, agent = name or str(agent), runs_in(folder)
        groups.append((name, list(agent) if isinstance(agent, list | tuple) else [agent]))
    sizes = [len(group) for _, group in groups]
    if len(groups) < 2 or min(sizes) == 0 or sum(sizes) > MAX_MEMBERS:
        raise ValueError(
            f"a league takes 2 to {MAX_MEMBERS} agents, or a run with that many checkpoints; "
            f"this is {sum(sizes)} in {len(groups)} entries"
        )
    loaded = [(name, [load_agent(each, spec, seed) for each in group]) for name, group in groups]
    return [(name or " + ".join(each.name for each in group), group) for name, group in loaded]


def _short_name(path: Path) -> str:
    steps = path.stem.removeprefix("step_")
    return f"{int(steps):,} steps" if path.is_file() and steps.isdecimal() else path.name
