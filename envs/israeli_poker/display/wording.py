"""Israeli Poker in words."""

import textwrap
from itertools import zip_longest

from pokerzoo.envs.drawing.view import UNSEEN, Choice, View
from pokerzoo.envs.drawing.words import card_text, counted
from pokerzoo.envs.israeli_poker.display import facts
from pokerzoo.envs.israeli_poker.rules.hand import row_of
from pokerzoo.envs.israeli_poker.rules.state import NUM_COLUMNS, NUM_ROWS
from pokerzoo.envs.poker.hands import hand_beats, hand_name

_CELL = 15


def board(view: View) -> list[str]:
    near, far = view.near_seat, 1 - view.near_seat
    marks = {near: "v", far: "^", None: "=" if view.table.hand_over else "-"}
    middle = []
    for column in range(NUM_COLUMNS):
        mark = marks[facts.winner_of(view.table, column)] * 4
        middle.append(f"{mark} {column} {mark}")
    far_cards, far_names = _side(view, far)
    near_cards, near_names = _side(view, near)
    rows = [*far_names, *far_cards[::-1], _row(middle), *near_cards, *near_names]
    wild = ", ".join(facts.wild_names(view.table)) or "none"
    return [f"  Wild: {wild}", _seat_line(view, far), *rows, _seat_line(view, near)]


def _row(cells: list[str] | tuple[str, ...]) -> str:
    return "".join(cell.center(_CELL) for cell in cells)


def _side(view: View, seat: int) -> tuple[list[str], list[str]]:
    """The lines of a seat's cards, and those that name its hands."""

    def cell(place: int) -> str:
        text = card_text(view.table.deck[place])
        return f"{text:>3}" if view.is_public(place) else f"[{text}]"

    columns = facts.columns_of(view.table, seat)
    cards = [[*map(cell, places), *[" . "] * (NUM_ROWS - len(places))] for places in columns]
    names = [textwrap.wrap(facts.made_by(view.table, places), _CELL - 1) for places in columns]
    return [*map(_row, zip(*cards, strict=True))], [*map(_row, zip_longest(*names, fillvalue=""))]


def _seat_line(view: View, seat: int) -> str:
    line = f"{'>' if view.is_to_move(seat) else ' '} {view.names[seat]}"
    line += " (D)" if seat == view.table.dealer else ""
    return f"{line}   {view.match_score(seat)}"


def task(view: View) -> str:
    table = view.table
    card = table.deck[table.placed]
    face_down = ", face down" if row_of(table.placed) + 1 == table.hidden_row else ""
    return f"place {'a card' if card == UNSEEN else card_text(card)}{face_down}"


def choice(view: View, action: int) -> Choice:
    table = view.table
    places = [*facts.columns_of(table, table.player)[action], int(table.placed)]
    return Choice(action, str(action), f"Column {action}", f"makes {facts.made_by(table, places)}")


def menu(choices: list[Choice]) -> list[str]:
    return [f"{choice.key}  {choice.detail}" for choice in choices]


def narrate(view: View, action: int, after: View) -> list[str]:
    card = after.table.deck[view.table.placed]
    placed = "a card face down" if card == UNSEEN else card_text(card)
    return [view.says(view.table.player, "place", f"{placed} in column {action}")]


def showdown(view: View) -> list[str]:
    table, lines = view.table, []
    for column in range(NUM_COLUMNS):
        winner = facts.winner_of(table, column)
        worse, better = sorted(table.shown_values[2 * column : 2 * column + 2].tolist())
        if winner is None:
            lines.append(f"Column {column} is tied: both have {hand_name(better)}")
        else:
            lines.append(view.says(winner, "take", f"column {column}: {hand_beats(better, worse)}"))
    return lines


def verdict(view: View) -> str:
    winners = [facts.winner_of(view.table, column) for column in range(NUM_COLUMNS)]
    best = int(view.table.rewards[1] > 0)
    points, won, lost = int(view.table.rewards[best]), winners.count(best), winners.count(1 - best)
    if not points:
        return f"A draw, with {counted(won, 'column')} each"
    if won == NUM_COLUMNS:
        return view.says(best, "sweep", f"all five columns, for {counted(points, 'point')}")
    return view.says(
        best, "win", f"{counted(won, 'column')} to {lost}, for {counted(points, 'point')}"
    )
