"""Card removal: no two seats hold the same card, so each seat's moves bear on every range."""

from collections.abc import Sequence

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.poker.cards import ANY_CARD
from pokerzoo.training.ranges.bayes import Reach
from pokerzoo.training.ranges.replay import BITS

_MOST_PAIRS = 2**21  # of sets of cards, in one step of dealing the seats
_MOST_PAIRS_AT_LAST = 2**24  # the last step needs no sorting
_LEAST_POOL = 256  # deals, among which several seats' clashes can even out
_TINY = 1e-50  # keeps a deal possible when the likely holdings all clash


def with_removal(
    reach: Reach, others: Sequence[Reach], random: np.random.Generator
) -> tuple[Array, bool]:
    """Return the posterior over a seat's holdings, and whether it is exact.

    The other seats are dealt one by one, keeping the weight of each set of cards that they may have
    taken. When those sets grow too many, a sample of them goes on.
    """
    taken, weights, exact = np.zeros(1, np.int64), np.ones(1), reach.complete
    for other in others:
        cards, own = _merged(other.cards, other.weights + _TINY)
        kept, weights = _thinned(weights, _MOST_PAIRS // len(cards), random)
        exact &= other.complete and len(kept) == len(taken)
        earlier, added = np.nonzero(taken[kept, None] & cards == 0)
        taken, weights = _merged(taken[kept[earlier]] | cards[added], weights[earlier] * own[added])
    cards, groups = np.unique(reach.cards, return_inverse=True)
    kept, weights = _thinned(weights, _MOST_PAIRS_AT_LAST // len(cards), random)
    room = np.einsum("i,ij->j", weights, taken[kept, None] & cards == 0)
    posterior = (reach.weights + _TINY) * room[groups]
    return posterior / posterior.sum(), exact and len(kept) == len(taken)


def deal(seen: Array, reaches: Sequence[Reach], count: int, random: np.random.Generator) -> Array:
    """Draw whole decks that agree with `seen`, with holdings from the seats' joint posterior.

    A pool of deals is extended seat by seat, and resampled each time by how well the seat fits.
    """
    pool = max(count, _LEAST_POOL) if len(reaches) > 1 else count
    decks, taken = seen[None].astype(np.int8), np.zeros(1, np.int64)
    for reach in reaches:
        kept, weights = _thinned(reach.weights + _TINY, _MOST_PAIRS_AT_LAST // len(taken), random)
        cards = reach.cards[kept]
        fitting = (taken[:, None] & cards == 0) * weights
        earlier, own = np.divmod(_stratified(fitting.ravel(), pool, random), len(kept))
        decks, taken = decks[earlier], taken[earlier] | cards[own]
        decks[:, reach.places] = reach.decks[kept[own]][:, reach.places]

    order = random.permutation(pool)[:count] % len(decks)
    decks, taken = decks[order], taken[order]
    unseen = np.setdiff1d(np.arange(len(seen)), seen)
    left = np.tile(unseen, (count, 1))[taken[:, None] & BITS[unseen] == 0].reshape(count, -1)
    decks[decks == ANY_CARD] = random.permuted(left, axis=1).ravel()
    return decks


def _merged(cards: Array, weights: Array) -> tuple[Array, Array]:
    """Sum the weights of equal sets of cards."""
    cards, groups = np.unique(cards, return_inverse=True)
    return cards, np.bincount(groups, weights) / weights.sum()


def _thinned(weights: Array, most: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Return the indices of at most `most` items, with weights that are right on average."""
    if len(weights) <= most:
        return np.arange(len(weights)), weights
    kept, counts = np.unique(_stratified(weights, most, random), return_counts=True)
    return kept, counts / most


def _stratified(weights: Array, count: int, random: np.random.Generator) -> Array:
    """Draw indices in proportion to `weights`, one from each of `count` equal slices."""
    totals = weights.cumsum()
    points = (np.arange(count) + 1 - random.random(count)) / count
    return np.asarray(totals.searchsorted(points * totals[-1]))
