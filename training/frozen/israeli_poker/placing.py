"""A model of how a player places the last row.

A card goes where it gains the most, given the beliefs about the opponent's columns, and allowing
for the cards that the remaining columns will get.
"""

import math

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import bit, has_bit, lowest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.israeli_poker.rules.state import (
    ALL_COLUMNS,
    CARDS_EACH,
    NUM_COLUMNS,
)
from pokerzoo.envs.poker.cards import NUM_CARDS

FACE_UP = CARDS_EACH - NUM_COLUMNS
LEFT = NUM_CARDS - 2 * FACE_UP  # the cards that the last row is drawn from
_TEMPERATURE = 0.05  # of the softmax over the placements' gains

LAST_ROW = record_dtype(
    [
        ("key", np.int64),  # a hash of the public position
        ("cards", np.int64, (LEFT,)),  # as sets; below, a card is its index here
        # By side, column and card, with the hands that the cards would make there:
        ("ascending", np.int8, (2, NUM_COLUMNS, LEFT)),  # the cards, from the worst hand up
        ("beats", np.int8, (2, NUM_COLUMNS, LEFT)),  # how many of the facing column's it beats
        ("matches", np.int8, (2, NUM_COLUMNS, LEFT)),  # how many it beats or ties
        ("beats_itself", np.int8, (2, NUM_COLUMNS, LEFT)),  # 1, 0 or -1, against the same card
        ("scores", np.float64, (NUM_COLUMNS + 1,)),  # by columns won, if none is tied
        ("open", np.int64, (2,)),
        ("drawn", np.int64),  # the card in my hand, or -1
        ("likelihoods", np.float64, (2, NUM_COLUMNS, LEFT)),  # of putting the card there
        ("beliefs", np.float64, (2, NUM_COLUMNS, LEFT)),  # that it is there, or will be
        ("to_come", np.float64, (LEFT,)),  # that it is the next one drawn
        # For the side that was last evaluated:
        ("leads", np.float64, (NUM_COLUMNS, LEFT)),  # the chance of winning less that of losing
        ("lead", np.float64, (NUM_COLUMNS,)),  # likewise, with whatever card it is thought to get
        ("gains", np.float64, (NUM_COLUMNS, LEFT)),  # leads, times what is at stake
        ("later", np.float64, (ALL_COLUMNS + 1,)),  # by open columns: the gains to come
        ("later_leads", np.float64, (ALL_COLUMNS + 1, NUM_COLUMNS)),  # and each column's lead
        ("exp_gains", np.float64, (NUM_COLUMNS, LEFT)),  # the softmax's numerators
        ("later_exp_gains", np.float64, (ALL_COLUMNS + 1,)),
        # Scratch:
        ("reached", np.float64, (ALL_COLUMNS + 1,)),
        ("by_card", np.float64, (LEFT,)),
        ("running_total", np.float64, (LEFT + 1,)),
        ("values", np.int32, (2, LEFT)),
        ("results", np.float64, (NUM_COLUMNS + 1,)),
    ]
)


@kernel
def rank_column(row: Record, column: int) -> None:
    """Fill in the column's rankings, from the `values` that each card would give each side."""
    for side in range(2):
        own, facing = row.values[side], row.values[side ^ 1]
        for card in range(LEFT):
            place = beats = matches = 0
            for other in range(LEFT):
                place += int(own[other] + (other >= card) <= own[card])  # ties go by number
                beats += int(facing[other] < own[card])
                matches += int(facing[other] <= own[card])
            row.ascending[side, column, place] = card
            row.beats[side, column, card], row.matches[side, column, card] = beats, matches
            row.beats_itself[side, column, card] = np.sign(own[card] - facing[card])


@kernel
def evaluate_side(row: Record, side: int) -> None:
    """Compute the side's leads and gains for each column and card, from the present beliefs."""
    below = row.running_total
    for column in range(NUM_COLUMNS):
        theirs = row.beliefs[side ^ 1, column]
        below[0] = total = lead = 0.0
        for place in range(LEFT):
            total += theirs[row.ascending[side ^ 1, column, place]]
            below[place + 1] = total
        for card in range(LEFT):
            wins = below[row.beats[side, column, card]]
            losses = total - below[row.matches[side, column, card]]
            impossible = theirs[card] * row.beats_itself[side, column, card]
            row.leads[column, card] = (wins - losses - impossible) / (total - theirs[card] + 1e-9)
            lead += row.beliefs[side, column, card] * row.leads[column, card]
        row.lead[column] = lead
    _weigh_stakes(row, row.open[side])
    _plan_ahead(row, row.open[side])


