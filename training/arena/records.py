"""Reading a file of hand records from end to end."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.game import CODES
from pokerzoo.training.arena.episodes import Record
from pokerzoo.training.arena.record_lines import FORMAT, blaming, lines_of, parse
from pokerzoo.training.storage.files import PathLike, open_text

__all__ = ["FORMAT", "Record", "load_arrays", "read_records"]


def read_records(path: PathLike) -> Iterator[Record]:
    """Each record of a file, checked against the rules."""
    for line, record in _unchecked_records(path):
        with blaming(path, line):
            record.check()
        yield record


def load_arrays(
    path: PathLike, features: bool = True, *, encoding: str = CODES, state: bool = False
) -> dict[str, Array]:
    """A row for each move: who moved, and what they saw, did and got. For offline RL.

    The keys are "observation", "action_mask", "action", "forced", "player", "agent" (its name),
    "rewards" (for each seat), "done", "episode" and, if asked for, "state", from the mover's side.
    """
    columns, shape = _Columns(), None
    agents: dict[str, int] = {}
    for episode, (line, record) in enumerate(_unchecked_records(path)):
        spec = record.spec.replace(features=features, encoding=encoding)
        shape = shape or (spec.game, spec.num_players)
        if shape != (spec.game, spec.num_players):
            raise ValueError(f"{path}: record {episode + 1} is of another game or table size")
        seated = np.array([agents.setdefault(name, len(agents)) for name in record.agents])
        record = replace(record, spec=spec)
        for hand in range(len(record.hands)):
            with blaming(path, line):
                moves = _moves_of(record, hand, state)
            moves["agent"] = seated[moves["player"]]
            columns.add(moves | {"episode": np.full_like(moves["player"], episode)})
    arrays = columns.arrays()
    return arrays | {"agent": np.array(list(agents))[arrays["agent"]]}


def _unchecked_records(path: PathLike) -> Iterator[tuple[int, Record]]:
    with open_text(path) as file:
        for line in lines_of(file, path):
            yield line.number, parse(line, path)


def _moves_of(record: Record, hand: int, state: bool) -> dict[str, Array]:
    rows: list[dict[str, Any]] = []
    for position, action, rewards in record.replay(hand):
        if rows:
            rows[-1].update(action=action, rewards=np.float32(rewards), done=position.done)  # type: ignore[arg-type]
        if not position.done and position.table.hand == hand:
            seen = position.observe(position.player) | {"player": position.player}
            rows.append(seen | {"state": position.state(position.player)} if state else seen)
    moves = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    moves["forced"] = moves["action_mask"].sum(axis=1) == 1
    if record.spec.start:
        moves["forced"][: len(record.spec.start.actions)] = True
    return moves


class _Columns:
    """Arrays that grow in place, where joining their parts would take twice their memory."""

    def __init__(self) -> None:
        self._bytes: dict[str, bytearray] = {}

    def add(self, rows: dict[str, Array]) -> None:
        self._like = rows
        for key, values in rows.items():
            self._bytes.setdefault(key, bytearray()).extend(values.tobytes())

    def arrays(self) -> dict[str, Array]:
        return {
            key: np.frombuffer(self._bytes[key], like.dtype).reshape(-1, *like.shape[1:])
            for key, like in self._like.items()
        }
