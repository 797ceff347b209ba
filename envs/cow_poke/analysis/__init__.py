"""Measures of how a player plays, for evaluation."""
