"""What a seat knows of a Cow Poke table: the raw part of its observation, and the way back.

Seats are counted from the observer: 0 is the observer, 1 the seat to its left, and so on.
"""

import numpy as np

from pokerzoo.envs.bits import bit, count_bits, has_bit
from pokerzoo.envs.cow_poke.rules import hole_place
from pokerzoo.envs.cow_poke.sowing import cards_on, size_of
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
    card_from_code,
    known_card,
    number_from,
)
from pokerzoo.envs.table import MAX_HANDS, MAX_PLAYERS, NOBODY, seats_from

ME = 0
# Looking a small number up is cheaper than converting it.
_SMALL_CODES = np.arange(32, dtype=np.float32) * np.float32(SMALL)
_CARD_CODES = np.array([card_code(card) for card in [*range(63), EMPTY]], np.float32)
_FLAGS = np.array([0, 1], np.float32)
_USUAL_HEIGHT = 5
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
        raw.hole_cards[row, card] = _CARD_CODES[
            (hole_card if has_bit(seen, place) else FACE_DOWN) & 63
        ]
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
        # is faster, and the next pile overwrites the excess.
        sure = _USUAL_HEIGHT if written + _USUAL_HEIGHT <= PILE_CARDS else 0
        if sure:
            for height in range(_USUAL_HEIGHT):
                raw.pile_cards[written + height] = _pile_code(table, height, pile)
        for height in range(sure, size):
            raw.pile_cards[written + height] = _pile_code(table, height, pile)
        written += size
    for excess in range(written, min(written + _USUAL_HEIGHT, PILE_CARDS)):
        raw.pile_cards[excess] = 0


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


@kernel
def is_possible(raw: Record) -> bool:
    """Do the counts and the cards add up, so that `recall` and its users stay in bounds?"""
    players, in_piles = number_from(raw.num_players, SMALL), 0
    for pile in range(NUM_PILES):
        in_piles += number_from(raw.pile_sizes[pile], SMALL)
    cards = known_card(raw.hole_cards[ME, 0]) | known_card(raw.hole_cards[ME, 1])
    for index in range(PILE_CARDS):
        if (raw.pile_cards[index] > 0) != (index < in_piles):
            return False
        cards |= known_card(raw.pile_cards[index])
    captured = 0
    for seat in range(players):
        for card in range(UP_CARDS):
            cards |= known_card(raw.up_cards[seat, card])
            captured += int(raw.up_cards[seat, card] > 0)
    return bool(
        players >= 2
        and max(raw.dealer, raw.opener) < raw.num_players
        and raw.bet >= CHIP
        and captured == 2 * number_from(raw.round, SMALL)
        and in_piles + captured == (PILE_CARDS if raw.sowing or captured else 0)
        and count_bits(cards) == HOLE_CARDS + in_piles + captured
    )


@kernel
def recall(raw: Record, table: Record) -> tuple[int, int]:
    """Rebuild the public state, with the observer in seat 0, so that the rules apply to it.

    Returns two card sets: the observer's hole cards, and the cards in the piles.
    """
    table.num_players = number_from(raw.num_players, SMALL)
    table.limit = number_from(raw.limit, SMALL)
    table.bet = number_from(raw.bet, CHIP)
    table.max_bets = number_from(raw.max_bets, SMALL)
    table.max_quiet_sows = number_from(raw.max_quiet_sows, COUNT)
    table.sow_from_top = raw.sow_from_top > 0
    table.dealer = number_from(raw.dealer, SMALL)
    table.opener = number_from(raw.opener, SMALL)
    table.sowing = raw.sowing > 0
    table.round = number_from(raw.round, SMALL)
    table.current_bet = number_from(raw.current_bet, CHIP)
    table.full_raise = number_from(raw.full_raise, CHIP)
    table.full_bets = number_from(raw.full_bets, SMALL)
    table.quiet_sows = number_from(raw.quiet_sows, COUNT)
    table.live = table.acted = 0
    for seat in range(table.num_players):
        _recall_seat(raw, table, seat)
    for past in range(table.round + 1):
        table.last_raiser[past] = number_from(raw.last_raisers[past], SMALL) - 1
    hole = known_card(raw.hole_cards[ME, 0]) | known_card(raw.hole_cards[ME, 1])
    return hole, _recall_piles(raw, table)


@kernel
def _recall_seat(raw: Record, table: Record, seat: int) -> None:
    table.stack[seat] = number_from(raw.stacks[seat], CHIP)
    table.committed[seat] = number_from(raw.committed[seat], CHIP)
    table.wagers[table.round, seat] = number_from(raw.wagers[table.round, seat], CHIP)
    table.live |= bit(seat) * int(raw.live[seat])
    table.acted |= bit(seat) * int(raw.acted[seat])
    table.up_count[seat] = 0
    for card in range(UP_CARDS):
        table.up_cards[seat, card] = card_from_code(raw.up_cards[seat, card])
        table.up_count[seat] += int(raw.up_cards[seat, card] > 0)


@kernel
def _recall_piles(raw: Record, table: Record) -> int:
    cards = read = table.pile_sizes = 0
    if not raw.pile_cards[0]:
        return cards
    for pile in range(NUM_PILES):
        size = number_from(raw.pile_sizes[pile], SMALL)
        table.pile_sizes += cards_on(pile, size)
        for height in range(_USUAL_HEIGHT):  # what lies above a pile's top is never read
            code = raw.pile_cards[min(read + height, PILE_CARDS - 1)]
            table.piles[height, pile] = card_from_code(code)
        for height in range(_USUAL_HEIGHT, size):
            table.piles[height, pile] = card_from_code(raw.pile_cards[read + height])
        read += size
    for index in range(PILE_CARDS):
        cards |= known_card(raw.pile_cards[index])
    return cards
