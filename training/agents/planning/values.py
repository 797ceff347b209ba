"""Comparing moves by their rollouts, and updating the policy toward the better ones."""

from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array

_DOMINATED = 1.7  # standard errors behind the best move
_ERROR_TEMPERATURE = 0.1  # the temperature that one standard error adds
_FLOOR = 1e-4  # lets rollouts promote a move that the agent would never make


class Losses(NamedTuple):
    """Each move's loss against the best one, on the samples that both have, as [turns, actions]."""

    means: Array
    spreads: Array  # standard deviations
    counts: Array

    @classmethod
    def of(cls, returns: Array, contenders: Array) -> "Losses":
        """Compute them from `returns`, [turns, samples, actions], which is NaN if not played."""
        best = np.where(contenders, moments(returns)[0], -np.inf).argmax(axis=1)
        return cls(*moments(np.take_along_axis(returns, best[:, None, None], axis=2) - returns))

    @classmethod
    def exactly(cls, returns: Array, weights: Array, moves: Array) -> "Losses":
        """Compute them from the returns with every holding, and the holdings' weights."""
        returns, weights = (
            np.nan_to_num(returns),
            (weights / weights.sum(axis=1)[:, None])[..., None],
        )
        best = np.where(moves, (weights * returns).sum(axis=1), -np.inf).argmax(axis=1)
        gaps = (np.take_along_axis(returns, best[:, None, None], axis=2) - returns) * moves[:, None]
        means = (weights * gaps).sum(axis=1)
        spreads = np.sqrt((weights * (gaps - means[:, None]) ** 2).sum(axis=1))
        return cls(means, spreads, np.full(means.shape, np.inf))

    def dominated(self) -> Array:
        """Return which moves are clearly worse than the best."""
        return np.asarray(self.means > _DOMINATED * self.spreads / np.sqrt(self.counts))


class ActionValues(NamedTuple):
    """The estimates of `Planner.action_values`.

    Each array has shape `[A]`, or `[B, A]` for a batch, and is NaN for an illegal move.

    Attributes:
        means: The expected reward for the hand, if the agent makes this move and then plays on.
        errors: The standard errors of `means`. They are 0 only where the reward is certain.
        loss_errors: The standard errors of each move's gap to the best move. They tend to be
            smaller than `errors`, because all moves share their samples.
    """

    means: Array
    errors: Array
    loss_errors: Array

    @classmethod
    def of(
        cls, rewards: Array, certain: Array, masks: Array, reward_range: float
    ) -> "ActionValues":
        """Summarise rollouts, with errors that also cover what the samples may have missed.

        A rare event may be missing from the samples, so the errors allow for one sample in which a
        win becomes a loss. They also allow for any result of a rollout that was cut short.

        Args:
            rewards: Those of the rollouts, with shape `[B, samples, A]`.
            certain: The moves that settle the reward whatever the hidden cards are.
            masks: The legal moves, with shape `[B, A]`.
            reward_range: The gap between the largest possible reward and the smallest.

        Returns:
            The estimates for the batch.
        """
        samples = rewards.shape[1]
        means, spreads, counts = moments(rewards)
        losses = Losses.of(rewards, masks)
        stakes = np.nan_to_num(abs(rewards)).max(axis=(1, 2)).clip(min=1)
        unseen = ~certain * 2 * stakes[:, None] / samples
        cut = np.isnan(rewards).mean(axis=1) * reward_range
        errors = np.hypot(spreads / np.sqrt(counts), unseen) + cut

        best = np.arange(len(masks)), np.where(masks, means, -np.inf).argmax(axis=1)
        unseen, cut = np.maximum(unseen, unseen[best][:, None]), cut + cut[best][:, None]
        loss_errors = np.hypot(losses.spreads / np.sqrt(losses.counts), unseen) + cut
        loss_errors[best] = 0
        return cls(*np.where(masks, [means, errors, loss_errors], np.nan))


def moments(samples: Array) -> tuple[Array, Array, Array]:
    """The mean, standard deviation and count over axis 1, of the numbers that are not NaN."""
    counts = np.count_nonzero(~np.isnan(samples), axis=1).clip(min=1)
    means = np.nansum(samples, axis=1) / counts
    squares = np.nansum((samples - means[:, None]) ** 2, axis=1)
    return means, np.sqrt(squares / (counts - 1).clip(min=1)), counts


def cautious_step(policy: Array, losses: Losses, masks: Array, caution: float) -> Array:
    """Take a step of mirror descent: multiply the policy by exp(-loss / temperature).

    The temperature is in units of the losses' standard deviation, so the stakes do not matter. It
    falls as the samples grow, down to `caution`, which keeps close moves mixed.
    """
    spread = losses.spreads.max(axis=1, keepdims=True)
    temperature = spread * (caution + _ERROR_TEMPERATURE / np.sqrt(losses.counts)) + 1e-9
    scores = np.where(masks, np.log(policy + _FLOOR) - losses.means / temperature, -np.inf)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
