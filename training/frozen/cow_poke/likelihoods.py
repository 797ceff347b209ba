"""How likely a player's hole cards are, given the pairs that it chose to capture."""

import math

import numpy as np

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.cow_poke.observation.hand_strength import promise_of
from pokerzoo.envs.cow_poke.rules.hand import sowers_at
from pokerzoo.envs.cow_poke.rules.state import HOLE_CARDS, UP_CARDS
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.outlook import grade_parts, strength
from pokerzoo.envs.poker.tally import grade_of, tally_of, with_pair
from pokerzoo.training.frozen.cow_poke.best_finish import best_finish

# By category, about how many pairs would have done as well. Nobody goes looking for two pair.
_AS_GOOD = np.array([np.inf, np.inf, np.inf, 24, 16, 10, 4, 1, 1])
_PAIRS = 276  # in the piles, at a heads-up hand's last capture but one
_AMONG_RIVALS = 0.4  # the odds that a capture was chosen, not forced
_ALONE = 0.4  # the same for each sowing that the clock allows a lone sower
_ENOUGH_SOWINGS = 20

# For the race, smoothed from a log-linear fit to the hole cards of heads-up self-play.
_BY_PROMISE = np.array([0.25, 0.25, 0.65, 1.3, 1.6, 2.3, 2.7])  # of four cards, in half categories
_BY_CATEGORY = np.array([1.0, 3.3, 6.5, 9.0, 17.0, 17.0, 17.0, 17.0, 17.0])  # of six cards
_IF_IMPROVED = 2.2  # for each capture that raised the category


@kernel
def likelihood_if_free(table: Record, seat: int, hand: int, grade: int, in_piles: int) -> float:
    """Return how much likelier than chance it is that a player with `hand` took its last pair."""
    as_good = _AS_GOOD[grade_parts(grade)[0]]
    if as_good == np.inf:
        return 1.0
    taken = as_set(table.up_cards[seat, UP_CARDS - 2]) | as_set(table.up_cards[seat, UP_CARDS - 1])
    passed_up = max(strength(best_finish(hand ^ taken, in_piles | taken)) - strength(grade), 0)
    chosen = _AMONG_RIVALS
    if seat == table.opener and not sowers_at(table):
        chosen += _ALONE * min(table.max_quiet_sows, _ENOUGH_SOWINGS)
    return float(1 + chosen * _PAIRS / as_good * math.exp(-passed_up))


@inlined
def likelihood_in_race(table: Record, seat: int, hole: tuple[int, int]) -> float:
    """Return the relative likelihood of a player's captures, given that it has these hole cards."""
    hand, shown, likelihood = with_pair(tally_of(0), hole), table.up_cards[seat], 1.0
    for card in range(0, table.up_count[seat], 2):
        before = grade_parts(grade_of(hand))[0]
        hand = with_pair(hand, (int(shown[card]), int(shown[card + 1])))
        category = grade_parts(grade_of(hand))[0]
        if hand.size == HOLE_CARDS + UP_CARDS:
            likelihood *= _BY_CATEGORY[category]
        else:
            likelihood *= _BY_PROMISE[min(int(2 * promise_of(hand)), len(_BY_PROMISE) - 1)]
        likelihood *= _IF_IMPROVED if category > before else 1
    return likelihood
