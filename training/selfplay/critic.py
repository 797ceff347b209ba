"""A privileged critic, which sees the hidden cards. It is used only in training."""

import numpy as np
import torch
from torch import Tensor, nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.networks.running import device_of
from pokerzoo.training.selfplay.algorithm import Rollout
from pokerzoo.training.selfplay.tables import Tables

_WIDTH = 64


class Critic(nn.Module):
    """Corrects the network's own value, from every seat's observation, the mover's first.

    It starts from that value, so it only has to learn the effect of the hidden cards.
    """

    def __init__(self, specs: list[GameSpec]):
        super().__init__()
        layout = specs[0].layout
        self._num_seats = max(spec.num_players for spec in specs)
        # Little can be learned from raw card codes, so they are read only if there are no features.
        self._read = slice(layout.raw_size % layout.size, layout.size)
        self._view_size = self._read.stop - self._read.start
        last = nn.Linear(_WIDTH, 1)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.layers = nn.Sequential(
            nn.Flatten(),
            nn.Linear(self._num_seats * self._view_size, _WIDTH),
            nn.ReLU(),
            nn.Linear(_WIDTH, _WIDTH),
            nn.ReLU(),
            last,
        )

    def views(self, turns: Turns, tables: Tables) -> Array:
        """Return every seat's observation for each turn, as [turns, seats, features]."""
        rows = turns["table"]
        sizes = tables.batch.array["num_players"][rows]
        views = np.zeros((len(rows), self._num_seats, self._view_size), np.float32)
        for offset in range(self._num_seats):
            seated = offset < sizes
            seats = (turns["seat"] + offset) % sizes
            seen, _ = tables.batch.observe(rows[seated], seats[seated], features=True)
            views[seated, offset] = seen[:, self._read]
        return views

    @torch.no_grad()
    def values(self, rollout: Rollout) -> Array:
        """Return the corrected value of each row of the rollout."""
        inputs = (
            torch.as_tensor(rollout[key], device=device_of(self)) for key in ("views", "value")
        )
        return self.forward(*inputs).cpu().numpy()

    def forward(self, views: Tensor, own_values: Tensor) -> Tensor:
        return torch.add(own_values, self.layers(views)[:, 0])
