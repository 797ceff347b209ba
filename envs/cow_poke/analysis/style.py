"""What tells one Cow Poke player from another. Each measure is a pair: did it, and could have."""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.cow_poke.rules.state import CALL, FOLD, RAISE

Measures = dict[str, tuple[Array, Array]]


def of_moves(before: Array, actions: Array, after: Array) -> Measures:
    captured = after["round"] > before["round"]
    return {
        "folds to a bet": (actions == FOLD, before["legal"] >> FOLD & 1 == 1),
        "raises when it may": (actions > CALL, before["legal"] >> RAISE & 1 == 1),
        "captures on the clock": (before["quiet_sows"] >= before["max_quiet_sows"], captured),
    }


def shown_hands(tables: Array) -> Array:
    """The values shown down, as [tables, seats, hands]; 0 where there is none."""
    return tables["shown_values"][:, :, None]


def of_hands(tables: Array, shown: Array) -> Measures:
    at_showdown = shown[:, :, 0] > 0
    return {
        "reaches showdown": (at_showdown, np.ones_like(at_showdown)),
        "wins at showdown": (tables["rewards"][:, : shown.shape[1]] > 0, at_showdown),
    }
