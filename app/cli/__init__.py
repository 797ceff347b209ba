"""The command line. Commands import their work when they run, so that `--help` answers at once."""

import io
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from pokerzoo import __version__
from pokerzoo.cli.evaluate import evaluate
from pokerzoo.cli.exploit import exploit
from pokerzoo.cli.league import league
from pokerzoo.cli.play import play
from pokerzoo.cli.replay import replay
from pokerzoo.cli.serve import serve
from pokerzoo.cli.sweep import sweep
from pokerzoo.cli.terminal import complain, say, show_warning
from pokerzoo.cli.train import train

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for command in (train, evaluate, league, exploit, sweep, play, serve, replay):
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a terminal that lacks some symbol
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # commands say how many cores they use
    sys.path.append(str(Path.cwd()))  # where a user's module:factory is likely to be
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], "pokerzoo", standalone_mode=False))
    except typer.TyperException as error:
        say(f"error: {error.format_message()}")
        sys.exit(2)
    except typer.Abort:
        sys.exit(130)
    except (ValueError, OSError, ImportError, MemoryError) as error:
        complain(error)
        sys.exit(1)
