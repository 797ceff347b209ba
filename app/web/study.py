"""Finished hands under study: whose view is shown, and what the agents made of each move."""

import re
import threading
import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from pokerzoo.envs import GameSpec, cow_poke_v0
from pokerzoo.envs.checks import shown, whole_number
from pokerzoo.envs.drawing.story import Beat, action_between, beat_at
from pokerzoo.envs.drawing.words import YOU, listed, short_names
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.live_table import default_agent
from pokerzoo.opinions import (
    RECALLED_TURNS,
    Move,
    Opinion,
    load_with_notices,
    opinion_after,
    recall_notice,
)
from pokerzoo.recorded import as_played, recorded_policy
from pokerzoo.training.agents import Agent
from pokerzoo.training.agents.names import PLAN, BuiltinName, parse_name
from pokerzoo.training.agents.planning import Planner
from pokerzoo.training.agents.resolve import Resolver
from pokerzoo.training.arena import RecordIndex
from pokerzoo.training.ranges import Ranges, ranges
from pokerzoo.web.hand_list import HandIndex
from pokerzoo.web.mistakes import Decision, Lineup
from pokerzoo.web.offers import Offers

MAX_DECISIONS = 300  # the latest of a hand, that are searched for mistakes
_HANDS_KEPT = 8
_VIEW = re.compile(r"all|seat:(?P<seat>.*)|agent(@(?P<rather>\d))?:(?P<agent>.*)", re.DOTALL)


class Seated(NamedTuple):
    name: str
    id: str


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
        self.hands = hands
        self.default_view = "all" if seat is None else f"seat:{seat}"
        self.coach = coach or default_agent()
        self._offers, self._person = offers, seat if coach else None
        self._positions = lru_cache(_HANDS_KEPT)(self._replay)
        self._decisions = lru_cache(_HANDS_KEPT)(lambda _: dict[int, Decision]())
        self._load, self._planner = lru_cache(16)(load_with_notices), lru_cache(16)(self._plan)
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
        name = self.coach if is_person else self.to_load(mover, spec)
        hands = self.hands
        recorded = (
            recorded_policy(hands, hand, position) if isinstance(hands, RecordIndex) else None
        )
        if name is None and recorded is not None:
            return Opinion(mover.name, recorded, None), []
        if name is None:
            raise ValueError(f"{mover.name} is not loaded: name it with --agent to see its odds")
        agent, notices = self._load(name, spec)
        earlier = self._earlier_moves(hand, step) if agent.keeps_memory else []
        with self._asking:
            agent.reseed(0)  # so that it gives the same answer every time
            opinion = opinion_after(agent, earlier[-RECALLED_TURNS:], position)
        if recorded is not None:
            opinion = opinion._replace(probabilities=recorded)
        elif len(earlier) > RECALLED_TURNS:
            notices = [*notices, recall_notice(name)]
        return opinion, notices + ([] if is_person else self.change_notices(name, mover, spec))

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
        models, stand_ins = self._models(position.game_spec, self._rivals(hand, seat))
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
        return self._planner(spec, self._rivals(hand, seat), captures)

    def to_load(self, seated: Seated, spec: GameSpec) -> str | None:
        """None for a person, and for an agent that may not be loaded or cannot play this."""
        name = self._offers.to_load(*seated, spec)
        try:
            return name if name and self._load(name, spec) else None
        except ValueError:
            return None

    def change_notices(self, name: str, seated: Seated, spec: GameSpec) -> list[str]:
        is_same = seated.id in (self._load(name, spec)[0].id, seated.name)
        return [] if is_same else [f"{name} has changed since this hand was played"]

    @staticmethod
    def stand_in_notice(stand_in: str, seated: Seated) -> str:
        if seated.name == YOU:
            return f"{stand_in} stands in for you"
        return f"{stand_in} stands in for {seated.name}, which is not loaded: name it with --agent"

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

    def _plan(
        self, spec: GameSpec, rivals: Sequence[Seated | None], captures: int
    ) -> tuple[Agent, list[str]]:
        """A `plan` is given the models of the others."""
        if (settings := self._plan_settings(spec)) is None:
            return self._load(self._offers.planner, spec)
        agent, notices = self._load(settings["agent"], spec)
        models, stand_ins = self._models(spec, rivals)
        for seat, model in enumerate(models):
            # It would solve each rollout's board. Until it takes over, its range is its agent's.
            if rivals[seat] and isinstance(model, Resolver) and captures < model.after:
                models[seat] = model.agent
                stand_ins.append(f"up to capture {model.after}, resolve's agent stands in for it")
        distinct = {model for model, rival in zip(models, rivals, strict=True) if rival}
        model = distinct.pop() if len(distinct) == 1 else Lineup(models)
        notices = notices + [f"In the values of the moves, {each}" for each in stand_ins]
        return Planner(**{**settings, "agent": agent, "model": model}), notices

    def _plan_settings(self, spec: GameSpec) -> dict[str, Any] | None:
        parsed = parse_name(self._offers.planner, spec)
        return parsed.settings if isinstance(parsed, BuiltinName) and parsed.name == PLAN else None

    def _models(
        self, spec: GameSpec, rivals: Sequence[Seated | None]
    ) -> tuple[list[Agent], list[str]]:
        """How each seat is taken to play, and who stands in. Ranges and values both rest on this.

        It is the planner's `model` if it names one, and otherwise the agent that sat there.
        """
        settings = self._plan_settings(spec) or {"agent": self.coach}
        if "model" in settings:
            return [self._load(settings["model"], spec)[0]] * len(rivals), []
        own, names = settings["agent"], {each: self.to_load(each, spec) for each in rivals if each}
        models = [self._load((rival and names[rival]) or own, spec)[0] for rival in rivals]
        unknown = short_names([each.name for each in names if not names[each]])
        unknown = ["you" if name == YOU else name for name in unknown]
        return models, [f"{own} stands in for {listed(unknown)}"] if unknown else []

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
