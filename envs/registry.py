"""Games by name, for us and for other libraries."""

import re
from typing import Any

import gymnasium
import pettingzoo

from pokerzoo.envs.checks import one_of
from pokerzoo.envs.game import Game, GameSpec

_GAMES: dict[str, dict[int, Game]] = {}
_GYMNASIUM_ENTRY = "pokerzoo.training.gymnasium_entry"  # by name, since this package has no agents


def register_games(*games: Game) -> None:
    for game in games:
        _GAMES.setdefault(game.name, {})[game.version] = game
        name, module = f"pokerzoo/{game.name}-v{game.version}", f"pokerzoo.envs.{game.id}"
        pettingzoo.register("aec", name, entry_point=f"{module}:env")
        pettingzoo.register("parallel", name, entry_point=f"{module}:parallel_env")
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
    return list(_GAMES)


def find_game(name: str) -> Game:
    """The game `cow_poke_v0`; a name without a version means the newest."""
    versioned = re.fullmatch(r"(.+)[-_]v([0-9]{1,6})", name) if isinstance(name, str) else None
    versions = _GAMES[one_of("game", versioned[1] if versioned else name, _GAMES)]
    version = int(versioned[2]) if versioned else max(versions)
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
