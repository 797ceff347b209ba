"""A moment of a hand, as the page is sent it."""

from collections.abc import Iterable
from typing import Any

from pokerzoo.envs.drawing.story import Beat
from pokerzoo.envs.drawing.svg import svg_of

Json = dict[str, Any]


def moment(beat: Beat, tall: bool, animated: bool, interactive: bool = False) -> Json:
    view = beat.view
    midway = beat.midway if animated else ()
    return {
        "game": view.spec.name,
        "heading": view.heading(),
        "status": view.status(),
        "is_deal": bool(view.table.moves == 0),
        "is_over": bool(view.table.hand_over),
        "showdown": view.showdown(),
        "midway": [svg_of(still.scene(tall)) for still in midway],
        "picture": svg_of(view.scene(tall), interactive),
        "choices": [choice._asdict() for choice in view.choices()] if interactive else [],
    }


def log_entries(beats: Iterable[Beat]) -> list[Json]:
    entries = []
    for beat in beats:
        kind = "deal" if beat.view.table.moves == 0 else "move"
        entries += [{"kind": kind, "text": line} for line in beat.lines]
        if beat.view.table.hand_over:
            entries.append({"kind": "verdict", "text": beat.view.status()})
    return entries
