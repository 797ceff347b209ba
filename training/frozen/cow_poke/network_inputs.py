"""The inputs that the search adds to Cow Poke's features. The policy sees chips only as ratios."""

import math

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit
from pokerzoo.envs.compile.jit import entry, kernel
from pokerzoo.envs.compile.memory import record_at
from pokerzoo.envs.cow_poke.observation.public_state import rebuild
from pokerzoo.envs.cow_poke.observation.raw import ME
from pokerzoo.envs.cow_poke.rules.betting import owed, pot_size
from pokerzoo.envs.cow_poke.rules.hand import sowers_at, up_cards_of
from pokerzoo.envs.cow_poke.rules.sowing import captures, size_of
from pokerzoo.envs.cow_poke.rules.state import (
    ALL_IN,
    CALL,
    FIXED_LIMIT,
    FOLD,
    NUM_PILES,
    RAISE,
    SOWINGS_KEPT,
)
from pokerzoo.envs.cow_poke_v0 import GAME
from pokerzoo.envs.engine.layout import CHIP, number_from
from pokerzoo.envs.poker.cards import ACE
from pokerzoo.envs.poker.outlook import make_grade, strength
from pokerzoo.envs.poker.ranking import THREE_OF_A_KIND, value_of
from pokerzoo.envs.poker.tally import grade_of, tally_of, with_pair
from pokerzoo.training.frozen.cow_poke.best_finish import best_finish
from pokerzoo.training.frozen.cow_poke.chances import (
    chance_if_forced,
    chance_if_free,
    chance_now,
    share_below,
)
from pokerzoo.training.frozen.cow_poke.odds import (
    FIRST,
    FORCED,
    FREE,
    FULL_HAND,
    LAST,
    LEVELS,
    RIVAL_HOLDINGS,
    holding,
    spread_hands,
    work_out_odds,
)
from pokerzoo.training.frozen.cow_poke.sowing_search import DEPTH, search_sowings

_LAYOUT = GAME.layout
_RAW, _RAW_SIZE = _LAYOUT.raw_dtype, _LAYOUT.raw_size
_CATEGORIES = 4  # trips, a straight, a flush and a full house

# This order keeps the piles' inputs contiguous, and the table's too.
_FIELDS = {
    "slot_features": (_LAYOUT.table_features_start - _RAW_SIZE,),
    "gain": (NUM_PILES,),  # the chance of winning that a capture adds
    "prospect": (NUM_PILES,),
    "threat": (NUM_PILES,),
    "table_features": (_LAYOUT.size - _LAYOUT.table_features_start,),
    "chance": (),
    "log_odds": (),
    "if_first": (),
    "if_last": (),
    "best_strength": (),
    "last_share": (),
    "freedom": (),
    "rivals_at_most": (2, _CATEGORIES),  # if I finish first, or last
    "unbeatable": (),
    "apparent_chance": (2,),  # judging by my face-up cards, if first or last
    "percentile": (),  # of my hand, among those that my face-up cards suggest
    "pot_shares": (3,),  # put in by me, as antes, and in the last round
    "commitment": (2,),  # the pot over itself and the stakes left; the call over my stack
    "raises_left": (2,),  # at least one; at least two
    "rivals_all_in": (),
    "streak": (2,),  # of the latest sower: 1 if it sowed twice running, and how often, over 8
    "ruled_out": (ALL_IN + 1,),
    "betting": (),
    "waits": (NUM_PILES,),  # 1 for a sowing that only passes time among rivals
    "at_showdown": (),  # in chips from here on: my reward, if nobody bet again
    "swing": (),  # roughly how much later bets can change that
    "bounds": (2,),
}
INPUTS = record_dtype([(name, "f4", shape) for name, shape in _FIELDS.items()])


@entry
def work_out_inputs(
    observations: Array,
    masks: Array,
    inputs: Array,
    tables: Array,
    odds: Array,
    reach: Array,
    search: Array,
) -> None:
    """Fill in `inputs`, which arrive as zeros except for the features."""
    table = tables[0]
    for i in range(len(observations)):
        raw, own = record_at(observations, i, 0, _RAW_SIZE, _RAW), inputs[i]
        hole, in_piles = rebuild(raw, table)
        own.chance = 1 / max(count_bits(table.live), 1)
        if in_piles:
            work_out_odds(table, odds[0], hole, in_piles)
            _describe_odds(odds[0], own)
            if masks[i, CALL]:
                _describe_bet(table, odds[0], masks[i], own)
            elif table.sowing and has_bit(sowers_at(table), ME):
                search_sowings(table, odds[0], reach[0], search[0], DEPTH)
                _describe_sowings(table, search[0], own)
        own.betting = masks[i, CALL]
        _describe_streak(raw, own)
        _describe_chips(raw, table, own)
        _bound_value(table, own)


@kernel
def _describe_odds(odds: Record, own: Record) -> None:
    mine = tally_of(odds.mine)
    own.chance = own.if_first = own.if_last = chance_now(odds)
    own.best_strength = strength(grade_of(mine)) / 4
    if mine.size == FULL_HAND - 2:
        own.if_first, own.if_last = chance_if_forced(odds, mine), chance_if_free(odds, mine)
        own.best_strength = strength(best_finish(mine.cards, odds.in_piles)) / 4
    own.log_odds = math.log((own.chance + 0.01) / (1.01 - own.chance)) / 2
    own.last_share, own.freedom = odds.last_share, odds.freedom
    for category in range(_CATEGORIES):
        grade = make_grade(THREE_OF_A_KIND + category, ACE, ACE)
        own.rivals_at_most[FIRST, category] = share_below(odds.winning[FIRST], grade)
        own.rivals_at_most[LAST, category] = share_below(odds.winning[LAST], grade)


