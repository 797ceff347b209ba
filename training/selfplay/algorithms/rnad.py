"""Regularised Nash dynamics (R-NaD; Perolat et al., arXiv 2206.15378).

Each round transforms the rewards: for its move a, the mover pays its rival

    η · log(π(a) / π_reg(a))

Replicator dynamics find the equilibrium of that game, which becomes the next π_reg. The dynamics
are neural (NeuRD): each logit moves by its action's advantage, unless it is already beyond ±β.

Departures from the paper:
- Rollouts are on-policy, so λ-returns stand in for V-trace, and there is no target network.
  `averaging` gives the moving average that the paper plays.
- π_reg changes at once, and is not blended with the one before.
- Payments are their expectation under π, which has less variance.
- The policy is not rounded or thresholded afterwards.
"""

import copy
from statistics import fmean
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import positive_number, whole_number
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks import run_network
from pokerzoo.training.selfplay.algorithm import (
    Algorithm,
    Batch,
    Part,
    Rollout,
    check_two_players,
    register_algorithm,
    replay,
)
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.optimizer import AdamAndMuon
from pokerzoo.training.selfplay.tables import Tables

_LARGEST_WEIGHT = 20  # of an action that was unlikely to be sampled


@register_algorithm("rnad")
class RNaD(Algorithm):
    """`eta` is in the units of the rewards, after `reward_scale`."""

    config_keys = {*Algorithm.config_keys, "optimizer"} - {"entropy"}
    config_defaults: ClassVar[dict[str, Any]] = {
        "opponents": {"self": 1},
        "learn_from": "every_seat",
    }

    def __init__(
        self,
        network: nn.Module,
        config: TrainConfig,
        eta: float = 0.05,
        rounds: int = 10,
        beta: float = 4,
    ):
        super().__init__(network, config)
        check_two_players(config)
        self.eta, self.beta = positive_number("eta", eta), positive_number("beta", beta)
        self.rounds = whole_number("rounds", rounds, 1, 10**6)
        self.regulariser = copy.deepcopy(network).eval()
        self.optimizer = AdamAndMuon(network, muon=config.optimizer == "muon")

    def act(self, player: NeuralAgent, turns: Turns, tables: Tables) -> dict[str, Array]:
        arrays = super().act(player, turns, tables)
        with torch.no_grad():
            log_regulariser = run_network(self.regulariser, arrays).log_probabilities.cpu().numpy()
        log_ratios = np.log(arrays["probabilities"].clip(1e-30)) - log_regulariser
        return arrays | {
            "log_regulariser": log_regulariser,
            "payment": self.eta * (arrays["probabilities"] * log_ratios).sum(axis=1),
            "hand": tables.batch.array["deals"][turns["table"]],
        }

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        config = self.config
        rate = config.scheduled(config.learning_rate, steps)
        self.optimizer.set_learning_rate(rate)
        rollout.arrays["reward"] += received_payments(rollout) - rollout["payment"]
        advantages = rollout.advantages(rollout["value"], config.gamma, config.gae_lambda)
        losses = [
            self._gradient_step(batch)
            for _ in range(config.epochs)
            for batch in rollout.minibatches(
                config.minibatch, self.random, self.network, advantage=advantages
            )
        ]
        if config.passes_mark(steps, self.rounds):
            self.regulariser.load_state_dict(self.network.state_dict())
        return {"learning_rate": rate, "value_loss": fmean(losses)}

    def saved(self) -> dict[str, Part]:
        return {"optimizer": self.optimizer, "regulariser": self.regulariser}

    def _gradient_step(self, batch: Batch) -> float:
        log_policy, values, _ = replay(self.network, batch)
        value_loss = nn.functional.mse_loss(values, batch["value"] + batch["advantage"])
        loss = self._neurd_loss(batch, log_policy) + self.config.value_weight * value_loss
        self.optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.network.parameters(), self.config.max_grad_norm)
        self.optimizer.step()
        return value_loss.item()

    def _neurd_loss(self, batch: Batch, log_policy: Tensor) -> Tensor:
        legal, actions = batch["action_mask"].float(), batch["action"][:, None]
        logits = log_policy * legal
        logits = (logits - logits.sum(dim=1, keepdim=True) / legal.sum(dim=1, keepdim=True)) * legal
        with torch.no_grad():
            # Q − V: each action's own payment, and for the one taken what came of it.
            q = -self.eta * (log_policy - batch["log_regulariser"]) * legal
            weights = (1 / batch["probabilities"].gather(1, actions)).clamp(max=_LARGEST_WEIGHT)
            q.scatter_add_(1, actions, weights * (batch["advantage"] + batch["payment"])[:, None])
            forces = (q - (log_policy.softmax(dim=1) * q).sum(dim=1, keepdim=True)) * legal
            forces *= logits * forces.sign() < self.beta
        return -(logits * forces).sum(dim=1).mean()


def received_payments(rollout: Rollout) -> Array:
    """What each decision's seat is paid for its rival's moves, until it decides again."""
    order = np.argsort(rollout["table"], kind="stable")
    tables, hands, seats = (rollout[name][order] for name in ("table", "hand", "seat"))
    same_hand = np.append(False, (tables[1:] == tables[:-1]) & (hands[1:] == hands[:-1]))
    starts_run = ~same_hand | (seats != np.roll(seats, 1))  # of one seat's moves in a row
    run_start = np.maximum.accumulate(np.where(starts_run, np.arange(len(order)), 0))
    answers = same_hand[run_start]
    payees = order[run_start[answers] - 1]
    return np.bincount(payees, rollout["payment"][order][answers], len(order))
