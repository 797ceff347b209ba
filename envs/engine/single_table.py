"""A batch of one table, with buffers made in advance and a log of all that happens."""

import struct
from typing import Any, Self

import numpy as np

from pokerzoo.envs.arrays import Array, Record, copy_of
from pokerzoo.envs.checks import checked_seed, whole_number
from pokerzoo.envs.engine.events import EVENT, Events, Hands
from pokerzoo.envs.engine.game import CODES, GameSpec
from pokerzoo.envs.engine.guard import Guarded
from pokerzoo.envs.engine.start import Start
from pokerzoo.envs.engine.table import COMMON_FIELDS, NOBODY
from pokerzoo.envs.engine.table_batch import ANY_DEALERS, ANY_DECKS, Outcome, TableBatch

_NO_HANDS = Hands()
_MOST_BYTES_COPIED = 32 * EVENT.itemsize  # of a hand's events; a copy shares the rest
ROW = np.zeros(1, np.int64)
ONLY = {number: np.full(1, number) for number in range(64)}  # a seat or action, as a batch of one


def _offset(field: str) -> int:
    return int(np.dtype(COMMON_FIELDS, align=True).fields[field][1])  # type: ignore[index]


# `struct` reads a table several times faster than NumPy does. `public` and `private` are
# neighbours, in a table as in an event, and are copied together.
_SEEN = f"{EVENT['public'].itemsize + EVENT['private'].itemsize}s"
_AFTER_PLAYER = _offset("drawn") - _offset("dealer")
_AFTER_DRAWN = _offset("public") - _offset("draw_candidates")
_read_logged = struct.Struct(f"=qi{_AFTER_PLAYER}xb{_AFTER_DRAWN}x{_SEEN}").unpack_from
_pack_event = struct.Struct(f"3b0q{_SEEN}").pack


class SingleTable(Guarded):
    """What `Position` is built on: the calls to the loops, and copying."""

    player: int
    done: bool
    _legal: int
    _finished: Hands
    _events: bytearray  # of this hand, after those that are shared with copies
    _shared: Events | None = None
    _unseeded = False

    def __init__(self, game_spec: GameSpec, seed: int | None):
        self.game_spec = game_spec
        tables = TableBatch(game_spec, 1)
        tables.seed_all(seed)
        self._tables = tables.array
        self._make_buffers()

    @property
    def table(self) -> Record:
        """The engine's record, for drawing and for other adapters. It is not a public interface."""
        return self._tables[0]

    @property
    def hands(self) -> Hands:
        """The hands of this episode, the current one last. Not a public interface either."""
        return self._finished.followed_by(self._tables, Events(self._events, self._shared))

    def play_legal(self, action: int, next_decks: Array = ANY_DECKS) -> tuple[float, ...]:
        """`step` for an adapter that holds the lock and has checked the action. Not public."""
        actor, player, rewards, hand_done, done = self._outcome  # quicker than a star
        self._play(self._tables, False, ROW, ONLY[action], actor, player, rewards, hand_done, done)
        self._log(self.player, action)
        if self._legal:  # the hand goes on
            return self._no_rewards
        self.done = done.item()
        if not self.done:
            events = Events(bytes(self._events), self._shared)
            self._finished = self._finished.followed_by(copy_of(self._tables), events)
            self._deal(next_decks, ANY_DEALERS)
        return tuple(rewards.tolist()[0])

    def observe(self, seat: int) -> dict[str, Array]:
        """Observe the game from any seat.

        Args:
            seat: The observer.

        Returns:
            A dict of `"observation"`, `[D]`, and `"action_mask"`, `int8 [A]`. The mask is all zero
            unless it is that seat's turn.
        """
        if type(seat) is not int or not 0 <= seat < len(self._no_rewards):
            seat = self._checked_seat(seat)
        with self._lock:
            self._observe(self._tables, self._scratch, ROW, ONLY[seat], self._codes, self._masks)
            observation = self._code_row.copy() if self._as_codes else self._as_planes()
            return {"observation": observation, "action_mask": self._mask_row.copy()}

    def copy(self) -> Self:
        """Copy the position, hidden cards included. To search without seeing them, use `redeal`.

        Returns:
            An independent position that meets the same chance events in this episode.
        """
        twin = type(self).__new__(type(self))
        vars(twin).update(self.__getstate__())
        twin._make_buffers()
        return twin

    def _restart(self, decks: Array, dealers: Array) -> None:
        with self._lock:
            if self._unseeded:  # or its copies would all deal the same
                self._tables["key"] = checked_seed(None)
            self._tables["episode_over"] = True
            self._finished, self.done = _NO_HANDS, False
            if self.game_spec.start:
                self._deal_start(self.game_spec.start, decks)
            else:
                self._deal(decks, dealers)

    def _deal(self, decks: Array, dealers: Array) -> None:
        self._loops.deal(self._tables, ROW, decks, dealers)
        self._events, self._shared = bytearray(), None
        self._log(self._tables["dealer"].item(), NOBODY)

    def _deal_start(self, start: Start, decks: Array) -> None:
        events = np.zeros((1, len(start.actions) + 1), EVENT)
        decks = decks if len(decks) else start.cards[None]
        self.game_spec.game.deal_start(self._tables, events, ROW, decks, *start.script)
        self._events, self._shared = bytearray(events.tobytes()), None
        self._legal, self.player, *_ = _read_logged(self._bytes)

    def _log(self, seat: int, action: int) -> None:
        self._legal, self.player, drawn, seen = _read_logged(self._bytes)
        self._events += _pack_event(seat, action, drawn, seen)

    def _as_planes(self) -> Array:
        spec = self.game_spec
        planes = np.empty(spec.observation_size, spec.observation_dtype)
        spec.layout.planes.write(self._codes, planes[None])
        return planes

    def _checked_seat(self, seat: Any, name: str = "seat") -> int:
        return whole_number(name, seat, 0, self.game_spec.num_players - 1)

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        kept = "game_spec", "player", "done", "_legal", "_finished", "_shared", "_unseeded"
        with self._lock:
            if len(self._events) > _MOST_BYTES_COPIED:
                self._events, self._shared = bytearray(), Events(bytes(self._events), self._shared)
            state = {name: getattr(self, name) for name in kept}
            return {**state, "_tables": copy_of(self._tables), "_events": self._events.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._tables = copy_of(self._tables)  # a pickle may lend memory that is read-only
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
