"""What every command needs to talk to a terminal."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rich.console import Console


class _Undeterred(Console):
    def on_broken_pipe(self) -> None:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), self.file.fileno())
        self.quiet = True


def console(stderr: bool = False, needs_reader: bool = True) -> Console:
    """Users' text stays text: no markup, no emoji codes.

    Unless it `needs_reader`, the command goes on, and writes its files, after `head` has left.
    """
    kind = Console if needs_reader else _Undeterred
    return kind(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(message: str) -> None:
    """A line for the person, kept out of the results on standard output."""
    console(stderr=True, needs_reader=False).print(printable(message), soft_wrap=True)


def printable(text: str) -> str:
    """One line, without the control codes that would steer a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def complain(error: Exception) -> None:
    if isinstance(error, OSError) and error.filename:
        say(f"error: {error.filename}: {error.strerror}")
    else:
        say(f"error: {str(error) or type(error).__name__}")


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def announce_compiling() -> None:
    """Say so once, if kernels are not in the cache."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                say("Compiling the game's kernels; later runs find them in the cache.")

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Announcer())


@contextlib.contextmanager
def task_bar(title: str) -> Iterator[Callable[[str, float, float], None]]:
    """Yields a function of the task in hand, its work done and its total. A pipe gets no bar."""
    from rich.markup import escape
    from rich.progress import Progress

    screen = console(stderr=True)
    with Progress(console=screen, transient=True, disable=not screen.is_terminal) as progress:
        bar = progress.add_task(title, total=None)

        def show(task: str, done: float, total: float) -> None:
            progress.update(bar, description=escape(printable(task)), completed=done, total=total)

        yield show


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, float], None]]:
    """`task_bar` for a single task."""
    with task_bar(title) as show:
        yield lambda done, total: show(title, done, total)
