"""Agents from checkpoints: the shipped models, and users' own."""

import warnings
from pathlib import Path

from pokerzoo import models
from pokerzoo.envs import GameSpec
from pokerzoo.training.agents.base import Agent
from pokerzoo.training.agents.names import PRETRAINED, BuiltinName, parse_name
from pokerzoo.training.agents.neural import agent_of
from pokerzoo.training.frozen.fingerprint import code_suffix
from pokerzoo.training.networks.checkpoint import Checkpoint, load_checkpoint


def load_neural(path: Path, spec: GameSpec, seed: int | None) -> Agent:
    """Load a checkpoint or a run folder as an agent."""
    return _agent_for(load_checkpoint(path, spec), str(path), spec, seed)


def load_pretrained(spec: GameSpec, seed: int | None, version: int) -> Agent:
    """Load a version of the shipped model as an agent."""
    name = f"{PRETRAINED}-v{version}"
    checkpoint = checkpoint_named(name, spec)
    agent = _agent_for(checkpoint, name, spec, seed)
    agent.id = f"{name} {agent.id}{code_suffix(type(checkpoint.network).__module__)}"
    return agent


def checkpoint_named(name: str, spec: GameSpec) -> Checkpoint:
    """Load the checkpoint of a shipped model, a file or a run folder."""
    match parse_name(name, spec):
        case Path() as path:
            return load_checkpoint(path, spec)
        case BuiltinName(builtin, version) if builtin == PRETRAINED:
            files = models.versions_for(spec.game.id, spec.option_values())
            if version not in files:
                raise ValueError(
                    f"this pokerzoo ships no {PRETRAINED}-v{version} for {spec.game.id}"
                )
            return load_checkpoint(files[version], spec)
    raise ValueError(f"{name} has no weights: name {PRETRAINED}, a checkpoint or a run folder")


def _agent_for(checkpoint: Checkpoint, name: str, spec: GameSpec, seed: int | None) -> Agent:
    agent = agent_of(checkpoint.network, spec, seed, checkpoint.reward_scale)
    agent.id, agent.trained_at = f"sha256:{checkpoint.sha256}", checkpoint.specs
    if differences := agent.table_differences(spec):
        count = len(checkpoint.specs)
        nearest = f", at the nearest of its {count} tables" if count > 1 else ""
        warnings.warn(
            f"{name} was trained for another table, so it may play worse here. "
            f"It was trained with {', '.join(differences)}{nearest}",
            stacklevel=4,
        )
    return agent
