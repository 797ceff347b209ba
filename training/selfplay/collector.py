"""Playing the training tables, and noting every decision of a seat that learns."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import Outcome, TableBatch
from pokerzoo.envs.engine.turns import (
    checked_actions,
    forced_actions,
    keep_history_for,
    turns_by_policy,
)
from pokerzoo.training.agents.base import Agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena.evaluation import spawn_seeds
from pokerzoo.training.selfplay.algorithm import Algorithm
from pokerzoo.training.selfplay.ledger import Ledger
from pokerzoo.training.selfplay.rollout import Rollout
from pokerzoo.training.selfplay.schema import SELF, TrainConfig

_LEARNER = 0  # in a lineup; the opponents follow
_MOST_EPISODES_WITHOUT_A_SAY = 10_000


class Collector:
    """In each episode `player` takes a random seat, and the other seats draw their opponents.

    Every table moves at once, and agents meet the same turns as in `evaluate`.
    """

    def __init__(self, config: TrainConfig, player: NeuralAgent, opponents: Mapping[str, Agent]):
        specs = config.specs()
        largest = max(specs, key=lambda spec: spec.num_players)
        self.config, self.player = config, player
        self.tables = TableBatch(largest, config.num_envs, num_threads=config.threads)
        for number, spec in enumerate(specs):
            self.tables.configure(slice(number, None, len(specs)), spec)
        self._agents, self._names = [player, *opponents.values()], [SELF, *opponents]
        keep_history_for(self.tables, self._agents)
        for agent in self._agents:
            agent.threads = self.tables.threads
        shares = np.array([0, *(config.opponents[name] for name in opponents)])
        if config.learn_from == "every_seat" and SELF in opponents:
            myself = self._names.index(SELF, 1)
            shares[[_LEARNER, myself]] = shares[myself], 0
        self._shares = shares / shares.sum()
        shape = config.num_envs, largest.num_players
        self._lineup, self._totals = np.zeros(shape, np.int64), np.zeros(shape)
        self._learning = np.zeros(shape, np.bool_)  # the learner's seats with more to win or lose
        self._returns: dict[str, list[float]] = defaultdict(list)

    def reset(self, seed: int) -> None:
        """Drop whatever is under way, and begin new episodes."""
        # Spawned, so that training never meets the deals of an evaluation with the same seed.
        table_seed, seating_seed, *seeds = spawn_seeds(seed, 2 + len(self._agents))
        for agent, own_seed in zip(self._agents, seeds, strict=True):
            agent.reseed(own_seed)
        self.tables.seed_all(table_seed)
        self._random = np.random.default_rng(seating_seed)
        self._ledger = Ledger(self.config.rollout_size, *self._lineup.shape)
        self._episodes_without_a_say = 0
        self._restart(self.tables.rows)

    def collect(self, algorithm: Algorithm) -> Rollout:
        tables, rows = self.tables, self.tables.rows
        while not self._ledger.is_full():
            outcome = tables.play(rows, self._choose(algorithm), deal_on=False)
            self._pay_hands(outcome, algorithm)
            self._release_settled(outcome)
            over = ~self._learning.any(axis=1)
            tables.deal(rows[outcome.hand_done & ~over])
            if over.any():
                self._restart(rows[over])
        returns, self._returns = self._returns, defaultdict(list)
        return Rollout(*self._ledger.take(), dict(returns))

    def _choose(self, algorithm: Algorithm) -> Array:
        tables, rows = self.tables, self.tables.rows
        actions = forced_actions(tables, rows)
        movers = np.where(actions == NOBODY, self._lineup[rows, tables.array["player"]], NOBODY)
        for agent, indices, turns in turns_by_policy(tables, rows, movers, self._agents):
            if agent is self.player:
                notes = algorithm.act(self.player, turns, tables)
                self._ledger.add(turns["table"], turns["seat"], notes)
                self._episodes_without_a_say = 0
            chosen = notes["action"] if agent is self.player else agent(turns)
            actions[indices] = checked_actions(agent, turns, chosen)
        return actions

    def _pay_hands(self, outcome: Outcome, algorithm: Algorithm) -> None:
        if outcome.hand_done.any():
            rows, seats = np.nonzero(self._learning & outcome.hand_done[:, None])
            self._pay(rows, seats, outcome.rewards[rows, seats])
            self._ledger.amend(rows, seats, algorithm.review(self.tables, rows, seats))
            self._release(rows[outcome.done[rows]], seats[outcome.done[rows]])

    def _release_settled(self, outcome: Outcome) -> None:
        """A seat that folds its last hand need not wait for the others to finish."""
        settled, array, rows = self.tables.spec.game.settled, self.tables.array, self.tables.rows
        if settled is None:
            return
        is_out, payoffs = settled(array, rows, outcome.actor)
        is_out &= self._learning[rows, outcome.actor] & (array["hand"] + 1 == array["hands"])
        if is_out.any():
            self._pay(rows[is_out], outcome.actor[is_out], payoffs[is_out])
            self._release(rows[is_out], outcome.actor[is_out])

    def _pay(self, rows: Array, seats: Array, rewards: Array) -> None:
        self._totals[rows, seats] += rewards
        self._ledger.pay(rows, seats, rewards * self.config.reward_scale)

    def _release(self, rows: Array, seats: Array) -> None:
        self._ledger.leave(rows, seats)
        self._learning[rows, seats] = False
        neighbours = self._lineup[rows, (seats + 1) % self.tables.array["num_players"][rows]]
        for number in np.unique(neighbours):
            totals = self._totals[rows, seats][neighbours == number]
            self._returns[self._names[number]] += totals.tolist()

    def _restart(self, rows: Array) -> None:
        if self._episodes_without_a_say > _MOST_EPISODES_WITHOUT_A_SAY + 10 * len(self._lineup):
            raise ValueError("with these options, the learner never has a choice of moves")
        self._episodes_without_a_say += len(rows)
        sizes, most = self.tables.array["num_players"][rows], self._lineup.shape[1]
        self._lineup[rows] = self._random.choice(
            len(self._agents), (len(rows), most), p=self._shares
        )
        self._lineup[rows, self._random.integers(sizes)] = _LEARNER
        self._learning[rows] = (self._lineup[rows] == _LEARNER) & (np.arange(most) < sizes[:, None])
        self._totals[rows] = 0
        for agent in self._agents:
            agent.reset(rows)
        self.tables.restart(rows)
