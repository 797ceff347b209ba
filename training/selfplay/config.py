"""The one config of a training run, from a file or a shipped recipe."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pokerzoo import configs
from pokerzoo.envs.checks import unknown_name
from pokerzoo.envs.engine.game import Game
from pokerzoo.envs.registry import find_game, game_names
from pokerzoo.training.selfplay.schema import (
    DESIGN_KEYS,
    FORMAT,
    PAST,
    SELF,
    Origin,
    TrainConfig,
    config_from,
)
from pokerzoo.training.storage.files import PathLike, check_size, open_text
from pokerzoo.training.storage.settings import parse_settings

__all__ = [
    "FORMAT",
    "PAST",
    "SELF",
    "TrainConfig",
    "config_from",
    "load_config",
    "recipe_for",
    "shipped_configs",
    "with_settings",
]

MAX_CONFIG_BYTES = 2**20


def shipped_configs() -> dict[str, Path]:
    return {file.stem: file for file in sorted(Path(configs.__file__).parent.glob("*.toml"))}


def load_config(source: PathLike, settings: Iterable[str] = ()) -> TrainConfig:
    """Read a TOML file or a shipped recipe, then apply settings such as `"options.bet=4"`."""
    path, recipe, settings = Path(source).expanduser(), "", list(settings)
    if not path.is_file():
        recipe = str(source).strip().lower().replace("-", "_")
        if recipe not in shipped_configs():
            raise ValueError(f"{unknown_name('config', str(source), shipped_configs())}, or a file")
        path = shipped_configs()[recipe]
    check_size(path, MAX_CONFIG_BYTES, "a config")
    try:
        with open_text(path) as file:
            values = tomllib.loads(file.read())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source}: not valid TOML: {error}") from error
    changed = frozenset(with_settings({}, settings))
    # A recipe's design is only a default, unless the recipe itself has an init to go with it.
    named = changed if recipe and "init" not in values else changed | values.keys()
    config = config_from(with_settings(values, settings), str(source))
    return config.having(Origin(recipe, changed, names_design=bool(DESIGN_KEYS & named)))


def recipe_for(game: Game) -> TrainConfig:
    """The quick recipe of this version of the game, or else the defaults."""
    has_one = game.short_id in shipped_configs()
    return load_config(game.short_id) if has_one else TrainConfig(game=game.id)


def with_settings(values: dict[str, Any], settings: Iterable[str]) -> dict[str, Any]:
    values = dict(values)
    texts = {f"options.{name}" for game in game_names() for name in find_game(game).text_options}
    for key, value in parse_settings(settings, texts).items():
        table, dot, entry = key.partition(".")
        if dot:
            default = TrainConfig.model_fields[table].default if table == "opponents" else {}
            entries = values.get(table, default)
            value = {**(entries if isinstance(entries, dict) else {}), entry: value}
        values[table] = [value] if table == "panel" and isinstance(value, str) else value
    return values
