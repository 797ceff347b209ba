"""The public tree of a start, and the engine's tables at its nodes, for any holding."""

from collections.abc import Mapping

import numpy as np

from pokerzoo.envs import GameSpec, cow_poke_v0
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.cow_poke.rules.state import HOLE_CARDS, NUM_PILES, PILE_CARDS
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.training.ranges.boards import checked_start
from pokerzoo.training.ranges.holdings import Holdings
from pokerzoo.training.ranges.walk import (
    INFORMATION_SETS,
    LIMITS,
    NONE,
    RESULTS,
    Walk,
    joined_nodes,
)

_LARGEST_REUSED_BYTES = 30 * 2**20


class Tree:
    """A node is a point of the hand as both players know it. Parents come before their children.

    Attributes:
        nodes: A record of `walk.NODE` for each.
        seen: The open places that each seat has seen, by a node's field `seen`.
        ends: The nodes at which the hand is over.
        showdowns: For each end, a number that it shares with those whose cards lie alike.
        information_sets: How many offer a choice. A pair of hole cards counts once.
    """

    def __init__(self, spec: GameSpec, limits: Mapping[str, int] = LIMITS):
        self.spec, self.holdings = spec, _holdings_of(spec, checked_start(spec).cards)
        # Once it has freed so large a block, glibc reuses the memory of each batch for the next.
        np.empty(_LARGEST_REUSED_BYTES, np.uint8)
        walk, batches, showdowns = Walk(spec, self.holdings, limits), [], []
        numbers: dict[bytes, int] = {}
        for nodes, tables in walk.batches():
            over = nodes["legal"] == 0
            batches.append(nodes)
            if over.any():
                layouts = _cards_shown(tables, np.flatnonzero(over), nodes["seen"][over])
                showdowns += [numbers.setdefault(layout, len(numbers)) for layout in layouts]
        self.nodes, self.seen = joined_nodes(batches), walk.seen
        self.information_sets = walk.size[INFORMATION_SETS]
        self.ends = np.flatnonzero(self.nodes["legal"] == 0)
        self.showdowns = np.array(showdowns)
        if not self.holdings.pairs:
            firsts = np.unique(self.showdowns, return_index=True)[1]
            deals = np.array([self.holdings.count_deals(seen) for seen in self.seen])
            walk.check(RESULTS, deals[self.nodes["seen"][self.ends[firsts]]].sum())

        # Of the tables that are still in play, only the eighth or so that varies is kept.
        tables = walk.in_play()
        words, self._first_table = _words_of(tables), tables.take(np.zeros(1, np.int64))
        self._varying = np.flatnonzero(words.min(axis=0) != words.max(axis=0))
        self._words, self._rows = (
            words.take(self._varying, 1),
            np.cumsum(self.nodes["legal"] != 0) - 1,
        )
        self._cards_turn_up = (tables.array["public"] & self.holdings.open_bits).any()

    def tables_at(self, nodes: Array, decks: Array) -> TableBatch:
        """Return a table at each of these nodes, which are not ends, dealt from its own deck."""
        if self._cards_turn_up:
            return self.replayed(nodes, decks)
        is_new = np.diff(nodes, prepend=NONE) != 0
        tables = self._first_table.take(np.zeros(np.count_nonzero(is_new), np.int64))
        _words_of(tables)[:, self._varying] = self._words[self._rows[nodes[is_new]]]
        tables = tables.take(is_new.cumsum() - 1)
        tables.array["deck"] = decks  # which is the only place where hidden cards are kept
        return tables

    def finished_at(self, ends: Array, decks: Array) -> Array:
        """Likewise for ends, as the records of the tables."""
        tables = self.tables_at(self.nodes["parent"][ends], decks)
        tables.play(tables.rows, self.nodes["action"][ends].astype(np.int64), deal_on=False)
        return tables.array

    def replayed(self, nodes: Array, decks: Array, with_history: bool = False) -> TableBatch:
        """Do as `tables_at`, but by playing each table from the deal."""
        path, parents = [nodes], self.nodes["parent"]  # backwards, and it stays at a root
        while (moved := parents[path[-1]] != NONE).any():
            path.append(np.where(moved, parents[path[-1]], path[-1]))
        roots, tables = path.pop(), TableBatch(self.spec, len(nodes))
        if with_history:
            tables.keep_history()
        tables.array["scripted_draw"] = self.nodes["pick"][roots]
        tables.restart(tables.rows, decks)
        for step in reversed(path):
            moving = np.flatnonzero(step != roots)
            moves = self.nodes[step[moving]]
            tables.array["scripted_draw"][moving] = moves["pick"]
            tables.play(moving, moves["action"].astype(np.int64), deal_on=False)
        return tables


def _holdings_of(spec: GameSpec, deck: Array) -> Holdings:
    """They are pairs in Cow Poke if no hole card is named, and every pile card is."""
    sizes = np.cumsum([2 * HOLE_CARDS, NUM_PILES, PILE_CARDS])
    holes, _markers, piles, _rest = np.split(deck >= 0, sizes)
    pairs = spec.game is cow_poke_v0.GAME and bool(piles.all() and not holes.any())
    return Holdings(deck, pairs)


def _words_of(tables: TableBatch) -> Array:
    return tables.array.view(np.int32).reshape(len(tables.array), -1)


def _cards_shown(tables: TableBatch, rows: Array, seen: Array) -> list[bytes]:
    """Return where the cards lie at each of these ends, as bytes. They are blank after a fold."""
    layout = tables.spec.layout
    raw, _ = tables.observe(rows, np.zeros(len(rows), np.int64), features=False)
    cards = [raw[:, layout.offsets[block.name]] for block in layout.raw if block.holds_cards]
    shown = tables.array["shown_values"][rows].any(axis=1, keepdims=True)
    keys = np.column_stack([seen.astype(np.float32), np.hstack(cards) * shown])
    return list(keys.view(f"V{keys.shape[1] * keys.itemsize}")[:, 0].tolist())
