"""Keeping a second process out of a folder that is being written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

LOCK = ".lock"


@contextmanager
def locked(folder: Path, holder: str) -> Iterator[None]:
    """Create and lock the folder. `holder` says what else could be using it, such as "run".

    The system releases the lock however the process ends. On a disk without locks, the file itself
    is the lock, and a process that is killed leaves it behind.
    """
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / LOCK
    try:
        held = FileLock(file).acquire(timeout=0)
    except Timeout:
        raise ValueError(
            f"{folder} is in use by another {holder}: wait for it to end, "
            f"or delete {file} if none is running on any machine"
        ) from None
    except (OSError, NotImplementedError) as error:
        raise ValueError(
            f"{file} cannot be locked ({error}): delete it if no {holder} is using the folder, "
            "or choose an --out that you may write to, on a disk that has file locks"
        ) from error
    with held:
        yield
