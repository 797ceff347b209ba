"""One table that remembers its past: the position that search code copies and steps."""

import contextlib
import copy
import operator
import struct
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.checks import checked_seed, shown, whole_number
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.table import COMMON_FIELDS, NOBODY, places_seen
from pokerzoo.envs.engine.table_batch import (
    ANY_DEALERS,
    ANY_DECKS,
    Outcome,
    TableBatch,
    illegal_message,
    states_of,
)
from pokerzoo.envs.poker.cards import NUM_CARDS, Cards, card_name, parse_deck

_PLAIN_INTEGERS = frozenset([int, np.int64])
_ROW = np.zeros(1, np.int64)
_ONLY = {number: np.full(1, number) for number in range(64)}  # a seat or action, as a batch of one


def _reader_of(*names: str) -> struct.Struct:
    """Reads fields of a table, named in their order, several times faster than NumPy does."""
    common, layout, end = np.dtype(COMMON_FIELDS, align=True), "=", 0
    for name in names:
        kind, offset = common.fields[name][:2]  # type: ignore[index]
        letter = {1: "b", 4: "i", 8: "q"}[kind.base.itemsize]
        layout += f"{offset - end}x{kind.itemsize // kind.base.itemsize}{letter}"
        end = offset + kind.itemsize
    return struct.Struct(layout)


_LOGGED = _reader_of("legal", "player", "drawn", "public", "private")


class Event(NamedTuple):
    """A move, or with `action` -1 the deal, and what followed from it."""

    seat: int  # the mover, or the dealer
    action: int
    drawn: int  # the seat that chance then picked, or -1
    public: int  # the table's fields of these names, afterwards
    private: list[int]


class Hand(NamedTuple):
    tables: Array  # of length 1
    events: list[Event]


