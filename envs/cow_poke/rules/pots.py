"""Paying out: side pots, split pots and odd chips."""

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.engine.table import left_of, seats_at


@kernel
def pay_pots(table: Record) -> None:
    """Pay one pot for each distinct total that a live player has put in.

    An uncalled bet needs no case of its own: it is a pot that only its owner can win.
    """
    for seat in seats_at(table):
        table.rewards[seat] = -table.committed[seat]
    floor, level = 0, next_level(table, 0)
    while level > floor:
        _split(table, chips_between(table, floor, level), winners_at(table, level))
        floor, level = level, next_level(table, level)


@kernel
def next_level(table: Record, floor: int) -> int:
    """The least total above `floor` that a live player has put in; `floor` if there is none."""
    level = floor
    for seat in seats_at(table):
        total = int(table.committed[seat])
        if has_bit(table.live, seat) and total > floor and (level == floor or total < level):
            level = total
    return level


@kernel
def chips_between(table: Record, floor: int, level: int) -> int:
    chips = 0
    for seat in seats_at(table):
        chips += max(0, min(int(table.committed[seat]), level) - floor)
    return chips


@kernel
def winners_at(table: Record, level: int) -> int:
    """A bit for each best hand among the live players who put in `level` or more."""
    winners, best = 0, -1
    for seat in seats_at(table):
        if has_bit(table.live, seat) and table.committed[seat] >= level:
            if table.shown_values[seat] > best:
                winners, best = 0, int(table.shown_values[seat])
            if table.shown_values[seat] == best:
                winners |= bit(seat)
    return winners


@kernel
def _split(table: Record, chips: int, winners: int) -> None:
    share = chips // count_bits(winners)
    odd_chips = chips - share * count_bits(winners)
    seat = table.dealer
    for _ in seats_at(table):
        seat = left_of(table, seat)
        if has_bit(winners, seat):
            prize = share + int(odd_chips > 0)
            odd_chips -= 1
            table.stack[seat] += prize
            table.rewards[seat] += prize
