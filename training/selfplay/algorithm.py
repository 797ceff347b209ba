"""What a learning algorithm provides, and algorithms by name."""

import inspect
import re
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from torch import Tensor, nn
from torch.optim import Optimizer

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import one_of, shown, unknown_name
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks.registry import failure
from pokerzoo.training.selfplay.rollout import Rollout
from pokerzoo.training.selfplay.schema import TrainConfig

Part = nn.Module | Optimizer | Tensor


class Algorithm:
    """Improves `network` from rollouts. The config's `[hyperparameters]` are further keywords."""

    def __init__(self, network: nn.Module, config: TrainConfig):
        self.network, self.config = network, config
        self.random = np.random.default_rng(config.seed)  # seeded anew on resuming

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        """Update the network, after `steps` earlier steps, and return figures for the log."""
        raise NotImplementedError

    def saved(self) -> dict[str, Part]:
        """By name, what a resumed run must get back, apart from the network."""
        return {}

    def act(self, player: NeuralAgent, turns: Turns, tables: TableBatch) -> dict[str, Array]:
        """The "action" for each turn, and whatever else the rollout should hold.

        `player` plays a copy of the network, for with `overlap` this runs beside `learn`.
        """
        inputs, probabilities, values = player.decide(turns)
        actions = player.sample(probabilities)
        return {**inputs, "action": actions, "probabilities": probabilities, "value": values}


_Kind = TypeVar("_Kind", bound=type[Algorithm])
_KINDS: dict[str, type[Algorithm]] = {}


def register_algorithm(name: str) -> Callable[[_Kind], _Kind]:
    """Let configs name this class, which is made as `cls(network, config, **hyperparameters)`."""
    if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+", name)):
        raise ValueError(f'register_algorithm takes a name, such as "mine", not {shown(name)}')
    name = name.lower().replace("-", "_")

    def register(kind: _Kind) -> _Kind:
        if not (isinstance(kind, type) and issubclass(kind, Algorithm)):
            raise ValueError(f"the algorithm {name!r} must be a subclass of Algorithm")
        taken = _KINDS.get(name, kind)
        if taken.__qualname__ != kind.__qualname__:  # a notebook may define its class again
            raise ValueError(f"the name {name!r} is taken by {taken.__module__}.{taken.__name__}")
        _KINDS[name] = kind
        return kind

    return register


def make_algorithm(network: nn.Module, config: TrainConfig) -> Algorithm:
    try:
        name = one_of("algorithm", config.algorithm, _KINDS)
    except ValueError as error:
        raise ValueError(f"{error}, or --import the module that registers it") from None
    parameters = list(inspect.signature(_KINDS[name]).parameters.values())[2:]
    known = [each.name for each in parameters]
    if all(each.kind is not each.VAR_KEYWORD for each in parameters):
        for key in config.hyperparameters.keys() - known:
            raise ValueError(unknown_name(f"hyperparameter of the algorithm {name!r}", key, known))
    try:
        return _KINDS[name](network, config, **config.hyperparameters)
    except Exception as error:
        raise ValueError(f"the algorithm {name!r} {failure(error)}") from error
