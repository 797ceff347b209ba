"""The rest of a hand from a range for each seat: the core of the solver. It knows no agents."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.training.ranges.showdowns import Showdowns
from pokerzoo.training.ranges.tree import Tree
from pokerzoo.training.ranges.walk import LIMITS
from pokerzoo.training.solving.strategies import Strategies


class Subgame:
    """A two-player start in sequence form.

    A deal's probability is in proportion to the product of the two ranges at the root. Values are
    counterfactual: they are weighted by chance and by the other seat's plan.
    """

    def __init__(self, spec: GameSpec, limits: Mapping[str, int] = LIMITS):
        self.tree = Tree(spec, limits)
        self.seats = [Strategies(self.tree, seat) for seat in range(2)]

    @cached_property
    def _showdowns(self) -> Showdowns:
        return Showdowns(self.tree, [seat.slots for seat in self.seats])

    def payoffs(self, seat: int, against: Array, counting: bool = False) -> Array:
        """Return what each of the seat's moves wins at the ends before its next choice.

        When `counting`, it is the chance of those ends instead.
        """
        payoffs = self.seats[seat].zeros()
        self._showdowns.add_payoffs(seat, against, payoffs, counting)
        return payoffs

    def best_response(self, seat: int, against: Array) -> tuple[Array, Array]:
        """Return the value of each holding at the root under a best response, and its policy."""
        values = self.payoffs(seat, against)
        del against  # which may be over 100 MB
        policy = self.seats[seat].maximise_up(values)
        return values[self.seats[seat].root].astype(np.float64), policy

    def plan(self, seat: int, policy: Array, root: Array) -> Array:
        """Return the plan of a policy, from the range `root`."""
        strategies = self.seats[seat]
        plan = strategies.zeros()
        plan[strategies.root] = root
        strategies.follow(policy, plan)
        return plan

    def chance_of(self, ranges: Sequence[Array]) -> float:
        """Return the chance of reaching the root, given each seat's own chance by its holding."""
        first, second = self.tree.holdings.deals(self.tree.seen[self.tree.nodes["seen"][0]])
        return float(np.mean(ranges[0][first] * ranges[1][second]))
