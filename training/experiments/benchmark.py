"""Tune algorithms alike and train them in four games: what `pokerzoo benchmark` runs."""

import itertools
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pokerzoo.envs.checks import one_of, positive_number
from pokerzoo.training.experiments.baselines import (
    MEASURES,
    SEEDS,
    SUITE,
    Results,
    baselines,
    write_results,
)
from pokerzoo.training.experiments.benchmark_folder import (
    FINAL,
    MOST_TRIALS,
    Point,
    results_in,
)
from pokerzoo.training.experiments.sweep import (
    Plan,
    Workers,
    plan_sweep,
    runs_of,
    sweep,
)
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.schema import ALGORITHMS, unread_keys
from pokerzoo.training.storage.files import PathLike
from pokerzoo.training.storage.groups import TUNING
from pokerzoo.training.storage.run_status import DIVERGED, FINISHED, Run, read_run
from pokerzoo.training.storage.settings import key_of, parse_grid

TUNING_GAME, TUNING_SEED = "cow_endgame_small", 100
_RATES, _ENTROPIES = "learning_rate=[2e-3,0],[6e-3,0]", "entropy=0.02,0.07,0.2"
GRIDS = {
    "ppo": [_RATES, _ENTROPIES],
    "mmd": [_RATES, _ENTROPIES],
    "nash_pg": [_RATES, _ENTROPIES],
    "rnad": [_RATES, "hyperparameters.eta=0.02,0.07,0.2"],
    "nfsp": [_RATES, "hyperparameters.eta=0.1,0.25,0.5"],
    "psro": [_RATES, "hyperparameters.rounds=4,8,16"],
}
_FIXED_KEYS = {
    "algorithm",
    "game",
    "options",
    "tables",
    "total_steps",
    "init",
    "response_steps",
    "panel",
    "panel_deals",
}


class Outcome(NamedTuple):
    results: Results  # the shipped baselines, and every row that the folder holds
    games: list[str]  # in which the folder has runs
    failures: dict[str, str]  # the cause of each of this command's, by run


def benchmark(
    algorithms: Iterable[str],
    out: PathLike,
    games: Iterable[str] = tuple(MEASURES),
    grid: Sequence[str] = (),
    scale: float = 1,
    resume: bool = False,
    workers: Workers | None = None,
) -> Outcome:
    """Tune each algorithm, train it in each game, and write the results of all that `out` holds.

    Args:
        algorithms: Registered names, built in or your own.
        out: The folder for the runs, `results.json`, `table.md` and a figure for each game.
        games: Some of the benchmark's four games.
        grid: At most six points to tune over, such as `["entropy=0.05,0.2"]`. By default it is the
            algorithm's own in `GRIDS`, or else PPO's, in so far as the algorithm reads its keys.
        scale: Multiplies every budget of steps. A row at another scale than 1 says so in its name.
        resume: Whether to go on with the runs that `out` already holds.
        workers: Where to train.

    Returns:
        The results, and the runs that failed. A trial that diverges is no failure: it just loses.
    """
    scale, workers = positive_number("--scale", scale), workers or Workers()
    job = _Job(Path(out).expanduser(), scale, resume, workers)
    games = [one_of("game of the benchmark", game, MEASURES) for game in games]
    points = {name: _points(name, grid) for name in map(ALGORITHMS.known, algorithms)}
    job.check(job.finals({name: points[name][0] for name in points}, games))

    chosen, failures = job.tune(points)
    failures |= job.train(job.finals(chosen, games), SEEDS)
    own = results_in(job.folder)
    write_results(job.folder, results := baselines() | own)
    played = [game for game in MEASURES if any(game in row["games"] for row in own.values())]
    return Outcome(results, played, failures)


class _Job(NamedTuple):
    folder: Path
    scale: float
    resume: bool
    workers: Workers

    def tune(self, points: dict[str, list[Point]]) -> tuple[dict[str, Point], dict[str, str]]:
        """Return the best point of each algorithm whose trials all ended, and the failures."""
        trials = {(a, p): self._group(TUNING, a, TUNING_GAME, p) for a in points for p in points[a]}
        plan = {name: config.replace(seed=TUNING_SEED) for name, config in trials.values()}
        causes, chosen, failures = self.train(plan, 1), {}, dict[str, str]()
        for algorithm, own in points.items():
            names = {point: f"{trials[algorithm, point][0]}/seed_{TUNING_SEED}" for point in own}
            runs = {point: read_run(self.folder / name) for point, name in names.items()}
            statuses = {run.status for run in runs.values()}
            if statuses - {DIVERGED} == {FINISHED}:
                chosen[algorithm] = min(own, key=lambda point: _exploitability(runs[point]))
                for name in sorted(causes.keys() & names.values()):
                    self.workers.say(f"{name} has diverged, and so loses the tuning.")
            else:
                failures |= {name: causes[name] for name in names.values() if name in causes}
        return chosen, failures

    def finals(self, chosen: dict[str, Point], games: list[str]) -> Plan:
        return dict(self._group(FINAL, a, game, chosen[a]) for game in games for a in chosen)

    def check(self, groups: Plan) -> None:
        self.workers.check(runs_of(groups, self.folder, 1, self.resume), self.folder)

    def train(self, groups: Plan, seeds: int) -> dict[str, str]:
        return sweep(groups, self.folder, seeds, self.resume, self.workers)

    def _group(
        self, stage: str, algorithm: str, game: str, point: Point
    ) -> tuple[str, TrainConfig]:
        """Return the folder and the config of one of the benchmark's groups."""
        source, settings = SUITE / f"{game}.toml", [f"algorithm={algorithm}"]
        [(name, config)] = plan_sweep([source], point, settings).items()
        name = f"{algorithm}{'' if self.scale == 1 else f',scale={self.scale:g}'}/{stage}/{name}"
        # Earlier releases also trained responses here, and their runs must go on as they began.
        begun = read_run(self.folder / name / f"seed_{config.seed}").settings
        return name, config.replace(
            total_steps=math.ceil(config.total_steps * self.scale),
            response_steps=begun.get("response_steps", 0),
        )


def _points(algorithm: str, grid: Sequence[str]) -> list[Point]:
    usual = GRIDS.get(algorithm, GRIDS["ppo"])
    axes = parse_grid(
        grid or [axis for axis in usual if key_of(axis) not in unread_keys(algorithm)]
    )
    if fixed := sorted({key.partition(".")[0] for key in axes} & _FIXED_KEYS):
        raise ValueError(f"--grid cannot vary {fixed[0]}, which the benchmark fixes")
    if (count := math.prod(map(len, axes.values()))) > MOST_TRIALS:
        raise ValueError(f"--grid has {count} points, but each algorithm gets {MOST_TRIALS} trials")
    settings = ([f"{key}={value}" for value in values] for key, values in axes.items())
    return list(itertools.product(*settings))


def _exploitability(trial: Run) -> float:
    return trial.last.get("exploitability", math.inf) if trial.status == FINISHED else math.inf
