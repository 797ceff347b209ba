"""Our network as a policy for MaskablePPO."""

from typing import Any

import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import ConstantSchedule
from torch import Tensor

from pokerzoo.envs import GameSpec
from pokerzoo.training.networks.slots import make_network

_KEPT = "observation_space", "action_space", "optimizer_class", "optimizer_kwargs"


class SlotPolicy(MaskableActorCriticPolicy):
    """Give it `policy_kwargs={"spec": env.game_spec}`, and the network's design if you like.

    It works on log-probabilities directly: building a torch distribution for each minibatch costs
    about as much as this small network does.
    """

    def __init__(
        self,
        *args: Any,
        spec: GameSpec,
        slot_width: int = 48,
        table_width: int = 64,
        architecture: str = "slots",
        **kwargs: Any,
    ):
        self._design = spec, slot_width, table_width, architecture
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        self.network = make_network(*self._design)
        keywords = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        if self.optimizer_class is torch.optim.Adam and "foreach" not in keywords:
            keywords.setdefault("fused", True)
        self.optimizer = self.optimizer_class(self.parameters(), **keywords)

    def save(self, path: str) -> None:
        """For `load`, which must also be told the network's design."""
        names = "spec", "slot_width", "table_width", "architecture"
        keywords: dict[str, Any] = dict(zip(names, self._design, strict=True))
        keywords |= {name: getattr(self, name) for name in _KEPT}
        keywords["lr_schedule"] = ConstantSchedule(self.optimizer.param_groups[0]["lr"])
        torch.save({"state_dict": self.state_dict(), "data": keywords}, path)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self._run(obs, action_masks)
        scores = log_probabilities
        if not deterministic:  # the Gumbel-max trick
            scores = scores - (-torch.rand_like(scores).clamp_(min=1e-20).log_()).log_()
        actions = scores.argmax(dim=1)
        return actions, values, log_probabilities.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self._run(obs, action_masks)
        entropy = -(log_probabilities.softmax(dim=1) * log_probabilities).sum(dim=1)
        return values, log_probabilities.gather(1, actions[:, None])[:, 0], entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self._run(obs, None)[1]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self._run(obs, action_masks)[0])

    def _run(self, observations: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        if masks is not None:
            masks = torch.as_tensor(masks, device=self.device).reshape(len(observations), -1)
        outputs: tuple[Tensor, Tensor] = self.network(observations, masks)
        return outputs
