"""What one seat should believe of its rivals' hidden cards, for a person to read."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.cow_poke.display.facts import hole_places, up_cards
from pokerzoo.envs.drawing.view import UNSEEN, View
from pokerzoo.envs.drawing.words import YOU, cards_text
from pokerzoo.envs.engine.game import Game
from pokerzoo.envs.israeli_poker.display.facts import columns_of
from pokerzoo.envs.poker.hands import hand_category, hand_values
from pokerzoo.training.ranges import Range, Ranges

_LISTED = 3  # kinds of hand, and holdings
_DEALS = 10_000  # for the chance of leading several rivals at once

Odds = list[tuple[str, float]]  # the likeliest first


class Guess(NamedTuple):
    """About one poker hand of a rival's."""

    title: str
    ahead: float | None  # the chance that the seat's own hand is the better one now
    kinds: Odds
    holdings: Odds  # of its hidden cards; empty if the rival's moves favour none


class Beliefs(NamedTuple):
    observer: str
    ahead: float | None  # of all rivals, on the cards held now; None after a fold
    guesses: list[Guess]
    exact: bool

    @classmethod
    def of(cls, view: View, seen: Ranges) -> "Beliefs":
        """`seen` are the ranges for the view's seat. Neither holds a card that it has not seen."""
        hands = _HANDS.get(view.spec.game, lambda _: {})(view)
        name, own = view.names[view.seat], hands.pop(view.seat, None)
        guesses = [
            guess for rival in hands for guess in _guesses(view, own, hands[rival], seen[rival])
        ]
        exact = len(hands) == 1 and all(seen[rival].exact for rival in hands)
        if own is None:
            return cls(name, None, guesses, exact)
        if len(hands) == 1:
            (rival,) = hands
            decks, chances = _decks_of(view, seen[rival]), seen[rival].probabilities
        else:
            decks, chances = seen.deal(_DEALS, seed=0), np.full(_DEALS, 1 / _DEALS)
        leads = [_margins(own, theirs, decks) > 0 for theirs in hands.values()]
        return cls(name, float(chances @ np.all(leads, axis=0)), guesses, exact)

    def summary(self) -> str:
        who = "You are" if self.observer == YOU else f"{self.observer} is"
        if self.ahead is None:
            return f"{who} out of this hand."
        if not self.guesses:
            return f"No rival has a card face down. {who} {'' if self.ahead else 'not '}ahead."
        chance = f"{percent(self.ahead)}{'' if self.exact else ' (estimated)'}"
        return f"Chance that {who.replace('You are', 'you are')} ahead now: {chance}"


def percent(chance: float) -> str:
    """Only a certainty reads as one.

    >>> [percent(chance) for chance in (0, 0.0002, 0.012, 0.5, 0.998, 1)]
    ['0%', '<0.1%', '1.2%', '50%', '>99%', '100%']
    """
    if (chance := round(chance, 9)) in (0, 1) or 0.0995 <= chance < 0.995:
        return f"{chance:.0%}"
    return "<0.1%" if chance < 0.001 else ">99%" if chance > 0.5 else f"{chance:.1%}"


class _Hand(NamedTuple):
    """A poker hand as far as it has been dealt."""

    title: str
    places: list[int]  # in the deck
    captured: Sequence[int] = ()  # further cards
    wild_ranks: str = ""

    def values(self, decks: Array) -> Array:
        captured = np.tile(np.array(self.captured, decks.dtype), (len(decks), 1))
        return hand_values(np.hstack([decks[:, self.places], captured]), self.wild_ranks)


def _cow_poke_hands(view: View) -> dict[int, list[_Hand]]:
    table = view.table
    return {
        seat: [_Hand(view.names[seat], hole_places(table, seat), up_cards(table, seat))]
        for seat in bit_indices(table.live)
    }


def _israeli_poker_hands(view: View) -> dict[int, list[_Hand]]:
    wild_ranks = view.spec.option_values()["wild_ranks"]
    return {
        seat: [
            _Hand(f"{name}, column {column}", places, wild_ranks=wild_ranks)
            for column, places in enumerate(columns_of(view.table, seat))
        ]
        for seat, name in enumerate(view.names)
    }


# The hands of each seat that is still in.
_HANDS: dict[Game, Callable[[View], dict[int, list[_Hand]]]] = {
    cow_poke_v0.GAME: _cow_poke_hands,
    israeli_poker_v0.GAME: _israeli_poker_hands,
}


def _decks_of(view: View, held: Range) -> Array:
    """The cards that the seat sees, with each of a rival's holdings in turn."""
    decks = np.tile(view.table.deck, (len(held.holdings), 1))
    decks[:, list(held.places)] = held.holdings
    return decks


def _margins(own: list[_Hand], theirs: list[_Hand], decks: Array) -> Array:
    """With each deck, the number of facing hands that the seat leads, less those that it trails."""
    signs = [np.sign(a.values(decks) - b.values(decks)) for a, b in zip(own, theirs, strict=True)]
    return np.asarray(np.sum(signs, axis=0))


def _guesses(
    view: View, own: list[_Hand] | None, theirs: list[_Hand], held: Range
) -> Iterator[Guess]:
    decks, chances = _decks_of(view, held), held.probabilities
    for number, hand in enumerate(theirs):
        if not (hidden := [place for place in hand.places if view.table.deck[place] == UNSEEN]):
            continue
        values = hand.values(decks)
        ahead = float(chances @ (own[number].values(decks) > values)) if own else None
        kinds = _summed(values[:, None], chances, lambda value: hand_category(value[0]))
        holdings = _summed(-np.sort(-decks[:, hidden]), chances, cards_text)
        is_even = np.isclose(holdings[0][1], holdings[-1][1], rtol=0.01, atol=0)
        yield Guess(hand.title, ahead, _likeliest(kinds), [] if is_even else _likeliest(holdings))


def _summed(rows: Array, chances: Array, name: Callable[[Array], str]) -> Odds:
    """The chance of each name that the rows have. Of equal chances, the higher row comes first."""
    distinct, which = np.unique(rows, axis=0, return_inverse=True)
    totals: dict[str, float] = {}
    for row, chance in zip(distinct[::-1], np.bincount(which, chances)[::-1].tolist(), strict=True):
        totals[name(row)] = totals.get(name(row), 0) + chance
    return sorted(totals.items(), key=lambda pair: -round(pair[1], 9))


def _likeliest(odds: Odds) -> Odds:
    return [(name, chance) for name, chance in odds[:_LISTED] if chance > 0]
