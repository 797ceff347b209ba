"""Ranges: what each seat may hold, given how it has played."""

from pokerzoo.training.ranges.posterior import Range, Ranges, ranges

__all__ = ["Range", "Ranges", "ranges"]
