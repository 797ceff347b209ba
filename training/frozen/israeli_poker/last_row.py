"""Inferring the opponent's face-down cards in the last row from where they were placed."""

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.engine.chance import derive
from pokerzoo.envs.engine.layout import SMALL, known_card, number_from
from pokerzoo.envs.israeli_poker.observation.raw import ME, OPPONENT, wild_ranks_in
from pokerzoo.envs.israeli_poker.rules.hand import score
from pokerzoo.envs.israeli_poker.rules.state import (
    ALL_COLUMNS,
    CARDS_IN_ROW,
    NUM_COLUMNS,
    NUM_ROWS,
)
from pokerzoo.envs.poker.cards import ALL_CARDS
from pokerzoo.envs.poker.ranking import value_with_wilds
from pokerzoo.training.frozen.card_sets import list_cards
from pokerzoo.training.frozen.israeli_poker.placing import (
    FACE_UP,
    LEFT,
    evaluate_side,
    placement_policy,
    predict_cards,
    rank_column,
)

_EPSILON = 0.05  # the share of placements that are taken to be random
_LEAST_FREE = 1e-6


@kernel
def read_last_row(raw: Record, rows: Array) -> bool:
    """Evaluate my side in `rows[0]`, if only a face-down last row is left. Returns whether it is.

    The other rows cache public positions between calls, since the turns of a hand and the samples
    of `plan` share them. The cache changes no result.
    """
    left = ALL_CARDS
    for side in range(2):
        for spot in range(FACE_UP):
            left &= ~known_card(raw.board[side, spot])
    is_hidden = number_from(raw.hidden_row, SMALL) == NUM_ROWS
    if not is_hidden or count_bits(left) != LEFT or known_card(raw.card) & ~left:
        return False
    _public_beliefs(raw, left, rows)
    row = rows[0]
    _look_at_my_cards(raw, row)
    predict_cards(row, OPPONENT)
    evaluate_side(row, ME)
    return True


@kernel
def _public_beliefs(raw: Record, left: int, rows: Array) -> None:
    """Compute the beliefs of a spectator, continuing from the latest cached position."""
    row, kept, turns = rows[0], 0, 0
    boards = key = _key_of_boards(raw)
    for turn in range(CARDS_IN_ROW + 1):
        if rows[_place_of(key, rows)].key == key:
            kept, turns = _place_of(key, rows), turn
        column = _column_at(raw, turn)
        if column < 0:
            break
        key = derive(key, column)
    if kept:
        rows[0] = rows[kept]
    else:
        _lay_out(raw, left, row)
        _keep(rows, boards)
    while _column_at(raw, turns) >= 0:
        column = _column_at(raw, turns)
        _update_beliefs(row, _side_at(raw, turns), column)
        _keep(rows, derive(row.key, column))
        turns += 1


@inlined
def _keep(rows: Array, key: int) -> None:
    """Cache `rows[0]` with the opponent's side evaluated, which nearly every use needs first."""
    evaluate_side(rows[0], OPPONENT)
    rows[0].key = key
    rows[_place_of(key, rows)] = rows[0]


@kernel
def _key_of_boards(raw: Record) -> int:
    key = derive(wild_ranks_in(raw), number_from(raw.sweep_multiplier, SMALL))
    key = derive(derive(key, int(raw.majority)), int(raw.dealing))
    for side in range(2):
        for column in range(NUM_COLUMNS):
            key = derive(key, _face_up(raw, side, column))
    return key


@inlined
def _place_of(key: int, rows: Array) -> int:
    return 1 + key % (len(rows) - 1)


@inlined
def _side_at(raw: Record, turn: int) -> int:
    return (OPPONENT if raw.dealing else ME) ^ (turn & 1)


