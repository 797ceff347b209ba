"""The face-down last row: what the opponent's placements tell, and where my card does most.

Twelve cards are left. Each player is taken to place a card where it gains most, given what the
other's placements so far suggest, and given that the columns left open still get their cards.
"""

import math

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.engine.layout import SMALL, known_card, number_from
from pokerzoo.envs.israeli_poker.observation.raw import ME, OPPONENT, wild_ranks_in
from pokerzoo.envs.israeli_poker.rules.hand import score
from pokerzoo.envs.israeli_poker.rules.state import (
    ALL_COLUMNS,
    CARDS_EACH,
    NUM_COLUMNS,
    NUM_ROWS,
)
from pokerzoo.envs.poker.cards import ALL_CARDS, NUM_CARDS
from pokerzoo.envs.poker.outlook import list_cards
from pokerzoo.envs.poker.ranking import value_with_wilds

_FACE_UP = CARDS_EACH - NUM_COLUMNS
_LEFT = NUM_CARDS - 2 * _FACE_UP
_TEMPERATURE = 0.1  # a placement that gains this much less is e times less likely
_SLIPS = 0.05  # the share of placements that are taken to be random

LAST_ROW = record_dtype(
    [
        ("cards", np.int64, (_LEFT,)),  # as sets; below, a card is its index here
        ("values", np.int64, (2, NUM_COLUMNS, _LEFT)),  # by side, column and card
        ("scores", np.float64, (NUM_COLUMNS + 1,)),  # by columns won, if none is tied
        ("open", np.int64, (2,)),
        ("fits", np.float64, (2, NUM_COLUMNS, _LEFT)),  # that the card would have been put there
        ("beliefs", np.float64, (2, NUM_COLUMNS, _LEFT)),  # that it is there, or will be
        ("to_come", np.float64, (_LEFT,)),  # that it is the next one drawn
        # For the side that was last appraised:
        ("leads", np.float64, (NUM_COLUMNS, _LEFT)),  # the chance of winning less that of losing
        ("lead", np.float64, (NUM_COLUMNS,)),  # likewise, with whatever card it is thought to get
        ("gains", np.float64, (NUM_COLUMNS, _LEFT)),  # leads, times what is at stake
        ("later", np.float64, (ALL_COLUMNS + 1,)),  # by open columns: the gains to come
        ("urges", np.float64, (NUM_COLUMNS, _LEFT)),  # those two, as factors of a probability
        ("later_urges", np.float64, (ALL_COLUMNS + 1,)),
        ("reached", np.float64, (ALL_COLUMNS + 1,)),
        ("results", np.float64, (NUM_COLUMNS + 1,)),
    ]
)


