"""The trainer. `Trainer.iterate` collects one rollout, and makes one update from it."""

import copy
import re
from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np
from torch import Tensor, nn

from pokerzoo.envs.checks import shown
from pokerzoo.training.agents import Agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena.evaluation import spawn_seeds
from pokerzoo.training.networks import make_network
from pokerzoo.training.networks.checkpoint import Checkpoint, load_weights
from pokerzoo.training.networks.protocol import Network
from pokerzoo.training.networks.running import IN_BF16, DivergedError
from pokerzoo.training.networks.trial import check_trainable
from pokerzoo.training.selfplay.algorithm import Algorithm, Part
from pokerzoo.training.selfplay.collector import Collector
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.isolation import checked_device, seed_globals
from pokerzoo.training.selfplay.optimizer import update_moving_average
from pokerzoo.training.selfplay.pool import Pool
from pokerzoo.training.selfplay.schema import ALGORITHMS, PAST, SELF
from pokerzoo.training.selfplay.state import load_state, state_of

_SHARED_BY_REPLICAS = ("num_envs", "minibatch", "threads")
CLOCKS = "seconds", "train_seconds", "cpu_seconds"  # of the log; only the first counts evaluation
_RESERVED_FIGURES = {"steps", *CLOCKS, "panel", "best_steps"}
_LONGEST_AVERAGE = 0.1  # of the updates so far, or a short run would save its untrained weights


class Trainer:
    """Trains a network against `opponents`, the agents that the config names, from `init` if given.

    Each of `replicas` processes has an equal share of the tables, the minibatch and the threads.
    """

    def __init__(
        self,
        config: TrainConfig,
        opponents: Mapping[str, Agent],
        init: Network | None = None,
        rank: int = 0,
        replicas: int = 1,
    ):
        self.config, self.steps, self.rank, self.replicas = config, 0, rank, replicas
        self.device, spec = checked_device(config.device), config.specs()[0]
        shares = {key: getattr(config, key) // replicas for key in _SHARED_BY_REPLICAS}
        own = config.model_copy(update=shares, deep=True)
        seed_globals(self._seed(), self.device, own.threads)
        self.network = _initial_network(config, init).to(self.device)
        self.average = copy.deepcopy(self.network).eval()
        setattr(self.average, IN_BF16, False)  # it is evaluated as its checkpoint will play
        self.algorithm: Algorithm = ALGORITHMS.make(
            config.algorithm, self.network, own.model_copy(deep=True), **config.hyperparameters
        )
        self.pool = Pool(self.average, spec, config)
        self.state()  # fail now if the state cannot be saved

        player = NeuralAgent(copy.deepcopy(self.network).eval(), spec)
        player.name = f"the algorithm {config.algorithm!r}"
        myself = self.algorithm.self_opponent or NeuralAgent(player.network, spec)
        agents = {SELF: myself, PAST: self.pool.agent, **opponents}
        seated = {name: agents[name] for name, share in config.opponents.items() if share}
        if self.algorithm.self_opponent:  # the learner does not play its seats
            own = own.model_copy(update={"learn_from": "one_seat"})
        self.collector = Collector(own, player, seated, self.algorithm.rollout_share)
        self._reset()

    def iterate(self) -> dict[str, float]:
        """Collect a rollout and learn from it. Returns figures for the log."""
        config = self.config
        seed_globals(self._seed(), self.device, config.threads // self.replicas)
        if config.opponents.get(PAST):
            self.pool.prepare(self.network, self.steps)
        self.collector.player.network.load_state_dict(self.network.state_dict())

        rollout = self.collector.collect(self.algorithm)
        self.pool.returns += rollout.returns.get(PAST, [])
        returns = {f"return/{name}": fmean(each) for name, each in rollout.returns.items()}
        figures = self.algorithm.learn(rollout, self.steps) or {}
        self.steps += config.rollout_size

        self._check_not_diverged()
        earlier_updates = self.steps // config.rollout_size - 1
        rate = max(1 - config.averaging, 1 / (1 + _LONGEST_AVERAGE * earlier_updates))
        update_moving_average(self.average, self.network, rate)
        if taken := sorted(figures.keys() & _RESERVED_FIGURES):
            raise ValueError(f"the algorithm must log {taken[0]!r} under another name")
        return {name: float(figure) for name, figure in (figures | returns).items()}

    def checkpoint(self) -> Checkpoint:
        """Return the network to save, which by default is the moving average of the weights."""
        config, network = self.config, self.algorithm.checkpoint_network or self.average
        settings = config.model_dump()
        return Checkpoint(network, config.specs(), config.reward_scale, self.steps, settings)

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        """Return all that a resumed run must get back, as tensors and values for JSON."""
        tensors, values = state_of(self._parts())
        return tensors, values | {"steps": self.steps, "pool_scores": self.pool.scores}

    def restore(self, tensors: dict[str, Tensor], values: dict[str, Any]) -> None:
        """Continue from what `state` returned."""
        self.pool.scores = [float(score) for score in values["pool_scores"]]
        self.pool.snapshots = [copy.deepcopy(self.average) for _ in self.pool.scores]
        load_state(self._parts(), tensors, values)
        self.steps = int(values["steps"])
        self._reset()

    def _parts(self) -> dict[str, Part]:
        own: dict[str, Part] = {"network": self.network, "average": self.average}
        saved = self.algorithm.saved()
        for name, part in saved.items():
            # Names that end in a digit are kept for the pool and for optimisers' moments.
            if name in (*own, PAST) or not re.fullmatch(r"\w*[^\W\d]", name):
                raise ValueError(f"the algorithm must save {shown(name)} under another name")
            if not isinstance(part, Part):
                raise ValueError(f"the algorithm's {name!r} is not a module, optimizer or tensor")
        return own | saved | {f"{PAST}{n}": each for n, each in enumerate(self.pool.snapshots)}

    def _check_not_diverged(self) -> None:
        for part in (self.network, *self.algorithm.saved().values()):
            if isinstance(part, nn.Module) and (
                not all(weights.isfinite().all() for weights in part.parameters())
                or any(buffer.isnan().any() for buffer in part.buffers())
            ):
                raise DivergedError("training diverged: try a lower learning_rate or reward_scale")

    def _reset(self) -> None:
        self.collector.reset(self._seed())
        self.pool.returns = []
        self.pool.random, self.algorithm.random = np.random.default_rng(self._seed()).spawn(2)

    def _seed(self) -> int:
        return spawn_seeds([self.config.seed, self.steps], self.rank + 1)[-1] % 2**32


def _initial_network(config: TrainConfig, init: Network | None) -> Network:
    network = make_network(config.specs()[0], **config.design)
    if init is not None:
        try:
            if type(init) is not type(network) and hasattr(network, "start_from"):
                network.start_from(init)  # type: ignore[operator]
            else:
                load_weights(network, init.state_dict())
        except ValueError as error:
            raise ValueError(
                f"init = {config.init!r} is the network {init.design}, which does not fit "
                f"{network.design}: leave the architecture and its keywords out ({error})"
            ) from error
    # A network that works out its value from the stakes keeps their scale in a buffer.
    if (scale := dict(network.named_buffers()).get("reward_scale")) is not None:
        scale.fill_(config.reward_scale)
    setattr(network, IN_BF16, config.precision == "bf16")
    check_trainable(network, config.specs()[0])
    return network
