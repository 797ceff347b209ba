"""Results as one self-contained HTML page."""

import base64
import io
import warnings
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from pokerzoo.envs.poker.hands import CATEGORIES
from pokerzoo.training.arena import plots
from pokerzoo.training.arena.evaluation import Evaluation
from pokerzoo.training.arena.leagues import League
from pokerzoo.training.storage.files import PathLike, write_atomically
from pokerzoo.training.storage.runs import run_holding


def write_report(path: PathLike, result: Evaluation | League) -> None:
    """Play with `style=True` to have the agents' styles in it."""
    data, unit = result.to_dict(), f"{result.spec.game.unit} a hand"
    rows, is_league = data["results"], isinstance(result, League)
    names = [row["agent"] for row in rows]
    means = [row["rating" if is_league else "mean"] for row in rows]
    bounds = np.array([row["ci95"] for row in rows])

    figures = {"intervals": plots.intervals(names, means, bounds, unit)}
    if isinstance(result, League):
        figures["matrix"] = plots.heat_map(names, result.matrix, result.half_widths)
    if runs := _runs_behind(result):
        figures["curves"] = plots.learning_curves(runs, f"{unit} against the panel")

    measures = list({name: None for row in rows for name in row["style"] or {}})
    page = _template().render(
        title=result.spec.game.title,
        unit=unit,
        data=data,
        is_league=is_league,
        figures={name: _as_data_url(figure) for name, figure in figures.items()},
        habits=[name for name in measures if name not in CATEGORIES],
        categories=[
            name for name in CATEGORIES if any((row["style"] or {}).get(name) for row in rows)
        ],
    )
    write_atomically(path, page.encode(errors="backslashreplace"))


def _runs_behind(result: Evaluation | League) -> dict[str, list[Path]]:
    groups: dict[str, list[Path]] = {}
    if isinstance(result, League):
        sources = [(row.agent, row.members) for row in result.standings]
    else:
        sources = [(row.agent, [row.agent]) for row in result.results]
    for name, members in sources:
        for member in members:
            run = run_holding(Path(member))
            if run and not any(run in runs for runs in groups.values()):
                groups.setdefault(name if len(members) > 1 else str(run), []).append(run)
    return groups


def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    filters: dict[str, Any] = {"signed": "{:+.2f}".format, "percent": "{:.1%}".format}
    environment.filters.update(filters)
    return environment.get_template("report.html.jinja")


def _as_data_url(figure: Figure) -> str:
    svg = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "pokerzoo"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables show every name whole
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
