"""Hand records: JSON Lines, one episode a line, which replay exactly."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import Outcome, TableBatch
from pokerzoo.envs.poker.cards import NUM_CARDS, card_name
from pokerzoo.training.agents import Agent
from pokerzoo.training.arena.match import Watcher
from pokerzoo.training.storage.files import (
    PathLike,
    check_format,
    check_writable,
    open_text,
    replacing,
)

FORMAT = 1
MAX_LINE = 2**26  # characters
_CARD_NAMES = [card_name(card) for card in range(NUM_CARDS)]


@dataclass(frozen=True)
class Record:
    """One episode. Each hand has its "deck", "dealer", "draws", "actions" and "rewards"."""

    spec: GameSpec
    agents: list[str]  # by seat
    hands: list[dict[str, Any]]

    def positions(self) -> Iterator[Position]:
        """A copy of the position after the deal, and after each move."""
        return (position.copy() for position, _, _ in self.replay())

    def replay(self) -> Iterator[tuple[Position, int, tuple[float, ...]]]:
        """One changing position, with the action that led to it and its rewards.

        Raises `ValueError` where the record breaks the rules.
        """
        draws = [draw for hand in self.hands for draw in hand["draws"]][::-1]
        position = Position(self.spec, seed=0)
        with position.scripted_draw(draws[-1] if draws else NOBODY):
            position.restart(self.hands[0]["deck"], self.hands[0]["dealer"])
        _use_draw(position, draws)
        yield position, NOBODY, ()
        for number, hand in enumerate(self.hands, start=1):
            next_deck = self.hands[number]["deck"] if number < len(self.hands) else None
            rewards: tuple[float, ...] = ()
            if hand["dealer"] != position.table.dealer:
                raise ValueError(f"hand {number}: the dealer must be seat {position.table.dealer}")
            for move, action in enumerate(hand["actions"], start=1):
                try:
                    if position.table.hand >= number:
                        raise ValueError("the hand is already over")
                    ending = next_deck if move == len(hand["actions"]) else None
                    rewards = position.scripted_step(action, draws[-1] if draws else NOBODY, ending)
                    _use_draw(position, draws)
                except ValueError as error:
                    raise ValueError(f"hand {number}, move {move}: {error}") from error
                yield position, action, rewards
            if not rewards or not (position.done or position.table.hand == number):
                raise ValueError(f"hand {number}: the actions stop before the hand is over")
            if list(rewards) != hand["rewards"]:
                raise ValueError(f"hand {number}: the rules pay {rewards}, not {hand['rewards']}")
        if draws or not position.done:
            raise ValueError("some draws are left over" if draws else "the episode is unfinished")


def _use_draw(position: Position, draws: list[int]) -> None:
    if position.table.drawn != NOBODY and (not draws or draws.pop() != position.table.drawn):
        raise ValueError("chance picks a seat here, but the draws name none that it could pick")


def read_records(path: PathLike) -> Iterator[Record]:
    """Each record of a file, checked against the rules."""
    found = False
    with open_text(path) as file:
        number = 0
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), start=1):
                line = line.strip().lstrip("\ufeff")  # joined files keep their marks
                if line:
                    found = True
                    yield _parse(line, f"{path}, line {number}")
        except UnicodeError as error:
            raise ValueError(f"{path}: not UTF-8 or UTF-16 text after line {number}") from error
    if not found:
        raise ValueError(f"{path}: it holds no records")


def _parse(line: str, where: str) -> Record:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{where}: not a whole line of JSON ({error})") from error
    version = fields.get("format") if isinstance(fields, dict) else None
    check_format(where, "a hand record", version, FORMAT)
    try:
        spec = game_spec(_field(fields, "game", str), **_field(fields, "options", dict))
        agents, hands = _field(fields, "agents", list), _field(fields, "hands", list)
        if len(agents) != spec.num_players or not hands:
            raise ValueError(f'it needs {spec.num_players} "agents" and at least one hand')
        for hand in hands:
            for name, kind in _HAND_FIELDS.items():
                _field(hand, name, kind)
        record = Record(spec, [str(agent) for agent in agents], hands)
        for _ in record.replay():
            pass
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from error
    return record


_HAND_FIELDS = {"deck": str, "dealer": int, "draws": list, "actions": list, "rewards": list}


def _field(fields: Any, name: str, kind: type) -> Any:
    if not isinstance(fields, dict) or not isinstance(fields.get(name), kind):
        raise ValueError(f'"{name}" is missing, or is not a {kind.__name__}')
    return fields[name]


def load_arrays(path: PathLike, features: bool = True) -> dict[str, Array]:
    """A row for each move: what the mover saw, did, and got. For offline RL.

    The keys are "observation", "action_mask", "action", "player", "rewards" (for each seat),
    "done" and "episode".
    """
    episodes, shape = [], None
    for number, record in enumerate(read_records(path)):
        spec = record.spec.replace(features=features)
        shape = shape or (spec.game, spec.num_players)
        if shape != (spec.game, spec.num_players):
            raise ValueError(f"{path}: record {number + 1} is of another game or table size")
        rows: list[dict[str, Any]] = []
        for position, action, rewards in Record(spec, record.agents, record.hands).replay():
            if rows:
                rows[-1].update(action=action, rewards=np.float32(rewards), done=position.done)  # type: ignore[arg-type]
            if not position.done:
                seen = position.observe(position.player)
                rows.append({**seen, "player": position.player, "episode": number})
        episodes.append({key: np.array([row[key] for row in rows]) for key in rows[0]})
    return {key: np.concatenate([episode[key] for episode in episodes]) for key in episodes[0]}


class Recorder(Watcher):
    def __init__(self, file: BinaryIO, agents: Sequence[Agent]):
        self._file, self._agents = file, agents

    def begin(self, tables: TableBatch, lineup: Array) -> None:
        super().begin(tables, lineup)
        self._hands: list[list[dict[str, Any]]] = [[] for _ in lineup]

    def dealt(self, rows: Array) -> None:
        for row, table in zip(rows, self.tables.array[rows], strict=True):
            deck = " ".join(_CARD_NAMES[card] for card in table.deck.tolist())
            hand = {"deck": deck, "dealer": int(table.dealer), "draws": [], "actions": []}
            self._hands[row].append(hand)
        self._note_draws(rows)

    def after(self, rows: Array, actions: Array, outcome: Outcome) -> None:
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            self._hands[row][-1]["actions"].append(action)
        for row, rewards in zip(
            rows[outcome.hand_done], outcome.rewards[outcome.hand_done], strict=True
        ):
            self._hands[row][-1]["rewards"] = rewards.astype(int).tolist()
        self._note_draws(rows)

    def end(self) -> None:
        spec = self.tables.spec
        common = {"format": FORMAT, "game": spec.game.id, "options": spec.option_values()}
        for lineup, hands in zip(self.lineup, self._hands, strict=True):
            seated = [self._agents[number] for number in lineup]
            names = {"agents": [each.name for each in seated], "ids": [each.id for each in seated]}
            line = json.dumps({**common, **names, "hands": hands}, separators=(",", ":"))
            self._file.write(line.encode() + b"\n")

    def _note_draws(self, rows: Array) -> None:
        drawn = self.tables.array["drawn"]
        for row in rows[drawn[rows] != NOBODY]:
            self._hands[row][-1]["draws"].append(int(drawn[row]))


@contextlib.contextmanager
def recording(path: PathLike, agents: Sequence[Agent]) -> Iterator[Recorder]:
    check_writable(path)
    with replacing(path) as file:
        yield Recorder(file, agents)
