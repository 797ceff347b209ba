"""Train an agent: what `pokerzoo train` runs."""

import time
from collections.abc import Callable, Sized
from contextlib import ExitStack
from pathlib import Path

from pokerzoo.training.agents.pretrained import checkpoint_named
from pokerzoo.training.networks.protocol import Network
from pokerzoo.training.networks.running import DivergedError
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.evaluator import Evaluator
from pokerzoo.training.selfplay.isolation import checked_device, isolated, seed_globals
from pokerzoo.training.selfplay.replicas import trainer_for
from pokerzoo.training.selfplay.resuming import Rivals, record_divergence
from pokerzoo.training.selfplay.run_folder import RunFolder, config_text
from pokerzoo.training.selfplay.signals import held_signals
from pokerzoo.training.selfplay.trainer import CLOCKS, Trainer
from pokerzoo.training.storage.clocks import with_train_seconds
from pokerzoo.training.storage.files import PathLike

MAX_LOG_ROWS = 1_000
Progress = Callable[[dict[str, float]], object]


def train(
    config: TrainConfig, out: PathLike, resume: bool = False, progress: Progress | None = None
) -> list[dict[str, float]]:
    """Train an agent, and write its checkpoints and its log to a run folder.

    In the main thread, SIGTERM, SIGHUP and Ctrl-C take their usual effect once the run is saved.

    The run seeds the global generators of Python, NumPy and torch for each rollout, and restores
    them afterwards. Runs in threads therefore take turns.

    Args:
        config: The run's settings, from `load_config`.
        out: The run folder. Unless `resume` is set, it must be new or empty.
        resume: Continue the run in `out`, if there is one.
        progress: Called after each rollout with a dict of numbers: "steps", "seconds" and the other
            columns of the log. If it raises `StopIteration`, the run is evaluated and saved, and
            ends there.

    Returns:
        The rows of the log, as in `progress.csv`, including those from before a resume.

    Raises:
        ValueError: If the config or the folder cannot be used, or training diverges.
    """
    run = RunFolder(Path(out).expanduser())
    config = run.check(config, resume)
    with ExitStack() as stack:
        with isolated(checked_device(config.device)):  # make every check before anything is written
            config, rivals, init = _inputs(config, run)
            trainer = stack.enter_context(trainer_for(config, rivals.opponents, init))
            evaluator = Evaluator(config, rivals.panel)
            stack.enter_context(run.claimed(config, resume))
            run.begin(trainer, rivals)
        try:
            _Loop(trainer, evaluator, run, progress or (lambda row: None)).finish()
        except DivergedError:
            record_divergence(run.path)
            raise
    return run.log


def check_training(config: TrainConfig, out: PathLike, resume: bool = False) -> None:
    """Raise the `ValueError` with which `train` would refuse to begin. Nothing is written."""
    run = RunFolder(Path(out).expanduser())
    config = run.check(config, resume)
    with isolated(checked_device(config.device)):
        config, rivals, init = _inputs(config, run)
        Trainer(config, rivals.opponents, init)
        Evaluator(config, rivals.panel)
    config_text(config)


def _inputs(config: TrainConfig, run: RunFolder) -> tuple[TrainConfig, Rivals, Network | None]:
    """Load the agents and the initial weights, whose network then completes the config."""
    seed_globals(config.seed % 2**32, checked_device(config.device), config.threads)
    init = None
    if config.init and not run.has_begun():
        init = checkpoint_named(config.init, config.specs()[0]).network
        config = config.with_design(**init.design)
    return config, run.rivals(config), init


class _Loop:
    """Takes a run from rollout to rollout, with its evaluations, its log and its saves."""

    def __init__(self, trainer: Trainer, evaluator: Evaluator, run: RunFolder, progress: Progress):
        self.trainer, self.evaluator, self.run, self.progress = trainer, evaluator, run, progress
        self.config = trainer.config
        last = with_train_seconds(run.log)[-1] if run.log else {}
        self._clocks = {name: last.get(name, last.get("train_seconds", 0)) for name in CLOCKS}
        self._saved_at, self._saved_steps = time.monotonic(), trainer.steps

    def finish(self) -> None:
        """Train to the end of the budget, or until `progress` raises `StopIteration`."""
        going = True
        while going and self._has_steps_left():
            if self._evaluation_is_next():  # it may take minutes, so a stop does not wait for it
                going = self._advance()
                continue
            with held_signals() as stops:
                while going and not (stops or self._evaluation_is_next()):
                    going = self._advance(stops)
                if self.trainer.steps != self._saved_steps:
                    self._save()

    def _has_steps_left(self) -> bool:
        return self.trainer.steps < self.config.total_steps

    def _evaluation_is_next(self) -> bool:
        """Whether the next rollout ends with an evaluation, as the last one always does."""
        return self.config.passes_mark(self.trainer.steps, self.config.evaluations)

    def _advance(self, stops: Sized = ()) -> bool:
        """Make one update, and report it. Returns whether `progress` lets the run go on."""
        config, trainer, run = self.config, self.trainer, self.run
        evaluating = self._evaluation_is_next()
        logging = evaluating or config.passes_mark(trainer.steps, MAX_LOG_ROWS)
        with isolated(trainer.device):
            began, cpu_began = time.perf_counter(), time.process_time()
            figures = trainer.iterate()
            self._clocks["cpu_seconds"] += time.process_time() - cpu_began
            spent = time.perf_counter() - began
            figures["steps_per_second"] = config.rollout_size / spent
            if evaluating:
                figures |= self.evaluator.figures(trainer, run)
        self._clocks["train_seconds"] += spent
        self._clocks["seconds"] += time.perf_counter() - began
        clocks = {name: round(seconds, 2) for name, seconds in self._clocks.items()}
        row = {"steps": trainer.steps, **clocks, **figures}
        if logging:
            run.log.append(row)
        if evaluating or stops or time.monotonic() - self._saved_at >= config.save_seconds:
            self._save()
        try:
            self.progress(dict(row))
        except StopIteration:
            if not evaluating:
                self._evaluate_early(row)
            return False
        return True

    def _evaluate_early(self, row: dict[str, float]) -> None:
        config, trainer, run = self.config, self.trainer, self.run
        with isolated(trainer.device):
            seed_globals(config.seed % 2**32, trainer.device, config.threads)
            last = row | self.evaluator.figures(trainer, run)
        run.log = [*(each for each in run.log if each is not row), last]
        self._save()

    def _save(self) -> None:
        with isolated(self.trainer.device):
            self.run.save(self.trainer)
        self._saved_at, self._saved_steps = time.monotonic(), self.trainer.steps
