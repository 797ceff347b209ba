"""Learning curves of groups of runs: a mean over the seeds, and a band around it."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import one_of, unknown_name
from pokerzoo.training.arena.statistics import half_width
from pokerzoo.training.storage.runs import PROGRESS, is_run, learning_curve, logged_columns, runs_in

BANDS = {"range": "from the lowest run to the highest", "ci95": "95% intervals over the runs"}
_NOTABLY_SHORTER = 0.8


class Curve(NamedTuple):
    x: Array
    mean: Array
    low: Array
    high: Array
    runs: int


def runs_of(folder: Path) -> list[Path]:
    runs = [folder] if is_run(folder) else runs_in(folder)
    if not runs:
        raise ValueError(f"{folder}: neither a run folder nor a folder of runs")
    return runs


def curve_of(
    runs: Sequence[Path], column: str = "panel", x: str = "steps", band: str = "range"
) -> Curve:
    """It spans what all the runs cover. Between a run's own points it is interpolated."""
    band = one_of("band", band, BANDS)
    logs = [_points(run, column, x) for run in runs]
    starts, ends = np.array([(xs[0], xs[-1]) for xs, _ in logs]).T
    grid = np.unique(np.concatenate([xs for xs, _ in logs]))
    grid = grid[(starts.max() <= grid) & (grid <= ends.min())]
    shortest = f"{runs[ends.argmin()]} ends at {ends.min():,.0f} {x}"
    if not len(grid):
        raise ValueError(f"{shortest}, before {runs[starts.argmax()]} has logged {column}")
    if ends.min() < _NOTABLY_SHORTER * ends.max():
        warnings.warn(f"{shortest}, and so does its group's curve", stacklevel=2)
    values = np.array([np.interp(grid, *log) for log in logs])
    mean = values.mean(axis=0)
    if band == "ci95" and len(runs) > 1:
        return Curve(grid, mean, mean - half_width(values), mean + half_width(values), len(runs))
    return Curve(grid, mean, values.min(axis=0), values.max(axis=0), len(runs))


def _points(run: Path, column: str, x: str) -> tuple[Array, Array]:
    points = np.array(learning_curve(run, column, x))
    xs, values = points[:, np.isfinite(points).all(axis=0)]
    if not len(xs):
        logged = logged_columns(run)
        for name in (column, x):
            if logged and name not in logged:
                raise ValueError(f"{run / PROGRESS}: {unknown_name('column', name, logged)}")
        raise ValueError(f"{run} has not logged {column} yet")
    order = xs.argsort(kind="stable")
    return xs[order], values[order]
