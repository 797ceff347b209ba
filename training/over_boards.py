"""Exact figures on each of a start's boards, and their means."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.agents import Agent
from pokerzoo.training.arena.statistics import half_width
from pokerzoo.training.ranges.boards import Boards
from pokerzoo.training.solving import Endgame
from pokerzoo.training.solving.endgame import Progress, sets_on_a_board
from pokerzoo.training.solving.questions import one_torch_thread

MAX_BOARDS = 10_000
_USUAL_SETS = 13_000_000  # a small network answers that many in a few seconds
_FEWEST_BOARDS, _USUAL_BOARDS, _MOST_TO_EXHAUST = 2, 256, 1_024
_MOST_SETS_SIDE_BY_SIDE = 2_000_000  # larger boards take turns, to save memory
Interval = tuple[float, float] | None


@dataclass(frozen=True)
class OverBoards:
    """The exact exploitability of one policy on each board.

    Attributes:
        responses: For each board, the reward per hand that a best response wins in each seat.
        every_board: Whether these are all the boards that there are, so that the mean is exact.
    """

    responses: list[list[float]] = field(default_factory=list)
    every_board: bool = False

    @property
    def by_board(self) -> list[float]:
        """The exploitability on each board."""
        return [max(sum(each) / 2, 0.0) for each in self.responses]

    @property
    def exploitability(self) -> float:
        """The mean of `by_board`, in chips or points per hand."""
        return float(np.mean(self.by_board))

    @property
    def ci95(self) -> Interval:
        """Student's 95% interval of that mean over the boards, or None for a single board."""
        return interval(self.by_board, self.every_board, floor=0)

    @property
    def by_seat(self) -> list[float]:
        """The mean reward per hand that a best response wins in each seat."""
        return [float(each) for each in np.mean(self.responses, axis=0)]


@dataclass(frozen=True)
class Equilibria(OverBoards):
    """An approximate Nash equilibrium on each board. It has the figures of `OverBoards` too.

    Attributes:
        responses: For each board, the reward per hand that a best response wins in each seat.
        every_board: Whether these are all the boards that there are, so that the mean is exact.
        values: Seat 0's expected reward on each board.
        iterations_by_board: The number of iterations of CFR that each took.
    """

    values: list[float] = field(default_factory=list)
    iterations_by_board: list[int] = field(default_factory=list)

    @property
    def value(self) -> float:
        """The mean of `values`."""
        return float(np.mean(self.values))

    @property
    def value_ci95(self) -> Interval:
        """Student's 95% interval of that mean, or None for a single board."""
        return interval(self.values, self.every_board)

    @property
    def iterations(self) -> int:
        """The most iterations that any board took."""
        return max(self.iterations_by_board)


def margin(by_board: Any, every_board: bool) -> float | None:
    """Return half the width of the 95% interval of a mean over boards."""
    if every_board:
        return 0.0
    return float(half_width(np.array(by_board))) if len(by_board) > 1 else None


def interval(by_board: list[float], every_board: bool, floor: float = -math.inf) -> Interval:
    mean, half = float(np.mean(by_board)), margin(by_board, every_board)
    return None if half is None else (max(mean - half, floor), mean + half)


class BoardSet:
    """Some boards of a start, on which any number of agents are measured alike.

    Without a `count`, they have about `budget` information sets in all. If that covers every board
    of the start, each is taken once.
    """

    def __init__(
        self,
        spec: GameSpec,
        seed: int,
        count: int | None = None,
        budget: int = _USUAL_SETS,
        ranges: Any = None,
    ):
        self.spec, self._ranges, boards = spec, ranges, Boards(spec)
        self.information_sets = sets_on_a_board(spec)
        affordable = budget / max(self.information_sets, 1)
        self.is_complete = count is None and boards.count <= np.clip(
            affordable, 1, _MOST_TO_EXHAUST
        )
        usual = int(np.clip(2 ** round(math.log2(affordable)), _FEWEST_BOARDS, _USUAL_BOARDS))
        chosen = (
            boards.every() if self.is_complete else islice(boards.of_seed(seed), count or usual)
        )
        self.boards = list(chosen)

    def measure(self, agent: Agent, threads: int) -> OverBoards:
        return OverBoards([by_seat for [by_seat] in self.responses([agent], threads)])

    def responses(
        self, agents: Sequence[Agent], threads: int, progress: Progress = lambda *_: None
    ) -> Iterator[list[list[float]]]:
        """Yield for each board what a best response wins from each agent, by seat."""

        def measure(endgame: Endgame) -> list[list[float]]:
            return [endgame.best_response(agent).by_seat for agent in agents]

        members = [member for agent in agents for _, member in agent.components()]
        at_once = all(member.is_thread_safe() for member in members)
        return self._on_each("Measuring", measure, threads, at_once, progress)

    def equilibria(
        self, tolerance: float, threads: int, progress: Progress
    ) -> Iterator[tuple[list[float], float, int]]:
        """Yield for each board an equilibrium's `by_seat`, value and iterations."""

        def solve(endgame: Endgame) -> tuple[list[float], float, int]:
            equilibrium = endgame.equilibrium(tolerance)
            return equilibrium.by_seat, equilibrium.value, equilibrium.iterations

        return self._on_each("Solving", solve, threads, True, progress)

    def _on_each(
        self,
        verb: str,
        work: Callable[[Endgame], Any],
        threads: int,
        at_once: bool,
        progress: Progress,
    ) -> Iterator[Any]:
        """Share the threads between boards if they may be worked on `at_once`, or else in each."""
        total, finished, stopped = len(self.boards), 0, threading.Event()
        at_once &= total > 1 and self.information_sets <= _MOST_SETS_SIDE_BY_SIDE
        at_once &= self._ranges is None

        def show(done: float) -> None:
            progress(f"{verb} board {min(finished + 1, total)} of {total}", finished + done, total)

        def within(task: str, done: float, whole: float) -> None:
            if stopped.is_set():  # so that Ctrl-C need not wait for the other threads' boards
                raise KeyboardInterrupt
            if not at_once:
                show(done / whole)

        def work_on(board: GameSpec) -> Any:
            inner = 1 if at_once else threads
            return work(Endgame(board, within, ranges=self._ranges, num_threads=inner))

        with one_torch_thread():
            try:
                show(0)
                for result in Threads(threads if at_once else 1).map(work_on, self.boards):
                    yield result
                    finished += 1
                    show(0)
            finally:
                stopped.set()
