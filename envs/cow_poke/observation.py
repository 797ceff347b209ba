"""What a seat knows of a Cow Poke table: the raw part of its observation.

Seats are counted from the observer: 0 is the observer, 1 the seat to its left, and so on.
"""

import numpy as np

from pokerzoo.envs.bits import has_bit
from pokerzoo.envs.cow_poke.rules import hole_place
from pokerzoo.envs.cow_poke.sowing import size_of
from pokerzoo.envs.cow_poke.state import (
    HOLE_CARDS,
    MAX_BETS,
    MAX_CHIPS,
    MAX_QUIET_SOWS,
    MAX_ROUNDS,
    NO_LIMIT,
    NUM_PILES,
    PILE_CARDS,
    SOWINGS_KEPT,
    UP_CARDS,
)
from pokerzoo.envs.jit import Record, inlined, kernel
from pokerzoo.envs.layout import (
    CHIP,
    COUNT,
    EMPTY,
    FACE_DOWN,
    SMALL,
    Block,
    card_block,
    card_code,
)
from pokerzoo.envs.table import MAX_HANDS, MAX_PLAYERS, NOBODY, seats_from

ME = 0
# Looking a small number up is cheaper than converting it. Masking an index shows the compiler
# that it is not negative.
_SMALL_CODES = np.arange(32, dtype=np.float32) * np.float32(SMALL)
_CARD_CODES = np.array([card_code(card) for card in [*range(63), EMPTY]], np.float32)
_FLAGS = np.array([0, 1], np.float32)
USUAL_HEIGHT = 5  # few piles are taller
_SEATS = (MAX_PLAYERS,)
_ALL_CHIPS = MAX_PLAYERS * MAX_CHIPS

RAW = (
    card_block("hole_cards", (MAX_PLAYERS, HOLE_CARDS), "by seat"),
    card_block("up_cards", (MAX_PLAYERS, UP_CARDS), "by seat, in the order of capture"),
    Block("pile_sizes", (NUM_PILES,), "cards in each pile", PILE_CARDS, SMALL),
    card_block("pile_cards", (PILE_CARDS,), "pile 0 from bottom to top, then pile 1, and so on"),
    Block("stacks", _SEATS, "chips behind", _ALL_CHIPS, CHIP),
    Block("committed", _SEATS, "chips put in during this hand", _ALL_CHIPS, CHIP),
    Block("live", _SEATS, "1 if the seat has not folded"),
    Block("acted", _SEATS, "1 if the seat has acted in the latest betting round"),
    Block("to_move", (), "1 + the seat to move; 0 once the episode is over", MAX_PLAYERS, SMALL),
    Block("dealer", (), "the dealer's seat", MAX_PLAYERS, SMALL),
    Block("opener", (), "the seat that opened the latest betting round", MAX_PLAYERS, SMALL),
    Block("sowing", (), "1 while sowing, 0 while betting"),
    Block("round", (), "captures so far", MAX_ROUNDS, SMALL),
    Block("current_bet", (), "of the latest round", _ALL_CHIPS, CHIP),
    Block("full_raise", (), "of the latest round", _ALL_CHIPS, CHIP),
    Block("full_bets", (), "full bets and raises in the latest round", _ALL_CHIPS, SMALL),
    Block("quiet_sows", (), "sowings counted by the clock", MAX_QUIET_SOWS, COUNT),
    Block("hands_left", (), "most hands to come after this one", MAX_HANDS, COUNT),
    Block("num_players", (), "the option", MAX_PLAYERS, SMALL),
    Block("limit", (), "0 fixed, 1 pot, 2 no limit", NO_LIMIT, SMALL),
    Block("ante", (), "the option", MAX_CHIPS, CHIP),
    Block("bet", (), "the option", MAX_CHIPS, CHIP),
    Block("max_bets", (), "the option", MAX_BETS, SMALL),
    Block("max_quiet_sows", (), "the option", MAX_QUIET_SOWS, COUNT),
    Block("sow_from_top", (), "1 if the top card is dropped first"),
    Block("sowers", (SOWINGS_KEPT,), "1 + who sowed, latest first", MAX_PLAYERS, SMALL),
    Block("sown_piles", (SOWINGS_KEPT,), "1 + the pile sown, latest first", NUM_PILES, SMALL),
    Block("last_raisers", (MAX_ROUNDS,), "by round, 1 + who raised last", MAX_PLAYERS, SMALL),
    Block("wagers", (MAX_ROUNDS, MAX_PLAYERS), "chips bet, by round and seat", _ALL_CHIPS, CHIP),
)


