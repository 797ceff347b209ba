"""What the opponent's placements in a face-down last row tell of its cards."""

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.engine.layout import SMALL, known_card, number_from
from pokerzoo.envs.israeli_poker.analysis.placing import (
    FACE_UP,
    LEFT,
    appraise,
    chance_of_placing,
    foresee,
)
from pokerzoo.envs.israeli_poker.observation.raw import ME, OPPONENT, wild_ranks_in
from pokerzoo.envs.israeli_poker.rules.hand import score
from pokerzoo.envs.israeli_poker.rules.state import (
    ALL_COLUMNS,
    NUM_COLUMNS,
    NUM_ROWS,
)
from pokerzoo.envs.poker.cards import ALL_CARDS
from pokerzoo.envs.poker.outlook import list_cards
from pokerzoo.envs.poker.ranking import value_with_wilds

_SLIPS = 0.05  # the share of placements that are taken to be random


@kernel
def read_last_row(raw: Record, row: Record) -> int:
    """Appraise my side, and return my card's index; -1 if I have none to place in such a row."""
    if number_from(raw.hidden_row, SMALL) != NUM_ROWS or not _lay_out(raw, row):
        return -1
    first = OPPONENT if raw.dealing else ME
    for side in (first ^ 1, first):
        appraise(row, side)
        foresee(row, side)
    for turn in range(2 * NUM_COLUMNS):
        side = first ^ (turn & 1)
        column = number_from(raw.placements[side, FACE_UP + turn // 2], SMALL) - 1
        if column < 0 or not has_bit(row.open[side], column):
            break
        _watch(row, side, column)
    appraise(row, OPPONENT)
    drawn = _look_at_my_cards(raw, row)
    foresee(row, OPPONENT)
    appraise(row, ME)
    return drawn


@kernel
def _lay_out(raw: Record, row: Record) -> bool:
    left, wild_ranks = ALL_CARDS, wild_ranks_in(raw)
    for side in range(2):
        for spot in range(FACE_UP):
            left &= ~known_card(raw.board[side, spot])
    if count_bits(left) != LEFT or not left & known_card(raw.card):
        return False
    list_cards(left, row.cards)
    for side in range(2):
        row.open[side] = ALL_COLUMNS
        for column in range(NUM_COLUMNS):
            cards = 0
            for spot in range(column, FACE_UP, NUM_COLUMNS):
                cards |= known_card(raw.board[side, spot])
            for card in range(LEFT):
                row.values[side, column, card] = value_with_wilds(
                    cards | row.cards[card], wild_ranks
                )
                row.beliefs[side, column, card] = row.to_come[card] = 1 / LEFT
    sweep = number_from(raw.sweep_multiplier, SMALL)
    for won in range(NUM_COLUMNS + 1):
        row.scores[won] = score(won, NUM_COLUMNS - won, raw.majority > 0, sweep)
    return True


@kernel
def _watch(row: Record, side: int, column: int) -> None:
    """Take in a placement, as someone who sees neither player's cards."""
    appraise(row, side)
    columns = row.open[side]
    for card in range(LEFT):
        chosen = chance_of_placing(row, columns, column, card)
        row.fits[side, column, card] = chosen + _SLIPS / count_bits(columns)
    row.open[side] &= ~bit(column)
    _share_out(row, 0, 1)
    foresee(row, side)


@kernel
def _look_at_my_cards(raw: Record, row: Record) -> int:
    drawn = 0
    for card in range(LEFT):
        if row.cards[card] == known_card(raw.card):
            drawn = card
        for column in range(NUM_COLUMNS):
            hidden = known_card(raw.board[ME, FACE_UP + column])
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
                    for card in range(LEFT):
                        beliefs[card] = 0
                        beliefs[card] = row.fits[side, column, card] * _free(row, in_hand, card)
                    _normalise(beliefs)
    for card in range(LEFT):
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
    for card in range(LEFT):
        total += weights[card]
    for card in range(LEFT):
        weights[card] /= total