class Position:
    """An episode at one table. `player` is the seat to move, and `done` says that it is over.

    >>> from pokerzoo.envs import game_spec
    >>> position = Position(game_spec("israeli_poker"), seed=1)
    >>> guess = position.redeal(position.player, seed=2)
    >>> guess.step(guess.legal_actions()[0])
    (0.0, 0.0)
    >>> position.player, guess.player
    (0, 1)
    """

    player: int
    _legal: int

    def __init__(
        self,
        game_spec: GameSpec,
        seed: int | None = None,
        deck: Cards | None = None,
        dealer: int | None = None,
    ):
        self.game_spec = game_spec
        tables = TableBatch(game_spec, 1)
        tables.seed_all(seed)
        self._tables = tables.array
        self._make_buffers()
        self.restart(deck, dealer)

    def restart(self, deck: Cards | None = None, dealer: int | None = None) -> None:
        """Start the next episode that the seed holds, if need be with another deck or dealer."""
        decks = ANY_DECKS if deck is None else parse_deck(deck)[None]
        dealers = ANY_DEALERS if dealer is None else _ONLY[self._checked_seat(dealer, "dealer")]
        self._tables["episode_over"] = True
        self._finished: tuple[Hand, ...] = ()
        self.done = False
        self._deal(decks, dealers)

    def legal_actions(self) -> list[int]:
        return bit_indices(self._legal)

    def is_legal(self, action: int) -> bool:
        return 0 <= action < 64 and self._legal >> action & 1 == 1

    def step(self, action: int) -> tuple[float, ...]:
        """Make a move and return each seat's reward. On an error nothing changes."""
        return self.play_legal(self._checked_action(action))

    def play_legal(self, action: int, next_decks: Array = ANY_DECKS) -> tuple[float, ...]:
        """`step` for an adapter that has checked the action itself. Not a public interface."""
        outcome = self._outcome
        self._loops.play(self._tables, False, _ROW, _ONLY[action], *outcome)
        self._log(self.player, action)
        if self._legal:  # the hand goes on
            return self._no_rewards
        self.done = bool(outcome.done[0])
        if not self.done:
            self._finished += (Hand(_copy_of(self._tables), self._events),)
            self._deal(next_decks, ANY_DEALERS)
        return tuple(outcome.rewards.tolist()[0])

    def observe(self, seat: int) -> dict[str, Array]:
        """As the AEC environment gives it."""
        if type(seat) is not int or not 0 <= seat < len(self._no_rewards):
            seat = self._checked_seat(seat)
        observations, masks = self._observations, self._masks
        self._observe(self._tables, self._scratch, _ROW, _ONLY[seat], observations, masks)
        return {"observation": observations.flatten(), "action_mask": masks.flatten()}

    def state(self) -> Array:
        return states_of(self.game_spec, self._tables)[0]  # type: ignore[no-any-return]

    def history(self, seat: int) -> tuple[Hashable, ...]:
        """All that `seat` has seen in this episode, in order, as tuples.

        They are `("deal", dealer)`, `("card", place in the deck, card)`, `("move", seat, action)`,
        `("draw", seat picked by chance)` and `("rewards", one for each seat)`.
        """
        seat = self._checked_seat(seat)
        return tuple(entry for hand in self.hands for entry in _as_seen_by(seat, hand))

    def copy(self) -> "Position":
        return copy.copy(self)

    def redeal(self, seat: int, seed: int | None = None) -> "Position":
        """A copy in which all that `seat` cannot know of this hand and later ones is drawn anew."""
        seat = self._checked_seat(seat)
        random = np.random.default_rng(checked_seed(seed))
        hidden = bit_indices(~places_seen(self.table, seat) & (2**NUM_CARDS - 1))
        twin = self.copy()
        twin.table.deck[hidden] = random.permutation(np.sort(self.table.deck[hidden]))
        twin.table.key = random.integers(2**63)
        return twin

    @property
    def table(self) -> Record:
        """The engine's record, for drawing and for other adapters. It is not a public interface."""
        return self._tables[0]

    @property
    def hands(self) -> tuple[Hand, ...]:
        """The hands of this episode, the current one last. Not a public interface either."""
        return (*self._finished, Hand(self._tables, self._events))

    def scripted_step(
        self, action: int, draw: int = NOBODY, next_deck: Cards | None = None
    ) -> tuple[float, ...]:
        """`step` for replays, with chance decided in advance. Not a public interface.

        `draw` is the seat that chance picks, if it is asked and may: see `table.drawn` afterwards.
        `next_deck` is dealt if the move ends a hand of a match.
        """
        decks = ANY_DECKS if next_deck is None else parse_deck(next_deck)[None]
        with self.scripted_draw(draw):
            return self.play_legal(self._checked_action(action), decks)

    @contextlib.contextmanager
    def scripted_draw(self, draw: int) -> Iterator[None]:
        self._tables["scripted_draw"] = (
            NOBODY if draw == NOBODY else self._checked_seat(draw, "draw")
        )
        try:
            yield
        finally:
            self._tables["scripted_draw"] = NOBODY

    def _deal(self, decks: Array, dealers: Array) -> None:
        self._loops.deal(self._tables, _ROW, decks, dealers)
        self._events: list[Event] = []
        self._log(self._tables["dealer"].item(), NOBODY)

    def _log(self, seat: int, action: int) -> None:
        self._legal, self.player, drawn, public, *private = _LOGGED.unpack_from(self._bytes)
        self._events.append(Event(seat, action, drawn, public, private))

    def __getstate__(self) -> dict[str, Any]:
        kept = "game_spec", "player", "done", "_legal", "_tables", "_events", "_finished"
        return {name: getattr(self, name) for name in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._tables, self._events = _copy_of(self._tables), self._events.copy()
        self._make_buffers()

    def _make_buffers(self) -> None:
        self._bytes = self._tables.view(np.uint8).data
        spec = self.game_spec
        self._loops, self._no_rewards = spec.game.loops, (0.0,) * spec.num_players
        self._observe = self._loops.viewing(spec.features).observe
        self._outcome = Outcome.empty(1, spec.num_players)
        self._observations = np.empty((1, spec.observation_size), np.float32)
        self._masks = np.empty((1, spec.num_actions), np.int8)
        self._scratch = np.empty(1, spec.game.scratch_dtype)

    def _checked_action(self, action: Any) -> int:
        checked = as_action(action)
        if self.done:
            raise ValueError("the episode is over")
        if not self.is_legal(checked):
            raise ValueError(illegal_message(self.game_spec, self.table, checked))
        return checked

    def _checked_seat(self, seat: Any, name: str = "seat") -> int:
        return whole_number(name, seat, 0, self.game_spec.num_players - 1)


def as_action(action: Any) -> int:
    if type(action) in _PLAIN_INTEGERS:
        return int(action)
    if isinstance(action, np.ndarray) and action.shape == (1,):
        action = action[0]
    try:
        if not isinstance(action, bool):
            return operator.index(action)
    except TypeError:
        pass
    raise ValueError(f"an action must be an integer, not {shown(action)}")


def _copy_of(tables: Array) -> Array:
    """As bytes: NumPy would go field by field."""
    return tables.view(np.uint8).copy().view(tables.dtype)


def _as_seen_by(seat: int, hand: Hand) -> Iterator[Hashable]:
    table, known = hand.tables[0], 0
    deck = table.deck.tolist()
    for event in hand.events:
        yield ("deal", event.seat) if event.action == NOBODY else ("move", event.seat, event.action)
        seen = event.public | event.private[seat]
        for place in bit_indices(seen & ~known):
            yield "card", place, card_name(deck[place])
        known = seen
        if event.drawn != NOBODY:
            yield "draw", event.drawn
    if table.hand_over:
        yield "rewards", tuple(table.rewards[: table.num_players].tolist())
