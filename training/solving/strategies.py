"""One seat's strategies in sequence form, as one flat vector.

The vector begins with the seat's range at the root. Each of the seat's *choices* (a node at which
it has several moves) then has a row of holdings for each move. A *policy* gives each move its
probability. A (realization) *plan* gives it the product of the range and of those probabilities
along the way, so each row of a plan is a range. Payoffs are linear in each seat's plan.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from pokerzoo.envs.arrays import Array, record_dtype
from pokerzoo.envs.compile.bits import has_bit
from pokerzoo.envs.compile.jit import entry
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.ranges.showdowns import SLOT
from pokerzoo.training.ranges.tree import Tree
from pokerzoo.training.ranges.walk import NONE, has_choice
from pokerzoo.training.solving import passes

# From information sets, as numbers of choices and of holdings, to probabilities [sets, actions].
Policy = Callable[[Array, Array], Array]
CHOICE = record_dtype(
    [
        ("first", np.int64),  # where its rows begin
        ("holdings", np.int64),
        ("moves", np.int64),
        ("legal", np.int64),
        ("above", np.int64),  # where the row of the seat's move before it begins
        ("spread", np.int64),  # the holdings here for each holding there
    ]
)
_SETS_PER_TASK = 7_500
_MOST_IN_FLOAT64 = 10**7  # beyond this length, memory matters more than the seventh digit


class Strategies:
    """The layout of one seat's vectors, and what can be computed from them.

    Attributes:
        nodes: The node of each choice. Those that follow fewer of the seat's choices come first.
        choices: A record of `CHOICE` for each.
        earlier: For each, the seat's choice before it, or NONE.
        root: The part of a vector that is the range at the root.
        slots: For each end of the tree, where the seat's range there is.
    """

    def __init__(self, tree: Tree, seat: int):
        self.seat, self._actions = seat, tree.spec.num_actions
        everywhere = tree.nodes
        nodes = np.flatnonzero(has_choice(everywhere) & (everywhere["player"] == seat))
        # Bets are asked apart from sowings, since a network answers such a batch sooner.
        is_bet = everywhere["legal"][nodes] >> tree.spec.layout.num_slots != 0
        stages = 2 * everywhere["choices_made"][nodes, seat] + is_bet
        self.nodes = nodes = nodes[stages.argsort(kind="stable")]
        self._stages = np.append(0, np.unique(stages, return_counts=True)[1].cumsum())
        holdings = np.array([tree.holdings.count(seen[seat]) for seen in tree.seen])
        holdings = holdings[everywhere["seen"]]
        self.root = slice(0, int(holdings[0]))

        choices = self.choices = np.zeros(len(nodes), CHOICE)
        choices["holdings"], choices["legal"] = holdings[nodes], everywhere["legal"][nodes]
        choices["moves"] = np.bitwise_count(choices["legal"])
        bounds = np.append(self.root.stop, choices["holdings"] * choices["moves"]).cumsum()
        choices["first"], self.size = bounds[:-1], int(bounds[-1])
        self.dtype = np.dtype(np.float64 if self.size <= _MOST_IN_FLOAT64 else np.float32)

        numbers = np.full(len(everywhere), NONE)
        numbers[nodes] = np.arange(len(nodes))
        last = everywhere["last_choice"][:, seat]
        earlier = np.where(last == NONE, NONE, numbers[everywhere["parent"][last]])
        slots, follows = np.zeros(len(everywhere), SLOT), np.flatnonzero(last != NONE)
        slots["spread"] = holdings // self.root.stop
        above, actions = choices[earlier[follows]], everywhere["action"][last[follows]]
        moves = np.bitwise_count(above["legal"] & (1 << actions.astype(np.int64)) - 1)
        slots["first"][follows] = above["first"] + moves * above["holdings"]
        slots["spread"][follows] = holdings[follows] // above["holdings"]
        choices["above"], choices["spread"] = slots["first"][nodes], slots["spread"][nodes]
        self.earlier, self.slots = earlier[nodes], slots[tree.ends]

    def zeros(self) -> Array:
        return np.zeros(self.size, self.dtype)

    def plan_of(
        self, policy: Policy, root: Array, threads: Threads, advance: Callable[[float], None]
    ) -> Array:
        """Return a policy's plan from the range `root`. It is asked only where it can arrive.

        `advance` is told each share of the work as it is done.
        """
        plan = self.zeros()
        plan[self.root] = root

        def fill(first: int, end: int) -> float:
            choices, holdings = self._reached(plan, first, end)
            if len(choices):
                _extend(self.choices, choices, holdings, policy(choices, holdings), plan, plan)
            return (end - first) / len(self.choices)

        for first, end in pairwise(self._stages.tolist()):
            counts = np.empty(end - first, np.int64)
            _count_reached(self.choices[first:end], plan, counts)
            cuts = [first + cut for cut in _cuts(counts)]
            for share in threads.map(fill, cuts[:-1], cuts[1:]):
                advance(share)
        return plan

    def tabulated(self, policy: Policy, threads: Threads) -> Array:
        """Return a policy as a vector. It is asked at every information set."""
        vector, everywhere = self.zeros(), np.ones(self.size, self.dtype)

        def fill(first: int, end: int) -> None:
            sets = self.information_sets(first, end)
            _extend(self.choices, *sets, policy(*sets), everywhere, vector)

        cuts = self.tasks()
        list(threads.map(fill, cuts[:-1], cuts[1:]))
        return vector

    def tasks(self) -> list[int]:
        """Return the bounds of runs of choices that each have a few thousand information sets."""
        return _cuts(self.choices["holdings"])

    def information_sets(self, first: int, end: int) -> tuple[Array, Array]:
        """List those of a run of choices, as numbers of choices and of holdings."""
        counts = self.choices["holdings"][first:end]
        holdings = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        return np.repeat(np.arange(first, end), counts), holdings

    def by_action(self, vector: Array, choices: Array, holdings: Array) -> Array:
        """Read a vector at these information sets, as [sets, actions]. Illegal moves get 0."""
        table = np.zeros((len(choices), self._actions))
        _read(self.choices, choices, holdings, vector, table)
        return table

    def policy_of(self, weights: Array) -> Array:
        """Return the policy in proportion to a plan, and uniform where that never arrives."""
        policy = np.ones_like(weights)
        passes.normalise(self.choices, weights, policy)
        return policy

    def follow(self, policy: Array, plan: Array) -> None:
        """Fill in the plan of a policy, given its range at the root."""
        passes.multiply_down(self.choices, policy, plan)

    def sum_up(self, policy: Array, payoffs: Array) -> None:
        """Turn payoffs at the ends into each move's counterfactual value under a policy."""
        passes.sum_up(self.choices, policy, payoffs, False)

    def maximise_up(self, payoffs: Array) -> Array:
        """Do as `sum_up` under a best response, and return that response."""
        response = np.zeros(self.size, np.bool_)
        passes.sum_up(self.choices, response, payoffs, True)
        return response

    def _reached(self, plan: Array, first: int, end: int) -> tuple[Array, Array]:
        sets = np.empty((2, self.choices["holdings"][first:end].sum()), np.int64)
        count = _list_reached(self.choices, first, end, plan, sets)
        return sets[0, :count], sets[1, :count]


