"""The agents that play the seats of a finished hand again: their own where they load, or others."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.drawing.words import YOU, listed, short_names
from pokerzoo.opinions import load_with_notices
from pokerzoo.training.agents import Agent
from pokerzoo.training.agents.base import Turns, ask, some_of
from pokerzoo.training.agents.names import PLAN, BuiltinName, parse_name
from pokerzoo.training.agents.planning import Planner
from pokerzoo.training.agents.resolve import Resolver
from pokerzoo.web.offers import Offers


class Seated(NamedTuple):
    name: str
    id: str


class Cast:
    """In `rivals`, each seat has its occupant, and the seat under study has None."""

    def __init__(self, offers: Offers, coach: str):
        self._offers, self._coach = offers, coach
        self.load, self.planner = lru_cache(16)(load_with_notices), lru_cache(16)(self._plan)

    def to_load(self, seated: Seated, spec: GameSpec) -> str | None:
        """None for a person, and for an agent that may not be loaded or cannot play this."""
        name = self._offers.to_load(*seated, spec)
        try:
            return name if name and self.load(name, spec) else None
        except ValueError:
            return None

    def change_notices(self, name: str, seated: Seated, spec: GameSpec) -> list[str]:
        is_same = seated.id in (self.load(name, spec)[0].id, seated.name)
        return [] if is_same else [f"{name} has changed since this hand was played"]

    @staticmethod
    def stand_in_notice(stand_in: str, seated: Seated) -> str:
        if seated.name == YOU:
            return f"{stand_in} stands in for you"
        return f"{stand_in} stands in for {seated.name}, which is not loaded: name it with --agent"

    def _plan(
        self, spec: GameSpec, rivals: Sequence[Seated | None], captures: int
    ) -> tuple[Agent, list[str]]:
        """A `plan` is given the models of the others."""
        if (settings := self._plan_settings(spec)) is None:
            return self.load(self._offers.planner, spec)
        agent, notices = self.load(settings["agent"], spec)
        models, stand_ins = self.models(spec, rivals)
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

    def models(
        self, spec: GameSpec, rivals: Sequence[Seated | None]
    ) -> tuple[list[Agent], list[str]]:
        """How each seat is taken to play, and who stands in. Ranges and values both rest on this.

        It is the planner's `model` if it names one, and otherwise the agent that sat there.
        """
        settings = self._plan_settings(spec) or {"agent": self._coach}
        if "model" in settings:
            return [self.load(settings["model"], spec)[0]] * len(rivals), []
        own, names = settings["agent"], {each: self.to_load(each, spec) for each in rivals if each}
        models = [self.load((rival and names[rival]) or own, spec)[0] for rival in rivals]
        unknown = short_names([each.name for each in names if not names[each]])
        unknown = ["you" if name == YOU else name for name in unknown]
        return models, [f"{own} stands in for {listed(unknown)}"] if unknown else []


class Lineup(Agent):
    """A model of the rivals in which each seat has its agent."""

    def __init__(self, agents: Sequence[Agent], is_sketch: bool = False):
        self._agents = agents
        self.reads_history = any(agent.reads_history for agent in agents)
        self.keeps_memory = any(agent.keeps_memory for agent in agents)
        super().__init__(agents[0].spec)
        if not is_sketch and any(agent.sketch is not agent for agent in agents):
            self.sketch = Lineup([agent.sketch for agent in agents], is_sketch=True)

    def probabilities(self, turns: Turns) -> Array:
        probabilities = np.zeros(turns["action_mask"].shape)
        for seat in np.unique(turns["seat"]):
            rows = turns["seat"] == seat
            probabilities[rows] = ask(self._agents[seat], some_of(turns, rows))
        return probabilities

    def reset(self, tables: Array | None = None) -> None:
        for agent in self._agents:
            agent.reset(tables)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        for agent in self._agents:
            agent.reseed(int(self.random.integers(2**63)))
