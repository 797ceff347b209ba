"""The named endgames of docs/solving.md, as their game and its options. None ever changes."""

from typing import Any

ENDGAMES: dict[str, tuple[str, dict[str, Any]]] = {}
