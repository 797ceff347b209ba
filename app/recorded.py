"""The hands of a record file, one by one, whichever episodes they belong to."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pokerzoo.envs.drawing.story import Beat, beats_of
from pokerzoo.training.arena.records import Record, read_records


class RecordedHand(NamedTuple):
    number: int  # in the file, from 1
    record: Record
    within_record: int

    def beats(self, seat: int | None) -> list[Beat]:
        """The deal and each move, as `seat` saw them, or with None with no card hidden."""
        lengths = [len(hand["actions"]) for hand in self.record.hands]
        start, moves = sum(lengths[: self.within_record]), lengths[self.within_record]
        positions = islice(self.record.positions(), start, start + moves + 1)
        return list(islice(beats_of(positions, seat, self.record.agents), moves + 1))


def recorded_hands(path: Path, first: int = 1) -> Iterator[RecordedHand]:
    if first < 1:
        raise ValueError(f"hands are numbered from 1, so there is no hand {first}")
    number = 0
    for record in read_records(path):
        for index in range(len(record.hands)):
            number += 1
            if number >= first:
                yield RecordedHand(number, record, index)
    if number < first:
        raise ValueError(f"{path}: there is no hand {first:,}; the last is {number:,}")
