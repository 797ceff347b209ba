"""Enumerating the ways to deal a start's unnamed cards into some of its open places.

A *holding* is one such deal, for the places that a seat has seen. Places are kept in the order in
which they were seen, and holdings are numbered in lexicographic order. So a holding's number,
divided by a constant, is the number of the earlier holding that it extends.
"""

import math

import numpy as np

from pokerzoo.envs.arrays import Array

Places = tuple[int, ...]


class Holdings:
    """`deck` holds a negative number in each open place.

    With `pairs`, every holding is two cards whose order makes no difference to the rules, as Cow
    Poke's hole cards are. Each pair is then listed once.
    """

    def __init__(self, deck: Array, pairs: bool = False):
        self.pairs, self.orders = pairs, 2 if pairs else 1
        self.open_places = np.flatnonzero(deck < 0)
        self.open_bits = int((1 << self.open_places).sum())
        self.unnamed = np.setdiff1d(np.arange(len(deck)), deck)
        self._deck = deck.astype(np.int8)

    def count(self, places: Places) -> int:
        """Return the number of holdings for these places."""
        return math.perm(len(self.unnamed), len(places)) // self.orders

    def picks(self, places: Places) -> Array:
        """List every holding as [holdings, places], with indices into the unnamed cards."""
        picks = np.zeros((1, 0), np.int8)
        for _ in places:
            earlier, following = np.nonzero(self._unused(picks))
            picks = np.column_stack([picks[earlier], following.astype(np.int8)])
        return picks[picks[:, 0] < picks[:, 1]] if self.pairs else picks

    def decks(self, places: Places, picks: Array) -> Array:
        """Return a whole deck for each row of `picks`. The other cards fill the other places."""
        others = [place for place in self.open_places.tolist() if place not in places]
        left_over = np.nonzero(self._unused(picks))[1].reshape(len(picks), len(others))
        decks = np.tile(self._deck, (len(picks), 1))
        decks[:, [*places, *others]] = self.unnamed[np.hstack([picks, left_over])]
        return decks

    def decks_of_deals(self, seen: tuple[Places, ...], picks: list[Array]) -> Array:
        """Return a whole deck for each deal, given what each of two seats has seen in it."""
        both, places = seen[0] + seen[1], joined(*seen)
        return self.decks(places, np.hstack(picks)[:, [both.index(place) for place in places]])

    def any_decks(self, count: int) -> Array:
        """Return copies of one deck, for work to which the cards make no difference."""
        return self.decks((), np.zeros((count, 0), np.int8))

    def deals(self, seen: tuple[Places, ...]) -> tuple[Array, Array]:
        """List every way to deal two seats what they have seen, as each one's holding in it."""
        if self.pairs:
            cards = (1 << self.picks(seen[0]).astype(np.int64)).sum(axis=1)
            first, second = np.nonzero(cards[:, None] & cards == 0)
            return first.astype(np.int32), second.astype(np.int32)
        places = joined(*seen)
        picks = self.picks(places)
        first, second = (picks[:, [places.index(place) for place in own]] for own in seen)
        return self._numbers_of(first), self._numbers_of(second)

    def count_deals(self, seen: tuple[Places, ...]) -> int:
        return math.perm(len(self.unnamed), len(joined(*seen))) // self.orders**2

    def _numbers_of(self, picks: Array) -> Array:
        numbers = np.zeros(len(picks), np.int32)
        for turn, pick in enumerate(picks.T):
            passed_over = (picks[:, :turn] < pick[:, None]).sum(axis=1, dtype=np.int32)
            numbers = numbers * (len(self.unnamed) - turn) + pick - passed_over
        return numbers

    def _unused(self, picks: Array) -> Array:
        unused = np.ones((len(picks), len(self.unnamed)), np.bool_)
        np.put_along_axis(unused, picks, False, axis=1)
        return unused


def joined(first: Places, second: Places) -> Places:
    """Concatenate two tuples of places, without repeats."""
    return tuple(dict.fromkeys(first + second))
