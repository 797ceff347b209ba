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
_CARRIED = "starting_stack"  # in a game with chips, all that one hand leaves to the next


@dataclass(frozen=True)
class Record:
    """One episode. Each hand has its "deck", "dealer", "draws", "actions" and "rewards".

    Methods that take a `hand`, counted from 0, go straight to it. The positions that they give
    remember only the totals of earlier hands. Under a start too, a hand begins at the deal.
    """

    spec: GameSpec
    agents: list[str]  # by seat
    hands: list[dict[str, Any]]
    ids: tuple[str, ...] = ()  # by seat, if the file has them

    def positions(self, hand: int | None = None) -> Iterator[Position]:
        """A copy of the position after the deal, and after each move."""
        return (position.copy() for position, _, _ in self.replay(hand))

    def replay(self, hand: int | None = None) -> Replay:
        """One changing position, with the action that led to it and its rewards.

        Raises `ValueError` where the record breaks the rules.
        """
        first = 0 if hand is None else self._checked(hand)
        position = self._dealt(first)
        yield position, NOBODY, ()
        for number in range(len(self.hands)) if hand is None else [first]:
            yield from self._moves(position, number)

    def as_start(self, moves: int, hand: int = 0, public: bool = False) -> Start:
        """The hand after that many moves, naming every card, or those known to all seats."""
        return self._after(moves, hand).as_start(public)

    def as_spec(self, moves: int, hand: int = 0, public: bool = False) -> GameSpec:
        """The game with that start, and in a match with the stacks as they then were."""
        return self._after(moves, hand).as_spec(public)

    def check(self) -> None:
        for hand in range(len(self.hands)):
            for _ in self.replay(hand):
                pass

    @cached_property
    def winnings(self) -> Array:
        """[hands + 1, seats]: what each seat had won before each hand, and in the end."""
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
