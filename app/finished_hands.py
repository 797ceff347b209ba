"""The hands that a live table has finished, in the shape of a record file's index."""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.position import Position


class FinishedHands:
    def __init__(self, agents: list[tuple[str, str]]):
        self.agents = agents  # each seat's name and id
        self._hands: list[tuple[Position, list[int], list[int]]] = []

    def add(self, dealt: Position, actions: list[int], rewards: list[int]) -> None:
        self._hands.append((dealt, actions, rewards))

    def __len__(self) -> int:
        return len(self._hands)

    @property
    def lineups(self) -> Array:
        return np.broadcast_to(np.arange(len(self.agents)), (len(self), len(self.agents)))

    @property
    def rewards(self) -> Array:
        rewards = [rewards for _, _, rewards in self._hands]
        return np.array(rewards, np.int64).reshape(-1, len(self.agents))

    @property
    def moves(self) -> Array:
        return np.array([len(actions) for _, actions, _ in self._hands], np.int64)

    def positions(self, hand: int) -> list[Position]:
        """A position holds its own seed, so chance falls as it did."""
        dealt, actions, _ = self._hands[hand]
        positions = [dealt.copy()]
        for action in actions:
            positions.append(positions[-1].copy())
            positions[-1].step(action)
        return positions