@kernel
def _weigh_stakes(row: Record, still_open: int) -> None:
    """Weight each column by its effect on a sweep or a majority. The largest weight is 1."""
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
        if has_bit(still_open, column):
            for card in range(LEFT):
                row.gains[column, card] /= most
                row.exp_gains[column, card] = math.exp(row.gains[column, card] / _TEMPERATURE)


@kernel
def _plan_ahead(row: Record, still_open: int) -> None:
    """Value each subset of the open columns, as if cards were drawn with replacement."""
    row.later[0], row.later_exp_gains[0], best = 0, 1, row.by_card
    columns = 0
    while columns != still_open:
        columns = (columns - still_open) & still_open  # the next larger subset
        for card in range(LEFT):
            best[card] = -np.inf
        for column in range(NUM_COLUMNS):
            if has_bit(columns, column):
                later = row.later[columns & ~bit(column)]
                for card in range(LEFT):
                    best[card] = max(best[card], row.gains[column, card] + later)
        expected = 0.0
        for card in range(LEFT):
            expected += row.to_come[card] * best[card]
        row.later[columns], row.later_exp_gains[columns] = (
            expected,
            math.exp(expected / _TEMPERATURE),
        )


@inlined
def _softmax_scales(row: Record, columns: int) -> None:
    """Fill `by_card` with one over the sum of each card's numerators in these open columns."""
    totals = row.by_card
    for card in range(LEFT):
        totals[card] = 0
    left = columns
    while left:
        column, left = lowest_bit(left), left & (left - 1)
        later = row.later_exp_gains[columns & ~bit(column)]
        for card in range(LEFT):
            totals[card] += row.exp_gains[column, card] * later
    for card in range(LEFT):
        totals[card] = 1 / totals[card]


@kernel
def placement_policy(row: Record, columns: int, column: int, chances: Array) -> None:
    """Fill `chances` with each card's probability of going to `column`, among `columns`."""
    _softmax_scales(row, columns)
    later = row.later_exp_gains[columns & ~bit(column)]
    for card in range(LEFT):
        chances[card] = row.exp_gains[column, card] * later * row.by_card[card]


@kernel
def predict_cards(row: Record, side: int) -> None:
    """Update the beliefs about the open columns of `side`, which must be the last evaluated."""
    still_open = row.open[side]
    for columns in range(still_open + 1):
        row.reached[columns] = columns == still_open
    for column in range(NUM_COLUMNS):
        for card in range(LEFT):
            row.beliefs[side, column, card] *= not has_bit(still_open, column)
    columns = still_open
    while columns:
        _softmax_scales(row, columns)
        for card in range(LEFT):
            row.by_card[card] *= row.reached[columns] * row.to_come[card]
        left = columns
        while left:
            column, left = lowest_bit(left), left & (left - 1)
            filled, later = 0.0, row.later_exp_gains[columns & ~bit(column)]
            for card in range(LEFT):
                placed = row.by_card[card] * row.exp_gains[column, card] * later
                row.beliefs[side, column, card] += placed
                filled += placed
            row.reached[columns & ~bit(column)] += filled
        columns = (columns - 1) & still_open  # the next smaller subset


@kernel
def predict_leads(row: Record, side: int) -> None:
    """Predict each column's lead for each subset left to fill, for the side last evaluated."""
    still_open = row.open[side]
    for column in range(NUM_COLUMNS):
        row.later_leads[0, column] = row.lead[column] * (not has_bit(still_open, column))
    columns = 0
    while columns != still_open:
        columns = (columns - still_open) & still_open  # the next larger subset
        _softmax_scales(row, columns)
        for column in range(NUM_COLUMNS):
            row.later_leads[columns, column] = 0
        left = columns
        while left:
            _predict_filling(row, columns, lowest_bit(left))
            left &= left - 1


@inlined
def _predict_filling(row: Record, columns: int, column: int) -> None:
    filled = lead = 0.0
    for card in range(LEFT):
        placed = row.to_come[card] * row.by_card[card] * row.exp_gains[column, card]
        filled += placed
        lead += placed * row.leads[column, card]
    rest = columns & ~bit(column)
    filled *= row.later_exp_gains[rest]
    row.later_leads[columns, column] += lead * row.later_exp_gains[rest]
    for other in range(NUM_COLUMNS):
        row.later_leads[columns, other] += filled * row.later_leads[rest, other]
