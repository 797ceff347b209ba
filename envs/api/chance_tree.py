"""A game as a tree with explicit chance nodes, which is how OpenSpiel wants it.

The engine shuffles in advance. To ask chance instead, a move is first tried on a copy, which shows
what it would uncover; chance settles each of those things, and then the move is made for real.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.engine.events import Hand
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.poker.cards import ANY_CARD, NUM_CARDS

FIRST_SEAT = NUM_CARDS  # an outcome is a card, or this plus a seat


class Card(NamedTuple):
    """Chance's question of which card lies at this place of this hand's deck."""

    hand: int
    place: int


class Seat(NamedTuple):
    """Chance's question of which of these seats deals first, or is drawn."""

    role: str
    candidates: tuple[int, ...]


Question = Card | Seat


class Trail(NamedTuple):
    """The last action, and the question it answered. Nodes share all that came before."""

    question: Question | None
    action: int
    before: "Trail | None"


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """A decision, a chance node if it has `questions`, or the end. Nodes never change."""

    spec: GameSpec
    position: Position | None  # after the last move that chance has settled
    questions: tuple[Question, ...]
    move: int  # the one that waits for chance, if any
    cards: Mapping[Card, int]  # of this hand and the next, a start's named ones included
    seats: Mapping[str, int]  # by role, for the waiting move
    trail: Trail | None

    @classmethod
    def root(cls, spec: GameSpec) -> "Node":
        named = {Card(0, place): card for place, card in named_cards(spec).items()}
        node = cls(spec, None, (), NOBODY, named, {}, None)
        if spec.options.table_fields()["hands"] == 1:
            return node._settled()
        return replace(node, questions=(Seat("dealer", tuple(range(spec.num_players))),))

    def path(self) -> list[tuple[Question | None, int]]:
        """List each action since the root, with the question of chance that it answered."""
        steps, trail = [], self.trail
        while trail:
            steps.append((trail.question, trail.action))
            trail = trail.before
        return steps[::-1]

    def outcomes(self) -> list[int]:
        """List a chance node's outcomes, which are equally likely."""
        question = self.questions[0]
        if isinstance(question, Seat):
            return [FIRST_SEAT + seat for seat in question.candidates]
        return _other_cards(self._dealt(question.hand))

    def child(self, action: int) -> "Node":
        if not self.questions:
            return replace(self, move=action, trail=Trail(None, action, self.trail))._settled()
        question = self.questions[0]
        if action not in self.outcomes():
            raise ValueError(f"chance outcome {action} is not one of {self.outcomes()}")
        cards, seats = self.cards, self.seats
        if isinstance(question, Card):
            cards = {**cards, question: action}
        else:
            seats = {**seats, question.role: action - FIRST_SEAT}
        trail = Trail(question, action, self.trail)
        node = Node(self.spec, self.position, self.questions[1:], self.move, cards, seats, trail)
        return node if node.questions else node._settled()

    def redealt_path(self, seat: int, uniform: Callable[[], float]) -> list[int]:
        """The actions that led here, with each card that `seat` has not seen drawn anew."""
        hands = self.position.hands if self.position else ()
        known = {0: named_cards(self.spec)}
        for number, hand in enumerate(hands):
            known[number] = known.get(number, {}) | cards_seen(hand, seat)
        actions = []
        for question, action in self.path():
            if isinstance(question, Card):
                dealt = known.setdefault(question.hand, {})
                if question.place not in dealt:
                    others = _other_cards(dealt)
                    dealt[question.place] = others[int(uniform() * len(others)) % len(others)]
                action = dealt[question.place]
            actions.append(action)
        return actions

    def _settled(self) -> "Node":
        """Make the waiting move, unless it would reveal what chance has yet to pick."""
        trial = self._trial()
        hands = trial.hands
        questions: list[Question] = [
            Card(number, place)
            for number in range(self._hand_number(), len(hands))
            for place in bit_indices(_seen_by_anyone(hands[number]))
            if (number, place) not in self.cards
        ]
        if hands[-1].events[-1].drawn != NOBODY and "drawn" not in self.seats:
            candidates = tuple(bit_indices(trial.table.draw_candidates))
            if len(candidates) > 1:
                questions.append(Seat("drawn", candidates))
        if questions:
            return replace(self, questions=tuple(questions))
        cards = self.cards
        if (number := len(hands) - 1) > self._hand_number():
            cards = {place: card for place, card in cards.items() if place.hand == number}
        return Node(self.spec, trial, (), NOBODY, cards, {}, self.trail)

    def _trial(self) -> Position:
        draw, number = self.seats.get("drawn", NOBODY), self._hand_number()
        if self.position is None:
            trial = Position(self.spec, seed=0)
            with trial.scripted_draw(draw):
                trial.restart(self._deck(0), self.seats.get("dealer"))
            return trial
        trial = self.position.copy()
        if (
            self.trail and self.trail.question is None
        ):  # chance has had no say yet, so any decks will do
            trial.step(self.move)
        else:
            trial.table.deck[:] = self._deck(number)
            next_deck = self._deck(number + 1) if self._dealt(number + 1) else None
            trial.scripted_step(self.move, draw, next_deck)
        return trial

    def _hand_number(self) -> int:
        return len(self.position.hands) - 1 if self.position else 0

    def _dealt(self, hand: int) -> dict[int, int]:
        return {place: card for (number, place), card in self.cards.items() if number == hand}

    def _deck(self, hand: int) -> list[int]:
        """Return the hand's deck, with unseen cards in the places not yet dealt."""
        dealt = self._dealt(hand)
        others = _other_cards(dealt)
        return [dealt[place] if place in dealt else others.pop() for place in range(NUM_CARDS)]

    def __deepcopy__(self, memo: Any) -> "Node":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {"spec": self.spec, "path": self.path()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        node = Node.root(state["spec"])
        for _, action in state["path"]:
            node = node.child(action)
        vars(self).update(vars(node))


def named_cards(spec: GameSpec) -> dict[int, int]:
    """Return the cards that the start names, by their place in the deck."""
    cards = spec.start.cards.tolist() if spec.start else []
    return {place: card for place, card in enumerate(cards) if card != ANY_CARD}


def cards_seen(hand: Hand, seat: int) -> dict[int, int]:
    last, deck = hand.events[-1], hand.tables["deck"][0].tolist()
    return {place: deck[place] for place in bit_indices(last.public | last.private[seat])}


def _seen_by_anyone(hand: Hand) -> int:
    last = hand.events[-1]
    seen = last.public
    for private in last.private:
        seen |= private
    return seen


def _other_cards(dealt: Mapping[int, int]) -> list[int]:
    return sorted(set(range(NUM_CARDS)).difference(dealt.values()))
