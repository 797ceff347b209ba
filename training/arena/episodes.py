"""A recorded episode, and its replay under the rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec, Start
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.poker.cards import parse_deck

Replay = Iterator[tuple[Position, int, tuple[float, ...]]]
_CARRIED = "starting_stack"  # in a game with chips, the only state carried between hands


@dataclass(frozen=True)
class Record:
    """One recorded episode: a hand, or a match of several hands.

    Methods that take a `hand`, counted from 0, go straight to it, so their positions know only the
    total rewards of earlier hands. Every hand begins at the deal, even if it was played from a
    start (a saved position), whose moves then come first.

    Attributes:
        spec: The game and its options.
        agents: The name of the agent in each seat.
        hands: A dict for each hand, with the keys "deck", "dealer", "draws" (the seats that chance
            picked), "actions" and "rewards", and "probabilities" if they were recorded.
        ids: The id of the agent in each seat, or an empty tuple if the file has none.
    """

    spec: GameSpec
    agents: list[str]
    hands: list[dict[str, Any]]
    ids: tuple[str, ...] = ()

    def positions(self, hand: int | None = None) -> Iterator[Position]:
        """Replay the episode as separate positions.

        Args:
            hand: The hand to replay, or None for all of them.

        Returns:
            An iterator over copies of the position, after the deal and after each move.
        """
        return (position.copy() for position, _, _ in self.replay(hand))

    def replay(self, hand: int | None = None) -> Replay:
        """Replay the episode on one position, which changes in place.

        Args:
            hand: The hand to replay, or None for all of them.

        Yields:
            The position, the action that led to it, and each seat's reward for that step. The first
            item is the deal, with the action -1 and no rewards.

        Raises:
            ValueError: Where the record breaks the rules.
        """
        first = 0 if hand is None else self._checked(hand)
        position = self._dealt(first)
        yield position, NOBODY, ()
        for number in range(len(self.hands)) if hand is None else [first]:
            yield from self._moves(position, number)

    def as_start(self, moves: int, hand: int = 0, public: bool = False) -> Start:
        """Save a point of a hand as a start, from which episodes can begin.

        Args:
            moves: The number of moves to replay. At least one must be left.
            hand: The hand, counted from 0.
            public: Keep only the cards that all seats know, so that the others are dealt anew. By
                default all are kept, and an `origin` hides them from agents.

        Returns:
            The start.
        """
        return self._after(moves, hand).as_start(public)

    def as_spec(self, moves: int, hand: int = 0, public: bool = False) -> GameSpec:
        """Make the game that begins at a point of a hand.

        Args:
            moves: The number of moves to replay. At least one must be left.
            hand: The hand, counted from 0.
            public: Keep only the cards that all seats know, so that the others are dealt anew. By
                default all are kept, and an `origin` hides them from agents.

        Returns:
            The game with that start. For a hand of a match, it has the stacks of that hand.
        """
        return self._after(moves, hand).as_spec(public)

    def check(self) -> None:
        """Replay every hand, and raise `ValueError` where the record breaks the rules."""
        for hand in range(len(self.hands)):
            for _ in self.replay(hand):
                pass

    @cached_property
    def winnings(self) -> Array:
        """Each seat's total before each hand and at the end, with shape `[hands + 1, seats]`."""
        rewards = [[0] * self.spec.num_players, *(hand["rewards"] for hand in self.hands)]
        return np.cumsum(rewards, axis=0, dtype=np.int64)

    def _checked(self, hand: int) -> int:
        return whole_number("hand", hand, 0, len(self.hands) - 1)

    def _after(self, moves: int, hand: int) -> Position:
        last = len(self.hands[self._checked(hand)]["actions"]) - 1  # a start must leave a move
        return next(islice(self.replay(hand), whole_number("moves", moves, 0, last), None))[0]

    def _dealt(self, number: int) -> Position:
        position, hand = Position(_from_the_deal(self.spec), seed=0), self.hands[number]
        table = position.table
        if number >= table.hands:
            raise ValueError(f"hand {number + 1}: the match is already over")
        deck = parse_deck(hand["deck"])
        if self.spec.start:
            self.spec.checked_dealer(hand["dealer"])
            _check_begins_with(self.spec.start, hand, deck)
        has_chips = number > 0 and _CARRIED in table.dtype.names
        stacks = table[_CARRIED][: self.spec.num_players] if has_chips else None
        if stacks is not None:
            if self.winnings[number].sum() or (stacks + self.winnings[number]).min() <= 0:
                raise ValueError(f"hand {number + 1}: the rewards before it do not fit the stacks")
            stacks += self.winnings[number]
        with position.scripted_draw(_first(hand["draws"])):
            position.restart(deck, hand["dealer"])
        if stacks is not None:
            stacks -= self.winnings[number]
        position.resume_match(number, tuple(self.winnings[number].tolist()))
        position.game_spec = self.spec
        return position

    def _moves(self, position: Position, number: int) -> Replay:
        hand, where = self.hands[number], f"hand {number + 1}"
        following = self.hands[number + 1] if number + 1 < len(self.hands) else None
        draws, rewards = list(hand["draws"]), tuple[float, ...]()
        _use_draw(position, draws, where)
        for move, action in enumerate(hand["actions"], start=1):
            try:
                if position.table.hand > number:
                    raise ValueError("the hand is already over")
                if following and move == len(hand["actions"]):
                    next_deal = _first(following["draws"]), following["deck"]
                    rewards = position.scripted_step(action, *next_deal)
                else:
                    rewards = position.scripted_step(action, _first(draws))
            except ValueError as error:
                raise ValueError(f"{where}, move {move}: {error}") from error
            if position.table.hand == number:
                _use_draw(position, draws, f"{where}, move {move}")
            yield position, action, rewards

        if not position.done and position.table.hand == number:
            raise ValueError(f"{where}: the actions stop before the hand is over")
        if list(rewards) != hand["rewards"]:
            raise ValueError(f"{where}: the rules pay {list(rewards)}, not {hand['rewards']}")
        if draws:
            raise ValueError(f"{where}: some draws are left over")
        if position.done == bool(following):
            state = "over, but more hands follow" if following else "unfinished"
            raise ValueError(f"{where}: the episode is {state}")
        if following and following["dealer"] != position.table.dealer:
            raise ValueError(f"hand {number + 2}: the dealer must be seat {position.table.dealer}")


@lru_cache(16)
def _from_the_deal(spec: GameSpec) -> GameSpec:
    return spec.replace(start=None)


def _check_begins_with(start: Start, hand: dict[str, Any], deck: Array) -> None:
    start.filled_in(deck)
    for name, made in (("actions", start.actions), ("draws", start.draws)):
        if hand[name][: len(made)] != list(made):
            raise ValueError(f"the {name} do not begin with those of the start")


def _first(draws: list[int]) -> int:
    return draws[0] if draws else NOBODY


def _use_draw(position: Position, draws: list[int], where: str) -> None:
    if position.table.drawn != NOBODY and (not draws or draws.pop(0) != position.table.drawn):
        raise ValueError(
            f"{where}: chance picks a seat here, but the draws name none that it could pick"
        )
