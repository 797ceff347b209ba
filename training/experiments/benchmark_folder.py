"""The benchmark's results: read from the runs in a folder, whichever commands trained them.

The runs are in `ROW/STAGE/GAME,SETTINGS/seed_N`, where the stage is `tuning` or `final`. A row's
name is its algorithm's, followed after commas by every way in which it departs from the protocol.
"""

import csv
import json
import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from pokerzoo.training.arena.tables import write_rows
from pokerzoo.training.experiments import protocol
from pokerzoo.training.experiments.protocol import DESCENT, EDITION, GAMES, GRIDS, TRIALS, Point
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.selfplay.schema import PPOKeys
from pokerzoo.training.storage.files import open_text, write_atomically
from pokerzoo.training.storage.group_names import as_text, as_typed
from pokerzoo.training.storage.groups import TUNING, find_groups, runs_under
from pokerzoo.training.storage.run_status import DIVERGED, FINISHED, Run, Settings, flattened
from pokerzoo.training.storage.runs import read_log
from pokerzoo.training.storage.settings import split_at_commas

FINAL, SCORES, TRIALS_FILE, TABLE = "final", "results.csv", "tuning.json", "table.md"
LOGGED = {"exploitability": "validation_exploitability", "panel": "validation_reward"}  # by column
_ALGORITHMS_OWN = {"algorithm", "hyperparameters", *PPOKeys.model_fields}


class Score(NamedTuple):
    """One evaluation of one run: a row of `results.csv`. A run that diverged has the value NaN."""

    algorithm: str
    game: str
    seed: int
    steps: int
    seconds: float
    measure: str
    value: float


class Results(NamedTuple):
    scores: list[Score]
    trials: dict[str, dict[str, float | None]]  # by row and settings; None if it has diverged

    def updated_by(self, own: "Results") -> "Results":
        """Add rows and games, in the place of any that are here already."""
        remade = {(s.algorithm, s.game) for s in own.scores}
        kept = [s for s in self.scores if (s.algorithm, s.game) not in remade]
        return Results([*kept, *own.scores], self.trials | own.trials)


def baselines() -> Results:
    """Return the results that docs/benchmark.md shows."""
    with open_text(protocol.SUITE / SCORES) as file:
        _, *rows = csv.reader(file)
    scores = [
        Score(algorithm, game, int(seed), int(steps), float(seconds), measure, float(value))
        for algorithm, game, seed, steps, seconds, measure, value in rows
    ]
    return Results(scores, json.loads((protocol.SUITE / TRIALS_FILE).read_bytes())["trials"])


def shipped_choice(row: str) -> Point | None:
    """Return the settings that won a baseline's tuning."""
    trials = {point: v for point, v in baselines().trials.get(row, {}).items() if v is not None}
    return tuple(min(trials, key=trials.__getitem__).split()) if trials else None


def write_results(folder: Path, results: Results) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    record = {"edition": EDITION, "trials": results.trials}
    write_atomically(folder / TRIALS_FILE, json.dumps(record, indent=1) + "\n")
    write_rows(folder / SCORES, [Score._fields, *results.scores], "utf-8")


