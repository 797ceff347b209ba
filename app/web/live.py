"""The site of `pokerzoo serve`: a form that opens tables."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI
from pydantic import Field

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.registry import endgame_names, game_names
from pokerzoo.live_table import default_agent
from pokerzoo.web.offers import Offers
from pokerzoo.web.open_tables import OpenTables
from pokerzoo.web.scenes import Json, rules_of
from pokerzoo.web.server import Body, page_app
from pokerzoo.web.table_routes import table_routes


class NewTable(Body):
    game: str
    options: dict[str, Any] = Field(default_factory=dict)
    lineup: list[str | None]  # an agent for each seat; None is the person
    coach: str | None = None


def table_app(
    extra_agents: Sequence[str] = (),
    seed: int | None = None,
    specs: Sequence[GameSpec] = (),
    planner: str | None = None,
) -> FastAPI:
    """The form offers `specs`, or by default every game that can be drawn."""
    app, offers = page_app(), Offers(extra_agents, planner)
    tables = OpenTables(offers, seed)
    specs = specs or [game_spec(name) for name in game_names()]
    presets = {spec.game.short_id: spec for spec in specs if spec.game.drawing}
    if not presets:
        raise ValueError(f"{specs[0].name} has no pictures: try pokerzoo play")
    app.include_router(table_routes(tables))

    def offer(name: str, spec: GameSpec) -> Json:
        endgames = [] if spec.start else endgame_names(spec.game)
        return {
            **rules_of(spec),
            "name": name,
            "title": spec.game.title,
            "agents": offers.names(spec),
            "endgames": [{**rules_of(game_spec(each)), "name": each} for each in endgames],
        }

    @app.get("/api/start")
    def start() -> Json:
        games = [offer(name, spec) for name, spec in presets.items()]
        return {"mode": "play", "games": games, "default_agent": default_agent()}

    @app.post("/api/tables")
    def open_table(wish: NewTable) -> Json:
        if not isinstance(wish.options.get("start", {}), dict):  # text would name a file
            raise ValueError("a request must give its start as an object")
        spec = (presets.get(wish.game) or game_spec(wish.game)).replace(**wish.options)
        coach = wish.coach or default_agent()
        for name in [*wish.lineup, coach]:
            if name is not None:
                offers.check(name, spec)
        return {"id": tables.open(spec, wish.lineup, coach)}

    return app
