"""Recording what a run began with, so that it resumes with the same config and opponents."""

import hashlib
import json
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pokerzoo.installation import commit
from pokerzoo.training.agents import Agent, load_agent
from pokerzoo.training.agents.names import pinned_name, updated_id
from pokerzoo.training.networks.checkpoint import checkpoint_file
from pokerzoo.training.selfplay.config import TrainConfig, load_config
from pokerzoo.training.selfplay.schema import PAST, RESPONSE, SELF, defaults_of
from pokerzoo.training.selfplay.trainer import Trainer
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import open_text, write_atomically

_LIBRARIES = ("pokerzoo", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")
_MAY_CHANGE = {"total_steps", "device", "threads", "data_parallel", "save_seconds"}


class Rivals:
    """A run's training opponents and its evaluation panel.

    `pins` has each one's id, and a name that will keep its meaning: in it, a built-in agent has its
    version, and a file is a copy in the run's folder.
    """

    def __init__(self, config: TrainConfig, run: Path, pins: dict[str, dict[str, str]]):
        self.pins, self._run, self._spec = dict(pins), run, config.specs()[0]
        self.copies: dict[Path, bytes] = {}  # yet to be written
        seated = [name for name, share in config.opponents.items() if share]
        self.opponents = self._load((name for name in seated if name not in (SELF, PAST)), pins)
        self.panel = self._load(config.panel, pins)

    def _load(self, names: Iterable[str], pins: dict[str, dict[str, str]]) -> dict[str, Agent]:
        agents = {}
        for name in names:
            pin = pins.get(name)
            source = pinned_name(pin["name"], self._spec, self._run.joinpath) if pin else name
            agents[name] = agent = load_agent(source, self._spec)
            if not pin:
                pinned = pinned_name(name, self._spec, self._copy)
                self.pins[name] = {"name": pinned, "id": agent.id}
            elif updated_id(agent.id) != updated_id(pin["id"]):
                raise ValueError(f"{self._run} began with {name} as {pin['id']}, not {agent.id}")
        return agents

    def _copy(self, path: Path) -> str:
        file = checkpoint_file(path)
        content = file.read_bytes()
        name = f"{runs.AGENTS}/{hashlib.sha256(content).hexdigest()[:16]}{file.suffix}"
        self.copies[self._run / name] = content
        return name


def record_start(run: Path, trainer: Trainer, rivals: Rivals) -> None:
    """Add an entry to the run's provenance file, each time that training starts or resumes."""
    config, record = trainer.config, _provenance_of(run)
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    used = {"device": str(trainer.device), "data_parallel": trainer.replicas > 1}
    start = {"steps": trainer.steps, **config.model_dump(include=_MAY_CHANGE), **used}
    record = {
        "recipe": record.get("recipe", None if trainer.steps else config.recipe),  # None: unknown
        "overrides": sorted(config.overrides),
        "agents": rivals.pins,
        "starts": [*record.get("starts", ()), start | {"versions": versions, "commit": commit()}],
    }
    write_atomically(run / runs.PROVENANCE, json.dumps(record, indent=2) + "\n")


def record_divergence(run: Path) -> None:
    """Mark the run as diverged, until it starts again."""
    record = _provenance_of(run) | {"diverged": True}
    write_atomically(run / runs.PROVENANCE, json.dumps(record, indent=2) + "\n")


def config_to_resume(run: Path, given: TrainConfig) -> TrainConfig:
    """Return the run's own config, with the changes that `given` asks for if they are allowed."""
    own, record = load_config(run / runs.CONFIG), _provenance_of(run)
    set_earlier = set(record.get("overrides", ()))
    asked = {"game", *given.overrides}
    # Changes in a shipped recipe may come from an upgrade, but those in a user's file are meant.
    same_recipe = given.recipe == RESPONSE or record.get("recipe") in (given.recipe, None)
    if not (given.recipe and same_recipe):
        left_out = _MAY_CHANGE - given.model_fields_set
        left_out |= defaults_of(given.algorithm).keys() - given.chosen  # these may change too
        asked |= own.model_dump().keys() - left_out - set_earlier
    if given.total_steps < own.total_steps and "total_steps" not in given.overrides:
        asked.discard("total_steps")

    wanted = given.with_design(**own.design)
    for key in sorted(asked - _MAY_CHANGE):
        if getattr(wanted, key) != getattr(own, key):
            raise ValueError(
                f"{run} was started with {key} = {getattr(own, key)}, not {getattr(wanted, key)}: "
                f"resume it with {run / runs.CONFIG}"
            )
    changes = {key: getattr(given, key) for key in asked & _MAY_CHANGE}
    recipe, overrides = record.get("recipe") or given.recipe, given.overrides | set_earlier
    return own.replace(**changes).model_copy(update={"recipe": recipe, "overrides": overrides})


def _provenance_of(run: Path) -> dict[str, Any]:
    """Read the provenance file. A missing or damaged one counts as empty."""
    try:
        with open_text(run / runs.PROVENANCE) as file:
            record = json.load(file)
        return {**record, "starts": list(record["starts"])}
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return {}
