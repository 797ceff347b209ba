"""Discounted CFR (Brown and Sandholm, 2019), with alternating updates.

As in CFR+, negative regrets are forgotten, which is the paper's β = −∞.
"""

from collections.abc import Iterator, Sequence
from itertools import count

from pokerzoo.envs.arrays import Array
from pokerzoo.training.solving import passes
from pokerzoo.training.solving.strategies import Strategies
from pokerzoo.training.solving.subgame import Subgame

ALPHA, GAMMA = 1.5, 4


def discount(t: int) -> float:
    """Return the share of its regrets that a seat keeps after iteration `t`."""
    return float(t**ALPHA / (t**ALPHA + 1))


class Learner:
    """One seat's regrets, its present plan, and the weighted sum of its plans."""

    def __init__(self, seat: Strategies, root: Array):
        self.seat, self.plan = seat, seat.zeros()
        self._regrets, self._sum, self._weight = seat.zeros(), seat.zeros(), 0.0
        self._policy = seat.policy_of(self._regrets)
        self.plan[seat.root] = root
        seat.follow(self._policy, self.plan)

    def learn(self, values: Array, t: int) -> None:
        """Update the plan from its payoffs in iteration `t`, which become counterfactual values."""
        self.seat.sum_up(self._policy, values)
        self._update(values, t)

    def _update(self, values: Array, t: int) -> None:
        seat = self.seat
        passes.add_regrets(seat.choices, self._policy, values, self._regrets, discount(t))
        passes.normalise(seat.choices, self._regrets, self._policy)
        seat.follow(self._policy, self.plan)
        self._sum += float(t**GAMMA) * self.plan
        self._weight += t**GAMMA

    def average_plan(self) -> Array:
        """Return the plan that converges to an equilibrium."""
        return self._sum / self._weight


def iterations(game: Subgame, learners: Sequence[Learner]) -> Iterator[int]:
    """Let each seat learn in turn, without end. Yields the number of iterations so far."""
    for t in count(1):
        for seat, learner in enumerate(learners):
            learner.learn(game.payoffs(seat, against=learners[1 - seat].plan), t)
        yield t
