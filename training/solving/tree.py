"""The public tree of a start: its moves and the clock's draws, found by asking the engine.

Which moves are legal never depends on the cards, so one tree serves for every deal.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.training.solving.holdings import Holdings
from pokerzoo.training.solving.node import Node
from pokerzoo.training.solving.size import Size

_TABLES_A_PASS = 8_192
_SAMPLED_A_LEVEL = 100
_ESTIMATE_MARGIN = 1.5  # nearer to a limit than this, the exact count decides


class Tree:
    def __init__(self, spec: GameSpec):
        if spec.start is None or spec.num_players != 2:
            raise ValueError("only a start for two players can be solved: give the option start")
        self.spec, self.holdings = spec, Holdings(spec.start.cards)
        estimate, self.size = Size(self.holdings, _ESTIMATE_MARGIN), Size(self.holdings)
        for node, weight in self._walk(_SAMPLED_A_LEVEL):
            estimate.add(node, weight)
        self.nodes: list[Node] = []  # parents first
        for node, _ in self._walk():
            self.size.add(node)
            self.nodes.append(node)

    def tables_at(
        self, nodes: Sequence[Node], decks: Sequence[Array], with_history: bool = False
    ) -> TableBatch:
        """For each node in turn, a table for each of its decks."""
        counts = [len(each) for each in decks]
        tables = TableBatch(self.spec, sum(counts))
        if with_history:
            tables.keep_history()
        paths = zip_longest(*(node.path for node in nodes), fillvalue=(NOBODY, NOBODY))
        for step, edges in enumerate(paths):
            actions, picks = (np.repeat(part, counts) for part in zip(*edges, strict=True))
            tables.array["scripted_draw"] = picks
            if step:
                moving = np.flatnonzero(actions != NOBODY)
                tables.play(moving, actions[moving], deal_on=False)
            else:
                tables.restart(tables.rows, np.concatenate(decks))
        return tables

    def holdings_at(
        self, nodes: Sequence[Node], seat: int, with_history: bool = False
    ) -> Iterator[tuple[Sequence[Node], TableBatch]]:
        """Some nodes at a time, with a table for each of the seat's holdings there."""
        decks: list[Array] = []
        first = rows = 0
        for end, node in enumerate(nodes, start=1):
            decks.append(self.holdings.decks_of(node.seen[seat]))
            rows += len(decks[-1])
            if rows >= _TABLES_A_PASS or end == len(nodes):
                yield nodes[first:end], self.tables_at(nodes[first:end], decks, with_history)
                first, rows, decks = end, 0, []

    def _walk(self, most: int | None = None) -> Iterator[tuple[Node, int]]:
        """Level by level. With at `most` so many of each, a node stands for several."""
        level, weight, chance = [Node(((NOBODY, NOBODY),))], 1.0, random.Random(0)
        while level:
            if most and len(level) > most:
                level, weight = chance.sample(level, most), weight * len(level) / most
            following: list[Node] = []
            for node in self._explored(level):
                yield node, round(weight)
                following += map(node.after, node.legal)
            level = following

    def _explored(self, nodes: list[Node]) -> Iterator[Node]:
        """Filled in from the engine. One that chance can continue in two ways becomes two."""
        for first in range(0, len(nodes), _TABLES_A_PASS):
            part, forks = nodes[first : first + _TABLES_A_PASS], []
            tables = self.tables_at(part, [self.holdings.decks_of(())] * len(part))
            for node, table in zip(part, tables.array, strict=True):
                if table["drawn"] != NOBODY and node.path[-1][1] == NOBODY:
                    seats = bit_indices(table["draw_candidates"])
                    forks += [node.with_pick(seat, len(seats)) for seat in seats]
                else:
                    yield self._filled_in(node, table)
            yield from self._explored(forks)

    def _filled_in(self, node: Node, table: Record) -> Node:
        node.legal = bit_indices(table["legal"])
        if node.legal:
            node.player = int(table["player"])
            in_view = (table["public"] | table["private"][:2]).tolist()
            node.seen = tuple(map(self.holdings.extended, node.seen, in_view))
        elif table["shown_values"].any():
            node.shown = table["shown_values"].tobytes()
        return node
