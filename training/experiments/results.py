"""Where groups of runs ended: each one's mean over its seeds, and its difference from another."""

import math
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pokerzoo.envs.checks import one_of
from pokerzoo.training.arena.statistics import over_seeds, unpaired_difference
from pokerzoo.training.storage.group_names import apart
from pokerzoo.training.storage.groups import Group
from pokerzoo.training.storage.run_status import FINISHED, Run
from pokerzoo.training.storage.settings import split_at_commas

UNMEASURED = "unmeasured"  # it has finished, but its last evaluation lacks the column


@dataclass(frozen=True)
class RunScore:
    path: str
    seed: int
    status: str
    finished: bool  # and so counted
    steps: int  # of its last evaluation
    value: float | None  # there


@dataclass(frozen=True)
class GroupScore:
    """Only finished runs count. The mean needs one of them, and the interval two."""

    name: str
    settings: str  # those that set it apart from the other groups
    mean: float | None
    ci95: tuple[float, float] | None
    steps: int | None
    finished: int
    unfinished: int  # all the others, whatever their status
    runs: list[RunScore]
    remarks: list[str]  # on each run that does not count, repeated seeds included

    @property
    def by_seed(self) -> dict[int, float]:
        return {run.seed: run.value for run in self.runs if run.finished and run.value is not None}


@dataclass(frozen=True)
class Comparison:
    """A group's mean minus that of the group that all are compared with."""

    difference: float | None = None
    difference_ci95: tuple[float, float] | None = None
    pairs: int = 0  # the seeds that were paired, or 0 if the interval is Welch's


def column_for(groups: Sequence[Group], name: str | None = None) -> str:
    """Return the column as the logs spell it.

    The default is the exact figure if every evaluated run has it, as that says more than a panel.
    """
    runs = [run for group in groups for run in group.runs]
    evaluated = [run for run in runs if run.last]
    if name is None:
        is_exact = evaluated and all("exploitability" in run.columns for run in evaluated)
        return "exploitability" if is_exact else "panel"
    logged = {column: None for run in runs for column in run.columns}
    return one_of("column", name, logged) if evaluated else name


def warn_if_unlike(groups: Sequence[Group], column: str) -> None:
    """Warn of what no config shows within a group, and of a column that measures unlike things."""
    for group in groups:
        if len(histories := sorted({run.history for run in group.finished} - {""})) > 1:
            message = f"the runs of {group.name} were not trained alike: {'; or '.join(histories)}"
            warnings.warn(message, stacklevel=2)
    runs = [group.runs[0] for group in groups if group.runs[0].settings]
    games = [
        {key: value for key, value in run.recipe.items() if key.startswith(("game", "options."))}
        | {"tables": run.recipe.get("tables")}
        for run in runs
    ]
    panels = [{run.rivals.get(name, name) for name in run.recipe.get("panel", ())} for run in runs]
    if any(game != games[0] for game in games):
        unlike = "played different games, or with different options"
    elif column == "panel" and any(panel != panels[0] for panel in panels):
        unlike = "were evaluated against different panels"
    else:
        return
    warnings.warn(f"the groups {unlike}, so their figures are not comparable", stacklevel=2)


def scores_of(groups: Sequence[Group], column: str) -> list[GroupScore]:
    """Summarise each group's `column` at its runs' last evaluations."""
    scores = []
    for group, settings in zip(groups, apart([group.runs[0] for group in groups]), strict=True):
        runs = [_run_score(run, column) for run in group.runs]
        counted = [run for run in runs if run.finished]
        values = [run.value for run in counted if run.value is not None]
        remarks = [
            _remark(run, score, column)
            for run, score in zip(group.runs, runs, strict=True)
            if not score.finished
        ]
        mean, ci95 = over_seeds(values) if values else (None, None)
        steps = max((run.steps for run in counted), default=None)
        counts = len(counted), len(runs) - len(counted)
        remarks += group.repetitions()
        scores.append(GroupScore(group.name, settings, mean, ci95, steps, *counts, runs, remarks))
    return scores


def _run_score(run: Run, column: str) -> RunScore:
    value = run.last.get(column, math.nan)
    status = UNMEASURED if run.status == FINISHED and not math.isfinite(value) else run.status
    steps, figure = int(run.last.get("steps", 0)), value if math.isfinite(value) else None
    return RunScore(str(run.path), run.seed, status, status == FINISHED, steps, figure)


def _remark(run: Run, score: RunScore, column: str) -> str:
    if score.status == UNMEASURED:
        return f"{run.path} has no finite {column} at its last checkpoint"
    so_far = "" if score.value is None else f": {score.value:.3g} at {score.steps:,} steps"
    return run.remark() + so_far


def chosen_by(wanted: str, scores: Sequence[GroupScore]) -> GroupScore:
    """Return the one group that has this name, lies in this folder, or has these settings."""
    folder = Path(os.path.realpath(os.path.expanduser(wanted)))  # noqa: PTH111 (never raises)
    words = {word.strip() for word in split_at_commas(wanted)}
    for matches in (
        [s for s in scores if s.name == wanted],
        [s for s in scores if any(Path(r.path).resolve().is_relative_to(folder) for r in s.runs)],
        [s for s in scores if words <= {*split_at_commas(f"{s.name},{s.settings}")}],
    ):
        if len(matches) == 1:
            return matches[0]
    names = "; ".join(score.name for score in scores)
    raise ValueError(f"--against {wanted} must name exactly one of the groups: {names}")


def compared(score: GroupScore, base: GroupScore) -> Comparison:
    """Compare two groups: paired by seed if they share most of their seeds, or else unpaired."""
    own, other = score.by_seed, base.by_seed
    if not own or not other:
        return Comparison()
    if score is base:
        return Comparison(0.0)
    shared = sorted(own.keys() & other.keys())
    if len(shared) > max(len(own), len(other), 2) / 2:
        return Comparison(*over_seeds([own[seed] - other[seed] for seed in shared]), len(shared))
    return Comparison(*unpaired_difference([*own.values()], [*other.values()]))


def labelled(groups: Sequence[Group], labels: Sequence[str]) -> list[Group]:
    """Give the groups these names, in their order, if there are any."""
    names = labels or [group.name for group in groups]
    if not len(groups) == len(names) == len(set(names)):
        found = "; ".join(group.name for group in groups)
        raise ValueError(f"give each group a --label of its own, or none: {found}")
    return [replace(group, name=name) for group, name in zip(groups, names, strict=True)]
