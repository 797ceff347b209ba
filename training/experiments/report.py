"""Results as one self-contained HTML page."""

import base64
import os
import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

from pokerzoo.envs.poker.hands import CATEGORIES
from pokerzoo.training.arena.describing import changed_options, title_of
from pokerzoo.training.arena.evaluation import Evaluation
from pokerzoo.training.arena.leagues import League
from pokerzoo.training.experiments import plots
from pokerzoo.training.experiments.curves import curve_of
from pokerzoo.training.experiments.results import column_for
from pokerzoo.training.storage.files import PathLike, write_atomically
from pokerzoo.training.storage.groups import Group, find_groups
from pokerzoo.training.storage.runs import run_holding

_WIDTHS = {"wide": plots.WIDTH, "narrow": plots.NARROW}


def write_report(path: PathLike, result: Evaluation | League) -> None:
    """Write an evaluation or a league as one self-contained HTML page.

    Args:
        path: The file to write.
        result: What `evaluate` or `league` returned. The page shows the agents' styles if they were
            measured with `style=True`.
    """
    data, unit = result.to_dict(), f"{result.spec.game.unit} per hand"
    is_league, score = isinstance(result, League), "mean"
    rows = entrants = [
        row | {"number": number, "shared_path": _shared_path(row.get("members", []))}
        for number, row in enumerate(data["results"])
    ]
    if is_league:  # as in the terminal: ratings best first, and the matrix in the order given
        score = "rating"
        rows = sorted(entrants, key=lambda row: -row[score])
    names, means = [row["agent"] for row in rows], [row[score] for row in rows]
    bounds = np.array([row["ci95"] for row in rows])

    figures = {"intervals": _in_both_widths(partial(plots.intervals, names, means, bounds, unit))}
    groups = _groups_behind(rows)
    column = column_for(groups)
    curves = {group.name: curve_of(group.runs, column) for group in groups}
    if any(curve.runs for curve in curves.values()):
        label = unit if column == "panel" else column
        figures["curves"] = _in_both_widths(partial(plots.learning_curves, curves, label))

    measures = list({name: None for row in rows for name in row["style"] or {}})
    page = _template().render(
        title=title_of(result.spec),
        unit=unit,
        data=data,
        rows=rows,
        entrants=entrants,
        is_league=is_league,
        reach=np.abs(data.get("matrix", 0)).max() or 1,
        agents=shlex.quote(data["folder"]) if data.get("folder") else "AGENT...",
        flags=_flags(result),
        figures=figures,
        curve_column=column,
        habits=[name for name in measures if name not in CATEGORIES],
        categories=[
            name for name in CATEGORIES if any((row["style"] or {}).get(name) for row in rows)
        ],
    )
    write_atomically(path, page.encode(errors="backslashreplace"))


def _flags(result: Evaluation | League) -> str:
    """Return the flags that reproduce these results, given the game and the agents."""
    words = ["--deals", str(result.deals)]
    if isinstance(result, Evaluation) and result.precision:
        words = ["--precision", str(result.precision), "--deals", str(result.max_deals)]
    words += ["--seed", str(result.seed), *["--control-variate"] * result.control_variate]
    for option in changed_options(result.spec):
        words += ["--option", option]
    return shlex.join(words)


def _shared_path(members: list[str]) -> str:
    """Return the folders with which all the members' names begin."""
    folders = Path(members[0]).parents if members else ()
    paths = (f"{folder}{os.sep}" for folder in folders)
    return next((path for path in paths if all(each.startswith(path) for each in members)), "")


def _groups_behind(rows: list[dict[str, Any]]) -> list[Group]:
    """Return the groups of runs from which the agents came. No run is in two."""
    groups, seen = [], set()
    for row in rows:
        holders = (run_holding(Path(member)) for member in row.get("members", [row["agent"]]))
        runs = [run for run in dict.fromkeys(holders) if run and run not in seen]
        seen.update(runs)
        found = find_groups(runs) if runs else []
        is_entrant = len(found) == 1 and len(runs) > 1
        groups += [replace(found[0], name=row["agent"])] if is_entrant else found
    return groups


def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    filters: dict[str, Any] = {"signed": "{:+.2f}".format, "percent": "{:.1%}".format}
    environment.filters.update(filters)
    return environment.get_template("report.html.jinja")


def _in_both_widths(draw: Callable[[float], Figure]) -> dict[str, str]:
    pictures = {name: plots.as_bytes(draw(width), "svg") for name, width in _WIDTHS.items()}
    return {
        name: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
        for name, svg in pictures.items()
    }