def check_edition(folder: Path) -> None:
    """Refuse a folder with anything that this edition would replace or take for its own."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if json.loads((folder / TRIALS_FILE).read_bytes())["edition"] == EDITION:
            return
    for pattern in TRIALS_FILE, "results.json", SCORES, TABLE, f"*/{TUNING}", f"*/{FINAL}":
        if found := next(folder.glob(pattern), None):
            raise ValueError(
                f"{found} is not of the benchmark's edition {EDITION}: choose another --out. "
                "pokerzoo results and curves read the runs of every edition"
            )


def results_in(folder: Path) -> Results:
    """Return the results of every row that has final runs."""
    results = Results([], {})
    for row in sorted(final.parent for final in folder.glob(f"*/{FINAL}")):
        algorithm, *marks = split_at_commas(unquote(row.name))
        trials = _trials_in(row / TUNING)
        finals: dict[Point, dict[str, list[Run]]] = {}
        for game, point, runs in _groups_in(row / FINAL):
            finals.setdefault(point, {})[game] = runs
        if not trials and [*finals] == [shipped_choice(row.name)]:
            trials = baselines().trials[row.name]
        usual = (
            map(" ".join, protocol.points_of(GRIDS[algorithm])) if algorithm in GRIDS else trials
        )
        is_retuned = len(finals) > 1 or set(trials) != set(usual)
        if len(trials) != TRIALS and algorithm != DESCENT:
            marks.append(f"trials={len(trials)}")
        for point, games in finals.items():
            own = [*marks, *point] if is_retuned else [*marks]
            for game, runs in games.items():
                own += _departures(runs[0].recipe, _recipe_of(algorithm, game), own)
            name = ",".join([algorithm, *own])
            results.trials[name] = trials
            for game in filter(games.__contains__, GAMES):
                for run in games[game]:
                    results.scores.extend(_scores_of(run, name, algorithm, game))
    return results


def _groups_in(stage: Path) -> Iterator[tuple[str, Point, list[Run]]]:
    """Yield the game, the settings and the runs of each of the stage's folders."""
    for folder in sorted(stage.glob("*")):
        if folder.name.partition(",")[0] not in GAMES or not runs_under(folder):
            continue
        group, *strays = sorted(find_groups([folder]), key=lambda group: -len(group.finished))
        for run in (run for stray in strays for run in stray.runs):
            warnings.warn(f"{run.path} is unlike the runs beside it, and is left out", stacklevel=2)
        if group.runs[0].settings:
            game, *point = split_at_commas(as_typed(folder.name, group.runs[0].settings))
            yield game, tuple(point), group.runs


def _trials_in(stage: Path) -> dict[str, float | None]:
    trials: dict[str, float | None] = {}
    for _, point, (run, *_) in _groups_in(stage):
        if (value := protocol.TRIAL_MEASURE.stored_in(run)) is not None or run.status == DIVERGED:
            trials[" ".join(point)] = value and round(value, 5)
    return trials


def _recipe_of(algorithm: str, game: str) -> Settings:
    config = load_config(protocol.source_of(algorithm, game))
    return Run(
        Path(), FINISHED, settings=flattened(config.model_dump(mode="json", exclude={"format"}))
    ).recipe


def _departures(recipe: Settings, usual: Settings, marks: list[str]) -> list[str]:
    """List the settings that are not the algorithm's to choose, unless `marks` tell of them."""
    told = {mark.partition("=")[0] for mark in marks}
    told |= {f"network.{key}" for key in told} | ({"total_steps"} if "scale" in told else set())
    same_network = recipe["architecture"] == usual["architecture"]
    return [
        f"{key}={as_text(recipe.get(key, 'default'))}"
        for key in {**recipe, **(usual if same_network else {})}
        if recipe.get(key) != usual.get(key)
        and key.partition(".")[0] not in _ALGORITHMS_OWN
        and not told & {key, key.partition(".")[0]}
    ]


def _scores_of(run: Run, name: str, algorithm: str, game: str) -> Iterator[Score]:
    """Yield a measured run's curve, from its log, and then the measures of its last checkpoint."""

    def score(row: dict[str, float], measure: str, value: float) -> Score:
        steps, seconds = int(row.get("steps", 0)), row.get("cpu_seconds", 0)
        return Score(name, game, run.seed, steps, seconds, measure, round(value, 5))

    if run.status == FINISHED and GAMES[game].measures[0].stored_in(run) is not None:
        column = next(filter(run.last.__contains__, LOGGED))
        yield from (score(r, LOGGED[column], r[column]) for r in read_log(run.path) if column in r)
    for measure in protocol.measures_of(algorithm, game):
        value = math.nan if run.status == DIVERGED else measure.stored_in(run)
        if value is not None:
            yield score(run.last, measure.name, value)
