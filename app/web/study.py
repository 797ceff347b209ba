"""Finished hands under study: whose view is shown, and what the agents made of each move."""

import re
import threading
import time
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import NamedTuple

from pokerzoo.envs import cow_poke_v0
from pokerzoo.envs.checks import shown, whole_number
from pokerzoo.envs.drawing.story import Beat, action_between, beat_at
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.live_table import default_agent
from pokerzoo.opinions import (
    RECALLED_TURNS,
    Move,
    Opinion,
    opinion_after,
    recall_notice,
)
from pokerzoo.recorded import as_played, recorded_policy
from pokerzoo.training.agents import Agent
from pokerzoo.training.arena import RecordIndex
from pokerzoo.training.ranges import Ranges, ranges
from pokerzoo.web.cast import Cast, Seated
from pokerzoo.web.hand_list import HandIndex
from pokerzoo.web.mistakes import Decision
from pokerzoo.web.offers import Offers

MAX_DECISIONS = 300  # the latest of a hand, that are searched for mistakes
_HANDS_KEPT = 8
_VIEW = re.compile(r"all|seat:(?P<seat>.*)|agent(@(?P<rather>\d))?:(?P<agent>.*)", re.DOTALL)


class Review(NamedTuple):
    """Of one hand, as far as it has come."""

    decisions: dict[int, Decision]  # by step
    total: int
    notices: list[str]


