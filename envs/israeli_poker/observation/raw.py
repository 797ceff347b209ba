"""What a seat knows of an Israeli Poker table: the raw part of its observation."""

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit, lowest_bit
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.compile.lanes import LANES, encode_eight
from pokerzoo.envs.engine.blocks import Block
from pokerzoo.envs.engine.layout import (
    CARD,
    COUNT,
    FACE_DOWN,
    SMALL,
    card_block,
    card_code,
    known_card,
)
from pokerzoo.envs.engine.table import MAX_HANDS
from pokerzoo.envs.israeli_poker.rules.hand import hidden_places, owner_of, spot_of
from pokerzoo.envs.israeli_poker.rules.state import (
    CARDS_EACH,
    MAX_SWEEP_MULTIPLIER,
    NUM_COLUMNS,
    NUM_ROWS,
)
from pokerzoo.envs.poker.cards import ACE, ALL_CARDS, NUM_CARDS

ME, OPPONENT = 0, 1

RAW = (
    card_block(
        "board",
        (2, CARDS_EACH),
        "by side (mine first): card `5 * row + column`",
        columns=NUM_COLUMNS,
    ),
    card_block("card", (), "the card about to be placed"),
    Block(
        "placements",
        (2, CARDS_EACH),
        "by side, 1 + the column of each card so far",
        NUM_COLUMNS,
        SMALL,
        one_hot=True,
    ),
    Block("my_turn", (), "1 if I place the next card"),
    Block("dealing", (), "1 if I am the dealer"),
    Block("hands_left", (), "hands to come after this one", MAX_HANDS, COUNT),
    Block("wild_ranks", (ACE + 1,), "1 for each wild rank, deuce first"),
    Block("hidden_row", (), "the option", NUM_ROWS, SMALL),
    Block("majority", (), "1 under majority scoring"),
    Block("sweep_multiplier", (), "the option", MAX_SWEEP_MULTIPLIER, SMALL),
)


@kernel
def observe(table: Record, seat: int, seen: int, raw: Record) -> None:
    """Fill `raw`, which starts as zeros, showing only the places in `seen`."""
    for side in range(2):
        owner = (side ^ seat) & 1
        for card in range(0, CARDS_EACH, LANES):
            first = min(card, CARDS_EACH - LANES)  # the last eight overlap those before
            encode_eight(table.board[owner], first, raw.board[side], first, CARD)
            encode_eight(table.placements[owner], first, raw.placements[side], first, SMALL)
    first_hidden, end = hidden_places(table)
    for place in range(first_hidden, end):
        side = owner_of(table, place) ^ seat
        raw.board[side, spot_of(table, place)] = _code_at(table, seen, place)
    if not table.hand_over:
        raw.card = _code_at(table, seen, table.placed)
        raw.my_turn = table.player == seat
    raw.dealing = table.dealer == seat
    raw.hands_left = (table.hands - table.hand - 1) * COUNT
    wild_ranks = int(table.wild_ranks)
    while wild_ranks:
        raw.wild_ranks[lowest_bit(wild_ranks)] = 1
        wild_ranks &= wild_ranks - 1
    raw.hidden_row = table.hidden_row * SMALL
    raw.majority = table.majority
    raw.sweep_multiplier = table.sweep_multiplier * SMALL


@kernel
def _code_at(table: Record, seen: int, place: int) -> float:
    card = int(table.deck[place])
    return card_code(card if has_bit(seen, place) else FACE_DOWN)


@kernel
def is_possible(raw: Record) -> bool:
    """Do the cards add up, so that agents which sample the unseen ones stay in bounds?"""
    visible = int(known_card(raw.card) != 0)
    for side in range(2):
        for column in range(NUM_COLUMNS):
            if not known_card(raw.board[side, column]):
                return False
            for row in range(NUM_ROWS):
                visible += int(known_card(raw.board[side, row * NUM_COLUMNS + column]) != 0)
    return count_bits(unseen_cards(raw)) == NUM_CARDS - visible >= 2


@kernel
def known_column(raw: Record, side: int, column: int) -> int:
    cards = 0
    for row in range(NUM_ROWS):
        cards |= known_card(raw.board[side, row * NUM_COLUMNS + column])
    return cards


@kernel
def unseen_cards(raw: Record) -> int:
    seen = known_card(raw.card)
    for column in range(NUM_COLUMNS):
        seen |= known_column(raw, ME, column) | known_column(raw, OPPONENT, column)
    return ALL_CARDS & ~seen


@kernel
def wild_ranks_in(raw: Record) -> int:
    ranks = 0
    for rank in range(ACE + 1):
        ranks |= bit(rank) * int(raw.wild_ranks[rank])
    return ranks
