"""What each holding wins at the ends of the public tree, against the other seat's range.

Playing every deal to every end would take too long. But the hands that a seat shows depend only on
its own holding, and rewards depend on the cards only through how those hands compare. So the engine
shows down each holding once for each way in which the cards lie, and pays each end once for each
*result*, which has a ternary digit for each pair of facing hands.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.jit import entry, inlined
from pokerzoo.training.ranges.tree import Tree

_TIE = 1  # as a digit of a result; seat 0 loses at 0, and wins at 2
_TABLES_PER_PASS = 2**13
# Where an end finds a seat's range: holding `h` is at `first + h // spread` of one flat vector.
SLOT = record_dtype([("first", np.int64), ("spread", np.int64)])


class _Alike(NamedTuple):
    """The ends at which the seats have seen the same places."""

    ends: Array  # as numbers in `Tree.ends`, sorted by their showdown
    showdowns: Array  # for each, a row of the next two
    strengths: Sequence[Array]  # by seat: [showdowns, holdings, hands]
    results: Array  # [showdowns, deals]; for pairs only one row, which is not used
    rewards: Array  # of seat 0: [ends, results]
    deals: tuple[Array, Array]


class Showdowns:
    """The payoffs of a tree. `slots` has, by seat, a record of `SLOT` for each end."""

    def __init__(self, tree: Tree, slots: Sequence[Array]):
        self._tree, self._slots = tree, slots
        seen = tree.nodes["seen"][tree.ends]
        self._parts = [self._alike(np.flatnonzero(seen == each)) for each in np.unique(seen)]
        self._chances = tree.nodes["chance"][tree.ends]
        if tree.holdings.pairs:
            self._pairs = tree.holdings.picks(tree.seen[-1][0]).astype(np.int64)
            self._orders = [each[:, :, 0].argsort(axis=1) for each in self._parts[0].strengths]

    def add_payoffs(self, seat: int, ranges: Array, payoffs: Array, counting: bool = False) -> None:
        """Add what each of the seat's holdings wins against the other seat's `ranges`.

        Each deal counts by its probability. When `counting`, every reward is taken to be 1.
        """
        for part in self._parts:
            rewards = np.ones_like(part.rewards) if counting else part.rewards
            sign = -1 if seat and not counting else 1
            ends = part.ends, part.showdowns, rewards, self._chances, sign / len(part.deals[0])
            sides = self._slots[seat], payoffs, self._slots[1 - seat], ranges
            if self._tree.holdings.pairs:
                own, rival = ((part.strengths[s], self._orders[s]) for s in (seat, 1 - seat))
                scratch = np.empty(len(self._tree.holdings.unnamed))
                _pay_pairs(*ends, *sides, seat, self._pairs, *own, *rival, scratch)
            else:
                _pay_deals(*ends, *sides, part.results, part.deals[seat], part.deals[1 - seat])

    def _alike(self, ends: Array) -> _Alike:
        tree, holdings = self._tree, self._tree.holdings
        ends = ends[tree.showdowns[ends].argsort(kind="stable")]
        _, firsts, showdowns = np.unique(tree.showdowns[ends], True, True)
        nodes = tree.ends[ends]
        seen = tree.seen[tree.nodes["seen"][nodes[0]]]
        picks = [holdings.picks(places) for places in seen]
        shown = [self._shown(nodes[firsts], holdings.decks(seen[s], picks[s]), s) for s in range(2)]
        hands = max(int(shown[0].any(axis=(0, 1)).sum()), 1)
        strengths = [np.ascontiguousarray(each[:, :, :hands]) for each in shown]

        deals = holdings.deals(seen)
        results = np.empty((1 if holdings.pairs else len(firsts), len(deals[0])), np.int16)
        examples = np.full((len(firsts), 3**hands), -1, np.int32)
        _compare(strengths[0], strengths[1], *deals, results, examples)

        rewards = np.zeros((len(ends), 3**hands), np.int32)
        rows, kinds = np.nonzero((examples >= 0)[showdowns])
        used, example_of = np.unique(examples[showdowns[rows], kinds], return_inverse=True)
        decks = holdings.decks_of_deals(seen, [picks[s][deals[s][used]] for s in range(2)])
        for part in _passes(len(rows)):
            tables = tree.finished_at(nodes[rows[part]], decks[example_of[part]])
            rewards[rows[part], kinds[part]] = tables["rewards"][:, 0]
        if holdings.pairs:  # a result that cannot happen then needs no sweep
            rewards = np.where(examples[showdowns] < 0, rewards[:, [_TIE]], rewards)
        return _Alike(ends, showdowns, strengths, results, rewards, deals)

    def _shown(self, ends: Array, decks: Array, seat: int) -> Array:
        """Return the values of the seat's hands, as [ends, decks, hands]."""
        shown = []
        for part in _passes(len(ends) * len(decks)):
            end, deck = np.divmod(np.arange(part.start, part.stop), len(decks))
            tables = self._tree.finished_at(ends[end], decks[deck])
            shown.append(tables["shown_values"][:, seat::2].copy())
        return np.concatenate(shown).reshape(len(ends), len(decks), -1)


