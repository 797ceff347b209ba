"""What is said and done about an action that the rules forbid."""

import warnings
from typing import Any

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.checks import one_of, shown
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.migrations import Migrating

_REPLACED = "Illegal actions become random legal ones."
_FORFEITED = (
    "An illegal action forfeits the episode, at the worst return. Choose among the actions that "
    "action_masks() allows, as sb3_contrib's MaskablePPO and its own evaluate_policy do."
)


class OnIllegal(Migrating):
    """What to do about illegal actions. Only an environment for one seat can forfeit an episode."""

    def __init__(self, choice: str, can_forfeit: bool = False):
        choices = ("forfeit", "raise", "random") if can_forfeit else ("raise", "random")
        choice = one_of("on_illegal", choice, choices)
        self.raises, self.forfeits = choice == "raise", choice == "forfeit"
        self._warned = False

    def report(self, message: str) -> None:
        if self.raises:
            raise ValueError(message)
        if not self._warned:
            warnings.warn(f"{message}. {_FORFEITED if self.forfeits else _REPLACED}", stacklevel=4)
            self._warned = True


def illegal_message(names: tuple[str, ...], table: Record, action: Any, where: str = "") -> str:
    legal = ", ".join(f"{option} ({names[option]})" for option in bit_indices(table.legal))
    name = f" ({names[action]})" if 0 <= action < len(names) else ""
    return (
        f"action {shown(action)}{name} is illegal for player_{table.player}{where}; "
        f"the legal actions are {legal}"
    )
