"""Exact best responses and equilibria for a two-player start, and for agents by any name."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import MAX_SEED, one_of, positive_number, whole_number
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.agents import Agent, load_agent
from pokerzoo.training.agents.loading import spec_of
from pokerzoo.training.agents.tabular import TabularAgent, history_keys
from pokerzoo.training.ranges.boards import TUNING_SEED, Boards, as_players_know, checked_start
from pokerzoo.training.ranges.tree import Tree
from pokerzoo.training.ranges.walk import INFORMATION_SETS, check_size
from pokerzoo.training.solving import cfr
from pokerzoo.training.solving.information_sets import InformationSets, information_sets_of
from pokerzoo.training.solving.questions import Questions, one_torch_thread
from pokerzoo.training.solving.subgame import Subgame

Progress = Callable[[str, float, float], None]  # the task, the work done and the total
THREADS = 2
MOST_SETS_TO_SOLVE, MOST_SETS_TO_LIST = 12_000_000, 2_000_000
_ITERATIONS_PER_CHECK = 10


@dataclass(frozen=True, eq=False)
class _Profile:
    """A policy for each seat, with what a best response wins in each seat."""

    endgame: "Endgame" = field(repr=False)
    policies: Sequence[Array] = field(repr=False)
    by_seat: list[float]

    @property
    def exploitability(self) -> float:
        """The mean of `by_seat`, in chips or points per hand."""
        return max(sum(self.by_seat) / 2, 0.0)  # rounding can take an exact 0 below it

    @cached_property
    def agent(self) -> TabularAgent:
        """The policies as an agent, which plays either seat and can be saved."""
        return TabularAgent(self.endgame.spec, *self.endgame.table_of(self.policies))


class BestResponse(_Profile):
    """An exact best response to an agent.

    Attributes:
        by_seat: The reward per hand that the response wins in each seat.
        exploitability: The mean of `by_seat`, which is the exploitability of the agent.
        agent: The response as an agent.
        endgame: The `Endgame` that it was computed in.
        policies: The response for each seat, in sequence form.
    """


@dataclass(frozen=True, eq=False)
class Equilibrium(_Profile):
    """An approximate Nash equilibrium of an endgame.

    Attributes:
        value: Seat 0's expected reward. The game's true value is within twice `exploitability`.
        iterations: The number of iterations of CFR that were run.
        by_seat: The reward per hand that a best response wins in each seat.
        exploitability: The mean of `by_seat`.
        agent: The equilibrium as an agent.
        endgame: The `Endgame` that it was computed in.
        policies: The equilibrium's policy for each seat, in sequence form.
    """

    value: float
    iterations: int


def boards_of(game: Any, board_seed: int) -> Iterator[GameSpec]:
    """Yield the endless sequence of boards that a seed names, which is the same in every release.

    Args:
        game: A name, an environment or a `GameSpec`, with two players and a start.
        board_seed: Seed 0 is the test set, and 1 is for tuning. Train on any other.

    Returns:
        Each board as a game of its own: the start, with its face-up cards named.
    """
    spec = game_spec(game) if isinstance(game, str) else spec_of(game)
    return Boards(as_players_know(spec)).of_seed(
        whole_number("board_seed", board_seed, 0, MAX_SEED)
    )


def sets_on_a_board(spec: GameSpec) -> int:
    """Count the information sets, which every board has alike. It refuses what `Endgame` does."""
    return Tree(next(boards_of(spec, TUNING_SEED))).information_sets


def is_solvable(spec: GameSpec, most_sets: float = math.inf) -> bool:
    try:
        return sets_on_a_board(spec) <= most_sets
    except ValueError:
        return False


class Endgame:
    """The game tree of a two-player start, which is a position from which every episode begins.

    Args:
        game: An environment or a `GameSpec`, with two players and a start.
        progress: Called with the name of the present task, the work done and its total.
        ranges: An agent that is taken to have made the start's moves, in both seats. Each deal of
            the hidden cards is then as likely as those moves are with it. By default the cards
            that the start does not name are dealt uniformly, whatever moves led to it.
        num_threads: The number of threads that ask agents. It changes no result.

    Attributes:
        spec: The game and its options.
        information_sets: The number of information sets, of both seats, that offer a choice. Hole
            cards count in the order dealt.

    Raises:
        ValueError: If the game has no start or more players, or its tree is too large.
    """

    def __init__(
        self,
        game: Any,
        progress: Progress | None = None,
        *,
        ranges: Any = None,
        num_threads: int = THREADS,
    ):
        self.spec = as_players_know(spec_of(game))
        start = checked_start(self.spec)
        self._progress, self._threads = progress or (lambda *_: None), Threads(num_threads)
        self.subgame = game = Subgame(self.spec)
        self.information_sets = game.tree.information_sets * game.tree.holdings.orders
        self._questions = [Questions(game.tree, seat) for seat in game.seats]
        self._ranges_as_given, self._ranges_of, self._chance = ranges, None, 1.0
        self._arrivals = [each.even_arrival() for each in self._questions]
        if ranges is not None:
            if Boards(self.spec).count > 1:
                raise ValueError("ranges need a start that names all its face-up cards")
            self._ranges_of = agent = load_agent(ranges, self.spec)
            known = self.spec.for_agents() if start.origin else self.spec.replace(start=None)
            self._arrivals = [each.arrival_of(agent, known) for each in self._questions]
            self._chance = game.chance_of([arrival.range for arrival in self._arrivals])
            if not self._chance:
                raise ValueError(f"{agent.name} makes these moves only with cards that clash")
        self._ranges = [arrival.range for arrival in self._arrivals]

    def best_response(self, agent: Any, seed: int = 0) -> BestResponse:
        """Compute the exact best response to an agent, and with it the agent's exploitability.

        Args:
            agent: Anything that `load_agent` takes.
            seed: The seed of an agent whose policy depends on sampling, such as `search`.

        Returns:
            The response.
        """
        agent = self._loaded(agent, seed)
        return self._response_to(lambda seat: self._plan_of(agent, seat))

    def equilibrium(self, tolerance: float = 1e-3, max_iterations: int = 10_000) -> Equilibrium:
        """Approximate a Nash equilibrium by discounted CFR.

        Args:
            tolerance: Stop once the exploitability is at most this.
            max_iterations: Stop after this many iterations in any case.

        Returns:
            The average strategy, with its value and its exploitability.
        """
        tolerance = highest = positive_number("tolerance", tolerance)
        max_iterations = whole_number("max_iterations", max_iterations, 1, 10**9)
        game = self.subgame
        check_size(
            f"{INFORMATION_SETS} for an equilibrium", game.tree.information_sets, MOST_SETS_TO_SOLVE
        )
        learners = list(map(cfr.Learner, game.seats, self._ranges))
        for iterations in cfr.iterations(game, learners):
            if iterations % _ITERATIONS_PER_CHECK and iterations < max_iterations:
                continue
            plans = [learner.average_plan() for learner in learners]
            response = self._response_to(plans.__getitem__)
            if (left := response.exploitability) <= tolerance or iterations == max_iterations:
                break
            highest = max(highest, left)
            self._progress("Solving", math.log(highest / left), math.log(highest / tolerance))
        value = float((plans[0] * game.payoffs(0, against=plans[1])).sum(dtype=np.float64))
        policies = [seat.policy_of(plan) for seat, plan in zip(game.seats, plans, strict=True)]
        return Equilibrium(self, policies, response.by_seat, value / self._chance, iterations)

    def action_values(self, agent: Any, against: str = "self", seed: int = 0) -> InformationSets:
        """Compute a policy's reach and counterfactual action values at every information set.

        Args:
            agent: Anything that `load_agent` takes, but not a mixture or an agent with memory.
            against: "self", or "best_response" for the exact best response to the agent.
            seed: The seed of an agent whose policy depends on sampling, such as `search`.

        Returns:
            The information sets of both seats.
        """
        responding = one_of("against", against, ("self", "best_response")) != "self"
        agent, sets = load_agent(agent, self.spec, seed), self.subgame.tree.information_sets
        if agent.keeps_memory:
            raise ValueError(f"{agent.name} keeps memory, so its inputs do not decide its policy")
        check_size(f"{INFORMATION_SETS} to list", sets, MOST_SETS_TO_LIST)
        roots = [each.reach.sum(axis=0) / math.sqrt(self._chance) for each in self._arrivals]
        with one_torch_thread():
            return information_sets_of(
                agent, self.subgame, self._questions, roots, responding, self._threads
            )

    def table_of(self, policies: Sequence[Array]) -> tuple[Array, Array]:
        """Return the keys and the rows of a `TabularAgent` that plays a policy for each seat."""
        keys, rows = [np.zeros(0, np.uint64)], [np.zeros((0, self.spec.num_actions), np.float32)]
        for seat, questions, policy in zip(
            self.subgame.seats, self._questions, policies, strict=True
        ):
            for first, end in pairwise(seat.tasks()):
                choices, holdings = seat.information_sets(first, end)
                for part in questions.batches(len(choices), with_history=True):
                    sets = choices[part], holdings[part]
                    for order in range(self.subgame.tree.holdings.orders):
                        keys.append(history_keys(questions.histories(*sets, order)))
                        rows.append(seat.by_action(policy, *sets).astype(np.float32))
                self._progress("Listing the policy", seat.seat + end / len(seat.nodes), 2)
        return np.concatenate(keys), np.concatenate(rows)

    def _loaded(self, agent: Any, seed: int) -> Agent:
        if self._ranges_of and agent == self._ranges_as_given:
            return self._ranges_of
        return load_agent(agent, self.spec, seed)

    def _response_to(self, plan_of: Callable[[int], Array]) -> BestResponse:
        """Only one seat's plan is kept at a time, since a large one takes over 100 MB."""
        answers = [self.subgame.best_response(1 - seat, against=plan_of(seat)) for seat in range(2)]
        values, policies = zip(*reversed(answers), strict=True)
        by_seat = [
            float((own * each).sum()) for own, each in zip(self._ranges, values, strict=True)
        ]
        return BestResponse(self, policies, [each / self._chance for each in by_seat])

    def _plan_of(self, agent: Agent, seat: int) -> Array:
        questions, done = self._questions[seat], float(seat)

        def advance(share: float) -> None:
            nonlocal done
            done += share
            self._progress(f"Asking {agent.name}", done, 2)

        arrival = self._arrivals[seat]
        arrival = arrival if agent is self._ranges_of else arrival.for_another_agent()
        with one_torch_thread():
            return questions.plan_of(agent, arrival, self._threads, advance)
