"""`pokerzoo replay`: recorded hands in the terminal, in the browser or as a GIF."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pokerzoo.cli.arguments import count_option
from pokerzoo.cli.serve import (
    DEFAULT_PORT,
    ExtraAgents,
    NoBrowser,
    Planner,
    Port,
    run_until_stopped,
)
from pokerzoo.cli.terminal import announce_compiling, say


def replay(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Written by evaluate --record.")],
    hand: Annotated[int, count_option("Start at this hand of the file.")] = 1,
    seat: Annotated[int | None, count_option("Show only what this seat saw.")] = None,
    web: Annotated[bool, typer.Option("--web", help="Study the hands in the browser.")] = False,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Animate one hand.")] = None,
    width: Annotated[int, count_option("The GIF's width in pixels.")] = 780,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    agent: ExtraAgents = None,
    planner: Planner = None,
) -> None:
    """Step through recorded hands, or make a GIF of one."""
    from pokerzoo.envs.extras import require
    from pokerzoo.recorded import recorded_hands
    from pokerzoo.training.arena import RecordIndex

    if web and gif:
        raise ValueError("choose one of --web and --gif")
    if (agent or planner) and not web:
        raise ValueError("--agent and --planner are for --web")
    announce_compiling()
    if gif:
        require("render", "making a GIF")
        from pokerzoo.envs.drawing.gif import gif_of
        from pokerzoo.training.storage.files import check_writable, write_atomically

        check_writable(gif)
        beats = next(recorded_hands(file, hand, seat))
        if gif.exists() and gif.samefile(file):
            raise ValueError(f"{gif} is the record itself: give the GIF another name")
        write_atomically(gif, gif_of(beats, width))
        say(f"Wrote hand {hand:,} to {gif}")
    elif web:
        require("serve", "pokerzoo replay --web")
        from pokerzoo.web.replays import replay_app
        from pokerzoo.web.server import listening

        with listening(port) as listener:
            imports = context.params["imports"] or []
            site = replay_app(RecordIndex(file), seat, hand, agent or [], planner, imports)
            run_until_stopped(site, listener, not no_browser)
    else:
        from pokerzoo.cli.dialogue import print_hands, step_through

        if sys.stdin.isatty() and sys.stdout.isatty():
            step_through(RecordIndex(file), hand, seat)
        else:
            print_hands(recorded_hands(file, hand, seat), hand)
