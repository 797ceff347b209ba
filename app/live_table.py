"""A person and some agents at one table, hand after hand: what `play` and `serve` share."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import checked_seed
from pokerzoo.envs.drawing.story import Beat, deal_beat, move_beats
from pokerzoo.envs.drawing.view import Choice
from pokerzoo.envs.drawing.words import YOU
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.extras import missing_from
from pokerzoo.training.agents import Agent, load_agent

NO_TORCH_NOTICE = "The agent pretrained needs the extra 'train', so search stands in for it."


def default_agent() -> str:
    return "search" if missing_from("train") else "pretrained"


class Advice(NamedTuple):
    coach: str
    odds: list[tuple[Choice, float]]  # the likeliest move first
    value: float | None  # the reward that a neural coach expects


class LiveTable:
    """`lineup` names each seat's agent, with None for the person; without one, all cards show."""

    def __init__(
        self, spec: GameSpec, lineup: Sequence[str | None], coach: str, seed: int | None = None
    ):
        if len(lineup) != spec.num_players:
            raise ValueError(f"this table has {spec.num_players} seats, not {len(lineup)}")
        if lineup.count(None) > 1:
            raise ValueError("only one seat can be a person's")
        seed = checked_seed(seed)
        *seeds, self._coach_seed = np.random.SeedSequence(seed).generate_state(len(lineup) + 1)
        self.spec = spec
        self.seat = lineup.index(None) if None in lineup else None
        self.totals = [0] * len(lineup)
        self._names = [YOU if name is None else name for name in lineup]
        self._agents = {
            seat: load_agent(name, spec, seeds[seat])
            for seat, name in enumerate(lineup)
            if name is not None
        }
        self._coach: Agent | str = coach  # loaded when first asked
        self._position = Position(spec, seed)
        self._next_deal: list[Beat] = []  # a match deals at once, but people look at the showdown
        self.beat = self._begin_episode()

    @property
    def waits_for(self) -> Literal["person", "agent", "deal"]:
        if self.beat.view.table.hand_over:
            return "deal"
        return "person" if self._position.player == self.seat else "agent"

    @property
    def match_is_over(self) -> bool:
        return bool(self._position.done and self._position.table.hands > 1)

    def play(self, action: int) -> Beat:
        """The person's move."""
        if self.waits_for != "person":
            raise ValueError("it is not your turn")
        return self._step(action)

    def go_on(self) -> Beat:
        """An agent's move, or the next deal."""
        position = self._position
        if self.waits_for == "person":
            raise ValueError("it is your turn: choose a move")
        if self.waits_for == "agent":
            return self._step(self._agents[position.player].act(self._observation()))
        if self._next_deal:
            self.beat = self._next_deal.pop()
        else:
            position.restart(dealer=(int(position.table.dealer) + 1) % self.spec.num_players)
            self.beat = self._begin_episode()
        return self.beat

    def advice(self) -> Advice:
        choices = self.beat.view.choices()
        if not choices:
            raise ValueError("the coach advises only on your turn")
        coach = self._coach = load_agent(self._coach, self.spec, self._coach_seed)
        observation = self._observation()
        probabilities = coach.action_probs(observation)
        odds = [(choice, float(probabilities[choice.action])) for choice in choices]
        value = coach.value(observation) if hasattr(coach, "value") else None
        return Advice(coach.name, sorted(odds, key=lambda pair: -pair[1]), value)

    def _observation(self) -> dict[str, object]:
        seat = self._position.player
        return {**self._position.observe(seat), "seat": seat}

    def _begin_episode(self) -> Beat:
        for agent in self._agents.values():
            agent.reset(np.zeros(1, np.int64))
        return deal_beat(self._position, self.seat, self._names)

    def _step(self, action: int) -> Beat:
        before = self._position.copy()
        for seat, reward in enumerate(self._position.step(action)):
            self.totals[seat] += int(reward)
        self.beat, *self._next_deal = move_beats(before, self._position, self.seat, self._names)
        return self.beat
