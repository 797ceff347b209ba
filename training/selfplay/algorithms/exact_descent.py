"""The update of `descent` where the solver gives exact responses.

Each update takes a new board, and finds the best response to the policy π there. It then ascends

    Σ_s w(s) Σ_a π(s, a) A(s, a)

where A is the exact advantage against that response. The weight w is the chance that the cards and
the response lead to s, times the root of the seat's own reach: with the whole of it, as in the true
gradient, the lines that the policy has given up would never improve.
"""

from collections import deque
from statistics import fmean
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks.running import device_of, run_network
from pokerzoo.training.ranges.boards import TUNING_SEED
from pokerzoo.training.selfplay.optimizer import update_moving_average
from pokerzoo.training.selfplay.ppo import PPO
from pokerzoo.training.solving import Endgame, boards_of
from pokerzoo.training.solving.information_sets import InformationSets

_BOARDS = 8  # that a gradient step learns from; one alone would pull toward its own face-up cards
_LEAST_STAKE = 0.1  # chips or points, so that a set whose moves are all alike is sampled too
Batch = dict[str, Tensor]


class ExactDescent:
    """Trains the network of `ppo` with its optimiser and penalties. A step is a sampled set."""

    def __init__(self, ppo: PPO):
        self._ppo, self._specs = ppo, ppo.config.specs()
        self._latest: deque[Batch] = deque(maxlen=_BOARDS)

    def learn(self, steps: int) -> dict[str, float]:
        ppo, config = self._ppo, self._ppo.config
        spec = self._specs[ppo.random.integers(len(self._specs))]
        board = next(boards_of(spec, int(ppo.random.integers(TUNING_SEED + 1, 2**63))))
        agent = NeuralAgent(cast(Any, ppo.network.eval()), spec)
        sets = Endgame(board, num_threads=config.threads).action_values(agent, "best_response")
        self._latest.append(self._sample(sets, agent))

        ppo.steps, rate = steps, config.scheduled(config.learning_rate, steps)
        ppo.optimizer.set_learning_rate(rate)
        ppo.network.train()
        for _ in range(config.epochs * max(config.rollout_size // config.minibatch, 1)):
            ppo.optimizer.zero_grad()
            for sample in self._latest:
                count = max(config.minibatch // len(self._latest), 2)
                rows = torch.as_tensor(ppo.random.integers(config.rollout_size, size=count))
                loss = self._loss({name: each[rows] for name, each in sample.items()})
                torch.autograd.backward(loss / len(self._latest))
            nn.utils.clip_grad_norm_(ppo.network.parameters(), config.max_grad_norm)
            ppo.optimizer.step()
        if ppo.magnet:
            update_moving_average(ppo.magnet, ppo.network, 1 - config.magnet_averaging)
        return {"learning_rate": rate, "board_exploitability": -fmean(sets.rewards)}

    def _sample(self, sets: InformationSets, agent: NeuralAgent) -> Batch:
        """Draw sets by their weight and by what is at stake, and weight them to undo the latter."""
        config, reached = self._ppo.config, np.flatnonzero(sets.rival_reach * sets.reach)
        policy, rival_reach = sets.probabilities[reached], sets.rival_reach[reached]
        q = sets.values[reached] / rival_reach[:, None]
        values = (policy * q).sum(axis=1)
        advantages = (q - values[:, None]) * sets.legal[reached]
        stakes = (np.sqrt(policy) * np.abs(advantages)).sum(axis=1) + _LEAST_STAKE
        odds = rival_reach * np.sqrt(sets.reach[reached]) * stakes
        rows = self._ppo.random.choice(len(odds), config.rollout_size, p=odds / odds.sum())
        numbers = {
            "probabilities": policy[rows],
            "advantages": advantages[rows] * config.reward_scale,
            "target": values[rows] * config.reward_scale,
            "weight": 1 / stakes[rows] / np.mean(1 / stakes[rows]),
        }
        arrays = {name: each.astype(np.float32) for name, each in numbers.items()}
        arrays |= agent.needs.inputs(agent.spec, sets.turns(reached[rows]))
        device = device_of(self._ppo.network)
        return {name: torch.as_tensor(each, device=device) for name, each in arrays.items()}

    def _loss(self, batch: Batch) -> Tensor:
        ppo, config = self._ppo, self._ppo.config
        log_policy, values, _ = run_network(ppo.network, batch)
        gains = batch["advantages"] - config.scheduled(config.entropy, ppo.steps) * log_policy
        gain = (log_policy.softmax(dim=1) * gains).sum(dim=1) @ batch["weight"] / len(values)
        value_loss = nn.functional.mse_loss(values, batch["target"])
        return config.value_weight * value_loss - gain + ppo.penalty(batch, log_policy)
