"""Agents: the built-in ones, checkpoints, and users' own policies."""

from pokerzoo.training.agents.base import Agent
from pokerzoo.training.agents.loading import builtin_names, load_agent
from pokerzoo.training.agents.users import from_sb3

__all__ = ["Agent", "builtin_names", "from_sb3", "load_agent"]
