"""Means with 95% intervals."""

import numpy as np
from scipy.special import stdtrit

from pokerzoo.envs.arrays import Array


def quantile(count: int) -> float:
    """Standard errors in half of a 95% interval from `count` samples."""
    return float(stdtrit(count - 1, 0.975))


def half_width(samples: Array) -> Array:
    """Of Student's 95% interval for the mean over the first axis."""
    count = len(samples)
    return np.asarray(quantile(count) * samples.std(axis=0, ddof=1) / np.sqrt(count))


def interval(samples: Array) -> tuple[float, float]:
    mean, half = float(samples.mean()), float(half_width(samples))
    return mean - half, mean + half


def per_hand(rewards: Array, hands: Array) -> Array:
    """Payoffs by deal whose mean is total reward over total hands, with that ratio's variance.

    This is the delta method. Where all deals have equally many hands, it is a plain division.
    """
    ratio = rewards.sum(axis=0) / hands.sum()
    return np.asarray((rewards - np.outer(hands - hands.mean(), ratio)) / hands.mean())


def without_luck(payoffs: Array, luck: Array) -> Array:
    """Subtract from `payoffs` [deals, agents] what `luck` [deals, agents, terms] explains.

    Each term has mean zero. The weights for each half of the deals are fitted on the other half,
    so the result is unbiased; all agents share them, so it still sums to zero.
    """
    adjusted = payoffs.copy()
    for half in (0, 1):
        own, other = slice(half, None, 2), slice(1 - half, None, 2)
        target = (payoffs[other] - payoffs[other].mean(axis=0)).ravel()
        terms = luck[other].reshape(len(target), -1)
        weights = np.linalg.lstsq(terms, target, rcond=0.03)[
            0
        ]  # a term that hardly varies is noise
        adjusted[own] -= luck[own] @ weights
    return adjusted
