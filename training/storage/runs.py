"""Reading run folders. This needs no torch."""

import csv
import os
from pathlib import Path

from pokerzoo.training.storage.files import open_text

CONFIG, PROGRESS, RESUME = "config.toml", "progress.csv", "resume.safetensors"
BEST, LATEST = "best.safetensors", "latest.safetensors"
CHECKPOINTS, TENSORBOARD, PROVENANCE = "checkpoints", "tensorboard", "provenance.json"


def is_run(folder: Path) -> bool:
    return (folder / CONFIG).is_file()


def runs_in(folder: Path) -> list[Path]:
    """The runs of a group: a folder of run folders, as `train --seeds` makes."""
    if not folder.is_dir() or is_run(folder):
        return []
    return sorted(filter(is_run, folder.iterdir()), key=lambda run: (len(run.name), run.name))


def run_holding(path: Path) -> Path | None:
    """The run that `path` is, or is a checkpoint of."""
    if not os.path.exists(path):  # noqa: PTH110 (Path raises on odd names)
        return None
    return next(filter(is_run, [path, path.parent, path.parent.parent]), None)


def checkpoints_of(run: Path) -> list[Path]:
    return sorted((run / CHECKPOINTS).glob("step_*.safetensors"))


def learning_curve(run: Path) -> tuple[list[float], list[float]]:
    """The steps at which the run met its panel, and its mean reward a hand there."""
    if not (run / PROGRESS).is_file():
        return [], []
    try:
        with open_text(run / PROGRESS) as file:
            rows = [row for row in csv.DictReader(file) if row.get("panel")]
        return [float(row["steps"]) for row in rows], [float(row["panel"]) for row in rows]
    except (ValueError, KeyError, TypeError, csv.Error) as error:
        raise ValueError(f"{run / PROGRESS}: not a training log ({error})") from error
