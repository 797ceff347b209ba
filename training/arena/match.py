"""Playing a block of deals to the end, each once for every rotation of the seats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.play_loop import PlayLoop
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.envs.engine.table_batch import Outcome, TableBatch
from pokerzoo.envs.engine.turns import keep_history_for, observe_for
from pokerzoo.training.agents import Agent

_ENOUGH_WAITING = 1024  # tables


class Watcher:
    """Hooks that see every move of a block. `lineup[table, seat]` is the index of an agent."""

    def begin(self, tables: TableBatch, lineup: Array) -> None:
        """Called before the first move of a block."""
        self.tables, self.lineup = tables, lineup

    def dealt(self, rows: Array) -> None:
        """Called when new hands have been dealt at these tables."""

    def before(self, rows: Array, actions: Array, probabilities: Array) -> None:
        """Called before these moves are made, with the policies that they were sampled from."""

    def after(self, rows: Array, actions: Array, outcome: Outcome) -> None:
        """Called after these moves have been made."""

    def end(self) -> None:
        """Called after the last move of a block."""


class PlayedDeals(NamedTuple):
    """The results of a block of deals."""

    lineup: Array  # [deals, rotations, seats]
    rewards: Array  # [deals, rotations, seats], summed over an episode
    hands: Array  # [deals, rotations]


def rotated_lineups(places: Sequence[int], deals: int, random: np.random.Generator) -> Array:
    """Draw a seating order for each deal, and rotate it so that every agent has every seat."""
    circles = random.permuted(np.tile(places, (deals, 1)), axis=1)
    return np.stack([np.roll(circles, turn, axis=1) for turn in range(len(places))], axis=1)


def play_block(
    spec: GameSpec,
    agents: list[Agent],
    lineups: Array,
    seed: int,
    first_deal: int,
    watchers: Sequence[Watcher],
    threads: Threads,
) -> PlayedDeals:
    """Play exactly one episode at each table, so that short hands count no more than long ones."""
    deals, rotations, seats = lineups.shape
    lineup = lineups.reshape(-1, seats)
    tables = TableBatch(spec, len(lineup))
    tables.threads = threads
    tables.seed_all(seed, labels=first_deal + tables.rows // rotations)
    keep_history_for(tables, agents)
    tables.restart(tables.rows)
    for agent in agents:
        agent.threads = threads
        agent.reset(tables.rows)
    for watcher in watchers:
        watcher.begin(tables, lineup)
        watcher.dealt(tables.rows)
    match = _Match(tables, lineup, agents, watchers)
    match.play_on(tables.rows, lineup, agents)
    for watcher in watchers:
        watcher.end()
    return PlayedDeals(
        lineups, match.rewards.reshape(lineups.shape), match.hands.reshape(deals, -1)
    )


class _Match(PlayLoop):
    def __init__(
        self, tables: TableBatch, lineup: Array, agents: list[Agent], watchers: Sequence[Watcher]
    ):
        self.tables, self._watchers, count = tables, watchers, len(tables.rows)
        self._lineup, self._agents, self._waiting = lineup, agents, np.zeros(count, np.bool_)
        self.rewards = np.zeros((count, tables.spec.num_players))
        self.hands, self._done = np.zeros(count, np.int64), np.zeros(count, np.bool_)
        self._asked: list[tuple[Array, Array]] = []  # tables, and their movers' probabilities

    def still_playing(self, rows: Array) -> Array:
        """Return the tables to move at. Those at a slow turn wait, to form large batches."""
        rows = rows[~self._done[rows]]
        for number, agent in enumerate(self._agents):
            if agent.slow_turns:
                own = rows[self._lineup[rows, self.tables.array["player"][rows]] == number]
                self._waiting[own] = agent.slow_turns(*observe_for(agent, self.tables, own))
        rows = rows[~self._waiting[rows]]
        if not len(rows) or np.count_nonzero(self._waiting) >= _ENOUGH_WAITING:
            rows = np.union1d(rows, np.flatnonzero(self._waiting))
            self._waiting[:] = False
        return rows

    def ask(self, policy: Agent, turns: dict[str, Array]) -> Array:
        probabilities = np.asarray(policy.probabilities(turns), np.float64)
        self._asked.append((turns["table"], probabilities))
        return policy.sample(probabilities)

    def move(self, rows: Array, actions: Array) -> Outcome:
        probabilities = np.eye(self.tables.spec.num_actions)[actions]  # of forced moves
        while self._asked:
            asked, own = self._asked.pop()
            probabilities[rows.searchsorted(asked)] = own
        for watcher in self._watchers:
            watcher.before(rows, actions, probabilities)
        outcome = super().move(rows, actions)
        if outcome.hand_done.any():
            for watcher in self._watchers:
                watcher.dealt(rows[outcome.hand_done & ~outcome.done])
        return outcome

    def on_move(self, rows: Array, actions: Array, outcome: Outcome) -> None:
        for watcher in self._watchers:
            watcher.after(rows, actions, outcome)
        if outcome.hand_done.any():
            self.rewards[rows] += outcome.rewards
            self.hands[rows] += outcome.hand_done
            self._done[rows] = outcome.done
