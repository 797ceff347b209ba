"""Bayes' rule for one seat: how likely it was to play as it did with each holding.

A seat's moves depend on its own cards alone, so the seats are weighed separately. They are tied
together only by card removal.
"""

import copy
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from pokerzoo.envs import cow_poke_v0
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.training.ranges.asking import ROWS_PER_CALL, Policy, group_alike, policy_at
from pokerzoo.training.ranges.holdings import Holdings
from pokerzoo.training.ranges.replay import BITS, Replay

Ask = Callable[[Array], Array]  # from the numbers of some questions to their answers
Shortcut = Callable[[Ask, Replay, Array, Array], Array]


class Noise(NamedTuple):
    """A prior over how often a seat plays at random instead of following its policy."""

    rates: tuple[float, ...]
    prior: tuple[float, ...]
    negligible: float  # the policy is not asked about a holding below this share of the mean weight


# If no holding explains every move, those that leave the fewest unexplained share the weight.
NO_NOISE = Noise(rates=(1e-30,), prior=(1,), negligible=0)
# For a policy whose every answer is a guess, such as the result of a few random samples.
ROUGH = Noise(rates=(0.3, 0.6, 1), prior=(0.9, 0.05, 0.05), negligible=0.03)


@dataclass
class Reach:
    """One seat's holdings in one hand of a `Replay`, weighted by its own moves alone."""

    hand: int
    seat: int
    places: list[int]  # of the seat's cards that the observer has not seen
    decks: Array  # one for each holding
    complete: bool = True  # or else the holdings are a random sample
    weighed: int = 0  # the number of the hand's moves that `joint` takes into account
    joint: Array | None = None  # [holdings, members of a mixture, rates of noise], summing to 1

    @classmethod
    def before_any_move(
        cls,
        replay: Replay,
        hand: int,
        seat: int,
        most: int,
        random: np.random.Generator,
        both_orders: bool = True,
    ) -> "Reach":
        """List the seat's holdings, or sample `most` of them.

        Without `both_orders`, each pair of hole cards comes once, in a random order.
        """
        places = bit_indices(int(replay.tables.array["private"][hand, seat] & replay.hidden[hand]))
        pairs = not both_orders and len(places) == 2 and replay.tables.spec.game is cow_poke_v0.GAME
        holdings = Holdings(replay.seen.decks[hand], pairs)
        if complete := holdings.count(tuple(places)) <= most:
            picks = holdings.picks(tuple(places))
            picks = random.permuted(picks, axis=1) if pairs else picks
        else:
            cards = np.tile(np.arange(len(holdings.unnamed), dtype=np.int8), (most, 1))
            picks = np.unique(random.permuted(cards, axis=1)[:, : len(places)], axis=0)
        return cls(hand, seat, places, holdings.decks(tuple(places), picks), complete)

    @property
    def weights(self) -> Array:
        """The probability of each holding, if the other seats' moves said nothing about it."""
        assert self.joint is not None
        return np.asarray(self.joint.sum(axis=(1, 2)))

    @property
    def cards(self) -> Array:
        """Each holding as a set of cards."""
        return np.asarray(BITS[self.decks[:, self.places]].sum(axis=1))


def own_reach(replay: Replay, policy: Policy, seat: int, decks: Array) -> Array:
    """Weigh a seat's holdings in a replay of one hand, given as whole decks.

    Returns [holdings, members], in proportion to the chance that a member of `policy.components()`
    was drawn and made the seat's moves with that holding.
    """
    places = bit_indices(int(replay.tables.array["private"][0, seat]))
    reach = Reach(0, seat, places, decks)
    weigh(replay, [reach], policy)
    assert reach.joint is not None
    return reach.joint[:, :, 0]


