"""What an environment's `render` shows."""

import sys

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.drawing.scene import Scene
from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.drawing.words import for_stream
from pokerzoo.envs.engine.position import Position


def render(position: Position, mode: str, seat: int | None = None) -> str | Array | None:
    """Render the position in a render mode, as `seat` sees it or with nothing hidden."""
    view, ended = View.of(position, seat), _just_ended(position, seat)
    if not ended:
        return render_view(view, mode, _last_move(position))
    # A frame has room for one table, and a video of a match should show its showdowns.
    note = f"Next hand: {view.status()}" if mode == "rgb_array" else f"\n{view.text()}"
    return render_view(ended, mode, note)


def render_view(view: View, mode: str, note: str = "") -> str | Array | None:
    if mode == "rgb_array":
        return view.captioned(note).pixels()
    text = f"{view.text()}\n{note}".rstrip()
    if mode == "ansi":
        return text
    print(for_stream(text, sys.stdout), end="\n\n")
    return None


def picture(position: Position, seat: int | None = None) -> Scene:
    view, ended = View.of(position, seat), _just_ended(position, seat)
    note = f"Last hand: {ended.status()}" if ended else _last_move(position)
    return view.captioned(note)


def _just_ended(position: Position, seat: int | None) -> View | None:
    """Return the view of a match's previous hand, if the last move ended it and dealt the next."""
    table = position.table
    return View.of(position, seat, hand=-2) if table.hand and not table.moves else None


def _last_move(position: Position) -> str:
    if not position.table.moves:
        return ""
    mover, action, *_ = position.hands[-1].events[-1]
    return f"Last move: player_{mover}, {position.game_spec.game.action_names[action]}"