@kernel
def _describe_bet(table: Record, odds: Record, mask: Array, own: Record) -> None:
    spread_hands(table, odds, ME)
    own.apparent_chance[FIRST] = _apparent_chance(odds, FORCED, FIRST)
    own.apparent_chance[LAST] = _apparent_chance(odds, FREE, LAST)
    mine = tally_of(odds.mine)
    if mine.size == FULL_HAND:
        own.percentile = share_below(odds.below[ME, FORCED], grade_of(mine))
    elif mine.size == FULL_HAND - 2:
        own.percentile = share_below(odds.below[ME, FREE], best_finish(mine.cards, odds.in_piles))
    if _is_unbeatable(table, odds):
        own.unbeatable = own.ruled_out[FOLD] = 1
        ends_hand = not sowers_at(table) and table.live & ~table.acted & ~bit(ME) == 0
        own.ruled_out[CALL] = ends_hand and count_bits(table.live) == 2 and mask[RAISE] != 0


@kernel
def _apparent_chance(odds: Record, way: int, order: int) -> float:
    """Return my chance of winning, averaged over the hands that `spread_hands` gave me."""
    mine, winning, chance = odds.below[ME, way], odds.winning[order], 0.0
    for level in range(LEVELS):
        chance += (mine[level + 1] - mine[level]) * (winning[level] + winning[level + 1]) / 2
    return chance


@kernel
def _is_unbeatable(table: Record, odds: Record) -> bool:
    """Detect every unbeatable hand, and a few others, since opponents still sowing are sampled."""
    if odds.best_rival > grade_of(tally_of(odds.mine)):
        return False
    value = value_of(odds.mine)
    for seat in range(1, table.num_players):
        if has_bit(table.live & ~sowers_at(table), seat):
            shown = tally_of(up_cards_of(table, seat))
            for number in range(RIVAL_HOLDINGS):
                if value_of(with_pair(shown, holding(odds, number)).cards) > value:
                    return False
    return True


@kernel
def _describe_sowings(table: Record, search: Record, own: Record) -> None:
    for pile in range(NUM_PILES):
        if search.chosen:
            own.ruled_out[pile] = not has_bit(search.chosen, pile)
        elif captures(table.pile_sizes, pile):
            own.gain[pile] = 4 * (search.chances[pile] - own.chance)
        elif size_of(table.pile_sizes, pile):
            own.waits[pile] = table.max_quiet_sows - table.quiet_sows > 1
        own.prospect[pile], own.threat[pile] = 16 * search.prospects[pile], 8 * search.threats[pile]


@kernel
def _describe_streak(raw: Record, own: Record) -> None:
    """Count the last sower's sowings in a row. Among opponents, only the clock causes several."""
    streak = 0
    while streak < SOWINGS_KEPT and 0 < raw.sowers[streak] == raw.sowers[0]:
        streak += 1
    own.streak[0], own.streak[1] = streak > 1, streak / SOWINGS_KEPT


@kernel
def _describe_chips(raw: Record, table: Record, own: Record) -> None:
    pot, stack = max(pot_size(table), 1), int(table.stack[ME])
    deepest_rival = last_round = 0
    for seat in range(table.num_players):
        if table.round:
            last_round += number_from(raw.wagers[table.round - 1, seat], CHIP)
        if seat != ME and has_bit(table.live, seat):
            deepest_rival = max(deepest_rival, table.stack[seat])
            own.rivals_all_in += (table.stack[seat] == 0) / max(count_bits(table.live) - 1, 1)
    own.pot_shares[0] = table.committed[ME] / pot
    own.pot_shares[1] = min(number_from(raw.ante, CHIP) * table.num_players / pot, 1)
    own.pot_shares[2] = last_round / pot
    call = min(owed(table, ME), stack)
    stakes = call + min(stack - call, deepest_rival)
    own.commitment[0], own.commitment[1] = pot / (pot + stakes), call / max(stack, 1)
    fixed = table.limit == FIXED_LIMIT
    for raises in range(2):
        capped = fixed and table.full_bets + raises >= table.max_bets
        own.raises_left[raises] = not capped and stakes > call + raises * table.full_raise
    own.swing = pot / 4 + min(stakes, 2 * table.bet * table.num_players if fixed else 2 * pot)


@kernel
def _bound_value(table: Record, own: Record) -> None:
    """Bound my reward by what both sides can put in, and estimate it for a showdown now."""
    committed = int(table.committed[ME])
    if not has_bit(table.live, ME):
        own.at_showdown = own.bounds[0] = own.bounds[1] = -committed
        return
    mine, most_lost, most_won, matched = committed + int(table.stack[ME]), 0, 0, 0
    for seat in range(1, table.num_players):
        theirs = min(table.committed[seat] + table.stack[seat] * has_bit(table.live, seat), mine)
        most_lost, most_won = max(most_lost, theirs), most_won + theirs
        matched += min(table.committed[seat], mine)
    own.bounds[0], own.bounds[1] = -most_lost, most_won
    own.at_showdown = own.chance * (matched + committed) - committed