def _cuts(counts: Array) -> list[int]:
    """Return the bounds of runs of `counts` that each add up to about one task."""
    tasks = (counts.cumsum() - counts) // _SETS_PER_TASK
    return [*np.flatnonzero(np.diff(tasks, prepend=-1)).tolist(), len(counts)]


@entry
def _count_reached(choices: Array, plan: Array, counts: Array) -> None:
    for number in range(len(choices)):
        choice, count = choices[number], 0
        for earlier in range(choice.holdings // choice.spread):
            count += int(plan[choice.above + earlier] > 0)
        counts[number] = count * choice.spread


@entry
def _list_reached(choices: Array, first: int, end: int, plan: Array, sets: Array) -> int:
    count = 0
    for number in range(first, end):
        choice = choices[number]
        for earlier in range(choice.holdings // choice.spread):
            if plan[choice.above + earlier] > 0:
                for holding in range(earlier * choice.spread, (earlier + 1) * choice.spread):
                    sets[0, count], sets[1, count] = number, holding
                    count += 1
    return count


@entry
def _extend(
    choices: Array, numbers: Array, holdings: Array, probabilities: Array, above: Array, plan: Array
) -> None:
    """Write each move's probability into `plan`, times that of the move before it in `above`."""
    for row in range(len(numbers)):
        choice, holding, total = choices[numbers[row]], holdings[row], 0.0
        for action in range(probabilities.shape[1]):
            total += probabilities[row, action] * has_bit(choice.legal, action)
        reach, place = (
            above[choice.above + holding // choice.spread] / total,
            choice.first + holding,
        )
        for action in range(probabilities.shape[1]):
            if has_bit(choice.legal, action):
                plan[place] = reach * probabilities[row, action]
                place += choice.holdings


@entry
def _read(choices: Array, numbers: Array, holdings: Array, vector: Array, table: Array) -> None:
    for row in range(len(numbers)):
        choice = choices[numbers[row]]
        place = choice.first + holdings[row]
        for action in range(table.shape[1]):
            if has_bit(choice.legal, action):
                table[row, action] = vector[place]
                place += choice.holdings
