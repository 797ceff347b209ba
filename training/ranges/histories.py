"""A seat's history tokens at nodes of the public tree, for any holding."""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.history import CARD, PLACE, padded
from pokerzoo.training.ranges.tree import Tree

_EVENTS_PER_PASS = 2**18


class Histories:
    """The tokens before the root are kept only once, since a start may have many moves.

    Attributes:
        length: The number of tokens to which every history is padded.
    """

    def __init__(self, tree: Tree, nodes: Array, seat: int):
        def tokens_at(part: Array) -> Array:
            tables = tree.replayed(part, tree.holdings.any_decks(len(part)), with_history=True)
            return tables.history_tokens(tables.rows, np.full(len(part), seat))

        self._shared = tokens_at(np.zeros(1, np.int64))[0, :-1]  # the last may be chance's pick
        step = max(_EVENTS_PER_PASS // int(1 + tree.nodes["moves"].max()), 1)
        parts = [
            tokens_at(nodes[first : first + step])[:, len(self._shared) :].copy()
            for first in range(0, len(nodes), step)
        ]
        longest = max(part.shape[1] for part in parts)
        self._own = np.concatenate([padded(part, longest) for part in parts])
        self._open_places = tree.holdings.open_places
        self.length: int = len(self._shared) + longest

    def tokens(self, numbers: Array, decks: Array) -> Array:
        """Return the tokens at these of the nodes, by their place in the list, each with a deck."""
        shared = np.broadcast_to(self._shared, (len(numbers), *self._shared.shape))
        tokens = np.concatenate([shared, self._own[numbers]], axis=1)
        places = tokens[:, :, PLACE] - 1
        rows, steps = np.nonzero(np.isin(places, self._open_places))
        tokens[rows, steps, CARD] = decks[rows, places[rows, steps]] + 1
        return tokens
