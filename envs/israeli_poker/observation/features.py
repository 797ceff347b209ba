"""Features of an Israeli Poker position, computed from the raw observation alone."""

import numpy as np

from pokerzoo.envs.arrays import Record, record_dtype
from pokerzoo.envs.compile.bits import bit, count_bits
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.engine.blocks import Block
from pokerzoo.envs.engine.layout import (
    FACE_DOWN,
    SMALL,
    Afterstates,
    card_from_code,
    flag_code,
    known_card,
    number_from,
)
from pokerzoo.envs.israeli_poker.observation.raw import (
    ME,
    OPPONENT,
    known_column,
    wild_ranks_in,
)
from pokerzoo.envs.israeli_poker.rules.state import NUM_COLUMNS, NUM_ROWS
from pokerzoo.envs.poker.cards import (
    ALL_CARDS,
    cards_of_ranks,
    count_of_ranks,
    longest_suit,
    ranks_held,
    ranks_in_suit,
)
from pokerzoo.envs.poker.outlook import leading_ranks, straight_length, straight_wants
from pokerzoo.envs.poker.ranking import (
    FULL_HOUSE,
    PAIR,
    STRAIGHT,
    THREE_OF_A_KIND,
    TWO_PAIR,
    category_of,
    value_with_wilds,
)

SCRATCH = record_dtype([("known_columns", np.int64, (2, NUM_COLUMNS))])

MINE, WITH_CARD, THEIRS = range(3)
_HANDS = (3, NUM_COLUMNS)  # each column as it is, with the drawn card, and the one it faces
_MATCHES = (2, NUM_COLUMNS)  # the first two of those, each against the third

SLOT_FEATURES = (
    Block("missing", _HANDS, "cards to come or face down, over 4"),
    Block("wilds", _HANDS, "wild cards, over 2", high=2.5),
    Block("pair", _HANDS, "1 for a pair or better"),
    Block("two_pair", _HANDS, "1 for two pair or better"),
    Block("trips", _HANDS, "1 for three of a kind or better"),
    Block("straight", _HANDS, "1 for a straight or better"),
    Block("full_house", _HANDS, "1 for a full house or better"),
    Block("first_rank", _HANDS, "the rank that counts most; 1 is an ace"),
    Block("second_rank", _HANDS, "the rank that counts next"),
    Block("pair_outs", _HANDS, "share of unseen cards that pair a single card, times 4", high=4),
    Block("set_outs", _HANDS, "likewise, that match a paired rank", high=4),
    Block("high_outs", _HANDS, "likewise, that match a rank above the rival's first", high=4),
    Block("flush_outs", _HANDS, "likewise, that keep a flush possible", high=4),
    Block("straight_outs", _HANDS, "likewise, that keep a straight possible", high=4),
    Block("lead", _MATCHES, "1 if ahead as the cards lie, -1 if behind", low=-1),
    Block("rank_lead", _MATCHES, "likewise, by first rank alone", low=-1),
    Block("threats", (NUM_COLUMNS,), "their `high_outs` once my column has the card", high=4),
    Block("open", (NUM_COLUMNS,), "1 if my column lacks a card of my current row"),
    Block("face_down", (NUM_COLUMNS,), "columns open when the opponent hid a card here, over 5"),
)
TABLE_FEATURES = (
    Block("row", (NUM_ROWS - 1,), "my current row, one-hot from the second"),
    Block("choices", (), "my open columns, over 5"),
    Block("moves_second", (), "1 if I am the dealer"),
    Block("unseen_wilds", (), "share of unseen cards that are wild, times 4", high=4),
    Block("card_is_wild", (), "1 if my drawn card is wild"),
)
_OF_HANDS = [block.name for block in SLOT_FEATURES if block.shape == _HANDS]
_OF_MATCHES = [block.name for block in SLOT_FEATURES if block.shape == _MATCHES]
AFTERSTATES = Afterstates(
    playable=("open", 0),
    pairs=(
        *(((name, MINE), (name, WITH_CARD)) for name in _OF_HANDS + _OF_MATCHES),
        *(((name, THEIRS), (name, THEIRS)) for name in _OF_HANDS if name != "high_outs"),
        (("high_outs", THEIRS), ("threats", 0)),
        (("face_down", 0), ("face_down", 0)),
        (("open", 0), None),
    ),
)


