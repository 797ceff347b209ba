"""What the learner's seats did in a spell of play, and how to learn from it in minibatches."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.training.networks.running import Outputs, device_of, run_network

OPEN, END = -1, -2  # in "next": the seat has yet to decide again; its episode is over
Batch = Mapping[str, Tensor]


@dataclass(frozen=True)
class Rollout:
    """Arrays by name, with a row for each decision, in the order of play.

    Besides all that the algorithm's `act` returned, they are "table", "seat", "reward" (scaled;
    what the seat got until its next decision) and "next" (that decision's row, OPEN or END).
    """

    arrays: dict[str, Array]
    ready: Array  # the rows to learn from; the others come again, and only lend their values
    returns: dict[str, list[float]]  # of the episodes that ended, by the opponent on the left

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def advantages(self, values: Array, gamma: float, gae_lambda: float) -> Array:
        """Generalised advantage estimates, along each seat's own decisions."""
        following = self["next"]
        goes_on = following >= 0
        later_values = np.where(goes_on, values.take(following, mode="clip"), 0)
        advantages = np.where(following == OPEN, 0, self["reward"] + gamma * later_values - values)
        previous = np.full(len(following), -1)
        previous[following[goes_on]] = np.flatnonzero(goes_on)
        rows = previous[~goes_on]
        while len(rows := rows[rows >= 0]):
            advantages[rows] += gamma * gae_lambda * advantages[following[rows]]
            rows = previous[rows]
        return advantages

    def minibatches(
        self, size: int, random: np.random.Generator, network: nn.Module, **more: Array
    ) -> Iterator[Batch]:
        """One pass over the ready rows, shuffled, as tensors on the device of `network`.

        Where there is memory, a seat's decisions stay together and in order, for `replay`.
        """
        arrays, device = self.arrays | more, device_of(network)
        order = (
            self._shuffled_seats(random) if "memory" in arrays else random.permutation(self.ready)
        )
        for rows in np.split(order, range(size, len(order), size)):
            batch = {name: array.take(rows, axis=0) for name, array in arrays.items()}
            batch["leads_on"] = np.append(batch["next"][:-1] == rows[1:], False)
            yield {name: torch.as_tensor(array, device=device) for name, array in batch.items()}

    def _shuffled_seats(self, random: np.random.Generator) -> Array:
        seats = (self["table"] * MAX_PLAYERS + self["seat"])[self.ready]
        order: Array = random.permutation(seats.max() + 1)[seats].argsort(kind="stable")
        return self.ready[order]


def replay(network: nn.Module, batch: Batch) -> Outputs:
    """Run a network on a minibatch. Gradients flow through its memory, from turn to turn."""
    if "memory" not in batch:
        return run_network(network, batch)
    leads_on = batch["leads_on"]
    rows = torch.nonzero(~leads_on.roll(1))[:, 0]
    memory, visited, parts = batch["memory"][rows], [], []
    while len(rows):
        turns = {name: tensor[rows] for name, tensor in batch.items()}
        outputs = run_network(network, turns | {"memory": memory})
        assert outputs.memory is not None
        visited.append(rows)
        parts.append(outputs)
        rows, memory = rows[leads_on[rows]] + 1, outputs.memory[leads_on[rows]]
    order = torch.cat(visited).argsort()
    return Outputs(*(torch.cat(each)[order] for each in zip(*parts, strict=True)))
