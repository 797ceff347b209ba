"""Matches between agents, and their statistics."""

from pokerzoo.training.arena.evaluation import AgentResult, Evaluation, evaluate

__all__ = ["AgentResult", "Evaluation", "evaluate"]
