"""PPO for the network `cow_poke_search`, with two more terms that make it harder to exploit.

The first is an all-action policy gradient (Petit et al., arXiv 1910.09093). PPO learns only about
the moves that it samples, so it does not notice when a bluff that it has given up would pay again.
Here every legal bet is played out, with the real cards and with the learner in every seat. That is
done only once at most one sower is left, which keeps the rollouts short.

The second is a log barrier, under which no capture or bet rules a holding out for an observer.
All waits count as one move: mixing among them would cost chips, and they hide the cards already.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from pokerzoo.envs.arrays import Array, copy_of
from pokerzoo.envs.checks import positive_number
from pokerzoo.envs.cow_poke.rules.state import CALL, TABLE, UP_CARDS
from pokerzoo.envs.engine.play_loop import PlayLoop
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.envs.engine.table_batch import Outcome, TableBatch
from pokerzoo.training.agents.base import Agent, Turns
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks.protocol import ILLEGAL
from pokerzoo.training.networks.searching.cow_poke import CowPokeSearchNetwork
from pokerzoo.training.selfplay.algorithm import Batch, Rollout, register_algorithm
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.ppo import PPO, log_barrier

_SOFTENING = 4  # the gradient is that of a flatter policy, so that rare bets get one too


@register_algorithm("all_bets")
class AllBets(PPO):
    """`weight` and `temperature` (in pots) are the first term's. The barrier has two weights."""

    config_keys = set(PPO.config_keys) - {"log_barrier", "barrier_power"}

    def __init__(
        self,
        network: nn.Module,
        config: TrainConfig,
        weight: float = 8,
        temperature: float = 0.01,
        capture_barrier: float = 0.035,
        bet_barrier: float = 0.035,
    ):
        if not isinstance(network, CowPokeSearchNetwork):
            raise ValueError("it needs the architecture cow_poke_search")
        super().__init__(network, config)
        self.weight = positive_number("weight", weight)
        self.temperature = positive_number("temperature", temperature)
        self.capture_barrier = positive_number("capture_barrier", capture_barrier)
        self.bet_barrier = positive_number("bet_barrier", bet_barrier)
        self.player = NeuralAgent(network, max(config.specs(), key=lambda spec: spec.num_players))

    def act(self, player: NeuralAgent, turns: Turns, tables: TableBatch) -> dict[str, Array]:
        positions = copy_of(tables.array, turns["table"])[:, None].view(np.uint8)
        return super().act(player, turns, tables) | {"position": positions}

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        arrays, masks = dict(rollout.arrays), rollout["action_mask"] == 1
        positions = arrays.pop("position").view(TABLE)[:, 0]
        late = masks[:, CALL] & (_count_sowers(positions) <= 1)
        rows, bets = np.nonzero(masks & late[:, None])
        values = np.zeros(masks.shape, np.float32)
        if len(rows):
            self.player.reseed(int(self.random.integers(2**63)))
            rewards = _Playouts(self.player, copy_of(positions, rows)).rewards_after(bets)
            values[rows, bets] = rewards / positions["committed"][rows].sum(axis=1).clip(min=1)
        arrays |= {"bet_values": values, "late": late}
        return super().learn(replace(rollout, arrays=arrays), steps)

    def penalty(self, batch: Batch, log_policy: Tensor) -> Tensor:
        choices = _with_waits_as_one(log_policy, CowPokeSearchNetwork.waits(batch["observation"]))
        is_bet = batch["action_mask"][:, CALL] == 1
        weights = torch.where(is_bet, self.bet_barrier, self.capture_barrier)
        barrier = weights.mean() * log_barrier(choices, weights)

        late = batch["late"]
        log_bets, legal = log_policy[late], batch["action_mask"][late]
        values = batch["bet_values"][late] - self.temperature * log_bets.detach() * legal
        expected = _SOFTENING * ((log_bets / _SOFTENING).softmax(dim=1) * values).sum() / len(late)
        return barrier - self.weight * expected


def _count_sowers(tables: Array) -> Array:
    live = tables["live"][:, None] >> np.arange(MAX_PLAYERS) & 1
    return np.asarray((live * (tables["up_count"] < UP_CARDS)).sum(axis=1))


def _with_waits_as_one(log_policy: Tensor, waits: Tensor) -> Tensor:
    waits = nn.functional.pad(waits, (0, log_policy.shape[1] - waits.shape[1]))
    waiting = log_policy.where(waits, ILLEGAL).logsumexp(dim=1, keepdim=True)
    return torch.cat([log_policy.masked_fill(waits, ILLEGAL), waiting], dim=1)


class _Playouts(PlayLoop):
    """Plays copies of positions to the end of their hands."""

    def __init__(self, player: Agent, positions: Array):
        self.tables, self._player = TableBatch(player.spec, len(positions)), player
        self.tables.array.view(np.uint8)[:] = positions.view(np.uint8)
        self._seats, self._rewards = positions["player"], np.full(len(positions), np.nan)

    def rewards_after(self, actions: Array) -> Array:
        """Return the reward of each position's mover, if it takes its action."""
        self.move(self.tables.rows, actions)
        lineup = np.zeros((len(actions), MAX_PLAYERS), np.int64)
        self.play_on(self.tables.rows, lineup, [self._player])
        return self._rewards

    def still_playing(self, rows: Array) -> Array:
        return np.asarray(rows[np.isnan(self._rewards[rows])])

    def on_move(self, rows: Array, actions: Array, outcome: Outcome) -> None:
        ended = rows[outcome.hand_done]
        self._rewards[ended] = outcome.rewards[outcome.hand_done, self._seats[ended]]
