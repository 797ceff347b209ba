"""`pokerzoo serve`: a table in the browser."""

import os
import socket
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pokerzoo.cli.arguments import GameOptions, count_option, options_from
from pokerzoo.cli.command import stoppable
from pokerzoo.cli.terminal import announce_compiling, say

if TYPE_CHECKING:
    from fastapi import FastAPI

    from pokerzoo.envs import GameSpec

DEFAULT_PORT = 8765
Port = Annotated[
    int, typer.Option(metavar="N", help="The port on 127.0.0.1; 0 takes any free one.")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the address only.")]
ExtraAgents = Annotated[
    list[str] | None,
    typer.Option("--agent", metavar="NAME", help="Load this agent too, such as a run folder."),
]
Planner = Annotated[
    str | None, typer.Option(metavar="AGENT", help="The agent that reviews moves. Default: plan.")
]


def serve(
    context: typer.Context,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    agent: ExtraAgents = None,
    seed: Annotated[int | None, count_option("Deals every new table the same cards.")] = None,
    game: Annotated[
        str | None, typer.Argument(metavar="[GAME]", help="Offer only this game or endgame.")
    ] = None,
    option: GameOptions = None,
    planner: Planner = None,
) -> None:
    """Play, or watch agents play, in the browser."""
    from pokerzoo.envs.extras import require

    require("serve", "pokerzoo serve")
    from pokerzoo.live_table import NO_TORCH_NOTICE, default_agent
    from pokerzoo.web.live import table_app
    from pokerzoo.web.server import listening

    specs = _specs(game, option)
    with listening(port) as listener:
        if default_agent() != "pretrained":
            say(NO_TORCH_NOTICE)
        announce_compiling()
        site = table_app(agent or [], seed, specs, planner, context.params["imports"] or [])
        run_until_stopped(site, listener, not no_browser)


def run_until_stopped(site: "FastAPI", listener: socket.socket, open_browser: bool) -> None:
    """A signal ends the process at once.

    An agent that is thinking cannot be stopped in its thread, and an orderly exit would wait for
    it or crash under it. A server has nothing to save.
    """
    from pokerzoo.web.server import run

    with stoppable() as signals:
        try:
            run(site, listener, open_browser)
        finally:
            if signals:
                sys.stdout.flush()
                os._exit(128 + signals[0])


def _specs(game: str | None, options: list[str] | None) -> list["GameSpec"]:
    """Without a game, each one that these options fit."""
    from pokerzoo.envs.registry import game_spec
    from pokerzoo.web.live import whole_games

    specs, refusals = [], []
    for name in [game] if game else whole_games():
        try:
            specs.append(game_spec(name, **options_from(name, options)))
        except ValueError as error:
            refusals.append(str(error) if game else f"for {name}, {error}")
    if not specs:
        raise ValueError("; ".join(refusals))
    return specs