@kernel
def add_features(raw: Record, features: Record, scratch: Record) -> None:
    """Fill `features`, which starts as zeros."""
    wild_ranks = wild_ranks_in(raw)
    card = known_card(raw.card)
    unseen, row = ALL_CARDS & ~card, NUM_ROWS
    columns = scratch.known_columns
    for column in range(NUM_COLUMNS):
        columns[ME, column] = known_column(raw, ME, column)
        columns[OPPONENT, column] = known_column(raw, OPPONENT, column)
        unseen &= ~(columns[ME, column] | columns[OPPONENT, column])
        row = min(row, count_bits(columns[ME, column]))

    for column in range(NUM_COLUMNS):
        mine, theirs = columns[ME, column], columns[OPPONENT, column]
        my_value = value_with_wilds(mine, wild_ranks)
        their_value = value_with_wilds(theirs, wild_ranks)
        _describe(features, MINE, column, mine, my_value, their_value, wild_ranks, unseen)
        _describe(features, THEIRS, column, theirs, their_value, my_value, wild_ranks, unseen)
        _compare(features, MINE, column, my_value, their_value)
        if count_bits(mine) == row < NUM_ROWS:
            features.open[column] = 1
            features.choices += 1 / NUM_COLUMNS
            if card:
                mine |= card
                my_value = value_with_wilds(mine, wild_ranks)
                _describe(
                    features, WITH_CARD, column, mine, my_value, their_value, wild_ranks, unseen
                )
                _compare(features, WITH_CARD, column, my_value, their_value)
                features.threats[column] = _high_outs(theirs, my_value, wild_ranks, unseen)

    _describe_hidden_row(raw, features)
    if 0 < row < NUM_ROWS:
        features.row[row - 1] = 1
    features.moves_second = raw.dealing
    features.unseen_wilds = 4 * count_of_ranks(unseen, wild_ranks) / count_bits(unseen)
    features.card_is_wild = count_of_ranks(card, wild_ranks)


@kernel
def _describe(
    features: Record,
    hand: int,
    column: int,
    cards: int,
    value: int,
    rival_value: int,
    wild_ranks: int,
    unseen: int,
) -> None:
    naturals = cards & ~cards_of_ranks(wild_ranks)
    size, category = count_bits(naturals), category_of(value)
    first, second = leading_ranks(value)
    features.missing[hand, column] = (NUM_ROWS - count_bits(cards)) / 4
    features.wilds[hand, column] = (count_bits(cards) - size) / 2
    features.pair[hand, column] = flag_code(category >= PAIR)
    features.two_pair[hand, column] = flag_code(category >= TWO_PAIR)
    features.trips[hand, column] = flag_code(category >= THREE_OF_A_KIND)
    features.straight[hand, column] = flag_code(category >= STRAIGHT)
    features.full_house[hand, column] = flag_code(category >= FULL_HOUSE)
    features.first_rank[hand, column] = (first + 1) * (1 / 13)
    features.second_rank[hand, column] = (second + 1) * (1 / 13)
    if count_bits(cards) == NUM_ROWS:
        return

    per_card = 4 / count_bits(unseen)
    live = unseen & ~cards_of_ranks(wild_ranks)
    ranks, paired = ranks_held(naturals, 1), ranks_held(naturals, 2)
    suit, suited = longest_suit(naturals)
    flush_outs = count_bits(ranks_in_suit(live, suit)) * (suited == size)
    straight_outs = count_of_ranks(live, straight_wants(ranks)) * (straight_length(ranks) == size)
    features.pair_outs[hand, column] = count_of_ranks(live, ranks & ~paired) * per_card
    features.set_outs[hand, column] = count_of_ranks(live, paired) * per_card
    features.high_outs[hand, column] = _high_outs(cards, rival_value, wild_ranks, unseen)
    features.flush_outs[hand, column] = flush_outs * per_card
    features.straight_outs[hand, column] = straight_outs * per_card


@kernel
def _high_outs(cards: int, rival_value: int, wild_ranks: int, unseen: int) -> float:
    above_rival = ranks_held(cards, 1) & ~wild_ranks & -bit(leading_ranks(rival_value)[0] + 1)
    return 4 * count_of_ranks(unseen, above_rival) / count_bits(unseen) * (count_bits(cards) < 5)


@kernel
def _compare(features: Record, hand: int, column: int, value: int, rival_value: int) -> None:
    rank, rival_rank = leading_ranks(value)[0], leading_ranks(rival_value)[0]
    features.lead[hand, column] = int(value > rival_value) - int(value < rival_value)
    features.rank_lead[hand, column] = int(rank > rival_rank) - int(rank < rival_rank)


@kernel
def _describe_hidden_row(raw: Record, features: Record) -> None:
    """A card hidden while there was a wide choice probably helps its column."""
    row = number_from(raw.hidden_row, SMALL) - 1
    if not 0 <= row < NUM_ROWS:
        return
    for turn in range(NUM_COLUMNS):
        column = number_from(raw.placements[OPPONENT, row * NUM_COLUMNS + turn], SMALL) - 1
        if (
            column >= 0
            and card_from_code(raw.board[OPPONENT, row * NUM_COLUMNS + column]) == FACE_DOWN
        ):
            features.face_down[column] = (NUM_COLUMNS - turn) / NUM_COLUMNS
