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
# Each is a game with some options set.
_NAMED_GAMES = {"cow_poke_race": ("cow_poke_v0", {"lone_sower": "clock"}), **ENDGAMES}
_GYMNASIUM_ENTRY = "pokerzoo.training.agents.gymnasium_entry"  # by name: envs knows no agents


def register_game(game: Game) -> None:
    """Register a game, its variants and its endgames here, in PettingZoo and in Gymnasium."""
    _GAMES.setdefault(game.name, {})[game.version] = game
    make = Constructors(game)
    named = {(name, 0): _NAMED_GAMES[name][1] for name in named_games(game)}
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
    """Give the id under which Gymnasium knows a game.

    Args:
        game: A game, such as `spec.game` or `cow_poke_v0.GAME`.

    Returns:
        The id to pass to `gymnasium.make`.

    Example:
        >>> gymnasium_id(find_game("cow_poke"))
        'pokerzoo/CowPoke-v0'
    """
    return _gymnasium_id(game.name, game.version)


def _gymnasium_id(name: str, version: int) -> str:
    return f"pokerzoo/{name.title().replace('_', '')}-v{version}"


def named_games(game: Game) -> list[str]:
    """The names that stand for this game with some options set: variants, then endgames."""
    return [name for name, (game_id, _) in _NAMED_GAMES.items() if game_id == game.id]


def endgame_names(game: Game) -> list[str]:
    return [name for name in named_games(game) if name in ENDGAMES]


def game_names() -> list[str]:
    return [game.short_id for versions in _GAMES.values() for game in versions.values()]


def pinned_name(name: str) -> str:
    """Return the name to store: a variant's or an endgame's own, or a game's with its version.

    A bare name means v0, so that a new version changes no program.
    """
    versioned = re.fullmatch(r"(.+)[-_]v([0-9]{1,6})", name) if isinstance(name, str) else None
    bare = one_of("game", versioned[1] if versioned else name, [*_GAMES, *_NAMED_GAMES])
    version, versions = int(versioned[2]) if versioned else 0, _GAMES.get(bare, [0])
    if version not in versions:
        raise ValueError(
            f"{name} is newer than this pokerzoo, which has up to v{max(versions)}: upgrade it"
        )
    return bare if bare in _NAMED_GAMES else f"{bare}_v{version}"


def find_game(name: str) -> Game:
    """Return the game with this name, or the one that this variant or endgame belongs to."""
    name = pinned_name(name)
    bare, _, version = (_NAMED_GAMES[name][0] if name in _NAMED_GAMES else name).rpartition("_v")
    return _GAMES[bare][int(version)]


def game_spec(game: str, /, **options: Any) -> GameSpec:
    """Look up a game by its name, and check its options.

    Args:
        game: `"cow_poke"`, `"israeli_poker"`, `"cow_poke_race"` or the name of an endgame, such
            as `"cow_poke_late"`. A name without a version means version 0.
        **options: The options on the game's page, and three that every game takes. `start` makes
            each episode begin in the middle of a hand; it is a `Start`, a dict of its fields, JSON
            text, or the name of a JSON or TOML file. `features=False` leaves the derived features
            out of observations. `encoding` is `"codes"` (the default), `"planes"` or
            `"planes_uint8"`.

    Returns:
        The game with those options.

    Raises:
        ValueError: The name is unknown, or an option is not allowed.

    Example:
        >>> game_spec("cow_poke", num_players=3).num_players
        3
    """
    _, fixed = _NAMED_GAMES.get(pinned_name(game), (game, {}))
    return find_game(game).spec(**{**fixed, **options})


copyreg.pickle(Game, lambda game: (find_game, (game.id,)))
