"""Exploitability descent (Lockhart et al., arXiv 1903.05614).

Each update is a policy gradient against a best response to the present policy. Self-play teaches
no defence against an opponent who reads the whole history, and this does.

Departures from the paper:
- The response is the agent `plan`, so it departs from the policy only where `plan` searches.
- The gradient is PPO's, from sampled hands.
"""

import copy
from typing import Any, ClassVar

from torch import nn

from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.agents.planning import Planner
from pokerzoo.training.selfplay.algorithm import Part, Rollout, register_algorithm
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.ppo import PPO


@register_algorithm("descent")
class ExploitabilityDescent(PPO):
    config_defaults: ClassVar[dict[str, Any]] = {"opponents": {"self": 1}, "learn_from": "one_seat"}

    def __init__(self, network: nn.Module, config: TrainConfig, samples: int = 64):
        super().__init__(network, config)
        self.target = copy.deepcopy(network).eval()
        policy = NeuralAgent(self.target, config.specs()[0])
        if any(each.num_players != 2 for each in config.specs()):
            raise ValueError("it needs two players")
        if config.learn_from != "one_seat" or policy.keeps_memory:
            raise ValueError('it needs learn_from = "one_seat", and a network without memory')
        self.self_opponent = Planner(policy, samples=samples, caution=0)

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        figures = super().learn(rollout, steps)
        self.target.load_state_dict(self.network.state_dict())
        return figures

    def saved(self) -> dict[str, Part]:
        return super().saved() | {"target": self.target}
