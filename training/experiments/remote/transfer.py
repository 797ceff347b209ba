"""Copying run folders between machines that share no disk."""

from collections.abc import Iterable
from pathlib import Path

from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import write_atomically

Files = dict[str, bytes]  # by relative path

# The order in which a run writes them, so that a copy cut short can be resumed like the original.
_WRITE_ORDER = {runs.CONFIG: -3, runs.AGENTS: -2, runs.RESUME: -1, runs.PROGRESS: 1}


class SweepFolder:
    """A sweep's folder, as an actor on the machine that started the sweep."""

    def __init__(self, folder: Path):
        self.folder = folder
        self._evaluations: list[tuple[str, dict[str, float]]] = []

    def fetch(self, run: str) -> Files:
        return Changes(self.folder / run).take()

    def store(self, run: str, files: Files, evaluation: dict[str, float] | None = None) -> None:
        unpack(files, self.folder / run)
        self._evaluations += [(run, evaluation)] if evaluation else []

    def take_evaluations(self) -> list[tuple[str, dict[str, float]]]:
        """Return the rows of the evaluations that have come since the last call, by run."""
        taken, self._evaluations = self._evaluations, []
        return taken


class Changes:
    """The files of a folder that are new or rewritten since they were last taken."""

    def __init__(self, folder: Path):
        self.folder = folder
        self._stamps: dict[Path, tuple[int, int, int]] = {}

    def take(self) -> Files:
        """Return the files that have changed since the last call."""
        before = self._stamps
        self._stamps = {path: _stamp(path) for path in self.folder.rglob("[!.]*") if path.is_file()}
        changed = [path for path, stamp in self._stamps.items() if before.get(path) != stamp]
        return pack(changed, self.folder)


def pack(paths: Iterable[Path], folder: Path) -> Files:
    """Read the files, keyed by their paths relative to `folder`."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def unpack(files: Files, folder: Path) -> None:
    """Write packed files into `folder`."""
    for name in sorted(files, key=lambda name: _WRITE_ORDER.get(name.partition("/")[0], 0)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write = _extend if name.startswith(f"{runs.TENSORBOARD}/") else write_atomically
        write(folder / name, files[name])


def _extend(path: Path, whole: bytes) -> None:
    """Add what is new to a log. A running TensorBoard never notices a file that was replaced."""
    with path.open("ab") as file:
        file.write(whole[file.tell() :])


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size
