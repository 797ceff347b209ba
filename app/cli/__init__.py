"""The command line. Commands import their work when they run, so that `--help` answers at once."""

import io
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from pokerzoo import __version__
from pokerzoo.cli.advise import advise
from pokerzoo.cli.command import as_command, stoppable
from pokerzoo.cli.evaluate import evaluate
from pokerzoo.cli.exploit import exploit
from pokerzoo.cli.groups import curves, results
from pokerzoo.cli.help_pages import Command, Commands
from pokerzoo.cli.league import league
from pokerzoo.cli.play import play
from pokerzoo.cli.replay import replay
from pokerzoo.cli.serve import serve
from pokerzoo.cli.solve import solve
from pokerzoo.cli.terminal import complain, say, show_warning
from pokerzoo.cli.train import benchmark, sweep, train

_INTERRUPTED = 130

app = typer.Typer(
    cls=Commands, rich_markup_mode=None, add_completion=False, pretty_exceptions_enable=False
)
for command in (
    train,
    evaluate,
    league,
    results,
    curves,
    exploit,
    solve,
    advise,
    sweep,
    benchmark,
    play,
    serve,
    replay,
):
    app.command(cls=Command)(as_command(command))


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
    with stoppable() as signals:
        try:
            status = _run(sys.argv[1:] or ["--help"])
        except BaseException:
            if not signals:  # else it is what some library made of the interruption
                raise
            status = _INTERRUPTED
    sys.exit(128 + signals[-1] if status == _INTERRUPTED and signals else status)


def _run(words: list[str]) -> int:
    try:
        return app(words, "pokerzoo", standalone_mode=False) or 0
    except typer.TyperException as error:
        say(f"error: {error.format_message()}")
        return 2
    except typer.Abort:
        return _INTERRUPTED
    except (ValueError, OSError, ImportError, MemoryError) as error:
        complain(error)
        return 1
