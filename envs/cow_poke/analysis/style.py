"""What tells one Cow Poke player from another. Each measure is a pair: did it, and could have."""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import count_bits
from pokerzoo.envs.compile.jit import entry
from pokerzoo.envs.cow_poke.rules.hand import on_the_clock, sowers_at
from pokerzoo.envs.cow_poke.rules.sowing import capturing_piles
from pokerzoo.envs.cow_poke.rules.state import CALL, FOLD, RAISE

Measures = dict[str, tuple[Array, Array]]
CONTESTED_ON_THE_CLOCK, DECLINED, SHOWDOWNS = HEADLINES = (
    "contested captures on the clock",
    "captures declined",
    "showdowns",
)


def of_moves(before: Array, actions: Array, after: Array) -> Measures:
    """Measure these moves. A capture is *contested* while two or more players still sow."""
    captured = after["round"] > before["round"]
    contested, forced, on_offer = np.empty((3, len(before)), np.bool_)
    _describe_turns(before, contested, forced, on_offer)
    return {
        "folds to a bet": (actions == FOLD, before["legal"] >> FOLD & 1 == 1),
        "raises when it may": (actions > CALL, before["legal"] >> RAISE & 1 == 1),
        "captures on the clock": (forced, captured),
        CONTESTED_ON_THE_CLOCK: (forced, captured & contested),
        DECLINED: (~captured, on_offer & contested & ~forced),
    }


def shown_hands(tables: Array) -> Array:
    """The values shown down, as [tables, seats, hands]; 0 where there is none."""
    return tables["shown_values"][:, :, None]


def of_hands(tables: Array, shown: Array) -> Measures:
    at_showdown = shown[:, :, 0] > 0
    always = np.ones_like(at_showdown)
    return {
        SHOWDOWNS: (always & at_showdown.any(axis=1, keepdims=True), always),
        "reaches showdown": (at_showdown, always),
        "wins at showdown": (tables["rewards"][:, : shown.shape[1]] > 0, at_showdown),
    }


@entry
def _describe_turns(tables: Array, contested: Array, forced: Array, on_offer: Array) -> None:
    for i in range(len(tables)):
        table = tables[i]
        contested[i] = count_bits(sowers_at(table)) > 1
        forced[i] = on_the_clock(table)
        on_offer[i] = table.sowing and capturing_piles(table.pile_sizes) != 0
