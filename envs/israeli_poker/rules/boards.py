"""A start written as the two boards, as a person would copy them from a table."""

from collections.abc import Mapping
from typing import Any

from pokerzoo.envs.checks import is_sequence, shown, whole_number
from pokerzoo.envs.engine.start import Start, check_fields
from pokerzoo.envs.israeli_poker.rules.state import CARDS_IN_ROW, NUM_COLUMNS, NUM_ROWS
from pokerzoo.envs.poker.cards import listed


def start_from_boards(fields: Mapping[str, Any]) -> Start:
    """`boards` has five columns for each seat, and `card` is the one about to be placed.

    Boards do not tell the order within a row, so each row is taken to be filled from the left.

    >>> start = start_from_boards({"boards": [["As", "Ks 2c", "Qs", "Js", "Ts"], ["?"] * 5]})
    >>> start.deck[:29], start.actions
    ('As ? Ks ? Qs ? Js ? Ts ? 2c ?', (1,))
    """
    check_fields(fields, ["boards", "dealer", "card"])
    dealer, boards = whole_number("dealer", fields.get("dealer", 1), 0, 1), fields["boards"]
    if not is_sequence(boards) or len(boards) != 2:
        raise ValueError(f"boards must be a list of two, player_0's first, not {shown(boards)}")
    first, second = (_as_laid(boards[seat], seat) for seat in (1 - dealer, dealer))
    if len(first) - len(second) not in (0, 1):
        raise ValueError(
            f"player_{1 - dealer} moves first, so cannot have {len(first)} cards while the dealer, "
            f"player_{dealer}, has {len(second)}"
        )
    laid = [(first, second)[place % 2][place // 2] for place in range(len(first) + len(second))]
    deck: Any = [*(card for card, _ in laid), fields.get("card", "?")]
    return Start(deck, dealer, tuple(column for _, column in laid[CARDS_IN_ROW:]))


def _as_laid(board: Any, seat: int) -> list[tuple[Any, int]]:
    """Each card with its column, row by row."""
    if not is_sequence(board) or len(board) != NUM_COLUMNS:
        raise ValueError(
            f"player_{seat}'s board must be a list of five columns, not {shown(board)}"
        )
    columns = [listed(column) for column in board]
    heights = [len(column) for column in columns]
    if not 1 <= min(heights) <= max(heights) <= min(min(heights) + 1, NUM_ROWS):
        raise ValueError(
            f"player_{seat}'s columns cannot hold {heights} cards: each has 1 to {NUM_ROWS}, "
            "and a row is finished before the next begins"
        )
    return [
        (cards[row], column)
        for row in range(NUM_ROWS)
        for column, cards in enumerate(columns)
        if row < len(cards)
    ]
