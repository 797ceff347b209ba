"""One table that remembers its past: the position that search code copies and steps."""

import contextlib
import operator
import struct
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array, Record, copy_of
from pokerzoo.envs.checks import checked_seed, flag, shown, whole_number
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.engine.events import EVENT, Event, Events, Hand, Hands
from pokerzoo.envs.engine.game import CODES, GameSpec
from pokerzoo.envs.engine.guard import Guarded
from pokerzoo.envs.engine.history import as_seen_by, tokens_of
from pokerzoo.envs.engine.illegal import illegal_message
from pokerzoo.envs.engine.start import Start
from pokerzoo.envs.engine.table import ALL_PLACES, COMMON_FIELDS, NOBODY, places_seen
from pokerzoo.envs.engine.table_batch import ANY_DEALERS, ANY_DECKS, Outcome, TableBatch, states_of
from pokerzoo.envs.poker.cards import ANY_CARD, Cards, deck_text, parse_deck

__all__ = ["Event", "Hand", "Position", "as_action"]  # older pickles look for events here

_PLAIN_INTEGERS = frozenset([int, np.int64])
_NO_HANDS = Hands()
_ROW = np.zeros(1, np.int64)
_ONLY = {number: np.full(1, number) for number in range(64)}  # a seat or action, as a batch of one


def _offset(field: str) -> int:
    return int(np.dtype(COMMON_FIELDS, align=True).fields[field][1])  # type: ignore[index]


# `struct` reads a table several times faster than NumPy does. `public` and `private` are
# neighbours, in a table as in an event, and are copied together.
_SEEN = f"{EVENT['public'].itemsize + EVENT['private'].itemsize}s"
_AFTER_PLAYER = _offset("drawn") - _offset("dealer")
_AFTER_DRAWN = _offset("public") - _offset("draw_candidates")
_read_logged = struct.Struct(f"=qi{_AFTER_PLAYER}xb{_AFTER_DRAWN}x{_SEEN}").unpack_from
_pack_event = struct.Struct(f"3b0q{_SEEN}").pack


