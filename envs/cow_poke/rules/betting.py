"""One round of betting."""

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.bits import bit, has_bit
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.cow_poke.rules.state import (
    ALL_IN,
    CALL,
    FIXED_LIMIT,
    FOLD,
    HALF_POT,
    NO_LIMIT,
    POT,
    RAISE,
)
from pokerzoo.envs.engine.table import MAX_PLAYERS, NOBODY, left_of, seats_at


@kernel
def open_round(table: Record, opener: int) -> None:
    table.sowing = False
    table.opener = opener
    table.acted = table.current_bet = table.full_bets = 0
    table.full_raise = table.bet
    table.last_raiser[table.round] = NOBODY
    for seat in range(MAX_PLAYERS):
        table.wagers[table.round, seat] = 0


@kernel
def pay(table: Record, seat: int, chips: int) -> int:
    """Put chips in the pot, or all that the player has; return how many went in."""
    paid = min(chips, int(table.stack[seat]))
    table.stack[seat] -= paid
    table.committed[seat] += paid
    return paid


@kernel
def pot_size(table: Record) -> int:
    chips = 0
    for seat in seats_at(table):
        chips += int(table.committed[seat])
    return chips


@kernel
def owed(table: Record, seat: int) -> int:
    return int(table.current_bet - table.wagers[table.round, seat])


@kernel
def _rival_could_raise(table: Record, seat: int) -> bool:
    """Could another live player put in more than the current bet?"""
    for rival in seats_at(table):
        if rival != seat and has_bit(table.live, rival) and table.stack[rival] > owed(table, rival):
            return True
    return False


@kernel
def _rival_has_chips(table: Record, seat: int) -> bool:
    for rival in seats_at(table):
        if rival != seat and has_bit(table.live, rival) and table.stack[rival] > 0:
            return True
    return False


@kernel
def _must_act(table: Record, seat: int) -> bool:
    if not has_bit(table.live, seat) or table.stack[seat] == 0:
        return False
    if owed(table, seat) > 0:
        return True
    return not has_bit(table.acted, seat) and _rival_has_chips(table, seat)


@kernel
def next_to_act(table: Record, seat: int) -> int:
    """The first player from `seat` on who must act, or NOBODY when the round is over."""
    for _ in seats_at(table):
        if _must_act(table, seat):
            return seat
        seat = left_of(table, seat)
    return NOBODY


@kernel
def _raising_is_open(table: Record, seat: int) -> bool:
    if table.stack[seat] <= owed(table, seat):
        return False
    if has_bit(table.acted, seat) and owed(table, seat) < table.full_raise:
        return False
    if table.limit == FIXED_LIMIT and table.full_bets >= table.max_bets:
        return False
    return _rival_could_raise(table, seat)


@kernel
def raise_size(table: Record, seat: int, action: int) -> int:
    """By how much `action` would raise the current bet."""
    all_in = int(table.stack[seat]) - owed(table, seat)
    pot_after_calling = pot_size(table) + owed(table, seat)
    if action == RAISE:
        return min(int(table.full_raise), all_in)
    if action == HALF_POT:
        return pot_after_calling // 2
    return pot_after_calling if action == POT else all_in


@kernel
def legal_bets(table: Record, seat: int) -> int:
    legal = bit(CALL) | bit(FOLD) * (owed(table, seat) > 0)
    if not _raising_is_open(table, seat):
        return legal
    legal |= bit(RAISE)
    if table.limit == FIXED_LIMIT:
        return legal

    largest, all_in = raise_size(table, seat, RAISE), raise_size(table, seat, ALL_IN)
    for action in range(HALF_POT, ALL_IN):
        size = raise_size(table, seat, action)
        if largest < size < all_in:
            legal |= bit(action)
            largest = size
    if all_in > largest and (table.limit == NO_LIMIT or all_in <= raise_size(table, seat, POT)):
        legal |= bit(ALL_IN)
    return legal


@kernel
def make_bet(table: Record, seat: int, action: int) -> None:
    table.acted |= bit(seat)
    if action == FOLD:
        table.live &= ~bit(seat)
        return
    if action != CALL:
        increase = raise_size(table, seat, action)
        table.current_bet += increase
        table.last_raiser[table.round] = seat
        if increase >= table.full_raise:
            table.full_bets += 1
            table.full_raise = increase
    table.wagers[table.round, seat] += pay(table, seat, owed(table, seat))
