"""The live tables that a server keeps open."""

import secrets
import threading
from collections import OrderedDict, deque
from collections.abc import Sequence

from fastapi import HTTPException

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import checked_seed
from pokerzoo.live_table import LiveTable
from pokerzoo.named_games import names_cards
from pokerzoo.training.ranges import Ranges
from pokerzoo.web.offers import Offers
from pokerzoo.web.scenes import LOG_LINES, Json, advice_of, log_entries, moment
from pokerzoo.web.server import Body
from pokerzoo.web.study import Study

MAX_OPEN_TABLES = 64
_LONGEST_SKIP = 100  # moves in one request; the page asks again


class Move(Body):
    turn: int  # as last sent, so that a double click or a second tab cannot move twice
    action: int | None = None  # None lets an agent move, or deals
    skip: bool = False  # the agents then move on, as far as the person's turn or the hand's end


class OpenTable:
    def __init__(self, live: LiveTable, offers: Offers):
        self.live = live
        self.study = Study(live.finished, offers, live.seat, live.coach)
        self.lock = threading.Lock()
        self.advising = threading.Lock()  # apart, since no move should wait for slow ranges
        self._turn = 0
        self._log = deque(log_entries([live.beat]), LOG_LINES)

    def move(self, move: Move) -> None:
        if move.turn != self._turn:
            raise HTTPException(409, "the table has moved on")
        self._make(move.action)
        for _ in range(_LONGEST_SKIP if move.skip else 0):
            if self.live.waits_for == "agent":
                self._make(None)

    def state(self, tall: bool, animated: bool = False) -> Json:
        live = self.live
        return {
            **moment(live.beat, tall, animated, interactive=live.waits_for == "person"),
            "turn": self._turn,
            "waits_for": live.waits_for,
            "lineup": live.lineup,
            "coach": live.coach,
            "watching": live.seat is None,
            "plays_again": names_cards(live.spec),
            "match_is_over": live.beat.view.match_is_over,
            "scores": list(zip(live.beat.view.names, live.totals, strict=True)),
            "finished_hands": len(live.finished),
            "notices": live.notices,
            "log": list(self._log),
        }

    def advice(self) -> Json:
        live, view = self.live, self.live.beat.view
        opinion = live.advice()
        speaker = view.names[view.table.player] if live.seat is None else opinion.agent
        about = {"speaker": speaker, "turn": self._turn, "notices": live.notices}
        return advice_of(opinion, view) | about

    def _make(self, action: int | None) -> None:
        beat = self.live.go_on() if action is None else self.live.play(action)
        self._turn += 1
        self._log.extend(log_entries([beat]))


class OpenTables:
    """When there are too many, the one left alone for longest closes."""

    def __init__(self, offers: Offers, seed: int | None = None) -> None:
        checked_seed(seed)
        self._offers, self._seed = offers, seed
        self._tables: OrderedDict[str, OpenTable] = OrderedDict()
        self._lock = threading.Lock()

    def open(
        self,
        spec: GameSpec,
        lineup: Sequence[str | None],
        coach: str,
        names: Sequence[str] | None = None,
        notices: Sequence[str] = (),
        deal_from: Ranges | None = None,
    ) -> str:
        live = LiveTable(spec, lineup, coach, self._seed, names, deal_from)
        live.notices[:0] = notices
        table = OpenTable(live, self._offers)
        key = secrets.token_hex(12)
        with self._lock:
            self._tables[key] = table
            if len(self._tables) > MAX_OPEN_TABLES:
                self._tables.popitem(last=False)
        return key

    def find(self, key: str) -> OpenTable:
        with self._lock:
            if key not in self._tables:
                raise HTTPException(404, "that table has closed: start a new one")
            self._tables.move_to_end(key)
            return self._tables[key]
