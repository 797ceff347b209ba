"""Finished hands under study: whose view is shown, and what the agents made of each move."""

import threading
from functools import lru_cache
from typing import NamedTuple

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import shown, whole_number
from pokerzoo.envs.drawing.story import Beat, beats_of_hand
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.live_table import default_agent
from pokerzoo.opinions import (
    RECALLED_TURNS,
    Opinion,
    Worth,
    load_with_notices,
    opinion_of,
    remind,
    worth_of_moves,
)
from pokerzoo.recorded import as_played
from pokerzoo.training.agents import Agent
from pokerzoo.web.hand_list import Hands
from pokerzoo.web.offers import Offers


class Seated(NamedTuple):
    name: str
    id: str


class Study:
    """Hands count from 1, and steps from 0, the deal. `coach` speaks for a person's seat."""

    def __init__(self, hands: Hands, offers: Offers, seat: int | None, coach: str | None = None):
        self.hands = hands
        self.default_view = "all" if seat is None else f"seat:{seat}"
        self.coach = coach or default_agent()
        self._offers, self._person = offers, seat if coach else None
        self._positions = lru_cache(8)(lambda index: as_played(hands.positions(index)))
        self._load = lru_cache(16)(load_with_notices)
        self._asking = threading.Lock()  # an agent answers one question at a time
        self.beats = lru_cache(8)(self._beats)

    def seated(self, hand: int) -> list[Seated]:
        lineup = self.hands.lineups[self._index(hand)]
        return [Seated(*self.hands.agents[agent]) for agent in lineup if agent != NOBODY]

    def followed_seat(self, hand: int, view: str | None) -> int | None:
        """A view is `all`, `seat:1` or `agent:NAME`. If it follows nobody here, all is shown."""
        kind, _, wanted = (view or self.default_view).partition(":")
        if kind not in ("all", "seat", "agent"):
            raise ValueError(f"a view is all, seat:NUMBER or agent:NAME, not {shown(view)}")
        for seat, (name, _) in enumerate(self.seated(hand)):
            if (kind, wanted) in (("seat", str(seat)), ("agent", name)):
                return seat
        return None

    def position(self, hand: int, step: int) -> Position:
        """Before a move."""
        positions = self._positions(self._index(hand))
        return positions[whole_number("step", step, 0, len(positions) - 2)].copy()

    def opinion(self, hand: int, step: int) -> tuple[Opinion, list[str]]:
        """The mover's own, and what to bear in mind about it."""
        position = self.position(hand, step)
        mover, spec = self.seated(hand)[position.player], position.game_spec
        is_person = position.player == self._person
        name = self.coach if is_person else self._offers.to_load(*mover, spec)
        if name is None:
            raise ValueError(f"{mover.name} is not loaded: name it with --agent to see its odds")
        with self._asking:
            agent, notices = self._reminded(name, hand, step)
            opinion = opinion_of(agent, position)
        if not is_person and mover.id not in (agent.id, mover.name):
            notices = [*notices, f"{name} has changed since this hand was played"]
        return opinion, notices

    def worth(self, hand: int, step: int) -> tuple[dict[int, Worth], list[str]]:
        """Against the agent that really sat opposite, if there was one that may be loaded."""
        position = self.position(hand, step)
        rivals = {
            self._offers.to_load(*seated, position.game_spec)
            for seat, seated in enumerate(self.seated(hand))
            if seat != position.player
        }
        name = self._offers.planner_against(rivals.pop() if len(rivals) == 1 else None)
        with self._asking:
            planner, notices = self._reminded(name, hand, step)
            return worth_of_moves(planner, position), notices

    def lineup(self, hand: int, spec: GameSpec, person: int | None) -> list[str | None]:
        """For playing on. The coach stands in for those who cannot be loaded."""
        return [
            None if seat == person else self._offers.to_load(*seated, spec) or self.coach
            for seat, seated in enumerate(self.seated(hand))
        ]

    def _index(self, hand: int) -> int:
        if not len(self.hands):
            raise ValueError("no hand is over yet")
        return whole_number("hand", hand, 1, len(self.hands)) - 1

    def _beats(self, hand: int, seat: int | None) -> list[Beat]:
        names = [seated.name for seated in self.seated(hand)]
        return beats_of_hand(self._positions(hand - 1), seat, names)

    def _reminded(self, name: str, hand: int, step: int) -> tuple[Agent, list[str]]:
        """An agent that is about to make this move, and gives the same answer every time."""
        agent, notices = self._load(name, self.position(hand, step).game_spec)
        earlier = self._earlier_turns(hand, step) if agent.keeps_memory else []
        agent.reseed(0)
        remind(agent, earlier[-RECALLED_TURNS:])
        if len(earlier) > RECALLED_TURNS:
            notices = [*notices, f"{name} recalls only its last {RECALLED_TURNS} turns here"]
        return agent, notices

    def _earlier_turns(self, hand: int, step: int) -> list[Position]:
        """The mover's, in this episode, as far back as they may be recalled."""
        positions = self._positions(hand - 1)
        seat = positions[step].player
        turns = [position for position in positions[:step] if position.player == seat]
        for earlier in range(1, int(positions[0].table.hand) + 1):
            if len(turns) > RECALLED_TURNS:
                break
            turns[:0] = [
                p for p in self.hands.positions(hand - 1 - earlier)[:-1] if p.player == seat
            ]
        return turns
