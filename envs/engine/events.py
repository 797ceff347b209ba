"""What has happened at a table: the events of a hand, and the hands of an episode."""

import itertools
import operator
import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.engine.table import MAX_PLAYERS


class Event(NamedTuple):
    """A move, or with `action` -1 the deal, and what followed from it."""

    seat: int  # the mover, or the dealer
    action: int
    drawn: int  # the seat that chance then picked, or -1
    public: int  # the table's fields of these names, afterwards
    private: list[int]


# An event as kernels and `struct` write it. It names places, not cards, so it survives a redeal.
EVENT = record_dtype(
    [
        ("seat", np.int8),
        ("action", np.int8),
        ("drawn", np.int8),
        ("public", np.int64),
        ("private", np.int64, (MAX_PLAYERS,)),
    ]
)
_PACKED = struct.Struct(f"3b{1 + MAX_PLAYERS}q")
_HANDS_IN_BUNDLE = 256
_NO_TOTALS = (0,) * MAX_PLAYERS


@kernel
def write_event(event: Record, table: Record, seat: int, action: int) -> None:
    event.seat, event.action, event.drawn, event.public = seat, action, table.drawn, table.public
    for each in range(MAX_PLAYERS):
        event.private[each] = table.private[each]


class Events(Sequence[Event]):
    """The deal, and then each move. They stay packed, since a long match has millions.

    `packed` goes on from `earlier`, which never changes, so copies of a position share it.
    """

    __slots__ = "_first", "earlier", "packed"

    def __init__(self, packed: bytes | bytearray, earlier: "Events | None" = None):
        self.packed, self.earlier = packed, earlier
        self._first: int = 0 if earlier is None else len(earlier)

    @classmethod
    def of(cls, events: Iterable[Event]) -> "Events":
        return cls(b"".join(_PACKED.pack(*event[:-1], *event.private) for event in events))

    def joined(self) -> bytes:
        parts, part = [self.packed], self
        while part.earlier is not None:
            part = part.earlier
            parts.append(part.packed)
        return b"".join(reversed(parts))

    def __len__(self) -> int:
        return self._first + len(self.packed) // _PACKED.size

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        number, part = range(len(self))[index], self
        while number < part._first and part.earlier is not None:
            part = part.earlier
        return _event(_PACKED.unpack_from(part.packed, (number - part._first) * _PACKED.size))

    def __iter__(self) -> Iterator[Event]:
        return map(_event, _PACKED.iter_unpack(self.joined()))

    def __getstate__(self) -> list[bytes]:
        return [self.joined()]  # pickle would recurse down the chain

    def __setstate__(self, state: list[bytes]) -> None:
        Events.__init__(self, state[0])


def _event(numbers: tuple[int, ...]) -> Event:
    seat, action, drawn, public, *private = numbers
    return Event(seat, action, drawn, public, private)


class Hand(NamedTuple):
    tables: Array  # of length 1
    events: Sequence[Event]
    earlier_totals: tuple[int, ...] = _NO_TOTALS

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's rewards in the episode, up to and including this hand."""
        table = self.tables[0]
        rewards = table.rewards.tolist()[: table.num_players]
        return tuple(map(operator.add, self.earlier_totals, rewards))


@dataclass(frozen=True, slots=True)
class Hands(Sequence[Hand]):
    """The hands of an episode. It never changes, so copies of a position share it.

    The hands are kept in bundles, so that adding one copies only the last bundle.
    """

    bundles: tuple[tuple[Hand, ...], ...] = ()
    latest: tuple[Hand, ...] = ()
    first_totals: tuple[int, ...] = _NO_TOTALS  # a replay may join a match under way

    def followed_by(self, tables: Array, events: Events) -> "Hands":
        hand = Hand(tables, events, self.latest[-1].totals if self.latest else self.first_totals)
        if len(self.latest) < _HANDS_IN_BUNDLE:
            return Hands(self.bundles, (*self.latest, hand))
        return Hands((*self.bundles, self.latest), (hand,))

    def __len__(self) -> int:
        return len(self.bundles) * _HANDS_IN_BUNDLE + len(self.latest)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self[number] for number in range(len(self))[index])
        bundle, number = divmod(range(len(self))[index], _HANDS_IN_BUNDLE)
        return (self.bundles[bundle] if bundle < len(self.bundles) else self.latest)[number]

    def __iter__(self) -> Iterator[Hand]:
        return itertools.chain(*self.bundles, self.latest)