class Position(Guarded):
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
    _unseeded = False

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
        self._unseeded = seed is None

    def restart(self, deck: Cards | None = None, dealer: int | None = None) -> None:
        """Start the next episode that the seed holds, if need be with another deck or dealer."""
        spec = self.game_spec
        decks = ANY_DECKS if deck is None else spec.checked_deck(deck)[None]
        dealers = ANY_DEALERS if dealer is None else _ONLY[spec.checked_dealer(dealer)]
        with self._lock:
            if self._unseeded:  # or its copies would all deal the same
                self._tables["key"] = checked_seed(None)
            self._tables["episode_over"] = True
            self._finished, self.done = _NO_HANDS, False
            if spec.start:
                self._deal_start(spec.start, decks)
            else:
                self._deal(decks, dealers)

    def legal_actions(self) -> list[int]:
        return bit_indices(self._legal)

    def is_legal(self, action: int) -> bool:
        return 0 <= action < 64 and self._legal >> action & 1 == 1

    def step(self, action: int) -> tuple[float, ...]:
        """Make a move and return each seat's reward. On an error nothing changes."""
        with self._lock:
            return self.play_legal(self._checked_action(action))

    def play_legal(self, action: int, next_decks: Array = ANY_DECKS) -> tuple[float, ...]:
        """`step` for an adapter that holds the lock and has checked the action. Not public."""
        actor, player, rewards, hand_done, done = self._outcome  # quicker than a star
        self._play(
            self._tables, False, _ROW, _ONLY[action], actor, player, rewards, hand_done, done
        )
        self._log(self.player, action)
        if self._legal:  # the hand goes on
            return self._no_rewards
        self.done = done.item()
        if not self.done:
            events = Events(bytes(self._events))
            self._finished = self._finished.followed_by(copy_of(self._tables), events)
            self._deal(next_decks, ANY_DEALERS)
        return tuple(rewards.tolist()[0])

    def observe(self, seat: int) -> dict[str, Array]:
        """As the AEC environment gives it."""
        if type(seat) is not int or not 0 <= seat < len(self._no_rewards):
            seat = self._checked_seat(seat)
        with self._lock:
            self._observe(self._tables, self._scratch, _ROW, _ONLY[seat], self._codes, self._masks)
            observation = self._code_row.copy() if self._as_codes else self._as_planes()
            return {"observation": observation, "action_mask": self._mask_row.copy()}

    def state(self, seat: int = 0) -> Array:
        """For critics: the raw observation of `seat` with no card hidden, and then the deck."""
        seat = self._checked_seat(seat)
        with self._lock:
            return states_of(self.game_spec, self._tables, seat)[0]  # type: ignore[no-any-return]

    def history(self, seat: int) -> tuple[Hashable, ...]:
        """All that `seat` has seen in this episode, in order, as tuples.

        They are `("deal", dealer)`, `("card", place in the deck, card)`, `("move", seat, action)`,
        `("draw", seat picked by chance)` and `("rewards", one for each seat)`.
        """
        seat = self._checked_seat(seat)
        with self._lock:
            return tuple(entry for hand in self.hands for entry in as_seen_by(seat, hand))

    def history_tokens(self, seat: int, length: int | None = None) -> Array:
        """The current hand's history as int8 [tokens, 5], if need be padded to `length`."""
        seats = _ONLY[self._checked_seat(seat)]
        with self._lock:
            events = np.frombuffer(self._events.copy(), EVENT)[None]
            return tokens_of(self._tables, events, _ROW, seats, length)[0]  # type: ignore[no-any-return]

    def copy(self) -> "Position":
        twin = Position.__new__(type(self))
        vars(twin).update(self.__getstate__())
        twin._make_buffers()
        return twin

    def redeal(self, seat: int, seed: int | None = None) -> "Position":
        """A copy in which all that `seat` cannot know of this hand and later ones is drawn anew."""
        seat = self._checked_seat(seat)
        random, twin = np.random.default_rng(checked_seed(seed)), self.copy()
        table = twin.table
        hidden = self._unnamed(ALL_PLACES & ~places_seen(table, seat))
        table.deck[hidden] = random.permutation(np.sort(table.deck[hidden]))
        table.key, twin._unseeded = random.integers(2**63), seed is None
        return twin

    def as_start(self, public: bool = False) -> Start:
        """The hand so far, naming every card, or with `public` only those known to all seats."""
        twin = self.copy()
        if twin.done:
            raise ValueError("the episode is over, so it cannot be a start")
        table, (deal, *moves) = twin.table, twin.hands[-1].events
        if flag("public", public):
            table.deck[self._unnamed(ALL_PLACES & ~int(table.public))] = ANY_CARD
        draws = tuple(event.drawn for event in [deal, *moves][:-1] if event.drawn != NOBODY)
        return Start(deck_text(table.deck), deal.seat, tuple(move.action for move in moves), draws)

    def as_spec(self, public: bool = False) -> GameSpec:
        """The game that starts here. A hand of a match stands alone in it, with its stacks."""
        twin, spec = self.copy(), self.game_spec
        totals = twin.hands[-1].earlier_totals[: spec.num_players]
        one_hand = {"hands": 1} if twin.table.hands > 1 else {}
        start = twin.as_start(public)
        return spec.replace(**one_hand, **spec.options.carried_over(totals), start=start)

    @property
    def table(self) -> Record:
        """The engine's record, for drawing and for other adapters. It is not a public interface."""
        return self._tables[0]

    @property
    def hands(self) -> Hands:
        """The hands of this episode, the current one last. Not a public interface either."""
        return self._finished.followed_by(self._tables, Events(self._events))

    def scripted_step(
        self, action: int, draw: int = NOBODY, next_deck: Cards | None = None
    ) -> tuple[float, ...]:
        """`step` for replays, with chance decided in advance. Not a public interface.

        `draw` is the seat that chance picks, if it is asked and may: see `table.drawn` afterwards.
        `next_deck` is dealt if the move ends a hand of a match.
        """
        decks = ANY_DECKS if next_deck is None else parse_deck(next_deck)[None]
        with self._lock, self.scripted_draw(draw):
            return self.play_legal(self._checked_action(action), decks)

    def resume_match(self, hand: int, totals: tuple[int, ...]) -> None:
        """Count this as that hand of a match, after these rewards. For replays; not public."""
        self._tables["hand"], self._finished = hand, Hands(first_totals=totals)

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
        self._events = bytearray()
        self._log(self._tables["dealer"].item(), NOBODY)

    def _deal_start(self, start: Start, decks: Array) -> None:
        events = np.zeros((1, len(start.actions) + 1), EVENT)
        decks = decks if len(decks) else start.cards[None]
        self.game_spec.game.deal_start(self._tables, events, _ROW, decks, *start.script)
        self._events = bytearray(events.tobytes())
        self._legal, self.player, *_ = _read_logged(self._bytes)

    def _log(self, seat: int, action: int) -> None:
        self._legal, self.player, drawn, seen = _read_logged(self._bytes)
        self._events += _pack_event(seat, action, drawn, seen)

    def _as_planes(self) -> Array:
        spec = self.game_spec
        planes = np.empty(spec.observation_size, spec.observation_dtype)
        spec.layout.planes.write(self._codes, planes[None])
        return planes

    def _unnamed(self, places: int) -> list[int]:
        """Those of the places whose card no start names."""
        start = self.game_spec.start
        return [at for at in bit_indices(places) if not start or start.cards[at] == ANY_CARD]

    def __copy__(self) -> "Position":
        return self.copy()

    def __deepcopy__(self, memo: Any) -> "Position":
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        kept = "game_spec", "player", "done", "_legal", "_finished", "_unseeded"
        with self._lock:
            state = {name: getattr(self, name) for name in kept}
            return {**state, "_tables": copy_of(self._tables), "_events": self._events.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._tables = copy_of(self._tables)  # a pickle may lend memory that is read-only
        if isinstance(state["_events"], list):  # older pickles hold events and hands unpacked
            self._events, self._finished = bytearray(Events.of(state["_events"]).packed), _NO_HANDS
            for hand in state["_finished"]:
                self._finished = self._finished.followed_by(hand.tables, Events.of(hand.events))
        self._make_buffers()

    def _make_buffers(self) -> None:
        self._bytes = self._tables.view(np.uint8).data
        spec = self.game_spec
        self._loops, self._no_rewards = spec.game.loops, (0.0,) * spec.num_players
        self._play = self._loops.play
        self._as_codes = spec.encoding == CODES
        self._observe = self._loops.viewing(spec.features and self._as_codes).observe
        self._outcome = tuple(Outcome.empty(1, spec.num_players))
        width = spec.observation_size if self._as_codes else spec.layout.raw_size
        self._codes = np.empty((1, width), np.float32)
        self._masks = np.empty((1, spec.num_actions), np.int8)
        self._code_row, self._mask_row = self._codes[0], self._masks[0]
        self._scratch = np.empty(1, spec.game.scratch_dtype)

    def _checked_action(self, action: Any) -> int:
        checked = as_action(action)
        if self.done:
            raise ValueError("the episode is over")
        if not self.is_legal(checked):
            raise ValueError(illegal_message(self.game_spec.game.action_names, self.table, checked))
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
