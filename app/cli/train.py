"""`pokerzoo train`, `pokerzoo sweep` and `pokerzoo benchmark`."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pokerzoo.cli.arguments import GameOptions, Imports, Settings, count_option
from pokerzoo.cli.output import show_table
from pokerzoo.cli.terminal import announce_compiling, say, task_bar

if TYPE_CHECKING:
    from pokerzoo.training.experiments.sweep import RunProgress
    from pokerzoo.training.selfplay.config import TrainConfig


def train(
    config: Annotated[str, typer.Argument(help="A TOML file, or a shipped name such as cow_poke.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The folder to write.")],
    resume: Annotated[bool, typer.Option("--resume", help="Resume the run in --out.")] = False,
    settings: Settings = None,
    options: GameOptions = None,
    init: Annotated[
        str | None, typer.Option(metavar="CHECKPOINT", help="Start from these weights.")
    ] = None,
    seeds: Annotated[int | None, count_option("Train a group of runs, in RUN/seed_0, …")] = None,
    jobs: Annotated[int, count_option("With --seeds, the runs to train at once.")] = 1,
    imports: Imports = None,
) -> None:
    """Train an agent by self-play."""
    from pokerzoo.envs.extras import require

    require("train", "pokerzoo train")
    from pokerzoo.training.experiments.sweep import Workers
    from pokerzoo.training.experiments.sweep import sweep as train_groups
    from pokerzoo.training.selfplay.config import load_config
    from pokerzoo.training.selfplay.run_folder import RunFolder
    from pokerzoo.training.train import train as train_run

    if seeds is None and jobs != 1:
        raise ValueError("--jobs is for --seeds: one run takes its cores from --set threads=N")
    changes = _changes(settings, options)
    recipe = load_config(config, changes if init is None else [*changes, f"init={init}"])
    with _training() as show:
        if seeds is None:
            recipe = RunFolder(out.expanduser()).check(recipe, resume)
            train_run(recipe, out, resume, lambda row: show("", recipe, row))
        else:
            workers = Workers(jobs, None, imports or [], show, say, in_turn=jobs == 1)
            _report(train_groups({"": recipe}, out, seeds, resume, workers), seeds)
    if seeds is None:
        say(f"The run is in {out}; name that folder as an agent to use its best checkpoint.")
    else:
        say(f"The runs are in {out}, which pokerzoo results, curves and league take as a group.")


def sweep(
    configs: Annotated[
        list[str], typer.Argument(metavar="CONFIG...", help="TOML files, or shipped names.")
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Runs go in FOLDER/GROUP/seed_N.")],
    grid: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=V1,V2", help="Values to try, such as entropy=0.05,0.2."),
    ] = None,
    seeds: Annotated[int, count_option("Runs of each config at each point of the grid.")] = 3,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the runs in --out.")] = False,
    settings: Settings = None,
    options: GameOptions = None,
    address: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", help="The head of a Ray cluster that this machine is in."
        ),
    ] = None,
    jobs: Annotated[
        int | None, count_option("Runs to train at once. Default: all that fit.")
    ] = None,
    imports: Imports = None,
) -> None:
    """Train configs × a grid × seeds, on this machine or a Ray cluster."""
    from pokerzoo.envs.extras import require

    require("train", "pokerzoo sweep")
    from pokerzoo.training.experiments.sweep import Workers, plan_sweep
    from pokerzoo.training.experiments.sweep import sweep as train_groups

    groups = plan_sweep(configs, grid or [], _changes(settings, options))
    with _training() as show:
        workers = Workers(jobs, address, imports or [], show, say)
        _report(train_groups(groups, out, seeds, resume, workers), len(groups) * seeds)
    say(f"The runs are in {out}, which pokerzoo results, curves and league take as it is.")


def benchmark(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="For the runs and the results.")],
    algorithms: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ALGORITHM]...", help="Your own; by default the baselines."),
    ] = None,
    games: Annotated[
        list[str] | None,
        typer.Option("--game", metavar="GAME", help="Only this one of the benchmark's games."),
    ] = None,
    grid: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=V1,V2", help="Values to tune over: twelve points at most."),
    ] = None,
    settings: Settings = None,
    scale: Annotated[float, typer.Option(metavar="X", help="Multiplies the steps.")] = 1,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the runs in it.")] = False,
    jobs: Annotated[int | None, count_option("The most runs at once; else all that fit.")] = None,
    imports: Imports = None,
) -> None:
    """Tune and train algorithms as the baselines were, and show them in one table."""
    from pokerzoo.envs.extras import require

    for extra in "train", "report":
        require(extra, "pokerzoo benchmark")
    from pokerzoo.training.experiments.benchmark import benchmark as run_benchmark
    from pokerzoo.training.experiments.benchmark_tables import LEGEND, tables_of
    from pokerzoo.training.experiments.protocol import DESCENT, GAMES, GRIDS
    from pokerzoo.training.experiments.sweep import Workers

    with _resumable_bar() as advance:
        outcome = run_benchmark(
            algorithms or [*GRIDS, DESCENT],
            out,
            games or GAMES,
            grid or [],
            settings or [],
            scale,
            resume,
            Workers(jobs, imports=imports or [], say=say),
            advance,
        )
    for table in tables_of([s for s in outcome.results.scores if s.game in outcome.games]):
        show_table(f"{table.title}:", table.headings, table.rows)
    say(LEGEND)
    say(f"The data, the table and the figures are in {out}.")
    _report(outcome.failures)


def _report(failures: dict[str, str], runs: int | None = None) -> None:
    """Name every run that failed and its cause, and end with an error if there is one."""
    if not failures:
        return
    first, *others = (f"{name}: {cause}" for name, cause in failures.items())
    for line in others:
        say(line)
    count = f"{len(failures)} of {runs or 'the'} runs"
    raise ValueError(f"{count} did not finish (--resume tries them again). {first}")


def _changes(settings: list[str] | None, options: list[str] | None) -> list[str]:
    return [*(settings or []), *(f"options.{option}" for option in options or [])]


@contextlib.contextmanager
def _training() -> Iterator["RunProgress"]:
    """Yields what shows a run's rows. The bar follows one run to its end, and then another."""
    followed = None

    def show(run: str, config: "TrainConfig", row: dict[str, float]) -> None:
        nonlocal followed
        if followed in (None, run):
            advance(f"Training {run}", row["steps"], config.total_steps)
            followed = run if row["steps"] < config.total_steps else None
        if "panel" in row:
            scores = ", ".join(f"{row[f'panel/{n}']:+.2f} against {n}" for n in config.panel)
            if "exploitability" in row:
                scores += f"; exploitability {row['exploitability']:.3f}"
            say(f"{run}{row['steps']:>12,.0f} steps {row['seconds']:>6,.0f} s   {scores}")

    with _resumable_bar() as advance:
        yield show


@contextlib.contextmanager
def _resumable_bar() -> Iterator[Callable[[str, float, float], None]]:
    announce_compiling()
    with task_bar("Training") as advance:
        try:
            yield advance
        except KeyboardInterrupt:
            say("Stopped. The same command with --resume continues from the last save.")
            raise typer.Exit(130) from None
