"""The built-in algorithms other than PPO. Each is registered as a user's own would be."""

from pokerzoo.training.selfplay.algorithms import (
    column_td,
    descent,
    escher,
    mmd,
    nash_pg,
    nfsp,
    psro,
    rnad,
)

__all__ = ["column_td", "descent", "escher", "mmd", "nash_pg", "nfsp", "psro", "rnad"]
