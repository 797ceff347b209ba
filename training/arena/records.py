"""Reading a whole file of hand records."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.game import CODES
from pokerzoo.envs.engine.history import COLUMNS, KIND, MOVE
from pokerzoo.envs.engine.position import Position
from pokerzoo.training.arena.episodes import Record
from pokerzoo.training.arena.record_lines import FORMAT, blaming, lines_of, parse
from pokerzoo.training.storage.files import PathLike, open_text

__all__ = ["FORMAT", "Record", "load_arrays", "read_records"]

MAX_HISTORY_BYTES = 2**33


def read_records(path: PathLike) -> Iterator[Record]:
    """Read the episodes of a record file, and check each against the rules.

    Args:
        path: A file that `evaluate` recorded.

    Yields:
        Each episode in turn.

    Raises:
        ValueError: If a line is damaged or breaks the rules. The message names the line.
    """
    for line, record in _unchecked_records(path):
        with blaming(path, line):
            record.check()
        yield record


def load_arrays(
    path: PathLike,
    features: bool = True,
    *,
    encoding: str = CODES,
    state: bool = False,
    history: bool = False,
) -> dict[str, Array]:
    """Load a record file as arrays with a row for each move, for offline RL.

    Args:
        path: A file that `evaluate` recorded, with one game and one number of players.
        features: Whether the observations include the hand-made features.
        encoding: The encoding of the observations, as for an environment.
        state: Add the key "state", which shows all the cards from the mover's side.
        history: Add the key "history", the mover's tokens, padded to the longest.

    Returns:
        A dict of arrays. "observation", "action_mask" and "action" are what the mover saw and did,
        and "forced" is true if it had no choice. "player" is its seat, "agent" its name, and
        "episode" the index of the record. "rewards" has each seat's reward for the move, and "done"
        marks an episode's last move. "next" is the row of the mover's next unforced move in the
        episode, or -1. "reward" is what the mover gets until then, and "return" what it gets until
        the episode ends. If the file has any policies, "probabilities" holds them, with NaN where
        it has none.
    """
    columns, histories, shape = _Columns(), _Histories() if history else None, None
    agents: dict[str, int] = {}
    has_probabilities = False
    for episode, (line, record) in enumerate(_unchecked_records(path)):
        spec = record.spec.replace(features=features, encoding=encoding)
        shape = shape or (spec.game, spec.num_players)
        if shape != (spec.game, spec.num_players):
            raise ValueError(f"{path}: record {episode + 1} is of another game or table size")
        seated = np.array([agents.setdefault(name, len(agents)) for name in record.agents])
        record = replace(record, spec=spec)
        for hand, fields in enumerate(record.hands):
            with blaming(path, line):
                moves = _moves_of(record, hand, state, histories)
                moves["probabilities"] = _probabilities_of(fields, moves)
            has_probabilities |= "probabilities" in fields
            moves["agent"] = seated[moves["player"]]
            columns.add(moves | {"episode": np.full_like(moves["player"], episode)})
    arrays = columns.arrays()
    if not has_probabilities:
        del arrays["probabilities"]
    if histories:
        arrays["history"] = histories.padded(path)
    return arrays | {"agent": np.array(list(agents))[arrays["agent"]]} | _next_and_returns(arrays)


def _unchecked_records(path: PathLike) -> Iterator[tuple[int, Record]]:
    with open_text(path) as file:
        for line in lines_of(file, path):
            yield line.number, parse(line, path)


def _moves_of(
    record: Record, hand: int, state: bool, histories: "_Histories | None"
) -> dict[str, Array]:
    rows: list[dict[str, Any]] = []
    for position, action, rewards in record.replay(hand):
        if rows:
            rows[-1].update(action=action, rewards=np.float32(rewards), done=position.done)  # type: ignore[arg-type]
        if not position.done and position.table.hand == hand:
            seen = position.observe(position.player) | {"player": position.player}
            rows.append(seen | {"state": position.state(position.player)} if state else seen)
            if histories and len(rows) == len(record.hands[hand]["actions"]):
                histories.add(position, [row["player"] for row in rows])
    moves = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    moves["forced"] = moves["action_mask"].sum(axis=1) == 1
    if record.spec.start:
        moves["forced"][: len(record.spec.start.actions)] = True
    return moves


def _probabilities_of(hand: dict[str, Any], moves: dict[str, Array]) -> Array:
    legal, forced = moves["action_mask"] != 0, moves["forced"]
    policies = np.full(legal.shape, np.nan, np.float32)
    if "probabilities" in hand:
        try:
            stored = list(compress(hand["probabilities"], ~forced))
            fits = list(map(len, stored)) == legal[~forced].sum(axis=1).tolist()
            policies[:] = 0
            policies[legal & ~forced[:, None]] = list(chain.from_iterable(stored))
        except (TypeError, ValueError, OverflowError):
            fits = False
        policies[forced, moves["action"][forced]] = 1
        if not (fits and policies.min() >= 0 and np.allclose(policies.sum(axis=1), 1, atol=1e-3)):
            raise ValueError('"probabilities" must hold a policy over each move\'s legal actions')
    return policies


def _next_and_returns(moves: dict[str, Array]) -> dict[str, Array]:
    """Find each mover's next decision, and its rewards until then and until the episode ends."""
    players, rows = moves["player"], np.arange(len(moves["player"]))
    ends = np.searchsorted(moves["episode"], moves["episode"], side="right")
    following = np.empty_like(rows)
    for seat in np.unique(players):
        own = players == seat
        decisions = np.append(rows[own & ~moves["forced"]], len(rows))
        following[own] = decisions[np.searchsorted(decisions, rows[own], side="right")]
    paid = np.pad(moves["rewards"], [(1, 0), (0, 0)]).cumsum(axis=0, dtype=np.float64)
    so_far = paid[rows, players]
    return {
        "next": np.where(following < ends, following, -1),
        "reward": (paid[np.minimum(following, ends), players] - so_far).astype(np.float32),
        "return": (paid[ends, players] - so_far).astype(np.float32),
    }


class _Histories:
    """The moves' histories. Each is a prefix of its seat's tokens at the hand's last move."""

    def __init__(self) -> None:
        self._hands: list[tuple[list[Array], Array, Array]] = []

    def add(self, last: Position, movers: list[int]) -> None:
        tokens = [last.history_tokens(seat) for seat in range(last.game_spec.num_players)]
        before_moves = [np.append(np.flatnonzero(t[:, KIND] == MOVE), len(t)) for t in tokens]
        lengths = np.array(before_moves)[movers, range(len(movers))]
        self._hands.append((tokens, np.array(movers), lengths))

    def padded(self, path: PathLike) -> Array:
        lengths = np.concatenate([lengths for _, _, lengths in self._hands])
        shape = len(lengths), int(lengths.max()), len(COLUMNS)
        if math.prod(shape) > MAX_HISTORY_BYTES:
            raise ValueError(
                f"{path}: the histories of {shape[0]:,} moves, padded to {shape[1]:,} tokens, are "
                f"over {MAX_HISTORY_BYTES:,} bytes: split the file, or leave out its longest hands"
            )
        padded = np.zeros(shape, np.int8)
        seen = (tokens[mover] for tokens, movers, _ in self._hands for mover in movers)
        for row, tokens, length in zip(padded, seen, lengths, strict=True):
            row[:length] = tokens[:length]
        return padded


class _Columns:
    """Arrays that grow in place, since concatenating their parts would take twice the memory."""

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
