"""Reading run folders. This needs no torch."""

import csv
import math
import os
import tomllib
from pathlib import Path
from typing import Any

from pokerzoo.training.storage.clocks import with_train_seconds
from pokerzoo.training.storage.files import open_text

CONFIG, PROGRESS, RESUME = "config.toml", "progress.csv", "resume.safetensors"
BEST, LATEST = "best.safetensors", "latest.safetensors"
CHECKPOINTS, TENSORBOARD, PROVENANCE = "checkpoints", "tensorboard", "provenance.json"
OUTPUTS = PROGRESS, RESUME, CHECKPOINTS
AGENTS = "agents"  # copies of the files among the opponents and the panel


def is_run(folder: Path) -> bool:
    return os.path.isfile(folder / CONFIG)  # noqa: PTH113 (Path raises in a forbidden folder)


def config_of(run: Path) -> dict[str, Any]:
    """Read the run's config as plain values, without checking it."""
    try:
        with open_text(run / CONFIG) as file:
            return tomllib.loads(file.read())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{run / CONFIG}: not a run's config ({error})") from error


def run_holding(path: Path) -> Path | None:
    """Return the run folder that `path` is, or is a checkpoint of."""
    if not os.path.exists(path):  # noqa: PTH110 (Path raises on odd names)
        return None
    return next(filter(is_run, [path, path.parent, path.parent.parent]), None)


def checkpoints_of(run: Path) -> list[Path]:
    """List the run's checkpoints, oldest first."""
    return sorted((run / CHECKPOINTS).glob("step_*.safetensors"))


def read_log(run: Path) -> list[dict[str, float]]:
    """Return the rows of the run's log without their empty cells, or none if it has no log yet."""
    if not (path := run / PROGRESS).is_file():
        return []
    try:
        with open_text(path) as file:
            cells = csv.DictReader(file)
            rows = [{name: float(cell) for name, cell in row.items() if cell} for row in cells]
        if not all(math.isfinite(row.get("steps", math.nan)) for row in rows):
            raise ValueError("a row has no steps")
        return with_train_seconds(rows)
    except (ValueError, TypeError, csv.Error) as error:
        raise ValueError(f"{path}: not a training log ({error})") from error


def learning_curve(
    run: Path, column: str = "panel", x: str = "steps"
) -> tuple[list[float], list[float]]:
    """Return the columns `x` and `column` of the run's log, from the rows that have both."""
    rows = [row for row in read_log(run) if column in row and x in row]
    return [row[x] for row in rows], [row[column] for row in rows]
