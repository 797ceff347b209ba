"""Israeli Poker as a picture: two rows of columns that grow outwards from the middle."""

import textwrap
from dataclasses import replace
from typing import NamedTuple

from pokerzoo.envs.compile.bits import has_bit
from pokerzoo.envs.drawing import cards, furniture, palette
from pokerzoo.envs.drawing.scene import Scene
from pokerzoo.envs.drawing.shapes import Box, Card, Face, Hotspot, Path, Point, Shape, Text, fitted
from pokerzoo.envs.drawing.view import UNSEEN, View
from pokerzoo.envs.drawing.words import counted
from pokerzoo.envs.israeli_poker.display import facts
from pokerzoo.envs.israeli_poker.rules.state import NUM_COLUMNS, NUM_ROWS
from pokerzoo.envs.poker.cards import rank_of

_MIDDLE_GAP = 22  # from the middle line to the first card
_LONGEST_LINE = 15


class _Plan(NamedTuple):
    width: int
    height: int
    rail: int  # from the picture's top edge to the table's
    corner: int
    scale: float
    first_column: int
    pitch: int
    plate: tuple[int, int]  # x, and distance from the middle line
    drawn_card: tuple[int, int]  # likewise
    deck: tuple[int, int]  # x and y

    def at(self, x: float, outwards: float, side: int) -> Point:
        return Point(x, self.height / 2 + side * outwards)

    def spot(self, column: int, row: float, side: int) -> Point:
        outwards = _MIDDLE_GAP + self.scale * (cards.HEIGHT / 2 + row * cards.INDEX_HEIGHT)
        return self.at(self.first_column + column * self.pitch, outwards, side)

    def lane(self, column: int, side: int) -> Box:
        height = self.scale * (cards.HEIGHT + (NUM_ROWS - 1) * cards.INDEX_HEIGHT)
        centre = self.spot(column, (NUM_ROWS - 1) / 2, side)
        return Box(*centre, self.scale * cards.WIDTH + 12, height + 12, 11)


_WIDE = _Plan(1040, 724, 4, 90, 1.1, 362, 134, (160, 268), (160, 160), (160, 362))
_TALL = _Plan(540, 860, 52, 44, 1.04, 74, 98, (270, 384), (452, 378), (88, 52))


def scene(view: View, tall: bool) -> Scene:
    table, plan = view.table, _TALL if tall else _WIDE
    centre, deck = Point(plan.width / 2, plan.height / 2), Point(*plan.deck)
    shapes = furniture.felt(centre, plan.width - 8, plan.height - 2 * plan.rail, plan.corner)
    shapes += furniture.pack(deck, plan.scale * 0.9)
    if ranks := facts.wild_names(table):
        label = f"{ranks[0]} wild" if len(ranks) == 1 else "gold is wild"
        shapes += furniture.badge(
            Point(deck.x, deck.y + 34), label, palette.WILD_PAPER, palette.INK, 14
        )
    for column in range(NUM_COLUMNS):
        shapes += _column_number(view, column, plan)
    for seat in range(2):
        for column, places in enumerate(facts.columns_of(table, seat)):
            shapes += _column(view, seat, column, places, plan)
        shapes += _seat(view, seat, plan)
    hotspots = tuple(_hotspot(view, choice.action, plan) for choice in view.choices())
    return Scene(plan.width, plan.height, view.heading(), tuple(shapes), deck, hotspots)


def midway(view: View, action: int) -> list[View]:
    """Return no views between two moves, since a card goes straight to its column."""
    return []


def _side(view: View, seat: int) -> int:
    return 1 if seat == view.near_seat else -1


def _face(view: View, place: int) -> Face:
    card = int(view.table.deck[place])
    if card == UNSEEN:
        return Face(UNSEEN)
    wild = has_bit(view.table.wild_ranks, rank_of(card))
    return Face(card, wild, private=place < int(view.table.placed) and not view.is_public(place))


def _column_number(view: View, column: int, plan: _Plan) -> list[Shape]:
    at, winner = plan.at(plan.lane(column, 1).x, 0, 1), facts.winner_of(view.table, column)
    if winner is not None:
        angle = 90 * _side(view, winner)
        arrow = Path(furniture.ARROWHEAD, *at, 1.2, angle, palette.INK)
        return [Box(*at, 26, 26, 13, palette.GOLD), arrow]
    return furniture.badge(at, "tie" if view.table.hand_over else str(column))


def _column(view: View, seat: int, column: int, places: list[int], plan: _Plan) -> list[Shape]:
    table, side = view.table, _side(view, seat)
    winner, lane = facts.winner_of(table, column), plan.lane(column, side)
    edge, line = (palette.GOLD, 3.0) if winner == seat else (palette.FAINT, 1)
    if view.is_to_move(seat) and has_bit(table.legal, column):
        edge, line = "#f4c45699", 1.5
    shapes: list[Shape] = [replace(lane, fill=palette.SHADE, stroke=edge, line=line)]
    laid = []
    for row, place in enumerate(places):
        face = replace(_face(view, place), dim=winner == 1 - seat)
        laid.append(Card(face, *plan.spot(column, row, side), plan.scale, place=place))
    shapes += sorted(laid, key=lambda card: card.y)  # so that every index stays uncovered
    if len(places) > 1:
        name = facts.made_by(table, places)
        lines = name.split(", ") if "," in name else textwrap.wrap(name, _LONGEST_LINE)
        middle = lane.y + side * (lane.height / 2 + 5 + 8 * len(lines))
        ink = palette.GOLD if winner == seat else palette.SAGE
        for number, words in enumerate(lines):
            y = middle + 16 * (number - (len(lines) - 1) / 2)
            shapes.append(fitted(Text(lane.x, y, words, 14, ink, winner == seat), plan.pitch))
    return shapes


def _seat(view: View, seat: int, plan: _Plan) -> list[Shape]:
    table, side = view.table, _side(view, seat)
    score = view.match_score(seat)
    hand = plan.at(*plan.drawn_card, side)
    if table.hand_over:
        won = sum(facts.winner_of(table, column) == seat for column in range(NUM_COLUMNS))
        note = f"{counted(won, 'column')} won"
        held = furniture.reward_badge(hand, int(table.rewards[seat]))
    elif view.is_to_move(seat):
        place = int(table.placed)
        note, held = "to place a card", [Card(_face(view, place), *hand, plan.scale, 4, place)]
    else:
        note, held = "waiting", []
    return [*furniture.plate(view, seat, plan.at(*plan.plate, side), 200, score, note), *held]


def _hotspot(view: View, column: int, plan: _Plan) -> Hotspot:
    table = view.table
    side, row = _side(view, table.player), len(facts.columns_of(table, table.player)[column])
    lane = plan.lane(column, side)
    ghost = Card(_face(view, int(table.placed)), *plan.spot(column, row, side), plan.scale)
    preview = replace(lane, stroke=palette.GOLD, line=3), ghost
    return Hotspot(column, replace(lane, width=plan.pitch - 6), preview)
