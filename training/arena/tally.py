"""What an evaluation keeps of the blocks that it plays: a few numbers a deal."""

from collections.abc import Sequence

import numpy as np

from pokerzoo.envs.jit import Array
from pokerzoo.training.arena.match import Block
from pokerzoo.training.arena.statistics import per_hand, without_luck

_DEALS_TO_FIT = 100  # with fewer, fitted weights add more noise than they take away


class Tally:
    def __init__(self, places: Sequence[int]):
        self._seats = np.bincount(places)
        self.deals = self.hands = 0
        self._rewards: list[Array] = []
        self._hands: list[Array] = []
        self._luck: list[Array] = []
        self._outcomes = np.zeros((len(self._seats), 3))
        self._seat_rewards = np.zeros((len(self._seats), len(places)))
        self._seat_hands = np.zeros((len(self._seats), len(places)))

    def add(self, block: Block, luck: Array | None) -> None:
        """`luck` is [tables, seats, terms]."""
        sits = np.eye(len(self._seats))[block.lineup]  # [deals, rotations, seats, agents]
        self.deals += len(sits)
        self.hands += int(block.hands.sum())
        self._hands.append(block.hands.sum(axis=1))
        self._rewards.append(np.einsum("drs,drsa->da", block.rewards, sits) / self._seats)
        if luck is not None:
            by_seat = luck.reshape(*block.rewards.shape, -1)
            self._luck.append(np.einsum("drst,drsa->dat", by_seat, sits) / self._seats[:, None])
        np.add.at(self._outcomes, (block.lineup, 1 - np.sign(block.rewards).astype(int)), 1)
        self._seat_rewards += np.einsum("drs,drsa->as", block.rewards, sits)
        self._seat_hands += np.einsum("dr,drsa->as", block.hands, sits)

    def raw_payoffs(self) -> Array:
        return per_hand(np.concatenate(self._rewards), np.concatenate(self._hands))

    def payoffs(self) -> Array:
        if not self._luck or self.deals < _DEALS_TO_FIT:
            return self.raw_payoffs()
        rewards = without_luck(np.concatenate(self._rewards), np.concatenate(self._luck))
        return per_hand(rewards, np.concatenate(self._hands))

    def outcome_rates(self, agent: int) -> tuple[float, float, float]:
        win, tie, loss = (self._outcomes[agent] / self._outcomes[agent].sum()).tolist()
        return win, tie, loss

    def by_seat(self, agent: int) -> list[float]:
        return [float(mean) for mean in self._seat_rewards[agent] / self._seat_hands[agent]]
