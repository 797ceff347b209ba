"""What results say of the game that they came from."""

import json
from typing import Any

from pokerzoo.envs import GameSpec


def changed_options(spec: GameSpec) -> list[str]:
    """Those that differ from the defaults, as `--option` takes them.

    >>> from pokerzoo.envs import game_spec
    >>> changed_options(game_spec("cow_poke", limit="pot", stack=(1, 500), ante=1))
    ['limit=pot', 'stack=[1,500]']
    """
    defaults = spec.game.spec().option_values()
    options = spec.option_values().items()
    return [f"{name}={_typed(value)}" for name, value in options if value != defaults.get(name)]


def title_of(spec: GameSpec) -> str:
    """The game's title with those options. A start is too long to spell out."""
    options = ["from a start" if o.startswith("start=") else o for o in changed_options(spec)]
    return f"{spec.game.title} ({', '.join(options)})" if options else spec.game.title


def _typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
