"""One game's prepared inputs: records to the kernels, and rows to torch."""

from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array


def columns_of(inputs: np.dtype[Any]) -> dict[str, slice]:
    """Where each float32 field lies, once a record is viewed as a row."""
    assert inputs.fields is not None
    return {
        name: slice(offset // 4, (offset + kind.itemsize) // 4)
        for name, (kind, offset, *_) in inputs.fields.items()
    }


def as_rows(inputs: Array) -> Array:
    return inputs.view(np.float32).reshape(len(inputs), inputs.itemsize // 4)


def check_game(spec: GameSpec, game_id: str) -> None:
    if spec.game.id != game_id:
        raise ValueError(f"it plays {game_id}, not {spec.game.id}")
