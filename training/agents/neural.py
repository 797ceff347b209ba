"""Agents that play a network's policy, without search."""

from typing import Any

import numpy as np
import torch

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.training.agents.base import Agent, Turns
from pokerzoo.training.networks.slots import Network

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
