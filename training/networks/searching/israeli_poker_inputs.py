"""What is added to Israeli Poker's features: the rare hands, the options, and the last row."""

import math

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import count_bits, has_bit
from pokerzoo.envs.compile.jit import entry, kernel
from pokerzoo.envs.engine.layout import SMALL, known_card, number_from
from pokerzoo.envs.israeli_poker.analysis.last_row import read_last_row
from pokerzoo.envs.israeli_poker.analysis.placing import worth_of
from pokerzoo.envs.israeli_poker.observation.features import MINE, THEIRS, WITH_CARD
from pokerzoo.envs.israeli_poker.observation.raw import ME, OPPONENT, known_column, wild_ranks_in
from pokerzoo.envs.israeli_poker.rules.hand import score
from pokerzoo.envs.israeli_poker.rules.state import NUM_COLUMNS, NUM_ROWS
from pokerzoo.envs.israeli_poker_v0 import GAME
from pokerzoo.envs.poker.cards import cards_of_ranks, most_suited, ranks_held
from pokerzoo.envs.poker.outlook import straight_length
from pokerzoo.envs.poker.ranking import (
    FIVE_OF_A_KIND,
    FLUSH,
    FOUR_OF_A_KIND,
    STRAIGHT_FLUSH,
    category_of,
    value_with_wilds,
)

_LAYOUT = GAME.layout
_RAW, _RAW_SIZE = _LAYOUT.raw_dtype, _LAYOUT.raw_size
_MAJORITY_SWING = 0.35  # of a reward under majority scoring, beside one in points

# The features stop at a full house, which is not far enough with many wilds.
OF_HANDS = ("flush", "quads", "straight_flush", "five_of_a_kind", "straight_flush_draw")
_FIELDS = {
    "slot_features": (_LAYOUT.table_features_start - _RAW_SIZE,),
    **dict.fromkeys(OF_HANDS, (3, NUM_COLUMNS)),
    "lead": (2, NUM_COLUMNS),  # as the search of the last row finds it, before and after
    "table_features": (_LAYOUT.size - _LAYOUT.table_features_start,),
    "wild_ranks": (2,),  # ln of 1 + their number, less the usual; 1 if there are none
    "hidden_row": (2,),  # 1 if it is the fourth; 1 if there is none
    "majority": (),
    "sweep": (),  # ln of half its multiplier, at most 2
    "searched": (),
    "worth": (NUM_COLUMNS,),  # of each placement, by that search
    "swing": (),
    "bounds": (2,),
}
INPUTS = record_dtype([(name, "f4", shape) for name, shape in _FIELDS.items()])


@entry
def work_out_inputs(observations: Array, inputs: Array, rows: Array) -> None:
    """Fill `inputs`, which start as zeros, but for the features."""
    for i in range(len(observations)):
        raw, own = observations[i, :_RAW_SIZE].view(_RAW)[0], inputs[i]
        _describe_options(raw, own)
        _describe_columns(raw, own)
        card = read_last_row(raw, rows[0])
        if card >= 0:
            _describe_last_row(rows[0], card, own)


@kernel
def _describe_options(raw: Record, own: Record) -> None:
    wild_ranks, hidden_row = count_bits(wild_ranks_in(raw)), number_from(raw.hidden_row, SMALL)
    sweep = max(number_from(raw.sweep_multiplier, SMALL), 1)
    own.wild_ranks[0], own.wild_ranks[1] = math.log((1 + wild_ranks) / 2), wild_ranks == 0
    own.hidden_row[0], own.hidden_row[1] = hidden_row == NUM_ROWS - 1, hidden_row == 0
    own.majority, own.sweep = raw.majority, min(math.log(sweep / 2), 2)
    own.swing = _MAJORITY_SWING if raw.majority else 1
    own.bounds[1] = score(NUM_COLUMNS, 0, raw.majority > 0, sweep)
    own.bounds[0] = -own.bounds[1]


@kernel
def _describe_columns(raw: Record, own: Record) -> None:
    wild_ranks, card = wild_ranks_in(raw), known_card(raw.card)
    for column in range(NUM_COLUMNS):
        mine = known_column(raw, ME, column)
        _describe_hand(own, MINE, column, mine, wild_ranks)
        _describe_hand(own, THEIRS, column, known_column(raw, OPPONENT, column), wild_ranks)
        if count_bits(mine) < NUM_ROWS:
            _describe_hand(own, WITH_CARD, column, mine | card, wild_ranks)


@kernel
def _describe_hand(own: Record, hand: int, column: int, cards: int, wild_ranks: int) -> None:
    category = category_of(value_with_wilds(cards, wild_ranks))
    own.flush[hand, column] = category >= FLUSH
    own.quads[hand, column] = category >= FOUR_OF_A_KIND
    own.straight_flush[hand, column] = category >= STRAIGHT_FLUSH
    own.five_of_a_kind[hand, column] = category >= FIVE_OF_A_KIND
    naturals = cards & ~cards_of_ranks(wild_ranks)
    fitting = min(most_suited(naturals), straight_length(ranks_held(naturals, 1)))
    drawing = fitting == count_bits(naturals) and 3 <= count_bits(cards) < NUM_ROWS
    own.straight_flush_draw[hand, column] = drawing


@kernel
def _describe_last_row(row: Record, card: int, own: Record) -> None:
    own.searched = 1
    for column in range(NUM_COLUMNS):
        own.lead[MINE, column] = row.lead[column]
        if has_bit(row.open[ME], column):
            own.lead[WITH_CARD, column] = row.leads[column, card]
            own.worth[column] = worth_of(row, row.open[ME], column, card)
