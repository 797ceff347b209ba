"""Nash policy gradient (NashPG, arXiv 2510.18183).

Each round solves a game that is regularised toward a reference policy ρ, by minimising

    PPO's loss + α · KL(π ‖ ρ)

and then makes its solution the next ρ. So α stays large, and its bias fades from round to round.

docs/algorithms.md lists the departures from the paper.
"""

import copy

import torch
from torch import Tensor, nn

from pokerzoo.envs.checks import positive_number, whole_number
from pokerzoo.training.selfplay.algorithm import Batch, Part, Rollout, register_algorithm, replay
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.ppo import PPO, mean_kl


@register_algorithm("nash_pg")
class NashPG(PPO):
    config_keys = set(PPO.config_keys) - {"magnet", "magnet_averaging", "proximity"}

    def __init__(
        self, network: nn.Module, config: TrainConfig, alpha: float = 0.2, rounds: int = 25
    ):
        super().__init__(network, config)
        self.alpha = positive_number("alpha", alpha)
        self.rounds = whole_number("rounds", rounds, 1, 10**6)
        self.reference = copy.deepcopy(network).eval()

    def penalty(self, batch: Batch, log_policy: Tensor) -> Tensor:
        with torch.no_grad():
            log_reference = replay(self.reference, batch).log_probabilities
        return self.alpha * mean_kl(log_policy, log_reference)

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        figures = super().learn(rollout, steps)
        if self.config.passes_mark(steps, self.rounds):
            self.reference.load_state_dict(self.network.state_dict())
        return figures

    def saved(self) -> dict[str, Part]:
        return super().saved() | {"reference": self.reference}
