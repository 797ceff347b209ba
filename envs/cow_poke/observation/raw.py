"""What a seat knows of a Cow Poke table: the raw part of its observation.

Seats are counted from the observer: 0 is the observer, 1 the seat to its left, and so on.
"""

from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import has_bit
from pokerzoo.envs.compile.jit import inlined
from pokerzoo.envs.compile.lanes import LANES, encode_eight
from pokerzoo.envs.cow_poke.rules.hand import hole_place
from pokerzoo.envs.cow_poke.rules.sowing import size_of
from pokerzoo.envs.cow_poke.rules.state import (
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
from pokerzoo.envs.engine.blocks import Block
from pokerzoo.envs.engine.layout import (
    CARD,
    CHIP,
    COUNT,
    EMPTY,
    FACE_DOWN,
    SMALL,
    card_block,
    card_code,
    code_of,
    flag_code,
)
from pokerzoo.envs.engine.table import MAX_HANDS, MAX_PLAYERS, NOBODY, seats_at, seats_from

ME = 0


def _seat_codes() -> Array:
    """Tabulate each seat's code as an observer counts, by table size, observer and 1 + seat."""
    players, me, seat = np.ogrid[: MAX_PLAYERS + 1, :MAX_PLAYERS, NOBODY:MAX_PLAYERS]
    return np.array((1 + (seat - me) % players.clip(1)) * (seat != NOBODY) * SMALL, np.float32)


# Looking a small number up is cheaper than converting it.
_SEAT_CODES = _seat_codes()
_SMALL = np.float32(SMALL)
_SMALL_CODES = np.arange(32, dtype=np.float32) * _SMALL
_CARD_CODES = np.array([card_code(card) for card in range(EMPTY, FACE_DOWN + 1)], np.float32)
_NO_CARDS = np.full(LANES, EMPTY, np.int8)
_SEATS = (MAX_PLAYERS,)
_A_SEAT: dict[str, Any] = {"high": MAX_PLAYERS, "unit": SMALL, "one_hot": True}
_PILE_ORDER = "pile 0 from bottom to top, then pile 1, and so on"
_ALL_CHIPS = MAX_PLAYERS * MAX_CHIPS

RAW = (
    card_block("hole_cards", (MAX_PLAYERS, HOLE_CARDS), "by seat"),
    card_block("up_cards", (MAX_PLAYERS, UP_CARDS), "by seat, in the order of capture"),
    Block("pile_sizes", (NUM_PILES,), "cards in each pile", PILE_CARDS, SMALL),
    card_block(
        "pile_cards",
        (PILE_CARDS,),
        _PILE_ORDER,
        spills_into=("stacks", "committed"),
        split_by="pile_sizes",
    ),
    Block("stacks", _SEATS, "chips behind", _ALL_CHIPS, CHIP),
    Block("committed", _SEATS, "chips put in during this hand", _ALL_CHIPS, CHIP),
    Block("live", _SEATS, "1 if the seat has not folded"),
    Block("acted", _SEATS, "1 if the seat has acted in the latest betting round"),
    Block("to_move", (), "1 + the seat to move; 0 once the episode is over", **_A_SEAT),
    Block("dealer", (), "the dealer's seat", **_A_SEAT),
    Block("opener", (), "the seat that opened the latest betting round", **_A_SEAT),
    Block("sowing", (), "1 while sowing, 0 while betting"),
    Block("round", (), "captures so far", MAX_ROUNDS, SMALL),
    Block("current_bet", (), "of the latest round", _ALL_CHIPS, CHIP),
    Block("full_raise", (), "of the latest round", _ALL_CHIPS, CHIP),
    Block("full_bets", (), "full bets and raises in the latest round", _ALL_CHIPS, SMALL),
    Block("quiet_sows", (), "sowings counted by the clock", MAX_QUIET_SOWS, COUNT),
    Block("hands_left", (), "most hands to come after this one", MAX_HANDS, COUNT),
    Block("num_players", (), "the option", MAX_PLAYERS, SMALL),
    Block("limit", (), "0 fixed, 1 pot, 2 no limit", NO_LIMIT, SMALL, one_hot=True),
    Block("ante", (), "the option", MAX_CHIPS, CHIP),
    Block("bet", (), "the option", MAX_CHIPS, CHIP),
    Block("max_bets", (), "the option", MAX_BETS, SMALL),
    Block("max_quiet_sows", (), "the option", MAX_QUIET_SOWS, COUNT),
    Block("sow_from_top", (), "1 if the top card is dropped first"),
    Block("sowers", (SOWINGS_KEPT,), "1 + who sowed, latest first", **_A_SEAT),
    Block(
        "sown_piles",
        (SOWINGS_KEPT,),
        "1 + the pile sown, latest first",
        NUM_PILES,
        SMALL,
        one_hot=True,
    ),
    Block("last_raisers", (MAX_ROUNDS,), "by round, 1 + who raised last", **_A_SEAT),
    Block("wagers", (MAX_ROUNDS, MAX_PLAYERS), "chips bet, by round and seat", _ALL_CHIPS, CHIP),
)


@inlined
def observe(table: Record, me: int, seen: int, raw: Record) -> None:
    """Fill `raw`, which starts as zeros, showing only the places in `seen`."""
    seat_codes = _SEAT_CODES[table.num_players, me]
    if table.pile_sizes:
        _observe_piles(table, raw)
        encode_eight(table.sown_piles, 0, raw.sown_piles, 0, SMALL)
        for age in range(SOWINGS_KEPT):
            raw.sowers[age] = seat_codes[table.sowers[age] + 1]
    for past in range(table.round + 1):
        raw.last_raisers[past] = seat_codes[table.last_raiser[past] + 1]
        for seat in seats_at(table):
            raw.wagers[past, seats_from(table, me, seat)] = code_of(table.wagers[past, seat], CHIP)
    for seat in seats_at(table):
        _observe_seat(table, seat, seats_from(table, me, seat), seen, raw)

    raw.to_move = 0 if table.hand_over else seat_codes[table.player + 1]
    raw.dealer = seat_codes[table.dealer + 1] - _SMALL
    raw.opener = seat_codes[table.opener + 1] - _SMALL
    raw.sowing = flag_code(table.sowing)
    raw.round = code_of(table.round, SMALL)
    raw.current_bet = code_of(table.current_bet, CHIP)
    raw.full_raise = code_of(table.full_raise, CHIP)
    raw.full_bets = code_of(table.full_bets, SMALL)
    raw.quiet_sows = code_of(table.quiet_sows, COUNT)
    raw.hands_left = code_of(table.hands - table.hand - 1, COUNT)
    raw.num_players = code_of(table.num_players, SMALL)
    raw.limit = code_of(table.limit, SMALL)
    raw.ante = code_of(table.ante, CHIP)
    raw.bet = code_of(table.bet, CHIP)
    raw.max_bets = code_of(table.max_bets, SMALL)
    raw.max_quiet_sows = code_of(table.max_quiet_sows, COUNT)
    raw.sow_from_top = flag_code(table.sow_from_top)


@inlined
def _observe_seat(table: Record, seat: int, row: int, seen: int, raw: Record) -> None:
    for card in range(HOLE_CARDS):
        place = hole_place(table, seat, card)
        hole_card = int(table.deck[place])
        shown = hole_card if has_bit(seen, place) else FACE_DOWN
        raw.hole_cards[row, card] = _CARD_CODES[shown + 1]
    for card in range(UP_CARDS):
        raw.up_cards[row, card] = _CARD_CODES[table.up_cards[seat, card] + 1]
    raw.stacks[row] = code_of(table.stack[seat], CHIP)
    raw.committed[row] = code_of(table.committed[seat], CHIP)
    raw.live[row] = flag_code(has_bit(table.live, seat))
    raw.acted[row] = flag_code(has_bit(table.acted, seat))


@inlined
def _observe_piles(table: Record, raw: Record) -> None:
    """Copies eight cards of each pile, whatever its size: the next pile overwrites the excess."""
    sizes, cards, written = table.pile_sizes, raw.pile_cards_and_slack, 0
    for pile in range(NUM_PILES):
        size = size_of(sizes, pile)
        raw.pile_sizes[pile] = _SMALL_CODES[size]
        encode_eight(table.piles[pile], 0, cards, written, CARD)
        if size > LANES:  # seldom, and the test is cheaper than an empty loop
            for height in range(LANES, size, LANES):
                encode_eight(table.piles[pile], height, cards, written + height, CARD)
        written += size
    encode_eight(_NO_CARDS, 0, cards, written, CARD)
