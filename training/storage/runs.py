"""Reading run folders. This needs no torch."""

import contextlib
import csv
import io
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pokerzoo.training.storage.files import open_text

CONFIG, PROGRESS, RESUME = "config.toml", "progress.csv", "resume.safetensors"
BEST, LATEST = "best.safetensors", "latest.safetensors"
CHECKPOINTS, TENSORBOARD, PROVENANCE = "checkpoints", "tensorboard", "provenance.json"
OUTPUTS = PROGRESS, RESUME, CHECKPOINTS
_NOT_RECIPE = "seed", "device", "threads", "save_seconds"
AGENTS = "agents"  # copies of the files among the opponents and the panel


def is_run(folder: Path) -> bool:
    return (folder / CONFIG).is_file()


def runs_in(folder: Path) -> list[Path]:
    """List the runs of a group, which is a folder of run folders as `train --seeds` makes."""
    if is_run(folder) and any(map(is_run, folder.glob("seed_*"))):
        raise ValueError(
            f"{folder} is both a run and a group of runs: move its seed_* folders to another folder"
        )
    if not folder.is_dir() or is_run(folder):
        return []
    return sorted(filter(is_run, folder.iterdir()), key=_natural_order)


def groups_in(folders: Sequence[Path]) -> dict[str, list[Path]]:
    """Find the groups of runs in or under the folders, by name. A single run is a group of one.

    A group's name is its path, relative to the folder if only one is given and it holds the group.
    """
    groups: dict[str, list[Path]] = {}
    for folder in folders:
        root = Path(os.path.expanduser(folder))  # noqa: PTH111 (Path raises on odd names)
        found = dict(_groups_under(root)) if root.is_dir() else {}
        if not found:
            raise ValueError(f"{folder}: neither a run folder nor a folder of runs")
        prefix = Path() if len(folders) == 1 and root not in found else folder
        for path, runs in found.items():
            name = (prefix / path.relative_to(root)).as_posix()
            if name in groups:
                raise ValueError(f"{name} is given twice")
            groups[name] = runs
    return groups


def _groups_under(folder: Path) -> Iterator[tuple[Path, list[Path]]]:
    runs = runs_in(folder)
    if is_run(folder):
        yield folder, [folder]
        return
    seeds = runs if _are_one_recipe(runs) else [run for run in runs if run.match("seed_*")]
    if seeds:
        yield folder, seeds
    for inner in sorted(folder.iterdir(), key=_natural_order):
        if (
            inner.is_dir()
            and inner not in seeds
            and (is_run(inner) or not _is_hidden_or_link(inner))
        ):
            yield from _groups_under(inner)


def _is_hidden_or_link(folder: Path) -> bool:
    return folder.name.startswith(".") or folder.is_symlink()  # a link may lead in a circle


def _are_one_recipe(runs: list[Path]) -> bool:
    recipes = [{k: v for k, v in config_of(run).items() if k not in _NOT_RECIPE} for run in runs]
    return all(recipe == recipes[0] for recipe in recipes)


def _natural_order(path: Path) -> list[Any]:
    """Return a sort key that puts seed_2 before seed_10, and 0.05 before 0.2."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", path.name)
    return [float(part) if number % 2 else part for number, part in enumerate(parts)]


def config_of(run: Path) -> dict[str, Any]:
    """Read the run's config as plain values, without checking it."""
    try:
        with open_text(run / CONFIG) as file:
            return tomllib.loads(file.read())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{run / CONFIG}: not a run's config ({error})") from error


def is_finished(run: Path, total_steps: int | None = None) -> bool:
    """Whether the run's log reaches `total_steps`, by default those of its own config."""
    total = config_of(run).get("total_steps", 0) if total_steps is None else total_steps
    if not isinstance(total, int | float):
        raise ValueError(f"{run / CONFIG}: total_steps must be a number")
    try:
        return max(learning_curve(run, "steps")[0], default=0) >= total
    except ValueError:  # a damaged log, which resuming rewrites
        return False


def run_holding(path: Path) -> Path | None:
    """Return the run folder that `path` is, or is a checkpoint of."""
    if not os.path.exists(path):  # noqa: PTH110 (Path raises on odd names)
        return None
    return next(filter(is_run, [path, path.parent, path.parent.parent]), None)


def checkpoints_of(run: Path) -> list[Path]:
    """List the run's checkpoints, oldest first."""
    return sorted((run / CHECKPOINTS).glob("step_*.safetensors"))


def learning_curve(
    run: Path, column: str = "panel", x: str = "steps"
) -> tuple[list[float], list[float]]:
    """Return the columns `x` and `column` of the run's log, from the rows that have both."""
    with _reading_log(run) as log:
        rows = [row for row in log if row.get(column) and row.get(x)]
        return [float(row[x]) for row in rows], [float(row[column]) for row in rows]


def last_checkpoint_row(run: Path) -> dict[str, float]:
    """Return the log's row for the latest evaluation, or an empty dict before the first."""
    with _reading_log(run) as log:
        marks = ["panel"] if "panel" in (log.fieldnames or []) else []
        rows = [{}, *(row for row in log if all(map(row.get, marks)))]
        return {name: float(cell) for name, cell in rows[-1].items() if cell}


def read_log(run: Path) -> list[dict[str, float]]:
    """Return the rows of the run's log, without their empty cells."""
    with _reading_log(run) as log:
        return [{name: float(cell) for name, cell in row.items() if cell} for row in log]


def logged_columns(run: Path) -> list[str]:
    with _reading_log(run) as log:
        return list(log.fieldnames or [])


@contextlib.contextmanager
def _reading_log(run: Path) -> Iterator["csv.DictReader[str]"]:
    """Open the run's log, which counts as empty if it does not exist yet."""
    path = run / PROGRESS
    try:
        with open_text(path) if path.is_file() else io.StringIO() as file:
            yield csv.DictReader(file)
    except (ValueError, TypeError, csv.Error) as error:
        raise ValueError(f"{path}: not a training log ({error})") from error
