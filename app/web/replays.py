"""The routes that show recorded hands."""

from collections.abc import Sequence
from functools import lru_cache

from fastapi import FastAPI

from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.drawing.story import Beat
from pokerzoo.recorded import RecordedHand
from pokerzoo.web.scenes import Json, log_entries, moment
from pokerzoo.web.server import page_app


def replay_app(hands: Sequence[RecordedHand], seat: int | None) -> FastAPI:
    app, first, last = page_app(), hands[0].number, hands[-1].number

    @lru_cache(8)
    def beats_of(hand: int) -> list[Beat]:
        return hands[whole_number("hand", hand, first, last) - first].beats(seat)

    beats_of(first)  # a wrong seat fails before the server starts

    @app.get("/api/start")
    def start() -> Json:
        return {"mode": "replay", "first_hand": first, "last_hand": last}

    @app.get("/api/hands/{hand}/{step}")
    def look(hand: int, step: int, tall: bool = False, animated: bool = False) -> Json:
        beats = beats_of(hand)
        whole_number("step", step, 0, len(beats) - 1)
        return {
            **moment(beats[step], tall, animated),
            "last_step": len(beats) - 1,
            "log": log_entries(beats[: step + 1]),
        }

    return app
