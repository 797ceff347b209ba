"""Trying a network on real turns, so that a faulty one is refused before any work is spent."""

import copy

import numpy as np
import torch
from torch import nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.engine.turns import keep_history_for, turns_by_policy
from pokerzoo.training.networks.protocol import Needs
from pokerzoo.training.networks.running import Outputs, check_finite, run_network

_TABLES = 43  # no game has as many actions, so swapped axes show


def check_network(network: nn.Module, spec: GameSpec) -> None:
    """Raise a ValueError that names the network, if its outputs are misshapen or hold NaN."""
    inputs = sample_inputs(network, spec)
    for rows in (slice(None), slice(1)):  # a careless squeeze() shows in a batch of one
        trial_outputs(network, {key: array[rows] for key, array in inputs.items()})


@torch.no_grad()
def trial_outputs(network: nn.Module, inputs: dict[str, Array]) -> Outputs:
    """Leaves the network, and torch's generator, as they were."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        outputs = run_network(copy.deepcopy(network).cpu().eval(), inputs)
    check_finite(network, outputs)
    return outputs


def sample_inputs(network: nn.Module, spec: GameSpec) -> dict[str, Array]:
    """For `run_network`: turns from all through a hand of random play, the same every time."""
    needs, tables = Needs.of(network, spec), TableBatch(spec, _TABLES)
    random = np.random.default_rng(0)
    keep_history_for(tables, [needs])
    tables.seed_all(0)
    tables.restart(tables.rows)
    for first in range(1, _TABLES):
        rows = tables.rows[first:]
        _, masks = tables.observe(rows, features=False)
        tables.play(rows, (random.random(masks.shape) + masks).argmax(axis=1))
    [(_, _, turns)] = turns_by_policy(tables, tables.rows, np.zeros(_TABLES), [needs])
    return needs.inputs(spec, turns)
