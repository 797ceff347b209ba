"""The environments. Importing this package registers their ids."""

if __name__ != "pokerzoo.envs":
    # Numba's cache records module names, and would go on asking for the wrong one.
    raise ImportError(f"import this package as pokerzoo.envs, not as {__name__}")

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.start import Start
from pokerzoo.envs.registry import game_spec, register_game

__all__ = ["GameSpec", "Position", "Start", "cow_poke_v0", "game_spec", "israeli_poker_v0"]

register_game(cow_poke_v0.GAME)
register_game(israeli_poker_v0.GAME)
