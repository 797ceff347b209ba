"""How a player is taken to place the last row.

A card goes where it gains most, given what the other's columns are believed to get, and given that
the columns left open still get their cards.
"""

import math

import numpy as np

from pokerzoo.envs.arrays import Record, record_dtype
from pokerzoo.envs.compile.bits import bit, has_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.israeli_poker.rules.state import (
    ALL_COLUMNS,
    CARDS_EACH,
    NUM_COLUMNS,
)
from pokerzoo.envs.poker.cards import NUM_CARDS

FACE_UP = CARDS_EACH - NUM_COLUMNS
LEFT = NUM_CARDS - 2 * FACE_UP  # the cards that the last row is drawn from
_TEMPERATURE = 0.1  # a placement that gains this much less is e times less likely

LAST_ROW = record_dtype(
    [
        ("cards", np.int64, (LEFT,)),  # as sets; below, a card is its index here
        ("values", np.int64, (2, NUM_COLUMNS, LEFT)),  # by side, column and card
        ("scores", np.float64, (NUM_COLUMNS + 1,)),  # by columns won, if none is tied
        ("open", np.int64, (2,)),
        ("fits", np.float64, (2, NUM_COLUMNS, LEFT)),  # that the card would have been put there
        ("beliefs", np.float64, (2, NUM_COLUMNS, LEFT)),  # that it is there, or will be
        ("to_come", np.float64, (LEFT,)),  # that it is the next one drawn
        # For the side that was last appraised:
        ("leads", np.float64, (NUM_COLUMNS, LEFT)),  # the chance of winning less that of losing
        ("lead", np.float64, (NUM_COLUMNS,)),  # likewise, with whatever card it is thought to get
        ("gains", np.float64, (NUM_COLUMNS, LEFT)),  # leads, times what is at stake
        ("later", np.float64, (ALL_COLUMNS + 1,)),  # by open columns: the gains to come
        ("urges", np.float64, (NUM_COLUMNS, LEFT)),  # those two, as factors of a probability
        ("later_urges", np.float64, (ALL_COLUMNS + 1,)),
        ("reached", np.float64, (ALL_COLUMNS + 1,)),
        ("results", np.float64, (NUM_COLUMNS + 1,)),
    ]
)


@kernel
def appraise(row: Record, side: int) -> None:
    for column in range(NUM_COLUMNS):
        theirs, values = row.beliefs[side ^ 1, column], row.values[side ^ 1, column]
        row.lead[column] = 0
        for card in range(LEFT):
            value, lead, total = row.values[side, column, card], 0.0, 1e-9
            for other in range(LEFT):
                belief = theirs[other] * (other != card)
                lead += belief * (int(value > values[other]) - int(value < values[other]))
                total += belief
            row.leads[column, card] = lead / total
            row.lead[column] += row.beliefs[side, column, card] * lead / total
    _weigh_stakes(row)
    _plan_ahead(row, row.open[side])


@kernel
def _weigh_stakes(row: Record) -> None:
    """A column counts for more when a sweep or a majority may hang on it. The most is 1."""
    most = 1e-9
    for column in range(NUM_COLUMNS):
        for won in range(NUM_COLUMNS):
            row.results[won] = row.scores[won + 1] - row.scores[won]
        for other in range(NUM_COLUMNS):
            wins = (1 + row.lead[other]) / 2 * (other != column)
            for won in range(NUM_COLUMNS - 1):
                row.results[won] += wins * (row.results[won + 1] - row.results[won])
        most = max(most, row.results[0])
        for card in range(LEFT):
            row.gains[column, card] = row.leads[column, card] * row.results[0]
    for column in range(NUM_COLUMNS):
        for card in range(LEFT):
            row.gains[column, card] /= most
            row.urges[column, card] = math.exp(row.gains[column, card] / _TEMPERATURE)


@kernel
def _plan_ahead(row: Record, still_open: int) -> None:
    """As if each card to come were drawn from the same pack."""
    row.later[0], row.later_urges[0] = 0, 1
    for columns in range(1, still_open + 1):
        if columns & ~still_open:
            continue
        expected = 0.0
        for card in range(LEFT):
            best = -np.inf
            for column in range(NUM_COLUMNS):
                if has_bit(columns, column):
                    best = max(best, worth_of(row, columns, column, card))
            expected += row.to_come[card] * best
        row.later[columns], row.later_urges[columns] = expected, math.exp(expected / _TEMPERATURE)


@inlined
def worth_of(row: Record, columns: int, column: int, card: int) -> float:
    """Of putting the card in one of these open columns."""
    return float(row.gains[column, card] + row.later[columns & ~bit(column)])


@inlined
def _urge(row: Record, columns: int, column: int, card: int) -> float:
    urge = row.urges[column, card] * row.later_urges[columns & ~bit(column)]
    return float(urge * has_bit(columns, column))


@inlined
def _all_urges(row: Record, columns: int, card: int) -> float:
    total = 0.0
    for column in range(NUM_COLUMNS):
        total += _urge(row, columns, column, card)
    return total


@inlined
def chance_of_placing(row: Record, columns: int, column: int, card: int) -> float:
    return _urge(row, columns, column, card) / _all_urges(row, columns, card)


@kernel
def foresee(row: Record, side: int) -> None:
    """Beliefs about the open columns, of the side that was last appraised."""
    still_open = row.open[side]
    for columns in range(still_open + 1):
        row.reached[columns] = columns == still_open
    for column in range(NUM_COLUMNS):
        for card in range(LEFT):
            row.beliefs[side, column, card] *= not has_bit(still_open, column)
    for columns in range(still_open, 0, -1):
        if columns & ~still_open:
            continue
        for card in range(LEFT):
            drawn = row.reached[columns] * row.to_come[card] / _all_urges(row, columns, card)
            for column in range(NUM_COLUMNS):
                placed = drawn * _urge(row, columns, column, card)
                row.beliefs[side, column, card] += placed
                row.reached[columns & ~bit(column)] += placed
