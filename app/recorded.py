"""The hands of a record file, numbered from 1, whichever episodes they belong to."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.drawing.story import Beat, beats_of_hand
from pokerzoo.envs.engine.position import Position
from pokerzoo.training.arena import RecordIndex
from pokerzoo.training.arena.record_lines import blaming, lines_of, parse
from pokerzoo.training.storage.files import open_text


def recorded_hands(path: Path, first: int = 1, seat: int | None = None) -> Iterator[list[Beat]]:
    """Each hand from `first` on, as `seat` saw it. The file is read once, so it may be a pipe."""
    passed = 0
    with open_text(path) as file:
        for line in lines_of(file, path) if first > 0 else ():
            record = parse(line, path)
            for hand in range(max(first - 1 - passed, 0), len(record.hands)):
                with blaming(path, line.number):
                    positions = as_played(list(record.positions(hand)))
                yield beats_of_hand(positions, seat, record.agents)
            passed += len(record.hands)
    check_number(path, first, passed)


def indexed_hand(hands: RecordIndex, number: int, seat: int | None = None) -> list[Beat]:
    check_number(hands.path, number, len(hands))
    names = hands.locate(number - 1)[0].agents
    return beats_of_hand(as_played(hands.positions(number - 1)), seat, names)


def recorded_policy(hands: RecordIndex, number: int, table: Record) -> Array | None:
    """The probability that the mover gave to each action, if the record kept it."""
    record, hand = hands.locate(number - 1)
    if "probabilities" not in record.hands[hand]:
        return None
    legal, policy = bit_indices(table.legal), np.zeros(record.spec.num_actions)
    with contextlib.suppress(LookupError, TypeError, ValueError, OverflowError):
        stored = record.hands[hand]["probabilities"][table.moves]
        policy[legal] = np.reshape(stored, len(legal))
    if not (policy.min() >= 0 and np.isclose(policy.sum(), 1, atol=1e-3)):
        raise ValueError("the record's probabilities for this move are damaged")
    return policy


def as_played(positions: list[Position]) -> list[Position]:
    """Without the moves of a start, which a record holds but none of its agents made."""
    start = positions[0].game_spec.start
    given = len(start.actions) if start else 0
    return positions[given - int(positions[0].table.moves) :]


def check_number(path: Path, number: int, last: int) -> None:
    if number < 1:
        raise ValueError(f"hands are numbered from 1, so there is no hand {number}")
    if number > last:
        raise ValueError(f"{path}: there is no hand {number:,}; the last is {last:,}")
