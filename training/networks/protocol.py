"""The attributes that a network may declare, and the inputs that it then gets."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from torch import nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import flag, one_of, whole_number
from pokerzoo.envs.engine.game import FORMS
from pokerzoo.envs.engine.resources import Threads

MAX_MEMORY, MAX_WIDTH = 2**16, 1024
ILLEGAL = -1e9  # the logit of an illegal move


class Network(nn.Module):
    """The interface of a network, with its defaults. A network need not inherit from this class.

    `forward(observations, masks)` returns logits `[B, A]` and values `[B]`. With `reads_history` it
    also takes `history`. With a `memory_size` it also takes `memory`, and returns the next memory
    as a third output.

    An optional method `prepare(observations, masks)` maps NumPy arrays to one array, for work that
    needs no gradient. It runs once per turn, and `forward` gets its result in place of the
    observations. If it has a parameter `spec`, it also gets the game that is being played.

    Only a network that is `thread_safe` has these methods called from several threads at once.

    `ignores_hole_order` promises that swapping Cow Poke's two hole cards never changes the policy,
    so that `solve` need ask only once about each pair.
    """

    reads: str | None = None  # "features", "raw" or an encoding of planes; None follows the spec
    reads_history = False
    memory_size = 0
    thread_safe = False
    ignores_hole_order = False
    design: dict[str, Any]  # its architecture and keywords, from `make_network`


@dataclass(frozen=True)
class Needs:
    """A network's declarations, checked and with the defaults filled in."""

    reads: str
    reads_history: bool
    memory_size: int
    prepare: Callable[[Array, Array], Array] | None = None
    thread_safe: bool = False
    ignores_hole_order: bool = False

    @classmethod
    def of(cls, network: nn.Module, spec: GameSpec) -> "Needs":
        """Read and check the network's attributes."""

        def declared(attribute: str) -> tuple[str, Any]:
            value = getattr(network, attribute, getattr(Network, attribute))
            return f"{attribute} of {name_of(network)}", value

        label, reads = declared("reads")
        prepare = getattr(network, "prepare", None)
        if prepare and "spec" in inspect.signature(prepare).parameters:
            prepare = partial(prepare, spec=spec)
        return cls(
            one_of(label, reads or spec.form, FORMS),
            flag(*declared("reads_history")),
            whole_number(*declared("memory_size"), 0, MAX_MEMORY),
            prepare,
            flag(*declared("thread_safe")),
            flag(*declared("ignores_hole_order")),
        )

    def inputs(
        self, spec: GameSpec, turns: dict[str, Array], threads: Threads | None = None
    ) -> dict[str, Array]:
        """Build the inputs of `run_network`. The memory is zero unless `turns` has one."""
        observations = spec.convert(turns["observation"], self.reads)
        if self.prepare:
            observations = _prepared(self.prepare, observations, turns["action_mask"], threads)
        inputs = {"observation": observations, "action_mask": turns["action_mask"]}
        if self.reads_history:
            inputs["history"] = turns["history"]
        if self.memory_size:
            blank = np.zeros((len(observations), self.memory_size), np.float32)
            inputs["memory"] = turns.get("memory", blank)
        return inputs


def _prepared(
    prepare: Callable[[Array, Array], Array],
    observations: Array,
    masks: Array,
    threads: Threads | None,
) -> Array:
    parts: dict[int, Array] = {}  # by first row

    def prepare_part(rows: Array, *arrays: Array) -> None:
        parts[rows.min(initial=len(masks))] = prepare(*arrays)

    (threads or Threads(1)).run(prepare_part, np.arange(len(masks)), observations, masks)
    in_order = [parts[first] for first in sorted(parts)]
    return in_order[0] if len(parts) == 1 else np.concatenate(in_order)


def spec_reading(spec: GameSpec, reads: str | None) -> GameSpec:
    """Return `spec` with its observations in the form that `reads` names."""
    return spec.replace(**FORMS[one_of("reads", reads, FORMS)]) if reads else spec


def name_of(network: nn.Module) -> str:
    """Return the network's name for error messages."""
    design = getattr(network, "design", {})
    return f"the network {design.get('architecture', type(network).__name__)!r}"


def failure(error: Exception) -> str:
    """Describe an exception from a user's code, on one line."""
    return f"raised {type(error).__name__}: {' '.join(str(error).split())}"
