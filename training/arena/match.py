"""Playing a block of deals to the end, each once for every rotation of the seats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import Outcome, TableBatch
from pokerzoo.envs.engine.turns import (
    checked_actions,
    forced_actions,
    keep_history_for,
    turns_by_policy,
)
from pokerzoo.training.agents import Agent


class Watcher:
    """Sees every move of a block. `lineup[table, seat]` is the number of the agent there."""

    def begin(self, tables: TableBatch, lineup: Array) -> None:
        self.tables, self.lineup = tables, lineup

    def dealt(self, rows: Array) -> None:
        pass

    def before(self, rows: Array, actions: Array, probabilities: Array) -> None:
        pass

    def after(self, rows: Array, actions: Array, outcome: Outcome) -> None:
        pass

    def end(self) -> None:
        pass


class Block(NamedTuple):
    lineup: Array  # [deals, rotations, seats]
    rewards: Array  # [deals, rotations, seats], summed over an episode
    hands: Array  # [deals, rotations]


def rotated_lineups(places: Sequence[int], deals: int, random: np.random.Generator) -> Array:
    """For each deal a new circle of the agents, turned so that each sits in every seat."""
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
) -> Block:
    """Every table plays exactly one episode, so short hands weigh no more than long ones."""
    deals, rotations, seats = lineups.shape
    lineup = lineups.reshape(-1, seats)
    tables = TableBatch(spec, len(lineup))
    tables.threads = threads
    tables.seed_all(seed, labels=first_deal + tables.rows // rotations)
    rewards, hands, rows = np.zeros(lineup.shape), np.zeros(len(lineup), np.int64), tables.rows
    keep_history_for(tables, agents)
    tables.restart(rows)
    for agent in agents:
        agent.threads = threads
        agent.reset(rows)
    for watcher in watchers:
        watcher.begin(tables, lineup)
        watcher.dealt(rows)

    while len(rows):
        actions, probabilities = _choose(tables, rows, lineup, agents)
        for watcher in watchers:
            watcher.before(rows, actions, probabilities)
        outcome = tables.play(rows, actions, deal_on=False)
        for watcher in watchers:
            watcher.after(rows, actions, outcome)
        if outcome.hand_done.any():
            rewards[rows] += outcome.rewards
            hands[rows] += outcome.hand_done
            next_hands, rows = rows[outcome.hand_done & ~outcome.done], rows[~outcome.done]
            tables.deal(next_hands)
            for watcher in watchers:
                watcher.dealt(next_hands)

    for watcher in watchers:
        watcher.end()
    return Block(lineups, rewards.reshape(lineups.shape), hands.reshape(deals, rotations))


def _choose(
    tables: TableBatch, rows: Array, lineup: Array, agents: list[Agent]
) -> tuple[Array, Array]:
    """The actions, and the probabilities that they were drawn from."""
    actions = forced_actions(tables, rows)
    probabilities = np.eye(tables.spec.num_actions)[actions]
    movers = np.where(actions == NOBODY, lineup[rows, tables.array["player"][rows]], NOBODY)
    for agent, indices, turns in turns_by_policy(tables, rows, movers, agents):
        probabilities[indices] = agent.probabilities(turns)
        actions[indices] = checked_actions(agent, turns, agent.sample(probabilities[indices]))
    return actions, probabilities
