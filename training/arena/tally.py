"""The running totals of an evaluation, which are a few numbers per deal."""

from collections.abc import Sequence

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.training.arena.match import PlayedDeals
from pokerzoo.training.arena.statistics import (
    Margin,
    margin_from_sums,
    margin_of,
    per_hand,
    variance_ratio,
    without_luck,
)

_DEALS_TO_FIT = 100  # with fewer, fitted weights add more noise than they take away


class Tally:
    """Accumulates blocks of deals. `places` has the index of an agent for each seat."""

    def __init__(self, places: Sequence[int], max_loss: float):
        self._max_loss = max_loss
        self._seats = np.bincount(places)
        self.deals = self.hands = 0
        self._rewards: list[Array] = []
        self._hands: list[Array] = []
        self._luck: list[Array] = []
        self._outcomes = np.zeros((len(self._seats), 3))
        # By agent and seat: the sums over deals of (reward, hands), and of their products.
        self._seat_sums = np.zeros((len(self._seats), len(places), 2))
        self._seat_squares = np.zeros((*self._seat_sums.shape, 2))
        self._seat_cubes = np.zeros((*self._seat_sums.shape, 2, 2))

    def add(self, block: PlayedDeals, luck: Array | None) -> None:
        """Add a block. `luck` has the control variate's terms, as [tables, seats, terms]."""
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
        self._seat_squares += np.einsum("dask,dasl->askl", by_deal, by_deal)
        self._seat_cubes += np.einsum("dask,dasl,dasm->asklm", by_deal, by_deal, by_deal)

    def raw_payoffs(self) -> Array:
        """Return the reward per hand as [deals, agents], without the control variate."""
        return per_hand(np.concatenate(self._rewards), np.concatenate(self._hands))

    def payoffs(self) -> Array:
        """Return the same with the control variate, once there are enough deals to fit it."""
        if not self._luck or self.deals < _DEALS_TO_FIT:
            return self.raw_payoffs()
        rewards = without_luck(np.concatenate(self._rewards), np.concatenate(self._luck))
        return per_hand(rewards, np.concatenate(self._hands))

    def margin(self, payoffs: Array) -> Margin:
        """Return the margins, assuming that a control variate also shrinks unseen pots."""
        shrinkage = np.sqrt(variance_ratio(payoffs, self.raw_payoffs()))
        return margin_of(payoffs, self.hands, shrinkage * self._max_loss)

    def outcome_rates(self, agent: int) -> tuple[float, float, float]:
        """Return the shares of the agent's episodes that it won, tied and lost."""
        win, tie, loss = (self._outcomes[agent] / self._outcomes[agent].sum()).tolist()
        return win, tie, loss

    def by_seat(self, agent: int) -> tuple[Array, Margin]:
        """Return the reward per hand in each seat, and its margin by the delta method."""
        rewards, hands = self._seat_sums[agent].T
        means = rewards / hands
        deviation = np.stack([np.ones_like(means), -means], axis=1) * (self.deals / hands)[:, None]
        squares = np.einsum("skl,sk,sl->s", self._seat_squares[agent], *[deviation] * 2)
        cubes = np.einsum("sklm,sk,sl,sm->s", self._seat_cubes[agent], *[deviation] * 3)
        return means, margin_from_sums(
            self.deals, squares.clip(min=0), cubes, hands, self._max_loss
        )
