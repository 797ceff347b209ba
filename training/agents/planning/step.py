"""Comparing moves by their rollouts, and one cautious step toward the better ones."""

from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array

_HOPELESS = 1.7  # standard errors behind the best move
_DISTRUST = 0.1  # the temperature that one standard error adds
_FLOOR = 1e-4  # lets rollouts speak for a move that the agent would never make


class Losses(NamedTuple):
    """What each move gives up against the best, as [turns, actions], on the samples they share."""

    means: Array
    spreads: Array  # standard deviations
    counts: Array

    @classmethod
    def of(cls, returns: Array, contenders: Array) -> "Losses":
        """`returns` is [turns, samples, actions], and NaN where a move was not played out."""
        best = np.where(contenders, moments(returns)[0], -np.inf).argmax(axis=1)
        return cls(*moments(np.take_along_axis(returns, best[:, None, None], axis=2) - returns))

    def hopeless(self) -> Array:
        return np.asarray(self.means > _HOPELESS * self.spreads / np.sqrt(self.counts))


def moments(samples: Array) -> tuple[Array, Array, Array]:
    """The mean, standard deviation and count over axis 1, of the numbers that are not NaN."""
    counts = np.count_nonzero(~np.isnan(samples), axis=1).clip(min=1)
    means = np.nansum(samples, axis=1) / counts
    squares = np.nansum((samples - means[:, None]) ** 2, axis=1)
    return means, np.sqrt(squares / (counts - 1).clip(min=1)), counts


def cautious_step(policy: Array, losses: Losses, masks: Array, caution: float) -> Array:
    """A step of mirror descent: the policy, times exp(-loss / temperature).

    The temperature is in units of the losses' spread, so that the stakes do not matter. Part of it
    goes as the samples grow; `caution` is the part that stays, and keeps close moves mixed.
    """
    spread = losses.spreads.max(axis=1, keepdims=True)
    temperature = spread * (caution + _DISTRUST / np.sqrt(losses.counts)) + 1e-9
    scores = np.where(masks, np.log(policy + _FLOOR) - losses.means / temperature, -np.inf)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
