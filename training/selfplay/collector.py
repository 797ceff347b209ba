"""Collecting rollouts: playing the training games, and storing the learner's decisions."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.play_loop import PlayLoop
from pokerzoo.envs.engine.table_batch import Outcome, TableBatch
from pokerzoo.envs.engine.turns import keep_history_for, observe_for
from pokerzoo.training.agents.base import Agent, Turns
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena.evaluation import spawn_seeds
from pokerzoo.training.selfplay.algorithm import END, Algorithm, Rollout
from pokerzoo.training.selfplay.buffer import Buffer
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.schema import SELF
from pokerzoo.training.selfplay.tables import Tables

_LEARNER = 0  # in a lineup; the opponents follow
_MAX_IDLE_EPISODES = 10_000  # in a row, without a choice for the learner


class Collector(PlayLoop):
    """Plays rollouts. In each episode `player` takes a random seat, and the others draw opponents.

    The algorithm's hooks are given copies, so that they cannot change the games.
    """

    def __init__(
        self,
        config: TrainConfig,
        player: NeuralAgent,
        opponents: Mapping[str, Agent],
        share: float = 1,
    ):
        self.config, self.player = config, player
        self._size = max(round(share * config.rollout_size), 2)
        self._size -= self._size % config.minibatch == 1  # one row cannot be normalised
        self.tables = TableBatch.mixed(config.specs(), config.num_envs, num_threads=config.threads)
        self._agents, self._names = [player, *opponents.values()], [SELF, *opponents]
        keep_history_for(self.tables, self._agents)
        for agent in self._agents:
            agent.threads = self.tables.threads
        shares = np.array([0, *(config.opponents[name] for name in opponents)])
        if config.learn_from == "every_seat" and SELF in opponents:
            myself = self._names.index(SELF, 1)
            shares[[_LEARNER, myself]] = shares[myself], 0
        self._shares = shares / shares.sum()
        shape = config.num_envs, self.tables.spec.num_players
        self._lineup, self._totals = np.zeros(shape, np.int64), np.zeros(shape)
        self._learning = np.zeros(shape, np.bool_)  # the learner's seats still in an episode

    def reset(self, seed: int) -> None:
        """Reseed the games and the agents, and drop the episodes that are under way."""
        # Spawned, so that training never sees the deals of an evaluation with the same seed.
        table_seed, seating_seed, *seeds = spawn_seeds(seed, 2 + len(self._agents))
        for agent, own_seed in zip(self._agents, seeds, strict=True):
            agent.reseed(own_seed)
        self.tables.seed_all(table_seed)
        self._random = np.random.default_rng(seating_seed)
        self._buffer = Buffer(self._size, *self._lineup.shape)
        self._episodes_without_a_choice = 0
        self._learning[:] = False

    def collect(self, algorithm: Algorithm) -> Rollout:
        """Play until the buffer is full, and return the rollout."""
        self._algorithm, self._returns = algorithm, defaultdict[str, list[float]](list)
        self.play_on(self.tables.rows, self._lineup, self._agents)
        return Rollout(*self._buffer.take(), dict(self._returns))

    def still_playing(self, rows: Array) -> Array:
        if (over := ~self._learning.any(axis=1)).any():
            self._restart(rows[over])
        return rows[:0] if self._buffer.is_full() else rows

    def ask(self, policy: Any, turns: Turns) -> Any:
        if policy is not self.player:
            return policy(turns)
        rows, memory = turns["table"], self.player.recall(turns)
        given = {
            key: array if key == "observation" else array.copy() for key, array in turns.items()
        }
        arrays = self._algorithm.act(self.player, given, Tables(self.tables))
        arrays = _checked(arrays, len(rows), "act")
        if "action" not in arrays:
            raise ValueError("the algorithm's act must return a dict with 'action' in it")
        if not arrays.keys() >= {*turns, *memory, "probabilities", "value"} - {"table", "seat"}:
            seen = observe_for(self.player, self.tables, rows)[0]  # the hook may have changed it
            inputs, probabilities, values = self.player.decide(
                turns | memory | {"observation": seen}
            )
            arrays = inputs | {"probabilities": probabilities, "value": values} | arrays
        self._buffer.add(rows, turns["seat"], arrays)
        self._episodes_without_a_choice = 0
        return arrays["action"]

    def on_move(self, rows: Array, actions: Array, outcome: Outcome) -> None:
        if outcome.hand_done.any():
            ended, seats = np.nonzero(self._learning & outcome.hand_done[:, None])
            self._pay(ended, seats, outcome.rewards[ended, seats])
            arrays = self._algorithm.review(Tables(self.tables), ended.copy(), seats.copy())
            self._buffer.amend(ended, seats, _checked(arrays, len(ended), "review"))
            self._end_episodes(ended[outcome.done[ended]], seats[outcome.done[ended]])
        if settled := self.tables.spec.game.settled:  # a seat that folds need not wait for the end
            array, seats = self.tables.array, outcome.actor
            is_out, payoffs = settled(array, rows, seats)
            is_out &= self._learning[rows, seats] & (array["hand"] + 1 == array["hands"])
            if is_out.any():
                self._pay(rows[is_out], seats[is_out], payoffs[is_out])
                self._end_episodes(rows[is_out], seats[is_out])

    def _pay(self, rows: Array, seats: Array, rewards: Array) -> None:
        self._totals[rows, seats] += rewards
        self._buffer.pay(rows, seats, rewards * self.config.reward_scale)

    def _end_episodes(self, rows: Array, seats: Array) -> None:
        self._buffer.link(rows, seats, np.full(len(rows), END))
        self._learning[rows, seats] = False
        neighbours = self._lineup[rows, (seats + 1) % self.tables.array["num_players"][rows]]
        for number in np.unique(neighbours):
            totals = self._totals[rows, seats][neighbours == number]
            self._returns[self._names[number]] += totals.tolist()

    def _restart(self, rows: Array) -> None:
        if self._episodes_without_a_choice > _MAX_IDLE_EPISODES + 10 * len(self._lineup):
            raise ValueError("with these options, the learner never has a choice of moves")
        self._episodes_without_a_choice += len(rows)
        self._buffer.link_tables(rows, np.full(len(rows), END))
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


def _checked(returned: Any, count: int, hook: str) -> dict[str, Array]:
    if not isinstance(returned, Mapping):
        raise ValueError(f"the algorithm's {hook} must return a dict of arrays")
    arrays = {name: np.asarray(array) for name, array in returned.items()}
    if wrong := [name for name, array in arrays.items() if array.shape[:1] != (count,)]:
        raise ValueError(f"the algorithm's {hook} must return {count} rows of {wrong[0]!r}")
    return arrays
