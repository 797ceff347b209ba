"""Features of a Cow Poke position, computed from the raw observation alone."""

import math

from pokerzoo.envs.bits import bit, count_bits, has_bit
from pokerzoo.envs.cow_poke.betting import owed, pot_size
from pokerzoo.envs.cow_poke.observation import ME
from pokerzoo.envs.cow_poke.prospects import best_promises, capture_of, promise, unseen_cards
from pokerzoo.envs.cow_poke.recall import recall
from pokerzoo.envs.cow_poke.rules import on_the_clock, sower_left_of, sowers_at, up_cards_of
from pokerzoo.envs.cow_poke.sowing import captures, capturing_piles, size_of, sizes_left, sow
from pokerzoo.envs.cow_poke.state import NUM_PILES, UP_CARDS
from pokerzoo.envs.jit import Record, kernel
from pokerzoo.envs.layout import Block
from pokerzoo.envs.poker.cards import (
    as_set,
    count_of_ranks,
    longest_suit,
    ranks_held,
    ranks_in_suit,
)
from pokerzoo.envs.poker.outlook import leading_ranks, straight_length, straight_wants, strength
from pokerzoo.envs.poker.ranking import FULL_HOUSE, category_of, value_in_place, value_of
from pokerzoo.envs.table import seats_from

MINE, MINE_SHOWN, RIVAL_SHOWN = range(3)
_PILES = (NUM_PILES,)
_HANDS = (3,)  # my hand, my face-up cards, and those of the live rival who shows most
_STRENGTH = 1 / 4  # brings hand strengths near 1
_HOLDINGS_TRIED = 40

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
TABLE_FEATURES = (
    Block("category", (3, FULL_HOUSE), "1 for at least a pair, two pair, … a full house"),
    Block("first_rank", _HANDS, "the rank that counts most; 1 is an ace"),
    Block("second_rank", _HANDS, "the rank that counts next"),
    Block("suited", _HANDS, "most cards of one suit, over 4", high=2),
    Block("connected", _HANDS, "most cards of one straight, over 4", high=2),
    Block("promise", _HANDS, "over 4", high=3),
    Block("outs", (3, 4), "cards that pair, match a pair, suit, or connect, over 8", high=6),
    Block("ahead", (), "when betting: the chance that my cards, as they are, beat every rival's"),
    Block("captures_made", (3,), "by me, by the rival who shows most, by the next sower, over 2"),
    Block("phase", (4,), "1 for: the first round, sowing, on the clock, sowing alone"),
    Block("clock", (3,), "sowings left over 20 (at most 1); 1 if one is left; 1 if two are"),
    Block("crowd", (3,), "rivals seated, live, and still sowing, over 5"),
    Block("position", (2,), "share of live rivals yet to act; my seat from the dealer, over 5"),
    Block("chips", (3,), "ln(1 + chips / bet) / 4, of the pot, the call, the stakes left", high=4),
    Block("pot_odds", (), "the call over the pot after calling"),
    Block("raises", (), "full bets and raises in this round, over 4 (at most 1)"),
    Block("aggression", (2, 3), "I, a live rival raised last: now, a round ago, earlier / 2", 6),
    Block("limit_type", (3,), "one-hot: fixed, pot, no limit"),
)


@kernel
def add_features(raw: Record, features: Record, table: Record) -> None:
    """Fill `features`, which starts as zeros. `table` is scratch space."""
    hole, in_piles = recall(raw, table)
    shown = up_cards_of(table, ME)
    unseen = unseen_cards(table, hole | in_piles)
    rival, follower = _rival_showing_most(table), max(sower_left_of(table, ME), ME)

    # My cards can only improve from the piles; a rival's may already have, in the hole.
    _describe_hand(features, MINE, hole | shown, in_piles)
    _describe_hand(features, MINE_SHOWN, shown, unseen | hole)
    _describe_hand(features, RIVAL_SHOWN, up_cards_of(table, rival), unseen)
    features.captures_made[0] = table.up_count[ME] / UP_CARDS
    features.captures_made[1] = table.up_count[rival] / UP_CARDS
    features.captures_made[2] = table.up_count[follower] / UP_CARDS
    _describe_turn(table, features)
    _describe_betting(table, features)
    if table.sowing:
        _describe_sowings(table, features, hole, follower)
    elif table.round > 0:
        features.ahead = _chance_ahead(table, value_of(hole | shown), unseen)


@kernel
def _rival_showing_most(table: Record) -> int:
    rival, most = ME, -1
    for seat in range(1, table.num_players):
        if has_bit(table.live, seat):
            value = value_of(up_cards_of(table, seat))
            if value > most:
                rival, most = seat, value
    return rival


