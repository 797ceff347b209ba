"""The network `cow_poke_deep`, for pot limit and no limit with stacks of any depth."""

from typing import Any

import numpy as np
from torch import nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.cow_poke.rules.state import ALL_IN, HALF_POT, MAX_CHIPS, RAISE
from pokerzoo.envs.cow_poke_v0 import GAME
from pokerzoo.training.frozen.cow_poke.network_inputs import INPUTS
from pokerzoo.training.networks.checkpoint import load_weights
from pokerzoo.training.networks.registry import register_network
from pokerzoo.training.networks.searching.cow_poke import CowPokeSearchNetwork

_CHIPS, _RAISES, _FIRST_ROUND = (
    GAME.layout.offsets[name].start - GAME.layout.table_features_start
    for name in ("chips", "raises", "phase")
)
# An all-in before the piles are laid is nearly a coin toss. Its noise hides the small edge of a
# good call, so self-play would settle on going all-in with every hand.
_MOST_POTS_AT_FIRST = 3


@register_network("cow_poke_deep")
class CowPokeDeepNetwork(CowPokeSearchNetwork):
    """The network `cow_poke_search`, with every amount capped at `depth_cap` bets.

    In training, the rewards of a table with a million chips would swamp those of all the others. So
    a deeper table is shown to the network as a shallower one with a larger `bet`.
    """

    def __init__(self, spec: GameSpec, depth_cap: int = 500, **keywords: Any):
        super().__init__(spec, **keywords)
        self.depth_cap = whole_number("depth_cap", depth_cap, 1, MAX_CHIPS)

    def start_from(self, other: nn.Module) -> None:
        if isinstance(other, CowPokeSearchNetwork):
            load_weights(self, other.state_dict())
        else:
            super().start_from(other)

    def prepare(self, observations: Array, masks: Array, spec: GameSpec | None = None) -> Array:
        rows = super().prepare(observations, masks, spec)
        inputs, cap = rows.view(INPUTS)[:, 0], self.depth_cap
        features, ruled_out = inputs["table_features"], inputs["ruled_out"]
        chips = features[:, _CHIPS : _CHIPS + 3]
        amounts = np.expm1(4 * chips)  # the pot, the call and the stakes left, in bets
        pot, stakes = amounts[:, 0].clip(min=1), amounts[:, 2]
        seen_bet = (amounts.max(axis=1) / cap).clip(1, pot)
        chips[:] = np.log1p((amounts / seen_bet[:, None]).clip(max=cap)) / 4

        most_pots = np.where(features[:, _FIRST_ROUND] == 1, _MOST_POTS_AT_FIRST, cap)
        ruled_out[stakes > most_pots * pot, ALL_IN] = 1
        # After four raises, each must be of half the pot or more, so a round soon ends.
        ruled_out[(features[:, _RAISES] == 1) & masks[:, HALF_POT:].any(axis=1), RAISE] = 1
        return rows
