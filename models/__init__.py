"""Trained checkpoints, loaded by the agent name `pretrained`."""

from pathlib import Path


def shipped_for(game_id: str) -> list[Path]:
    """The files `GAME_ID-NAME-vN.safetensors`."""
    return sorted(Path(__file__).parent.glob(f"{game_id}-*-v*.safetensors"))
