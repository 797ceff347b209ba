"""Many tables as one player meets them: opponents move inside the step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed, integer_array, whole_number
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.engine.turns import Policy, checked_actions, forced_actions, turns_by_policy


class SeatStep(NamedTuple):
    observation: Array  # [B, D]; of the next episode where `done`
    action_mask: Array  # [B, A]
    reward: Array  # [B]: all that the seat got since its action, on others' moves too
    done: Array  # [B]
    illegal: Array  # [B]: the action was replaced (on_illegal="random")
    final_observation: Array  # [done.sum(), D]: how each finished episode ended
    opponent: Array  # [B]: the number of the opponent who sat on the learner's left


class OneSeat:
    """For each episode, each other seat draws one of `opponents`, in proportion to `shares`.

    An opponent that has a method `reset` is told, by table number, when episodes begin. With
    `skip_forced`, the learner's moves that have one legal action are made for it. `variants` are
    other options of the same game, for a like share of the tables each.
    """

    def __init__(
        self,
        spec: GameSpec,
        num_envs: int,
        opponents: Sequence[Policy],
        seat: int | str = "random",
        seed: int | None = None,
        on_illegal: str = "raise",
        *,
        shares: Sequence[float] | None = None,
        skip_forced: bool = False,
        variants: Sequence[GameSpec] = (),
        num_threads: int = 1,
    ):
        specs = [spec, *variants]
        largest = max(specs, key=lambda each: each.num_players)
        self.tables = TableBatch(largest, num_envs, on_illegal, num_threads)
        for number, each in enumerate(specs):
            self.tables.configure(slice(number, None, len(specs)), each)
        if not opponents:
            raise ValueError("give at least one opponent")
        fewest = min(each.num_players for each in specs)
        self._fixed_seat = None
        if seat != "random":
            self._fixed_seat = whole_number('seat, unless "random",', seat, 0, fewest - 1)
        self.opponents = list(opponents)
        self._shares = None if shares is None else np.divide(shares, sum(shares))
        self._skip_forced = skip_forced
        self._started = False
        self.seats = np.zeros(len(self.tables.rows), np.int64)
        self._lineup = np.zeros((len(self.seats), largest.num_players), np.int64)
        self._seed(seed)

    def reset(self, seed: int | None = None) -> tuple[Array, Array]:
        """Start new episodes; return the observations and masks."""
        if seed is not None:
            self._seed(seed)
        self._restart(self.tables.rows)
        self._started = True
        return self.tables.observe(self.tables.rows)

    def step(self, actions: Any) -> SeatStep:
        if not self._started:
            raise RuntimeError("call reset() first")
        tables, rows = self.tables, self.tables.rows
        actions, illegal = tables.screen(rows, integer_array("actions", actions, len(rows)))
        opponent = self._lineup[rows, (self.seats + 1) % tables.array["num_players"]]
        reward, done = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.bool_)
        self._play_until_my_turn(rows, actions, reward, done)
        finished = np.flatnonzero(done)
        final_observation, _ = tables.observe(finished, self.seats[finished])
        self.final_tables = tables.array[finished]  # copies, for rendering
        self._restart(finished)
        return SeatStep(*tables.observe(rows), reward, done, illegal, final_observation, opponent)

    def _seed(self, seed: int | None) -> None:
        seed = checked_seed(seed)
        self.tables.seed_all(seed)
        self._random = np.random.default_rng(seed)

    def _restart(self, rows: Array) -> None:
        while len(rows):  # again where an episode ends before the learner has had a say
            sizes = self.tables.array["num_players"][rows]
            drawn_seats = self._random.integers(sizes)
            self.seats[rows] = drawn_seats if self._fixed_seat is None else self._fixed_seat
            shape = len(rows), self._lineup.shape[1]
            self._lineup[rows] = self._random.choice(len(self.opponents), shape, p=self._shares)
            self._lineup[rows, self.seats[rows]] = NOBODY
            for opponent in self.opponents:
                if hasattr(opponent, "reset"):
                    opponent.reset(rows)
            self.tables.restart(rows)
            reward, done = np.zeros(len(self.seats), np.float32), np.zeros(len(self.seats), bool)
            self._play_until_my_turn(rows, np.full(len(rows), NOBODY), reward, done)
            rows = np.flatnonzero(done)

    def _play_until_my_turn(self, rows: Array, actions: Array, reward: Array, done: Array) -> None:
        while len(rows):
            outcome = self.tables.play(rows, actions, deal_on=False)
            if outcome.hand_done.any():
                reward[rows] += outcome.rewards[np.arange(len(rows)), self.seats[rows]]
                done[rows] = outcome.done
                self.tables.deal(rows[outcome.hand_done & ~outcome.done])
                rows = rows[~outcome.done]
            rows, actions = self._next_moves(self._drop_settled(rows, reward, done))

    def _drop_settled(self, rows: Array, reward: Array, done: Array) -> Array:
        """Nobody need play on once the learner's last reward is certain."""
        settled, array = self.tables.spec.game.settled, self.tables.array
        if settled is None:
            return rows
        is_out, payoff = settled(array, rows, self.seats[rows])
        if not is_out.any():
            return rows
        is_out &= array["hand"][rows] + 1 == array["hands"][rows]
        reward[rows[is_out]] += payoff[is_out]
        done[rows[is_out]] = True
        return rows[~is_out]

    def _next_moves(self, rows: Array) -> tuple[Array, Array]:
        """The tables that do not wait for the learner, and their actions."""
        movers = self._lineup[rows, self.tables.array["player"][rows]]
        actions = forced_actions(self.tables, rows)
        going_on = (movers != NOBODY) | (self._skip_forced & (actions != NOBODY))
        movers[actions != NOBODY] = NOBODY
        for policy, indices, turns in turns_by_policy(self.tables, rows, movers, self.opponents):
            actions[indices] = checked_actions(policy, turns, policy(turns))
        return rows[going_on], actions[going_on]
