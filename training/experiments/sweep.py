"""Train configs × a grid × seeds: what `pokerzoo sweep` and `pokerzoo train --seeds` run."""

import hashlib
import importlib
import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import torch

from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.extras import require
from pokerzoo.training.experiments.processes import Task, failure_of, run_tasks
from pokerzoo.training.selfplay.config import TrainConfig, load_config
from pokerzoo.training.selfplay.resuming import config_to_resume
from pokerzoo.training.selfplay.run_folder import RunFolder
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import PathLike
from pokerzoo.training.storage.groups import runs_under
from pokerzoo.training.storage.run_status import FINISHED, read_run
from pokerzoo.training.storage.settings import key_of, parse_grid
from pokerzoo.training.train import Progress, check_training, train

MAX_RUNS = 10_000
_MAX_NAME = 120  # characters of a grid's part in a folder's name
Plan = Mapping[str, TrainConfig]  # by the folder, within the sweep's
RunProgress = Callable[[str, TrainConfig, dict[str, float]], object]


def plan_sweep(
    sources: Iterable[PathLike], grid: Iterable[str] = (), settings: Iterable[str] = ()
) -> Plan:
    """Each config at each point of a grid such as `["algorithm=ppo,mmd"]`, by its group's name.

    >>> list(plan_sweep(["cow_poke"], ["entropy=0.1,[0.2,0]"]))
    ['cow_poke,entropy=0.1', 'cow_poke,entropy=[0.2,0]']
    """
    axes, settings = parse_grid(grid), list(settings)
    if "seed" in axes:
        raise ValueError("--grid cannot vary seed: use --seeds, which pairs them across the grid")
    if both := axes.keys() & map(key_of, settings):
        raise ValueError(f"{min(both)} is both set and in the grid: choose one")
    points = list(itertools.islice(itertools.product(*axes.values()), MAX_RUNS + 1))
    _check_count(len(points))
    groups: dict[str, tuple[str, TrainConfig]] = {}
    for source, values in itertools.product(sources, points):
        point = [f"{key}={value}" for key, value in zip(axes, values, strict=True)]
        name = group_name(Path(source).stem, point)
        if name.casefold() in groups:  # as some disks compare names
            raise ValueError(f"two groups are named {name}, and would share a folder")
        groups[name.casefold()] = name, load_config(source, [*settings, *point])
    return dict(groups.values())


@dataclass(frozen=True)
class Workers:
    """Where a sweep's runs train, and who hears of it.

    `jobs` runs go at once, by default as many as fit the cores, or the Ray cluster at `address`.
    Each is in a process of its own, which first imports the modules named in `imports`. On this
    machine it imports the main script too, which must guard its work with `__name__`.
    With `in_turn` they instead train in this process, where a debugger can reach them.
    """

    jobs: int | None = None
    address: str | None = None
    imports: Sequence[str] = ()
    progress: RunProgress = lambda *_: None
    say: Callable[[str], None] = print
    in_turn: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None:
            whole_number("--jobs", self.jobs, 1, MAX_RUNS)

    def check(self, plan: Plan, folder: Path) -> None:
        """Refuse a plan with a group that cannot train. One run stands for each group."""
        for name in {Path(name).parent: name for name in plan}.values():
            config = plan[name].replace(device="cpu") if self.address else plan[name]
            try:
                check_training(config, folder / name, resume=True)
            except ValueError as error:
                raise ValueError(f"{name} cannot be trained: {error}") from error

    def train(self, plan: Plan, folder: Path) -> dict[str, str]:
        """Train every run, whatever becomes of the others. Returns the cause of each failure."""

        def report(name: str, row: dict[str, float]) -> None:
            self.progress(name, plan[name], row)

        if self.in_turn:
            causes = {
                name: failure_of(partial(train, config, folder / name, True, partial(report, name)))
                for name, config in plan.items()
            }
            return {name: cause for name, cause in causes.items() if cause}
        if self.address is not None:
            require("sweep", "--address")
            from pokerzoo.training.experiments.remote.tasks import run_on_ray

            where = self.address, self.jobs, self.imports
            return run_on_ray(plan, folder, *where, report, self._retrying, self.say)
        task = partial(_train_in_worker, self.imports)
        tasks = {name: partial(task, config, folder / name) for name, config in plan.items()}
        return self.run(tasks, plan.values(), report)

    def run(
        self,
        tasks: Mapping[str, Task],
        configs: Iterable[TrainConfig],
        report: Callable[[str, Any], None],
    ) -> dict[str, str]:
        """Run tasks that train these configs, in processes on this machine."""
        jobs = min(self.jobs or _jobs_that_fit(configs), len(tasks))
        return run_tasks(tasks, jobs, report, self._retrying)

    def _retrying(self, name: str) -> None:
        self.say(f"{name}: its worker failed; going on from the last save.")


