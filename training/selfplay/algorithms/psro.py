"""Policy-space response oracles (PSRO; Lanctot et al., arXiv 1711.00832).

Each round trains a best response to a mixture of the population, adds it to the population, plays
it against the other members, and solves that table of payoffs for the next mixture. A run's
checkpoints hold the mixture.

The budget pays for every decision: the response's, the mixture's, and those that fill the table.

docs/algorithms.md lists the departures from the paper.
"""

from statistics import fmean
from typing import Any, ClassVar, cast

import torch
from torch import Tensor, nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_number
from pokerzoo.training.agents.base import Turns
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

_FEWEST_DEALS, _MOST_GROWTH = 2, 16  # in a match; and from the deals so far to the next goal


@register_algorithm("psro")
class PSRO(PPO):
    """`deals` is the most that two members play, if the budget allows them."""

    config_keys = set(PPO.config_keys) - {"magnet", "magnet_averaging", "proximity"}
    config_defaults: ClassVar[dict[str, Any]] = {
        "opponents": {"self": 1},
        "learn_from": "one_seat",
        "averaging": 0,
        "entropy": [0.1, 0.02],  # in each round, or a response keeps the last one's pure moves
    }
    data_parallel = False
    rollout_share = (
        3 / 8
    )  # the mixture decides about as often, which leaves a quarter for the table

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
        self.credit = torch.tensor(0)  # steps that the run has counted, and nobody has played yet
        members = [_Charged(member, spec, self.credit) for member in self.population.members]
        self.self_opponent = mixture = Mixture(
            members, self.population.weights.tolist(), spec, seed=0
        )
        mixture.weights = self.population.weights.numpy()  # a view, which follows the population
        self.checkpoint_network = self.population

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        figures = super().learn(rollout, steps * self.rounds % self.config.total_steps)
        self.credit += self.config.rollout_size - len(rollout.ready)
        if self.config.passes_mark(steps, self.rounds):
            self._add_response()
        return figures | {"support": self.population.weights.count_nonzero().item()}

    def saved(self) -> dict[str, Part]:
        return super().saved() | {
            "population": self.population,
            "count": self.count,
            "payoffs": self.payoffs,
            "credit": self.credit,
        }

    def _add_response(self) -> None:
        members, weights, count = self.population.members, self.population.weights, int(self.count)
        new = count if count < len(members) else int(weights.argmin())
        members[new].load_state_dict(self.network.state_dict())
        self.count.fill_(count := max(count, new + 1))
        for done, other in enumerate(sorted(set(range(count)) - {new})):
            allowance = int(self.credit) // (count - 1 - done)
            payoff = self._payoff([members[new], members[other]], allowance)
            self.payoffs[new, other], self.payoffs[other, new] = payoff, -payoff
        weights[:count] = torch.as_tensor(nash_mixture(self.payoffs[:count, :count].numpy()))

    def _payoff(self, networks: list[Any], allowance: int) -> float:
        """Play about `allowance` decisions, in matches whose length the earlier ones show."""
        specs, before = self.config.specs(), int(self.credit)
        agents = [_Charged(network, specs[0], self.credit) for network in networks]
        payoffs: list[float] = []
        deals = _FEWEST_DEALS
        while deals >= _FEWEST_DEALS:
            for spec in specs:
                match = evaluate(spec, agents, deals=deals, seed=int(self.random.integers(2**63)))
                payoffs += match.payoffs[:, 0].tolist()
            affordable = len(payoffs) * allowance // max(before - int(self.credit), 1)
            goal = min(affordable, self.deals, _MOST_GROWTH * len(payoffs))
            deals = (goal - len(payoffs)) // len(specs)
        return fmean(payoffs)


class _Charged(NeuralAgent):
    """A member of the population, each of whose decisions is taken from `credit`."""

    def __init__(self, network: Any, spec: GameSpec, credit: Tensor):
        super().__init__(network, spec)
        self._credit = credit

    def probabilities(self, turns: Turns) -> Array:
        self._credit -= len(turns["action_mask"])
        return super().probabilities(turns)
