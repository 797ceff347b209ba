"""Temporal-difference learning of who wins each column, for the network `israeli_poker_search`.

A hand then teaches five results in place of one score, and each result has few causes.
"""

from dataclasses import replace
from statistics import fmean

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import positive_number
from pokerzoo.envs.israeli_poker.rules.state import NUM_COLUMNS
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks.protocol import ILLEGAL
from pokerzoo.training.networks.running import device_of
from pokerzoo.training.networks.searching.israeli_poker import IsraeliPokerSearchNetwork
from pokerzoo.training.selfplay.algorithm import (
    END,
    Algorithm,
    Batch,
    Part,
    Rollout,
    register_algorithm,
)
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.optimizer import AdamAndMuon
from pokerzoo.training.selfplay.tables import Tables


@register_algorithm("column_td")
class ColumnTD(Algorithm):
    """`exploring` is the temperature, in points, of its moves outside the search."""

    config_keys = ("minibatch", "epochs", "learning_rate", "gae_lambda")
    network: IsraeliPokerSearchNetwork

    def __init__(self, network: nn.Module, config: TrainConfig, exploring: float = 0.03):
        if not isinstance(network, IsraeliPokerSearchNetwork):
            raise ValueError("it needs the architecture israeli_poker_search")
        super().__init__(network, config)
        self.exploring = positive_number("exploring", exploring)
        self.optimizer = AdamAndMuon(network, muon=True, muon_decay=0.02, betas=(0.9, 0.99))

    def saved(self) -> dict[str, Part]:
        return {"optimizer": self.optimizer}

    @torch.inference_mode()
    def act(self, player: NeuralAgent, turns: Turns, tables: Tables) -> dict[str, Array]:
        network = player.network
        assert isinstance(network, IsraeliPokerSearchNetwork)
        inputs = player.needs.inputs(player.spec, turns, player.threads)
        observations, masks = (
            torch.as_tensor(array, device=device_of(network)) for array in inputs.values()
        )
        chances = network.chances(observations)
        scores = network.expected_scores(observations, chances).masked_fill(masks == 0, ILLEGAL)
        searched, best = network.is_searched(observations), scores.argmax(dim=1)
        probabilities = (scores / self.exploring).softmax(dim=1).cpu().numpy()
        actions = player.sample(probabilities)
        rows, after = np.arange(len(actions)), chances.cpu().numpy()
        return {
            **inputs,
            "action": actions,
            "probabilities": probabilities,
            "value": scores.amax(dim=1).cpu().numpy(),
            "searched": searched.cpu().numpy(),
            "after_move": after[rows, actions],
            "after_best": after[rows, best.cpu().numpy()],
            "won": np.full((len(rows), NUM_COLUMNS), np.nan, np.float32),
        }

    def review(self, tables: Tables, rows: Array, seats: Array) -> dict[str, Array]:
        values = tables.batch.array["shown_values"][rows, : 2 * NUM_COLUMNS]
        first_leads = np.sign(values[:, 0::2] - values[:, 1::2])
        return {"won": (1 + first_leads * (1 - 2 * seats[:, None])) / 2}

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        config = self.config
        rate = config.scheduled(config.learning_rate, steps)
        self.optimizer.set_learning_rate(rate)
        goal = {"target": column_targets(rollout, config.gae_lambda)}
        rollout = replace(rollout, ready=rollout.ready[~rollout["searched"][rollout.ready]])
        if not len(rollout.ready):  # from a start in the last row
            return {}
        losses = [
            self._gradient_step(batch)
            for _ in range(config.epochs)
            for batch in rollout.minibatches(config.minibatch, self.random, self.network, **goal)
        ]
        return {"learning_rate": rate, "value_loss": fmean(losses)}

    def _gradient_step(self, batch: Batch) -> float:
        log_odds = self.network.log_odds_after(batch["observation"], batch["action"])
        loss = binary_cross_entropy_with_logits(log_odds, batch["target"])
        self.network.zero_grad()
        torch.autograd.backward(loss)
        self.optimizer.step()
        return loss.item()


def column_targets(rollout: Rollout, trace: float) -> Array:
    """λ-returns to the end of the hand, less whatever the exploring moves gave away."""
    ended = ~np.isnan(rollout["won"][:, 0])
    following = np.where(ended, END, rollout["next"])
    given_away = (rollout["after_best"] - rollout["after_move"]).take(following, 0, mode="clip")
    rewards = np.where(ended[:, None], rollout["won"], given_away)
    gains = [
        Rollout({"next": following, "reward": reward}, rollout.ready, {}).advantages(own, 1, trace)
        for reward, own in zip(rewards.T, rollout["after_move"].T, strict=True)
    ]
    return np.asarray(rollout["after_move"] + np.stack(gains, axis=1)).clip(0, 1)