class Study:
    """Hands count from 1, and steps from 0, the deal. `coach` speaks for a person's seat."""

    def __init__(
        self, hands: HandIndex, offers: Offers, seat: int | None, coach: str | None = None
    ):
        self.hands, self.offers = hands, offers
        self.default_view = "all" if seat is None else f"seat:{seat}"
        self.coach = coach or default_agent()
        self.cast, self._person = Cast(offers, self.coach), seat if coach else None
        self._positions = lru_cache(_HANDS_KEPT)(self._replay)
        self._decisions = lru_cache(_HANDS_KEPT)(lambda _: dict[int, Decision]())
        self._asking = threading.Lock()  # an agent answers one question at a time
        self.beat = lru_cache(1024)(self._beat)

    def seated(self, hand: int) -> list[Seated]:
        lineup = self.hands.lineups[self._index(hand)]
        return [Seated(*self.hands.agents[agent]) for agent in lineup if agent != NOBODY]

    def followed_seat(self, hand: int, view: str | None) -> int | None:
        """A view is `all`, `seat:1` or `agent:NAME`. If it follows nobody here, all is shown.

        Of an agent's several seats, `agent@1:NAME` prefers seat 1. Otherwise it is the one that
        won or lost most.
        """
        if not (wanted := _VIEW.fullmatch(view or self.default_view)):
            raise ValueError(f"a view is all, seat:NUMBER or agent:NAME, not {shown(view)}")
        seats = [
            seat
            for seat, (name, _) in enumerate(self.seated(hand))
            if str(seat) == wanted["seat"] or name == wanted["agent"]
        ]
        stakes = abs(self.hands.rewards[hand - 1])
        return max(seats, key=lambda s: (str(s) == wanted["rather"], stakes[s]), default=None)

    def last_step(self, hand: int) -> int:
        return len(self._positions(self._index(hand))) - 1

    def position(self, hand: int, step: int) -> Position:
        """Before a move."""
        step = whole_number("step", step, 0, self.last_step(hand) - 1)
        return self._positions(hand - 1)[step].copy()

    def opinion(self, hand: int, step: int) -> tuple[Opinion, list[str]]:
        """The mover's own, as recorded or else asked anew, and what to bear in mind about it."""
        position = self.position(hand, step)
        mover, spec = self.seated(hand)[position.player], position.game_spec
        is_person = position.player == self._person
        name = self.coach if is_person else self.cast.to_load(mover, spec)
        recorded = None
        if isinstance(self.hands, RecordIndex):
            recorded = recorded_policy(self.hands, hand, position.table)
        if name is None and recorded is not None:
            return Opinion(mover.name, recorded, None), []
        if name is None:
            raise ValueError(f"{mover.name} is not loaded: name it with --agent to see its odds")
        agent, notices = self.cast.load(name, spec)
        earlier = self._earlier_moves(hand, step) if agent.keeps_memory else []
        with self._asking:
            agent.reseed(0)  # so that it gives the same answer every time
            opinion = opinion_after(agent, earlier[-RECALLED_TURNS:], position)
        if recorded is not None:
            opinion = opinion._replace(probabilities=recorded)
        elif len(earlier) > RECALLED_TURNS:
            notices = [*notices, recall_notice(name)]
        return opinion, notices + ([] if is_person else self.cast.change_notices(name, mover, spec))

    def decision(self, hand: int, step: int) -> Decision:
        """With the values of its moves, against the agents that really sat at the table."""
        position, known = self.position(hand, step), self._decisions(hand)
        with self._asking:
            if step not in known:
                planner, _ = self.planner(hand, position.player, step)
                planner.reseed(0)
                played = action_between(position, self._positions(hand - 1)[step + 1])
                known[step] = Decision.of(planner, position, played)
        return known[step]

    def ranges(self, hand: int, step: int, seat: int | None) -> tuple[Ranges, list[str]]:
        """As this seat knows them, or an onlooker, and what to bear in mind about them."""
        position = self.position(hand, step)
        models, stand_ins = self.cast.models(position.game_spec, self._rivals(hand, seat))
        with self._asking:
            for model in models:
                model.reseed(0)
            return ranges(position, models, seat), [f"Here {each}." for each in stand_ins]

    def review(self, hand: int, seat: int | None, seconds: float) -> Review:
        """Value the decisions of one seat or of all, and stop after about so long."""
        positions, known = self._positions(self._index(hand)), self._decisions(hand)
        steps = [
            step
            for step, position in enumerate(positions[:-1])
            if seat in (None, position.player) and len(position.legal_actions()) > 1
        ]
        notices = []
        if len(steps) > MAX_DECISIONS:
            steps = steps[-MAX_DECISIONS:]
            notices.append(f"Only this hand's last {MAX_DECISIONS} decisions are searched")
        deadline = time.monotonic() + seconds
        for step in steps:
            if time.monotonic() < deadline:
                self.decision(hand, step)
        for mover in sorted({positions[step].player for step in steps}):
            notices += self.planner(hand, mover)[1]
        return Review({step: known[step] for step in steps if step in known}, len(steps), notices)

    def planner(self, hand: int, seat: int, step: int = 0) -> tuple[Agent, list[str]]:
        """The one that values this seat's move, and what to bear in mind about it."""
        position = self._positions(hand - 1)[step]
        spec = position.game_spec
        captures = int(position.table.round) if spec.game is cow_poke_v0.GAME else 0
        return self.cast.planner(spec, self._rivals(hand, seat), captures)

    def _index(self, hand: int) -> int:
        if not len(self.hands):
            raise ValueError("no hand is over yet")
        return whole_number("hand", hand, 1, len(self.hands)) - 1

    def _rivals(self, hand: int, seat: int | None) -> tuple[Seated | None, ...]:
        """Who sat in each seat, with None for this one."""
        return tuple(None if at == seat else each for at, each in enumerate(self.seated(hand)))

    def _replay(self, index: int) -> list[Position]:
        return as_played(self.hands.positions(index))

    def _beat(self, hand: int, seat: int | None, step: int) -> Beat:
        step = whole_number("step", step, 0, self.last_step(hand))
        names = [seated.name for seated in self.seated(hand)]
        return beat_at(self._positions(hand - 1), step, seat, names)

    def _earlier_moves(self, hand: int, step: int) -> list[Move]:
        """The mover's, in this episode, and one more than may be recalled if there are so many."""
        positions = self._positions(hand - 1)[: step + 1]
        seat, first = positions[-1].player, hand - 1 - int(positions[0].table.hand)
        earlier_hands = map(self.hands.positions, range(hand - 2, first - 1, -1))
        latest_first = (
            (before, action_between(before, after))
            for each in chain([positions], earlier_hands)
            for after, before in pairwise(reversed(each))
            if before.player == seat
        )
        return list(islice(latest_first, RECALLED_TURNS + 1))[::-1]
