"""Train an agent: what `pokerzoo train` runs."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from pokerzoo.training.agents import Agent, load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.arena.evaluation import spawn_seeds
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.learner import Learner
from pokerzoo.training.selfplay.replicas import learning
from pokerzoo.training.selfplay.run_folder import RunFolder
from pokerzoo.training.selfplay.warm_start import warm_start
from pokerzoo.training.solving.gauge import Gauge
from pokerzoo.training.storage.files import PathLike

MAX_LOG_ROWS = 1_000
Progress = Callable[[dict[str, float]], None]


def train(
    config: TrainConfig,
    out: PathLike,
    resume: bool = False,
    progress: Progress | None = None,
) -> list[dict[str, float]]:
    """Train into the folder `out`, and return the log. `progress` is shown each new row."""
    # Whatever can be refused is refused before anything is written.
    run = RunFolder(Path(out).expanduser())
    config, start = run.check(config, resume), None
    if config.init and not run.has_begun():
        config, start = warm_start(config)
    panel = [load_agent(name, config.specs()[0]) for name in config.panel]
    with learning(config) as learner:
        gauge = Gauge(config.specs())
        if start:
            learner.start_from(start)
        with run.claimed(config, resume):
            _go_on(run, learner, panel, gauge, progress)
    return run.log


def _go_on(
    run: RunFolder, learner: Learner, panel: list[Agent], gauge: Gauge, progress: Progress | None
) -> None:
    config = learner.config
    run.restore(learner)
    if learner.steps < config.total_steps:
        run.begin(learner)
    seconds = run.log[-1]["seconds"] if run.log else 0.0
    last_save = time.monotonic()
    while learner.steps < config.total_steps:
        began, steps_before = time.monotonic(), learner.steps
        figures = learner.improve()
        figures["steps_per_second"] = config.rollout_size / (time.monotonic() - began)

        evaluating = _passes_mark(config, config.evaluations, steps_before, learner.steps)
        if evaluating:
            agent = NeuralAgent(learner.average, learner.spec)
            figures |= _meet_panel(agent, panel, config) | gauge.figures(agent)
        seconds += time.monotonic() - began
        row = {"steps": learner.steps, "seconds": round(seconds, 2), **figures}
        saving = evaluating or time.monotonic() - last_save >= config.save_seconds
        if evaluating or _passes_mark(config, MAX_LOG_ROWS, steps_before, learner.steps):
            run.log.append(row)
        if saving:
            run.save(learner)
            last_save = time.monotonic()
        if progress:
            progress(row)


def _passes_mark(config: TrainConfig, marks: int, before: int, after: int) -> bool:
    """Of `marks` evenly spaced ones, the last at the run's end."""
    return after * marks // config.total_steps > before * marks // config.total_steps


def _meet_panel(agent: Agent, panel: list[Agent], config: TrainConfig) -> dict[str, float]:
    """The same deals each time, so that checkpoints differ by skill more than by luck."""
    specs = config.specs()
    deals = max(config.panel_deals // len(specs), 2)
    seed = spawn_seeds(config.seed, 1)[0]
    scores = {
        f"panel/{name}": float(
            np.mean(
                [
                    evaluate(spec, [agent, rival], deals=deals, seed=seed).results[0].mean
                    for spec in specs
                ]
            )
        )
        for name, rival in zip(config.panel, panel, strict=True)
    }
    return {"panel": float(np.mean(list(scores.values()))), **scores}
