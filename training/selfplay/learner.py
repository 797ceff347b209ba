"""A network in training: its algorithm, its opponents, and all that a resumed run must get back."""

import copy
import re
from statistics import fmean
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import get_device, set_random_seed
from torch import Tensor, nn

from pokerzoo.envs.checks import shown
from pokerzoo.training.agents import Agent, load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena.evaluation import spawn_seeds
from pokerzoo.training.networks import check_network, make_network
from pokerzoo.training.networks.checkpoint import Checkpoint
from pokerzoo.training.selfplay import column_td, ppo  # noqa: F401 (they register themselves)
from pokerzoo.training.selfplay.algorithm import Part, make_algorithm
from pokerzoo.training.selfplay.collector import Collector
from pokerzoo.training.selfplay.pool import Pool
from pokerzoo.training.selfplay.schema import PAST, SELF, TrainConfig
from pokerzoo.training.selfplay.weights import flattened, follow, grouped, groups_of, load_groups

_ROLLOUTS_A_STINT = 4
_SHARED = ("num_envs", "minibatch", "threads")
_OUR_FIGURES = {"steps", "seconds", "panel"}  # a run folder goes by these


class Learner:
    """Among `replicas`, each has an equal share of the tables, the minibatch and the threads."""

    _stint: list[float]  # the returns against the snapshot that is playing

    def __init__(self, config: TrainConfig, rank: int = 0, replicas: int = 1):
        self.config, self.steps, self._rank = config, 0, rank
        shares = {key: getattr(config, key) // replicas for key in _SHARED}
        self._share = config.model_copy(update=shares)
        torch.set_num_threads(self._share.threads)
        self.spec = spec = config.specs()[0]
        set_random_seed(self._seed())
        network = make_network(spec, **config.design)
        _tell_reward_scale(network, config)
        check_network(network, spec)
        self.network = network.to(checked_device(config.device))
        self.average = copy.deepcopy(network).eval()  # what checkpoints hold
        self.pool = Pool(self.average, spec)
        self.algorithm = make_algorithm(network, self._share)
        self._parts()  # refuses now what could not be saved later

        player = NeuralAgent(copy.deepcopy(self.average), spec)
        player.name = f"the algorithm {config.algorithm!r}"
        own: dict[str, Agent] = {SELF: NeuralAgent(player.network, spec), PAST: self.pool.agent}
        names = [name for name, share in config.opponents.items() if share]
        opponents = {name: own.get(name) or load_agent(name, spec) for name in names}
        self.collector = Collector(self._share, player, opponents)
        self._deal_afresh()

    def start_from(self, checkpoint: Checkpoint) -> None:
        other = checkpoint.network
        if other.design["architecture"] == self.config.architecture:
            self.network.load_state_dict(other.state_dict())
        else:
            self.network.start_from(other)  # type: ignore[operator]
        _tell_reward_scale(self.network, self.config)
        self.average.load_state_dict(self.network.state_dict())
        self.algorithm = make_algorithm(self.network, self._share)  # it may hold copies
        self._deal_afresh()

    def improve(self) -> dict[str, float]:
        """Learn from one rollout, and return what is worth logging."""
        config = self.config
        torch.set_num_threads(self._share.threads)
        if config.opponents.get(PAST):
            self._tend_pool()
        self.collector.player.network.load_state_dict(self.network.state_dict())
        rollout = self.collector.collect(self.algorithm)
        figures = self.algorithm.learn(rollout, self.steps) or {}
        self.steps += config.rollout_size
        self._check_not_diverged()
        share = max(1 - config.averaging, config.rollout_size / self.steps)
        follow(self.average, self.network, share)
        self._stint += rollout.returns.get(PAST, [])
        for name in figures.keys() & _OUR_FIGURES:
            raise ValueError(f"the algorithm must log {name!r} under another name")
        returns = {f"return/{name}": fmean(each) for name, each in rollout.returns.items()}
        return {name: float(figure) for name, figure in {**figures, **returns}.items()}

    def checkpoint(self) -> Checkpoint:
        config = self.config
        settings = config.model_dump()
        return Checkpoint(self.average, config.specs(), config.reward_scale, self.steps, settings)

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        snapshots = {f"{PAST}{n}": weights for n, weights in enumerate(self.pool.snapshots)}
        tensors = flattened(groups_of(self._parts()) | snapshots)
        return tensors, {"steps": self.steps, "pool_scores": self.pool.scores}

    def restore(self, tensors: dict[str, Tensor], state: dict[str, Any]) -> None:
        groups = grouped(tensors)
        load_groups(self._parts(), groups)
        self.pool.scores = [float(score) for score in state["pool_scores"]]
        self.pool.snapshots = [groups[f"{PAST}{n}"] for n in range(len(self.pool.scores))]
        self.steps = int(state["steps"])
        self._deal_afresh()

    def _parts(self) -> dict[str, Part]:
        own: dict[str, Part] = {"network": self.network, "average": self.average}
        saved = self.algorithm.saved()
        for name, part in saved.items():
            # Names that end in a digit are kept for the pool and for optimisers' moments.
            if name in (*own, PAST) or not re.fullmatch(r"\w*[^\W\d]", name):
                raise ValueError(f"the algorithm must save {shown(name)} under another name")
            if not isinstance(part, Part):
                raise ValueError(f"the algorithm's {name!r} is no module, optimizer or tensor")
        return own | saved

    def _check_not_diverged(self) -> None:
        for part in self._parts().values():
            if isinstance(part, nn.Module) and (
                not all(weights.isfinite().all() for weights in part.parameters())
                or any(buffer.isnan().any() for buffer in part.buffers())
            ):
                raise ValueError("training diverged: try a lower learning_rate or reward_scale")

    def _deal_afresh(self) -> None:
        """Hands that were under way are dropped."""
        seed = self._seed()
        set_random_seed(seed)
        self.collector.reset(seed)
        self._random, self.algorithm.random = np.random.default_rng(seed).spawn(2)
        self._stint = []

    def _tend_pool(self) -> None:
        config = self.config
        if self.steps * config.pool_size >= len(self.pool.snapshots) * config.total_steps:
            self.pool.add(self.network)
        if self.steps // config.rollout_size % _ROLLOUTS_A_STINT == 0 or not self._stint:
            self.pool.rotate(self._stint, self._random)
            self._stint = []

    def _seed(self) -> int:
        return spawn_seeds([self.config.seed, self.steps], self._rank + 1)[-1] % 2**32


def _tell_reward_scale(network: nn.Module, config: TrainConfig) -> None:
    """A network that works out its value from the stakes keeps their scale in a buffer."""
    if (scale := dict(network.named_buffers()).get("reward_scale")) is not None:
        scale.fill_(config.reward_scale)


def checked_device(name: str) -> torch.device:
    if name == "auto":
        return get_device(name)  # CUDA if there is one, and never Apple's MPS
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"device {shown(name)} cannot be used: {error}") from error
    return torch.device(name)
