"""A hand as one seat saw it: as tuples for people, and as a padded array of tokens for networks.

A token is five small numbers. Each but its kind is 0 for none, or else 1 + the seat, action, place
in the deck or card. Seats are counted from the observer, as in observations.
"""

from collections.abc import Hashable, Iterator

import numpy as np

from pokerzoo.envs.arrays import Array, Record, copy_of
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.compile.bits import bit_indices, has_bit, lowest_bit
from pokerzoo.envs.compile.jit import entry, kernel
from pokerzoo.envs.engine.events import EVENT, Hand, write_event
from pokerzoo.envs.engine.table import NOBODY, seats_from
from pokerzoo.envs.poker.cards import card_name

KIND, SEAT, ACTION, PLACE, CARD = COLUMNS = range(5)
PADDING, DEAL, SEEN, MOVE, DRAW = KINDS = range(5)
MAX_TOKENS = 2**31 - 1
_ME = 0
_NONE = -1


def as_seen_by(seat: int, hand: Hand) -> Iterator[Hashable]:
    table, known = hand.tables[0], 0
    deck = table.deck.tolist()
    for event in hand.events:
        yield ("deal", event.seat) if event.action == NOBODY else ("move", event.seat, event.action)
        seen = event.public | event.private[seat]
        for place in bit_indices(seen & ~known):
            yield "card", place, card_name(deck[place])
        known = seen
        if event.drawn != NOBODY:
            yield "draw", event.drawn
    if table.hand_over:
        yield "rewards", tuple(table.rewards[: table.num_players].tolist())


def tokens_of(tables: Array, events: Array, rows: Array, seats: Array, length: int | None) -> Array:
    """Return tokens as int8 [rows, length, 5], padded by default to the longest hand."""
    longest = _write_tokens(tables, events, rows, seats, _padding(len(rows), 0))
    length = longest if length is None else whole_number("length", length, 1, MAX_TOKENS)
    if length < longest:
        raise ValueError(f"a hand has {longest:,} tokens, which do not fit in length={length:,}")
    tokens = _padding(len(rows), length)
    _write_tokens(tables, events, rows, seats, tokens)
    return tokens


def padded(histories: Array, length: int) -> Array:
    """Pad a batch of histories to at least `length` tokens. If it has them, it is not copied."""
    lacking = length - histories.shape[1]
    return np.pad(histories, [(0, 0), (0, lacking), (0, 0)]) if lacking > 0 else histories


def _padding(count: int, length: int) -> Array:
    return np.zeros((count, length, len(COLUMNS)), np.int8)


class EventLog:
    """The events of the current hand at each of many tables, by the number of the move."""

    def __init__(self, count: int):
        self.events = np.zeros((count, 1), EVENT)
        self.from_the_deal = np.zeros(count, np.bool_)

    def with_room_for(self, moves: int) -> Array:
        count, room = self.events.shape
        if moves >= room:
            events = np.zeros((count, 1 << int(moves).bit_length()), EVENT)
            events.view(np.uint8)[:, : room * EVENT.itemsize] = self.events.view(np.uint8)
            self.events = events
        return self.events

    def write(self, tables: Array, rows: Array, seats: Array, actions: Array) -> None:
        """Log what these seats have just done: a move, or with the action -1 a deal."""
        _write_events(tables, self._events_of(tables, rows), rows, seats, actions)

    def tokens(self, tables: Array, rows: Array, seats: Array, length: int | None) -> Array:
        if not self.from_the_deal[rows].all():
            raise RuntimeError("this hand was dealt before its history was kept: reset first")
        return tokens_of(tables, self._events_of(tables, rows), rows, seats, length)

    def take(self, rows: Array) -> "EventLog":
        taken = EventLog(0)
        taken.events, taken.from_the_deal = copy_of(self.events, rows), self.from_the_deal[rows]
        return taken

    def _events_of(self, tables: Array, rows: Array) -> Array:
        return self.with_room_for(tables["moves"][rows].max(initial=0))


@entry
def _write_events(tables: Array, events: Array, rows: Array, seats: Array, actions: Array) -> None:
    for i in range(len(rows)):
        if seats[i] != NOBODY:
            table = tables[rows[i]]
            write_event(events[rows[i], table.moves], table, seats[i], actions[i])


@entry
def _write_tokens(tables: Array, events: Array, rows: Array, seats: Array, tokens: Array) -> int:
    """Write as many as fit, and return how many the longest hand has."""
    longest = 0
    for i in range(len(rows)):
        longest = max(longest, _write_hand(tables[rows[i]], events[rows[i]], seats[i], tokens[i]))
    return longest


@kernel
def _write_hand(table: Record, events: Array, observer: int, tokens: Array) -> int:
    count = known = 0
    for move in range(table.moves + 1):
        event = events[move]
        seat = seats_from(table, observer, event.seat)
        count = _append(tokens, count, MOVE if move else DEAL, seat, event.action, _NONE, _NONE)
        news = int(event.public | event.private[observer]) & ~known
        known |= news
        while news:
            place = lowest_bit(news)
            seat = _NONE if has_bit(event.public, place) else _ME
            count = _append(tokens, count, SEEN, seat, _NONE, place, table.deck[place])
            news &= news - 1
        if event.drawn != NOBODY:
            seat = seats_from(table, observer, event.drawn)
            count = _append(tokens, count, DRAW, seat, _NONE, _NONE, _NONE)
    return count


@kernel
def _append(
    tokens: Array, at: int, kind: int, seat: int, action: int, place: int, card: int
) -> int:
    if at < len(tokens):
        tokens[at, KIND], tokens[at, SEAT], tokens[at, ACTION] = kind, seat + 1, action + 1
        tokens[at, PLACE], tokens[at, CARD] = place + 1, card + 1
    return at + 1
