"""The site of `pokerzoo serve`: a form that opens tables."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI
from pydantic import Field

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.drawing.words import short_names
from pokerzoo.envs.registry import find_game, game_names, named_games
from pokerzoo.live_table import default_agent
from pokerzoo.named_games import name_of, names_cards
from pokerzoo.web.offers import Offers
from pokerzoo.web.open_tables import OpenTables
from pokerzoo.web.routes import table_routes
from pokerzoo.web.scenes import Json, rules_of
from pokerzoo.web.server import Body, page_app

_LABEL_LENGTH = 28  # of an agent in the form's menus


class NewTable(Body):
    game: str
    options: dict[str, Any] = Field(default_factory=dict)
    lineup: list[str | None]  # an agent for each seat; None is the person
    coach: str | None = None


def whole_games() -> list[str]:
    """Each game, followed by its named variants. An endgame is offered under its game."""
    games = map(find_game, game_names())
    names = [name for game in games for name in (game.short_id, *named_games(game))]
    return [name for name in names if not names_cards(game_spec(name))]


def table_app(
    extra_agents: Sequence[str] = (),
    seed: int | None = None,
    specs: Sequence[GameSpec] = (),
    planner: str | None = None,
    imports: Sequence[str] = (),
) -> FastAPI:
    """The form offers `specs`, or every game that can be drawn. It seats `extra_agents` first."""
    app, offers = page_app(), Offers(extra_agents, planner, specs, imports)
    tables = OpenTables(offers, seed)
    specs = specs or [game_spec(name) for name in whole_games()]
    presets: dict[str, GameSpec] = {}
    for spec in filter(lambda spec: spec.game.drawing, specs):
        presets.setdefault(name_of(spec), spec)  # an option can turn one named game into another
    if not presets:
        raise ValueError(f"{specs[0].name} has no pictures: try pokerzoo play")
    app.include_router(table_routes(tables))

    def preset(spec: GameSpec) -> Json:
        names = offers.names(spec if spec.start else spec.game.spec())  # the form may change seats
        return {
            **rules_of(spec),
            "agents": dict(zip(names, short_names(names, _LABEL_LENGTH), strict=True)),
            "rivals": [name for name in extra_agents if name in names] or [default_agent()],
        }

    def offer(spec: GameSpec) -> Json:
        is_plain = name_of(spec) == spec.game.short_id and not spec.start
        named = map(game_spec, named_games(spec.game)) if is_plain else []
        return {**preset(spec), "endgames": [*map(preset, filter(names_cards, named))]}

    @app.get("/api/start")
    def start() -> Json:
        return {"mode": "play", "games": [*map(offer, presets.values())], "coach": default_agent()}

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
