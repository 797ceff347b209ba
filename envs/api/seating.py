"""Who sits where at each table: the learner, and the opponents that the other seats drew."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from pokerzoo.envs.api import sharing
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.engine.turns import Policy
from pokerzoo.migrations import Migrating


class Seating(Migrating):
    """The seats and opponents of each table. An unseeded copy draws its own in later episodes."""

    opponents: list[Policy]

    def __init__(
        self,
        tables: TableBatch,
        fixed_seat: int | None,
        opponents: Sequence[Policy],
        shares: Sequence[float] | None,
        history: bool,
    ):
        self.tables, self._fixed_seat, self._keeps_history = tables, fixed_seat, history
        self._started = False
        self.seats = np.zeros(len(tables.rows), np.int64)
        self._lineup = np.zeros((len(self.seats), tables.spec.num_players), np.int64)
        self._take(opponents, shares)

    def seed(self, seed: int | None, rows: Array | None = None) -> None:
        """Fix the cards and the seats. Each of `rows`, if given, deals as a lone table would."""
        self._random = np.random.default_rng(checked_seed(seed))
        self._seeded, self._is_clone = seed is not None, False
        if rows is None:
            self.tables.seed_all(seed)
        else:
            self.tables.seed(np.full(len(rows), seed, np.uint64), np.zeros_like(rows), rows)

    def swap_opponents(self, opponents: Sequence[Policy], shares: Sequence[float] | None) -> None:
        """Change the opponents. A seat whose opponent has left draws another at once."""
        numbers = {id(each): number for number, each in enumerate(opponents)}
        renumbered = np.array([numbers.get(id(each), NOBODY) for each in self.opponents])
        newcomers = [each for number, each in enumerate(opponents) if number not in renumbered]
        self._take(opponents, shares)
        reseed(newcomers, self._random.integers(2**63, size=len(newcomers)).tolist())
        _begin_episodes(newcomers, self.tables.rows)
        staying = np.where(self._lineup == NOBODY, NOBODY, renumbered[self._lineup])
        self._seat_opponents(self.tables.rows)
        np.copyto(self._lineup, staying, where=staying != NOBODY)

    def go_on_with(self, copies: dict[int, Policy]) -> None:
        """Put each copy in the place of the opponent with that id, also in mid-episode."""
        self.opponents = [copies.get(id(each), each) for each in self.opponents]
        self._is_clone = not self._seeded

    def context(self) -> dict[str, Array]:
        """Return what an agent may need beside the learner's observations and masks."""
        context = {"seat": self.seats.copy()}
        if self._keeps_history:
            context["history"] = self.tables.history_tokens(self.tables.rows, self.seats)
        return context

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update({name: copy.copy(part) for name, part in vars(self).items()})
        twin._random = copy.deepcopy(self._random)
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._is_clone = not self._seeded
        sharing.register(self)

    def _draw_seats(self, rows: Array) -> None:
        """Draw the learner's seats and its opponents for new episodes at these tables."""
        if self._is_clone:
            self._random, self._is_clone = np.random.default_rng(), False
            reseed(self.opponents, [None] * len(self.opponents))
        drawn_seats = self._random.integers(self.tables.array["num_players"][rows])
        self.seats[rows] = drawn_seats if self._fixed_seat is None else self._fixed_seat
        self._seat_opponents(rows)
        _begin_episodes(self.opponents, rows)

    def _take(self, opponents: Sequence[Policy], shares: Sequence[float] | None) -> None:
        if not len(opponents):
            raise ValueError("give at least one opponent")
        wanted = any(getattr(each, "reads_history", False) for each in opponents)
        if wanted and self._started and not self._keeps_history:
            raise ValueError("this opponent reads histories: make the tables with history=True")
        sharing.take_over(self, opponents)
        self._keeps_history |= wanted
        if self._keeps_history:
            self.tables.keep_history()
        self.opponents = list(opponents)
        self._shares = None if shares is None else np.divide(shares, sum(shares))

    def _seat_opponents(self, rows: Array) -> None:
        shape = len(rows), self._lineup.shape[1]
        self._lineup[rows] = self._random.choice(len(self.opponents), shape, p=self._shares)
        self._lineup[rows, self.seats[rows]] = NOBODY


def reseed(policies: Sequence[Policy], seeds: Sequence[int | None]) -> None:
    for policy, seed in zip(policies, seeds, strict=True):
        if hasattr(policy, "reseed"):
            policy.reseed(seed)


def _begin_episodes(policies: Sequence[Policy], rows: Array) -> None:
    for policy in policies:
        if hasattr(policy, "reset"):
            policy.reset(rows)
