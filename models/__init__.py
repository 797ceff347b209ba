"""Trained checkpoints, loaded by the agent name `pretrained`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

# The tables that a model of each name is for, in every version. Any other name is for all tables.
_SERVES: dict[str, dict[str, tuple[Any, ...]]] = {
    "heads_up": {"limit": ("fixed",), "num_players": (2,)},
    "ring": {"limit": ("fixed",), "num_players": (3, 4, 5, 6)},
    "big_bet": {"limit": ("pot", "no_limit")},
}


def shipped_for(game_id: str) -> list[Path]:
    """The files `GAME_ID-NAME-vN.safetensors`."""
    return sorted(Path(__file__).parent.glob(f"{game_id}-*-v*.safetensors"))


def versions_for(game_id: str, options: Mapping[str, Any]) -> dict[int, Path]:
    """The model for this table, in each version. It goes by the files' names, and opens none."""
    versions = {}
    for file in shipped_for(game_id):
        _, name, version = file.stem.split("-")
        if all(options[option] in values for option, values in _SERVES.get(name, {}).items()):
            versions[int(version.removeprefix("v"))] = file
    return versions
