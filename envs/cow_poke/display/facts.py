"""What the words and the pictures of Cow Poke both read off a view."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.bits import bit_indices, count_bits, has_bit
from pokerzoo.envs.cow_poke.rules.betting import pot_size
from pokerzoo.envs.cow_poke.rules.hand import hole_place, sowers_at
from pokerzoo.envs.cow_poke.rules.pots import chips_between, next_level, winners_at
from pokerzoo.envs.cow_poke.rules.sowing import (
    captured_cards,
    captures,
    cards_on,
    landing_pile,
    shortest_ways_to_capture,
    size_of,
    sizes_after,
    sow,
)
from pokerzoo.envs.cow_poke.rules.state import HOLE_CARDS
from pokerzoo.envs.drawing.view import UNSEEN, View
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.hands import best_five, hand_name
from pokerzoo.envs.poker.ranking import value_of


class Sowing(NamedTuple):
    drops: list[tuple[int, int]]  # each card with the pile it lands on, in order
    captured: tuple[int, ...]

    @property
    def landing(self) -> int:
        return self.drops[-1][1]


class Pot(NamedTuple):
    chips: int
    contenders: list[int]
    winners: list[int]


def sowing_of(table: Record, pile: int) -> Sowing:
    """Return where a sowing's cards land and what it captures, by letting the engine sow a copy."""
    sizes, sown = int(table.pile_sizes), table.copy()
    sow(sown, sizes, pile)
    drops, growing = [], sizes
    for count in range(1, size_of(sizes, pile) + 1):
        target = landing_pile(cards_on(pile, count), pile)
        drops.append((int(sown.piles[target, size_of(growing, target)]), target))
        growing += cards_on(target, 1)
    return Sowing(drops, captured_cards(table, sizes, pile) if captures(sizes, pile) else ())


@lru_cache(16)
def sowings_to_capture(sizes: int) -> int:
    """Return the fewest sowings that lead to a capture."""
    pile = bit_indices(shortest_ways_to_capture(sizes))[0]
    return 1 if captures(sizes, pile) else 1 + sowings_to_capture(sizes_after(sizes, pile))


def pile_cards(table: Record, pile: int) -> list[int]:
    """List a pile's cards, from the bottom up."""
    return [int(card) for card in table.piles[pile, : size_of(table.pile_sizes, pile)]]


def hole_places(table: Record, seat: int) -> list[int]:
    return [hole_place(table, seat, card) for card in range(HOLE_CARDS)]


def hole_cards(table: Record, seat: int) -> list[int]:
    return [int(card) for card in table.deck[hole_places(table, seat)]]


def up_cards(table: Record, seat: int) -> list[int]:
    return [int(card) for card in table.up_cards[seat, : table.up_count[seat]]]


def playing_cards(table: Record, seat: int) -> list[int]:
    """Return the five cards that a seat plays in a showdown, or none if it is not in one."""
    if not table.shown_values[seat]:
        return []
    return best_five(hole_cards(table, seat) + up_cards(table, seat))


def wager(table: Record, seat: int) -> int:
    """Return the chips in front of a seat during a round of betting."""
    return 0 if table.sowing or table.hand_over else int(table.wagers[table.round, seat])


def matched_level(table: Record) -> int:
    """The most that two seats have both put in. What lies above it goes back in the end."""
    return int(sorted(table.committed[: table.num_players])[-2])


def pot_chips(table: Record) -> int:
    return chips_between(table, 0, matched_level(table)) if table.hand_over else pot_size(table)


def uncalled_bet(table: Record) -> tuple[int, int]:
    """The seat that has put in most, and its chips that nobody has matched."""
    seat = int(table.committed[: table.num_players].argmax())
    return seat, int(table.committed[seat]) - matched_level(table)


def pots_in_play(table: Record) -> list[str]:
    """Return the main and side pots, or none until a bet passes an all-in player's total."""
    live, most = bit_indices(table.live), int(table.committed[: table.num_players].max())
    caps = {int(table.committed[seat]) for seat in live if table.stack[seat] == 0}
    if table.hand_over or not (caps - {most}):
        return []
    parts: dict[str, list[str]] = {}
    for floor, level in pairwise(sorted({0, *caps, most})):
        contenders = sum(table.committed[seat] + table.stack[seat] > floor for seat in live)
        is_contested = contenders > 1 or floor < matched_level(table)
        name = "main" if floor == 0 else "side" if is_contested else "uncalled"
        parts.setdefault(name, []).append(f"{chips_between(table, floor, level):,}")
    return [f"{name} {' + '.join(amounts)}" for name, amounts in parts.items()]


def has_sowing_ahead(table: Record) -> bool:
    return bool(sowers_at(table) and not table.hand_over)


def is_racing_alone(table: Record) -> bool:
    """Is the next to sow a lone sower in the race, and so on the clock at once?"""
    return bool(table.race and count_bits(sowers_at(table)) == 1)


def pots_of(table: Record) -> list[Pot]:
    """Return a finished hand's pots. The main pot comes first, even if it is empty."""

    def pot(floor: int, level: int) -> Pot:
        contenders = [seat for seat in bit_indices(table.live) if table.committed[seat] >= level]
        winners = bit_indices(winners_at(table, level))
        return Pot(chips_between(table, floor, level), contenders, winners)

    pots, floor = [], 0
    while (level := min(next_level(table, floor), matched_level(table))) > floor:
        pots.append(pot(floor, level))
        floor = level
    return pots or [pot(0, 0)]


def seat_note(view: View, seat: int) -> str:
    """Say whether a seat has folded or is all-in, and what hand its visible cards make."""
    table = view.table
    if not has_bit(table.live, seat):
        return "folded"
    hole = hole_cards(table, seat)
    known = [card for card in hole + up_cards(table, seat) if card != UNSEEN]
    notes = ["all-in"] if table.stack[seat] == 0 and not table.hand_over else []
    if known:
        name = hand_name(value_of(sum(map(as_set, known))))
        notes.append(f"shows {name}" if UNSEEN in hole else name)
    return ", ".join(notes)
