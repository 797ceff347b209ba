"""Importing this registers `pokerzoo_cow_poke` and `pokerzoo_israeli_poker` with OpenSpiel."""

from pokerzoo.envs.extras import require
from pokerzoo.envs.registry import find_game, game_names


def _register_games() -> None:
    require("openspiel", "the OpenSpiel adapter")
    from pokerzoo.envs.api.spiel import register

    for name in game_names():
        register(find_game(name))


_register_games()
