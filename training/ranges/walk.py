"""A breadth-first walk through the public states of a start, with limits on their number.

Which moves are legal never depends on the cards, so the walk deals any one deck.
"""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array, copy_of
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.training.ranges.holdings import Holdings, Places

NONE = -1
_PARENTS_PER_BATCH = 2_048
NODE = np.dtype(
    [
        ("number", np.int32),
        ("parent", np.int32),  # NONE at a root
        ("action", np.int8),  # the move that leads here
        ("pick", np.int8),  # the seat that chance then picked, or NOBODY
        ("player", np.int8),
        ("legal", np.int64),  # a bit for each move; none once the hand is over
        ("moves", np.int32),  # made in the hand, the start's included
        ("chance", np.float64),  # of the picks on the way here
        ("seen", np.int32),  # a number in `Walk.seen`
        ("last_choice", np.int32, (2,)),  # by seat, the node that its latest choice led to
        ("choices_made", np.int32, (2,)),
    ],
    align=True,
)
Seen = tuple[Places, ...]  # by seat, the open places that it has seen; a showdown adds none

NODES, INFORMATION_SETS = "public states", "information sets"
DEALS, PAYOFFS = "ways to deal the cards that come into play", "payoffs"
RESULTS, DEPTH = "results of different showdowns", "moves to come in one line of play"
LIMITS = {
    NODES: 500_000,
    DEPTH: 2_500,
    INFORMATION_SETS: 40_000_000,
    DEALS: 2_000_000,
    RESULTS: 150_000_000,
    PAYOFFS: 4_000_000_000,
}


class TooLarge(ValueError):
    """A start is beyond the solver's limits."""


