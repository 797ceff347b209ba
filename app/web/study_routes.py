"""The routes that show finished hands, of a file or of a live table."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.drawing.story import Beat
from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.drawing.words import YOU
from pokerzoo.web import hand_list
from pokerzoo.web.open_tables import OpenTables
from pokerzoo.web.scenes import Json, advice_of, log_entries, moment
from pokerzoo.web.server import Body
from pokerzoo.web.study import Study


class PlayOn(Body):
    seat: int | None  # the person's; None to watch
    public: bool = False  # keeps only the cards that everyone has seen


def study_routes(find_study: Callable[..., Study], tables: OpenTables) -> APIRouter:
    routes, found = APIRouter(prefix="/hands"), Depends(find_study)

    @routes.get("")
    def listing(query: Annotated[hand_list.Query, Query()], study: Study = found) -> Json:
        return hand_list.hand_list(study.hands, query)

    @routes.get("/{hand}")
    def outline(hand: int, view: str | None = None, study: Study = found) -> Json:
        """Of the hand that is nearest to this number."""
        hand = min(max(hand, 1), len(study.hands))
        beats = study.beats(hand, study.followed_seat(hand, view))
        return {
            "hand": hand,
            "last_hand": len(study.hands),
            "last_step": len(beats) - 1,
            "view": view or study.default_view,
            "default_view": study.default_view,
            "whose_view": _whose_view(beats[0].view),
            "agents": list(hand_list.agent_labels(study.hands).items()),
            "names": beats[0].view.names,
            "most_seats": study.hands.lineups.shape[1],
            "movers": [int(beat.view.table.player) for beat in beats[:-1]],
            "decisions": [step for step, beat in enumerate(beats) if _is_decision(beat)],
        }

    @routes.get("/{hand}/{step}")
    def look(
        hand: int,
        step: int,
        view: str | None = None,
        tall: bool = False,
        animated: bool = False,
        study: Study = found,
    ) -> Json:
        beats = study.beats(hand, study.followed_seat(hand, view))
        whole_number("step", step, 0, len(beats) - 1)
        return {
            **moment(beats[step], tall, animated),
            "last_step": len(beats) - 1,
            "log": [
                {**entry, "step": number}
                for number, beat in enumerate(beats[: step + 1])
                for entry in log_entries([beat])
            ],
        }

    @routes.get("/{hand}/{step}/advice")
    def advice(hand: int, step: int, view: str | None = None, study: Study = found) -> Json:
        seen, played = _before_move(study, hand, step, view)
        opinion, notices = study.opinion(hand, step)
        mover = seen.names[seen.table.player]
        speaker = f"In your place, {opinion.agent}" if mover == YOU else mover
        return advice_of(opinion, seen) | {"speaker": speaker, "played": played, "notices": notices}

    @routes.get("/{hand}/{step}/worth")
    def worth(hand: int, step: int, view: str | None = None, study: Study = found) -> Json:
        seen, played = _before_move(study, hand, step, view)
        worths, notices = study.worth(hand, step)
        moves = [choice._asdict() | worths[choice.action]._asdict() for choice in seen.choices()]
        return {"moves": moves, "played": played, "notices": notices}

    @routes.get("/{hand}/{step}/start")
    def start(hand: int, step: int, public: bool = False, study: Study = found) -> Json:
        spec = study.position(hand, step).as_spec(public)
        options, usual = spec.option_values(), spec.game.spec().option_values()
        return {
            "game": spec.game.short_id,
            "start": options.pop("start"),
            "options": {name: value for name, value in options.items() if value != usual[name]},
        }

    @routes.post("/{hand}/{step}/table")
    def play_on(hand: int, step: int, wish: PlayOn, study: Study = found) -> Json:
        spec = study.position(hand, step).as_spec(wish.public)
        if wish.seat is not None:
            whole_number("seat", wish.seat, 0, spec.num_players - 1)
        return {"id": tables.open(spec, study.lineup(hand, spec, wish.seat), study.coach)}

    return routes


def _whose_view(view: View) -> str:
    if view.seat < 0:
        return "Every card is shown"
    name = view.names[view.seat]
    return f"As {'you' if name == YOU else name} saw it, in seat {view.seat}"


def _is_decision(beat: Beat) -> bool:
    """Has the mover a choice, and may this view know of it?"""
    return int(beat.view.table.legal).bit_count() > 1 and beat.view.sees_the_mover


def _before_move(study: Study, hand: int, step: int, view: str | None) -> tuple[View, int | None]:
    """What the mover saw, and what it then played."""
    beats = study.beats(hand, study.followed_seat(hand, view))
    seen = beats[whole_number("step", step, 0, len(beats) - 2)].view
    if not seen.sees_the_mover:
        mover = seen.names[seen.table.player]
        raise ValueError(f"the odds of {mover} would give its cards away: follow it, or everything")
    return seen, beats[step + 1].action
