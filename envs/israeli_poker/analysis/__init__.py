"""Judging play, for the arena and the agents."""
