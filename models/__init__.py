"""Trained checkpoints, loaded by the agent name `pretrained`.

A model is chosen by its file's name, `GAME_ID-NAME-vN.safetensors`, and no other file is opened.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pokerzoo.envs.endgames import ENDGAMES

# The tables that a model of each name is for, in every version. Any other name is for all tables.
_SERVES: dict[str, dict[str, tuple[Any, ...]]] = {
    "heads_up": {"limit": ("fixed",), "num_players": (2,)},
    "ring": {"limit": ("fixed",), "num_players": (3, 4, 5, 6)},
    "late": {"limit": ("fixed",), "num_players": (2,)},
    "big_bet": {"limit": ("pot", "no_limit")},
}
_ON_BOARDS = {"late": "cow_poke_late"}  # a model of this name is only for that game and its boards
_RACE = "race_"  # before the name of a model that was trained with lone_sower="clock"


class _Model(NamedTuple):
    same_rule: bool  # whether it was trained under the table's rule for a lone sower
    version: int
    file: Path


def shipped_for(game_id: str) -> list[Path]:
    return sorted(Path(__file__).parent.glob(f"{game_id}-*-v*.safetensors"))


def versions_for(game_id: str, options: Mapping[str, Any]) -> dict[int, Path]:
    """The model for this table in each version: that for its rule, or else that for the other."""
    return {model.version: model.file for model in sorted(_models_for(game_id, options))}


def newest_for(game_id: str, options: Mapping[str, Any]) -> int:
    """The version that `pretrained` means: the newest for the table's rule, if there is one."""
    models = _models_for(game_id, options)
    return max(models).version if models else 0


def _models_for(game_id: str, options: Mapping[str, Any]) -> list[_Model]:
    models, is_race = [], options.get("lone_sower") == "clock"
    for file in shipped_for(game_id):
        _, name, version = file.stem.split("-")
        serves = _SERVES.get(name.removeprefix(_RACE), {})
        named = _ON_BOARDS.get(name.removeprefix(_RACE))
        if named and not _is_on_a_board_of(named, options):
            continue
        if all(options[option] in values for option, values in serves.items()):
            models.append(_Model(name.startswith(_RACE) == is_race, int(version[1:]), file))
    return models


def _is_on_a_board_of(game: str, options: Mapping[str, Any]) -> bool:
    """Whether the options are those that the named game sets, whatever cards its start names."""
    wanted = ENDGAMES[game][1]
    given = {**options, "start": {**options.get("start", {}), "deck": wanted["start"]["deck"]}}
    return all(given[name] == value for name, value in wanted.items())
