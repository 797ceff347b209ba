"""A round robin of agents, or of groups of runs."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import MAX_SEED, whole_number
from pokerzoo.training.agents import Agent, builtin_names, load_agent
from pokerzoo.training.arena.evaluation import (
    DEFAULT_DEALS,
    MAX_DEALS,
    AgentResult,
    Progress,
    evaluate,
    provenance,
    table_for,
)
from pokerzoo.training.storage.runs import checkpoints_of, is_run, runs_in

MAX_MEMBERS = 64
MAX_PAYOFFS = 200_000_000


@dataclass(frozen=True)
class Standing:
    agent: str
    members: list[str]  # the agents of a group, or else the one
    ids: list[str]
    rating: float  # mean reward a hand against the whole field, itself included
    ci95: tuple[float, float]
    nash_weight: float
    nash_average: float  # reward a hand against the Nash mixture
    by_seat: list[float]
    style: dict[str, float] | None


@dataclass(frozen=True, eq=False)
class League:
    spec: GameSpec
    seed: int
    deals: int  # for each pair
    standings: list[Standing]
    matrix: Array  # [i, j]: the reward a hand of i against j
    half_widths: Array  # of its 95% intervals

    def to_dict(self) -> dict[str, Any]:
        bounds = np.stack([self.matrix - self.half_widths, self.matrix + self.half_widths], axis=-1)
        return {
            **provenance(self.spec, self.seed),
            "deals": self.deals,
            "results": [asdict(standing) for standing in self.standings],
            "matrix": self.matrix.tolist(),
            "matrix_ci95": bounds.tolist(),
        }


def league(
    game: Any,
    agents: Sequence[Any] | Mapping[str, Any],
    *,
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    control_variate: bool = False,
    style: bool = False,
    num_threads: int = 1,
    progress: Progress | None = None,
) -> League:
    """Every entrant plays every other on the same deals.

    An entrant is an agent or a group: a list of agents, or a folder of runs. A group's intervals
    cover the spread of its members as well as the deals. One run folder alone stands for all of
    its checkpoints. At a table of more than two, each of a pair in turn sits alone among the other.
    """
    spec = table_for(game, [None, None], options)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    entrants = _entrants(agents, spec, seed)
    members = [member for _, group in entrants for member in group]
    team = np.repeat(np.arange(len(entrants)), [len(group) for _, group in entrants])
    deals = whole_number("deals", deals, 2, min(MAX_DEALS, MAX_PAYOFFS // len(members) ** 2))

    pair_up = itertools.combinations if spec.num_players == 2 else itertools.permutations
    pairs = [(a, b) for a, b in pair_up(range(len(members)), 2) if team[a] != team[b]]
    payoffs = np.zeros((deals, len(members), len(members)), np.float32)
    seen: list[list[AgentResult]] = [[] for _ in entrants]
    for number, (a, b) in enumerate(pairs):
        match = evaluate(
            spec,
            [members[a], members[b]],
            deals=deals,
            seed=seed,
            control_variate=control_variate,
            style=style,
            num_threads=num_threads,
        )
        share = match.payoffs[:, 0] / (1 if spec.num_players == 2 else 2)
        payoffs[:, a, b] += share
        payoffs[:, b, a] -= share
        seen[team[a]].append(match.results[0])
        seen[team[b]].append(match.results[1])
        if progress:
            progress(number + 1, len(pairs))

    # SciPy's statistics take a second to import, which evaluations need not wait for.
    from pokerzoo.training.arena.ratings import nash_mixture, ratings_of, summarise

    matrix, half_widths, rating_intervals = summarise(payoffs, team, seed)
    mixture = nash_mixture(matrix)
    standings = [
        Standing(
            name,
            [member.name for member in group],
            [member.id for member in group],
            float(ratings_of(matrix)[number]),
            rating_intervals[number],
            float(mixture[number]),
            float(matrix[number] @ mixture),
            np.mean([result.by_seat for result in seen[number]], axis=0).tolist(),
            _mean_style(seen[number]) if style else None,
        )
        for number, (name, group) in enumerate(entrants)
    ]
    return League(spec, seed, deals, standings, matrix, half_widths)


def _entrants(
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


def _mean_style(results: list[AgentResult]) -> dict[str, float]:
    styles = [result.style or {} for result in results]
    names = {name: None for style in styles for name in style}
    return {name: float(np.mean([s[name] for s in styles if name in s])) for name in names}
