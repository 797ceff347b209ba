"""An episode told move by move: what the terminal, the browser and a GIF all show."""

from collections.abc import Iterable, Iterator, Sequence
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

    @property
    def move_number(self) -> int:
        """The number of moves made since the deal, those of a start included."""
        return int(self.view.table.moves)


def deal_beat(position: Position, seat: int | None, names: Sequence[str] | None) -> Beat:
    view = View.of(position, seat, names)
    lines = [view.says(view.table.dealer, "deal")]
    if view.table.moves:
        lines.append(f"Play is taken up after {counted(int(view.table.moves), 'move')}")
    return Beat(view, lines)


def action_between(before: Position, after: Position) -> int:
    """Return the move between two positions, even if it ended a hand and dealt the next."""
    return int(after.hands[-1 if after.table.hand == before.table.hand else -2].events[-1].action)


def move_beats(
    before: Position, after: Position, seat: int | None, names: Sequence[str] | None
) -> list[Beat]:
    """The move between two positions, and then the next deal of a match, if it led to one."""
    dealt_again = after.table.hand != before.table.hand
    hand = -2 if dealt_again else -1
    action = action_between(before, after)
    old, new = View.of(before, seat, names), View.of(after, seat, names, hand)
    midway = old.drawing.midway(old, action) if old.spec.game.drawing else ()
    move = Beat(new, old.wording.narrate(old, action, new), midway, action)
    return [move, deal_beat(after, seat, names)] if dealt_again else [move]


def beats_of(
    positions: Iterable[Position], seat: int | None = None, names: Sequence[str] | None = None
) -> Iterator[Beat]:
    """Yield the beats of copies of a position, taken after the deal and after each move."""
    before = None
    for position in positions:
        if before is None:
            yield deal_beat(position, seat, names)
        else:
            yield from move_beats(before, position, seat, names)
        before = position


def beat_at(
    positions: Sequence[Position], step: int, seat: int | None, names: Sequence[str] | None
) -> Beat:
    """What led to one of a hand's positions."""
    if step == 0:
        return deal_beat(positions[0], seat, names)
    return move_beats(positions[step - 1], positions[step], seat, names)[0]


def beats_of_hand(
    positions: Sequence[Position], seat: int | None = None, names: Sequence[str] | None = None
) -> list[Beat]:
    """List a beat for each position of one hand, without the next deal of a match."""
    return [beat_at(positions, step, seat, names) for step in range(len(positions))]
