"""Asking a policy about imagined tables, and only once about those that it cannot tell apart."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import lowest_bit
from pokerzoo.envs.compile.jit import entry
from pokerzoo.envs.engine.chance import derive
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.engine.turns import turns_at

ROWS_PER_CALL = 2048  # few enough for Ctrl-C to work soon, even if the policy searches


class Policy(Protocol):
    """The part of an `Agent` that ranges use."""

    reads_history: bool
    keeps_memory: bool

    def probabilities(self, turns: dict[str, Array]) -> Array: ...

    def components(self) -> Sequence[tuple[float, "Policy"]]: ...

    def reset(self, tables: Any = None) -> None: ...


def policy_at(
    policy: Policy, tables: TableBatch, rows: Array, memories: Array | None = None
) -> Array:
    """Return the policy of the seat to move at each of `rows`.

    `memories` are the numbers under which a policy with memory knows these tables. Without them it
    meets each turn with a blank memory.
    """
    answers = []
    for first in range(0, len(rows), ROWS_PER_CALL):
        part = rows[first : first + ROWS_PER_CALL]
        turns = turns_at(policy, tables, part) | {"table": np.arange(len(part))}
        if memories is not None:
            turns["table"] = memories[first : first + ROWS_PER_CALL]
        elif policy.keeps_memory:
            policy.reset(turns["table"])
        answers.append(policy.probabilities(turns))
    return np.concatenate(answers)


def group_alike(keys: Array, decks: Array, rows: Array, places: Array) -> tuple[Array, Array]:
    """Group the `rows` of `decks` that have the same key, and the same cards at their `places`.

    Returns the index in `rows` of each group's first member, and each row's group.
    """
    hashes = np.empty(len(rows), np.int64)
    _hash_cards(keys, decks, rows, places, hashes)
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    order = firsts.argsort()  # a hand's rows stay together, which helps policies that cache
    return firsts[order], order.argsort()[groups]


@entry
def _hash_cards(keys: Array, decks: Array, rows: Array, places: Array, hashes: Array) -> None:
    for i in range(len(rows)):
        hashes[i], left = derive(0, keys[i]), places[i]
        while left:
            hashes[i] = derive(hashes[i], decks[rows[i], lowest_bit(left)])
            left &= left - 1
