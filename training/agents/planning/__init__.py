"""Search on top of any agent, from what its seat has seen."""

from pokerzoo.training.agents.planning.planner import SAMPLES, ActionValues, Planner

__all__ = ["SAMPLES", "ActionValues", "Planner"]
