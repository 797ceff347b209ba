"""From a seat's turns to the rewards of its moves in sampled worlds."""

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.agents.planning.beliefs import Beliefs
from pokerzoo.training.agents.planning.guides import guide_for
from pokerzoo.training.agents.planning.recall import ME, MISMATCH, UNSEEN, Recollection
from pokerzoo.training.agents.planning.rollouts import Players, Rollouts
from pokerzoo.training.agents.planning.step import Losses

_DEPTH = 2  # moves before a value may end a rollout that is far from the hand's end
_MOVES_WEIGHED = 400  # the latest; only a long clock allows more
_FIRST_LOOK = 24  # samples


class Search:
    """Of one batch of turns. Making it replays their hands, and samples the hidden cards."""

    def __init__(
        self,
        spec: GameSpec,
        turns: Turns,
        players: Players,
        samples: int,
        random: np.random.Generator,
    ):
        self._spec, self._players, self._random = spec, players, random
        self._guide, self._masks = guide_for(spec.game), turns["action_mask"] == 1
        self._blocks = spec.layout.decode(turns["observation"])
        seen = self._recall(turns)
        self._hidden = seen.hidden_places()
        self._tables = self._empty_tables()
        self.decks = self._believe(seen, samples).sample()
        self._guide.hasten(self._tables.array)

    def returns(self) -> Array:
        """[turns, samples, actions]: the reward of each legal move on each deck, or else NaN."""
        return self._roll_out(self._masks, self.decks)

    def losses(self) -> Losses:
        """The samples are tripled in stages, for the moves that may still be the best."""
        contenders, returns = (
            self._masks.copy(),
            self._roll_out(self._masks, self.decks[:, :_FIRST_LOOK]),
        )
        while True:
            losses, done = Losses.of(returns, contenders), returns.shape[1]
            contenders &= ~losses.hopeless()
            undecided = contenders & (contenders.sum(axis=1, keepdims=True) > 1)
            if done == self.decks.shape[1] or not undecided.any():
                return losses
            more = self._roll_out(undecided, self.decks[:, done : 3 * done])
            returns = np.concatenate([returns, more], axis=1)

    def _recall(self, turns: Turns) -> Recollection:
        if self._guide.needs_history:
            seen = Recollection.from_tokens(turns["history"])
        else:
            seen = self._guide.recall(self._blocks)
        if start := self._spec.start:  # its named cards are known to all
            return seen._replace(decks=np.where(seen.decks == UNSEEN, start.cards, seen.decks))
        return seen

    def _empty_tables(self) -> TableBatch:
        tables = TableBatch(self._spec.replace(start=None), len(self._masks))
        tables.threads = self._players.me.threads
        for name, values in {**self._guide.table_fields(self._blocks), "hands": 1}.items():
            tables.array[name] = values
        if any(agent and agent.reads_history for agent in self._players):
            tables.keep_history()
        return tables

    def _believe(self, seen: Recollection, samples: int) -> Beliefs:
        tables, start = self._tables, self._spec.start
        beliefs = Beliefs(seen, self._spec.num_players, samples, self._random)

        scripted = len(start.actions) if start else 0  # nobody chose a start's moves
        first = np.maximum((seen.actions != NOBODY).sum(axis=1) - _MOVES_WEIGHED, scripted)

        def weigh(move: int, rows: Array, actions: Array) -> None:
            if (telling := move >= first[rows]).any():
                beliefs.weigh(tables, rows[telling], actions[telling], self._players.rivals)

        seen.replay(tables, weigh)
        legal = self._masks @ (1 << np.arange(self._spec.num_actions))
        if (tables.array["player"] != ME).any() or (tables.array["legal"] != legal).any():
            raise ValueError(MISMATCH)
        return beliefs

    def _roll_out(self, moves: Array, decks: Array) -> Array:
        depths = np.where(self._guide.is_late(self._blocks, self._masks), np.inf, _DEPTH)
        rollouts = Rollouts(self._tables, moves, decks, self._hidden, self._random)
        return rollouts.returns(self._players, depths)
