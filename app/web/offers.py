"""The agents that the server may load. Any other name could be a path or a module."""

import re
from collections.abc import Sequence

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.checks import is_number, unknown_name
from pokerzoo.envs.extras import missing_from
from pokerzoo.envs.registry import game_names
from pokerzoo.live_table import default_agent
from pokerzoo.opinions import load_with_notices
from pokerzoo.training.agents import builtin_names
from pokerzoo.training.agents.names import split_settings, unbracketed
from pokerzoo.training.storage.settings import parse_value


class Offers:
    """The built-in agents, and those of `extra_agents`, each for the games that it can play."""

    def __init__(self, extra_agents: Sequence[str] = (), planner: str | None = None):
        self._planner = planner or f"plan:agent={default_agent()}"  # weighs finished hands' moves
        specs = [game_spec(game) for game in game_names()]
        self._names = {spec.game: _runnable_builtins(spec) for spec in specs}
        self._given_by_id: dict[str, str] = {}
        for name in extra_agents:
            refusals = []
            for spec in specs:
                try:
                    self._given_by_id[load_with_notices(name, spec)[0].id] = name
                except ValueError as error:
                    refusals.append(error)
                else:
                    self._names[spec.game] = list(dict.fromkeys([*self.names(spec), name]))
            if len(refusals) == len(specs):
                raise refusals[0]

    def names(self, spec: GameSpec) -> list[str]:
        return self._names[spec.game]

    def check(self, name: str, spec: GameSpec) -> None:
        if name not in self.names(spec):
            raise ValueError(unknown_name("agent", name, self.names(spec)))

    def planner_against(self, rival: str | None) -> str:
        """A `plan` that names no model of the others is given this one."""
        head, _, settings = self._planner.partition(":")
        if rival is None or not head.startswith("plan") or "model=" in settings:
            return self._planner
        return f"{head}:{','.join([*split_settings(settings), f'model=({rival})'])}"

    def to_load(self, name: str, agent_id: str, spec: GameSpec) -> str | None:
        """What to load for an agent of a record. Its id comes first, since that names a version."""
        versioned = re.sub(r" sha256:\w+", "", agent_id)
        for candidate in (self._given_by_id.get(agent_id, versioned), name):
            if candidate in self.names(spec) or _is_built_in(candidate, spec):
                return candidate
        return None


def _runnable_builtins(spec: GameSpec) -> list[str]:
    unavailable = {"pretrained", "plan"} if missing_from("train") else set()
    return [name for name in builtin_names(spec) if name not in unavailable]


def _is_built_in(name: str, spec: GameSpec) -> bool:
    """Through and through: a setting may name another agent."""
    head, _, settings = name.partition(":")
    values = [unbracketed(setting.partition("=")[2]) for setting in split_settings(settings)]
    return re.sub(r"-v[0-9]{1,6}$", "", head) in _runnable_builtins(spec) and all(
        is_number(parse_value(value)) or _is_built_in(value, spec) for value in values
    )
