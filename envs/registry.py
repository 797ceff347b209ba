"""Games by name, for us and for other libraries."""

import copyreg
import re
from typing import Any

import gymnasium
import pettingzoo

from pokerzoo.envs.api.constructors import Constructors
from pokerzoo.envs.checks import one_of
from pokerzoo.envs.endgames import ENDGAMES
from pokerzoo.envs.engine.game import Game, GameSpec

_GAMES: dict[str, dict[int, Game]] = {}
_GYMNASIUM_ENTRY = "pokerzoo.training.agents.gymnasium_entry"  # by name: envs knows no agents


def register_game(game: Game) -> None:
    """With its endgames, if it has any."""
    _GAMES.setdefault(game.name, {})[game.version] = game
    make = Constructors(game)
    named = {(name, 0): ENDGAMES[name][1] for name in endgame_names(game)}
    for (name, version), options in {(game.name, game.version): {}, **named}.items():
        pettingzoo.register("aec", f"pokerzoo/{name}-v{version}", make.env, kwargs=options)
        pettingzoo.register(
            "parallel", f"pokerzoo/{name}-v{version}", make.parallel_env, kwargs=options
        )
        gymnasium.register(
            _gymnasium_id(name, version),
            entry_point=f"{_GYMNASIUM_ENTRY}:make_env",
            vector_entry_point=f"{_GYMNASIUM_ENTRY}:make_vector_env",
            kwargs={"game": game.id, **options},
        )


def gymnasium_id(game: Game) -> str:
    """
    >>> gymnasium_id(find_game("cow_poke"))
    'pokerzoo/CowPoke-v0'
    """
    return _gymnasium_id(game.name, game.version)


def _gymnasium_id(name: str, version: int) -> str:
    return f"pokerzoo/{name.title().replace('_', '')}-v{version}"


def endgame_names(game: Game) -> list[str]:
    return [name for name, (game_id, _) in ENDGAMES.items() if game_id == game.id]


def game_names() -> list[str]:
    return [game.short_id for versions in _GAMES.values() for game in versions.values()]


def pinned_name(name: str) -> str:
    """What to store: an endgame's name, or a game's with its version.

    A bare name means v0, so that a new version changes no program.
    """
    versioned = re.fullmatch(r"(.+)[-_]v([0-9]{1,6})", name) if isinstance(name, str) else None
    bare = one_of("game", versioned[1] if versioned else name, [*_GAMES, *ENDGAMES])
    version, versions = int(versioned[2]) if versioned else 0, _GAMES.get(bare, [0])
    if version not in versions:
        raise ValueError(
            f"{name} is newer than this pokerzoo, which has up to v{max(versions)}: upgrade it"
        )
    return bare if bare in ENDGAMES else f"{bare}_v{version}"


def find_game(name: str) -> Game:
    """The game `cow_poke_v0`, or that of an endgame."""
    name = pinned_name(name)
    bare, _, version = (ENDGAMES[name][0] if name in ENDGAMES else name).rpartition("_v")
    return _GAMES[bare][int(version)]


def game_spec(game: str, /, **options: Any) -> GameSpec:
    """A game or a named endgame with its options, checked.

    >>> game_spec("cow_poke", num_players=3).num_players
    3
    """
    _, fixed = ENDGAMES.get(pinned_name(game), (game, {}))
    return find_game(game).spec(**{**fixed, **options})


copyreg.pickle(Game, lambda game: (find_game, (game.id,)))
