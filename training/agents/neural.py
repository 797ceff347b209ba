"""Agents that play a network's policy, without search."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.agents.base import Agent, Seed, Turns
from pokerzoo.training.agents.memory import Memory
from pokerzoo.training.agents.mixture import Mixture
from pokerzoo.training.networks.population import Population
from pokerzoo.training.networks.protocol import Needs, Network
from pokerzoo.training.networks.running import check_finite, device_of, run_network

# A large network's activations must stay in the CPU's cache. A small one needs long passes instead,
# or two threads would spend much of their time handing over the GIL between its layers.
_ROWS_PER_PASS, _ROWS_PER_SMALL_PASS, _SMALL_WEIGHTS = 1024, 8192, 20_000


class Decisions(NamedTuple):
    """A network's inputs and outputs for a batch of turns.

    Attributes:
        inputs: The arrays on which `run_network` gives the same policy and values again.
        probabilities: The policy, with shape `[B, A]`.
        values: The network's values, with shape `[B]`. They are rewards times the `reward_scale`
            that it was trained with.
    """

    inputs: dict[str, Array]
    probabilities: Array
    values: Array


class NeuralAgent(Agent):
    """An agent that samples from a network's policy. Checkpoints load as this class.

    Args:
        network: The policy and value network.
        spec: The game and its options.
        seed: The seed for sampling actions, or None for a random one.
        reward_scale: The factor by which rewards were multiplied in the network's training.

    Attributes:
        network: The network, which is not copied.
        needs: The inputs that the network has declared.
    """

    def __init__(self, network: Network, spec: GameSpec, seed: Seed = 0, reward_scale: float = 1):
        super().__init__(spec, seed)
        self.network = network
        self.reward_scale = reward_scale
        self.needs = Needs.of(network, spec)
        self.reads_history = self.needs.reads_history
        self.keeps_memory = self.needs.memory_size > 0
        self._memory = Memory(self.needs.memory_size)

    @property
    def reads(self) -> str:  # type: ignore[override]
        """The form of observation that the network reads."""
        return self.needs.reads

    @property
    def ignores_hole_order(self) -> bool:  # type: ignore[override]
        """Whether the network has declared this."""
        return self.needs.ignores_hole_order

    def probabilities(self, turns: Turns) -> Array:
        """Return the network's policy for a batch of turns, as `Agent.probabilities` does."""
        return self.decide(turns).probabilities

    def value(self, observation: Any) -> Any:
        """Estimate the reward still to come, against the opponents that it was trained with.

        This does not advance the agent's memory.

        Args:
            observation: One turn or a batch of turns, as for `act`.

        Returns:
            A float, or for a batch an array of shape `[B]`, in the game's chips or points.
        """
        turns, single = self._as_turns(observation)
        values = self.decide(turns, remember=False).values / self.reward_scale
        return float(values[0]) if single else values

    def decide(self, turns: Turns, remember: bool = True) -> Decisions:
        """Run the network on a batch of turns, without gradients.

        Args:
            turns: Batched arrays, as for `Agent.probabilities`.
            remember: Whether to advance the agent's memory, if it has any.

        Returns:
            The network's inputs, its policy and its values.
        """
        threads = self.threads if self.needs.thread_safe else Threads(1)
        inputs = self.needs.inputs(self.spec, self.recall(turns) | turns, threads)
        count, actions = turns["action_mask"].shape
        shapes = (count, actions), (count,), (count, self.needs.memory_size)
        probabilities, values, memory = (np.empty(shape, np.float32) for shape in shapes)
        fill = partial(self._fill, list(inputs))
        if torch.get_num_threads() == 1:
            threads.run(fill, probabilities, values, memory, *inputs.values())
        else:  # torch's own threads would compete with ours
            fill(probabilities, values, memory, *inputs.values())
        if self.keeps_memory and remember:
            self._memory.keep(turns, memory)
        return Decisions(inputs, probabilities, values)

    def recall(self, turns: Turns) -> dict[str, Array]:
        """Look up the memory of the seats that are to move.

        Args:
            turns: Batched arrays, as for `Agent.probabilities`.

        Returns:
            A dict with the key "memory", or an empty dict if the network has no memory.
        """
        return {"memory": self._memory.recall(turns)} if self.keeps_memory else {}

    def is_thread_safe(self) -> bool:
        """Return whether the network is `thread_safe` and keeps no memory."""
        return self.needs.thread_safe and not self.keeps_memory

    def reset(self, tables: Any = None) -> None:
        """Clear the memory at `tables`, which are given as for `Agent.reset`."""
        if self.keeps_memory:
            self._memory.forget(tables)

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"memory": self._memory.saved()}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._memory.load(state["memory"])

    def _rows_per_pass(self, count: int) -> int:
        if count <= _ROWS_PER_PASS or device_of(self.network).type != "cpu":
            return max(count, 1)
        is_small = sum(each.numel() for each in self.network.parameters()) <= _SMALL_WEIGHTS
        return _ROWS_PER_SMALL_PASS if is_small and not self.reads_history else _ROWS_PER_PASS

    @torch.inference_mode()
    def _fill(
        self, keys: list[str], probabilities: Array, values: Array, memory: Array, *inputs: Array
    ) -> None:
        rows = self._rows_per_pass(len(values))
        for start in range(0, len(values), rows):
            part = slice(start, start + rows)
            batch = {key: array[part] for key, array in zip(keys, inputs, strict=True)}
            outputs = run_network(self.network, batch)
            check_finite(self.network, outputs)
            probabilities[part] = outputs.log_probabilities.softmax(dim=1).cpu().numpy()
            values[part] = outputs.values.cpu().numpy()
            if outputs.memory is not None:
                memory[part] = outputs.memory.cpu().numpy()


def agent_of(
    network: Network, spec: GameSpec, seed: int | None = 0, reward_scale: float = 1
) -> Agent:
    """Wrap a network as a `NeuralAgent`, or a population as a `Mixture` of them."""
    if not isinstance(network, Population):
        return NeuralAgent(network, spec, seed, reward_scale)
    shares = {n: weight for n, weight in enumerate(network.weights.tolist()) if weight}
    members = [NeuralAgent(network.members[n], spec, seed, reward_scale) for n in shares]
    return Mixture(members, list(shares.values()), spec, seed)
