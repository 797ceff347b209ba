"""Agents that play a network's policy, without search."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pokerzoo import models
from pokerzoo.envs import GameSpec
from pokerzoo.envs.jit import Array
from pokerzoo.training.agents.base import Agent, Turns
from pokerzoo.training.agents.checkpoint import Checkpoint, load_checkpoint
from pokerzoo.training.agents.network import Network

_ROWS_A_PASS = 1024  # the layers' outputs then stay in the processor's cache


class NeuralAgent(Agent):
    reads_features = True

    def __init__(
        self, network: Network, spec: GameSpec, seed: int | None = 0, reward_scale: float = 1
    ):
        super().__init__(spec, seed)
        self.network = network
        self.reward_scale = reward_scale

    def probabilities(self, turns: Turns) -> Array:
        return self._run(turns)[0]

    def value(self, observation: Any) -> Any:
        """The reward that the agent expects from here on, against its training opponents."""
        turns, single = self._as_turns(observation)
        values = self._run(turns)[1] / self.reward_scale
        return float(values[0]) if single else values

    def _run(self, turns: Turns) -> tuple[Array, Array]:
        masks = turns["action_mask"]
        results = np.empty(masks.shape, np.float32), np.empty(len(masks), np.float32)
        if torch.get_num_threads() == 1:
            self.threads.run(self._fill, turns["observation"], masks, *results)
        else:  # torch has threads of its own, which ours would only fight
            self._fill(turns["observation"], masks, *results)
        return results

    @torch.inference_mode()
    def _fill(self, observations: Array, masks: Array, probabilities: Array, values: Array) -> None:
        device = self.network.slot_out.weight.device
        rows = _ROWS_A_PASS if device.type == "cpu" else len(masks)
        for start in range(0, len(masks), rows):
            part = slice(start, start + rows)
            log_probabilities, value = self.network(
                torch.as_tensor(observations[part], device=device),
                torch.as_tensor(masks[part], device=device),
            )
            probabilities[part] = log_probabilities.softmax(dim=1).cpu().numpy()
            values[part] = value.cpu().numpy()[:, 0]


def load_neural(path: Path, spec: GameSpec, seed: int | None) -> NeuralAgent:
    return _agent_for(load_checkpoint(path, spec), str(path), spec, seed)


def load_pretrained(spec: GameSpec, seed: int | None, version: int | None) -> NeuralAgent:
    checkpoint, version = pretrained_checkpoint(spec, version)
    agent = _agent_for(checkpoint, "pretrained", spec, seed)
    agent.id = f"pretrained-v{version} {agent.id}"
    return agent


def checkpoint_named(name: str, spec: GameSpec) -> Checkpoint:
    """The weights of `pretrained`, a checkpoint or a run folder."""
    if shipped := re.fullmatch(r"pretrained(-v([0-9]{1,6}))?", name):
        return pretrained_checkpoint(spec, int(shipped[2]) if shipped[2] else None)[0]
    return load_checkpoint(Path(name).expanduser(), spec)


def pretrained_checkpoint(spec: GameSpec, version: int | None = None) -> tuple[Checkpoint, int]:
    """Of the files `GAME_ID-NAME-vN.safetensors`, the one trained nearest to these options."""
    files = sorted(Path(models.__file__).parent.glob(f"{spec.game.id}-*-v*.safetensors"))
    versions = {file: int(file.stem.rpartition("-v")[2]) for file in files}
    version = max(versions.values(), default=0) if version is None else version
    candidates = [load_checkpoint(file, spec) for file in files if versions[file] == version]
    if not candidates:
        raise ValueError(f"this pokerzoo ships no pretrained-v{version} for {spec.game.id}")
    return min(candidates, key=lambda each: len(_differences(each, spec))), version


def _agent_for(checkpoint: Checkpoint, name: str, spec: GameSpec, seed: int | None) -> NeuralAgent:
    differences = _differences(checkpoint, spec)
    if differences:
        warnings.warn(f"{name} was trained with {', '.join(differences)}", stacklevel=4)
    agent = NeuralAgent(checkpoint.network, spec, seed, checkpoint.reward_scale)
    agent.id = f"sha256:{checkpoint.sha256}"
    return agent


def _differences(checkpoint: Checkpoint, spec: GameSpec) -> list[str]:
    """Between `spec` and the nearest table of the checkpoint's training."""
    wanted = spec.option_values()
    by_table = [
        [
            f"{name}={value!r} (here {wanted[name]!r})"
            for name, value in table.option_values().items()
            if value != wanted[name]
        ]
        for table in checkpoint.tables
    ]
    return min(by_table, key=len)
