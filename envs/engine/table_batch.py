"""A set of tables in memory: the one gateway from Python to a game's loops."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.checks import checked_seed, one_of, shown, whole_number
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.compile.memory import scratch_space
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.layout import CARD
from pokerzoo.envs.engine.loops import TO_MOVE, derive_keys
from pokerzoo.envs.engine.resources import Recycler, Threads
from pokerzoo.envs.engine.table import EVERYONE, NOBODY
from pokerzoo.envs.poker.cards import NUM_CARDS

MAX_TABLES = 2_000_000
ANY_DECKS = np.empty((0, NUM_CARDS), np.int8)
ANY_DEALERS = np.empty(0, np.int64)


class Outcome(NamedTuple):
    actor: Array
    player: Array
    rewards: Array
    hand_done: Array
    done: Array

    @classmethod
    def empty(cls, count: int, num_players: int) -> "Outcome":
        return cls(
            np.empty(count, np.int64),
            np.empty(count, np.int64),
            np.empty((count, num_players), np.float32),
            np.empty(count, np.bool_),
            np.empty(count, np.bool_),
        )


class OnIllegal:
    def __init__(self, choice: str):
        self.raises = one_of("on_illegal", choice, ("raise", "random")) == "raise"
        self._warned = False

    def report(self, message: str) -> None:
        if self.raises:
            raise ValueError(message)
        if not self._warned:
            warnings.warn(f"{message}. Illegal actions become random legal ones.", stacklevel=4)
            self._warned = True


class TableBatch:
    """Methods take `rows`, an int64 array of distinct table numbers, and trust it."""

    def __init__(self, spec: GameSpec, count: int, on_illegal: str = "raise", num_threads: int = 1):
        count = whole_number("num_envs", count, 1, MAX_TABLES)
        self.spec = spec
        self.on_illegal = OnIllegal(on_illegal)
        self.threads = Threads(num_threads)
        self.rows = np.arange(count)
        self._movers = np.full(count, TO_MOVE)
        self.array = np.zeros(count, spec.game.table_dtype)
        self.configure(slice(None), spec)
        self.array["scripted_draw"] = NOBODY
        self._observations = Recycler()

    def configure(self, rows: slice, spec: GameSpec) -> None:
        """Give some tables other options of the same game, with no more seats than `self.spec`."""
        for name, value in spec.options.table_fields().items():
            self.array[name][rows] = value

    def seed(self, seeds: Array, labels: Array) -> None:
        """Give each table the stream of hands named by a seed and a label."""
        keys = np.empty(len(self.rows), np.int64)
        derive_keys(seeds.astype(np.uint64).view(np.int64), labels, keys)
        self.array["key"], self.array["deals"] = keys, 0

    def seed_all(self, seed: int | None, labels: Array | None = None) -> None:
        seeds = np.full(len(self.rows), checked_seed(seed), np.uint64)
        self.seed(seeds, self.rows if labels is None else labels)

    def restart(
        self, rows: Array, decks: Array | None = None, dealers: Array | None = None
    ) -> None:
        """Start new episodes, whatever was going on."""
        self.array["episode_over"][rows] = True
        self.deal(rows, decks, dealers)

    def deal(self, rows: Array, decks: Array | None = None, dealers: Array | None = None) -> None:
        decks = ANY_DECKS if decks is None else decks
        dealers = ANY_DEALERS if dealers is None else dealers
        self.spec.game.loops.deal(self.array, rows, decks, dealers)

    def screen(self, rows: Array, actions: Array) -> tuple[Array, Array]:
        """Legal actions for `play`, and which of those given were not."""
        screened, illegal = actions.astype(np.int64), np.empty(len(rows), np.bool_)
        if actions.dtype.kind == "u":
            screened[screened < 0] = self.spec.num_actions  # so that 2**64 - 1 is not -1
        if self.spec.game.loops.screen(self.array, rows, screened, illegal):
            first = int(illegal.argmax())
            where = f" at table {rows[first]}" if len(self.rows) > 1 else ""
            table = self.array[rows[first]]
            self.on_illegal.report(illegal_message(self.spec, table, actions[first], where))
        return screened, illegal

    def play(self, rows: Array, actions: Array, deal_on: bool = True) -> Outcome:
        """Play screened actions. With `deal_on`, a finished hand gives way to the next."""
        outcome = Outcome.empty(len(rows), self.spec.num_players)
        play = partial(self.spec.game.loops.play, self.array, deal_on)
        self.threads.run(play, rows, actions, *outcome, brief=True)
        return outcome

    def observe(
        self, rows: Array, seats: Array | None = None, features: bool | None = None
    ) -> tuple[Array, Array]:
        """Observations and masks, by default for whoever is to move."""
        features = self.spec.features if features is None else features
        views = self._empty_views(len(rows), features)
        seats = self._movers[: len(rows)] if seats is None else seats
        self._run(self.spec.game.loops.viewing(features).observe, features, rows, seats, *views)
        return views

    def play_and_observe(self, actions: Array) -> tuple[Outcome, Array, Array]:
        """Both at every table, with one hand-over to the threads."""
        spec, rows = self.spec, self.rows
        outcome = Outcome.empty(len(rows), spec.num_players)
        views = self._empty_views(len(rows), spec.features)
        loop = spec.game.loops.viewing(spec.features).play_and_observe
        self._run(loop, spec.features, rows, actions, *views, *outcome)
        return outcome, *views

    def _empty_views(self, count: int, features: bool) -> tuple[Array, Array]:
        layout = self.spec.game.layout
        width = layout.size if features else layout.raw_size
        observations = self._observations.empty((count, width))
        return observations, np.empty((count, self.spec.num_actions), np.int8)

    def _run(self, loop: Callable[..., None], features: bool, *arrays: Array) -> None:
        def run_part(*parts: Array) -> None:
            loop(self.array, scratch_space(self.spec.game.scratch_dtype), *parts)

        self.threads.run(run_part, *arrays, brief=not features)


def states_of(spec: GameSpec, tables: Array) -> Array:
    count, raw_size = len(tables), spec.layout.raw_size
    states = np.empty((count, raw_size + NUM_CARDS), np.float32)
    masks = np.empty((count, spec.num_actions), np.int8)
    rows, seats = np.arange(count), np.full(count, EVERYONE)
    scratch = scratch_space(spec.game.scratch_dtype)
    spec.game.loops.raw.observe(tables, scratch, rows, seats, states, masks)
    states[:, raw_size:] = (tables["deck"] + 1) * CARD
    return states


def illegal_message(spec: GameSpec, table: Record, action: Any, where: str = "") -> str:
    names = spec.game.action_names
    legal = ", ".join(f"{option} ({names[option]})" for option in bit_indices(table.legal))
    name = f" ({names[action]})" if 0 <= action < len(names) else ""
    return (
        f"action {shown(action)}{name} is illegal for player_{table.player}{where}; "
        f"the legal actions are {legal}"
    )