def check_size(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise TooLarge(
            f"this start is too large to solve: it has over {limit:,} {what}. Name more of its "
            "cards, start later in the hand, or choose options that allow fewer moves, such as a "
            "lower max_quiet_sows or max_bets"
        )


class Walk:
    """Visits the nodes in batches, and raises `TooLarge` as soon as a count passes its limit."""

    def __init__(self, spec: GameSpec, holdings: Holdings, limits: Mapping[str, int]):
        self.size, self._limits = dict.fromkeys(limits, 0), limits
        self.seen: list[Seen] = []
        self._spec, self._holdings = spec, holdings
        self._blank = TableBatch(replace(spec, start=None), 1)
        self._in_play = bytearray()  # grows in place, where joining arrays would need room for two
        self._in_view = np.zeros((0, 2), np.int64)  # each entry of `seen`, as bits
        self._counts = np.zeros((0, 3), np.int64)  # its holdings by seat, and its deals

    def batches(self) -> Iterator[tuple[Array, TableBatch]]:
        """Yield the nodes in the order of their numbers, and a table for each."""
        (nodes, tables), waiting, first = self._roots(), np.zeros(0, NODE), 0
        start_moves = nodes["moves"][0]
        while True:
            self._note_cards(nodes, tables.array)
            self._count(nodes)
            self.check(DEPTH, nodes["moves"].max() - start_moves)
            yield nodes, tables
            rows = np.flatnonzero(nodes["legal"])
            if len(rows):
                self._in_play += copy_of(tables.array, rows).view(np.uint8).data
                waiting = joined_nodes([waiting, nodes.take(rows)])
            if not len(waiting):
                return
            parents, waiting = np.split(waiting, [_PARENTS_PER_BATCH])
            nodes, tables = self._children(parents, first)
            first += len(parents)

    def in_play(self) -> TableBatch:
        """Return the tables of the nodes so far that are not ends. Only `take` from them."""
        tables = copy.copy(self._blank)
        tables.array = np.frombuffer(self._in_play, self._spec.game.table_dtype)
        return tables

    def check(self, what: str, count: int) -> None:
        check_size(what, count, self._limits[what])

    def _roots(self) -> tuple[Array, TableBatch]:
        """There are two if chance picks the first seat to move."""
        tables = TableBatch(self._spec, 2)
        tables.array["scripted_draw"] = 0, 1
        tables.restart(tables.rows, self._holdings.any_decks(2))
        count = len(np.unique(tables.array["drawn"]))
        tables = tables.take(tables.rows[:count])
        nodes = np.zeros(count, NODE)
        nodes["number"] = range(count)
        nodes["parent"] = nodes["action"] = nodes["last_choice"] = NONE
        nodes["chance"], nodes["seen"] = 1 / count, self._number_of(((), ()), tables.array[0])
        return _filled_in(nodes, tables.array), tables

    def _children(self, nodes: Array, first: int) -> tuple[Array, TableBatch]:
        """The tables of `nodes` begin at row `first` of those in play."""
        (rows, actions), tables = _set_bits(nodes["legal"], self._spec.num_actions), self.in_play()
        after = _played(tables, first + rows, actions, np.zeros(len(rows), np.int8))
        both = (after.array["drawn"] != NOBODY) & (after.array["draw_candidates"] == 0b11)
        if both.any():
            rows, actions = (np.append(each, each[both]) for each in (rows, actions))
            after = _played(tables, first + rows, actions, np.arange(len(rows)) >= len(both))
            both = np.append(both, both[both])

        children = nodes.take(rows)
        children["parent"], children["action"] = children["number"], actions
        children["number"] = self.size[NODES] + np.arange(len(rows))
        children["chance"] /= 1 + both
        chosen = np.flatnonzero(has_choice(children))
        movers = children["player"][chosen]
        children["last_choice"][chosen, movers] = children["number"][chosen]
        children["choices_made"][chosen, movers] += 1
        return _filled_in(children, after.array), after

    def _note_cards(self, nodes: Array, tables: Array) -> None:
        """Update `seen` where a seat has just seen one of the unnamed cards."""
        in_view = (tables["public"][:, None] | tables["private"][:, :2]) & self._holdings.open_bits
        news = (in_view != self._in_view[nodes["seen"]]).any(axis=1) & (nodes["legal"] != 0)
        while news.any():
            row = news.argmax()
            alike = news & (nodes["seen"] == nodes["seen"][row]) & (in_view == in_view[row]).all(1)
            nodes["seen"][alike] = self._number_of(self.seen[nodes["seen"][row]], tables[row])
            news &= ~alike

    def _number_of(self, earlier: Seen, table: Array) -> int:
        in_view = (table["public"] | table["private"][:2]) & self._holdings.open_bits
        seen = tuple(
            tuple(dict.fromkeys([*places, *bit_indices(bits)]))
            for places, bits in zip(earlier, in_view, strict=True)
        )
        if seen not in self.seen:
            deals = self._holdings.count_deals(seen)
            self.check(DEALS, deals)
            self.seen.append(seen)
            self._in_view = np.vstack([self._in_view, in_view])
            self._counts = np.vstack([self._counts, [*map(self._holdings.count, seen), deals]])
        return self.seen.index(seen)

    def _count(self, nodes: Array) -> None:
        seen, chooses = nodes["seen"], has_choice(nodes)
        counts = {
            NODES: len(nodes),
            INFORMATION_SETS: self._counts[seen[chooses], nodes["player"][chooses]].sum(),
            # A showdown of pairs needs one sweep over the holdings, not one over the deals.
            PAYOFFS: self._counts[
                seen[nodes["legal"] == 0], 0 if self._holdings.pairs else 2
            ].sum(),
        }
        for what, count in counts.items():
            self.size[what] += int(count)
            self.check(what, self.size[what])


def joined_nodes(parts: list[Array]) -> Array:
    """Concatenate them by bytes, where NumPy would go field by field."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(NODE)


def has_choice(nodes: Array) -> Array:
    return np.asarray(np.bitwise_count(nodes["legal"]) > 1)


def _played(tables: TableBatch, rows: Array, actions: Array, picks: Array) -> TableBatch:
    after = tables.take(rows)
    after.array["scripted_draw"] = picks
    after.play(after.rows, actions, deal_on=False)
    return after


def _filled_in(nodes: Array, tables: Array) -> Array:
    nodes["pick"] = tables["drawn"]
    for field in ("player", "legal", "moves"):
        nodes[field] = tables[field]
    return nodes


def _set_bits(bits: Array, width: int) -> tuple[Array, Array]:
    rows, places = np.nonzero(bits[:, None] >> np.arange(width) & 1)
    return rows.copy(), places.copy()  # contiguous, as the engine needs them
