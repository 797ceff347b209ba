"""The rules of Israeli Poker. A *place* is a card's index in the deck."""

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.bits import bit
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.engine.layout import EMPTY, FACE_DOWN
from pokerzoo.envs.engine.table import finish_hand, show, show_to
from pokerzoo.envs.israeli_poker.rules.state import (
    ALL_COLUMNS,
    CARDS_EACH,
    CARDS_IN_PLAY,
    CARDS_IN_ROW,
    NUM_COLUMNS,
    NUM_ROWS,
)
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.ranking import value_with_wilds


@kernel
def owner_of(table: Record, place: int) -> int:
    """The seat that gets the card at this place. They take turns, the non-dealer first."""
    return int(table.dealer) ^ 1 ^ (place & 1)


@kernel
def row_of(place: int) -> int:
    """The row, counted from 0, in which the card at this place of the deck is laid."""
    return place // CARDS_IN_ROW


@kernel
def spot_of(table: Record, place: int) -> int:
    """Where on its owner's board a card lies."""
    return row_of(place) * NUM_COLUMNS + int(table.placements[owner_of(table, place), place >> 1])


@kernel
def hidden_places(table: Record) -> tuple[int, int]:
    """The range of places that have been laid face down."""
    end = int(table.hidden_row) * CARDS_IN_ROW
    return max(end - CARDS_IN_ROW, 0), min(end, int(table.placed))


@kernel
def deal(table: Record) -> None:
    table.placed = 0
    for seat in range(2):
        table.open_columns[seat] = ALL_COLUMNS
        for card in range(CARDS_EACH):
            table.board[seat, card] = table.placements[seat, card] = EMPTY
    for place in range(CARDS_IN_ROW):
        _lay_card(table, place // 2)
    _draw_card(table)


@kernel
def play(table: Record, column: int) -> None:
    _lay_card(table, column)
    if table.placed < CARDS_IN_PLAY:
        _draw_card(table)
    else:
        _showdown(table)


@kernel
def _draw_card(table: Record) -> None:
    table.player = owner_of(table, table.placed)
    table.legal = table.open_columns[table.player]
    show_to(table, table.player, table.placed)


@kernel
def _lay_card(table: Record, column: int) -> None:
    place, seat = table.placed, owner_of(table, table.placed)
    table.placements[seat, place >> 1] = column
    table.placed += 1
    if row_of(place) + 1 == table.hidden_row:
        table.board[seat, spot_of(table, place)] = FACE_DOWN
    else:
        _turn_up(table, place)
    still_open = table.open_columns[seat] & ~bit(column)
    table.open_columns[seat] = still_open if still_open else ALL_COLUMNS


@kernel
def _turn_up(table: Record, place: int) -> None:
    table.board[owner_of(table, place), spot_of(table, place)] = table.deck[place]
    show(table, place)


@kernel
def _column_value(table: Record, seat: int, column: int) -> int:
    cards = 0
    for row in range(NUM_ROWS):
        cards |= as_set(table.board[seat, row * NUM_COLUMNS + column])
    return value_with_wilds(cards, table.wild_ranks)


@kernel
def score(won: int, lost: int, majority: bool, sweep_multiplier: int) -> int:
    margin = won - lost
    if majority:
        margin = int(margin > 0) - int(margin < 0)
    return margin * sweep_multiplier if max(won, lost) == NUM_COLUMNS else margin


@kernel
def _showdown(table: Record) -> None:
    first_hidden, end = hidden_places(table)
    for place in range(first_hidden, end):
        _turn_up(table, place)
    won = lost = 0
    for column in range(NUM_COLUMNS):
        first, second = _column_value(table, 0, column), _column_value(table, 1, column)
        table.shown_values[2 * column], table.shown_values[2 * column + 1] = first, second
        won += int(first > second)
        lost += int(first < second)
    table.rewards[0] = score(won, lost, table.majority, table.sweep_multiplier)
    table.rewards[1] = -table.rewards[0]
    finish_hand(table, False)
