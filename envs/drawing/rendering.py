"""What an environment's `render` shows."""

import sys

from pokerzoo.envs.api.position import Position
from pokerzoo.envs.drawing.scene import Scene
from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.drawing.words import for_stream
from pokerzoo.envs.jit import Array


def render(position: Position, mode: str, seat: int | None = None) -> str | Array | None:
    """In one of the AEC environment's `RENDER_MODES`, as `seat` sees it or with nothing hidden."""
    if mode == "rgb_array":
        return picture(position, seat).pixels()
    view = View.of(position, seat)
    showdown = view.wording.showdown(view) if view.table.hand_over else []
    text = "\n".join([view.text(), *showdown, *_latest(position, seat)])
    if mode == "ansi":
        return text
    print(for_stream(text, sys.stdout), end="\n\n")
    return None


def picture(position: Position, seat: int | None = None) -> Scene:
    view = View.of(position, seat)
    return view.scene().captioned(view.status(), " ".join(_latest(position, seat, ".")))


def _latest(position: Position, seat: int | None, stop: str = "") -> list[str]:
    """The last move; or how the last hand ended, since a match deals the next at once."""
    hands = position.hands
    if len(hands[-1].events) > 1:
        mover, action, *_ = hands[-1].events[-1]
        return [f"Last move: player_{mover}, {position.game_spec.game.action_names[action]}"]
    if len(hands) == 1:
        return []
    return ["Last hand:", *(line + stop for line in View.of(position, seat, hand=-2).outcome())]
