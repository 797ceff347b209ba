"""What a run folder records of how it was trained, and the config that it is resumed with."""

import json
import platform
import tomllib
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.selfplay.schema import DESIGN_KEYS, TrainConfig
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import open_text, write_atomically

_LIBRARIES = ("pokerzoo", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")
_MAY_CHANGE = ("total_steps", "device", "threads", "data_parallel", "save_seconds")


def note_start(run: Path, config: TrainConfig, steps: int) -> None:
    """Add an entry for training that goes on from `steps`."""
    # A run that began before there were such records has no known recipe.
    record = _record_of(run) or {"recipe": None if steps else config.origin.recipe, "starts": []}
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    start = {"steps": steps, **config.model_dump(include=set(_MAY_CHANGE)), "versions": versions}
    record["starts"].append(start)
    write_atomically(run / runs.PROVENANCE, json.dumps(record, indent=2) + "\n")


def config_to_resume(run: Path, given: TrainConfig) -> TrainConfig:
    """The run's own config, with what may change taken from `given`. Any other change is refused.

    A shipped recipe may have changed since the run began, so there only the user's changes count.
    """
    own, origin = load_config(run / runs.CONFIG), given.origin
    was, now = (tomllib.loads(each.to_toml()) for each in (own, given))  # tuples become lists
    began_with = _record_of(run).get("recipe")
    same_recipe = bool(origin.recipe) and began_with in (origin.recipe, None)
    free = {*_MAY_CHANGE, *(DESIGN_KEYS if given.borrows_design else ())}
    differing = sorted(key for key in was.keys() - free if was[key] != now[key])
    for key in differing:
        if not same_recipe or key in origin.changed or key == "game":
            raise ValueError(
                f"{run} was started with {key} = {was[key]}, not {now[key]}: "
                f"resume it with {run / runs.CONFIG}"
            )
    if differing:
        warnings.warn(
            f"{run} keeps its own {', '.join(differing)}, which the recipe sets otherwise",
            stacklevel=3,
        )

    changes = {key: now[key] for key in _MAY_CHANGE}
    if "total_steps" not in origin.changed and (same_recipe or own.total_steps > given.total_steps):
        del changes["total_steps"]
        if own.total_steps != given.total_steps:
            warnings.warn(
                f"{run} keeps its budget of {own.total_steps:,} steps: "
                "--set total_steps=N would change it",
                stacklevel=3,
            )
    return own.replace(**changes).having(origin)


def _record_of(run: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged: a run can go on without it."""
    try:
        with open_text(run / runs.PROVENANCE) as file:
            record = json.load(file)
        return {"recipe": record["recipe"], "starts": list(record["starts"])}
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return {}
