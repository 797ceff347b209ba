"""Matches and leagues as CSV, in which users' text stays text."""

import csv
import io
import json
from collections.abc import Iterable
from typing import Any

from pokerzoo.training.arena.describing import changed_options
from pokerzoo.training.arena.evaluation import Evaluation
from pokerzoo.training.arena.leagues import League
from pokerzoo.training.storage.files import PathLike, write_atomically

_LAST_COLUMNS = ["too_few_samples", "game", "options"]


def write_csv(path: PathLike, result: Evaluation | League) -> None:
    """Write a row for each agent."""
    rows = _league_rows(result) if isinstance(result, League) else _evaluation_rows(result)
    write_rows(path, rows)


def write_rows(path: PathLike, rows: Iterable[Iterable[Any]], encoding: str = "utf-8-sig") -> None:
    """Write a CSV file. The default's byte order mark tells Excel that it is UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([[_as_cell(value) for value in row] for row in rows])
    write_atomically(path, text.getvalue().encode(encoding, "backslashreplace"))


def _evaluation_rows(evaluation: Evaluation) -> list[list[Any]]:
    header = ["agent", "id", "mean", "ci95_low", "ci95_high", "win_rate", "tie_rate", "loss_rate"]
    rows: list[list[Any]] = [[*header, "deals", *_LAST_COLUMNS, "table_differences"]]
    for r in evaluation.results:
        figures = [r.mean, *r.ci95, r.win_rate, r.tie_rate, r.loss_rate, evaluation.deals]
        rows.append([r.agent, r.id, *figures, *_last_cells(evaluation, r.too_few_samples)])
        rows[-1].append("; ".join(r.table_differences))
    return rows


def _league_rows(league: League) -> list[list[Any]]:
    rows: list[list[Any]] = [
        ["agent", "id", "rating", "ci95_low", "ci95_high", "nash_weight", "nash_average"]
    ]
    for s, means, halves in zip(league.standings, league.matrix, league.half_widths, strict=True):
        rows[0] += [f"against {s.agent}", f"half-width against {s.agent}"]
        cells = [float(number) for pair in zip(means, halves, strict=True) for number in pair]
        ratings = [s.rating, *s.ci95, s.nash_weight, s.nash_average]
        rows.append([s.agent, " ".join(s.ids), *ratings, *cells])
        rows[-1] += _last_cells(league, s.too_few_samples)
        rows[-1].append(json.dumps([each.rating for each in s.member_results]))
        rows[-1].append("; ".join(s.table_differences))
    rows[0] += [*_LAST_COLUMNS, "member_ratings", "table_differences"]
    return rows


def _last_cells(result: Evaluation | League, too_few_samples: bool) -> list[Any]:
    return [too_few_samples, result.spec.game.id, " ".join(changed_options(result.spec))]


def _as_cell(value: Any) -> Any:
    """A spreadsheet would run a name such as =1+1; an apostrophe keeps it text."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
