"""Discounted CFR (Brown and Sandholm, 2019), with alternating updates."""

from collections.abc import Iterator, Sequence
from itertools import count

from pokerzoo.envs.arrays import Array
from pokerzoo.training.solving import passes
from pokerzoo.training.solving.strategies import Strategies
from pokerzoo.training.solving.subgame import Subgame

ALPHA, NEGATIVE_DISCOUNT, GAMMA = 1.5, 0.5, 2  # as the paper recommends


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
        seat, kept = self.seat, (t**ALPHA / (t**ALPHA + 1), NEGATIVE_DISCOUNT)
        seat.sum_up(self._policy, values)
        passes.add_regrets(seat.choices, self._policy, values, self._regrets, kept)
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
