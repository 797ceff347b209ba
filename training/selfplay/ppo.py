"""The default algorithm: MaskablePPO's update, with an optional critic and magnet."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.logger import Logger
from torch import Tensor, nn

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks.running import device_of
from pokerzoo.training.selfplay.algorithm import Algorithm, Part, register_algorithm
from pokerzoo.training.selfplay.critic import Critic
from pokerzoo.training.selfplay.optimizers import adam, adam_and_muon
from pokerzoo.training.selfplay.rollout import Batch, Rollout, replay
from pokerzoo.training.selfplay.schema import TrainConfig
from pokerzoo.training.selfplay.weights import follow

_LOGGED = ("value_loss", "approx_kl", "clip_fraction", "explained_variance")
_CRITIC_PACE = 1 / 8  # of the learning rate, for its noise goes straight into the advantages
_MUON_PACE = 4  # times the learning rate, from fresh weights; it would undo trained ones
_TINY = 1e-30  # in place of a probability of 0, whose logarithm would spoil the sums


@register_algorithm("ppo")
class PPO(Algorithm):
    data_parallel = True

    def __init__(self, network: nn.Module, config: TrainConfig):
        super().__init__(network, config)
        self.policy = _Policy(network, config)
        self.critic = Critic(config.specs()).to(device_of(network)) if config.critic else None
        self._critic_optimizer = adam(self.critic.parameters()) if self.critic else None
        self._learning_rate = 0.0
        spaces: Any = gymnasium.Env()  # MaskablePPO never plays, so it needs no more than these
        spaces.observation_space = spaces.action_space = gymnasium.spaces.Discrete(2)
        self.ppo: Any = MaskablePPO(
            "MlpPolicy",
            spaces,
            learning_rate=lambda _: self._learning_rate,
            batch_size=config.minibatch,
            n_epochs=config.epochs,
            clip_range=config.clip_range,
            ent_coef=1,  # our policy weighs the terms of its bonus
            vf_coef=config.value_weight,
            max_grad_norm=config.max_grad_norm,
            device="cpu",
        )
        self.ppo.policy = self.policy  # type: ignore[assignment]
        self.ppo.set_logger(Logger(None, []))

    def saved(self) -> dict[str, Part]:
        policy = self.policy
        parts = {"adam": policy.optimizer, "muon": policy.muon, "magnet": policy.magnet}
        parts |= {"critic": self.critic, "critic_adam": self._critic_optimizer}
        return {name: part for name, part in parts.items() if part is not None}

    def act(self, player: NeuralAgent, turns: Turns, tables: TableBatch) -> dict[str, Array]:
        views = {"views": self.critic.views(turns, tables)} if self.critic else {}
        return super().act(player, turns, tables) | views

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        config, policy = self.config, self.policy
        self._learning_rate = config.scheduled(config.learning_rate, steps)
        policy.begin_update(steps)
        values = self._judge(rollout)
        advantages = rollout.advantages(values, config.gamma, config.gae_lambda)
        targets = {"advantage": advantages, "target": values + advantages}

        def minibatches(size: int) -> Iterator[Batch]:
            for batch in rollout.minibatches(size, self.random, self.network, **targets):
                yield batch
                self._step_muon()
                self._teach_critic(batch)

        ready = rollout.ready
        self.ppo.rollout_buffer = _Buffer(minibatches, values[ready], targets["target"][ready])
        self.ppo.train()
        self.ppo.rollout_buffer = None
        if policy.magnet:
            follow(policy.magnet, self.network, 1 - config.magnet_averaging)

        figures = {"learning_rate": self._learning_rate, "entropy_weight": policy.entropy_weight}
        figures |= {name: torch.stack(each).mean().item() for name, each in policy.terms.items()}
        return figures | {name: self.ppo.logger.name_to_value[f"train/{name}"] for name in _LOGGED}

    @torch.no_grad()
    def _judge(self, rollout: Rollout) -> Array:
        if not self.critic:
            return rollout["value"]
        device = device_of(self.critic)
        inputs = (torch.as_tensor(rollout[name], device=device) for name in ("views", "value"))
        return self.critic.forward(*inputs).cpu().numpy()

    def _step_muon(self) -> None:
        """MaskablePPO steps only one optimiser, and leaves the gradients, clipped, for this one."""
        if muon := self.policy.muon:
            pace = 1 if self.config.init else _MUON_PACE
            muon.param_groups[0]["lr"] = self._learning_rate * pace
            muon.step()
            muon.zero_grad()

    def _teach_critic(self, batch: Batch) -> None:
        """On the network's newest values: on the rollout's, both would mend the same error."""
        if self.critic and self._critic_optimizer:
            self._critic_optimizer.param_groups[0]["lr"] = self._learning_rate * _CRITIC_PACE
            self._critic_optimizer.zero_grad()
            values = self.critic(batch["views"], self.policy.latest_values)
            torch.autograd.backward(nn.functional.mse_loss(values, batch["target"]))
            self._critic_optimizer.step()


class _Policy:
    """What MaskablePPO's update asks of a policy. Its "entropy" is the whole bonus.

    Magnetic mirror descent takes two KL divergences off that bonus: from the magnet, a moving
    average of the network, and from the policy that played.
    """

    def __init__(self, network: nn.Module, config: TrainConfig):
        self.network, self.config = network, config
        self.parameters, self.set_training_mode = list(network.parameters()).copy, network.train
        self.optimizer, self.muon = (
            adam_and_muon(network)
            if config.optimizer == "muon"
            else (adam(network.parameters()), None)
        )
        self.magnet = copy.deepcopy(network).eval() if any(config.magnet) else None

    def begin_update(self, steps: int) -> None:
        config = self.config
        self.entropy_weight, self._magnet_weight, self._proximity_weight = (
            config.scheduled(each, steps)
            for each in (config.entropy, config.magnet, config.proximity)
        )
        self.terms: dict[str, list[Tensor]] = {}

    def evaluate_actions(
        self, batch: Batch, actions: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_policy, values, _ = replay(self.network, batch)
        self.latest_values = values.detach()
        policy = log_policy.softmax(dim=1)  # exp is slow on the illegal moves' huge negatives

        def expected(name: str, log_ratios: Tensor) -> Tensor:
            term = (policy * log_ratios).sum() / len(policy)
            self.terms.setdefault(name, []).append(term.detach())
            return term

        bonus = -self.entropy_weight * expected("entropy_loss", log_policy)
        if self.magnet:
            with torch.no_grad():
                log_magnet = replay(self.magnet, batch).log_probabilities
            bonus -= self._magnet_weight * expected("magnet_kl", log_policy - log_magnet)
        if any(self.config.proximity):
            log_played = batch["probabilities"].clamp(min=_TINY).log()
            bonus -= self._proximity_weight * expected("proximity_kl", log_policy - log_played)
        return values, log_policy.gather(1, actions[:, None])[:, 0], bonus


@dataclass
class _Buffer:
    """What MaskablePPO's update asks of a rollout buffer. Its "observations" are a whole batch."""

    minibatches: Callable[[int], Iterator[Any]]
    values: Array
    returns: Array

    def get(self, size: int) -> Iterator[MaskableRolloutBufferSamples]:
        for batch in self.minibatches(size):
            yield MaskableRolloutBufferSamples(
                observations=batch,
                actions=batch["action"],
                old_values=batch["value"],
                old_log_prob=batch["probabilities"].gather(1, batch["action"][:, None])[:, 0].log(),
                advantages=batch["advantage"],
                returns=batch["target"],
                action_masks=batch["action_mask"],
            )
