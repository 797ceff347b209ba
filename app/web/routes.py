"""The routes of open tables, and of finished hands: those of a file or of a table."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, cast

from fastapi import APIRouter, Depends, Query

from pokerzoo.beliefs import Beliefs
from pokerzoo.envs import Start
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.drawing.words import YOU
from pokerzoo.web import hand_list
from pokerzoo.web.mistakes import mistakes
from pokerzoo.web.open_tables import Move, OpenTables
from pokerzoo.web.play_on import Sequel
from pokerzoo.web.scenes import LOG_LINES, Json, advice_of, beliefs_of, log_entries, moment
from pokerzoo.web.server import Body
from pokerzoo.web.study import Study

_REVIEW_SECONDS = 0.5  # in one request; the page asks again
_EVEN_DEAL = "A saved start deals the unseen cards evenly, and not from the ranges"


class PlayOn(Body):
    seat: int | None  # the person's; None to watch
    public: bool = False  # deals anew the cards that the person's seat has not seen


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
        with table.advising, table.lock:
            return table.advice()

    @routes.get("/ranges")
    def ranges(key: str) -> Json:
        table = tables.find(key)
        with table.advising:
            return beliefs_of(table.live.beliefs())

    def study_of(key: str) -> Study:
        return tables.find(key).study

    routes.include_router(study_routes(study_of, tables))
    return routes


def study_routes(find_study: Callable[..., Study], tables: OpenTables) -> APIRouter:
    routes, found = APIRouter(prefix="/hands"), Depends(find_study)

    @routes.get("")
    def listing(query: Annotated[hand_list.Query, Query()], study: Study = found) -> Json:
        return hand_list.hand_list(study.hands, query)

    @routes.get("/{hand}")
    def outline(hand: int, view: str | None = None, study: Study = found) -> Json:
        """Of the hand that is nearest to this number."""
        hand = min(max(hand, 1), len(study.hands))
        seat = study.followed_seat(hand, view)
        deal = study.beat(hand, seat, 0)
        return {
            "hand": hand,
            "last_hand": len(study.hands),
            "first_move": deal.move_number + 1,
            "last_step": study.last_step(hand),
            "view": view or study.default_view,
            "default_view": study.default_view,
            "seat": seat,
            "whose_view": _whose_view(deal.view),
            "agents": list(hand_list.agent_labels(study.hands).items()),
            "names": deal.view.names,
            "most_seats": study.hands.lineups.shape[1],
        }

    @routes.get("/{hand}/mistakes")
    def find_mistakes(hand: int, view: str | None = None, study: Study = found) -> Json:
        """Among the decisions that this view may know of. They are listed once all are valued."""
        seat = study.followed_seat(hand, view)
        decisions, total, notices = study.review(hand, seat, _REVIEW_SECONDS)

        def row(step: int, loss: float) -> Json:
            before, decision = study.beat(hand, seat, step), decisions[step]
            labels = {choice.action: choice.label for choice in before.view.choices()}
            return {
                "move": before.move_number + 1,
                "gap": decision.shown(decision.gap),
                "decimals": decision.decimals,
                "mover": before.view.names[decision.seat],
                "played": labels[decision.played],
                "best": labels[decision.best],
                "loss": decision.shown(loss),
            }

        rows = [row(*each) for each in mistakes(decisions)] if len(decisions) == total else []
        return {"valued": len(decisions), "total": total, "mistakes": rows, "notices": notices}

    @routes.get("/{hand}/{step}")
    def look(
        hand: int,
        step: int,
        view: str | None = None,
        tall: bool = False,
        animated: bool = False,
        study: Study = found,
    ) -> Json:
        seat = study.followed_seat(hand, view)
        now = moment(study.beat(hand, seat, step), tall, animated)
        latest = range(step + 1)[-LOG_LINES:]
        return {**now, "log": log_entries(study.beat(hand, seat, each) for each in latest)}

    @routes.get("/{hand}/{step}/advice")
    def advice(hand: int, step: int, view: str | None = None, study: Study = found) -> Json:
        seen, played = _before_move(study, hand, step, view)
        opinion, notices = study.opinion(hand, step)
        mover = seen.names[seen.table.player]
        speaker = f"In your place, {opinion.agent}" if mover == YOU else mover
        return advice_of(opinion, seen) | {"speaker": speaker, "played": played, "notices": notices}

    @routes.get("/{hand}/{step}/ranges")
    def ranges(hand: int, step: int, view: str | None = None, study: Study = found) -> Json:
        """Of the followed seat, or else of the mover."""
        seat = study.followed_seat(hand, view)
        seat = study.position(hand, step).player if seat is None else seat
        seen, caveats = study.ranges(hand, step, seat)
        return beliefs_of(Beliefs.of(study.beat(hand, seat, step).view, seen), caveats)

    @routes.get("/{hand}/{step}/worth")
    def move_values(hand: int, step: int, view: str | None = None, study: Study = found) -> Json:
        seen, played = _before_move(study, hand, step, view)
        decision = study.decision(hand, step)
        moves = [
            {
                **choice._asdict(),
                **decision.values[choice.action]._asdict(),
                "reward": round(decision.values[choice.action].reward, decision.decimals),
                "is_worse": decision.values[choice.action].is_worse,
                "is_best": choice.action == decision.best and len(decision.values) > 1,
            }
            for choice in seen.choices()
        ]
        notices = study.planner(hand, decision.seat, step)[1]
        return {"moves": moves, "played": played, "decimals": decision.decimals, "notices": notices}

    @routes.get("/{hand}/{step}/start")
    def start(
        hand: int, step: int, seat: int | None = None, public: bool = False, study: Study = found
    ) -> Json:
        sequel = Sequel.of(study, hand, step, seat, public)
        start = cast(Start, sequel.spec.start)
        if public:  # a file holds no ranges, so agents must not read the moves so far as evidence
            start = replace(start, origin=study.position(hand, step).as_start(public=True))
            sequel.notices.append(_EVEN_DEAL)
        file = f"hand_{hand}_move_{len(start.actions) + 1}.json"
        return {
            "start": start.values(),
            "file": file,
            "command": sequel.command(file, study.offers.imports),
            "notices": sequel.notices,
        }

    @routes.post("/{hand}/{step}/table")
    def play_on(hand: int, step: int, wish: PlayOn, study: Study = found) -> Json:
        spec, lineup, names, notices = Sequel.of(study, hand, step, wish.seat, wish.public)
        seen = study.ranges(hand, step, wish.seat)[0] if wish.public else None
        return {"id": tables.open(spec, lineup, study.coach, names, notices, seen)}

    return routes


def _whose_view(view: View) -> str:
    if view.seat < 0:
        return "Every card is shown"
    name = view.names[view.seat]
    return f"As {'you' if name == YOU else name} saw it, in seat {view.seat}"


def _before_move(study: Study, hand: int, step: int, view: str | None) -> tuple[View, int | None]:
    """What the mover saw, and what it then played."""
    seat = study.followed_seat(hand, view)
    seen = study.beat(hand, seat, whole_number("step", step, 0, study.last_step(hand) - 1)).view
    if not seen.sees_the_mover:
        mover = seen.names[seen.table.player]
        raise ValueError(f"the odds of {mover} would give its cards away: follow it, or everything")
    return seen, study.beat(hand, seat, step + 1).action
