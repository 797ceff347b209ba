"""Regularised Nash dynamics (R-NaD; Perolat et al., arXiv 2206.15378).

Each round transforms the rewards: for its move a, the mover pays its rival

    η · log(π(a) / π_reg(a))

Replicator dynamics find the equilibrium of that game, which becomes the next π_reg. The dynamics
are neural (NeuRD): each logit moves by its action's advantage, unless it is already beyond ±β.

docs/algorithms.md lists the departures from the paper.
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

_CLIP = 10_000  # of an advantage, and of the gradient; it only guards against overflow


@register_algorithm("rnad")
class RNaD(Algorithm):
    """`eta` is in the units of the rewards, after `reward_scale`."""

    config_keys = {*Algorithm.config_keys, "optimizer"} - {"entropy"}
    config_defaults: ClassVar[dict[str, Any]] = {
        "opponents": {"self": 1},
        "learn_from": "every_seat",
        "max_grad_norm": _CLIP,
    }

    def __init__(
        self,
        network: nn.Module,
        config: TrainConfig,
        eta: float = 0.05,
        rounds: int = 10,
        beta: float = 2,
    ):
        super().__init__(network, config)
        check_two_players(config)
        seated = {name for name, share in config.opponents.items() if share}
        if config.learn_from != "every_seat" or seated != {"self"} or config.gamma != 1:
            raise ValueError(
                'it needs learn_from = "every_seat", no opponent but "self", and gamma = 1, '
                "or its game is not zero-sum"
            )
        self.eta, self.beta = positive_number("eta", eta), positive_number("beta", beta)
        self.rounds = whole_number("rounds", rounds, 1, 10**6)
        self.regulariser = copy.deepcopy(network).eval()
        self.optimizer = AdamAndMuon(
            network, config.optimizer == "muon", betas=(0.0, 0.999), eps=1e-7
        )

    def act(self, player: NeuralAgent, turns: Turns, tables: Tables) -> dict[str, Array]:
        arrays = super().act(player, turns, tables)
        with torch.no_grad():
            log_regulariser = run_network(self.regulariser, arrays).log_probabilities.cpu().numpy()
        log_ratios = np.log(arrays["probabilities"].clip(1e-30)) - log_regulariser
        return arrays | {
            "log_regulariser": log_regulariser,
            "payment": self.eta * (arrays["probabilities"] * log_ratios).sum(axis=1),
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
            weights = 1 / batch["probabilities"].gather(1, actions)
            q.scatter_add_(1, actions, weights * (batch["advantage"] + batch["payment"])[:, None])
            forces = (q - (log_policy.softmax(dim=1) * q).sum(dim=1, keepdim=True)) * legal
            forces = forces.clamp(-_CLIP, _CLIP) * (logits * forces.sign() < self.beta)
        return -(logits * forces).sum(dim=1).mean()


def received_payments(rollout: Rollout) -> Array:
    """Return what each decision's seat is paid for its rival's moves, until it decides again."""
    seats, following = rollout["seat"], rollout["next_move"]
    received = np.zeros(len(seats), np.float32)
    payees, moves = np.arange(len(seats)), following
    while (by_rival := (moves >= 0) & (seats[moves.clip(0)] != seats[payees])).any():
        payees, moves = payees[by_rival], moves[by_rival]
        received[payees] += rollout["payment"][moves]
        moves = following[moves]
    return received
