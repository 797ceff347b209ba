"""What a planner expects of each move of a finished hand, and the few moves that were mistakes."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import places_seen
from pokerzoo.opinions import turn_for
from pokerzoo.training.agents import Agent

MAX_MISTAKES = 5
_NOISE = 3  # standard errors: the best of many moves is partly the luckiest
_LEAST_SHARE = 0.2  # of the hand's worst mistake, that another must cost to be listed
_MAX_DECIMALS = 3


class MoveValue(NamedTuple):
    reward: float  # expected
    error: float  # the standard error of that; 0 if the move settles the reward
    loss: float  # against the best move
    noise: float  # the largest loss that sampling may explain

    @property
    def is_worse(self) -> bool:
        return self.loss > self.noise


class Decision(NamedTuple):
    """A turn with a choice."""

    seat: int
    seen: int  # a bit for each card that the seat knew
    played: int
    values: dict[int, MoveValue]  # by action

    @classmethod
    def of(cls, planner: Agent, position: Position, played: int) -> "Decision":
        if not hasattr(planner, "action_values"):
            raise ValueError(f"{planner.name} cannot value moves: --planner needs a plan agent")
        means, errors, loss_errors = planner.action_values(turn_for(planner, position))
        rows = np.column_stack([means, errors, np.nanmax(means) - means, _NOISE * loss_errors])
        values = {action: MoveValue(*rows[action].tolist()) for action in position.legal_actions()}
        return cls(position.player, places_seen(position.table, position.player), played, values)

    @property
    def best(self) -> int:
        """The move played, if none is expected to bring more."""
        return min(self.values, key=lambda move: (self.values[move].loss, move != self.played))

    @property
    def gap(self) -> float:
        """By how much the move played trails the best."""
        return self.values[self.played].loss

    @property
    def decimals(self) -> int:
        """Enough for small rewards, and for no error to read as zero."""
        values = self.values.values()
        least = 1 if max(abs(value.reward) for value in values) >= 10 else 2
        needed = [math.ceil(-math.log10(value.error)) for value in values if value.error]
        return min(max([least, *needed]), _MAX_DECIMALS)

    def shown(self, loss: float) -> float:
        """Rounded so that the whole gap is the difference of the two rewards as they are shown."""
        best = self.values[self.best].reward
        left = self.values[self.played].reward + (self.gap - loss)
        return round(round(best, self.decimals) - round(left, self.decimals), self.decimals)


def mistakes(decisions: Mapping[int, Decision]) -> list[tuple[int, float]]:
    """The steps of the moves that lost most, worst first, each with its loss."""
    losses, following = {}, dict[int, int]()
    for step in sorted(decisions, reverse=True):
        now, later = decisions[step], following.get(decisions[step].seat)
        following[now.seat] = step
        loss = now.gap
        if later is not None and _chance_remains(now, decisions[later], later == step + 1):
            then = decisions[later]
            loss = min(loss, now.values[now.best].reward - then.values[then.best].reward)
        if loss > now.values[now.played].noise:
            losses[step] = loss
    least = _LEAST_SHARE * max(losses.values(), default=0)
    worst_first = sorted(losses.items(), key=lambda pair: -pair[1])
    return [(step, loss) for step, loss in worst_first if loss >= least][:MAX_MISTAKES]


def _chance_remains(now: Decision, later: Decision, is_next_move: bool) -> bool:
    """Then a move costs only what the seat's next decision can no longer reach.

    It does if no card was shown in between, and either nobody else moved or the same best move
    was passed over again. So a chance that is missed turn after turn is charged once.
    """
    missed_again = later.values[later.played].is_worse and later.best == now.best
    return now.seen == later.seen and (is_next_move or missed_again)
