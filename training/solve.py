"""Solve an endgame, and measure agents exactly in it: what `pokerzoo solve` runs."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import positive_number
from pokerzoo.training.agents import Agent, load_agent
from pokerzoo.training.arena.evaluation import provenance, table_for
from pokerzoo.training.solving import BestResponse, Endgame, Equilibrium
from pokerzoo.training.solving.endgame import Progress


@dataclass(frozen=True)
class Solution:
    spec: GameSpec
    seed: int
    information_sets: int
    equilibrium: Equilibrium | None
    responses: list[tuple[Agent, BestResponse]]

    def to_dict(self) -> dict[str, Any]:
        figures = ("value", "exploitability", "iterations")
        return {
            **provenance(self.spec, self.seed),
            "information_sets": self.information_sets,
            **{name: getattr(self.equilibrium, name, None) for name in figures},
            "results": [
                {
                    "agent": agent.name,
                    "id": agent.id,
                    "exploitability": response.exploitability,
                    "by_seat": response.by_seat,
                }
                for agent, response in self.responses
            ],
        }


def solve(
    game: Any,
    agents: Sequence[Any] = (),
    *,
    options: Mapping[str, Any] | None = None,
    tolerance: float | None = 1e-3,
    seed: int = 0,
    progress: Progress | None = None,
) -> Solution:
    """The best response to each agent, and unless `tolerance` is None an equilibrium.

    `game` is a name, an environment or a `GameSpec`, and must have a start. `seed` matters only to
    agents that sample, such as `search`.
    """
    spec = table_for(game, [None, None], options)
    if isinstance(agents, str):
        raise ValueError("give a list of agents")
    tolerance = None if tolerance is None else positive_number("tolerance", tolerance)
    endgame = Endgame(spec, progress)
    players = [load_agent(agent, spec, seed) for agent in agents]
    responses = [(player, endgame.best_response(player)) for player in players]
    equilibrium = endgame.equilibrium(tolerance) if tolerance else None
    if equilibrium and tolerance and equilibrium.exploitability > tolerance:
        iterations = equilibrium.iterations
        warnings.warn(f"{iterations:,} iterations did not reach {tolerance:g}", stacklevel=2)
    return Solution(spec, seed, endgame.information_sets, equilibrium, responses)
