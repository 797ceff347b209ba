"""Search on top of any agent, from what its seat has seen."""

from pokerzoo.training.agents.planning.planner import MAX_SAMPLES, SAMPLES, ActionValues, Planner

__all__ = ["MAX_SAMPLES", "SAMPLES", "ActionValues", "Planner"]
