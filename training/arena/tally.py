"""What an evaluation keeps of the blocks that it plays: a few numbers a deal."""

from collections.abc import Sequence

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.training.arena.match import Block
from pokerzoo.training.arena.statistics import per_hand, quantile, without_luck

_DEALS_TO_FIT = 100  # with fewer, fitted weights add more noise than they take away


class Tally:
    def __init__(self, places: Sequence[int]):
        self._seats = np.bincount(places)
        self.deals = self.hands = 0
        self._rewards: list[Array] = []
        self._hands: list[Array] = []
        self._luck: list[Array] = []
        self._outcomes = np.zeros((len(self._seats), 3))
        # By agent and seat: the sums over deals of (reward, hands), and of their products.
        self._seat_sums = np.zeros((len(self._seats), len(places), 2))
        self._seat_products = np.zeros((len(self._seats), len(places), 2, 2))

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
        both = np.stack(np.broadcast_arrays(block.rewards, block.hands[:, :, None]))
        by_deal = np.einsum("kdrs,drsa->dask", both, sits)
        self._seat_sums += by_deal.sum(axis=0)
        self._seat_products += np.einsum("dask,dasl->askl", by_deal, by_deal)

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

    def by_seat(self, agent: int) -> tuple[list[float], list[tuple[float, float]]]:
        """The reward a hand in each seat, and its interval."""
        rewards, hands = self._seat_sums[agent].T
        means = rewards / hands
        residual = np.stack([np.ones_like(means), -means], axis=1)
        squares = np.einsum("sk,skl,sl->s", residual, self._seat_products[agent], residual)
        errors = np.sqrt(squares.clip(min=0) * self.deals / (self.deals - 1)) / hands
        halves = quantile(self.deals) * errors
        return means.tolist(), list(
            zip((means - halves).tolist(), (means + halves).tolist(), strict=True)
        )
