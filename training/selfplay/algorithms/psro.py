"""Policy-space response oracles (PSRO; Lanctot et al., arXiv 1711.00832).

Each round trains a best response to a mixture of the population, adds it to the population, plays
it against the other members, and solves that table of payoffs for the next mixture. A run's
checkpoints hold the mixture.

Departures from the paper:
- There is one population, whose members play both seats, and its mixture is a Nash equilibrium.
- The oracle is PPO. It goes on from the last response, with its schedules begun anew.
- The hands that fill the table of payoffs are not learned from, so they count as no steps.
- Once the population is full, as in an extended run, a response replaces the least played member.
"""

from statistics import fmean
from typing import Any, ClassVar, cast

import torch
from torch import nn

from pokerzoo.envs.checks import whole_number
from pokerzoo.training.agents.mixture import Mixture
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.arena.ratings import nash_mixture
from pokerzoo.training.networks import make_network
from pokerzoo.training.networks.population import MAX_MEMBERS, Population
from pokerzoo.training.networks.running import device_of
from pokerzoo.training.selfplay.algorithm import (
    Part,
    Rollout,
    check_two_players,
    register_algorithm,
)
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.ppo import PPO


@register_algorithm("psro")
class PSRO(PPO):
    """`deals` are played between each two members."""

    config_keys = set(PPO.config_keys) - {"magnet", "magnet_averaging", "proximity"}
    config_defaults: ClassVar[dict[str, Any]] = {
        "opponents": {"self": 1},
        "learn_from": "one_seat",
        "averaging": 0,
        "entropy": [0.1, 0.02],  # in each round, or a response keeps the last one's pure moves
    }
    data_parallel = False

    def __init__(
        self, network: nn.Module, config: TrainConfig, rounds: int = 16, deals: int = 2000
    ):
        super().__init__(network, config)
        spec = config.specs()[0]
        check_two_players(config)
        if config.averaging:
            raise ValueError("it needs averaging = 0, since its checkpoints hold a mixture")
        self.rounds = whole_number("rounds", rounds, 1, MAX_MEMBERS - 1)
        self.deals = whole_number("deals", deals, 2, 10**6)
        size = self.rounds + 1
        self.population = cast(
            Population, make_network(spec, "population", member=network.design, size=size)
        )
        self.population.members.to(device_of(network)).eval()[0].load_state_dict(
            network.state_dict()
        )
        self.count, self.payoffs = torch.tensor(1), torch.zeros(size, size, dtype=torch.float64)
        members = [NeuralAgent(member, spec) for member in self.population.members]
        self.self_opponent = mixture = Mixture(
            members, self.population.weights.tolist(), spec, seed=0
        )
        mixture.weights = self.population.weights.numpy()  # a view, which follows the population
        self.checkpoint_network = self.population

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        figures = super().learn(rollout, steps * self.rounds % self.config.total_steps)
        if self.config.passes_mark(steps, self.rounds):
            self._add_response()
        return figures | {"support": self.population.weights.count_nonzero().item()}

    def saved(self) -> dict[str, Part]:
        return super().saved() | {
            "population": self.population,
            "count": self.count,
            "payoffs": self.payoffs,
        }

    def _add_response(self) -> None:
        members, weights, count = self.population.members, self.population.weights, int(self.count)
        new = count if count < len(members) else int(weights.argmin())
        members[new].load_state_dict(self.network.state_dict())
        self.count.fill_(count := max(count, new + 1))
        for other in set(range(count)) - {new}:
            payoff = self._payoff(members[new], members[other])
            self.payoffs[new, other], self.payoffs[other, new] = payoff, -payoff
        weights[:count] = torch.as_tensor(nash_mixture(self.payoffs[:count, :count].numpy()))

    def _payoff(self, *networks: Any) -> float:
        specs, seed = self.config.specs(), int(self.random.integers(2**63))
        agents = [NeuralAgent(network, specs[0]) for network in networks]
        deals = max(self.deals // len(specs), 2)
        return fmean(
            evaluate(spec, agents, deals=deals, seed=seed).results[0].mean for spec in specs
        )
