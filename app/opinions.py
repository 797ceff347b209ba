"""Asking an agent what it makes of a position, for a person to read."""

import threading
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.drawing.view import Choice
from pokerzoo.envs.engine.position import Position
from pokerzoo.training.agents import Agent, load_agent

Move = tuple[Position, int]  # and the action taken there
RECALLED_TURNS = 500  # an agent with memory is reminded of so many at most
_ONLY_TABLE = np.zeros(1, np.int64)
_CATCHING = threading.Lock()  # the warnings module serves the whole process


class Opinion(NamedTuple):
    agent: str
    probabilities: Array  # of each action
    value: float | None  # the reward that a neural agent expects

    def odds(self, choices: list[Choice]) -> list[tuple[Choice, float]]:
        """The likeliest move first."""
        odds = [(choice, float(self.probabilities[choice.action])) for choice in choices]
        return sorted(odds, key=lambda pair: -pair[1])


def load_with_notices(name: str, spec: GameSpec, seed: int | None = 0) -> tuple[Agent, list[str]]:
    """An agent, and its warnings, such as that it was trained under other options."""
    with _CATCHING, warnings.catch_warnings(record=True) as caught:
        agent = load_agent(name, spec, seed)
    return agent, [str(warning.message) for warning in caught]


def turn_for(agent: Agent, position: Position) -> dict[str, Any]:
    seat = position.player
    history = {"history": position.history_tokens(seat)} if agent.reads_history else {}
    return {**position.observe(seat), "seat": seat, **history}


def next_opinion(agent: Agent, position: Position) -> Opinion:
    """An agent with memory takes this for its next turn, so ask it once."""
    turn = turn_for(agent, position)
    value = float(agent.value(turn)) if hasattr(agent, "value") else None
    return Opinion(agent.name, agent.action_probs(turn), value)


def opinion_after(agent: Agent, earlier: Iterable[Move], position: Position) -> Opinion:
    """Of an agent that remembers these moves of the seat, and nothing else.

    A mixture's odds are its members', each weighted by its chance of having made those moves.
    """
    forget(agent)
    recalled = earlier if agent.keeps_memory else ()
    turns = [(turn_for(agent, before), action) for before, action in recalled]
    if is_mixture(agent):
        return Opinion(agent.name, agent.average_probs(turn_for(agent, position), turns), None)
    for turn, _ in turns:
        agent.action_probs(turn)
    return next_opinion(agent, position)


def recall_notice(name: str) -> str:
    return f"{name} is reminded only of the seat's last {RECALLED_TURNS} turns here"


def is_mixture(agent: Agent) -> bool:
    return len(agent.components()) > 1


def forget(agent: Agent) -> None:
    agent.reset(_ONLY_TABLE)