@inlined
def _column_at(raw: Record, turn: int) -> int:
    """Return the column that was filled at this turn of the last row, or -1 if none was yet."""
    if turn == CARDS_IN_ROW:
        return -1
    return number_from(raw.placements[_side_at(raw, turn), FACE_UP + turn // 2], SMALL) - 1


@kernel
def _face_up(raw: Record, side: int, column: int) -> int:
    cards = 0
    for spot in range(column, FACE_UP, NUM_COLUMNS):
        cards |= known_card(raw.board[side, spot])
    return cards


@kernel
def _lay_out(raw: Record, left: int, row: Record) -> None:
    wild_ranks, sweep = wild_ranks_in(raw), number_from(raw.sweep_multiplier, SMALL)
    list_cards(left, row.cards)
    row.open[ME] = row.open[OPPONENT] = ALL_COLUMNS
    for column in range(NUM_COLUMNS):
        for side in range(2):
            cards = _face_up(raw, side, column)
            for card in range(LEFT):
                row.values[side, card] = value_with_wilds(cards | row.cards[card], wild_ranks)
                row.beliefs[side, column, card] = row.to_come[card] = 1 / LEFT
        rank_column(row, column)
    for won in range(NUM_COLUMNS + 1):
        row.scores[won] = score(won, NUM_COLUMNS - won, raw.majority > 0, sweep)
    for turn in (1, 0):
        evaluate_side(row, _side_at(raw, turn))
        predict_cards(row, _side_at(raw, turn))


@kernel
def _update_beliefs(row: Record, side: int, column: int) -> None:
    columns = row.open[side]
    if not has_bit(columns, column):  # no game gets here, but a made-up observation may
        return
    if side == ME:
        evaluate_side(row, ME)
    likelihoods = row.likelihoods[side, column]
    placement_policy(row, columns, column, likelihoods)
    for card in range(LEFT):
        likelihoods[card] += _EPSILON / count_bits(columns)
    row.open[side] &= ~bit(column)
    _balance_beliefs(row, 0, 1)
    predict_cards(row, side)
    evaluate_side(row, side ^ 1)  # the other side's plans change too
    predict_cards(row, side ^ 1)


@kernel
def _look_at_my_cards(raw: Record, row: Record) -> None:
    row.drawn, in_hand = -1, 0
    for card in range(LEFT):
        if row.cards[card] == known_card(raw.card):
            row.drawn, in_hand = card, bit(card)
    for column in range(NUM_COLUMNS):
        hidden = known_card(raw.board[ME, FACE_UP + column])
        for card in range(LEFT):
            row.likelihoods[ME, column, card] = row.cards[card] == hidden
    _balance_beliefs(row, in_hand, 3)


@kernel
def _balance_beliefs(row: Record, in_hand: int, passes: int) -> None:
    """Update the filled columns' beliefs: a card that is likely in one is less so in others."""
    free = row.to_come
    for card in range(LEFT):
        free[card] = not has_bit(in_hand, card)
    for side in range(2):
        for column in range(NUM_COLUMNS):
            if not has_bit(row.open[side], column):
                for card in range(LEFT):
                    free[card] -= row.beliefs[side, column, card]
    for _ in range(passes):
        for side in range(2):
            for column in range(NUM_COLUMNS):
                if not has_bit(row.open[side], column):
                    _balance_column(row.beliefs[side, column], row.likelihoods[side, column], free)
    for card in range(LEFT):
        free[card] = max(free[card], _LEAST_FREE)
    _normalise(free)


@inlined
def _balance_column(beliefs: Array, likelihoods: Array, free: Array) -> None:
    for card in range(LEFT):
        free[card] += beliefs[card]
        beliefs[card] = likelihoods[card] * max(free[card], _LEAST_FREE)
    _normalise(beliefs)
    for card in range(LEFT):
        free[card] -= beliefs[card]


@inlined
def _normalise(weights: Array) -> None:
    total = 1e-30
    for card in range(LEFT):
        total += weights[card]
    for card in range(LEFT):
        weights[card] *= 1 / total
