"""The rules of Israeli Poker. A *place* is a card's index in the deck."""

from pokerzoo.envs.bits import bit
from pokerzoo.envs.israeli_poker.state import ALL_COLUMNS, CARDS_IN_PLAY, CARDS_IN_ROW, NUM_COLUMNS
from pokerzoo.envs.jit import Record, kernel
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.ranking import value_with_wilds
from pokerzoo.envs.table import finish_hand, show, show_to


@kernel
def owner_of(table: Record, place: int) -> int:
    """Cards go to the players in turn, the non-dealer first."""
    return int(table.dealer) ^ 1 ^ (place & 1)


@kernel
def row_of(place: int) -> int:
    """Counted from 0."""
    return place // CARDS_IN_ROW


@kernel
def deal(table: Record) -> None:
    table.placed = 0
    table.open_columns[0] = table.open_columns[1] = ALL_COLUMNS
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
    table.column_of[place] = column
    table.placed += 1
    if row_of(place) + 1 != table.hidden_row:
        show(table, place)
    still_open = table.open_columns[seat] & ~bit(column)
    table.open_columns[seat] = still_open if still_open else ALL_COLUMNS


@kernel
def column_cards(table: Record, seat: int, column: int) -> int:
    cards = 0
    for place in range(owner_of(table, 0) ^ seat, table.placed, 2):
        cards |= as_set(table.deck[place]) * (int(table.column_of[place]) == column)
    return cards


@kernel
def score(won: int, lost: int, majority: bool, sweep_multiplier: int) -> int:
    margin = won - lost
    if majority:
        margin = int(margin > 0) - int(margin < 0)
    return margin * sweep_multiplier if max(won, lost) == NUM_COLUMNS else margin


@kernel
def _showdown(table: Record) -> None:
    table.public = bit(CARDS_IN_PLAY) - 1
    won = lost = 0
    for column in range(NUM_COLUMNS):
        first = value_with_wilds(column_cards(table, 0, column), table.wild_ranks)
        second = value_with_wilds(column_cards(table, 1, column), table.wild_ranks)
        table.shown_values[2 * column], table.shown_values[2 * column + 1] = first, second
        won += int(first > second)
        lost += int(first < second)
    table.rewards[0] = score(won, lost, table.majority, table.sweep_multiplier)
    table.rewards[1] = -table.rewards[0]
    finish_hand(table, False)
