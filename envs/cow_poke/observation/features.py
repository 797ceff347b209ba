"""Features of a Cow Poke position, computed from the raw observation alone."""

import math

import numpy as np

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit, highest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.cow_poke.observation.hand_strength import chance_ahead, promise_of, unseen_cards
from pokerzoo.envs.cow_poke.observation.pile_features import STRENGTH, describe_sowings
from pokerzoo.envs.cow_poke.observation.public_state import rebuild
from pokerzoo.envs.cow_poke.observation.raw import ME
from pokerzoo.envs.cow_poke.rules.betting import owed, pot_size
from pokerzoo.envs.cow_poke.rules.hand import on_the_clock, sower_left_of, sowers_at, up_cards_of
from pokerzoo.envs.cow_poke.rules.state import UP_CARDS
from pokerzoo.envs.engine.blocks import Block
from pokerzoo.envs.engine.layout import flag_code
from pokerzoo.envs.engine.table import seats_from
from pokerzoo.envs.poker.cards import count_of_ranks, longest_suit, ranks_in_suit
from pokerzoo.envs.poker.outlook import grade_parts, straight_wants
from pokerzoo.envs.poker.ranking import FULL_HOUSE, STRAIGHT_FLUSH, value_of
from pokerzoo.envs.poker.tally import Tally, connected, grade_of, ranks_of, suited, tally_of

MINE, MINE_SHOWN, RIVAL_SHOWN = range(3)
_HANDS = (3,)  # my hand, my face-up cards, and those of the live rival who shows most
_AT_LEAST = np.tri(STRAIGHT_FLUSH + 1, FULL_HOUSE, -1, np.float32)  # a row of `category` for each
_LOGS = np.log(np.arange(1024).clip(1))  # of the usual numbers of chips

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
    hole, in_piles = rebuild(raw, table)
    shown = up_cards_of(table, ME)
    mine, unseen = tally_of(hole | shown), unseen_cards(table, hole | in_piles)
    rival, follower = _rival_showing_most(table), max(sower_left_of(table, ME), ME)

    # My cards can only improve from the piles; a rival's may already have, in the hole.
    _describe_hand(features, MINE, mine, in_piles)
    if shown:
        _describe_hand(features, MINE_SHOWN, tally_of(shown), unseen | hole)
    if table.up_count[rival]:
        _describe_hand(features, RIVAL_SHOWN, tally_of(up_cards_of(table, rival)), unseen)
    features.captures_made[0] = table.up_count[ME] / UP_CARDS
    features.captures_made[1] = table.up_count[rival] / UP_CARDS
    features.captures_made[2] = table.up_count[follower] / UP_CARDS
    _describe_turn(table, features)
    _describe_betting(table, features)
    if table.sowing:
        if has_bit(sowers_at(table), ME):
            describe_sowings(table, features, mine, follower)
    elif table.round > 0:
        features.ahead = chance_ahead(table, mine, unseen)


@kernel
def _rival_showing_most(table: Record) -> int:
    rivals = int(table.live) & ~bit(ME)
    if count_bits(rivals) < 2:
        return max(highest_bit(rivals), ME)
    rival, most = ME, -1
    for seat in range(1, table.num_players):
        if has_bit(rivals, seat):
            value = value_of(up_cards_of(table, seat))
            if value > most:
                rival, most = seat, value
    return rival


@inlined
def _describe_hand(features: Record, row: int, hand: Tally, source: int) -> None:
    category, first, second = grade_parts(grade_of(hand))
    ranks, paired = ranks_of(hand, 1), ranks_of(hand, 2)
    suit, _ = longest_suit(hand.cards)
    for least in range(FULL_HOUSE):
        features.category[row, least] = _AT_LEAST[category, least]
    features.first_rank[row] = (first + 1) * (1 / 13)
    features.second_rank[row] = (second + 1) * (1 / 13)
    features.suited[row] = suited(hand) / 4
    features.connected[row] = connected(hand) / 4
    features.promise[row] = promise_of(hand) * STRENGTH
    features.outs[row, 0] = count_of_ranks(source, ranks & ~paired) / 8
    features.outs[row, 1] = count_of_ranks(source, paired) / 8
    features.outs[row, 2] = count_bits(ranks_in_suit(source, suit)) / 8
    features.outs[row, 3] = count_of_ranks(source, straight_wants(ranks)) / 8


@kernel
def _describe_turn(table: Record, features: Record) -> None:
    sowers, rivals = sowers_at(table), table.live & ~bit(ME)
    sows_left = table.max_quiet_sows - table.quiet_sows
    features.phase[0] = flag_code(table.pile_sizes == 0)  # the piles are laid after the first round
    features.phase[1] = flag_code(table.sowing)
    features.phase[2] = on_the_clock(table)
    features.phase[3] = flag_code(sowers == bit(ME))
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
    if table.bet + chips < len(_LOGS):
        return float(_LOGS[table.bet + chips] - _LOGS[table.bet]) / 4
    return math.log(1 + chips / table.bet) / 4
