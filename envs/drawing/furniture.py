"""What stands on every table: felt, name plates, chips, labels and fans of cards."""

import math
from collections.abc import Sequence

from pokerzoo.envs.drawing import cards, palette
from pokerzoo.envs.drawing.shapes import (
    Box,
    Card,
    Face,
    Path,
    Point,
    Shape,
    Text,
    fitted,
    text_width,
)
from pokerzoo.envs.drawing.view import UNSEEN, View
from pokerzoo.envs.drawing.words import short_names, signed

ARROWHEAD = "M-4 -6 L6 0 L-4 6 L-1.5 0 Z"  # points right
_PLATE_HEIGHT = 52
_NARROWEST_LETTER = 6.3  # that is still easy to read
_CHIP_MARKS = "M0 -10 L0 -8 M0 10 L0 8 M8.7 -5 L7 -4 M-8.7 5 L-7 4 M8.7 5 L7 4 M-8.7 -5 L-7 -4"
_CHIP_COLOURS = {500: "#7a4fb5", 100: "#23272e", 25: "#2f74c9", 5: "#cf3b3b", 1: "#d98a2b"}


def felt(centre: Point, width: float, height: float, radius: float) -> list[Shape]:
    def inset(by: float, fill: str = "", stroke: str = "", line: float = 1, glow: str = "") -> Box:
        return Box(*centre, width - 2 * by, height - 2 * by, radius - by, fill, stroke, line, glow)

    return [
        inset(0, palette.WOOD, palette.WOOD_LIGHT, 2),
        inset(13, palette.FELT, glow=palette.FELT_LIGHT),
        inset(15, stroke="#00000030", line=5),
        inset(12, stroke="#b98d4b", line=1.5),
    ]


def plate(view: View, seat: int, at: Point, width: float, score: str, note: str) -> list[Shape]:
    """A seat's name, score and note, with the dealer's button. It is lit on turn or on winning."""
    table, left, right = view.table, at.x - width / 2 + 12, at.x + width / 2 - 12
    lit = view.is_to_move(seat) or seat in view.winners()
    edge, line = (palette.GOLD, 2.5) if lit else (palette.PLATE_EDGE, 1)
    top = at.y - 10 if note else at.y
    amount = fitted(Text(right, top, score, 17, palette.GOLD, True, "end"), width / 3)
    room = right - left - text_width(amount) - 6
    name = short_names(view.names, int(room / _NARROWEST_LETTER))[seat]
    if len(note) * _NARROWEST_LETTER > right - left:
        note = note.rpartition(",")[0] or note  # "two pair" says enough
    shapes: list[Shape] = [
        Box(*at, width, _PLATE_HEIGHT, 12, palette.PLATE, edge, line),
        fitted(Text(left, top, name, 17, bold=True, anchor="start"), room),
        amount,
        fitted(Text(left, at.y + 12, note, 15, palette.MUTED, anchor="start"), right - left),
    ]
    if seat == table.dealer:
        shapes += badge(Point(left - 11, at.y - 24), "D", palette.CREAM, palette.INK, 13)
    return shapes


def badge(
    at: Point, label: str, fill: str = palette.PLATE, ink: str = palette.CREAM, size: float = 15
) -> list[Shape]:
    text, height = Text(*at, label, size, ink, bold=True), size * 1.6
    return [Box(*at, max(height, text_width(text) + size), height, height / 2, fill), text]


def reward_badge(at: Point, reward: int) -> list[Shape]:
    fill = palette.GAIN if reward > 0 else palette.LOSS if reward < 0 else palette.MUTED
    return badge(at, signed(reward), fill, palette.INK, 16)


def chip(at: Point, amount: int) -> list[Shape]:
    colour = next(colour for worth, colour in _CHIP_COLOURS.items() if amount >= worth)
    return [
        Box(at.x, at.y + 2.5, 23, 23, 11.5, "#0a241c"),
        Box(*at, 23, 23, 11.5, colour),
        Path(_CHIP_MARKS, *at, stroke=palette.CREAM, line=2.6),
        Box(*at, 10, 10, 5, stroke=palette.CREAM),
    ]


def pack(at: Point, scale: float = 1) -> list[Shape]:
    return [Card(Face(UNSEEN), at.x - 1.5 * n, at.y - 1.5 * n, scale) for n in (-2, -1, 0)]


def fan(faces: Sequence[tuple[Face, int]], room: Box) -> list[Card]:
    """Fan out cards, as large as `room` allows without covering an index.

    They read like text, the first card lowest; a long fan breaks into rows.
    """
    if not faces:
        return []

    def scale_with(rows: int) -> float:
        width = cards.WIDTH + (math.ceil(len(faces) / rows) - 1) * cards.INDEX_WIDTH
        height = cards.HEIGHT + (rows - 1) * cards.INDEX_HEIGHT
        return min(1, room.width / width, room.height / height)

    rows = max(range(1, 5), key=scale_with)
    scale, columns = scale_with(rows), math.ceil(len(faces) / rows)
    bend = min(4, 12 / columns) if rows == 1 else 0
    step = cards.INDEX_WIDTH * (1.2 if len(faces) <= 3 else 1)
    fanned = []
    for index, (face, place) in enumerate(faces):
        row, column = divmod(index, columns)
        across, down = column - (columns - 1) / 2, row - (rows - 1) / 2
        x = room.x + across * step * scale
        y = room.y + (down * cards.INDEX_HEIGHT + across**2 * bend / 5) * scale
        fanned.append(Card(face, x, y, scale, across * bend, place))
    return fanned
