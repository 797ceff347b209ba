"""Taking up a finished hand at one of its positions: the start, the agents and the command."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec, Start
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.drawing.words import YOU
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import NOBODY, places_seen
from pokerzoo.envs.poker.cards import NUM_CARDS, deck_text
from pokerzoo.web.study import Study


class Sequel(NamedTuple):
    spec: GameSpec
    lineup: list[str | None]  # what to load for each seat; None is the person
    names: list[str]
    notices: list[str]

    @classmethod
    def of(cls, study: Study, hand: int, step: int, person: int | None, redeal: bool) -> "Sequel":
        """The coach stands in for an agent that cannot be loaded."""
        position = study.position(hand, step)
        if person is not None:
            whole_number("seat", person, 0, position.game_spec.num_players - 1)
        sequel = cls(
            position.game_spec.game.spec(start=_start(position, person, redeal)), [], [], []
        )
        for seat, seated in enumerate(study.seated(hand)):
            loaded, name = None, YOU
            if seat != person:
                loaded, name = study.cast.to_load(seated, sequel.spec), seated.name
                if loaded is None:
                    loaded = name = study.coach
                    sequel.notices.append(study.cast.stand_in_notice(name, seated))
                else:
                    sequel.notices.extend(study.cast.change_notices(loaded, seated, sequel.spec))
            sequel.lineup.append(loaded)
            sequel.names.append(name)
        return sequel

    def command(self, file: str, imports: Sequence[str]) -> str:
        """That plays the start, once it is saved as `file`, with the same seats."""
        game, start = self.spec.game.short_id, ["--option", f"start={file}"]
        start += [word for module in imports for word in ("--import", module)]
        if None not in self.lineup:
            agents = [word for name in self.lineup for word in ("--agent", str(name))]
            return shlex.join(["pokerzoo", "serve", game, *agents, *start])
        seat = self.lineup.index(None)
        clockwise = map(str, self.lineup[seat + 1 :] + self.lineup[:seat])
        return shlex.join(["pokerzoo", "play", game, *clockwise, "--seat", str(seat), *start])


def _start(position: Position, person: int | None, redeal: bool) -> Start:
    """Its origin keeps from agents every card that their seats have not seen."""
    table = position.table
    dealt = replace(position.as_start(), to_move=None if table.drawn == NOBODY else position.player)
    if not redeal:
        return dealt
    seen = 0 if person is None else places_seen(table, person)
    public = position.as_start(public=True)
    cards = np.where(seen >> np.arange(NUM_CARDS) & 1, dealt.cards, public.cards)
    return replace(dealt, deck=deck_text(cards))
