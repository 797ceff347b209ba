"""The command line. Commands import their work when they run, so that `--help` answers at once."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from pokerzoo import __version__
from pokerzoo.cli.evaluate import evaluate
from pokerzoo.cli.exploit import exploit
from pokerzoo.cli.league import league
from pokerzoo.cli.terminal import complain, show_warning
from pokerzoo.cli.train import train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (train, evaluate, league, exploit):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"pokerzoo {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Train, compare and play agents for Cow Poke and Israeli Poker."""


def main() -> None:
    warnings.showwarning = show_warning
    sys.path.append(str(Path.cwd()))  # where a user's module:factory is likely to be
    try:
        app()
    except (ValueError, OSError, ImportError) as error:
        complain(error)
        sys.exit(1)
