"""The features of each Cow Poke pile: what sowing it would take, and what it would leave."""

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.bits import bit, count_bits, lowest_bit
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.cow_poke.observation.hand_strength import best_promises, promise_of
from pokerzoo.envs.cow_poke.observation.raw import ME
from pokerzoo.envs.cow_poke.rules.hand import up_cards_of
from pokerzoo.envs.cow_poke.rules.sowing import (
    captured_cards,
    captures,
    capturing_piles,
    filled_piles,
    size_of,
    sizes_left,
    sow,
)
from pokerzoo.envs.cow_poke.rules.state import NUM_PILES
from pokerzoo.envs.engine.blocks import Block
from pokerzoo.envs.engine.layout import flag_code
from pokerzoo.envs.poker.cards import count_of_ranks, rank_of
from pokerzoo.envs.poker.outlook import strength
from pokerzoo.envs.poker.tally import Tally, grade_of, tally_of, with_pair

STRENGTH = 1 / 4  # brings hand strengths near 1
_PILES = (NUM_PILES,)

SLOT_FEATURES = (
    Block("size", _PILES, "cards in the pile, over 8", high=4),
    Block("useful_bottom", _PILES, "cards of mine that match its bottom card's rank, over 2", 2),
    Block("captures", _PILES, "1 if sowing it captures"),
    Block("makes", _PILES, "my strength with that capture, over 4", high=3),
    Block("promises", _PILES, "my promise with it, over 4", high=3),
    Block("shows", _PILES, "the promise of my face-up cards with it, over 4", high=3),
    Block("denies", _PILES, "the next sower's face-up promise with it, over 4", high=3),
    Block("leaves", _PILES, "captures on offer after the sowing, over 4", high=3),
    Block("leaves_nothing", _PILES, "1 if there are none"),
    Block("leaves_me", _PILES, "my promise with the best of those, over 4", high=3),
    Block("leaves_next", _PILES, "the next sower's face-up promise with the best, over 4", high=3),
)


@kernel
def describe_sowings(table: Record, features: Record, mine: Tally, follower: int) -> None:
    """Fill in the features of each pile. `follower` is the next sower, or ME if I sow alone."""
    sizes, piles = table.pile_sizes, filled_piles(table.pile_sizes)
    shown, theirs = tally_of(up_cards_of(table, ME)), tally_of(up_cards_of(table, follower))
    while piles:
        pile = lowest_bit(piles)
        piles &= piles - 1
        bottom_rank = bit(rank_of(table.piles[pile, 0]))
        features.size[pile] = size_of(sizes, pile) / 8
        features.useful_bottom[pile] = count_of_ranks(mine.cards, bottom_rank) / 2
        made, finished = mine, False
        if captures(sizes, pile):
            taken = captured_cards(table, sizes, pile)
            made, finished = with_pair(mine, taken), shown.size > 0
            features.captures[pile] = 1
            features.makes[pile] = strength(grade_of(made)) * STRENGTH
            features.promises[pile] = promise_of(made) * STRENGTH
            features.shows[pile] = promise_of(with_pair(shown, taken)) * STRENGTH
            if follower != ME:
                features.denies[pile] = promise_of(with_pair(theirs, taken)) * STRENGTH

        on_offer = capturing_piles(sizes_left(sizes, pile))
        features.leaves[pile] = count_bits(on_offer) / 4
        features.leaves_nothing[pile] = flag_code(on_offer == 0)
        if on_offer:
            hands = mine if finished else made, theirs  # a finished hand has no room for more
            for_me, for_next = best_promises(table, sow(table, sizes, pile), on_offer, hands)
            features.leaves_me[pile] = 0 if finished else for_me * STRENGTH
            features.leaves_next[pile] = 0 if follower == ME else for_next * STRENGTH
