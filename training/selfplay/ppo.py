"""Proximal policy optimisation (Schulman et al., arXiv 1707.06347), with MaskablePPO's update."""

import copy
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import (
    MaskableDictRolloutBufferSamples,
    MaskableRolloutBuffer,
)
from stable_baselines3.common.logger import Logger
from torch import Tensor, nn

from pokerzoo.envs.arrays import Array
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks.running import Outputs, device_of
from pokerzoo.training.selfplay.algorithm import (
    Algorithm,
    Batch,
    Part,
    Rollout,
    register_algorithm,
    replay,
)
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.critic import Critic
from pokerzoo.training.selfplay.optimizer import AdamAndMuon, update_moving_average
from pokerzoo.training.selfplay.policy import NetworkPolicy
from pokerzoo.training.selfplay.schema import PPOKeys
from pokerzoo.training.selfplay.tables import Tables
from pokerzoo.training.selfplay.vec_env import SeatVecEnv

NO_REGULARISERS = {"magnet": 0, "proximity": 0, "log_barrier": 0}  # as a best response needs
_LOGGED = ("entropy_loss", "value_loss", "approx_kl", "clip_fraction", "explained_variance")
_NEVER_PLAYED = -100  # a log-probability below which a move is illegal, or ruled out
_CRITIC_SCALE = 1 / 8  # of the learning rate, since its noise goes straight into the advantages
_MUON_SCALE = 4  # times the learning rate, only from scratch: it would undo trained weights


@register_algorithm("ppo")
class PPO(Algorithm):
    """Proximal policy optimisation, which is the default algorithm.

    To add a term to its loss, subclass it and override `penalty`. To estimate advantages in
    another way, override `advantages`.

    Args:
        network: The network to train.
        config: The run's config.

    Attributes:
        steps: The number of steps that the run made before the present update.
    """

    config_keys: ClassVar[Collection[str]] = tuple(PPOKeys.model_fields)
    data_parallel = True

    def __init__(self, network: nn.Module, config: TrainConfig):
        super().__init__(network, config)
        self.steps, spec, device = 0, config.specs()[0], device_of(network)
        self.magnet = copy.deepcopy(network).eval() if any(config.magnet) else None
        self.critic = Critic(config.specs()).to(device) if config.critic else None
        muon, scale = config.optimizer == "muon", 1 if config.init else _MUON_SCALE
        self.optimizer = AdamAndMuon(network, muon, scale, eps=1e-5)
        if self.critic:
            group = {"params": self.critic.parameters(), "lr_scale": _CRITIC_SCALE}
            self.optimizer.add_param_group(group | {"name": "critic_adam"})
        self._figures: dict[str, list[Tensor]] = defaultdict(list)  # one for each minibatch

        model: Any = MaskablePPO(
            NetworkPolicy,
            SeatVecEnv(spec, num_envs=1),  # for its spaces: the collector does the playing
            learning_rate=lambda _: config.scheduled(config.learning_rate, self.steps),
            n_steps=1,
            batch_size=config.minibatch,
            n_epochs=config.epochs,
            clip_range=config.clip_range,
            vf_coef=config.value_weight,
            max_grad_norm=config.max_grad_norm,
            target_kl=config.target_kl or None,
            rollout_buffer_class=SelfPlayBuffer,
            policy_kwargs={"spec": spec, "network": network},
            device=device,
        )
        self.model = model
        model.policy.optimizer = self.optimizer
        if (
            self.magnet
            or self.critic
            or any(config.proximity + config.log_barrier)
            or type(self).penalty != PPO.penalty
        ):
            model.policy.extra_loss = self._extra_loss
        model.set_logger(Logger(None, []))

    def act(self, player: NeuralAgent, turns: Turns, tables: Tables) -> dict[str, Array]:
        views = {"views": self.critic.views(turns, tables)} if self.critic else {}
        return super().act(player, turns, tables) | views

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        config, model, self.steps = self.config, self.model, steps
        advantages = np.asarray(self.advantages(rollout), np.float32)
        if advantages.shape != rollout["reward"].shape:
            raise ValueError(
                f"advantages must return one number for each of the {len(rollout['reward'])} rows, "
                f"not the shape {list(advantages.shape)}"
            )
        values = self._values(rollout)
        targets = values + rollout.advantages(values, config.gamma, config.gae_lambda)
        model.rollout_buffer.load(rollout, values, advantages, targets, self)
        model.ent_coef = config.scheduled(config.entropy, steps)
        self._figures.clear()
        model.train()
        model.rollout_buffer.reset()
        if self.magnet:
            update_moving_average(self.magnet, self.network, 1 - config.magnet_averaging)

        figures = {"learning_rate": model.lr_schedule(1), "entropy_weight": model.ent_coef}
        figures |= {name: torch.stack(each).mean().item() for name, each in self._figures.items()}
        return figures | {name: model.logger.name_to_value[f"train/{name}"] for name in _LOGGED}

    def advantages(self, rollout: Rollout) -> Array:
        """Estimate how much better each move was than the policy's average. The default is GAE.

        PPO normalises the result in each minibatch. The network's value always learns from the
        λ-returns, whatever an override returns.

        Args:
            rollout: The decisions that were just collected.

        Returns:
            One number for each row of the rollout.
        """
        return rollout.advantages(self._values(rollout), self.config.gamma, self.config.gae_lambda)

    def penalty(self, batch: Batch, log_policy: Tensor) -> Tensor | float:
        """Compute a term to add to the loss of one minibatch.

        PPO's own has three terms. The config's `magnet` weights the KL divergence from a moving
        average of the network, its `proximity` that from the policy that played the rollout, and
        its `log_barrier` a log barrier. They are still added if an override does not call this.

        Args:
            batch: A minibatch from `Rollout.minibatches`, with the further keys "advantage" and
                "target".
            log_policy: The network's log-probabilities for it, with shape `[B, A]` and with
                gradients.

        Returns:
            One number, as a tensor or a float.
        """
        self._own_terms_added, config, references = True, self.config, {}
        if self.magnet:
            with torch.no_grad():
                references["magnet"] = replay(self.magnet, batch).log_probabilities
        if any(config.proximity):
            references["proximity"] = batch["probabilities"].clamp(min=1e-30).log()
        total: Tensor | float = 0.0
        for key, log_reference in references.items():
            divergence = mean_kl(log_policy, log_reference)
            self._figures[f"{key}_kl"].append(divergence.detach())
            total = total + config.scheduled(getattr(config, key), self.steps) * divergence
        if any(config.log_barrier):
            barrier = log_barrier(log_policy, batch["target"].abs() ** config.barrier_power)
            total = total + config.scheduled(config.log_barrier, self.steps) * barrier
        return total

    def saved(self) -> dict[str, Part]:
        parts = {"optimizer": self.optimizer, "magnet": self.magnet, "critic": self.critic}
        return {name: part for name, part in parts.items() if part is not None}

    def _values(self, rollout: Rollout) -> Array:
        return self.critic.values(rollout) if self.critic else rollout["value"]

    def _extra_loss(self, batch: Batch, outputs: Outputs) -> Tensor:
        log_policy, self._own_terms_added = outputs.log_probabilities, False
        copies = {name: each.clone() for name, each in batch.items()}  # a subclass may edit them
        loss = torch.as_tensor(self.penalty(copies, log_policy.clone())).to(log_policy)
        if loss.numel() != 1:
            raise ValueError(f"penalty must return one number, not the shape {list(loss.shape)}")
        if not self._own_terms_added:  # an override of `penalty` must not drop them
            loss = loss + PPO.penalty(self, batch, log_policy)
        if self.critic:  # on the newest values, or both networks would correct the same error
            values = self.critic(batch["views"], outputs.values.detach())
            loss = loss + nn.functional.mse_loss(values, batch["target"])
        return loss.reshape(())


