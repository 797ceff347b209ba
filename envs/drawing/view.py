"""A table as one seat sees it. Nothing that is drawn or said is given more than this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, cast

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.compile.bits import bit_indices, has_bit
from pokerzoo.envs.drawing.scene import Scene
from pokerzoo.envs.drawing.words import YOU, counted, listed, short_names, signed
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import EVERYONE, places_seen
from pokerzoo.envs.poker.cards import NUM_CARDS

UNSEEN = -1


class Choice(NamedTuple):
    """A legal action, as it is offered to a person."""

    action: int
    key: str
    label: str
    detail: str = ""


class Wording(Protocol):
    """A game's `wording.py`."""

    def board(self, view: "View") -> list[str]: ...
    def task(self, view: "View") -> str: ...
    def choice(self, view: "View", action: int) -> Choice: ...
    def menu(self, choices: list[Choice]) -> list[str]: ...
    def narrate(self, view: "View", action: int, after: "View") -> list[str]: ...
    def showdown(self, view: "View") -> list[str]: ...
    def verdict(self, view: "View") -> str: ...
    def early_end(self, view: "View") -> str: ...  # only if a match can end before its last hand


class Drawing(Protocol):
    """A game's `drawing.py`."""

    def scene(self, view: "View", tall: bool) -> Scene: ...
    def midway(self, view: "View", action: int) -> list["View"]: ...


@dataclass(frozen=True, eq=False)
class View:
    spec: GameSpec
    table: Record  # a copy, whose deck holds UNSEEN where `seat` has seen nothing
    seat: int  # or EVERYONE
    names: tuple[str, ...]
    totals: tuple[int, ...]  # each seat's rewards in this episode so far; empty if unknown

    @classmethod
    def of(
        cls,
        position: Position,
        seat: int | None = None,
        names: Sequence[str] | None = None,
        hand: int = -1,
    ) -> "View":
        """Make the view that `seat` has of this hand or an earlier one. None sees all."""
        shown = position.hands[hand]
        return cls.of_table(position.game_spec, shown.tables[0], seat, names, shown.totals)

    @classmethod
    def of_table(
        cls,
        spec: GameSpec,
        table: Record,
        seat: int | None = None,
        names: Sequence[str] | None = None,
        totals: Sequence[int] = (),
    ) -> "View":
        """Make a view of one table of a batch, which keeps no totals."""
        count = spec.num_players
        observer = EVERYONE if seat is None else whole_number("seat", seat, 0, count - 1)
        table = table.copy()
        table.deck[bit_indices(~places_seen(table, observer) & (2**NUM_CARDS - 1))] = UNSEEN
        table.key = 0
        names = [f"player_{seat}" for seat in range(count)] if names is None else names
        if len(names) != count:
            raise ValueError(f"{count} seats need as many names, not {len(names)}")
        return cls(spec, table, observer, tuple(short_names(names)), tuple(totals[:count]))

    def copy(self) -> "View":
        return replace(self, table=self.table.copy())

    @property
    def wording(self) -> Wording:
        return cast(Wording, self.spec.game.wording)

    @property
    def drawing(self) -> Drawing:
        if self.spec.game.drawing is None:
            raise ValueError(f"{self.spec.game.id} has no pictures, only text")
        return cast(Drawing, self.spec.game.drawing)

    @property
    def near_seat(self) -> int:
        """The seat at the bottom of the picture."""
        return max(self.seat, 0)

    @property
    def sees_the_mover(self) -> bool:
        return self.seat in (EVERYONE, self.table.player)

    def is_to_move(self, seat: int) -> bool:
        return bool(self.table.player == seat and not self.table.hand_over)

    def is_public(self, place: int) -> bool:
        return has_bit(self.table.public, place)

    @property
    def match_is_over(self) -> bool:
        return bool(self.table.episode_over and self.table.hands > 1 and self.totals)

    def winners(self) -> list[int]:
        """The winners of the match if it is over, and otherwise those of the hand."""
        if self.match_is_over:
            return [seat for seat, total in enumerate(self.totals) if total == max(self.totals) > 0]
        return [seat for seat in range(self.spec.num_players) if self.table.rewards[seat] > 0]

    def choices(self) -> list[Choice]:
        """The moves of the seat that is to move, if this view has the right to know them."""
        if not self.sees_the_mover:
            return []
        return [self.wording.choice(self, action) for action in bit_indices(self.table.legal)]

    def says(self, seat: int, verb: str, rest: str = "") -> str:
        """A sentence such as "You call 2" or "greedy calls 2"."""
        name = self.names[seat]
        return f"{name} {verb}{'' if name == YOU else 's'} {rest}".rstrip()

    def named(self, seats: Iterable[int]) -> str:
        return listed([self.names[seat] for seat in seats])

    def match_score(self, seat: int) -> str:
        return signed(self.totals[seat]) if self.totals and self.table.hands > 1 else ""

    def heading(self) -> str:
        table, title = self.table, self.spec.game.title
        return f"{title}, hand {table.hand + 1:,} of {table.hands:,}" if table.hands > 1 else title

    def status(self) -> str:
        """Who is to do what, or who won."""
        if self.table.hand_over:
            return self.wording.verdict(self)
        name, task = self.names[self.table.player], self.wording.task(self)
        return f"Your turn to {task}" if name == YOU else f"{name} to {task}"

    def match_verdict(self) -> str:
        """Who won the match and why it ended; empty until then."""
        if not self.match_is_over:
            return ""
        table, winners = self.table, self.winners()
        lead = f"{counted(max(self.totals), self.spec.game.unit.removesuffix('s'))} up"
        if len(winners) == 1:
            result = self.says(winners[0], "win", f"the match, {lead}")
        elif winners:
            result = f"{self.named(winners)} share the match, each {lead}"
        else:
            result = "The match is drawn"
        if table.hand + 1 < table.hands:
            return f"{result}: {self.wording.early_end(self)}"
        return f"{result}: its {table.hands:,} hands are played"

    def showdown(self) -> list[str]:
        """A line for each hand or contest, once they are shown."""
        return self.wording.showdown(self) if self.table.hand_over else []

    def text(self) -> str:
        lines = [self.heading(), "", *self.wording.board(self), "", *self.showdown(), self.status()]
        return "\n".join(line.rstrip() for line in [*lines, self.match_verdict()]).rstrip()

    def scene(self, tall: bool = False) -> Scene:
        """Lay out the table as shapes. `tall` lays it out for a phone."""
        return self.drawing.scene(self, tall)

    def captioned(self, note: str = "") -> Scene:
        """The scene over its status and `note`, or over how the match and its last hand ended."""
        if self.match_is_over:
            return self.scene().captioned(self.match_verdict(), f"Last hand: {self.status()}")
        return self.scene().captioned(self.status(), note)
