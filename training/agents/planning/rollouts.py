"""Playing out every legal move on the same sampled decks, with the same luck."""

import itertools
from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.engine.turns import forced_actions
from pokerzoo.training.agents.base import Agent
from pokerzoo.training.agents.planning.asking import policy_at, values_at
from pokerzoo.training.agents.planning.decks import alike, mark_moves
from pokerzoo.training.agents.planning.recall import ME


class Players(NamedTuple):
    me: Agent
    rivals: Agent
    critic: Agent | None  # whose `value` may end a rollout


class Rollouts:
    """An imagined table for each hand, legal move and sample."""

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
        self._pasts = self._hands.copy()  # a hash of the hand, and of the moves imagined since
        self._tables = roots.take(self._hands)
        self._tables.array["deck"] = decks[self._hands, self._samples]
        keys = random.integers(2**63, size=self._shape)
        self._tables.array["key"] = keys[self._hands, self._samples]

    def returns(self, players: Players, depths: Array) -> Array:
        """[hands, samples, actions]: my reward, or NaN for a move that was not asked for.

        After a hand's `depths` of moves, the critic's value at my next choice takes its place.
        """
        tables, rows, actions = self._tables, self._tables.rows, self._moves
        rewards = np.zeros(len(rows))
        for depth in itertools.count(1):
            rows = self._play(rows, actions, rewards)
            actions = forced_actions(tables, rows)
            choosing, mine = actions == NOBODY, tables.array["player"][rows] == ME
            cut = choosing & mine & (depth >= depths[self._hands[rows]]) & bool(players.critic)
            if cut.any():
                distinct, groups = self._alike(rows[cut])
                rewards[rows[cut]] = values_at(players.critic, tables, distinct)[groups]
            luck = self._random.random(self._shape)
            for agent, asked in (
                (players.me, choosing & mine & ~cut),
                (players.rivals, choosing & ~mine),
            ):
                if asked.any():
                    actions[asked] = self._choose(agent, rows[asked], luck)
            rows, actions = rows[~cut], actions[~cut]
            if not len(rows):
                break
        returns = np.full((*self._shape, tables.spec.num_actions), np.nan)
        returns[self._hands, self._samples, self._moves] = rewards
        return returns

    def _play(self, rows: Array, actions: Array, rewards: Array) -> Array:
        """Returns the rows at which my reward is still open."""
        tables = self._tables
        outcome = tables.play(rows, actions, deal_on=False)
        mark_moves(self._pasts, rows, actions)
        mark_moves(self._pasts, rows, outcome.player)  # which tells whom chance has picked
        over, paid = outcome.hand_done, outcome.rewards[:, ME]
        if settled := tables.spec.game.settled:
            out, lost = settled(tables.array, rows, np.full(len(rows), ME))
            over, paid = over | out, np.where(over, paid, lost)
        rewards[rows[over]] = paid[over]
        return np.asarray(rows[~over])

    def _choose(self, agent: Agent, rows: Array, luck: Array) -> Array:
        distinct, groups = self._alike(rows)
        totals = policy_at(agent, self._tables, distinct).cumsum(axis=1, dtype=np.float64)[groups]
        thresholds = luck[self._hands[rows], self._samples[rows]] * totals[:, -1]
        return np.asarray((totals > thresholds[:, None]).argmax(axis=1))

    def _alike(self, rows: Array) -> tuple[Array, Array]:
        """Tables that look the same to the mover need one question between them."""
        state = self._tables.array
        seen = state["public"][rows] | state["private"][rows, state["player"][rows]]
        return alike(state["deck"], rows, seen & self._hidden[rows], self._pasts[rows])