@kernel
def read_last_row(raw: Record, row: Record) -> int:
    """Appraise my side, and return my card's index; -1 if I have none to place in such a row."""
    if number_from(raw.hidden_row, SMALL) != NUM_ROWS or not _lay_out(raw, row):
        return -1
    first = OPPONENT if raw.dealing else ME
    for side in (first ^ 1, first):
        _appraise(row, side)
        _foresee(row, side)
    for turn in range(2 * NUM_COLUMNS):
        side = first ^ (turn & 1)
        column = number_from(raw.placements[side, _FACE_UP + turn // 2], SMALL) - 1
        if column < 0 or not has_bit(row.open[side], column):
            break
        _watch(row, side, column)
    _appraise(row, OPPONENT)
    drawn = _look_at_my_cards(raw, row)
    _foresee(row, OPPONENT)
    _appraise(row, ME)
    return drawn


@kernel
def _lay_out(raw: Record, row: Record) -> bool:
    left, wild_ranks = ALL_CARDS, wild_ranks_in(raw)
    for side in range(2):
        for spot in range(_FACE_UP):
            left &= ~known_card(raw.board[side, spot])
    if count_bits(left) != _LEFT or not left & known_card(raw.card):
        return False
    list_cards(left, row.cards)
    for side in range(2):
        row.open[side] = ALL_COLUMNS
        for column in range(NUM_COLUMNS):
            cards = 0
            for spot in range(column, _FACE_UP, NUM_COLUMNS):
                cards |= known_card(raw.board[side, spot])
            for card in range(_LEFT):
                row.values[side, column, card] = value_with_wilds(
                    cards | row.cards[card], wild_ranks
                )
                row.beliefs[side, column, card] = row.to_come[card] = 1 / _LEFT
    sweep = number_from(raw.sweep_multiplier, SMALL)
    for won in range(NUM_COLUMNS + 1):
        row.scores[won] = score(won, NUM_COLUMNS - won, raw.majority > 0, sweep)
    return True


@kernel
def _appraise(row: Record, side: int) -> None:
    for column in range(NUM_COLUMNS):
        theirs, values = row.beliefs[side ^ 1, column], row.values[side ^ 1, column]
        row.lead[column] = 0
        for card in range(_LEFT):
            value, lead, total = row.values[side, column, card], 0.0, 1e-9
            for other in range(_LEFT):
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
        for card in range(_LEFT):
            row.gains[column, card] = row.leads[column, card] * row.results[0]
    for column in range(NUM_COLUMNS):
        for card in range(_LEFT):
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
        for card in range(_LEFT):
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


@kernel
def _watch(row: Record, side: int, column: int) -> None:
    """Take in a placement, as someone who sees neither player's cards."""
    _appraise(row, side)
    columns = row.open[side]
    for card in range(_LEFT):
        chosen = _urge(row, columns, column, card) / _all_urges(row, columns, card)
        row.fits[side, column, card] = chosen + _SLIPS / count_bits(columns)
    row.open[side] &= ~bit(column)
    _share_out(row, 0, 1)
    _foresee(row, side)


@kernel
def _look_at_my_cards(raw: Record, row: Record) -> int:
    drawn = 0
    for card in range(_LEFT):
        if row.cards[card] == known_card(raw.card):
            drawn = card
        for column in range(NUM_COLUMNS):
            hidden = known_card(raw.board[ME, _FACE_UP + column])
            row.fits[ME, column, card] = row.cards[card] == hidden
    _share_out(row, bit(drawn), 4)
    return drawn


@kernel
def _share_out(row: Record, in_hand: int, passes: int) -> None:
    """Beliefs about the filled columns: a card that is likely in one is less so in the others."""
    for _ in range(passes):
        for side in range(2):
            for column in range(NUM_COLUMNS):
                if not has_bit(row.open[side], column):
                    beliefs = row.beliefs[side, column]
                    for card in range(_LEFT):
                        beliefs[card] = 0
                        beliefs[card] = row.fits[side, column, card] * _free(row, in_hand, card)
                    _normalise(beliefs)
    for card in range(_LEFT):
        row.to_come[card] = _free(row, in_hand, card)
    _normalise(row.to_come)


@inlined
def _free(row: Record, in_hand: int, card: int) -> float:
    free = 1.0 - has_bit(in_hand, card)
    for side in range(2):
        for column in range(NUM_COLUMNS):
            free -= row.beliefs[side, column, card] * (not has_bit(row.open[side], column))
    return max(free, 1e-6)


@inlined
def _normalise(weights: Array) -> None:
    total = 1e-30
    for card in range(_LEFT):
        total += weights[card]
    for card in range(_LEFT):
        weights[card] /= total


@kernel
def _foresee(row: Record, side: int) -> None:
    """Beliefs about the open columns, of the side that was last appraised."""
    still_open = row.open[side]
    for columns in range(still_open + 1):
        row.reached[columns] = columns == still_open
    for column in range(NUM_COLUMNS):
        for card in range(_LEFT):
            row.beliefs[side, column, card] *= not has_bit(still_open, column)
    for columns in range(still_open, 0, -1):
        if columns & ~still_open:
            continue
        for card in range(_LEFT):
            drawn = row.reached[columns] * row.to_come[card] / _all_urges(row, columns, card)
            for column in range(NUM_COLUMNS):
                placed = drawn * _urge(row, columns, column, card)
                row.beliefs[side, column, card] += placed
                row.reached[columns & ~bit(column)] += placed
