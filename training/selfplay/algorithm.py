"""The interface of a learning algorithm, and the rollouts that it learns from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from pokerzoo.envs.api.transitions import generalised_advantages
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.training.agents.base import Agent, Turns
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks.protocol import Network
from pokerzoo.training.networks.registry import Class
from pokerzoo.training.networks.running import Outputs, device_of, run_network
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.schema import ALGORITHMS, LearningKeys
from pokerzoo.training.selfplay.tables import Tables

OPEN, END = -1, -2  # in place of a row: that decision is still to come; the episode is over
Batch = Mapping[str, Tensor]
Part = nn.Module | Optimizer | Tensor


class Algorithm(ABC):
    """The base class of learning algorithms, which improve a network from rollouts.

    A subclass implements `learn`, and is registered with `register_algorithm`. Its constructor also
    gets the config's `[hyperparameters]` as keywords. Its methods are given copies, so changing an
    argument never changes the games.

    Args:
        network: The network to train.
        config: The run's config.

    Attributes:
        network: The network to train.
        config: The run's config. In data-parallel training, its `num_envs`, `minibatch` and
            `threads` are those of one process.
        random: A NumPy generator, which is seeded from the config's seed, and again on resuming.
        config_keys: The config's learning keys that the class reads. By default they are
            `minibatch`, `epochs`, `learning_rate`, `entropy`, `gamma`, `gae_lambda`, `value_weight`
            and `max_grad_norm`. A config that sets any of the others is refused.
        config_defaults: Values for the keys that a config does not set.
        data_parallel: Whether gradients may be averaged over several processes. Set it only if
            `learn` changes weights only through the optimisers in `saved`, and steps them equally
            often on any rollout.
        rollout_share: The share of each rollout's steps that are the learner's decisions. The rest
            of the budget pays for hands that the class plays in other ways.
        checkpoint_network: The network that checkpoints hold, or None for `network`.
        self_opponent: The agent for the seats that draw the opponent "self", or None for `network`.
            Its seats are not learned from.
    """

    config_keys: ClassVar[Collection[str]] = tuple(LearningKeys.model_fields)
    config_defaults: ClassVar[dict[str, Any]] = {}
    data_parallel = False
    rollout_share = 1.0
    checkpoint_network: Network | None = None
    self_opponent: Agent | None = None

    def __init__(self, network: nn.Module, config: TrainConfig):
        self.network, self.config = network, config
        self.random = np.random.default_rng(config.seed)

    def act(self, player: NeuralAgent, turns: Turns, tables: Tables) -> dict[str, Array]:
        """Choose the learner's actions while a rollout is collected. The default samples them.

        Args:
            player: An agent that plays by the network's present weights.
            turns: The batched arrays "observation", "action_mask", "table" and "seat", and
                "history" if the network reads it.
            tables: A copy of all the games in play, which `turns["table"]` indexes. It includes the
                hidden cards.

        Returns:
            The array "action" and any others to store in the rollout, with a row for each turn and
            the same keys every time. The network's inputs, "probabilities" and "value" are added if
            they are missing.
        """
        inputs, probabilities, values = player.decide(turns)
        arrays = {name: array.copy() for name, array in inputs.items()}  # they may alias `turns`
        actions = player.sample(probabilities)
        return {**arrays, "action": actions, "probabilities": probabilities, "value": values}

    def review(self, tables: Tables, rows: Array, seats: Array) -> dict[str, Array]:
        """Amend the stored decisions when hands end. The default changes nothing.

        Args:
            tables: A copy of all the games in play, with the finished hands' cards still in place.
            rows: For each of the learner's seats whose hand has ended, its index in `tables`.
            seats: The number of each such seat.

        Returns:
            New values for any of the arrays that `act` stored at these seats' last decisions, with
            a row for each seat.
        """
        return {}

    @abstractmethod
    def learn(self, rollout: "Rollout", steps: int) -> dict[str, float]:
        """Update the network from one rollout.

        Args:
            rollout: The decisions that were just collected.
            steps: The number of steps that the run made before this rollout.

        Returns:
            Numbers for the log, by name.
        """

    def saved(self) -> dict[str, Part]:
        """List the state that a resumed run must get back, apart from the network.

        Returns:
            Modules, optimisers and tensors by name. A name cannot end in a digit, or be "network",
            "average" or "past". An optimiser gets its `param_groups` back too.
        """
        return {}


def register_algorithm(name: str) -> Callable[[Class], Class]:
    """Register a subclass of `Algorithm`, so that configs can name it.

    The class is made as `cls(network, config, **hyperparameters)`.

    Args:
        name: The name to give as a config's `algorithm`.

    Returns:
        A class decorator.

    Raises:
        ValueError: If the name is malformed. The decorator raises it if another class has the name.
    """
    return ALGORITHMS.decorator(name, Algorithm)


@dataclass(frozen=True)
class Rollout:
    """The learner's decisions since the last update. `rollout[name]` is one of its arrays.

    Attributes:
        arrays: Arrays by name, with a row for each decision, in the order of play. They are those
            that `Algorithm.act` stored, and "table", "seat", "reward", "next" and "next_move".
            "reward" is all that the seat got until its next decision, times `reward_scale`. "next"
            is the row of that decision, and "next_move" that of the next decision at the table by
            any learning seat. Both are -2 if the episode ended, or -1 if it is not yet known.
            Table `n` has the options of the config's `tables[n % len(tables)]`.
        ready: The rows to learn from. The others serve only for bootstrapping, and are learned from
            in another rollout.
        returns: The unscaled returns of the episodes that ended, by the name of the opponent on the
            learner's left.
    """

    arrays: dict[str, Array]
    ready: Array
    returns: dict[str, list[float]]

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def advantages(self, values: Array, gamma: float, gae_lambda: float) -> Array:
        """Compute generalised advantage estimates along each seat's own decisions.

        Args:
            values: A value estimate for each row, such as `rollout["value"]`.
            gamma: The discount for each of a seat's decisions.
            gae_lambda: The λ of generalised advantage estimation.

        Returns:
            The advantage of each row.
        """
        following, rewards = self["next"], self["reward"]
        return generalised_advantages(
            rewards, values, following, following == END, gamma, gae_lambda
        )

    def minibatches(
        self, size: int, random: np.random.Generator, network: nn.Module, **more: Array
    ) -> Iterator[Batch]:
        """Make one shuffled pass over the rows in `ready`.

        If the network has memory, each seat's decisions stay together and in order, for `replay`.

        Args:
            size: The number of rows in a minibatch. The last may have fewer.
            random: The generator to shuffle with.
            network: The network whose device the tensors go to.
            **more: Further arrays to include, with a row for each decision, such as advantages.

        Yields:
            A dict of tensors, with the keys of `arrays` and of `more`. It also has "leads_on",
            which is true where the following row is the same seat's next decision.
        """
        arrays, device = self.arrays | more, device_of(network)
        order = (
            self._shuffled_seats(random) if "memory" in arrays else random.permutation(self.ready)
        )
        for rows in np.split(order, range(size, len(order), size)):
            batch = {name: array.take(rows, axis=0) for name, array in arrays.items()}
            batch["leads_on"] = np.append(batch["next"][:-1] == rows[1:], False)
            yield {name: torch.as_tensor(array, device=device) for name, array in batch.items()}

    def _shuffled_seats(self, random: np.random.Generator) -> Array:
        seats = (self["table"] * MAX_PLAYERS + self["seat"])[self.ready]
        order: Array = random.permutation(seats.max() + 1)[seats].argsort(kind="stable")
        return self.ready[order]


def check_two_players(config: TrainConfig) -> None:
    if any(spec.num_players != 2 for spec in config.specs()):
        raise ValueError("it needs two players")


def replay(network: nn.Module, batch: Batch) -> Outputs:
    """Run a network on a minibatch, with gradients that flow back through its memory.

    It follows each seat's turns in order, as far back as the start of the rollout.

    Args:
        network: The network.
        batch: A minibatch from `Rollout.minibatches`.

    Returns:
        The log-probabilities, the values and the next memory, as from `run_network`.
    """
    if "memory" not in batch:
        return run_network(network, batch)
    leads_on = batch["leads_on"]
    rows = torch.nonzero(~leads_on.roll(1))[:, 0]
    memory, visited, parts = batch["memory"][rows], [], []
    while len(rows):
        turns = {name: tensor[rows] for name, tensor in batch.items()}
        outputs = run_network(network, turns | {"memory": memory})
        assert outputs.memory is not None
        visited.append(rows)
        parts.append(outputs)
        rows, memory = rows[leads_on[rows]] + 1, outputs.memory[leads_on[rows]]
    order = torch.cat(visited).argsort()
    return Outputs(*(torch.cat(each)[order] for each in zip(*parts, strict=True)))
