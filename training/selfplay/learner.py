"""MaskablePPO with its opponents, its schedules, and all that a resumed run must get back."""

import copy
from collections import defaultdict
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from torch import Tensor

from pokerzoo.envs.checks import shown
from pokerzoo.training.agents import Agent, load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena.evaluation import spawn_seeds
from pokerzoo.training.networks.checkpoint import Checkpoint, load_weights
from pokerzoo.training.networks.slots import Network, make_network
from pokerzoo.training.selfplay.buffer import LeanBuffer
from pokerzoo.training.selfplay.config import PAST, SELF, TrainConfig
from pokerzoo.training.selfplay.policy import SlotPolicy
from pokerzoo.training.selfplay.pool import Pool
from pokerzoo.training.selfplay.vec_env import SeatVecEnv

_ROLLOUTS_A_STINT = 4
_LOGGED = ("entropy_loss", "value_loss", "approx_kl", "clip_fraction", "explained_variance")


class Learner:
    def __init__(self, config: TrainConfig):
        self.config = config
        self.spec = spec = config.specs()[0]
        myself = NeuralAgent(make_network(spec, **config.design), spec)
        self.pool = Pool(myself.network, spec)
        own: dict[str, Agent] = {SELF: myself, PAST: self.pool.agent}
        self.opponents = [name for name, share in config.opponents.items() if share]
        env = SeatVecEnv(
            spec,
            config.num_envs,
            {own.get(n) or load_agent(n, spec): config.opponents[n] for n in self.opponents},
            variants=[each.option_values() for each in config.specs()[1:]],
            reward_scale=config.reward_scale,
            num_threads=config.threads,
        )
        self.ppo = MaskablePPO(
            SlotPolicy,
            env,
            learning_rate=lambda _: self._learning_rate,
            n_steps=config.rollout_steps,
            batch_size=config.minibatch,
            n_epochs=config.epochs,
            gamma=config.gamma,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip_range,
            vf_coef=config.value_weight,
            max_grad_norm=config.max_grad_norm,
            rollout_buffer_class=LeanBuffer,
            policy_kwargs={"spec": spec, **config.design},
            seed=self._seed_at(0),
            device=_checked_device(config.device),
        )
        self.ppo.set_logger(Logger(None, []))
        self.network = myself.network = self.ppo.policy.get_submodule("network")  # type: ignore[assignment]
        self.pool.agent.network.to(self.ppo.device)
        self.average = copy.deepcopy(myself.network)  # what checkpoints hold
        self._random = np.random.default_rng(self._seed_at(0))
        self._stint: list[float] = []

    _learning_rate = 0.0
    network: Network

    @property
    def steps(self) -> int:
        return self.ppo.num_timesteps

    def start_from(self, checkpoint: Checkpoint) -> None:
        for network in (self.network, self.average):
            network.load_state_dict(checkpoint.network.state_dict())

    def improve(self) -> dict[str, float]:
        """Play one rollout and learn from it; return what is worth logging."""
        config = self.config
        self._learning_rate = config.scheduled(config.learning_rate, self.steps)
        self.ppo.ent_coef = config.scheduled(config.entropy, self.steps)
        if PAST in self.opponents:
            self._tend_pool()
        returns = _Returns()
        self.ppo.learn(config.rollout_size, returns, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        with torch.no_grad():
            for mean, new in zip(self.average.parameters(), self.network.parameters(), strict=True):
                if not new.isfinite().all():
                    raise ValueError("training diverged: try a lower learning_rate or reward_scale")
                mean.lerp_(new, max(1 - config.averaging, config.rollout_size / self.steps))

        figures = {"learning_rate": self._learning_rate, "entropy_weight": self.ppo.ent_coef}
        figures |= {name: float(self.ppo.logger.name_to_value[f"train/{name}"]) for name in _LOGGED}
        for number, values in returns.by_opponent.items():
            figures[f"return/{self.opponents[number]}"] = float(np.mean(values))
            self._stint += values if self.opponents[number] == PAST else []
        return figures

    def checkpoint(self) -> Checkpoint:
        config = self.config
        settings = config.model_dump()
        return Checkpoint(self.average, config.specs(), config.reward_scale, self.steps, settings)

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        groups = {"network": self.network.state_dict(), "average": self.average.state_dict()}
        groups |= {f"past{n}": weights for n, weights in enumerate(self.pool.snapshots)}
        moments = self.ppo.policy.optimizer.state_dict()["state"]
        groups |= {f"adam{number}": values for number, values in moments.items()}
        tensors = {f"{g}/{name}": t for g, group in groups.items() for name, t in group.items()}
        return tensors, {"steps": self.steps, "pool_scores": self.pool.scores}

    def restore(self, tensors: dict[str, Tensor], state: dict[str, Any]) -> None:
        """Hands that were under way are dropped, and play goes on with new deals."""
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor
        load_weights(self.network, groups["network"])
        load_weights(self.average, groups["average"])
        self.pool.scores = [float(score) for score in state["pool_scores"]]
        self.pool.snapshots = [groups[f"past{n}"] for n in range(len(self.pool.scores))]
        optimizer = self.ppo.policy.optimizer
        moments = {int(g[4:]): values for g, values in groups.items() if g.startswith("adam")}
        optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
        self.ppo.num_timesteps = int(state["steps"])
        self.ppo.set_random_seed(self._seed_at(self.steps))
        self._random = np.random.default_rng(self._seed_at(self.steps))

    def _tend_pool(self) -> None:
        config = self.config
        if self.steps * config.pool_size >= len(self.pool.snapshots) * config.total_steps:
            self.pool.add(self.network)
        if self.steps // config.rollout_size % _ROLLOUTS_A_STINT == 0 or not self._stint:
            self.pool.rotate(self._stint, self._random)
            self._stint = []

    def _seed_at(self, steps: int) -> int:
        return spawn_seeds([self.config.seed, steps], 1)[0] % 2**32


class _Returns(BaseCallback):
    def __init__(self) -> None:
        super().__init__()
        self.by_opponent: dict[int, list[float]] = defaultdict(list)

    def _on_step(self) -> bool:
        infos = self.locals["infos"]
        for row in np.flatnonzero(self.locals["dones"]):
            self.by_opponent[infos[row]["opponent"]].append(infos[row]["episode"]["r"])
        return True


def _checked_device(name: str) -> str:
    if name != "auto":
        try:
            torch.zeros(1, device=name).cpu()
        except (RuntimeError, AssertionError, ImportError) as error:
            raise ValueError(f"device {shown(name)} cannot be used: {error}") from error
    return name