@kernel
def _describe_hand(features: Record, hand: int, cards: int, source: int) -> None:
    if not cards:
        return
    value = value_of(cards)
    first, second = leading_ranks(value)
    ranks, paired = ranks_held(cards, 1), ranks_held(cards, 2)
    suit, suited = longest_suit(cards)
    for category in range(FULL_HOUSE):
        features.category[hand, category] = category_of(value) > category
    features.first_rank[hand] = (first + 1) * (1 / 13)
    features.second_rank[hand] = (second + 1) * (1 / 13)
    features.suited[hand] = suited / 4
    features.connected[hand] = straight_length(ranks) / 4
    features.promise[hand] = promise(cards) * _STRENGTH
    features.outs[hand, 0] = count_of_ranks(source, ranks & ~paired) / 8
    features.outs[hand, 1] = count_of_ranks(source, paired) / 8
    features.outs[hand, 2] = count_bits(ranks_in_suit(source, suit)) / 8
    features.outs[hand, 3] = count_of_ranks(source, straight_wants(ranks)) / 8


@kernel
def _describe_sowings(table: Record, features: Record, hole: int, follower: int) -> None:
    sizes, shown = table.pile_sizes, up_cards_of(table, ME)
    mine, theirs = hole | shown, up_cards_of(table, follower) if follower != ME else -1
    if not has_bit(sowers_at(table), ME):
        return
    for pile in range(NUM_PILES):
        if size_of(sizes, pile) == 0:
            continue
        bottom_rank = ranks_held(as_set(table.piles[pile, 0]), 1)
        features.size[pile] = size_of(sizes, pile) / 8
        features.useful_bottom[pile] = count_of_ranks(mine, bottom_rank) / 2
        taken = capture_of(table, sizes, pile) if captures(sizes, pile) else 0
        if taken:
            features.captures[pile] = 1
            features.makes[pile] = strength(value_of(mine | taken)) * _STRENGTH
            features.promises[pile] = promise(mine | taken) * _STRENGTH
            features.shows[pile] = promise(shown | taken) * _STRENGTH
            if follower != ME:
                features.denies[pile] = promise(theirs | taken) * _STRENGTH

        on_offer = capturing_piles(sizes_left(sizes, pile))
        features.leaves[pile] = count_bits(on_offer) / 4
        features.leaves_nothing[pile] = on_offer == 0
        if on_offer:
            hands = mine | taken if count_bits(shown | taken) < UP_CARDS else -1, theirs
            for_me, for_next = best_promises(table, sow(table, sizes, pile), on_offer, hands)
            features.leaves_me[pile] = for_me * _STRENGTH
            features.leaves_next[pile] = for_next * _STRENGTH


@kernel
def _chance_ahead(table: Record, my_value: int, unseen: int) -> float:
    """Tries an even spread of the pairs of unseen cards as each rival's hole cards."""
    count = 0  # the scratch deck holds the bit numbers of the unseen cards
    while unseen:
        table.deck[count] = count_bits((unseen & -unseen) - 1)
        unseen &= unseen - 1
        count += 1
    chance = 1.0
    for seat in range(1, table.num_players):
        if has_bit(table.live, seat):
            shown, beaten = up_cards_of(table, seat), 0
            first, gap = 0, 1
            for _ in range(_HOLDINGS_TRIED):
                second = first + gap if first + gap < count else first + gap - count
                holding = bit(table.deck[first]) | bit(table.deck[second])
                beaten += int(value_in_place(shown | holding, 0) < my_value)
                first = first + 1 if first + 1 < count else 0
                gap = gap + 1 if gap < 9 else 1
            chance *= beaten / _HOLDINGS_TRIED
    return chance


@kernel
def _describe_turn(table: Record, features: Record) -> None:
    sowers, rivals = sowers_at(table), table.live & ~bit(ME)
    sows_left = table.max_quiet_sows - table.quiet_sows
    features.phase[0] = table.round == 0 and not table.sowing
    features.phase[1] = table.sowing
    features.phase[2] = on_the_clock(table)
    features.phase[3] = sowers == bit(ME)
    features.clock[0] = min(sows_left / 20, 1)
    features.clock[1] = sows_left == 1
    features.clock[2] = sows_left == 2
    features.crowd[0] = (table.num_players - 1) / 5
    features.crowd[1] = count_bits(rivals) / 5
    features.crowd[2] = count_bits(sowers & rivals) / 5
    features.position[0] = count_bits(rivals & ~table.acted) / max(count_bits(rivals), 1)
    features.position[1] = seats_from(table, table.dealer, ME) / 5


@kernel
def _describe_betting(table: Record, features: Record) -> None:
    pot, deepest_rival = pot_size(table), 0
    call = min(owed(table, ME), table.stack[ME])
    for seat in range(1, table.num_players):
        deepest_rival = max(deepest_rival, table.stack[seat] * has_bit(table.live, seat))
    features.chips[0] = _on_log_scale(table, pot)
    features.chips[1] = _on_log_scale(table, call)
    features.chips[2] = _on_log_scale(table, min(table.stack[ME] - call, deepest_rival))
    features.pot_odds = call / max(pot + call, 1)
    features.raises = min(table.full_bets / 4, 1)
    features.limit_type[table.limit] = 1
    for past in range(table.round + 1):
        raiser, age = table.last_raiser[past], min(table.round - past, 2)
        if raiser >= 0 and has_bit(table.live, raiser):
            features.aggression[int(raiser != ME), age] += 1 if age < 2 else 0.5


@kernel
def _on_log_scale(table: Record, chips: int) -> float:
    return math.log(1 + chips / table.bet) / 4