def weigh(
    replay: Replay,
    reaches: Sequence[Reach],
    policy: Policy,
    noise: Noise = NO_NOISE,
    shortcut: Shortcut | None = None,
) -> None:
    """Update the reaches by the moves that they have not yet taken into account.

    The nth move of every seat is weighed at once, so that the policy gets large batches, and one
    with memory meets its turns in order.

    `shortcut(ask, replay, choices, decks)` returns the probability of each choice with its deck,
    and may guess some from the answers about others.
    """
    shares, members = zip(*policy.components(), strict=True)
    remembers = any(member.keeps_memory for member in members)
    for reach in reaches:
        if reach.joint is None or remembers:
            prior = np.outer(shares, noise.prior) / len(reach.decks) / sum(noise.prior)
            reach.joint, reach.weighed = np.tile(prior, (len(reach.decks), 1, 1)), 0
    sizes = np.array([len(reach.decks) for reach in reaches])
    owners = np.arange(len(reaches)).repeat(sizes)
    decks = np.concatenate([reach.decks for reach in reaches])
    joint = np.concatenate([reach.joint for reach in reaches if reach.joint is not None])
    members = tuple(_with_blank_memory(member, len(decks)) for member in members)
    least = 0 if remembers else noise.negligible / sizes[owners]

    every_move = remembers or len(members) > 1
    evidence = [_evidence(replay, reach, every_move) for reach in reaches]
    for wave in itertools.zip_longest(*evidence, fillvalue=NOBODY):
        choices = np.array(wave)[owners]
        rows = np.flatnonzero(choices != NOBODY)
        at_random = 1 / np.bitwise_count(replay.before["legal"][choices[rows]])[:, None, None]
        likelihoods = at_random.repeat(len(members), axis=1)
        alive = (joint.sum(axis=(1, 2)) >= least)[rows]
        asked = rows[alive]
        for number, member in enumerate(members):
            ask = partial(_chance_of_choices, member, replay, choices, decks, asked)
            likelihoods[alive, number, 0] = (
                shortcut(ask, replay, choices[asked], decks[asked])
                if shortcut and not remembers
                else ask(np.arange(len(asked)))
            )
        joint[rows] *= likelihoods + np.array(noise.rates) * (at_random - likelihoods)
        joint /= np.bincount(owners, joint.sum(axis=(1, 2)))[owners, None, None]

    for reach, part in zip(reaches, np.split(joint, sizes.cumsum()[:-1]), strict=True):
        reach.joint, reach.weighed = part.copy(), int(replay.tables.array["moves"][reach.hand])


def _with_blank_memory(policy: Policy, count: int) -> Policy:
    """Copy a policy that keeps memory, so that imagined turns leave no trace in the original."""
    if policy.keeps_memory:
        policy = copy.deepcopy(policy)
        policy.reset(np.arange(count))
    return policy


def _evidence(replay: Replay, reach: Reach, every_move: bool) -> list[int]:
    """List the choices to weigh. One made before the seat had these cards says nothing of them."""
    choices = replay.choices_of(reach.hand, reach.seat, reach.weighed)
    held = replay.before["private"][choices, reach.seat] & BITS[reach.places].sum() != 0
    return list(choices[held | every_move])


def _chance_of_choices(
    policy: Policy, replay: Replay, choices: Array, decks: Array, asked: Array, some: Array
) -> Array:
    """Return the chance of `choices[row]` with `decks[row]`, for each row in `asked[some]`."""
    rows = asked[some]
    groups = np.arange(len(rows))
    if not policy.keeps_memory:  # holdings that began with the same cards looked alike then
        seen = replay.before["private"][choices[rows], replay.before["player"][choices[rows]]]
        firsts, groups = group_alike(choices[rows], decks, rows, seen)
        rows = rows[firsts]
    chances = []
    for part in np.split(rows, range(ROWS_PER_CALL, len(rows), ROWS_PER_CALL)):
        tables = replay.tables_before(choices[part], decks[part])
        answers = policy_at(policy, tables, tables.rows, part if policy.keeps_memory else None)
        chances.append(answers[tables.rows, replay.actions[choices[part]]])
    return np.asarray(np.concatenate(chances)[groups])
