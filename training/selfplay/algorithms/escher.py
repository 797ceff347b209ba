"""ESCHER (McAleer et al., arXiv 2206.04122): deep CFR without importance sampling.

At each table one seat, the traverser, plays uniformly at random, and the other plays the present
policy π, which is regret matching on the network R. A critic q sees both seats' cards, and so
estimates the regret of every move at once:

    r(h, a) = q(h, a) − Σ π(s, b) q(h, b)

The traverser samples by a fixed policy, so these need no weights. R learns their mean over all
iterations t, and the run's network the mean of π, both weighted by t as in linear CFR.

docs/algorithms.md lists the departures from the paper. This file uses only public names.
"""

import copy
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks import run_network
from pokerzoo.training.selfplay import Algorithm, Reservoir, Rollout, Tables, register_algorithm
from pokerzoo.training.selfplay.config import TrainConfig

Arrays = dict[str, NDArray[Any]]
Batch = dict[str, Tensor]
CRITIC_WIDTH = 64


@register_algorithm("escher")
class ESCHER(Algorithm):
    """Each rollout is one iteration. `reservoir` is the capacity of each of the two."""

    config_keys = ("minibatch", "epochs", "learning_rate", "gae_lambda", "max_grad_norm")
    config_defaults: ClassVar[dict[str, Any]] = {
        "opponents": {"self": 1},
        "learn_from": "every_seat",
        "averaging": 0,  # its policy is an average already
    }

    def __init__(self, network: nn.Module, config: TrainConfig, reservoir: int = 100_000):
        super().__init__(network, config)
        specs, seated = config.specs(), {name for name, n in config.opponents.items() if n}
        if any(spec.num_players != 2 for spec in specs):
            raise ValueError("it needs two players")
        if config.learn_from != "every_seat" or seated != {"self"}:
            raise ValueError('it needs learn_from = "every_seat", and no opponent but "self"')
        self.regrets = Reservoir(reservoir, network, specs[0], ["regret", "t"])
        self.policies = Reservoir(reservoir, network, specs[0], ["policy", "t"])
        self.regret_network = copy.deepcopy(network)
        self.critic = Critic(network, specs[0].observation_size, specs[0].num_actions)
        self.networks = nn.ModuleList([network, self.regret_network, self.critic])
        self.optimizer = torch.optim.Adam(self.networks.parameters(), fused=True)
        self.traverser = torch.as_tensor(self.random.integers(2, size=config.num_envs))

    @torch.no_grad()
    def act(self, player: NeuralAgent, turns: Arrays, tables: Tables) -> Arrays:
        arrays, rows, legal = (
            super().act(player, turns, tables),
            turns["table"],
            turns["action_mask"],
        )
        regrets = per_move(self.regret_network.eval(), arrays).cpu().numpy()
        policy = regret_matching(regrets, legal)
        traversing = turns["seat"] == self.traverser.numpy()[rows]
        sampling = np.where(traversing[:, None], legal, policy)
        rivals = np.zeros(tables.num_envs, np.int64)
        rivals[rows] = 1 - turns["seat"]
        return arrays | {
            "action": (sampling / self.random.exponential(size=legal.shape)).argmax(axis=1),
            "policy": policy,
            "traversing": traversing,
            "views": np.hstack([tables.observe(each)[0][rows] for each in (1 - rivals, rivals)]),
        }

    def review(self, tables: Tables, rows: NDArray[Any], seats: NDArray[Any]) -> Arrays:
        self.traverser.numpy()[rows] = self.random.integers(2, size=len(rows))
        return {}

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        config, ready = self.config, rollout.ready
        rate = self.optimizer.param_groups[0]["lr"] = config.scheduled(config.learning_rate, steps)
        with torch.no_grad():
            q = self.critic.eval()(rollout.arrays).cpu().numpy()
        values = (rollout["policy"] * q).sum(axis=1)
        regret = q - values[:, None]
        t = np.full(len(q), steps / config.rollout_size + 1, np.float32)
        arrays, traversing = (
            rollout.arrays | {"regret": regret, "t": t},
            rollout["traversing"][ready],
        )
        self.regrets.add(arrays, ready[traversing], self.random)
        self.policies.add(arrays, ready[~traversing], self.random)

        # Q(λ): taking each move's regret out of the rewards leaves the return of playing π.
        taken = regret[np.arange(len(q)), rollout["action"]]
        rollout.arrays["reward"] -= taken
        targets = values + taken + rollout.advantages(values, 1, config.gae_lambda)
        traversed = Rollout(rollout.arrays, ready[traversing], {})
        if not (len(self.policies) and len(traversed.ready)):
            return {}
        losses = [
            self._gradient_step(dict(batch))
            for _ in range(config.epochs)
            for batch in traversed.minibatches(
                max(config.minibatch // 2, 1), self.random, self.network, target=targets
            )
        ]
        names = "value_loss", "regret_loss", "imitation_loss"
        return {"learning_rate": rate} | dict(zip(names, np.mean(losses, axis=0), strict=True))

    def saved(self) -> dict[str, Any]:
        parts: dict[str, Any] = {"regret_network": self.regret_network, "critic": self.critic}
        parts |= {"optimizer": self.optimizer, "traverser": self.traverser}
        return parts | self.regrets.saved("regret_") | self.policies.saved("policy_")

    def _gradient_step(self, fresh: Batch) -> list[float]:
        """Train the critic on new decisions, and the others on samples of their reservoirs."""
        self.networks.train()
        q = self.critic(fresh).gather(1, fresh["action"][:, None])[:, 0]
        value_loss = nn.functional.mse_loss(q, fresh["target"])

        past = self.regrets.sample(self.config.minibatch, self.random)
        errors = (per_move(self.regret_network, past) - past["regret"]) * past["action_mask"]
        regret_loss = errors.square().sum(dim=1) @ past["t"] / past["t"].sum()

        past = self.policies.sample(self.config.minibatch, self.random)
        log_policy = run_network(self.network, past).log_probabilities
        imitation_loss = -(past["policy"] * log_policy).sum(dim=1) @ past["t"] / past["t"].sum()

        self.optimizer.zero_grad()
        torch.autograd.backward(value_loss + regret_loss + imitation_loss)
        for network in self.networks:
            nn.utils.clip_grad_norm_(network.parameters(), self.config.max_grad_norm)
        self.optimizer.step()
        return [value_loss.item(), regret_loss.item(), imitation_loss.item()]


class Critic(nn.Module):
    """q(h, ·): a network on the mover's own view, plus a correction from both seats' views."""

    def __init__(self, network: nn.Module, view_size: int, num_actions: int):
        super().__init__()
        self.own = copy.deepcopy(network)
        last = nn.Linear(CRITIC_WIDTH, num_actions)
        nn.init.zeros_(last.weight)
        self.correction = nn.Sequential(nn.Linear(2 * view_size, CRITIC_WIDTH), nn.ReLU(), last)
        self.to(next(network.parameters()).device)

    def forward(self, inputs: dict[str, Any]) -> Tensor:
        own = per_move(self.own, inputs)
        return torch.add(own, self.correction(torch.as_tensor(inputs["views"]).to(own)))


def per_move(network: nn.Module, inputs: dict[str, Any]) -> Tensor:
    """Read any network as one number for each legal move: its value plus the centred logit."""
    log_policy, values, _ = run_network(network, inputs)
    legal = torch.as_tensor(inputs["action_mask"]).to(values)
    centre = (log_policy * legal).sum(dim=1) / legal.sum(dim=1)
    return (log_policy + (values - centre)[:, None]) * legal


def regret_matching(regrets: NDArray[Any], legal: NDArray[Any]) -> NDArray[Any]:
    """Play in proportion to the positive regrets, or the best move if there are none."""
    positive = regrets.clip(min=0) * legal
    best = np.eye(legal.shape[1])[np.where(legal, regrets, -np.inf).argmax(axis=1)]
    weights = np.where(positive.any(axis=1, keepdims=True), positive, best)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
