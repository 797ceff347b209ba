"""The live tables and their routes."""

import secrets
import threading
from collections import OrderedDict, deque
from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, ConfigDict

from pokerzoo.envs import game_spec
from pokerzoo.envs.checks import checked_seed, unknown_name
from pokerzoo.live_table import LiveTable, default_agent
from pokerzoo.web.offers import agents_on_offer
from pokerzoo.web.scenes import Json, log_entries, moment
from pokerzoo.web.server import page_app

MAX_OPEN_TABLES = 64
_LOG_LINES = 200


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class NewTable(_Strict):
    game: str
    options: dict[str, Any] = {}
    lineup: list[str | None]  # an agent for each seat; None is the person
    coach: str | None = None


class Move(_Strict):
    turn: int  # as last sent, so that a double click or a second tab cannot move twice
    action: int | None = None  # None lets an agent move, or deals


class OpenTable:
    def __init__(self, live: LiveTable):
        self.live = live
        self.lock = threading.Lock()
        self._turn = 0
        self._log = deque(log_entries([live.beat]), _LOG_LINES)

    def move(self, move: Move) -> None:
        if move.turn != self._turn:
            raise HTTPException(409, "the table has moved on")
        live = self.live
        beat = live.go_on() if move.action is None else live.play(move.action)
        self._turn += 1
        self._log.extend(log_entries([beat]))

    def state(self, tall: bool, animated: bool = False) -> Json:
        live = self.live
        return {
            **moment(live.beat, tall, animated, interactive=live.waits_for == "person"),
            "turn": self._turn,
            "waits_for": live.waits_for,
            "watching": live.seat is None,
            "match_is_over": live.match_is_over,
            "unit": live.spec.game.unit,
            "scores": list(zip(live.beat.view.names, live.totals, strict=True)),
            "log": list(self._log),
        }


class OpenTables:
    """When there are too many, the one left alone for longest closes."""

    def __init__(self) -> None:
        self._tables: OrderedDict[str, OpenTable] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, table: OpenTable) -> str:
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


def table_app(extra_agents: Sequence[str] = (), seed: int | None = None) -> FastAPI:
    checked_seed(seed)
    app, tables, offers = page_app(), OpenTables(), agents_on_offer(extra_agents)

    @app.get("/api/start")
    def start() -> Json:
        games = [
            {
                "name": name,
                "title": game_spec(name).game.title,
                "options": game_spec(name).option_values(),
                "agents": agents,
            }
            for name, agents in offers.items()
        ]
        return {"mode": "play", "games": games, "default_agent": default_agent()}

    @app.post("/api/tables")
    def open_table(wish: NewTable) -> Json:
        spec = game_spec(wish.game, **wish.options)
        coach = wish.coach or default_agent()
        for name in [*wish.lineup, coach]:
            # Any other name could be a path to read or a module to import.
            if name is not None and name not in offers[spec.name]:
                raise ValueError(unknown_name("agent", name, offers[spec.name]))
        return {"id": tables.add(OpenTable(LiveTable(spec, wish.lineup, coach, seed)))}

    @app.get("/api/tables/{key}")
    def look(key: str, tall: bool = False) -> Json:
        table = tables.find(key)
        with table.lock:
            return table.state(tall)

    @app.post("/api/tables/{key}/moves")
    def move(key: str, move: Move, tall: bool = False) -> Json:
        table = tables.find(key)
        with table.lock:
            table.move(move)
            return table.state(tall, animated=True)

    @app.get("/api/tables/{key}/advice")
    def advice(key: str) -> Json:
        table = tables.find(key)
        with table.lock:
            coach, odds, value = table.live.advice()
        moves = [{**choice._asdict(), "probability": chance} for choice, chance in odds]
        return {"coach": coach, "moves": moves, "value": value}

    return app
