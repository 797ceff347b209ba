"""What a run folder says of itself: how it was set up, and how far it came. This needs no torch."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pokerzoo.training.frozen.fingerprint import without_code
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import open_text

FINISHED, UNFINISHED, DIVERGED, DAMAGED = "finished", "unfinished", "diverged", "damaged"
MACHINE_KEYS = "device", "threads", "data_parallel", "save_seconds"
Settings = dict[str, Any]  # by the keys that `--set` takes, such as "options.limit"

# A config lacks these keys if it is older than they are, or if its algorithm does not read them.
# Either way it trained as these values do. A new key of the config needs an entry here.
IMPLIED: Settings = {
    "learn_from": "one_seat",
    "response_steps": 0,
    "data_parallel": False,
    "precision": "float32",
    "architecture": "slots",
    "algorithm": "ppo",
    "minibatch": 1024,
    "epochs": 2,
    "learning_rate": [2e-3, 0],
    "entropy": [0.01, 0.01],
    "gamma": 1,
    "gae_lambda": 0.7,
    "value_weight": 0.5,
    "max_grad_norm": 0.5,
    "optimizer": "adam",
    "clip_range": 0.2,
    "target_kl": 0,
    "critic": False,
    "magnet": [0, 0],
    "magnet_averaging": 0.95,
    "proximity": [0, 0],
    "log_barrier": [0, 0],
    "barrier_power": 0,
}
_WIDTHS = "slot_width", "table_width"
_MEASURES = "panel", "exploitability"


@dataclass(frozen=True, eq=False)
class Run:
    """A run, as its config and its log describe it."""

    path: Path
    status: str
    cause: str = ""  # of the damage
    settings: Settings = field(default_factory=dict)
    rivals: dict[str, str] = field(default_factory=dict)  # the ids of its opponents and its panel
    history: str = ""  # its budgets, and the versions that trained it
    columns: tuple[str, ...] = ()  # of the log
    last: dict[str, float] = field(default_factory=dict)  # the log's row for the last evaluation
    steps: int = 0  # that it has saved
    log_hash: int = 0  # the same for a copy of the run

    @property
    def seed(self) -> int:
        return int(self.settings.get("seed", 0))

    @property
    def recipe(self) -> Settings:
        """The settings that decide what the run learns and how it is measured, but for the seed."""
        settings = IMPLIED | self.settings
        return {key: settings[key] for key in sorted(settings.keys() - {"seed", *MACHINE_KEYS})}

    def remark(self) -> str:
        """Say why the run is not finished."""
        if self.status == DAMAGED:
            return f"{self.path} is damaged ({self.cause})"
        if self.status == DIVERGED:
            return f"{self.path} has diverged"
        return f"{self.path} is unfinished{'' if self.last else ', and not yet evaluated'}"


def read_run(path: Path) -> Run:
    """Read a run folder. One that cannot be read is returned as damaged."""
    settings: Settings = {}
    try:
        settings = _settings_of(path)
        log = runs.read_log(path)
    except (ValueError, OSError, RecursionError) as error:
        return Run(path, DAMAGED, str(error), settings)
    last = next((row for row in reversed(log) if row.keys() & _MEASURES), {})
    rivals, history, diverged = _provenance_of(path)
    if not all(math.isfinite(last.get(measure, 0)) for measure in _MEASURES):
        status = DIVERGED
    elif last and last["steps"] >= settings["total_steps"]:
        status = FINISHED
    else:
        status = DIVERGED if diverged else UNFINISHED
    columns = tuple({name: None for row in log for name in row})
    steps = int(log[-1]["steps"]) if log else 0
    return Run(path, status, "", settings, rivals, history, columns, last, steps, hash(repr(log)))


def _settings_of(run: Path) -> Settings:
    config = runs.config_of(run)
    for key, value in ("seed", config.get("seed", 0)), ("total_steps", config.get("total_steps")):
        if not isinstance(_plain(value), int):
            raise ValueError(f"{run / runs.CONFIG}: {key} must be a whole number")
    settings = flattened(config)
    if settings.pop("format", None) == 1:  # it held the widths apart, whatever the network
        widths = {f"network.{key}": settings.pop(key) for key in _WIDTHS if key in settings}
        if settings.get("architecture", "slots") in ("slots", "afterstates", "gains"):
            settings = widths | settings
    return settings


def flattened(table: Mapping[str, Any], prefix: str = "") -> Settings:
    """Return a config's values by the keys that `--set` takes."""
    settings: Settings = {}
    for key, value in table.items():
        is_table = isinstance(value, dict)
        settings |= (
            flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: _plain(value)}
        )
    return settings


def _plain(value: Any) -> Any:
    """Spell equal values alike: 1.0 as 1, and a table with its keys in order."""
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {key: _plain(value[key]) for key in sorted(value)}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _provenance_of(run: Path) -> tuple[dict[str, str], str, bool]:
    """Return the ids of the run's rivals, its history, and whether it diverged."""
    try:
        with open_text(run / runs.PROVENANCE) as file:
            record = json.load(file)
        rivals = {name: without_code(str(pin["id"])) for name, pin in record["agents"].items()}
        stages = {
            f"{start['total_steps']:,} steps with pokerzoo {start['versions']['pokerzoo']}": None
            for start in record.get("starts", ())
        }
        return rivals, ", then ".join(stages), bool(record.get("diverged"))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}, "", False
