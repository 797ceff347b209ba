"""What `israeli_poker_search` reads: each column before and after the move, or the last row."""

import math

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit
from pokerzoo.envs.compile.jit import entry, kernel
from pokerzoo.envs.compile.memory import record_at
from pokerzoo.envs.engine.layout import SMALL, known_card, number_from
from pokerzoo.envs.israeli_poker.observation.features import AFTERSTATES
from pokerzoo.envs.israeli_poker.observation.raw import (
    ME,
    OPPONENT,
    known_column,
    unseen_cards,
    wild_ranks_in,
)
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
)
from pokerzoo.training.frozen.israeli_poker.last_row import read_last_row
from pokerzoo.training.frozen.israeli_poker.next_card import list_draws, race
from pokerzoo.training.frozen.israeli_poker.placing import predict_leads

BEFORE, AFTER = 0, 1
_LAYOUT = GAME.layout
_RAW, _RAW_SIZE = _LAYOUT.raw_dtype, _LAYOUT.raw_size
_FEATURES, _SIZE = _LAYOUT.features_dtype, _LAYOUT.size
_PAIRS = [pair for pair in AFTERSTATES.pairs if pair[BEFORE] != AFTERSTATES.playable]
_SOURCES = _RAW_SIZE + NUM_COLUMNS * np.array(  # of the first column's features, by view
    [[_LAYOUT.slot_feature_number(each) for each in view] for view in zip(*_PAIRS, strict=True)]
)

# The features stop at a full house, which is not far enough with many wilds.
_RARE_HANDS = ("flush", "quads", "straight_flush", "five_of_a_kind", "straight_flush_draw")
_COLUMN = record_dtype(
    [
        ("features", "f4", (len(_PAIRS),)),
        ("open", "f4"),
        *((name, "f4", (2,)) for name in _RARE_HANDS),  # by side
        *((name, "f4", (2,)) for name in ("standing", "spread", "best")),  # by side: see `race`
        ("lead", "f4"),
    ]
)
COLUMN_SIZE = _COLUMN.itemsize // 4

_TABLE = record_dtype(
    [
        ("row", "f4", (NUM_ROWS - 1,)),
        ("still_open", "f4"),  # after the move
        ("moves_second", "f4"),
        ("unseen_wilds", "f4"),
        ("wild_ranks", "f4", (2,)),  # ln of 1 + their number, less the usual; 1 if there are none
        ("hidden_row", "f4", (2,)),  # 1 if it is the fourth; 1 if there is none
        ("majority", "f4"),
        ("sweep", "f4"),  # ln of half its multiplier, at most 2
    ]
)
TABLE_SIZE = _TABLE.itemsize // 4

INPUTS = record_dtype(
    [
        ("columns", "f4", (2, NUM_COLUMNS, COLUMN_SIZE)),
        ("table", "f4", (TABLE_SIZE,)),
        ("scores", "f4", (NUM_COLUMNS + 1,)),  # by columns won, if none is tied
        ("searched", "f4"),  # if so, the leads take the place of the columns and the table
        ("leads", "f4", (NUM_COLUMNS, NUM_COLUMNS)),  # by move and column
    ]
)


@entry
def work_out_inputs(observations: Array, inputs: Array, rows: Array, draws: Array) -> None:
    """Fill in `inputs`, which arrive as zeros. `rows` (LAST_ROW) and two `draws` are scratch."""
    for i in range(len(observations)):
        raw, own = record_at(observations, i, 0, _RAW_SIZE, _RAW), inputs[i]
        sweep = max(number_from(raw.sweep_multiplier, SMALL), 1)
        for won in range(NUM_COLUMNS + 1):
            own.scores[won] = score(won, NUM_COLUMNS - won, raw.majority > 0, sweep)
        if read_last_row(raw, rows):
            _describe_last_row(rows[0], own)
        else:
            features = record_at(observations, i, _RAW_SIZE, _SIZE, _FEATURES)
            _describe_table(raw, features, sweep, own.table.view(_TABLE)[0])
            _describe_columns(observations[i], raw, features, own, draws)


@kernel
def _describe_last_row(row: Record, own: Record) -> None:
    own.searched = 1
    predict_leads(row, ME)
    for move in range(NUM_COLUMNS):
        moves = row.drawn >= 0 and has_bit(row.open[ME], move)
        still_open = row.open[ME] & ~bit(move) if moves else row.open[ME]
        for column in range(NUM_COLUMNS):
            own.leads[move, column] = row.later_leads[still_open, column]
        if moves:
            own.leads[move, move] = row.leads[move, row.drawn]


@kernel
def _describe_table(raw: Record, features: Record, sweep: int, table: Record) -> None:
    wild_ranks, hidden_row = count_bits(wild_ranks_in(raw)), number_from(raw.hidden_row, SMALL)
    for row in range(NUM_ROWS - 1):
        table.row[row] = features.row[row]
    table.still_open = features.choices - raw.my_turn / NUM_COLUMNS
    table.moves_second, table.unseen_wilds = features.moves_second, features.unseen_wilds
    table.wild_ranks[0], table.wild_ranks[1] = math.log((1 + wild_ranks) / 2), wild_ranks == 0
    table.hidden_row[0], table.hidden_row[1] = hidden_row == NUM_ROWS - 1, hidden_row == 0
    table.majority, table.sweep = raw.majority, min(math.log(sweep / 2), 2)


@kernel
def _describe_columns(
    observation: Array, raw: Record, features: Record, own: Record, draws: Array
) -> None:
    """Describe each column before and after it takes the card. One that cannot is unchanged."""
    wild_ranks, unseen, card = wild_ranks_in(raw), unseen_cards(raw), known_card(raw.card)
    for number in range(NUM_COLUMNS):
        mine, theirs = known_column(raw, ME, number), known_column(raw, OPPONENT, number)
        list_draws(draws[OPPONENT], theirs, unseen, wild_ranks)
        for view in range(2):
            if view == AFTER and not (card and features.open[number]):
                for k in range(COLUMN_SIZE):
                    own.columns[AFTER, number, k] = own.columns[BEFORE, number, k]
                continue
            column, cards = own.columns[view, number].view(_COLUMN)[0], mine | card * view
            for k in range(len(column.features)):
                column.features[k] = observation[_SOURCES[view, k] + number]
            column.open = features.open[number] * (view == BEFORE)
            list_draws(draws[ME], cards, unseen, wild_ranks)
            _describe_side(column, ME, cards, wild_ranks, draws)
            _describe_side(column, OPPONENT, theirs, wild_ranks, draws)


@kernel
def _describe_side(column: Record, side: int, cards: int, wild_ranks: int, draws: Array) -> None:
    category = category_of(draws[side].now)
    column.flush[side] = category >= FLUSH
    column.quads[side] = category >= FOUR_OF_A_KIND
    column.straight_flush[side] = category >= STRAIGHT_FLUSH
    column.five_of_a_kind[side] = category >= FIVE_OF_A_KIND
    naturals = cards & ~cards_of_ranks(wild_ranks)
    fitting = min(most_suited(naturals), straight_length(ranks_held(naturals, 1)))
    drawing = fitting == count_bits(naturals) and 3 <= count_bits(cards) < NUM_ROWS
    column.straight_flush_draw[side] = drawing

    standing, lead, spread, best = race(draws[side], draws[side ^ 1])
    column.standing[side], column.spread[side], column.best[side] = standing, 2 * spread, best
    if side == ME:
        column.lead = lead
