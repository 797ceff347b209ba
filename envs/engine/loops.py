"""The compiled loops that run a game's kernels over many tables. They check nothing."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import has_bit
from pokerzoo.envs.compile.jit import entry, inlined, named
from pokerzoo.envs.compile.memory import prefetch, record_at
from pokerzoo.envs.engine.chance import derive
from pokerzoo.envs.engine.layout import Layout
from pokerzoo.envs.engine.table import (
    NOBODY,
    begin_move,
    places_seen,
    prepare_hand,
    stack_deck,
    stand_in_action,
)

RowKernel = Callable[..., None]
TO_MOVE = -3  # the observer who is whoever moves next
# The compiler merges eight look-ups in one row into one.
_BITS_OF_BYTE = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.int8)


class Kernels(NamedTuple):
    """What a game gives the engine. Each is for a single table."""

    deal: Callable[[Record], None]
    play: Callable[[Record, int], None]
    observe: Callable[[Record, int, int, Record], None]
    is_possible: Callable[[Record], bool]  # given that each number is within its bounds
    add_features: Callable[[Record, Record, Record], None]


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


class ViewLoops(NamedTuple):
    """The loops that write observations, either all raw or all with features."""

    observe: Callable[..., None]
    play_and_observe: Callable[..., None]


class Loops(NamedTuple):
    """Entry `i` of each array belongs to the table `rows[i]`."""

    deal: Callable[..., None]
    screen: Callable[..., int]
    play: Callable[..., None]
    add_features: Callable[..., None]
    first_impossible: Callable[..., int]
    raw: ViewLoops
    full: ViewLoops

    def viewing(self, features: bool) -> ViewLoops:
        return self.full if features else self.raw


def make_loops(name: str, kernels: Kernels, layout: Layout, num_actions: int) -> Loops:
    deal_one, _, _, is_possible, add_features_to_one = kernels
    raw_size, raw_dtype, raw_high = layout.raw_size, layout.raw_dtype, layout.space(False).high
    size, features_dtype = layout.size, layout.features_dtype
    play_row = _row_player(name, kernels)

    def deal(tables: Array, rows: Array, decks: Array, dealers: Array) -> None:
        """Start the next hand. Empty arrays, or -1 in them, leave it to chance and the rules."""
        for i in range(len(rows)):
            table = tables[rows[i]]
            prepare_hand(table)
            if len(decks):
                stack_deck(table, decks[i])
            if len(dealers) and dealers[i] != NOBODY:
                table.dealer = dealers[i]
            deal_one(table)

    def screen(tables: Array, rows: Array, actions: Array, illegal: Array) -> int:
        """Flag and count the illegal actions, and put stand-ins in their place."""
        count = 0
        for i in range(len(rows)):
            table, action = tables[rows[i]], actions[i]
            legal = 0 <= action < num_actions and has_bit(table.legal, action)
            illegal[i] = not legal and action != NOBODY
            if illegal[i]:
                actions[i] = stand_in_action(table)
                count += 1
        return count

    def play(tables: Array, deal_on: bool, rows: Array, actions: Array, *outcome: Array) -> None:
        for i in range(len(rows)):
            play_row(_table_at(tables, rows, i), actions[i], deal_on, i, outcome)

    def add_features(out: Array, scratch: Array) -> None:
        for i in range(len(out)):
            raw = record_at(out, i, 0, raw_size, raw_dtype)
            add_features_to_one(raw, record_at(out, i, raw_size, size, features_dtype), scratch[0])

    def first_impossible(observations: Array) -> int:
        for i in range(len(observations)):
            in_bounds = True
            for index in range(raw_size):
                value = observations[i, index]
                in_bounds &= (value >= 0) & (value <= raw_high[index])
            if not (in_bounds and is_possible(record_at(observations, i, 0, raw_size, raw_dtype))):
                return i
        return -1

    raw, full = (
        _view_loops(f"{name}_{kind}", play_row, _row_observer(kernels, layout, width, num_actions))
        for kind, width in (("raw", raw_size), ("full", size))
    )
    loops = deal, screen, play, add_features, first_impossible
    return Loops(**{loop.__name__: _compiled(name, loop) for loop in loops}, raw=raw, full=full)


def _view_loops(prefix: str, play_row: RowKernel, observe_row: RowKernel) -> ViewLoops:
    observe_row = inlined(named(f"{prefix}_observe_row")(observe_row))

    def observe(
        tables: Array, scratch: Array, rows: Array, seats: Array, out: Array, masks: Array
    ) -> None:
        for i in range(len(rows)):
            table = _table_at(tables, rows, i)
            observer = table.player if seats[i] == TO_MOVE else seats[i]
            observe_row(table, observer, i, out, masks, scratch)

    def play_and_observe(
        tables: Array,
        scratch: Array,
        rows: Array,
        actions: Array,
        out: Array,
        masks: Array,
        *outcome: Array,
    ) -> None:
        """Both in one pass, so that each table is fetched from memory once."""
        for i in range(len(rows)):
            table = _table_at(tables, rows, i)
            play_row(table, actions[i], True, i, outcome)
            observe_row(table, table.player, i, out, masks, scratch)

    return ViewLoops(_compiled(prefix, observe), _compiled(prefix, play_and_observe))


def _row_player(name: str, kernels: Kernels) -> RowKernel:
    deal_one, play_one = kernels.deal, kernels.play

    @inlined
    @named(f"{name}_play_row")
    def play_row(table: Record, action: int, deal_on: bool, i: int, outcome: Any) -> None:
        actor, player, rewards, hand_done, done = outcome
        moving = action != NOBODY
        actor[i] = table.player if moving else NOBODY
        if moving:
            begin_move(table)
            play_one(table, action)
        hand_done[i] = moving and table.hand_over
        done[i] = moving and table.episode_over
        for seat in range(rewards.shape[1]):
            rewards[i, seat] = table.rewards[seat]
        if deal_on and table.hand_over:
            prepare_hand(table)
            deal_one(table)
        player[i] = table.player

    return play_row


def _row_observer(kernels: Kernels, layout: Layout, width: int, num_actions: int) -> RowKernel:
    observe_one, add_features_to_one = kernels.observe, kernels.add_features
    raw_size, raw_dtype, features_dtype = layout.raw_size, layout.raw_dtype, layout.features_dtype
    features = width > raw_size

    def observe_row(
        table: Record, observer: int, i: int, out: Array, masks: Array, scratch: Array
    ) -> None:
        for index in range(width):
            out[i, index] = 0
        raw = record_at(out, i, 0, raw_size, raw_dtype)
        observe_one(table, observer, places_seen(table, observer), raw)
        legal = table.legal if observer == table.player else 0
        for action in range(num_actions):
            masks[i, action] = _BITS_OF_BYTE[(legal >> (action & ~7)) & 255, action & 7]
        following = min(i + 1, len(out) - 1)
        prefetch(record_at(out, following, 0, raw_size, raw_dtype))
        if features:
            prefetch(record_at(out, following, raw_size, width, features_dtype))
            add_features_to_one(raw, record_at(out, i, raw_size, width, features_dtype), scratch[0])

    return observe_row


@inlined
def _table_at(tables: Array, rows: Array, i: int) -> Record:
    prefetch(tables[rows[min(i + 2, len(rows) - 1)]])
    return tables[rows[i]]


def _compiled(prefix: str, loop: Callable[..., Any]) -> Callable[..., Any]:
    return entry(named(f"{prefix}_{loop.__name__}")(loop))


@entry
def derive_keys(seeds: Array, labels: Array, keys: Array) -> None:
    for i in range(len(keys)):
        keys[i] = derive(derive(0, seeds[i]), labels[i])
