"""Means with 95% intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from pokerzoo.envs.arrays import Array

_FEWEST_SAMPLES = 30
_SAMPLES_PER_SQUARED_SKEW = 25  # Cochran's rule
_UNSEEN_HANDS = 3  # the rule of three: a sample may well miss an event that is expected 3 times
_HANDS_TO_SEE_TAILS = 2_000
_ROUNDING = 1e-6  # a margin below this is rounding error, so its skew is ignored


class Margin(NamedTuple):
    """Half the width of a 95% interval. With too few samples it is widened, and covers more."""

    half_width: Array
    too_few_samples: Array

    def around(self, means: Array) -> list[tuple[float, float]]:
        """Return the interval around each of `means`."""
        lows, highs = (means - self.half_width).tolist(), (means + self.half_width).tolist()
        return list(zip(lows, highs, strict=True))


class Estimate(NamedTuple):
    """A mean over seeds, and its 95% interval, which one seed alone does not give."""

    mean: float
    ci95: tuple[float, float] | None


def quantile(freedom: Array | float) -> Array:
    """Return the 97.5% quantile of Student's t with these degrees of freedom."""
    return np.asarray(stdtrit(freedom, 0.975))


def half_width(samples: Array) -> Array:
    """Compute half the width of Student's 95% confidence interval for a mean.

    Args:
        samples: At least two independent samples along the first axis, such as
            `Evaluation.payoffs`.

    Returns:
        The half-width for the mean over that axis, with the shape of one sample.
    """
    count = len(samples)
    return np.asarray(quantile(count - 1) * samples.std(axis=0, ddof=1) / np.sqrt(count))


def over_seeds(
    values: Sequence[float] | Array, shared: float = 0.0, floor: float = -math.inf
) -> Estimate:
    """Summarise one figure from each seed by its mean and Student's 95% interval.

    `shared` is the half-width of an error that all the seeds have in common, such as the luck of
    the deals that they all played. Nothing is reported below `floor`.
    """
    figures = np.asarray(values, np.float64)
    mean, several = float(figures.mean()), len(figures) > 1
    margin = math.hypot(shared, half_width(figures) if several else 0)
    ci95 = max(floor, mean - margin), max(floor, mean + margin)
    return Estimate(max(floor, mean), ci95 if several or shared else None)


def unpaired_difference(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """Return the difference of two independent groups' means, with Welch's 95% interval."""
    difference = float(np.mean(first) - np.mean(second))
    sizes = np.array([len(first), len(second)])
    if sizes.min() < 2:
        return Estimate(difference, None)
    variances = np.array([np.var(first, ddof=1), np.var(second, ddof=1)]) / sizes
    total = variances.sum()
    freedom = 1 / ((variances / total) ** 2 / (sizes - 1)).sum() if total else 1
    margin = float(quantile(freedom) * np.sqrt(total))
    return Estimate(difference, (difference - margin, difference + margin))


def margin_of(payoffs: Array, hands: Array | float, max_loss: float) -> Margin:
    """Return the margin of each column of `payoffs` [deals, columns], from that many `hands`."""
    deviations = (column - column.mean(dtype=np.float64) for column in payoffs.T)
    sums = np.array([[each @ each, (each * each) @ each] for each in deviations])
    return margin_from_sums(len(payoffs), sums[:, 0], sums[:, 1], hands, max_loss)


def margin_from_sums(
    deals: int, squares: Array, cubes: Array, hands: Array | float, max_loss: float
) -> Margin:
    """Return Student's margin from the sums of squared and cubed deviations, widened if needed.

    Student's interval is unreliable with few deals, with few for their skew, or while a few unseen
    hands for the whole stake would move the mean by more. It is then widened by that much.
    """
    student = quantile(deals - 1) * np.sqrt(squares / (deals - 1) / deals)
    squared_skew = deals * cubes**2 / np.where(student > _ROUNDING, squares**3, np.inf)
    unseen = _UNSEEN_HANDS * max_loss / hands
    too_few = deals < _FEWEST_SAMPLES + _SAMPLES_PER_SQUARED_SKEW * squared_skew
    too_few |= (student < unseen) & (hands < _HANDS_TO_SEE_TAILS)
    return Margin(student + too_few * unseen, too_few)


def with_groups(over_deals: Margin, deals: int, groups: list[tuple[Array, int]]) -> Margin:
    """Widen a margin by the variance of each group's mean, given with the group's size.

    The degrees of freedom are Welch's, but each part is weighted by its own interval and not by its
    variance. Otherwise a few runs that happen to agree would give too narrow an interval.
    """
    if not groups:
        return over_deals
    of_deals = (over_deals.half_width / quantile(deals - 1)) ** 2
    variances = np.array([of_deals, *(variance for variance, _ in groups)])
    freedoms = np.array([deals, *(size for _, size in groups)])[:, None] - 1
    weights = quantile(freedoms) ** 2 * variances + np.finfo(np.float32).tiny
    freedom = weights.sum(axis=0) ** 2 / (weights**2 / freedoms).sum(axis=0)
    return over_deals._replace(half_width=quantile(freedom) * np.sqrt(variances.sum(axis=0)))


def per_hand(rewards: Array, hands: Array) -> Array:
    """Return payoffs by deal with the mean and variance of total reward over total hands.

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
        weights, *_ = np.linalg.lstsq(terms, target, rcond=0.03)  # drop near-collinear terms
        adjusted[own] -= luck[own] @ weights
    return adjusted


def variance_ratio(payoffs: Array, raw_payoffs: Array) -> float:
    """Return the share of the variance that a control variate has left."""
    raw = raw_payoffs.var(axis=0).sum()
    return float(payoffs.var(axis=0).sum() / raw) if raw > 0 else 1.0
