"""How large a start is, and how large it may be."""

from collections import Counter

from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.training.solving.holdings import Holdings, joined
from pokerzoo.training.solving.node import Node

INFORMATION_SETS = "information sets"
_MOVES, _ENDINGS = "moves in all the lines of play", "holdings at the ends of those lines"
_DEALS, _PAYOFFS = "ways to deal the cards that come into play", "payoffs"
LIMITS = {
    INFORMATION_SETS: 12_000_000,
    _MOVES: 10_000_000,
    _ENDINGS: 60_000_000,
    _DEALS: 2_000_000,
    _PAYOFFS: 150_000_000,
}
_OVERHEAD = 25  # a node costs as much as this many more moves on its path


class Size:
    """Refuses a start as soon as a count passes `margin` times its limit."""

    def __init__(self, holdings: Holdings, margin: float = 1):
        self.counts: Counter[str] = Counter()
        self._holdings, self._margin = holdings, margin
        self._showdowns: set[object] = set()

    def add(self, node: Node, times: int = 1) -> None:
        counts, ways = self.counts, self._holdings.count
        counts[_MOVES] += times * (len(node.path) + _OVERHEAD)
        counts[_DEALS] = max(counts[_DEALS], deals := ways(joined(*node.seen)))
        if node.chooser != NOBODY:
            counts[INFORMATION_SETS] += times * ways(node.seen[node.chooser])
        elif not node.legal:
            counts[_ENDINGS] += times * sum(map(ways, node.seen))
            if (node.seen, node.shown) not in self._showdowns:  # those with the same cards share
                self._showdowns.add((node.seen, node.shown))
                counts[_PAYOFFS] += deals
        for what, limit in LIMITS.items():
            if counts[what] > self._margin * limit:
                raise ValueError(
                    f"this start is too large to solve: it has over {limit:,} {what}. Name more "
                    "of its cards, start later in the hand, or choose options that allow fewer "
                    "moves, such as a lower max_quiet_sows or max_bets"
                )
