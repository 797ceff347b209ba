"""What a player's last capture tells of the hole cards."""

import math

import numpy as np

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.cow_poke.analysis.best_finish import best_finish
from pokerzoo.envs.cow_poke.rules.hand import sowers_at
from pokerzoo.envs.cow_poke.rules.state import UP_CARDS
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.outlook import grade_parts, strength

# By category, about how many pairs would have done as well. Nobody goes looking for two pair.
_AS_GOOD = np.array([np.inf, np.inf, np.inf, 24, 16, 10, 4, 1, 1])
_PAIRS = 276  # in the piles, at a heads-up hand's last capture but one
_AMONG_RIVALS = 0.4  # the odds that a capture was chosen, not forced
_ALONE = 0.4  # the same for each sowing that the clock allows a lone sower
_ENOUGH_SOWINGS = 20


@kernel
def likelihood(table: Record, seat: int, hand: int, grade: int, in_piles: int) -> float:
    """That a player who now holds `hand` took its last pair, as against a chance pair's 1."""
    as_good = _AS_GOOD[grade_parts(grade)[0]]
    if as_good == np.inf:
        return 1.0
    taken = as_set(table.up_cards[seat, UP_CARDS - 2]) | as_set(table.up_cards[seat, UP_CARDS - 1])
    passed_up = max(strength(best_finish(hand ^ taken, in_piles | taken)) - strength(grade), 0)
    chosen = _AMONG_RIVALS
    if seat == table.opener and not sowers_at(table):
        chosen += _ALONE * min(table.max_quiet_sows, _ENOUGH_SOWINGS)
    return float(1 + chosen * _PAIRS / as_good * math.exp(-passed_up))
