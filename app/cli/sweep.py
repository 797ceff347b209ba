"""`pokerzoo sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from pokerzoo.cli.arguments import GameOptions, Imports, Settings, count_option
from pokerzoo.cli.terminal import say


def sweep(
    configs: Annotated[
        list[str], typer.Argument(metavar="CONFIG...", help="TOML files, or shipped names.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Runs come back as FOLDER/CONFIG/seed_N.")
    ],
    seeds: Annotated[int, count_option("Runs of each config.")] = 3,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the runs in it.")] = False,
    settings: Settings = None,
    options: GameOptions = None,
    address: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", help="The head of a Ray cluster that this machine is in."
        ),
    ] = None,
    jobs: Annotated[int | None, count_option("The most runs at once; else all that fit.")] = None,
    imports: Imports = None,
) -> None:
    """Train configs × seeds on Ray Tune, on this machine or a cluster."""
    from pokerzoo.envs.extras import require

    require("sweep", "pokerzoo sweep")
    require("train", "pokerzoo sweep")
    from pokerzoo.training.sweep import plan_sweep
    from pokerzoo.training.sweep import sweep as run_sweep

    changes = [*(settings or []), *(f"options.{option}" for option in options or [])]
    plan = plan_sweep(configs, seeds, changes)
    try:
        run_sweep(plan, out, resume, address, jobs, say, imports or [])
    except KeyboardInterrupt:
        say("Stopped. The same command with --resume goes on from the last saves.")
        raise typer.Exit(130) from None
    groups = dict.fromkeys(str((out / name).parent) for name in plan)
    say(f"The runs are in {', '.join(groups)}; pokerzoo league takes each folder as a group.")
