"""My chance of winning, once the odds have been worked out."""

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import count_bits
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.cow_poke.rules.state import HOLE_CARDS
from pokerzoo.envs.poker.tally import Tally, grade_of, tally_of
from pokerzoo.training.frozen.cow_poke.best_finish import best_finish
from pokerzoo.training.frozen.cow_poke.odds import (
    FIRST,
    FULL_HAND,
    LAST,
    LEVELS,
    SECOND_RANKS,
    with_offer,
)

_GRADES = LEVELS * SECOND_RANKS
_OWN_SAMPLES = 8
_DOUBT = 0.1


@inlined
def share_below(below: Array, grade: int) -> float:
    level, part = grade // SECOND_RANKS, (grade % SECOND_RANKS + 0.5) * (1 / SECOND_RANKS)
    return float(below[level] + part * (below[level + 1] - below[level]))


@inlined
def _chance(odds: Record, order: int, grade: int) -> float:
    """Return my chance of winning with this grade, if I finish in that order.

    The odds may underrate the rivals, so a better hand always gets a slightly better chance.
    """
    return (1 - _DOUBT) * share_below(odds.winning[order], grade) + _DOUBT * grade / _GRADES


@kernel
def chance_if_free(odds: Record, hand: Tally) -> float:
    """Return my chance of winning with these four cards, if I sow last and take the best pair."""
    return _chance(odds, LAST, best_finish(hand.cards, odds.in_piles))


@kernel
def chance_if_forced(odds: Record, hand: Tally) -> float:
    """Return my chance of winning with these four cards, if I finish first with a chance pair."""
    total = 0.0
    for sample in range(_OWN_SAMPLES):
        best = 0
        for place in range(3 * sample, 3 * sample + 4, 2):
            finished = with_offer(odds, hand, place)
            if count_bits(finished.cards) == FULL_HAND:  # else the hand has taken one of the two
                best = max(best, grade_of(finished))
        total += _chance(odds, FIRST, max(best, grade_of(hand)))
    return total / _OWN_SAMPLES


@kernel
def chance_with(odds: Record, hand: Tally) -> float:
    """Return my chance of winning if I held these four or six cards."""
    if hand.size == FULL_HAND:
        return _chance(odds, FIRST, grade_of(hand))
    free = odds.last_share * odds.freedom
    return float(free * chance_if_free(odds, hand) + (1 - free) * chance_if_forced(odds, hand))


@kernel
def chance_now(odds: Record) -> float:
    mine = tally_of(odds.mine)
    if mine.size > HOLE_CARDS:
        return chance_with(odds, mine)
    total = 0.0
    for place in range(0, 3 * _OWN_SAMPLES, 3):
        one, other = with_offer(odds, mine, place), with_offer(odds, mine, place + 2)
        total += max(chance_with(odds, one), chance_with(odds, other))
    return total / _OWN_SAMPLES
