"""Games by name, for us and for other libraries."""

import copyreg
import re
from typing import Any

import gymnasium
import pettingzoo

from pokerzoo.envs.api.constructors import Constructors
from pokerzoo.envs.checks import one_of
from pokerzoo.envs.engine.game import Game, GameSpec

_GAMES: dict[str, dict[int, Game]] = {}
_GYMNASIUM_ENTRY = "pokerzoo.training.agents.gymnasium_entry"  # by name: envs knows no agents


def register_game(game: Game) -> None:
    _GAMES.setdefault(game.name, {})[game.version] = game
    name, make = f"pokerzoo/{game.name}-v{game.version}", Constructors(game)
    pettingzoo.register("aec", name, entry_point=make.env)
    pettingzoo.register("parallel", name, entry_point=make.parallel_env)
    gymnasium.register(
        gymnasium_id(game),
        entry_point=f"{_GYMNASIUM_ENTRY}:make_env",
        vector_entry_point=f"{_GYMNASIUM_ENTRY}:make_vector_env",
        kwargs={"game": game.id},
    )


def gymnasium_id(game: Game) -> str:
    """
    >>> gymnasium_id(find_game("cow_poke"))
    'pokerzoo/CowPoke-v0'
    """
    return f"pokerzoo/{game.name.title().replace('_', '')}-v{game.version}"


def game_names() -> list[str]:
    return [game.short_id for versions in _GAMES.values() for game in versions.values()]


def find_game(name: str) -> Game:
    """The game `cow_poke_v0`. A bare name means v0, so that a new version changes no program."""
    versioned = re.fullmatch(r"(.+)[-_]v([0-9]{1,6})", name) if isinstance(name, str) else None
    versions = _GAMES[one_of("game", versioned[1] if versioned else name, _GAMES)]
    version = int(versioned[2]) if versioned else 0
    if version not in versions:
        raise ValueError(
            f"{name} is newer than this pokerzoo, which has up to v{max(versions)}: upgrade it"
        )
    return versions[version]


def game_spec(game: str, /, **options: Any) -> GameSpec:
    """A game with its options, checked.

    >>> game_spec("cow_poke", num_players=3).num_players
    3
    """
    return find_game(game).spec(**options)


copyreg.pickle(Game, lambda game: (find_game, (game.id,)))
