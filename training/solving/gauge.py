"""Exact exploitability for a training run's log."""

from collections.abc import Sequence

from pokerzoo.envs import GameSpec
from pokerzoo.training.agents import Agent
from pokerzoo.training.solving.endgame import Endgame


class Gauge:
    """Gives no figure unless the run has one kind of table, whose start can be solved."""

    def __init__(self, specs: Sequence[GameSpec]):
        try:
            self._endgame = Endgame(specs[0]) if len(specs) == 1 else None
        except ValueError:
            self._endgame = None

    def figures(self, agent: Agent) -> dict[str, float]:
        if self._endgame is None or agent.keeps_memory:
            return {}
        return {"exploitability": self._endgame.best_response(agent).exploitability}
