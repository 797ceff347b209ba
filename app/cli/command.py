"""What every command gains when it is registered: `--import`, and failures that say so."""

import functools
import importlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pokerzoo.cli.arguments import Imports

_IMPORTS = inspect.Parameter(
    "imports", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Imports
)


def as_command(work: Callable[..., None]) -> Callable[..., None]:
    """A command with a parameter `imports: Imports` is told the names of the modules imported."""
    signature = inspect.signature(work)
    wants_imports = _IMPORTS.name in signature.parameters

    @functools.wraps(work)
    def command(*, imports: list[str] | None = None, **given: Any) -> None:
        names = [import_module(name) for name in imports or []]
        if wants_imports:
            given[_IMPORTS.name] = names
        try:
            work(**given)
        except (EOFError, BrokenPipeError) as error:  # Typer would exit without a word
            raise OSError(f"{type(error).__name__}: {error}") from error
        except SystemExit as stop:
            if not stop.code:
                raise ValueError("some code called exit() before the work was done") from stop
            raise

    if not wants_imports:
        with_imports = signature.replace(parameters=[*signature.parameters.values(), _IMPORTS])
        command.__signature__ = with_imports  # type: ignore[attr-defined]
        command.__annotations__ = {**work.__annotations__, _IMPORTS.name: Imports}
    return command


def import_module(given: str) -> str:
    """Import a module by its name or its file, and return its name."""
    file = Path(given).expanduser().resolve() if given.endswith(".py") else None
    if file and not file.is_file():
        raise ValueError(f"--import {given}: no such file")
    if file:
        sys.path.append(str(file.parent))
    try:
        module = importlib.import_module(file.stem if file else given)
    except (Exception, SystemExit) as error:
        raise ValueError(f"--import {given} raised {type(error).__name__}: {error}") from error
    if file and Path(getattr(module, "__file__", None) or "").resolve() != file:
        raise ValueError(f"--import {given}: another module is called {file.stem}, so rename it")
    return module.__name__
