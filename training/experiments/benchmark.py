"""Tune algorithms alike, train them in each game and measure them: `pokerzoo benchmark`."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import one_of, positive_number
from pokerzoo.training.experiments import protocol
from pokerzoo.training.experiments.benchmark_folder import (
    FINAL,
    Results,
    baselines,
    check_edition,
    results_in,
    shipped_choice,
    write_results,
)
from pokerzoo.training.experiments.benchmark_tables import write_tables
from pokerzoo.training.experiments.measures import Measure
from pokerzoo.training.experiments.processes import Report
from pokerzoo.training.experiments.protocol import (
    DESCENT,
    GAMES,
    TRIAL_MEASURE,
    TRIALS,
    TUNING_GAME,
    Point,
)
from pokerzoo.training.experiments.sweep import Workers, group_name, prepare_worker, runs_of
from pokerzoo.training.selfplay.config import TrainConfig, load_config
from pokerzoo.training.selfplay.schema import ALGORITHMS
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import PathLike
from pokerzoo.training.storage.groups import TUNING
from pokerzoo.training.storage.run_status import DIVERGED, FINISHED, read_run
from pokerzoo.training.storage.settings import key_of, parse_grid
from pokerzoo.training.train import train

_FIXED_KEYS = {"algorithm", "game", "options", "tables", "seed", "total_steps", "init"}
_FIXED_KEYS |= {"response_steps", "panel", "panel_deals"}
_LEAST_SCALE_IN_FULL = 0.1  # below it the boards and the deals shrink too, for a quick test


class Outcome(NamedTuple):
    results: Results  # the shipped baselines, and every row that the folder holds
    games: set[str]  # in which the folder has results
    failures: dict[str, str]  # the cause of each of this command's, by run


def benchmark(
    algorithms: Iterable[str],
    out: PathLike,
    games: Iterable[str] = tuple(GAMES),
    grid: Sequence[str] = (),
    settings: Sequence[str] = (),
    scale: float = 1,
    resume: bool = False,
    workers: Workers | None = None,
    progress: Callable[[str, float, float], None] = lambda *_: None,
) -> Outcome:
    """Tune each algorithm, train it in each game, and write the results of all that `out` holds.

    Args:
        algorithms: Registered names, built in or your own.
        out: The folder for the runs, `results.csv`, `table.md` and the figures.
        games: Some of the benchmark's games.
        grid: At most twelve points to tune over, such as `["entropy=0.05,0.2"]`.
        settings: Changes to every config, such as `["architecture=mlp"]`. The row's name has them.
        scale: Multiplies every budget of steps. The row's name has it, unless it is 1.
        resume: Whether to go on with the runs that `out` already holds.
        workers: How many processes to use, and what they import.
        progress: Called with the present stage, the work done and its total.

    Returns:
        The results, and the runs that failed. A trial that diverges is no failure: it just loses.
    """
    folder, scale = Path(out).expanduser(), positive_number("--scale", scale)
    games = [one_of("game of the benchmark", game, GAMES) for game in games]
    _check_keys(grid, settings)
    check_edition(folder)
    job = _Job(folder, settings, scale, resume, workers or Workers(), progress)
    chosen: dict[str, Point] = {}
    trials: _Trials = {}
    for name in map(ALGORITHMS.known, algorithms):
        if (point := job.choice_without_trials(name, games, grid)) is not None:
            chosen[name] = point
        else:
            trials[name] = job.trials(name, _points(name, grid, settings))
    samples = chosen | {name: next(iter(own)) for name, own in trials.items()}
    job.plan([*_all_of(trials), *job.finals(samples, games)])
    write_results(folder, baselines().updated_by(results_in(folder)))  # it records the edition

    winners, failures = job.tune(trials)
    failures |= job.complete("Training and measuring", job.finals(winners | chosen, games))
    own = results_in(folder)
    write_results(folder, results := baselines().updated_by(own))
    write_tables(folder, results.scores)
    return Outcome(results, {score.game for score in own.scores}, failures)


class _Task(NamedTuple):
    """One run, and what is to be measured at its end."""

    name: str  # its folder, within the benchmark's
    path: Path
    config: TrainConfig
    spec: GameSpec
    measures: list[Measure]
    seconds: int  # that it usually takes

    def has_diverged(self) -> bool:
        return read_run(self.path).status == DIVERGED

    def is_trained(self) -> bool:
        return read_run(self.path).status == FINISHED

    def is_done(self) -> bool:
        run = read_run(self.path)
        return run.status == FINISHED and None not in (m.stored_in(run) for m in self.measures)

    def complete(self, imports: Sequence[str], worker: int, report: Report) -> None:
        """Do what is left, and report the share that is done. Training counts as half of it."""

        def advance(row: dict[str, float]) -> None:
            report(min(row["steps"] / self.config.total_steps, 1) / 2)

        prepare_worker(imports, self.config, worker)
        if not self.is_trained():
            train(self.config, self.path, resume=True, progress=advance)
        (self.path / runs.RESUME).unlink(missing_ok=True)  # the reservoirs would fill the disk
        run = read_run(self.path)
        for measure in self.measures:
            if measure.stored_in(run) is None:
                measure.take(run, self.spec)
        report(1)


_Trials = dict[str, dict[Point, _Task]]  # by algorithm


@dataclass
class _Job:
    folder: Path
    settings: Sequence[str]
    scale: float
    resume: bool
    workers: Workers
    progress: Callable[[str, float, float], None]
    total: int = 0  # the usual seconds of all the runs
    done: dict[str, float] = field(default_factory=dict)  # each run's part of those, so far

    def choice_without_trials(
        self, name: str, games: list[str], grid: Sequence[str]
    ) -> Point | None:
        """A baseline is tuned anew only along with the tuning game, or away from the protocol."""
        if name == DESCENT:
            return ()
        departs = grid or self.settings or self.scale != 1
        is_tuned_here = TUNING_GAME in games or (self.folder / name / TUNING).exists()
        return None if departs or is_tuned_here else shipped_choice(name)

    def trials(self, algorithm: str, points: list[Point]) -> dict[Point, _Task]:
        return {p: self._group(TUNING, algorithm, TUNING_GAME, p, 1)[0] for p in points}

    def finals(self, chosen: dict[str, Point], games: list[str]) -> list[_Task]:
        """List the runs by game and then by seed, so that a part of them can be compared."""
        tasks = []
        for game in dict.fromkeys(games):
            seeds = dict.fromkeys(chosen, GAMES[game].seeds)
            seeds[DESCENT] = protocol.DESCENT_SEEDS if game == TUNING_GAME else 0
            groups = (self._group(FINAL, a, game, chosen[a], seeds[a]) for a in chosen if seeds[a])
            tasks += sorted(
                (task for group in groups for task in group), key=attrgetter("config.seed")
            )
        return tasks

    def plan(self, tasks: list[_Task]) -> None:
        """Refuse at once what cannot be trained, and count the rest."""
        if not tasks:
            raise ValueError(f"{DESCENT} is trained only in {TUNING_GAME}")
        self.workers.check({t.name: t.config for t in tasks if not t.is_trained()}, self.folder)
        self.total = sum(task.seconds for task in tasks)

    def tune(self, trials: _Trials) -> tuple[dict[str, Point], dict[str, str]]:
        """Return the best point of each algorithm whose trials all ended, and the failures."""
        causes = self.complete("Tuning", [t for t in _all_of(trials) if not t.has_diverged()])
        winners, failures = {}, dict[str, str]()
        for name, own in trials.items():
            left = [trial for trial in own.values() if not trial.has_diverged()]
            if left and all(trial.is_done() for trial in left):
                winners[name] = min(own, key=lambda point: _exploitability(own[point]))
            else:
                lost = [trial.name for trial in left or own.values() if not trial.is_done()]
                failures |= {run: causes.get(run, "it has diverged") for run in lost}
        return winners, failures

    def complete(self, stage: str, tasks: list[_Task]) -> dict[str, str]:
        """Bring the runs to their ends, and measure them. Returns the cause of each failure."""

        def advance(name: str, share: float) -> None:
            self.done[name] = share * seconds[name]
            self.progress(stage, sum(self.done.values()), self.total)

        seconds = {task.name: task.seconds for task in tasks}
        self.done |= {task.name: task.is_done() * task.seconds for task in tasks}
        waiting = [task for task in tasks if not self.done[task.name]]
        if tasks:
            self.workers.say(f"{stage}: {len(waiting)} of {len(tasks)} runs to do.")
        work = {task.name: partial(task.complete, self.workers.imports) for task in waiting}
        causes = self.workers.run(work, [task.config for task in waiting], advance) if work else {}
        self.done |= seconds
        return causes

    def _group(
        self, stage: str, algorithm: str, game: str, point: Point, seeds: int
    ) -> list[_Task]:
        marks = [*self.settings, *[f"scale={self.scale:g}"] * (self.scale != 1)]
        name = f"{group_name(algorithm, marks)}/{stage}/{group_name(game, point)}"
        config = protocol.config_of(algorithm, game, [*self.settings, *point])
        steps = config.total_steps * self.scale * (protocol.TRIAL_SHARE if stage == TUNING else 1)
        config = config.replace(total_steps=math.ceil(steps))
        measures = protocol.measures_of(algorithm, game)
        seconds = protocol.DESCENT_SECONDS if algorithm == DESCENT else GAMES[game].seconds
        if stage == TUNING:
            config = config.replace(seed=protocol.TRIAL_SEED, evaluations=1)
            measures, seconds = [TRIAL_MEASURE], protocol.TRIAL_SECONDS
        spec = load_config(protocol.source_of(algorithm, game)).specs()[0]
        measures = [each.thinned(min(self.scale / _LEAST_SCALE_IN_FULL, 1)) for each in measures]
        configs = runs_of({name: config}, self.folder, seeds, self.resume)
        return [
            _Task(run, self.folder / run, own, spec, measures, seconds)
            for run, own in configs.items()
        ]


def _check_keys(grid: Sequence[str], settings: Sequence[str]) -> None:
    keys = {"--grid cannot vary": set(parse_grid(grid))}
    keys["--set cannot change"] = set(map(key_of, settings))
    for refusal, given in keys.items():
        if fixed := {key.partition(".")[0] for key in given} & _FIXED_KEYS:
            raise ValueError(f"{refusal} {min(fixed)}, which the benchmark fixes")
    if both := set.intersection(*keys.values()):
        raise ValueError(f"{min(both)} is both set and in the grid: choose one")
    if (count := math.prod(map(len, parse_grid(grid).values()))) > TRIALS:
        raise ValueError(f"--grid has {count} points, but each algorithm gets {TRIALS} trials")


def _points(algorithm: str, grid: Sequence[str], settings: Sequence[str]) -> list[Point]:
    taken = set(map(key_of, settings))
    usual = [axis for axis in protocol.usual_grid(algorithm) if key_of(axis) not in taken]
    return protocol.points_of(grid or usual)


def _all_of(trials: _Trials) -> list[_Task]:
    return [trial for own in trials.values() for trial in own.values()]


def _exploitability(trial: _Task) -> float:
    value = TRIAL_MEASURE.stored_in(read_run(trial.path))
    return math.inf if value is None else value