@kernel
def observe(table: Record, me: int, seen: int, raw: Record) -> None:
    """Fill `raw`, which starts as zeros, showing only the places in `seen`."""
    for seat in range(table.num_players):
        _observe_seat(table, seat, seats_from(table, me, seat), seen, raw)
    if table.pile_sizes:
        _observe_piles(table, raw)
        _observe_sowings(table, me, raw)
    for past in range(table.round + 1):
        raw.last_raisers[past] = _seat_code(table, me, table.last_raiser[past])
        for seat in range(table.num_players):
            raw.wagers[past, seats_from(table, me, seat)] = table.wagers[past, seat] * CHIP

    raw.to_move = _seat_code(table, me, NOBODY if table.hand_over else int(table.player))
    raw.dealer = seats_from(table, me, table.dealer) * SMALL
    raw.opener = seats_from(table, me, table.opener) * SMALL
    raw.sowing = _FLAGS[int(table.sowing) & 1]
    raw.round = table.round * SMALL
    raw.current_bet = table.current_bet * CHIP
    raw.full_raise = table.full_raise * CHIP
    raw.full_bets = table.full_bets * SMALL
    raw.quiet_sows = table.quiet_sows * COUNT
    raw.hands_left = (table.hands - table.hand - 1) * COUNT
    raw.num_players = table.num_players * SMALL
    raw.limit = table.limit * SMALL
    raw.ante = table.ante * CHIP
    raw.bet = table.bet * CHIP
    raw.max_bets = table.max_bets * SMALL
    raw.max_quiet_sows = table.max_quiet_sows * COUNT
    raw.sow_from_top = table.sow_from_top


@inlined
def _observe_seat(table: Record, seat: int, row: int, seen: int, raw: Record) -> None:
    for card in range(HOLE_CARDS):
        place = hole_place(table, seat, card)
        hole_card = int(table.deck[place])
        shown = hole_card if has_bit(seen, place) else FACE_DOWN
        raw.hole_cards[row, card] = _CARD_CODES[shown & 63]
    for card in range(UP_CARDS):
        raw.up_cards[row, card] = _CARD_CODES[table.up_cards[seat, card] & 63]
    raw.stacks[row] = table.stack[seat] * CHIP
    raw.committed[row] = table.committed[seat] * CHIP
    raw.live[row] = _FLAGS[table.live >> seat & 1]
    raw.acted[row] = _FLAGS[table.acted >> seat & 1]


@kernel
def _observe_piles(table: Record, raw: Record) -> None:
    written = 0
    for pile in range(NUM_PILES):
        size = size_of(table.pile_sizes, pile)
        raw.pile_sizes[pile] = _SMALL_CODES[size]
        # A loop of each pile's own length keeps the processor guessing. Copying a fixed number
        # is faster: the lower cards, and the next pile, overwrite the excess.
        for height in range(USUAL_HEIGHT - 1, -1, -1):
            raw.pile_cards[min(written + height, PILE_CARDS - 1)] = _pile_code(table, height, pile)
        if size > USUAL_HEIGHT:
            for height in range(USUAL_HEIGHT, size):
                raw.pile_cards[written + height] = _pile_code(table, height, pile)
        written += size
        if written == PILE_CARDS:
            return
    for excess in range(USUAL_HEIGHT):
        raw.pile_cards[min(written + excess, PILE_CARDS - 1)] = 0


@kernel
def _pile_code(table: Record, height: int, pile: int) -> float:
    return _CARD_CODES[table.piles[height, pile] & 63]  # type: ignore[no-any-return]


@inlined
def _observe_sowings(table: Record, me: int, raw: Record) -> None:
    for age in range(SOWINGS_KEPT):
        raw.sowers[age] = _seat_code(table, me, table.sowers[age])
        raw.sown_piles[age] = _SMALL_CODES[table.sown_piles[age] + 1 & 15]


@kernel
def _seat_code(table: Record, me: int, seat: int) -> float:
    return float(_SMALL_CODES[(seats_from(table, me, seat) + 1) * (seat != NOBODY) & 15])
