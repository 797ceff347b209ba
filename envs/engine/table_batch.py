"""A set of tables in memory: the one gateway from Python to a game's loops."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array, copy_of
from pokerzoo.envs.checks import checked_seed, whole_number
from pokerzoo.envs.compile.memory import scratch_space
from pokerzoo.envs.engine.game import CODES, GameSpec
from pokerzoo.envs.engine.history import EventLog
from pokerzoo.envs.engine.illegal import OnIllegal, illegal_message
from pokerzoo.envs.engine.layout import CARD
from pokerzoo.envs.engine.loops import TO_MOVE, Outcome, derive_keys
from pokerzoo.envs.engine.opening import NO_EVENTS
from pokerzoo.envs.engine.resources import Recycler, Threads
from pokerzoo.envs.engine.start import Start
from pokerzoo.envs.engine.table import ALL_PLACES, NOBODY
from pokerzoo.envs.poker.cards import NUM_CARDS
from pokerzoo.migrations import Migrating

__all__ = ["ANY_DEALERS", "ANY_DECKS", "MAX_TABLES", "Outcome", "TableBatch", "states_of"]

MAX_TABLES = 2_000_000
ANY_DECKS = np.empty((0, NUM_CARDS), np.int8)
ANY_DEALERS = np.empty(0, np.int64)
# Rows that the caller gets through while another thread wakes. If it finished first it would
# sleep, and have to be woken in its turn.
_HEAD_START = 192


class TableBatch(Migrating):
    """Many tables of one game. Methods take `rows`, distinct int64 table numbers, and trust them.

    It is for one thread at a time: see `Guarded`.
    """

    _starts: Mapping[Start, Array] = {}  # which tables have each
    array: Array
    rows: Array
    _log: EventLog | None = None
    _unseeded = False
    _borrowed_keys: Array | None = None  # where a clone still has the luck of its unseeded original

    def __init__(self, spec: GameSpec, count: int, on_illegal: str = "raise", num_threads: int = 1):
        count = whole_number("num_envs", count, 1, MAX_TABLES)
        self.spec = spec
        self.on_illegal = OnIllegal(on_illegal)
        self.threads = Threads(num_threads)
        self._hold(spec.game.new_tables(count, spec.options))
        if spec.start:
            self._starts = {spec.start: np.ones(count, np.bool_)}

    @classmethod
    def mixed(cls, specs: Sequence[GameSpec], count: int, num_threads: int = 1) -> "TableBatch":
        """Tables of one game, of which table `n` has the options of `specs[n % len(specs)]`."""
        tables = cls(max(specs, key=lambda spec: spec.num_players), count, num_threads=num_threads)
        for number, spec in enumerate(specs):
            tables.configure(slice(number, None, len(specs)), spec)
        return tables

    def configure(self, rows: slice, spec: GameSpec) -> None:
        """Give some tables other options of the same game, with no more seats than `self.spec`."""
        for name, value in spec.options.table_fields().items():
            self.array[name][rows] = value
        starts = {spec.start: np.zeros(len(self.rows), np.bool_)} if spec.start else {}
        self._starts = {**starts, **self._starts}
        for start, has_it in self._starts.items():
            has_it[rows] = start == spec.start

    def keep_history(self) -> None:
        """Log the events of each table, from its next deal on."""
        self._log = self._log or EventLog(len(self.rows))

    def take(self, rows: Array) -> "TableBatch":
        """A new batch of copies of these tables, with their histories. Rows may repeat."""
        taken = object.__new__(TableBatch)
        vars(taken).update(vars(self))
        taken._hold(copy_of(self.array, rows))
        taken._starts = {start: has_it[rows] for start, has_it in self._starts.items()}
        taken._log = self._log and self._log.take(rows)
        taken._borrowed_keys = np.ones(len(rows), np.bool_) if self._unseeded else None
        return taken

    def seed(self, seeds: Array, labels: Array, rows: Array | None = None) -> None:
        """Give each table, or each of `rows`, the stream of hands named by a seed and a label."""
        rows = self.rows if rows is None else rows
        self._set_keys(rows, seeds, labels)
        self._unseeded &= len(rows) < len(self.rows)

    def seed_all(self, seed: int | None, labels: Array | None = None) -> None:
        """Seed every table. With no seed, a copy will deal later episodes of its own."""
        seeds = np.full(len(self.rows), checked_seed(seed), np.uint64)
        self.seed(seeds, self.rows if labels is None else labels)
        self._unseeded = seed is None

    def restart(
        self, rows: Array, decks: Array | None = None, dealers: Array | None = None
    ) -> None:
        """Start new episodes, whatever was going on."""
        self.array["episode_over"][rows] = True
        self.deal(rows, decks, dealers)

    def deal(self, rows: Array, decks: Array | None = None, dealers: Array | None = None) -> None:
        """Deal new hands, from `decks` in place of a start's. An entry of -1 fixes nothing."""
        game, log = self.spec.game, self._log
        decks = ANY_DECKS if decks is None else decks
        dealers = ANY_DEALERS if dealers is None else dealers
        if self._borrowed_keys is not None:
            ended = rows[self._borrowed_keys[rows] & self.array["episode_over"][rows]]
            self._set_keys(ended, np.full(len(ended), checked_seed(None)), ended)
        if log:
            log.from_the_deal[rows] = True
        for start, has_it in self._starts.items():
            own = has_it[rows]
            events = log.with_room_for(len(start.actions)) if log else NO_EVENTS
            own_decks = decks[own] if len(decks) else start.cards[None]
            game.deal_start(self.array, events, rows[own], own_decks, *start.script)
            rows, decks, dealers = (x[~own] if len(x) else x for x in (rows, decks, dealers))
        game.loops.deal(self.array, rows, decks, dealers)
        if log:
            dealt_by = self.array["dealer"][rows].astype(np.int64)
            log.write(self.array, rows, dealt_by, np.full(len(rows), NOBODY))

    def screen(self, rows: Array, actions: Array) -> tuple[Array, Array]:
        """Return legal actions for `play`, and which of those given were illegal."""
        screened, illegal = actions.astype(np.int64), np.empty(len(rows), np.bool_)
        if actions.dtype.kind == "u":
            screened[screened < 0] = self.spec.num_actions  # so that 2**64 - 1 is not -1
        if self.spec.game.loops.screen(self.array, rows, screened, illegal):
            first = int(illegal.argmax())
            where = f" at table {rows[first]}" if len(self.rows) > 1 else ""
            names, table = self.spec.game.action_names, self.array[rows[first]]
            self.on_illegal.report(illegal_message(names, table, actions[first], where))
        return screened, illegal

    def play(self, rows: Array, actions: Array, deal_on: bool = True) -> Outcome:
        """Play screened actions. With `deal_on`, a finished hand gives way to the next."""
        outcome, plain = Outcome.empty(len(rows), self.spec.num_players), self._deals_plainly()
        play = partial(self.spec.game.loops.play, self.array, deal_on and plain)
        self.threads.run(play, rows, actions, *outcome, brief=True)
        if self._log:
            self._log.write(self.array, rows, outcome.actor, actions)
        if deal_on and not plain and (over := self.array["hand_over"][rows]).any():
            self.deal(rows[over])
            outcome.player[:] = self.array["player"][rows]
        return outcome

    def observe(
        self, rows: Array, seats: Array | None = None, features: bool | None = None
    ) -> tuple[Array, Array]:
        """Observations and masks, by default for whoever is to move and in the spec's encoding."""
        spec = self.spec
        if features is None and spec.encoding != CODES:
            raw, masks = self.observe(rows, seats, features=False)
            shape = len(rows), spec.observation_size
            planes = self._observations.empty(shape, spec.observation_dtype)
            self.threads.run(spec.layout.planes.write, raw, planes)
            return planes, masks
        features = spec.features if features is None else features
        views = self._empty_views(len(rows), features)
        seats = self._movers[: len(rows)] if seats is None else seats
        self._run(spec.game.loops.viewing(features).observe, features, rows, seats, *views)
        return views

    def play_and_observe(self, actions: Array) -> tuple[Outcome, Array, Array]:
        """Play and then observe at every table, if possible with one hand-over to the threads."""
        spec, rows = self.spec, self.rows
        if spec.encoding != CODES or not self._deals_plainly():
            return self.play(rows, actions), *self.observe(rows)
        outcome = Outcome.empty(len(rows), spec.num_players)
        views = self._empty_views(len(rows), spec.features)
        loop = spec.game.loops.viewing(spec.features).play_and_observe
        self._run(loop, spec.features, rows, actions, *views, *outcome)
        return outcome, *views

    def history_tokens(
        self, rows: Array, seats: Array | None = None, length: int | None = None
    ) -> Array:
        """The current hands as these seats, or by default the movers, have seen them."""
        if self._log is None:
            raise RuntimeError("these tables keep no history: make them with history=True")
        return self._log.tokens(self.array, rows, self._or_movers(rows, seats), length)

    def states(self, rows: Array, seats: Array | None = None) -> Array:
        """Return the states as these seats, or by default the movers, count the others."""
        return states_of(self.spec, self.array, self._or_movers(rows, seats), rows)

    def __copy__(self) -> "TableBatch":
        return self.take(self.rows)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._unseeded:
            self._borrowed_keys = np.ones(len(self.rows), np.bool_)

    def _hold(self, array: Array) -> None:
        self.array, self.rows = array, np.arange(len(array))
        self._movers, self._observations = np.full(len(array), TO_MOVE), Recycler()

    def _set_keys(self, rows: Array, seeds: Array, labels: Array) -> None:
        keys = np.empty(len(rows), np.int64)
        derive_keys(seeds.astype(np.uint64).view(np.int64), labels, keys)
        self.array["key"][rows], self.array["deals"][rows] = keys, 0
        if self._borrowed_keys is not None:
            self._borrowed_keys[rows] = False
            if not self._borrowed_keys.any():
                self._borrowed_keys = None

    def _deals_plainly(self) -> bool:
        """Tell whether the loop that plays a hand's last move can also deal the next hand."""
        return not self._starts and self._log is None and self._borrowed_keys is None

    def _or_movers(self, rows: Array, seats: Array | None) -> Array:
        return self.array["player"][rows].astype(np.int64) if seats is None else seats

    def _empty_views(self, count: int, features: bool) -> tuple[Array, Array]:
        layout = self.spec.game.layout
        width = layout.size if features else layout.raw_size
        observations = self._observations.empty((count, width))
        return observations, np.empty((count, self.spec.num_actions), np.int8)

    def _run(self, loop: Callable[..., None], features: bool, *arrays: Array) -> None:
        if self.threads.count == 1:
            self._run_part(loop, *arrays)
        else:
            part = partial(self._run_part, loop)
            self.threads.run(part, *arrays, brief=not features, head_start=_HEAD_START)

    def _run_part(self, loop: Callable[..., None], *arrays: Array) -> None:
        loop(self.array, scratch_space(self.spec.game.scratch_dtype), *arrays)


def states_of(
    spec: GameSpec, tables: Array, seats: Array | int = 0, rows: Array | None = None
) -> Array:
    """Each seat's raw observation with no card hidden, and then the deck."""
    tables = copy_of(tables, rows)
    tables["public"] = ALL_PLACES
    count, raw_size = len(tables), spec.layout.raw_size
    states = np.empty((count, raw_size + NUM_CARDS), np.float32)
    masks = np.empty((count, spec.num_actions), np.int8)
    scratch, seats = scratch_space(spec.game.scratch_dtype), np.full(count, seats, np.int64)
    spec.game.loops.raw.observe(tables, scratch, np.arange(count), seats, states, masks)
    states[:, raw_size:] = (tables["deck"] + 1) * np.float32(CARD)
    return states
