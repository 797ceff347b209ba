"""An episode told move by move: what the terminal, the browser and a GIF all show."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.drawing.words import counted
from pokerzoo.envs.engine.position import Position


class Beat(NamedTuple):
    """A deal or a move."""

    view: View  # afterwards
    lines: list[str]  # what happened
    midway: Sequence[View] = ()  # for animations, such as a sowing card by card
    action: int | None = None  # None for a deal

    @property
    def is_deal(self) -> bool:
        return self.action is None


def deal_beat(position: Position, seat: int | None, names: Sequence[str] | None) -> Beat:
    view = View.of(position, seat, names)
    lines = [view.says(view.table.dealer, "deal")]
    if view.table.moves:
        lines.append(f"Play is taken up after {counted(int(view.table.moves), 'move')}")
    return Beat(view, lines)


def move_beats(
    before: Position, after: Position, seat: int | None, names: Sequence[str] | None
) -> list[Beat]:
    """The move between two positions, and then the next deal of a match, if it led to one."""
    dealt_again = after.table.hand != before.table.hand
    hand = -2 if dealt_again else -1
    action = after.hands[hand].events[-1].action
    old, new = View.of(before, seat, names), View.of(after, seat, names, hand)
    midway = old.drawing.midway(old, action) if old.spec.game.drawing else ()
    move = Beat(new, old.wording.narrate(old, action, new), midway, action)
    return [move, deal_beat(after, seat, names)] if dealt_again else [move]


def beats_of(
    positions: Iterable[Position], seat: int | None = None, names: Sequence[str] | None = None
) -> Iterator[Beat]:
    """`positions` are separate copies: after the deal, and after each move."""
    before = None
    for position in positions:
        if before is None:
            yield deal_beat(position, seat, names)
        else:
            yield from move_beats(before, position, seat, names)
        before = position


def beats_of_hand(
    positions: Sequence[Position], seat: int | None = None, names: Sequence[str] | None = None
) -> list[Beat]:
    """One for each position of one hand, so without the next deal of a match."""
    return list(islice(beats_of(positions, seat, names), len(positions)))
