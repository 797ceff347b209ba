"""Neural fictitious self-play (Heinrich and Silver, arXiv 1603.01121).

Each seat plays a hand by an ε-greedy best response with probability η, and otherwise by the average
policy. The response is learned by Q-learning, from all hands. The average policy, which is the
run's network, imitates a reservoir of all the responses' moves so far.

docs/algorithms.md lists the departures from the paper.
"""

import copy
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import positive_number
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks import run_network
from pokerzoo.training.networks.running import Outputs, device_of
from pokerzoo.training.selfplay.algorithm import Algorithm, Part, Rollout, register_algorithm
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.optimizer import AdamAndMuon
from pokerzoo.training.selfplay.reservoir import Reservoir
from pokerzoo.training.selfplay.tables import Tables


@register_algorithm("nfsp")
class NFSP(Algorithm):
    """`epsilon` is the first ε, which falls linearly to 0."""

    config_keys = ("minibatch", "epochs", "optimizer", "learning_rate", "gamma", "max_grad_norm")
    config_defaults: ClassVar[dict[str, Any]] = {
        "opponents": {"self": 1},
        "learn_from": "every_seat",
        "averaging": 0,  # its policy is an average already
    }

    def __init__(
        self,
        network: nn.Module,
        config: TrainConfig,
        eta: float = 0.25,
        epsilon: float = 0.1,
        reservoir: int = 200_000,
    ):
        super().__init__(network, config)
        self.eta, self.epsilon = positive_number("eta", eta), positive_number("epsilon", epsilon)
        if max(eta, epsilon) > 1:
            raise ValueError("it needs an eta and an epsilon of at most 1")
        self.reservoir = Reservoir(reservoir, network, config.specs()[0], ["greedy"])
        self.q_network = copy.deepcopy(network)
        self.optimizer = AdamAndMuon(
            nn.ModuleList([network, self.q_network]), config.optimizer == "muon"
        )
        self.steps = torch.tensor(0)  # before the rollout that is being played
        self.responding = torch.zeros(config.num_envs, MAX_PLAYERS, dtype=torch.bool)

    def act(self, player: NeuralAgent, turns: Turns, tables: Tables) -> dict[str, Array]:
        arrays = super().act(player, turns, tables)
        with torch.no_grad():
            q = q_values(run_network(self.q_network.eval(), arrays)).cpu().numpy()
        responding = self.responding.numpy()[turns["table"], turns["seat"]]
        greedy, exploring = q.argmax(axis=1), self.random.random(len(q)) < self._epsilon()
        response = np.where(exploring, player.sample(turns["action_mask"]), greedy)
        actions = np.where(responding, response, arrays["action"])
        return arrays | {
            "action": actions,
            "greedy": greedy,
            "responding": responding,
            "best_q": q.max(axis=1),
        }

    def review(self, tables: Tables, rows: Array, seats: Array) -> dict[str, Array]:
        self.responding.numpy()[rows] = self.random.random((len(rows), MAX_PLAYERS)) < self.eta
        return {}

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        config, best = self.config, rollout["best_q"]
        rate = config.scheduled(config.learning_rate, steps)
        self.optimizer.set_learning_rate(rate)
        responses = rollout.ready[rollout["responding"][rollout.ready]]
        self.reservoir.add(rollout.arrays, responses, self.random)
        targets = best + rollout.advantages(best, config.gamma, gae_lambda=0)  # r + γ max Q(s′, ·)
        losses = []
        for _ in range(config.epochs):
            for batch in rollout.minibatches(
                config.minibatch, self.random, self.network, target=targets
            ):
                q = q_values(run_network(self.q_network.train(), batch))
                q_loss = nn.functional.mse_loss(
                    q.gather(1, batch["action"][:, None])[:, 0], batch["target"]
                )
                losses.append(torch.stack([q_loss, self._imitation_loss()]))
                self.optimizer.zero_grad()
                torch.autograd.backward(losses[-1].sum())
                for network in self.network, self.q_network:
                    nn.utils.clip_grad_norm_(network.parameters(), config.max_grad_norm)
                self.optimizer.step()
        q_loss, imitation_loss = torch.stack(losses).mean(dim=0).tolist()
        figures = {"learning_rate": rate, "epsilon": self._epsilon()}
        self.steps.fill_(steps + config.rollout_size)
        return figures | {"q_loss": q_loss, "imitation_loss": imitation_loss}

    def saved(self) -> dict[str, Part]:
        return {
            "optimizer": self.optimizer,
            "q_network": self.q_network,
            "responding": self.responding,
            "steps": self.steps,
            **self.reservoir.saved(),
        }

    def _epsilon(self) -> float:
        return self.config.scheduled((self.epsilon, 0), int(self.steps))

    def _imitation_loss(self) -> Tensor:
        if not len(self.reservoir):
            return torch.zeros((), device=device_of(self.network))
        batch = self.reservoir.sample(self.config.minibatch, self.random)
        log_policy = run_network(self.network.train(), batch).log_probabilities
        return nn.functional.nll_loss(log_policy, batch["greedy"])


def q_values(outputs: Outputs) -> Tensor:
    logits = outputs.log_probabilities
    return outputs.values[:, None] + logits - logits.amax(dim=1, keepdim=True)
