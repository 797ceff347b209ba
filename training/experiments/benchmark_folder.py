"""Reading the benchmark's results from the runs in a folder, whichever commands trained them.

The runs are in `ROW/STAGE/GAME,SETTINGS/seed_N`, where the stage is `tuning` or `final`.
"""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pokerzoo.training.experiments.baselines import MEASURES, Results, baselines
from pokerzoo.training.storage.group_names import as_typed
from pokerzoo.training.storage.groups import TUNING, find_groups, runs_under
from pokerzoo.training.storage.run_status import Run
from pokerzoo.training.storage.runs import learning_curve
from pokerzoo.training.storage.settings import split_at_commas

FINAL, MOST_TRIALS = "final", 6
Point = tuple[str, ...]  # of a grid, as settings such as "entropy=0.2"


def results_in(folder: Path) -> Results:
    """Return a row for each algorithm, scale and choice of settings that has final runs.

    A row has its folder's name. Its settings are added if that could be mistaken for another row,
    and its number of trials if it had more than the others.
    """
    results, shipped = {}, baselines()
    for row in sorted(final.parent for final in folder.glob(f"*/{FINAL}")):
        trials = {
            " ".join(point): round(runs[0].last["exploitability"], 4) if runs else None
            for _, point, runs in _groups_in(row / TUNING)
        }
        finals: dict[Point, dict[str, Any]] = {}
        for game, point, runs in _groups_in(row / FINAL):
            finals.setdefault(point, {})[game] = _curves(runs, MEASURES[game])
        is_retuned = row.name in shipped and trials.keys() != shipped[row.name]["tuning"].keys()
        for point, games in finals.items():
            marks = [*point] if len(finals) > 1 or is_retuned else []
            marks += [f"trials={len(trials)}"] if len(trials) > MOST_TRIALS else []
            name = ",".join([row.name, *marks])
            results[name] = {"tuning": trials, "settings": list(point), "games": games}
    return results


def _groups_in(stage: Path) -> Iterator[tuple[str, Point, list[Run]]]:
    """Yield the game, the settings and the finished runs of each of the stage's folders."""
    for folder in sorted(stage.glob("*")):
        if folder.name.partition(",")[0] not in MEASURES or not runs_under(folder):
            continue
        group, *strays = sorted(find_groups([folder]), key=lambda group: -len(group.finished))
        for run in (run for stray in strays for run in stray.runs):
            warnings.warn(f"{run.path} is unlike the runs beside it, and is left out", stacklevel=2)
        game, *point = split_at_commas(as_typed(folder.name, group.runs[0].settings))
        yield game, tuple(point), [run for run in group.finished if MEASURES[game] in run.last]


def _curves(runs: list[Run], measure: str) -> dict[str, list[Any]]:
    """Return the steps of the evaluations that all the runs have, and each run's figures there."""
    logs = [dict(zip(*learning_curve(run.path, measure), strict=True)) for run in runs]
    steps = [int(each) for each in logs[0] if all(each in log for log in logs)] if logs else []
    return {"steps": steps, measure: [[round(log[each], 4) for each in steps] for log in logs]}
