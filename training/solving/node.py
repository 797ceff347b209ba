"""A point of the hand as both players know it."""

from dataclasses import dataclass, field

from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.training.solving.holdings import Places

Edge = tuple[int, int]  # an action, and the seat that chance then picks, if any


@dataclass(eq=False, slots=True)
class Node:
    path: tuple[Edge, ...]  # the first edge has no action: chance may pick a seat at the start
    chance: float = 1.0  # of the picks along the path
    seen: tuple[Places, ...] = ((), ())  # by seat, the open places; a showdown adds none
    last_choices: tuple["tuple[Node, int] | None", ...] = (None, None)  # by seat: where, and what
    player: int = NOBODY
    legal: list[int] = field(default_factory=list)  # empty once the hand is over
    shown: bytes = b""  # at a showdown, its hands in one arbitrary deal

    @property
    def chooser(self) -> int:
        return self.player if len(self.legal) > 1 else NOBODY

    def after(self, action: int) -> "Node":
        choices = list(self.last_choices)
        if self.chooser != NOBODY:
            choices[self.chooser] = self, action
        return Node((*self.path, (action, NOBODY)), self.chance, self.seen, tuple(choices))

    def with_pick(self, seat: int, candidates: int) -> "Node":
        path = *self.path[:-1], (self.path[-1][0], seat)
        return Node(path, self.chance / candidates, self.seen, self.last_choices)
