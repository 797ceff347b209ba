"""What is said and done about an action that the rules forbid."""

import warnings
from typing import Any

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.checks import one_of, shown
from pokerzoo.envs.compile.bits import bit_indices


class OnIllegal:
    def __init__(self, choice: str):
        self.raises = one_of("on_illegal", choice, ("raise", "random")) == "raise"
        self._warned = False

    def report(self, message: str) -> None:
        if self.raises:
            raise ValueError(message)
        if not self._warned:
            warnings.warn(f"{message}. Illegal actions become random legal ones.", stacklevel=4)
            self._warned = True


def illegal_message(names: tuple[str, ...], table: Record, action: Any, where: str = "") -> str:
    legal = ", ".join(f"{option} ({names[option]})" for option in bit_indices(table.legal))
    name = f" ({names[action]})" if 0 <= action < len(names) else ""
    return (
        f"action {shown(action)}{name} is illegal for player_{table.player}{where}; "
        f"the legal actions are {legal}"
    )
