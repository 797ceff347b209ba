"""From a matrix of payoffs to one number for each player."""

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import xlogy
from scipy.stats import bootstrap, t

from pokerzoo.envs.arrays import Array
from pokerzoo.training.arena.statistics import half_width

_RESAMPLES = 2_000


def ratings_of(matrix: Array) -> Array:
    """The ratings whose differences fit an antisymmetric matrix best, in least squares."""
    return np.asarray(matrix.mean(axis=-1))


def nash_mixture(matrix: Array) -> Array:
    """The mixture of players that none beats; of several, the one with most entropy.

    Scoring against it is the Nash averaging of Balduzzi et al. (2018), which is not swayed by
    weak players or by copies of one player.
    """
    count = len(matrix)
    matrix = matrix / (np.abs(matrix).max() or 1)
    ones, zeros = np.ones((1, count)), np.zeros(count)
    start = linprog(zeros, A_ub=matrix, b_ub=zeros, A_eq=ones, b_eq=[1]).x
    widest = minimize(
        lambda mixture: xlogy(mixture, mixture).sum(),
        start,
        jac=lambda mixture: np.log(mixture.clip(min=1e-12)) + 1,
        bounds=[(0, 1)] * count,
        constraints=[
            {"type": "ineq", "fun": lambda mixture: -matrix @ mixture, "jac": lambda _: -matrix},
            {"type": "eq", "fun": lambda mixture: mixture.sum() - 1, "jac": lambda _: ones},
        ],
        method="SLSQP",
        options={"ftol": 1e-10, "maxiter": 500},
    ).x
    # The solver may stall where the equilibrium is a single point, which `start` then is.
    is_sound = (matrix @ widest).max() < 1e-6 and abs(widest.sum() - 1) < 1e-6
    mixture = (widest if is_sound else start).round(9).clip(min=0)
    return np.asarray(mixture / mixture.sum())


def summarise(
    payoffs: Array, team: Array, seed: int
) -> tuple[Array, Array, list[tuple[float, float]]]:
    """The entrants' matrix, its half-widths, and the intervals of their ratings.

    `payoffs` is [deals, members, members], and `team` gives each member's entrant.
    """
    teams = np.arange(team.max() + 1)
    weights = (team == teams[:, None]) / np.bincount(team)[:, None]  # [entrants, members]
    by_deal = weights.astype(np.float32) @ payoffs @ weights.T.astype(np.float32)
    matrix, between_members = by_deal.mean(axis=0, dtype=np.float64), payoffs.mean(axis=0)
    matrix = (matrix - matrix.T) / 2

    ratings = ratings_of(by_deal).astype(np.float64)
    resampled = bootstrap(
        (ratings,),
        np.mean,
        n_resamples=_RESAMPLES,
        batch=max(1, 2**24 // ratings.size),
        method="percentile",
        rng=seed,
    ).confidence_interval

    # Each group is a small sample of its recipe, and adds a variance of its own.
    against = between_members @ weights.T  # [members, entrants]
    cell_terms, rating_terms, freedoms = [], [], []
    for group in teams[np.bincount(team) > 1]:
        own = against[team == group]
        cells = np.zeros((len(own), len(teams), len(teams)))
        cells[:, group], cells[:, :, group] = own, -own
        cell_terms.append(cells.var(axis=0, ddof=1) / len(own))
        rating_terms.append(ratings_of(cells).var(axis=0, ddof=1) / len(own))
        freedoms.append(len(own) - 1)

    middle = ratings_of(matrix)
    low = middle - _widened(middle - resampled.low, rating_terms, freedoms)
    high = middle + _widened(resampled.high - middle, rating_terms, freedoms)
    intervals = list(zip(low.tolist(), high.tolist(), strict=True))
    return matrix, _widened(half_width(by_deal), cell_terms, freedoms), intervals


def _widened(over_deals: Array, variances: list[Array], freedoms: list[int]) -> Array:
    """Add the groups' variances to a half-width, with Welch's degrees of freedom."""
    if not variances:
        return over_deals
    total = (over_deals / t.ppf(0.975, np.inf)) ** 2 + sum(variances)
    spread = sum(v**2 / freedom for v, freedom in zip(variances, freedoms, strict=True))
    freedom = np.divide(total**2, spread, out=np.full(total.shape, np.inf), where=spread > 0)
    return np.asarray(t.ppf(0.975, freedom) * np.sqrt(total))
