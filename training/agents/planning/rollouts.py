"""Rollouts of every legal move, on the same sampled decks and with common random numbers."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.engine.turns import forced_actions, observe_for
from pokerzoo.training.agents.base import Agent, Turns, sample_actions
from pokerzoo.training.agents.planning.decks import group_alike, hash_moves
from pokerzoo.training.agents.planning.history import ME
from pokerzoo.training.agents.planning.lone_sowings import LoneSowings

_ROWS_PER_CALL = 2048  # few enough for Ctrl-C to work soon, even if the agent searches


class Players(NamedTuple):
    """The agents that play a rollout."""

    me: Agent
    rivals: Agent
    unused: object = None  # stored pickles have three fields


class Returns(NamedTuple):
    """The results of rollouts. Each array is [hands, samples, actions]."""

    rewards: Array  # mine; NaN for a move that was not asked for, or a rollout that was cut
    certain: Array  # whether the move itself settles my reward, whatever the hidden cards


class Rollouts:
    """A simulated table for each hand, legal move and sample."""

    def __init__(
        self,
        roots: TableBatch,
        masks: Array,
        decks: Array,
        hidden: Array,
        random: np.random.Generator,
    ):
        self._shape, self._random = decks.shape[:2], random
        hands, moves = np.nonzero(masks)
        self._hands, self._moves = hands.repeat(decks.shape[1]), moves.repeat(decks.shape[1])
        self._samples = np.tile(np.arange(decks.shape[1]), len(hands))
        self._hidden = hidden[self._hands]
        self._pasts = self._hands.copy()  # a hash of the hand, and of the moves simulated since
        self._tables = roots.take(self._hands)
        self._tables.array["deck"] = decks[self._hands, self._samples]
        keys = random.integers(2**63, size=self._shape)
        self._tables.array["key"] = keys[self._hands, self._samples]

    def returns(
        self, players: Players, max_moves: float = math.inf, sowings: LoneSowings | None = None
    ) -> Returns:
        """Play every table to the end of its hand, or cut it after `max_moves`."""
        tables, state = self._tables, self._tables.array
        rewards = np.full(len(state), np.nan)
        self._play(tables.rows, self._moves, rewards)
        folded = self._folded(tables.rows)[0]
        certain = folded | ~np.isnan(rewards) & (state["public"] & self._hidden == 0)
        for moves in itertools.count(1):
            uniforms, rows = self._random.random(self._shape), np.flatnonzero(np.isnan(rewards))
            if not len(rows) or moves >= max_moves:
                break
            if sowings:  # they wait for the other tables' bets, so that batches stay large
                if (due := sowings.are_due(state, rows)).all():
                    self._play_each(rows, sowings.moves(tables, rows, self._hands[rows]), rewards)
                    continue
                rows = rows[~due]
            actions = forced_actions(tables, rows)
            choosing, mine = actions == NOBODY, state["player"][rows] == ME
            for agent, asked in (players.me, choosing & mine), (players.rivals, choosing & ~mine):
                if asked.any():
                    actions[asked] = self._choose(agent, rows[asked], uniforms)
            self._play(rows, actions, rewards)
        return Returns(self._by_move(rewards, np.nan), self._by_move(certain, True))

    def _by_move(self, values: Array, filler: float) -> Array:
        by_move = np.full((*self._shape, self._tables.spec.num_actions), filler)
        by_move[self._hands, self._samples, self._moves] = values
        return by_move

    def _play_each(self, rows: Array, moves: Array, rewards: Array) -> None:
        for actions in moves.T:
            if (moving := actions != NOBODY).any():
                self._play(rows[moving], actions[moving], rewards)

    def _play(self, rows: Array, actions: Array, rewards: Array) -> None:
        """Play the actions, and fill in `rewards` where mine is now settled."""
        tables = self._tables
        outcome = tables.play(rows, actions, deal_on=False)
        hash_moves(self._pasts, rows, actions)
        hash_moves(self._pasts, rows, outcome.player)  # which tells whom chance has picked
        folded, lost = self._folded(rows)
        over = outcome.hand_done | folded
        rewards[rows[over]] = np.where(outcome.hand_done, outcome.rewards[:, ME], lost)[over]

    def _folded(self, rows: Array) -> tuple[Array, Array]:
        """Return where I have folded, and my reward if so."""
        if settled := self._tables.spec.game.settled:
            return settled(self._tables.array, rows, np.full(len(rows), ME))
        return np.zeros(len(rows), bool), np.zeros(len(rows))

    def _choose(self, agent: Agent, rows: Array, uniforms: Array) -> Array:
        distinct, groups = self._information_sets(rows)
        policies = policy_at(agent, self._tables, distinct)[groups]
        return sample_actions(policies, uniforms[self._hands[rows], self._samples[rows]])

    def _information_sets(self, rows: Array) -> tuple[Array, Array]:
        """Group the tables by the mover's information set, so that the agent runs once for each."""
        state = self._tables.array
        seen = state["public"][rows] | state["private"][rows, state["player"][rows]]
        return group_alike(state["deck"], rows, seen & self._hidden[rows], self._pasts[rows])


def policy_at(agent: Agent, tables: TableBatch, rows: Array) -> Array:
    """Return the agent's policy for the player to move at each of `rows`."""
    return np.concatenate([agent.probabilities(turns) for turns in _turns(agent, tables, rows)])


def _turns(agent: Agent, tables: TableBatch, rows: Array) -> Iterator[Turns]:
    """Yield the turns in batches. An agent with memory is reset before each."""
    state = tables.array
    for part in np.split(rows, range(_ROWS_PER_CALL, len(rows), _ROWS_PER_CALL)):
        observations, masks = observe_for(agent, tables, part)
        # Seats are numbered as in an episode of one hand, where the last seat deals.
        seats = (state["player"][part] - state["dealer"][part] - 1) % state["num_players"][part]
        turns = {"observation": observations, "action_mask": masks}
        turns |= {"table": np.arange(len(part)), "seat": seats.astype(np.int64)}
        if agent.reads_history:
            turns["history"] = tables.history_tokens(part)
        if agent.keeps_memory:
            agent.reset(turns["table"])
        yield turns
