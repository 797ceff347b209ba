"""A moment of a hand, as the page is sent it."""

from collections.abc import Iterable, Sequence
from typing import Any

from pokerzoo.beliefs import Beliefs, percent
from pokerzoo.envs import GameSpec
from pokerzoo.envs.drawing.story import Beat
from pokerzoo.envs.drawing.svg import svg_of
from pokerzoo.envs.drawing.view import View
from pokerzoo.named_games import heading_of, name_of, standard_of, title_of
from pokerzoo.opinions import Opinion

Json = dict[str, Any]
LOG_LINES = 200  # the latest; a hand may have many thousands of moves


def moment(beat: Beat, tall: bool, animated: bool, interactive: bool = False) -> Json:
    view = beat.view
    midway = beat.midway if animated else ()
    return {
        **rules_of(view.spec),
        "num_actions": view.spec.num_actions,
        "unit": view.spec.game.unit,
        "heading": heading_of(view),
        "status": view.status(),
        "match_verdict": view.match_verdict(),
        "is_deal": beat.is_deal,
        "is_over": bool(view.table.hand_over),
        "mover": int(view.table.player),
        "showdown": view.showdown(),
        "midway": [svg_of(still.scene(tall)) for still in midway],
        "picture": svg_of(view.scene(tall), interactive),
        "choices": [choice._asdict() for choice in view.choices()] if interactive else [],
    }


def log_entries(beats: Iterable[Beat]) -> list[Json]:
    entries = []
    for beat in beats:
        first, *rest = beat.lines
        about = {"kind": "deal"} if beat.is_deal else {"kind": "move", "move": beat.move_number}
        entries.append({**about, "text": first})
        entries += [{"kind": "move", "text": line} for line in rest]
        if beat.view.table.hand_over:
            entries.append({"kind": "verdict", "text": beat.view.status()})
        if beat.view.match_is_over:
            entries.append({"kind": "verdict", "text": beat.view.match_verdict()})
    return entries


def rules_of(spec: GameSpec) -> Json:
    """A start stays on the server, since it may name cards that lie face down."""
    return {
        "game": spec.name,
        "name": name_of(spec),
        "title": title_of(spec),
        "options": spec.replace(start=None).option_values(),
        "standard": standard_of(spec).replace(start=None).option_values(),
        "has_start": spec.start is not None,
    }


def advice_of(opinion: Opinion, view: View) -> Json:
    odds = opinion.odds(view.choices())
    moves = [{**choice._asdict(), "probability": chance} for choice, chance in odds]
    return {"coach": opinion.agent, "moves": moves, "value": opinion.value}


def beliefs_of(beliefs: Beliefs, caveats: Sequence[str] = ()) -> Json:
    rivals = [
        {
            "title": guess.title,
            "ahead": "" if guess.ahead is None else f"ahead of it: {percent(guess.ahead)}",
            "kinds": [(kind, percent(chance)) for kind, chance in guess.kinds],
            "holdings": [(cards, percent(chance)) for cards, chance in guess.holdings],
        }
        for guess in beliefs.guesses
    ]
    return {"summary": beliefs.summary(), "rivals": rivals, "caveats": caveats}
