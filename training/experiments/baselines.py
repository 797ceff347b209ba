"""The benchmark's results: the shipped ones, their data file, and its table and figures."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from pokerzoo import configs
from pokerzoo.training.arena.statistics import over_seeds
from pokerzoo.training.experiments import plots
from pokerzoo.training.experiments.curves import Curve
from pokerzoo.training.storage.files import write_atomically

Results = dict[str, dict[str, Any]]  # by the row's name; docs/benchmark.md has the format
SUITE, SEEDS = Path(configs.__file__).parent / "benchmark", 3
MEASURES = {  # by game: the column of a run's log that is reported
    "cow_endgame_small": "exploitability",
    "cow_endgame_medium": "exploitability",
    "cow_poke_race": "panel",
    "israeli_poker": "panel",
}
_HEADINGS = {"exploitability": "exploitability", "panel": "reward against search"}


def baselines() -> Results:
    """Return the results that docs/benchmark.md shows."""
    results: Results = json.loads((SUITE / "results.json").read_text("utf-8"))
    return results


def table_of(results: Results, game: str) -> list[list[str]]:
    """Return the headings, and a row for each algorithm that was trained in the game."""
    rows = [[name, _cell(each, game)] for name, each in results.items() if game in each["games"]]
    return [["algorithm", _HEADINGS[MEASURES[game]]], *rows]


def markdown_of(results: Results) -> str:
    """Return a table for each measure, with a column for each of its games."""
    tables = []
    for measure, heading in _HEADINGS.items():
        games = [game for game in MEASURES if MEASURES[game] == measure]
        lines = [[heading, *(f"`{game}`" for game in games)], ["---", *["--:"] * len(games)]]
        for name, result in results.items():
            if result["games"].keys() & games:
                lines.append([_as_code(name), *(_cell(result, game) for game in games)])
        tables.append("".join(f"| {' | '.join(line)} |\n" for line in lines))
    return "\n".join(tables)


def write_results(folder: Path, results: Results) -> None:
    """Write `results.json`, `table.md` and a figure for each game."""
    text = json.dumps(results, indent=1)
    one_line_lists = re.sub(r"\[\n[-\d.,e\s]*\]", lambda x: json.dumps(json.loads(x[0])), text)
    write_atomically(folder / "results.json", one_line_lists + "\n")
    write_atomically(folder / "table.md", markdown_of(results))
    for game, measure in MEASURES.items():
        played = {name: each["games"].get(game) for name, each in results.items()}
        figure = plots.learning_curves(
            {name: _curve(each, measure) for name, each in played.items() if each},
            _HEADINGS[measure],
            plots.NARROW,
            title=game,
            note="bands: from the lowest seed to the highest",
            log=measure == "exploitability",
        )
        write_atomically(folder / f"{game}.png", plots.as_bytes(figure, "png"))


def _cell(result: dict[str, Any], game: str) -> str:
    """Give the mean at the last checkpoint, half of its 95% interval, and any missing seeds."""
    if game not in result["games"]:
        return ""
    by_seed = result["games"][game][MEASURES[game]]
    if not by_seed:
        return f"({_shortfall(by_seed)})"
    mean, ci95 = over_seeds([values[-1] for values in by_seed])
    text = f"{mean:z.2f}" + (f" ± {ci95[1] - mean:.2f}" if ci95 else "")
    return f"{text} ({_shortfall(by_seed)})" if _shortfall(by_seed) else text


def _shortfall(by_seed: list[list[float]]) -> str:
    return f"{len(by_seed)} of {SEEDS} seeds finished" if len(by_seed) < SEEDS else ""


def _curve(curves: dict[str, list[Any]], measure: str) -> Curve:
    values, remark = np.array(curves[measure]), _shortfall(curves[measure])
    if not values.size:
        return Curve.without_points(remark)
    return Curve(
        np.array(curves["steps"]), values.mean(0), values.min(0), values.max(0), (), remark
    )


def _as_code(name: str) -> str:
    return "`{}`".format(name.replace("`", "'").replace("|", r"\|"))
