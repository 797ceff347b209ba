"""The site of `pokerzoo replay --web`: a file's hands, and the tables that play on from them."""

from collections.abc import Sequence

from fastapi import FastAPI

from pokerzoo.envs import GameSpec
from pokerzoo.recorded import check_number
from pokerzoo.training.arena import RecordIndex
from pokerzoo.web.offers import Offers
from pokerzoo.web.open_tables import OpenTables
from pokerzoo.web.routes import study_routes, table_routes
from pokerzoo.web.scenes import Json
from pokerzoo.web.server import page_app
from pokerzoo.web.study import Study


def replay_app(
    hands: RecordIndex,
    seat: int | None = None,
    hand: int = 1,
    extra_agents: Sequence[str] = (),
    planner: str | None = None,
    imports: Sequence[str] = (),
) -> FastAPI:
    """The page opens at `hand`, as `seat` saw it."""
    check_number(hands.path, hand, len(hands))
    app, offers = page_app(), Offers(extra_agents, planner, _specs_played(hands), imports)
    study, tables = Study(hands, offers, seat), OpenTables(offers)
    study.beat(hand, seat, 0)  # a wrong seat or a broken hand fails before the server starts
    app.include_router(study_routes(lambda: study, tables), prefix="/api")
    app.include_router(table_routes(tables))

    @app.get("/api/start")
    def start() -> Json:
        return {"mode": "replay", "first_hand": 1, "last_hand": len(hands), "hand": hand}

    return app


def _specs_played(hands: RecordIndex) -> list[GameSpec]:
    """The game of each agent's first hand."""
    firsts = {(hands.lineups == agent).any(axis=1).argmax() for agent in range(len(hands.agents))}
    return [hands.locate(int(hand))[0].spec for hand in sorted(firsts)]
