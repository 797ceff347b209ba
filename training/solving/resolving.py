"""Re-solving a subgame for one seat, from the ranges with which a blueprint reaches it."""

from collections.abc import Sequence

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.training.solving import cfr
from pokerzoo.training.solving.strategies import Strategies
from pokerzoo.training.solving.subgame import Subgame

_FEWEST_ITERATIONS, _MOST_ITERATIONS = 60, 150
_USUAL_WORK = 8_000_000  # iterations × the length of a plan: about a tenth of a second
TOLERANCE = 1e-3  # the most that safe re-solving may give away, in chips for each time that it acts
_BELIEF = 0.03  # the weight of the rival's range under the blueprint, beside that of the gadget


def unsafe_plan(game: Subgame, seat: int, ranges: Sequence[Array]) -> Array:
    """Return the seat's half of an equilibrium, which trusts the rival to keep to its range."""
    return _solved(game, list(map(cfr.Learner, game.seats, ranges)))[seat]


def safe_plan(game: Subgame, seat: int, ranges: Sequence[Array], blueprint: Array) -> Array:
    """Return a plan against which no holding of the rival's wins more than from the blueprint's.

    So whatever range the rival brings, a best response gains at most `TOLERANCE` by the change.
    """
    rival = 1 - seat
    before, _ = game.best_response(rival, against=blueprint)
    learners = {
        seat: cfr.Learner(game.seats[seat], ranges[seat]),
        rival: _Gadget(game.seats[rival], _BELIEF * ranges[rival] / ranges[rival].mean(), before),
    }
    plan = _solved(game, [learners[0], learners[1]])[seat]

    # What CFR has left is convex in the plan, so mixing in the blueprint shrinks it in proportion.
    after, _ = game.best_response(rival, against=plan)
    given_away = np.maximum(after - before, 0).sum() / ranges[seat].mean()
    share = min(TOLERANCE / given_away, 1) if given_away else 1
    return np.asarray(share * plan + (1 - share) * blueprint)


class _Gadget(cfr.Learner):
    """The rival of Burch, Johanson and Bowling (2014), who may leave with a holding's old value.

    It always enters with the range `believed` as well, so that of the many safe plans, CFR finds
    one that does well against the range that is likeliest.
    """

    def __init__(self, seat: Strategies, believed: Array, on_leaving: Array):
        super().__init__(seat, believed + 0.5)
        self._believed, self._on_leaving = believed, on_leaving
        self._entering = np.full(len(believed), 0.5)
        self._door_regrets = np.zeros((2, len(believed)))  # of entering, and of leaving

    def learn(self, values: Array, t: int) -> None:
        self.seat.sum_up(self._policy, values)
        gain = values[self.seat.root] - self._on_leaving
        regrets = self._door_regrets + gain * np.array([1 - self._entering, -self._entering])
        self._door_regrets = regrets = regrets.clip(min=0) * cfr.discount(t)
        total = regrets.sum(axis=0)
        self._entering = np.divide(regrets[0], total, out=np.full(len(total), 0.5), where=total > 0)
        self.plan[self.seat.root] = self._believed + self._entering
        self._update(values, t)


def _solved(game: Subgame, learners: Sequence[cfr.Learner]) -> list[Array]:
    affordable = _USUAL_WORK // max(seat.size for seat in game.seats)
    count = min(max(affordable, _FEWEST_ITERATIONS), _MOST_ITERATIONS)
    for t in cfr.iterations(game, learners):
        if t == count:
            break
    return [learner.average_plan() for learner in learners]
