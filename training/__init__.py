"""Agents, evaluation and training."""
