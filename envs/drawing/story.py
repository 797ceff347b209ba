"""An episode told move by move: what the terminal, the browser and a GIF all show."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.engine.position import Position


class Beat(NamedTuple):
    """A deal or a move."""

    view: View  # afterwards
    lines: list[str]  # what happened
    midway: Sequence[View] = ()  # for animations, such as a sowing card by card


def deal_beat(position: Position, seat: int | None, names: Sequence[str] | None) -> Beat:
    view = View.of(position, seat, names)
    return Beat(view, [view.says(view.table.dealer, "deal")])


def move_beats(
    before: Position, after: Position, seat: int | None, names: Sequence[str] | None
) -> list[Beat]:
    """The move between two positions, and then the next deal of a match, if it led to one."""
    hand = int(before.table.hand)
    action = after.hands[hand].events[-1].action
    old, new = View.of(before, seat, names), View.of(after, seat, names, hand)
    lines = old.wording.narrate(old, action, new)
    move = Beat(new, lines, old.drawing.midway(old, action))
    return [move] if after.table.hand == hand else [move, deal_beat(after, seat, names)]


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
