"""Past selves as opponents."""

import copy

import numpy as np
from torch import Tensor

from pokerzoo.envs import GameSpec
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks.protocol import Network

_MEMORY = 0.5  # the weight of a snapshot's old score against its latest stint


class Pool:
    """Snapshots of the learner. One at a time plays as `agent`, which keeps its batches large."""

    def __init__(self, network: Network, spec: GameSpec):
        self.agent = NeuralAgent(copy.deepcopy(network), spec)
        self.snapshots: list[dict[str, Tensor]] = []
        self.scores: list[float] = []  # the learner's mean return against each
        self._playing: int | None = None

    def add(self, network: Network) -> None:
        self.snapshots.append(copy.deepcopy(network.state_dict()))
        self.scores.append(0.0)

    def chances(self) -> np.ndarray:
        """Snapshots that the learner does worse against are met more often."""
        scores = np.array(self.scores)
        weights = np.exp((scores.min() - scores) / (scores.std() + 1e-9))
        return np.asarray(weights / weights.sum())

    def rotate(self, returns: list[float], random: np.random.Generator) -> None:
        """Score the stint that gave the learner these returns, and draw the next snapshot."""
        if self._playing is not None and returns:
            old = self.scores[self._playing]
            self.scores[self._playing] = _MEMORY * old + (1 - _MEMORY) * float(np.mean(returns))
        self._playing = int(random.choice(len(self.snapshots), p=self.chances()))
        self.agent.network.load_state_dict(self.snapshots[self._playing])
