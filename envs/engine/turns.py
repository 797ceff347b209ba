"""Asking policies for their moves, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import integer_array
from pokerzoo.envs.engine.game import FEATURES
from pokerzoo.envs.engine.table_batch import TableBatch

Policy = Callable[[dict[str, Array]], Any]
"""From a batch of turns to their actions. The keys are "observation", "action_mask", "table" and
"seat". Observations are in the tables' form, unless the policy names one in `reads`: then they have
features only if it reads those, and it makes any planes itself, with `spec.convert`. One whose
`reads_history` is True also gets "history", the tokens of the hand as its seat has seen it."""


def keep_history_for(tables: TableBatch, policies: Iterable[Any]) -> None:
    """Call it before the deal. It does nothing unless one of the policies reads histories."""
    if any(getattr(policy, "reads_history", False) for policy in policies):
        tables.keep_history()


def forced_actions(tables: TableBatch, rows: Array) -> Array:
    """The only legal action at each table, or -1 where there is a choice."""
    legal = tables.array["legal"][rows]
    return np.where(legal & (legal - 1), -1, np.frexp(legal)[1] - 1).astype(np.int64)


def observe_for(policy: Any, tables: TableBatch, rows: Array) -> tuple[Array, Array]:
    """The movers' observations and masks, as a `Policy` gets them."""
    reads = getattr(policy, "reads", None)
    return tables.observe(rows, features=None if reads is None else reads == FEATURES)


def turns_at(policy: Any, tables: TableBatch, rows: Array) -> dict[str, Array]:
    """The movers' turns, as a `Policy` gets them."""
    observation, mask = observe_for(policy, tables, rows)
    seats = tables.array["player"][rows].astype(np.int64)
    turns = {"observation": observation, "action_mask": mask}
    if getattr(policy, "reads_history", False):
        turns["history"] = tables.history_tokens(rows, seats)
    return turns | {"table": rows, "seat": seats}


def turns_by_policy(
    tables: TableBatch, rows: Array, movers: Array, policies: list[Any]
) -> Iterator[tuple[Any, Array, dict[str, Array]]]:
    """Each policy that `movers` names, its indices in `rows`, and its turns. -1 names none."""
    for number, policy in enumerate(policies):
        indices = np.flatnonzero(movers == number)
        if len(indices):
            yield policy, indices, turns_at(policy, tables, rows[indices])


def checked_actions(policy: Any, turns: dict[str, Array], actions: Any) -> Array:
    mask, name = turns["action_mask"], getattr(policy, "name", "an opponent")
    chosen = integer_array(f"the actions of {name}", actions, len(mask)).astype(np.int64)
    inside = chosen.clip(0, mask.shape[1] - 1)
    illegal = (chosen != inside) | (mask[np.arange(len(mask)), inside] == 0)
    if illegal.any():
        row = illegal.argmax()
        raise ValueError(
            f"{name} chose the illegal action {chosen[row]}; "
            f"the legal actions were {np.flatnonzero(mask[row]).tolist()}"
        )
    return chosen