def sweep(
    groups: Plan, out: PathLike, seeds: int, resume: bool, workers: Workers
) -> dict[str, str]:
    """Bring `seeds` runs of each group to their end, as `out/GROUP/seed_N`.

    Returns the cause of each failure, by the run's folder within `out`.
    """
    folder = Path(out).expanduser()
    plan = runs_of(groups, folder, seeds, resume)
    waiting = _unfinished(plan, folder)
    workers.check(waiting, folder)
    workers.say(f"{len(waiting)} of {len(plan)} runs to train.")
    errors = workers.train(waiting, folder) if waiting else {}
    failed = _unfinished(waiting, folder)
    return {name: errors.get(name) or read_run(folder / name).remark() for name in failed}


def group_name(config: str, point: Sequence[str]) -> str:
    """Name a group's folder so that every disk takes it. `find_groups` restores what was typed."""
    text = quote("".join(f",{each}" for each in point).replace(" ", ""), safe=",=[]()+")
    if len(text) > _MAX_NAME or text.endswith("."):
        text = f"{text[:_MAX_NAME]}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return config + text


def _check_count(count: int) -> None:
    if count > MAX_RUNS:
        raise ValueError(f"a sweep has at most {MAX_RUNS:,} runs")


def runs_of(groups: Plan, folder: Path, seeds: int, resume: bool) -> Plan:
    """List the runs, first seeds first, so that a sweep that is cut short can still be compared."""
    if runs.is_run(folder):
        raise ValueError(f"{folder} holds a run, so it cannot hold a group: choose another --out")
    _check_count(len(groups) * whole_number("--seeds", seeds, 1, MAX_RUNS))
    checked = [_group_in(folder / name, each, seeds, resume) for name, each in groups.items()]
    in_turn = itertools.chain(*zip(*(group.items() for group in checked), strict=True))
    return {path.relative_to(folder).as_posix(): config for path, config in in_turn}


def _group_in(
    folder: Path, config: TrainConfig, seeds: int, resume: bool
) -> dict[Path, TrainConfig]:
    """The runs of a group must differ in nothing but their seeds, so new ones follow the old."""
    members = [run for run in runs_under(folder) if run.parent == folder]
    if runs.is_run(folder) or any(not run.name.startswith("seed_") for run in members):
        raise ValueError(
            f"{folder} holds other runs, so it cannot hold this group: choose another --out"
        )
    if members:
        seed = load_config(members[0] / runs.CONFIG).seed
        first = seed if resume and "seed" not in config.overrides else config.seed
        config = config_to_resume(members[0], config.replace(seed=seed)).replace(seed=first)
    group = {folder / name: each for name, each in config.group(seeds).items()}
    group = {path: RunFolder(path).check(each, resume) for path, each in group.items()}
    for path, each in group.items():
        _check_budget(path, each)
    return group


def _check_budget(path: Path, config: TrainConfig) -> None:
    """A run cannot end where it has already been, so it would keep another budget than the rest."""
    run = read_run(path)
    if run.settings.get("total_steps") != config.total_steps <= run.steps:
        raise ValueError(
            f"{path} has already made {run.steps:,} steps, so its total_steps cannot become "
            f"{config.total_steps:,}: choose another --out"
        )


def _unfinished(plan: Plan, folder: Path) -> Plan:
    """A run's log is written last, so all else is there once it has reached the end."""
    found = {name: read_run(folder / name) for name in plan}
    return {
        name: plan[name]
        for name, run in found.items()
        if run.status != FINISHED or run.settings["total_steps"] != plan[name].total_steps
    }


def _jobs_that_fit(configs: Iterable[TrainConfig]) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max((cores or 1) // max(config.threads for config in configs), 1)


def prepare_worker(imports: Sequence[str], config: TrainConfig, worker: int) -> None:
    """Import the user's modules, and give each worker its own GPU."""
    for name in imports:
        importlib.import_module(name)
    if config.device in ("auto", "cuda") and torch.cuda.device_count() > 1:
        torch.cuda.set_device(worker % torch.cuda.device_count())


def _train_in_worker(
    imports: Sequence[str], config: TrainConfig, run: Path, worker: int, progress: Progress
) -> None:
    prepare_worker(imports, config, worker)
    train(config, run, resume=True, progress=progress)
