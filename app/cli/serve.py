"""`pokerzoo serve`: a table in the browser."""

from typing import Annotated

import typer

from pokerzoo.cli.arguments import count_option
from pokerzoo.cli.terminal import announce_compiling, say

DEFAULT_PORT = 8765
Port = Annotated[int, typer.Option(help="The port on 127.0.0.1; 0 takes any free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the address only.")]


def serve(
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Offer this agent too, such as a run folder."),
    ] = None,
    seed: Annotated[int | None, count_option("Deals every new table the same cards.")] = None,
) -> None:
    """Play, or watch agents play, in the browser."""
    from pokerzoo.envs.extras import require

    require("serve", "pokerzoo serve")
    from pokerzoo.live_table import NO_TORCH_NOTICE, default_agent
    from pokerzoo.web.live import table_app
    from pokerzoo.web.server import listening, run

    with listening(port) as listener:
        if default_agent() != "pretrained":
            say(NO_TORCH_NOTICE)
        announce_compiling()
        run(table_app(agent or [], seed), listener, open_browser=not no_browser)
