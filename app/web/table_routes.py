"""The routes of an open table, and of the hands that it has finished."""

from fastapi import APIRouter

from pokerzoo.web.open_tables import Move, OpenTables
from pokerzoo.web.scenes import Json
from pokerzoo.web.study import Study
from pokerzoo.web.study_routes import study_routes


def table_routes(tables: OpenTables) -> APIRouter:
    routes = APIRouter(prefix="/api/tables/{key}")

    @routes.get("")
    def look(key: str, tall: bool = False) -> Json:
        table = tables.find(key)
        with table.lock:
            return table.state(tall)

    @routes.post("/moves")
    def move(key: str, move: Move, tall: bool = False) -> Json:
        table = tables.find(key)
        with table.lock:
            table.move(move)
            return table.state(tall, animated=not move.skip)

    @routes.get("/advice")
    def advice(key: str) -> Json:
        table = tables.find(key)
        with table.lock:
            return table.advice()

    def study_of(key: str) -> Study:
        return tables.find(key).study

    routes.include_router(study_routes(study_of, tables))
    return routes
