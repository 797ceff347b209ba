"""Sending the user's files and code to workers on other machines."""

import contextlib
import importlib
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pokerzoo.training.experiments.remote.transfer import Files, pack, unpack
from pokerzoo.training.storage import runs

_FACTORY = re.compile(r"(?:^|[=,(])(\w+(?:\.\w+)*):\w+(?![\w=])")


class Inputs:
    """The files that `settings` name by relative paths, and the modules to import."""

    def __init__(self, settings: Any, imports: Iterable[str]):
        texts, self.imports = set(_texts_in(settings)), list(imports)
        self.files = pack(_files_named_in(texts), Path())
        factories = {module for text in texts for module in _FACTORY.findall(text)}
        for name in (*self.imports, *filter(_is_in_current_folder, factories)):
            _import(name)
        roots = {Path.cwd(), *(root for name in self.imports for root in _roots_of(name))}
        roots = {root for root in roots if root.name not in ("site-packages", "dist-packages")}
        self.code = _sources_under(roots)

    @contextlib.contextmanager
    def laid_out(self) -> Iterator[None]:
        """On a worker, make relative paths and imports work as where the sweep was started."""
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as code:
            unpack(self.files, Path(folder))
            unpack(self.code, Path(code))
            sys.path[:] = [code, *sys.path]
            with contextlib.chdir(folder):
                for name in self.imports:
                    _import(name)
                yield


def _import(name: str) -> None:
    try:
        importlib.import_module(name)
    except Exception as error:
        raise ValueError(f"importing {name} raised {type(error).__name__}: {error}") from error


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for each in value.items() if isinstance(value, Mapping) else value:
            yield from _texts_in(each)


def _files_named_in(texts: set[str]) -> Iterator[Path]:
    """Yield the files that the texts name, also within a name like `plan:agent=runs/a`."""
    words = texts.union(*(re.findall(r"(?<=[=(:,])[^=(),:]+", text) for text in texts))
    for path in map(Path, filter(_is_relative_path, words)):
        if ".." in path.parts:
            raise ValueError(f"{path}: a sweep sends only files from within the current folder")
        kept = (path, path / runs.CONFIG, path / runs.BEST, path / runs.LATEST)
        yield from filter(Path.is_file, kept)


def _is_relative_path(word: str) -> bool:
    try:
        return bool(word) and not Path(word).is_absolute() and Path(word).exists()
    except OSError:  # too long to be a path
        return False


def _is_in_current_folder(module: str) -> bool:
    path = Path(*module.split("."))
    return path.with_suffix(".py").is_file() or (path / "__init__.py").is_file()


def _roots_of(name: str) -> list[Path]:
    """The folders on `sys.path` in which a module was found."""
    top = sys.modules[name.partition(".")[0]]
    places = getattr(top, "__path__", None) or [getattr(top, "__file__", None)]
    return [Path(place).parent for place in places if place]


def _sources_under(roots: set[Path]) -> Files:
    """Pack the modules that were imported from these folders, and packages among them whole."""
    sources: Files = {}
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        for root in roots:
            place = root.joinpath(*name.split("."))
            if file == place / "__init__.py":
                sources |= pack(place.rglob("*.py"), root)
            elif file == place.parent / f"{place.name}.py":
                sources |= pack([file], root)
    return sources
