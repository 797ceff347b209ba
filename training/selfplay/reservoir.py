"""A reservoir of decisions, for methods that learn from all of their past."""

from collections.abc import Iterable, Mapping

import numpy as np
import torch
from torch import Tensor, nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_number
from pokerzoo.training.networks.running import device_of
from pokerzoo.training.networks.trial import sample_inputs

_GROWTH = 1.25


class Reservoir:
    """An even sample of all the decisions that it was ever given (Vitter's algorithm R).

    It takes memory as it fills, and keeps it on the CPU.

    Args:
        capacity: The most decisions to hold.
        network: The network that will learn from it, whose inputs it holds. It cannot have memory.
        spec: The game and its options.
        names: The further arrays to hold.
    """

    def __init__(self, capacity: int, network: nn.Module, spec: GameSpec, names: Iterable[str]):
        inputs = sample_inputs(network, spec)
        if "memory" in inputs:
            raise ValueError("it needs a network without memory")
        self._capacity = whole_number("reservoir", capacity, 1, 10**8)
        self._device, self._seen = device_of(network), torch.zeros((), dtype=torch.int64)
        self._held = {name: torch.empty(0) for name in [*inputs, *names]}

    def __len__(self) -> int:
        return min(int(self._seen), self._capacity)

    def add(self, arrays: Mapping[str, Array], rows: Array, random: np.random.Generator) -> None:
        """Offer some decisions.

        Args:
            arrays: Arrays by name, such as `rollout.arrays`.
            rows: The indices of the decisions in them.
            random: The generator that chooses which decisions stay.
        """
        numbers = int(self._seen) + np.arange(len(rows))
        places = np.where(numbers < self._capacity, numbers, random.integers(numbers + 1))
        rows, places = rows[places < self._capacity], places[places < self._capacity]
        self._seen += len(numbers)
        for name, held in self._held.items() if len(rows) else ():
            new = torch.as_tensor(arrays[name][rows])
            if not len(held):
                held.data = new[:0]
            if len(held) < len(self):
                room = min(int(_GROWTH * len(self)), self._capacity) - len(held)
                held.data = torch.cat([held, held.new_zeros(room, *held.shape[1:])])
            if name == "history":  # as long as the longest hand so far
                length = max(held.shape[1], new.shape[1])
                held.data, new = (_padded(each, length) for each in (held, new))
            held.numpy()[places] = new.numpy()

    def sample(self, count: int, random: np.random.Generator) -> dict[str, Tensor]:
        """Draw a minibatch, with replacement. The reservoir must not be empty: see `len`.

        Args:
            count: The number of decisions.
            random: The generator to draw with.

        Returns:
            The network's inputs and the further arrays, as tensors on the network's device.
        """
        rows = torch.as_tensor(random.integers(len(self), size=count))
        return {
            key: each.index_select(0, rows).to(self._device) for key, each in self._held.items()
        }

    def saved(self, prefix: str = "") -> dict[str, Tensor]:
        """List its state, for `Algorithm.saved`.

        Args:
            prefix: The start of each name, which tells several reservoirs apart.

        Returns:
            Tensors by name.
        """
        held = {f"{prefix}reservoir_{name}": each for name, each in self._held.items()}
        return held | {f"{prefix}seen": self._seen}


def _padded(histories: Tensor, length: int) -> Tensor:
    lacking = length - histories.shape[1]
    return nn.functional.pad(histories, (0, 0, 0, lacking)) if lacking else histories
