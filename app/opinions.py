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


class Worth(NamedTuple):
    reward: float  # that a planner expects of a move
    error: float  # the standard error of that
    cost: float  # what it gives up against the best move, or 0 if that is within the noise


def load_with_notices(name: str, spec: GameSpec, seed: int | None = 0) -> tuple[Agent, list[str]]:
    """An agent, and its warnings, such as that it was trained under other options."""
    with _CATCHING, warnings.catch_warnings(record=True) as caught:
        agent = load_agent(name, spec, seed)
    return agent, [str(warning.message) for warning in caught]


def turn_for(agent: Agent, position: Position) -> dict[str, Any]:
    seat = position.player
    history = {"history": position.history_tokens(seat)} if agent.reads_history else {}
    return {**position.observe(seat), "seat": seat, **history}


def opinion_of(agent: Agent, position: Position) -> Opinion:
    """An agent with memory takes this for its next turn, so ask it once."""
    turn = turn_for(agent, position)
    value = float(agent.value(turn)) if hasattr(agent, "value") else None
    return Opinion(agent.name, agent.action_probs(turn), value)


def worth_of_moves(planner: Agent, position: Position) -> dict[int, Worth]:
    if not hasattr(planner, "action_values"):
        raise ValueError(f"{planner.name} cannot weigh moves: --planner needs a plan agent")
    means, errors, loss_errors = planner.action_values(turn_for(planner, position))
    losses = np.nanmax(means) - means
    worths = np.column_stack([means, errors, np.where(losses > 2 * loss_errors, losses, 0)])
    return {move: Worth(*worths[move].tolist()) for move in position.legal_actions()}


def remind(agent: Agent, earlier_turns: Iterable[Position] = ()) -> None:
    """Leave an agent remembering these turns of one seat, and nothing else."""
    agent.reset(_ONLY_TABLE)
    for position in earlier_turns if agent.keeps_memory else ():
        agent.action_probs(turn_for(agent, position))