def _passes(count: int) -> Iterator[slice]:
    return (
        slice(at, min(at + _TABLES_PER_PASS, count)) for at in range(0, count, _TABLES_PER_PASS)
    )


@entry
def _compare(
    first: Array, second: Array, firsts: Array, seconds: Array, results: Array, examples: Array
) -> None:
    """Find the result of each deal at each showdown, and for each result a deal that has it."""
    for showdown in range(len(examples)):
        row = min(showdown, len(results) - 1)
        for deal in range(len(firsts)):
            result = 0
            for hand in range(first.shape[2]):
                lead = first[showdown, firsts[deal], hand] - second[showdown, seconds[deal], hand]
                result = 3 * result + int(lead >= 0) + int(lead > 0)
            results[row, deal], examples[showdown, result] = result, deal


@entry
def _pay_deals(
    ends: Array,
    showdowns: Array,
    rewards: Array,
    chances: Array,
    scale: float,
    slots: Array,
    payoffs: Array,
    rival_slots: Array,
    ranges: Array,
    results: Array,
    holdings: Array,
    rival_holdings: Array,
) -> None:
    for row in range(len(ends)):
        own, rival, weight = slots[ends[row]], rival_slots[ends[row]], scale * chances[ends[row]]
        for deal in range(len(holdings)):
            reach = ranges[_place(rival, rival_holdings[deal])]
            reward = rewards[row, results[showdowns[row], deal]]
            payoffs[_place(own, holdings[deal])] += weight * reach * reward


@inlined
def _place(slot: Record, holding: int) -> int:
    return int(slot.first + (holding if slot.spread == 1 else holding // slot.spread))


@entry
def _pay_pairs(
    ends: Array,
    showdowns: Array,
    rewards: Array,
    chances: Array,
    scale: float,
    slots: Array,
    payoffs: Array,
    rival_slots: Array,
    ranges: Array,
    seat: int,
    pairs: Array,
    strengths: Array,
    orders: Array,
    rival_strengths: Array,
    rival_orders: Array,
    by_card: Array,
) -> None:
    """Pay every pair as if it tied, and then correct that for those that it beats or loses to."""
    for row in range(len(ends)):
        end, showdown, tie = ends[row], showdowns[row], rewards[row, _TIE]
        own, rival, weight = (
            payoffs[slots[end].first :],
            ranges[rival_slots[end].first :],
            scale * chances[end],
        )
        if tie:
            _pay_against_all(pairs, rival, weight * tie, own, by_card)
        mine = strengths[showdown], orders[showdown]
        theirs = rival_strengths[showdown], rival_orders[showdown]
        for way in (1, -1):
            gain = rewards[row, _TIE + (-way if seat else way)] - tie
            if gain:
                _sweep(pairs, mine, theirs, way, rival, weight * gain, own, by_card)


@inlined
def _pay_against_all(pairs: Array, rival: Array, stake: float, own: Array, by_card: Array) -> None:
    """Pairs that share a card cannot meet, so each card's share of the range is taken out."""
    total = _cleared(by_card)
    for pair in range(len(pairs)):
        total += _added(pairs, pair, rival, by_card)
    for pair in range(len(pairs)):
        own[pair] += stake * (total - _blocked(pairs, pair, by_card) + rival[pair])


@inlined
def _sweep(
    pairs: Array,
    mine: tuple[Array, Array],
    theirs: tuple[Array, Array],
    way: int,
    rival: Array,
    stake: float,
    own: Array,
    by_card: Array,
) -> None:
    """Pay each pair against the weaker part of the range, or with `way` -1 the stronger."""
    (strengths, order), (rival_strengths, rival_order), count = mine, theirs, len(pairs)
    total, passed, first = _cleared(by_card), 0, 0 if way > 0 else count - 1
    for turn in range(count):
        pair = order[first + way * turn]
        strength = way * strengths[pair, 0]
        while passed < count:
            other = rival_order[first + way * passed]
            if way * rival_strengths[other, 0] >= strength:
                break
            total += _added(pairs, other, rival, by_card)
            passed += 1
        taken_twice = rival[pair] * (way * rival_strengths[pair, 0] < strength)
        own[pair] += stake * (total - _blocked(pairs, pair, by_card) + taken_twice)


@inlined
def _cleared(by_card: Array) -> float:
    for card in range(len(by_card)):
        by_card[card] = 0
    return 0.0


@inlined
def _added(pairs: Array, pair: int, rival: Array, by_card: Array) -> float:
    by_card[pairs[pair, 0]] += rival[pair]
    by_card[pairs[pair, 1]] += rival[pair]
    return float(rival[pair])


@inlined
def _blocked(pairs: Array, pair: int, by_card: Array) -> float:
    return float(by_card[pairs[pair, 0]] + by_card[pairs[pair, 1]])
