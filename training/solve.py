"""Solve a start, and measure agents exactly in it: what `pokerzoo solve` runs."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import MAX_SEED, positive_number, whole_number
from pokerzoo.envs.engine.resources import MAX_THREADS
from pokerzoo.training.agents import Agent, load_agent
from pokerzoo.training.arena.entrants import groups_of
from pokerzoo.training.arena.evaluation import provenance, table_for
from pokerzoo.training.arena.statistics import half_width, over_seeds
from pokerzoo.training.over_boards import (
    MAX_BOARDS,
    BoardSet,
    Equilibria,
    Interval,
    OverBoards,
    margin,
)
from pokerzoo.training.ranges.boards import TEST_SEED, Boards, as_players_know
from pokerzoo.training.solving import BestResponse, Endgame, Equilibrium
from pokerzoo.training.solving.endgame import MOST_SETS_TO_SOLVE, THREADS, Progress


class Group(NamedTuple):
    """The exact exploitability of a group of runs.

    Attributes:
        name: The group.
        runs: The names of its runs.
        mean: Their mean exploitability.
        ci95: Its 95% interval, which covers the spread between the runs and any luck of the boards.
            It is None if there is only one run.
    """

    name: str
    runs: list[str]
    mean: float
    ci95: Interval


class Difference(NamedTuple):
    """How much more exploitable an agent or a group is than the first, on the same boards.

    Attributes:
        name: The agent or the group.
        against: The first agent or group.
        mean: The difference of their mean exploitabilities.
        ci95: Its 95% interval, paired by board. For a group it also covers the spread of its runs.
    """

    name: str
    against: str
    mean: float
    ci95: Interval


@dataclass(frozen=True)
class Solution:
    """The result of `solve`. On boards, its figures are `OverBoards` and `Equilibria`.

    Attributes:
        spec: The game.
        seed: The seed that the agents were given.
        information_sets: The number of information sets, of both seats, that offer a choice. On
            boards it is the number on each, with a pair of hole cards counted once.
        equilibrium: The equilibrium, or None if none was asked for or the game is too large.
        responses: Each agent, and the best response to it. A group's runs are listed one by one.
        groups: The summary of each group of runs.
        ranges: The agent whose ranges the hidden cards were dealt from, or None for an even deal.
        boards: Each board, as a start's `deck`. It is empty if the start names its face-up cards.
        board_seed: The seed of those boards, or None if they are all that there are.
        differences: On boards, each later agent or group against the first.
    """

    spec: GameSpec
    seed: int
    information_sets: int
    equilibrium: Equilibrium | Equilibria | None
    responses: list[tuple[Agent, BestResponse | OverBoards]]
    groups: list[Group]
    ranges: Agent | None = None
    boards: list[str] = field(default_factory=list)
    board_seed: int | None = None
    differences: list[Difference] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Summarise the solution for JSON.

        Returns:
            The settings, "information_sets", the equilibrium's "value", "exploitability" and
            "iterations", "groups", and "results" with each agent's "exploitability" and "by_seat".
            On boards it also has "differences" and "boards", as `deck` texts, and each result has
            "ci95" and "by_board".
        """
        solved, measured = ["value", "exploitability", "iterations"], ["exploitability", "by_seat"]
        on_boards = {}
        if self.boards:
            solved, measured = [*solved, "value_ci95", "values"], [*measured, "ci95", "by_board"]
            on_boards = {
                "differences": [each._asdict() for each in self.differences],
                "board_seed": self.board_seed,
                "boards": self.boards,
            }
        return {
            **provenance(self.spec, self.seed),
            "ranges": self.ranges and self.ranges.id,
            "information_sets": self.information_sets,
            **{name: getattr(self.equilibrium, name, None) for name in solved},
            "results": [
                {
                    "agent": agent.name,
                    "id": agent.id,
                    **{name: getattr(found, name) for name in measured},
                    "table_differences": agent.table_differences(self.spec),
                }
                for agent, found in self.responses
            ],
            "groups": [group._asdict() for group in self.groups],
            **on_boards,
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped `solve` after it had finished some of its work.

    Attributes:
        solution: The figures of the boards, or the agents, that were finished.
    """

    def __init__(self, solution: Solution):
        super().__init__()
        self.solution = solution


def solve(
    game: Any,
    agents: Sequence[Any] = (),
    *,
    options: Mapping[str, Any] | None = None,
    tolerance: float | None = 1e-3,
    boards: int | None = None,
    board_seed: int = TEST_SEED,
    ranges: Any = None,
    seed: int = 0,
    num_threads: int = THREADS,
    progress: Progress | None = None,
) -> Solution:
    """Compute the exact exploitability of agents in a two-player start, and its equilibrium.

    If some of the start's face-up cards are `?`, it is solved on one *board* (a deal of those
    cards) at a time, and the figures are means over the boards.

    Args:
        game: A name, an environment or a `GameSpec`. It must have two players and a start (a
            position from which every episode begins), as `cow_poke_late` has.
        agents: The agents to measure, as anything that `load_agent` takes. A folder of runs stands
            for each of its runs, and for their mean.
        options: Changes to the game's options.
        tolerance: The exploitability at which CFR stops, or None to compute no equilibrium.
        boards: The number of boards. The default depends on their size, from 2 to 256, or is all of
            them if there are few. With 0, the start is solved as one `Endgame`.
        board_seed: Names the sequence of boards. Seed 0 is the test set, so tune with seed 1.
        ranges: As for `Endgame`. For a position that was saved from a hand, the default is the
            first agent.
        seed: The seed of agents whose policy depends on sampling, such as `search`.
        num_threads: The number of cores to use. It changes no result.
        progress: Called with the name of the present task, the work done and its total.

    Returns:
        The equilibrium, and the best response to each agent.

    Raises:
        ValueError: If the game cannot be solved.
        Interrupted: On Ctrl-C, if there are figures so far.
    """
    spec = as_players_know(table_for(game, [None, None], options))
    tolerance = None if tolerance is None else positive_number("tolerance", tolerance)
    boards = None if boards is None else whole_number("boards", boards, 0, MAX_BOARDS)
    board_seed = whole_number("board_seed", board_seed, 0, MAX_SEED)
    threads = whole_number("num_threads", num_threads, 1, MAX_THREADS)
    if isinstance(agents, str | os.PathLike):
        raise ValueError("give a list of agents")
    has_boards = Boards(spec).count > 1
    if boards and not has_boards:
        raise ValueError("this start names all its face-up cards, so it has no boards to count")
    entrants = [each for agent in agents for each in _entered(agent, spec, seed)]
    players = [player for entrant in entrants for player in entrant.players]
    if ranges is None and players and spec.start and spec.start.origin:
        ranges = players[0]
    if ranges is not None:
        same_name = (player for player in players if player.name == ranges)
        ranges = next(same_name, None) or load_agent(ranges, spec, seed)

    job = _Job(Solution(spec, seed, 0, None, [], [], ranges), entrants, tolerance, threads)
    try:
        if has_boards and boards != 0:
            job.on_boards(boards, board_seed, progress or (lambda *_: None))
        else:
            job.at_once(progress)
    except KeyboardInterrupt:
        if job.solution.responses or job.solution.equilibrium:
            raise Interrupted(job.solution) from None
        raise
    if (found := job.solution.equilibrium) and tolerance and found.exploitability > tolerance:
        warnings.warn(f"{found.iterations:,} iterations did not reach {tolerance:g}", stacklevel=2)
    return job.solution


class _Entrant(NamedTuple):
    name: str
    players: list[Agent]
    is_group: bool


def _entered(agent: Any, spec: GameSpec, seed: int) -> list[_Entrant]:
    if groups := groups_of(agent, spec):
        return [
            _Entrant(name, [load_agent(run, spec, seed) for run in runs], True)
            for name, runs in groups.items()
        ]
    player = load_agent(agent, spec, seed)
    return [_Entrant(player.name, [player], False)]


@dataclass
class _Job:
    """Keeps `solution` as complete as it can be, even if it is interrupted."""

    solution: Solution
    entrants: list[_Entrant]
    tolerance: float | None
    threads: int

    def at_once(self, progress: Progress | None) -> None:
        spec, ranges = self.solution.spec, self.solution.ranges
        endgame = Endgame(spec, progress, ranges=ranges, num_threads=self.threads)
        self._update(information_sets=endgame.information_sets)
        for entrant in self.entrants:
            self._add(entrant, [endgame.best_response(player) for player in entrant.players])
        if self.tolerance and self._wants_equilibrium(endgame.subgame.tree.information_sets):
            self._update(equilibrium=endgame.equilibrium(self.tolerance))

    def on_boards(self, count: int | None, seed: int, progress: Progress) -> None:
        boards = BoardSet(self.solution.spec, seed, count, ranges=self.solution.ranges)
        decks = [board.start.deck for board in boards.boards if board.start]
        self._update(information_sets=boards.information_sets)
        self._update(board_seed=None if boards.is_complete else seed)
        players = [player for entrant in self.entrants for player in entrant.players]
        measured: list[list[list[float]]] = []
        solved: list[tuple[list[float], float, int]] = []
        try:
            if players:
                measured.extend(boards.responses(players, self.threads, progress))
            if self.tolerance and self._wants_equilibrium(boards.information_sets):
                solved.extend(boards.equilibria(self.tolerance, self.threads, progress))
        finally:  # `extend` keeps what came before an interruption
            self._update(boards=decks[: len(measured) or len(solved)])
            if solved:
                responses, values, iterations = map(list, zip(*solved, strict=True))
                every = boards.is_complete and len(solved) == len(decks)
                self._update(equilibrium=Equilibria(responses, every, values, iterations))
            if measured:
                self._add_all(measured, boards.is_complete and len(measured) == len(decks))

    def _add_all(self, measured: list[list[list[float]]], every: bool) -> None:
        results = (OverBoards(list(each), every) for each in zip(*measured, strict=True))
        figures = []  # of each entrant, as [runs, boards]
        for entrant in self.entrants:
            own = [next(results) for _ in entrant.players]
            figures.append(np.array([each.by_board for each in own]))
            self._add(entrant, own, margin(figures[-1].mean(axis=0), every) or 0.0)
        for entrant, own_figures in zip(self.entrants[1:], figures[1:], strict=True):
            gap = _gap(own_figures, figures[0], every)
            self.solution.differences.append(Difference(entrant.name, self.entrants[0].name, *gap))

    def _add(self, entrant: _Entrant, results: Sequence[Any], of_boards: float = 0.0) -> None:
        self.solution.responses.extend(zip(entrant.players, results, strict=True))
        if entrant.is_group:
            figures = [each.exploitability for each in results]
            summary = over_seeds(figures, of_boards if len(figures) > 1 else 0.0, floor=0)
            runs = [player.name for player in entrant.players]
            self.solution.groups.append(Group(entrant.name, runs, *summary))

    def _wants_equilibrium(self, information_sets: int) -> bool:
        """Agents are measured even where it is too large. With no agent, that is an error."""
        return information_sets <= MOST_SETS_TO_SOLVE or not self.entrants

    def _update(self, **fields: Any) -> None:
        self.solution = replace(self.solution, **fields)


def _gap(figures: Any, others: Any, every: bool) -> tuple[float, Interval]:
    """Return the difference between two entrants, from their figures as [runs, boards]."""
    by_board = figures.mean(axis=0) - others.mean(axis=0)
    mean, of_boards = float(by_board.mean()), margin(by_board, every)
    if of_boards is None:
        return mean, None
    of_runs = (half_width(each.mean(axis=1)) for each in (figures, others) if len(each) > 1)
    half = math.hypot(of_boards, *of_runs)
    return mean, (mean - half, mean + half)
