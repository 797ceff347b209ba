"""A rollout buffer that copies less. Copying is much of the work when the network is this small."""

from typing import Any

import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer

from pokerzoo.envs.arrays import Array


class LeanBuffer(MaskableRolloutBuffer):
    @staticmethod
    def swap_and_flatten(arr: Array) -> Array:
        """Steps are drawn at random, so they need not be put in order of table first."""
        return arr.reshape(arr.shape[0] * arr.shape[1], -1)

    def to_torch(self, array: Any, copy: bool = True) -> torch.Tensor:
        """A minibatch is a copy already."""
        return torch.as_tensor(array, device=self.device)
