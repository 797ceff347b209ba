"""The agents that the server may load. Any other name could be a path or a module."""

import re
from collections.abc import Sequence

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.checks import unknown_name
from pokerzoo.envs.extras import missing_from
from pokerzoo.envs.registry import endgame_names, find_game, game_names
from pokerzoo.live_table import default_agent
from pokerzoo.opinions import load_with_notices
from pokerzoo.training.agents import builtin_names
from pokerzoo.training.agents.names import (
    PLAN,
    PRETRAINED,
    RESOLVE,
    BuiltinName,
    MixtureName,
    parts_of,
)


class Offers:
    """The built-in agents, and those of `extra_agents`, each for the games that it can play.

    One that plays no whole game, such as an equilibrium, is tried on `specs` and on the endgames.
    `imports` are the server's `--import`s, which a command that loads these agents needs too.
    """

    def __init__(
        self,
        extra_agents: Sequence[str] = (),
        planner: str | None = None,
        specs: Sequence[GameSpec] = (),
        imports: Sequence[str] = (),
    ):
        self.imports = imports
        self.planner = planner or f"plan:agent={default_agent()}"  # values finished hands' moves
        self._given_by_id: dict[str, str] = {}
        self._played = {name: self._specs_for(name, specs) for name in extra_agents}

    def names(self, spec: GameSpec) -> list[str]:
        given = [
            name
            for name, played in self._played.items()
            if any(_covers(each, spec) for each in played)
        ]
        return list(dict.fromkeys([*_runnable_builtins(spec), *given]))

    def check(self, name: str, spec: GameSpec) -> None:
        if name == RESOLVE and spec.num_players > 2:
            raise ValueError(f"{RESOLVE} plays only at a table of two")
        if name not in self.names(spec):
            raise ValueError(unknown_name("agent", name, self.names(spec)))

    def to_load(self, name: str, agent_id: str, spec: GameSpec) -> str | None:
        """What to load for an agent of a record. Its id comes first, since that names a version."""
        versioned = re.sub(r" (sha256|code):\w+", "", agent_id)
        for candidate in (self._given_by_id.get(agent_id, versioned), name):
            if candidate in self.names(spec) or _is_built_in(candidate, spec):
                return candidate
        return None

    def _specs_for(self, name: str, specs: Sequence[GameSpec]) -> list[GameSpec]:
        endgames = [each for game in game_names() for each in endgame_names(find_game(game))]
        played, refusals = [], []
        for tried in map(game_spec, game_names()), [*specs, *map(game_spec, endgames)]:
            for spec in tried:
                try:
                    self._given_by_id[load_with_notices(name, spec)[0].id] = name
                except ValueError as error:
                    refusals.append(error)
                else:
                    played.append(spec.for_agents())
            if played:
                return played
        raise refusals[len(game_names()) if specs else 0]


def _covers(played: GameSpec, spec: GameSpec) -> bool:
    if played.game is not spec.game:
        return False
    return played.start is None or bool(spec.start and spec.start.continues(played.start))


def _runnable_builtins(spec: GameSpec) -> list[str]:
    unavailable = {PRETRAINED, PLAN, RESOLVE} if missing_from("train") else set()
    return [name for name in builtin_names(spec) if name not in unavailable]


def _is_built_in(name: str, spec: GameSpec) -> bool:
    """Through and through, since a plan or a mixture names other agents."""
    runnable = _runnable_builtins(spec)
    try:
        return all(
            isinstance(part, MixtureName)
            or (isinstance(part, BuiltinName) and part.name in runnable)
            for part in parts_of(name, spec)
        )
    except (ValueError, RecursionError):
        return False