class SelfPlayBuffer(MaskableRolloutBuffer):
    """Feeds a `Rollout` to MaskablePPO, whose own buffer assumes one player at each table."""

    _minibatches: Callable[[int], Iterator[Batch]] | None

    def reset(self) -> None:
        self._minibatches = None

    def load(
        self, rollout: Rollout, values: Array, advantages: Array, targets: Array, ppo: PPO
    ) -> None:
        self.values, self.returns = values[rollout.ready], targets[rollout.ready]
        self._minibatches = partial(
            rollout.minibatches,
            random=ppo.random,
            network=ppo.network,
            advantage=advantages,
            target=targets,
        )

    def get(self, batch_size: int) -> Iterator[MaskableDictRolloutBufferSamples]:  # type: ignore[override]
        assert self._minibatches
        for batch in self._minibatches(batch_size):
            yield MaskableDictRolloutBufferSamples(
                observations=dict(batch),
                actions=batch["action"],
                old_values=batch["value"],
                old_log_prob=batch["probabilities"].gather(1, batch["action"][:, None])[:, 0].log(),
                advantages=batch["advantage"],
                returns=batch["target"],
                action_masks=batch["action_mask"],
            )


def mean_kl(log_policy: Tensor, log_reference: Tensor) -> Tensor:
    """Return KL(policy ‖ reference), averaged over a batch."""
    policy = log_policy.softmax(dim=1)  # exp is slow on the illegal moves' huge negatives
    return (policy * (log_policy - log_reference)).sum() / len(policy)


def log_barrier(log_policy: Tensor, weights: Tensor) -> Tensor:
    """Return the weighted mean of −Σ log π(a), whose pull does not fade as π(a) nears 0."""
    barriers = -log_policy.where(log_policy > _NEVER_PLAYED, 0).sum(dim=1)
    return barriers @ weights / weights.sum().clamp(min=1e-30)
