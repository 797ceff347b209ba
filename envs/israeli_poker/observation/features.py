"""Features of an Israeli Poker position, computed from the raw observation alone."""

from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Record, record_dtype
from pokerzoo.envs.compile.bits import bit, count_bits
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.engine.blocks import Block
from pokerzoo.envs.engine.layout import (
    FACE_DOWN,
    SMALL,
    Afterstates,
    card_from_code,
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
    NUM_CARDS,
    cards_of_ranks,
    count_of_ranks,
    last_suit,
    ranks_held,
    ranks_in_suit,
)
from pokerzoo.envs.poker.outlook import leading_ranks, straight_length, straight_wants
from pokerzoo.envs.poker.ranking import (
    FIVE_OF_A_KIND,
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


# Looking a small number up is cheaper than converting it.
_COUNTS = np.arange(NUM_CARDS + 1)
_QUARTERS = (_COUNTS / 4).astype(np.float32)
_RANK_CODES = (_COUNTS * (1 / 13)).astype(np.float32)
_SHARES = (4 * _COUNTS / _COUNTS[:, None].clip(min=1)).astype(np.float32)  # by unseen cards, outs
_AT_LEAST = np.tri(FIVE_OF_A_KIND + 1, dtype=np.float32)


class _Column(NamedTuple):
    size: int
    naturals: int  # its cards that are not wild
    ranks: int  # of those
    value: int
    first: int  # the two ranks that count most
    second: int


class _Pack(NamedTuple):
    """The unseen cards."""

    naturals: int
    size: int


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

    pack = _Pack(unseen & ~cards_of_ranks(wild_ranks), count_bits(unseen))
    for column in range(NUM_COLUMNS):
        mine = _ranked(columns[ME, column], wild_ranks)
        theirs = _ranked(columns[OPPONENT, column], wild_ranks)
        _describe(features, MINE, column, mine, theirs, pack)
        _describe(features, THEIRS, column, theirs, mine, pack)
        _compare(features, MINE, column, mine, theirs)
        if mine.size == row < NUM_ROWS:
            features.open[column] = 1
            features.choices += 1 / NUM_COLUMNS
            if card:
                mine = _ranked(columns[ME, column] | card, wild_ranks)
                _describe(features, WITH_CARD, column, mine, theirs, pack)
                _compare(features, WITH_CARD, column, mine, theirs)
                features.threats[column] = _high_outs(theirs, mine, pack)

    _describe_hidden_row(raw, features)
    if 0 < row < NUM_ROWS:
        features.row[row - 1] = 1
    features.moves_second = raw.dealing
    features.unseen_wilds = 4 * count_of_ranks(unseen, wild_ranks) / count_bits(unseen)
    features.card_is_wild = count_of_ranks(card, wild_ranks)


@inlined
def _ranked(cards: int, wild_ranks: int) -> _Column:
    value = value_with_wilds(cards, wild_ranks)
    first, second = leading_ranks(value)
    naturals = cards & ~cards_of_ranks(wild_ranks)
    return _Column(count_bits(cards), naturals, ranks_held(naturals, 1), value, first, second)


@inlined
def _describe(
    features: Record, hand: int, column: int, own: _Column, rival: _Column, pack: _Pack
) -> None:
    naturals, category = count_bits(own.naturals), category_of(own.value)
    features.missing[hand, column] = _QUARTERS[NUM_ROWS - own.size]
    features.wilds[hand, column] = _QUARTERS[2 * (own.size - naturals)]
    features.pair[hand, column] = _AT_LEAST[category, PAIR]
    features.two_pair[hand, column] = _AT_LEAST[category, TWO_PAIR]
    features.trips[hand, column] = _AT_LEAST[category, THREE_OF_A_KIND]
    features.straight[hand, column] = _AT_LEAST[category, STRAIGHT]
    features.full_house[hand, column] = _AT_LEAST[category, FULL_HOUSE]
    features.first_rank[hand, column] = _RANK_CODES[own.first + 1]
    features.second_rank[hand, column] = _RANK_CODES[own.second + 1]
    if own.size == NUM_ROWS:
        return

    live, shares = pack.naturals, _SHARES[pack.size]
    paired = ranks_held(own.naturals, 2)
    suit = last_suit(own.naturals)
    suited = count_bits(ranks_in_suit(own.naturals, suit)) == naturals
    flush_outs = count_bits(ranks_in_suit(live, suit)) * suited
    connected = straight_length(own.ranks) == naturals
    straight_outs = count_of_ranks(live, straight_wants(own.ranks)) * connected
    features.pair_outs[hand, column] = shares[count_of_ranks(live, own.ranks & ~paired)]
    features.set_outs[hand, column] = shares[count_of_ranks(live, paired)]
    features.high_outs[hand, column] = _high_outs(own, rival, pack)
    features.flush_outs[hand, column] = shares[flush_outs]
    features.straight_outs[hand, column] = shares[straight_outs]


@inlined
def _high_outs(own: _Column, rival: _Column, pack: _Pack) -> float:
    outs = count_of_ranks(pack.naturals, own.ranks & -bit(rival.first + 1))
    return _SHARES[pack.size, outs * (own.size < NUM_ROWS)]  # type: ignore[no-any-return]


@inlined
def _compare(features: Record, hand: int, column: int, own: _Column, rival: _Column) -> None:
    features.lead[hand, column] = int(own.value > rival.value) - int(own.value < rival.value)
    features.rank_lead[hand, column] = int(own.first > rival.first) - int(own.first < rival.first)


@kernel
def _describe_hidden_row(raw: Record, features: Record) -> None:
    """Note how early each face-down card was laid, since an early one probably helps its column."""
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
