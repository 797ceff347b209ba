"""The site of `pokerzoo replay --web`: a file's hands, and the tables that play on from them."""

from collections.abc import Sequence

from fastapi import FastAPI

from pokerzoo.recorded import indexed_hand
from pokerzoo.training.arena import RecordIndex
from pokerzoo.web.offers import Offers
from pokerzoo.web.open_tables import OpenTables
from pokerzoo.web.scenes import Json
from pokerzoo.web.server import page_app
from pokerzoo.web.study import Study
from pokerzoo.web.study_routes import study_routes
from pokerzoo.web.table_routes import table_routes


def replay_app(
    hands: RecordIndex,
    seat: int | None = None,
    hand: int = 1,
    extra_agents: Sequence[str] = (),
    planner: str | None = None,
) -> FastAPI:
    """The page opens at `hand`, as `seat` saw it."""
    indexed_hand(hands, hand, seat)  # a wrong hand or seat fails before the server starts
    app, offers = page_app(), Offers(extra_agents, planner)
    study, tables = Study(hands, offers, seat), OpenTables(offers)
    app.include_router(study_routes(lambda: study, tables), prefix="/api")
    app.include_router(table_routes(tables))

    @app.get("/api/start")
    def start() -> Json:
        return {"mode": "replay", "first_hand": 1, "last_hand": len(hands), "hand": hand}

    return app
