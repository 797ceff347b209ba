"""What the words and the pictures of Israeli Poker both read off a view."""

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.drawing.view import UNSEEN
from pokerzoo.envs.israeli_poker.rules.hand import owner_of, spot_of
from pokerzoo.envs.israeli_poker.rules.state import NUM_COLUMNS
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.hands import hand_name, plural
from pokerzoo.envs.poker.ranking import value_with_wilds


def columns_of(table: Record, seat: int) -> list[list[int]]:
    """The places in the deck of each column's cards, first card first."""
    columns: list[list[int]] = [[] for _ in range(NUM_COLUMNS)]
    for place in range(table.placed):
        if owner_of(table, place) == seat:
            columns[spot_of(table, place) % NUM_COLUMNS].append(place)
    return columns


def made_by(table: Record, places: list[int]) -> str:
    """The name of the hand that the visible cards among these make."""
    cards = sum(as_set(card) for card in table.deck[places] if card != UNSEEN)
    return hand_name(value_with_wilds(cards, int(table.wild_ranks)))


def wild_names(table: Record) -> list[str]:
    return [plural(rank) for rank in bit_indices(table.wild_ranks)]


def winner_of(table: Record, column: int) -> int | None:
    """Return the seat that wins a column, or None for a tie and before the showdown."""
    first, second = table.shown_values[2 * column : 2 * column + 2]
    return None if first == second else int(second > first)
