"""`pokerzoo serve`: a table in the browser."""

from typing import TYPE_CHECKING, Annotated

import typer

from pokerzoo.cli.arguments import GameOptions, count_option, options_from
from pokerzoo.cli.terminal import announce_compiling, say

if TYPE_CHECKING:
    from pokerzoo.envs import GameSpec

DEFAULT_PORT = 8765
Port = Annotated[int, typer.Option(help="The port on 127.0.0.1; 0 takes any free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the address only.")]
ExtraAgents = Annotated[
    list[str] | None,
    typer.Option("--agent", metavar="NAME", help="Load this agent too, such as a run folder."),
]
Planner = Annotated[
    str | None, typer.Option(metavar="AGENT", help="Weighs finished hands' moves. Default: plan.")
]


def serve(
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
    from pokerzoo.web.server import listening, run

    specs = _specs(game, option)
    with listening(port) as listener:
        if default_agent() != "pretrained":
            say(NO_TORCH_NOTICE)
        announce_compiling()
        run(table_app(agent or [], seed, specs, planner), listener, open_browser=not no_browser)


def _specs(game: str | None, options: list[str] | None) -> list["GameSpec"]:
    """Without a game, each one that these options fit."""
    from pokerzoo.envs.registry import game_names, game_spec

    specs, refusals = [], []
    for name in [game] if game else game_names():
        try:
            specs.append(game_spec(name, **options_from(name, options)))
        except ValueError as error:
            refusals.append(str(error) if game else f"for {name}, {error}")
    if not specs:
        raise ValueError("; ".join(refusals))
    return specs
