"""Learning curves of groups of runs: a mean over the seeds, and a band around it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.training.arena.statistics import over_seeds
from pokerzoo.training.storage.run_status import DAMAGED, FINISHED, Run
from pokerzoo.training.storage.runs import learning_curve

BANDS = {"range": "from the lowest run to the highest", "ci95": "95% intervals over the runs"}


class Curve(NamedTuple):
    x: Array
    mean: Array
    low: Array
    high: Array
    runs: Sequence[Array] = ()  # the points [2, n] of each run that is drawn
    remark: str = ""  # on how many those are, and on the others

    @classmethod
    def without_points(cls, remark: str) -> "Curve":
        nothing = np.empty(0)
        return cls(nothing, nothing, nothing, nothing, (), remark)


def curve_of(
    runs: Sequence[Run],
    column: str = "panel",
    x: str = "steps",
    band: str = "range",
    log: bool = False,
) -> Curve:
    """Average the finished runs, or while there are none, those that have logged the column.

    The mean starts once every run has a point, and is interpolated between a run's own points. A
    run that finished sooner than the others keeps its last value. With `log`, an interval is that
    of the mean's logarithm (by the delta method), so it stays above zero.
    """
    points = {run: _points(run, column, x) for run in runs if run.status != DAMAGED}
    logged = [run for run in points if points[run].size]
    finished = [run for run in logged if run.status == FINISHED]
    drawn = [points[run] for run in finished or logged]
    marks = Counter(run.status for run in runs if run.status != FINISHED)
    marks[f"without {column if x == 'steps' else f'{column} by {x}'}"] = (
        len(runs) - len(finished) - marks.total()
    )
    remarks = [f"{len(finished)} runs" if len(finished) > 1 else "1 run"] * bool(finished)
    remarks += [f"{count} {mark}" for mark, count in marks.items() if count]
    remark = "" if len(runs) == len(finished) == 1 else ", ".join(remarks)
    if not drawn:
        return Curve.without_points(f"{remark}: nothing to draw")
    if log and min(values.min() for _, values in drawn) <= 0:
        raise ValueError(f"--log cannot show {column}, which is not always above zero")

    grid = np.unique(np.concatenate([xs for xs, _ in drawn]))
    start, ends = max(xs[0] for xs, _ in drawn), [xs[-1] for xs, _ in drawn]
    grid = grid[(start <= grid) & (grid <= (max(ends) if finished else max(min(ends), start)))]
    values = np.array([np.interp(grid, *each) for each in drawn])
    mean, low, high = values.mean(axis=0), values.min(axis=0), values.max(axis=0)
    if band == "ci95" and len(drawn) > 1:
        sides = np.array([over_seeds(each).ci95 for each in values.T]).T - mean
        low, high = mean * np.exp(sides / mean) if log else mean + sides
    return Curve(grid, mean, low, high, drawn, remark)


def _points(run: Run, column: str, x: str) -> Array:
    """Return the run's finite points, in the order of `x`."""
    points = np.array(learning_curve(run.path, column, x))
    points = points[:, np.isfinite(points).all(axis=0)]
    return np.asarray(points[:, points[0].argsort(kind="stable")])
